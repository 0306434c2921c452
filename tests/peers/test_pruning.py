"""The size controls, on tables small enough to work by hand."""

import pandas as pd
import pytest

import treestab

# The root's loss is 101. Its split gains 1, and each child's 50.
CROSSED = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 10, 11, 1]})
# The root's loss is 452. Its split gains 400, L's 2 and R's 50.
STAIRS = pd.DataFrame({"x": range(4), "y": [0, 2, 16, 26]})


def splits(frame, **options):
    return [node.path for node in treestab.fit(frame, **options).tree.nodes if node.split]


def near(frame, **options):
    return [node.path for node in treestab.fit(frame, **options).tree.nodes if node.near_pruning]


def test_cp_keeps_a_weak_split_for_the_strong_ones_below_it():
    assert splits(CROSSED, min_gain=0.1) == []
    assert splits(CROSSED, cp=0.1) == ["root", "L", "R"]


def test_cp_keeps_a_subtree_while_its_splits_pay_on_average():
    assert splits(CROSSED, cp=0.33) == ["root", "L", "R"]
    assert splits(CROSSED, cp=0.34) == []


@pytest.mark.parametrize("option", ["cp", "ccp_alpha"])
def test_a_split_that_only_equals_its_price_goes(option):
    price = 50 / {"cp": 452, "ccp_alpha": 4}[option]
    assert splits(STAIRS, **{option: price}) == ["root"]
    assert splits(STAIRS, **{option: price * 0.999}) == ["root", "R"]


def test_cp_prunes_classes_by_misclassification():
    frame = pd.DataFrame({"x": [0] * 4 + [1] * 4, "y": list("pppppppq")})
    assert splits(frame) == ["root"]
    assert splits(frame, cp=0) == []


def test_max_leaves_takes_the_largest_gain_first():
    assert splits(STAIRS, max_leaves=3) == ["root", "R"]


@pytest.mark.parametrize(("option", "unit"), [("cp", 452), ("min_gain", 452), ("ccp_alpha", 4)])
def test_a_split_is_near_pruning_if_a_bar_a_quarter_higher_removes_it(option, unit):
    assert near(STAIRS, **{option: 41 / unit}) == ["R"]
    assert near(STAIRS, **{option: 39 / unit}) == []


def test_a_subtree_that_would_go_as_one_is_near_pruning_as_one():
    assert near(CROSSED, cp=0.3) == ["root", "L", "R"]


def test_the_last_split_is_near_pruning_if_another_leaf_nearly_took_its_place():
    assert near(STAIRS.assign(y=[0, 9, 100, 110]), max_leaves=3) == ["R"]
    assert near(STAIRS.assign(y=[0, 8, 100, 110]), max_leaves=3) == []

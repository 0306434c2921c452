import numpy as np
import pandas as pd
import pytest

import treestab
from treestab.options.model import Model

STEP = pd.DataFrame({"x": range(20), "y": [0] * 10 + [3] * 10})


def test_the_presets():
    assert treestab.fit(STEP, like="rpart").model == Model(
        "squared", max_depth=30, min_split=20, min_leaf=7, min_gain=0, cp=0.01, like="rpart"
    )
    assert treestab.fit(STEP, like="sklearn").model == Model(
        "squared", max_depth=64, min_split=2, min_leaf=1, min_gain=0, like="sklearn"
    )


@pytest.mark.parametrize(
    ("given", "limits"),
    [
        ({"min_leaf": 4}, (12, 4)),
        ({"min_split": 10}, (10, 3)),
        ({"min_split": 11}, (11, 4)),
        ({"min_split": 2}, (2, 1)),
        ({"min_split": 5, "min_leaf": 9}, (5, 9)),
    ],
)
def test_one_of_rparts_limits_sets_the_other_at_three_to_one(given, limits):
    model = treestab.fit(STEP, like="rpart", **given).model
    assert (model.min_split, model.min_leaf) == limits


def test_options_override_a_preset():
    model = treestab.fit(STEP, like="rpart", cp=0, max_depth=2).model
    assert (model.cp, model.max_depth, model.min_leaf) == (0, 2, 7)


def test_ccp_alpha_replaces_the_presets_cp_but_not_a_given_one():
    assert treestab.fit(STEP, like="rpart", ccp_alpha=0.5).model.cp is None
    with pytest.raises(treestab.InputError, match="two ways to prune"):
        treestab.fit(STEP, like="rpart", ccp_alpha=0.5, cp=0.02)


def test_an_unknown_preset_is_refused():
    with pytest.raises(treestab.InputError, match=r"like= cannot be 'rprt'.*rpart"):
        treestab.fit(STEP, like="rprt")


@pytest.mark.parametrize(("like", "prediction"), [("rpart", 3), ("sklearn", 0)])
def test_a_value_on_the_threshold(like, prediction):
    result = treestab.predict(STEP, pd.DataFrame({"x": [9.5]}), like=like)
    assert result.predictions.item() == prediction


def test_rpart_draws_poisson_rates_towards_the_overall_rate():
    tree = treestab.fit(STEP.assign(years=2), target="y", exposure="years", like="rpart").tree
    rates = [(claims + 1) / (20 + 40 / 30) for claims in (30, 0)]
    assert [tree["R"].value, tree["L"].value] == pytest.approx(rates)


def test_sklearn_allows_no_poisson_child_without_claims():
    assert treestab.fit(STEP, loss="poisson").tree.root.split.threshold == 9.5
    assert treestab.fit(STEP, loss="poisson", like="sklearn").tree.root.split.threshold == 10.5


def test_rows_that_nothing_can_place_stay_at_the_split():
    table = pd.DataFrame(
        {
            "g": np.repeat(["a", "b", None], 20),
            "x": [*range(20)] * 3,
            "y": np.repeat([0, 1, 10], 20),
        }
    )
    predictions = treestab.fit(table, like="rpart").predict(table)
    assert predictions == pytest.approx(np.repeat([0, 1, 11 / 3], 20))


def test_rpart_sends_an_ordered_level_on_the_threshold_with_the_lower_ones():
    frame, order = STEP.assign(x=["low"] * 10 + ["high"] * 10), {"x": ["low", "middle", "high"]}
    result = treestab.predict(frame, pd.DataFrame({"x": ["middle"]}), like="rpart", ordered=order)
    assert result.tree.root.split.levels == ("low", "middle")
    assert result.predictions.item() == 0


def test_an_ordered_level_stays_whole_when_there_are_more_levels_than_rows():
    levels = pd.Categorical(list("aabb"), list("abcdefgh"), ordered=True)
    tree = treestab.fit(pd.DataFrame({"x": levels, "y": [0, 10, 10, 12]}), like="sklearn").tree
    assert [(node.rows, node.value) for node in tree.nodes] == [(4, 8), (2, 5), (2, 11)]

"""Categories under three or more classes, where no one order of the levels holds the best split."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treestab

FAULTS = Path(__file__).with_name("faults")


def table(seed, levels, classes=3, rows=300):
    rng = np.random.default_rng(seed)
    level, shares = rng.integers(levels, size=rows), rng.dirichlet(np.ones(classes), levels)
    y = (rng.random((rows, 1)) > shares[level].cumsum(axis=1)).sum(axis=1)
    return pd.DataFrame({"g": [f"g{each:02}" for each in level], "y": [f"c{each}" for each in y]})


def renamed(frame, seed):
    names = frame["g"].unique()
    return frame.assign(
        g=frame["g"].map(
            dict(zip(names, np.random.default_rng(seed).permutation(list(names)), strict=True))
        )
    )


def least_loss(frame, loss):
    counts = pd.crosstab(frame["g"], frame["y"]).to_numpy(float)
    subsets = np.arange(1, 2 ** (len(counts) - 1))[:, None] >> np.arange(len(counts)) & 1
    total = 0
    for side in (subsets @ counts, (1 - subsets) @ counts):
        shares = side / side.sum(axis=1, keepdims=True)
        per_row = 1 - shares if loss == "gini" else -np.log2(np.maximum(shares, 1e-300))
        total = total + (side * per_row).sum(axis=1)
    return total.min()


@pytest.mark.parametrize("loss", ["gini", "entropy"])
@pytest.mark.parametrize(("levels", "classes"), [(11, 3), (13, 5), (16, 4)])
def test_sixteen_levels_are_searched_in_full(loss, levels, classes):
    frame = table(levels, levels, classes)
    found = treestab.fit(frame, loss=loss, max_depth=1).tree.root.split.loss
    assert found == pytest.approx(least_loss(frame, loss))


def test_so_is_a_node_that_has_few_of_a_column_s_many_levels():
    few, many = table(0, 12), table(1, 40).assign(y="other")
    frame = pd.concat([few.assign(x=0), many.assign(x=1)], ignore_index=True)
    below = treestab.fit(frame, target="y", max_depth=2).tree["L"]
    assert (below.rows, below.split.loss) == (300, pytest.approx(least_loss(few, "gini")))


@pytest.mark.parametrize("seed", range(8))
def test_more_levels_give_a_split_that_their_names_cannot_change(seed):
    frame = table(seed, 40, 3 + seed, 200)
    one, other = (treestab.fit(each, max_depth=1).tree for each in (frame, renamed(frame, seed)))
    assert one.root.split.loss == pytest.approx(other.root.split.loss)
    assert one["L"].rows == other["L"].rows


def test_a_split_is_not_clear_if_an_untried_subset_could_be_its_rival():
    frame = table(0, 30, rows=3000)
    frame["x"] = (frame["y"] == "c0") ^ (np.arange(3000) % 10 == 0)
    root = treestab.fit(frame, target="y", max_depth=1).tree.root
    assert (root.split.column, root.verdict) == ("x", "fragile")
    assert root.strength > 1.645
    assert treestab.fit(frame.drop(columns="g"), target="y").tree.root.verdict == "clear"


def test_renaming_the_levels_gave_another_tree():
    one, other = (
        treestab.fit(FAULTS / name).tree.root for name in ("classes.csv", "classes-renamed.csv")
    )
    assert one.split.column == other.split.column == "g"
    assert one.split.loss == pytest.approx(other.split.loss)
    assert one.split.loss <= 1000 + 1e-9


@pytest.mark.parametrize("loss", ["gini", "entropy"])
@pytest.mark.parametrize(("levels", "rows"), [(12, 120), (18, 50), (25, 120)])
def test_leaving_out_a_row_is_exact_on_either_side_of_the_limit(loss, levels, rows):
    frame = table(rows, levels, rows=rows)
    assert treestab.loo(frame, loss=loss, max_depth=2, verify=rows).verified == rows

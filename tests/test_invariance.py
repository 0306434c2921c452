"""No result depends on row order, units or the number of threads."""

import numpy as np
import pandas as pd
import pytest

import treestab
from benchmarks.shapes import table
from tests.awkward import awkward
from treestab.options.model import LOSSES


def shape(result):
    def rule(split):
        return split and (split.column, split.threshold, split.levels, split.missing)

    return [
        (n.path, n.rows, rule(n.split), rule(n.runner_up), rule(n.rival), n.verdict)
        for n in result.tree.nodes
    ]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("seed", range(15))
def test_row_order(loss, seed):
    frame, options = awkward(seed, loss, 60)
    if loss not in ("gini", "entropy"):
        frame["y"] *= 0.1  # so that sums round
    order = np.random.default_rng(seed).permutation(len(frame))
    first, second = (treestab.loo(each, **options) for each in (frame, frame.iloc[order]))
    assert shape(first) == shape(second)
    assert np.array_equal(first.outcomes.change[order], second.outcomes.change)
    assert np.array_equal(first.outcomes.node[order], second.outcomes.node)


@pytest.mark.parametrize("loss", ["squared", "absolute", "poisson", "gamma", "tweedie"])
@pytest.mark.parametrize("seed", range(15))
def test_units_of_the_response_and_the_weights(loss, seed):
    frame, options = awkward(seed, loss, 60)
    options.pop("min_weight", None)
    expected = shape(treestab.fit(frame, **options))
    for response, weight in ((1e-60, 3), (0.3, 1e-50), (7e40, 1e30)):
        scaled = frame.assign(y=frame["y"] * response, w=frame.get("w", 1) * weight)
        assert shape(treestab.fit(scaled, **options | {"weight": "w"})) == expected


def test_a_whole_weight_is_that_many_copies():
    frame = table("smooth", 200, 5).assign(w=np.arange(200) % 3 + 1)
    copies = frame.loc[frame.index.repeat(frame["w"])]
    weighted = treestab.predict(frame, frame, weight="w").predictions
    assert treestab.predict(copies, frame, ignore="w").predictions == pytest.approx(weighted)


@pytest.mark.parametrize("command", [treestab.fit, treestab.loo, treestab.tipping])
def test_threads(command):
    frame = table("claims", 20_000, 6)
    assert (
        command(frame, min_leaf=20, jobs=1).to_dict()
        == command(frame, min_leaf=20, jobs=3).to_dict()
    )


def test_a_planted_lopsided_tree_comes_back():
    x = np.arange(400.0)
    y = np.select([x < 200, x < 300, x < 350], [0, 100, 110], 112)
    tree = treestab.fit(pd.DataFrame({"x": x, "y": y}), max_depth=10, min_gain=0).tree
    splits = {node.path: node.split.threshold for node in tree.nodes if node.split}
    assert splits == {"root": 199.5, "R": 299.5, "RR": 349.5}


def test_values_that_differ_in_their_last_bits_are_sorted():
    x = 1 + np.random.default_rng(0).permutation(500) * 2.0**-52
    root = treestab.fit(pd.DataFrame({"x": x, "y": x > 1 + 136 * 2.0**-52}).astype(float)).tree.root
    assert (root.split.threshold, root.split.loss) == (1 + 136 * 2.0**-52, 0)


def test_a_response_too_large_to_square_is_refused():
    with pytest.raises(treestab.InputError, match="Rescale"):
        treestab.fit(pd.DataFrame({"x": [1, 2, 3], "y": [1e200, 0, 1]}))

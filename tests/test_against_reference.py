"""Seeded awkward tables, checked against the exact reference."""

import numpy as np
import pytest

import treestab
from tests import reference
from tests.awkward import awkward
from treestab.options.model import LOSSES

CASES = [("squared", seed) for seed in range(120)] + [
    (loss, seed) for loss in LOSSES[1:] for seed in range(30)
]


def table(seed, loss, most_rows):
    frame, options = awkward(seed, loss, most_rows)
    if loss in reference.CLASS_LOSSES and frame["y"].nunique() > 2:
        # Which of several tied subsets wins, and which side is left, is not defined for these.
        for name in frame.select_dtypes("category"):
            frame[name] = frame[name].cat.codes.astype(float)
    return frame, options


def close(expected, scale=0):
    return pytest.approx(np.array(expected, dtype=float), rel=1e-9, abs=1e-12 * float(scale))


def numbers(value):
    return list(value.values()) if isinstance(value, dict) else [value]


def assert_same_split(actual, expected, node_loss):
    assert (actual is None) == (expected is None)
    if expected:
        assert (actual["column"], actual["threshold"]) == (expected.column, expected.threshold)
        assert (actual["levels"] and set(actual["levels"])) == expected.levels
        missing = reference.Row(0, {expected.column: None}, 0, 1)
        assert actual["missing"] == ("left" if expected.goes_left(missing) else "right")
        assert actual["loss"] == close(expected.loss, node_loss)


@pytest.mark.parametrize(("loss", "seed"), CASES)
def test_fit(loss, seed):
    frame, options = table(seed, loss, 24)
    slow = reference.Reference(frame, options)
    expected = list(slow.grow(slow.rows).walk())
    nodes = treestab.fit(frame, **options).to_dict()["tree"]["nodes"]
    assert [node["path"] for node in nodes] == [node.path for node in expected]
    for actual, node in zip(nodes, expected, strict=True):
        assert actual["rows"] == len(node.rows)
        assert numbers(actual["value"]) == close(node.value, 1)
        assert actual["loss"] == close(node.loss)
        assert_same_split(actual["split"], node.split, node.loss)
        if node.split:
            runner_up, rival, strength, verdict = slow.margins(node)
            for name, other in (("runner_up", runner_up), ("rival", rival)):
                assert_same_split(actual[name], other, 1000 * node.loss)
                if other:
                    assert actual[name]["moved"] == node.split.moved(other)
            assert actual["verdict"] == verdict
            if verdict != "tied":
                assert actual["strength"] == (
                    strength and pytest.approx(strength, rel=1e-3, abs=1e-9)
                )
            aliases = {each.column for each in node.candidates if not node.split.moved(each)}
            assert {each["column"] for each in actual["aliases"]} == aliases - {node.split.column}


@pytest.mark.parametrize(("loss", "seed"), CASES)
def test_loo(loss, seed):
    frame, options = table(1000 + seed, loss, 13)
    slow = reference.Reference(frame, options)
    original = slow.grow(slow.rows)
    scale = max(abs(part) for row in slow.rows for part in slow.target(row))
    actual_rows = treestab.loo(frame, **options).to_dict()["rows"]
    for actual, omitted in zip(actual_rows, slow.rows, strict=True):
        others = [row for row in slow.rows if row is not omitted]
        tree = slow.grow(others)
        assert actual["row"] == omitted.number
        assert (actual["change"], actual["node"]) == reference.worst_change(original, tree, others)
        assert_same_split(actual["first_split"], tree.split, tree.loss)
        assert numbers(actual["held_out"]) == close(tree.leaf(omitted).value, 1000)
        assert actual["max_shift"] == close(reference.largest_shift(original, tree, others), scale)


@pytest.mark.parametrize("seed", range(40))
def test_the_table_of_candidates(seed):
    frame, options = table(seed, LOSSES[seed % len(LOSSES)], 12)
    slow = reference.Reference(frame, options)
    root, found = slow.grow(slow.rows), treestab.fit(frame, **options).to_dict()["candidates"]
    assert (found is None) == (root.split is None)
    expected = {
        (each.column, each.threshold, each.levels, each.missing): each for each in root.candidates
    }
    for listed in found["splits"] if found else ():
        split = listed["split"]
        key = split["column"], split["threshold"], split["levels"] and frozenset(split["levels"])
        own = expected.get((*key, split["missing"])) or expected[*key, None]
        losses = [slow.loss(own.left), slow.loss(own.right)]
        assert [listed["left_loss"], listed["right_loss"]] == close(losses, root.loss)


@pytest.mark.parametrize("seed", range(60))
def test_perturb(seed):
    frame, options = table(2000 + seed, "squared", 40)
    revised = frame.assign(y=frame["y"].mask(frame.index == 1, 3.5))
    before, after = reference.Reference(frame, options), reference.Reference(revised, options)
    old, new = before.grow(before.rows), after.grow(after.rows[:-1])
    result = treestab.perturb(frame, set={2: 3.5}, omit=[len(frame)], **options)
    assert (result.change, result.node) == reference.worst_change(old, new, before.rows[:-1])
    scale = frame["y"].max()
    assert result.max_shift == close(reference.largest_shift(old, new, before.rows[:-1]), scale)

    def mates(tree, row):
        return {other.number for other in before.rows[:-1] if tree.leaf(other) is tree.leaf(row)}

    table_of_rows = result.to_frame()
    assert list(table_of_rows["regrouped"]) == [
        mates(old, row) != mates(new, row) for row in before.rows[:-1]
    ]
    kept = [
        after.value([other for other in after.rows[:-1] if other.number in mates(old, row)])[0]
        for row in before.rows[:-1]
    ]
    assert list(table_of_rows["partition_kept"]) == close(kept, 1)


@pytest.mark.parametrize("seed", range(20))
def test_three_classes_try_every_subset_of_a_few_levels(seed):
    frame, options = awkward(seed, "gini", 30)
    rng = np.random.default_rng(seed)
    frame["x0"] = rng.choice(list("abcdef"), len(frame))
    frame = frame.astype({"x0": "category"}).assign(y=rng.choice(list("pqr"), len(frame)))
    options |= {"features": ["x0"], "max_depth": 1}
    slow = reference.Reference(frame, options)
    expected, actual = slow.grow(slow.rows).split, treestab.fit(frame, **options).tree.root.split
    assert (actual and actual.loss) == (expected and close(expected.loss, 1))

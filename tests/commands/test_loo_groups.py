"""`loo --group`: shared work against plain fits of the other rows."""

import numpy as np
import pytest

import treestab
from benchmarks.shapes import table
from tests.awkward import awkward
from tests.work.helpers import eager_workers
from treestab.analysis.fitted import Fitted
from treestab.analysis.splits import split_at
from treestab.commands.loo.groups import omit_each_group, proof, sharing, trees
from treestab.options.model import LOSSES
from treestab.tree.tree import Tree


@pytest.fixture(autouse=True)
def proving_everywhere(monkeypatch):
    """Small tables take the paths of large ones."""
    monkeypatch.setattr(sharing, "FEWEST_GROUPS", 2)
    monkeypatch.setattr(sharing, "LEAST_WORK", 1)
    monkeypatch.setattr(proof, "FEWEST_TO_BOUND", 2)
    monkeypatch.setattr(proof, "CELLS_AT_ONCE", 40)
    monkeypatch.setattr(proof, "FEW_CUTS", 1000)


def with_groups(frame, seed, groups=12):
    rng = np.random.default_rng(seed)
    numbers = rng.permutation(len(frame)) % groups
    if seed % 3 == 0:  # groups that follow a predictor take whole values and levels with them
        numbers = frame.iloc[:, 0].rank(method="first", na_option="top") * groups // len(frame)
    return frame.assign(site=[f"s{number}" for number in numbers])


def outline(data, tree):
    """What must be equal, and what must be close."""
    splits = [split_at(data, tree.forest, node) for node in tree.splits]
    rules = [
        (s.column, s.threshold, s.levels, s.right_levels, s.missing, s.saw_missing) for s in splits
    ]
    nodes = tree.nodes
    return (tree.paths, rules, nodes.rows.tolist()), (nodes.weight, nodes.value, nodes.loss)


def check_trees(frame, options):
    result = treestab.loo(frame, group="site", target="y", **options)
    data, seen = result.data, []

    def watch(forest, groups):
        seen.extend((group, Tree(forest, index)) for index, group in enumerate(groups))

    found = omit_each_group(Fitted.of(data, result.model), data.groups, watch)
    assert sorted(group for group, _ in seen) == list(range(len(found.names)))
    for group, tree in seen:
        rest = data.take(np.flatnonzero(found.group_of_row != group))
        same, close = outline(data, tree)
        expected_same, expected_close = outline(data, Fitted.of(rest, result.model).tree)
        assert same == expected_same
        for figures, expected in zip(close, expected_close, strict=True):
            np.testing.assert_allclose(figures, expected, 1e-9, 1e-13 * abs(expected).max())
    return result


def check_figures(shared, plain):
    for name, figures in shared.to_frame().items():
        expected = plain.to_frame()[name]
        if figures.dtype.kind == "f":
            scale = abs(plain.held_out).max() + 1
            np.testing.assert_allclose(figures, expected, 1e-6, 1e-12 * scale, err_msg=name)
        else:
            assert figures.equals(expected), name


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("seed", range(4))
def test_awkward_tables(loss, seed, monkeypatch):
    frame, options = awkward(seed, loss, 90, sizes=seed % 2 == 1)
    frame = with_groups(frame, seed)
    shared = check_trees(frame, options)
    monkeypatch.setattr(sharing, "FEWEST_GROUPS", 1000)
    check_figures(shared, treestab.loo(frame, group="site", target="y", **options))


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("smooth", {"min_gain": 0.03}),
        ("claims", {"loss": "tweedie"}),
        ("counts", {"exposure": "years", "min_weight": 30}),
        ("missing", {"cp": 0.02}),
        ("binary", {"loss": "entropy", "min_leaf": 20}),
        ("ties", {}),
    ],
)
def test_most_nodes_are_proved_and_rightly(kind, options, monkeypatch):
    visits, visit_nodes = [], trees.Shared

    def recording(*parts):
        visits.append(parts[-1])
        return visit_nodes(*parts)

    monkeypatch.setattr("treestab.commands.loo.groups.outcomes.Shared", recording)
    check_trees(
        with_groups(table(kind, 600, 6), 1, groups=40), options | {"max_depth": 2, "ignore": "site"}
    )
    assert visits[0].stands.mean() > 0.5


def test_processes_give_the_same_answer(monkeypatch):
    monkeypatch.setattr(trees, "ROWS_AT_ONCE", 500)
    frame = with_groups(table("claims", 400, 6), 1).astype({"x0": str})
    options = {"group": "site", "target": "y", "categorical": "x0"}
    with eager_workers():
        shared = treestab.loo(frame, jobs=2, **options)
    assert shared.to_dict() == treestab.loo(frame, jobs=1, **options).to_dict()

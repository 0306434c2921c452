"""The search's ways of going faster on large nodes, forced on tables small enough to check."""

import numpy as np
import pandas as pd
import pytest

import treestab
from benchmarks.shapes import table
from tests.awkward import awkward
from treestab.commands.loo.scoring import Omissions
from treestab.data.load import load
from treestab.options.model import LOSSES, Model
from treestab.options.reading import Reading
from treestab.tree.losses import needs_of
from treestab.tree.search import batch, candidates, screen
from treestab.tree.training import Frontier, Training

KINDS = ["smooth", "noise", "claims", "binary", "missing", "weights", "common values"]


def findings(frame, options):
    result = treestab.loo(frame, **options)
    nodes = [
        (node.path, node.rows, node.verdict, node.rival and node.rival.moved)
        for node in result.tree.nodes
    ]
    return nodes, result.to_frame()


def assert_same(first, second):
    assert first[0] == second[0]
    pd.testing.assert_frame_equal(first[1], second[1], rtol=1e-9)


def prepared(frame, loss="squared", min_leaf=1):
    model = Model(loss=loss, min_leaf=min_leaf)
    reading = Reading(weight="w" if "w" in frame else None)
    return Training.prepare(load(frame, reading, needs_of(model)), model)


def whole_and_each_omitted(training):
    rows = np.arange(len(training))
    frontier = Frontier(training, training.everything())
    extremes = Omissions(rows, 0 * rows, rows, rows, rows).extremes(frontier)
    each_omitted = Frontier(training, training.everything().take(0 * rows).without(rows))
    return batch.Batch(frontier, np.array([0]), extremes), batch.Batch(each_omitted, rows)


def screen_of(nodes, bits):
    bounds = nodes.training.loss.bin_bounds(len(nodes.statistics.terms))
    return screen.Screen(nodes, bounds(screen.screened_rows(nodes)), bits)


def best_by_ordering(nodes, figure="gain"):
    orderings = np.arange(len(nodes.training.orderings))
    found = candidates.Candidates(nodes, orderings[:, None])
    return getattr(found, figure).reshape(len(orderings), -1).max(axis=1)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("seed", range(15))
def test_counting_agrees_with_sorting(loss, seed, monkeypatch):
    frame, options = awkward(seed, loss, 60)
    frame["y"] = frame["y"] if loss in ("gini", "entropy") else frame["y"].clip(upper=1e4)
    by_sorting = findings(frame, options)
    monkeypatch.setattr(candidates, "FEWEST_COUNTED", 0)
    monkeypatch.setattr(candidates, "ROWS_PER_VALUE", 1.5)
    assert_same(findings(frame, options), by_sorting)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("by_medians", [False, True])
def test_screening_changes_nothing(kind, by_medians, monkeypatch):
    frame, loss = table(kind, 3000, 8), {"claims": "tweedie", "weights": "gamma"}.get(kind)
    if by_medians:
        frame, loss = frame[:400].copy(), "absolute"
    options = {"max_depth": 4, "weight": "w" if kind == "weights" else None, "loss": loss}
    frame["y"] = frame["y"].abs() if loss else frame["y"]
    monkeypatch.setattr(screen, "ROWS_PER_BIN", 2)
    monkeypatch.setattr(screen, "FEWEST_ORDERINGS", 2)
    screened = findings(frame, options)
    monkeypatch.setattr(screen, "FEWEST_ORDERINGS", np.inf)
    assert_same(screened, findings(frame, options))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("bits", "min_leaf"), [(4, 1), (7, 20), (11, 3)])
@pytest.mark.parametrize("loss", ["squared", "poisson", "tweedie", "gamma", "absolute"])
def test_the_screen_bounds_every_cut_and_every_omission(kind, bits, min_leaf, loss):
    frame = table(kind, 400 if loss == "squared" else 150, 5, bits)
    if loss != "squared":
        frame["y"] = frame["y"].abs() + 1e-9 * (loss == "gamma")
    whole, each_omitted = whole_and_each_omitted(prepared(frame, loss, min_leaf))
    gain, bound = screen_of(whole, bits).bounds(np.arange(len(whole.training.orderings)))
    rounding = 1e-14 * whole.frontier.summary.loss[0]
    assert (gain[:, 0] + rounding >= best_by_ordering(whole)).all()
    assert (bound[:, 0] + rounding >= best_by_ordering(each_omitted)).all()


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("kind", ["claims", "weights", "missing"])
def test_each_loss_bounds_every_omission(loss, kind):
    frame = table(kind, 150, 5)
    frame["y"] = frame["y"].abs() + (loss == "gamma")
    if loss in ("gini", "entropy"):
        frame["y"] = (frame["y"].rank(method="first") ** 2 // 8000).astype(str)
    whole, each_omitted = whole_and_each_omitted(prepared(frame, loss, 2))
    assert (best_by_ordering(whole, "bound") + 1e-9 >= best_by_ordering(each_omitted)).all()


@pytest.mark.parametrize("seed", range(24))
def test_huge_claims_in_either_direction_stay_within_each_cuts_bound(seed):
    rng, rows = np.random.default_rng(seed), 200
    y = (rng.random(rows) < 0.08) * rng.lognormal(0, 2, rows) * (-1) ** seed
    w = rng.choice([0.5, 1, 2], rows) if seed % 4 > 1 else np.ones(rows)
    frame = pd.DataFrame({"x": np.arange(rows), **({"w": w} if seed % 4 > 1 else {}), "y": y})
    whole, _ = whole_and_each_omitted(prepared(frame))

    # By omitted row and cut: the weight and the total that are left on each side.
    is_left = np.arange(rows)[:, None] < np.arange(1, rows)
    kept = 1 - np.eye(rows)
    (left, right), (left_total, right_total) = (
        ((kept * each) @ is_left, (kept * each) @ ~is_left) for each in (w, w * y)
    )
    difference = left_total * right - right_total * left
    gain = difference**2 / np.maximum(left * right * (left + right), 1e-9)
    found = candidates.Candidates(whole, np.array([[0]]))
    assert (found.bound[found.valid] + 1e-9 >= gain.max(axis=0)).all()
    assert screen_of(whole, 5).bounds(np.array([0]))[1, 0, 0] >= gain.max()


@pytest.mark.parametrize("kind", ["smooth", "noise", "missing", "weights", "common values"])
@pytest.mark.parametrize(("bits", "classes"), [(4, 3), (7, 2), (11, 5)])
def test_the_screen_bounds_every_cut_under_entropy(kind, bits, classes):
    frame = table(kind, 150, 5, bits)
    frame["y"] = pd.qcut(frame["y"], classes, labels=False).astype(str).radd("class ")
    frame.loc[7, "y"] = "class 0" if classes == 2 else "alone"
    whole, each_omitted = whole_and_each_omitted(prepared(frame, "entropy"))
    gain, bound = screen_of(whole, bits).bounds(np.arange(len(whole.training.orderings)))
    assert (gain[:, 0] >= best_by_ordering(whole)).all()
    assert (bound[:, 0] >= best_by_ordering(each_omitted)).all()


@pytest.mark.parametrize("kind", ["smooth", "missing", "weights"])
def test_screening_changes_nothing_under_entropy(kind, monkeypatch):
    frame = table(kind, 1500, 8)
    frame["y"] = pd.qcut(frame["y"], 3, labels=list("abc")).astype(str)
    options = {"max_depth": 4, "weight": "w" if kind == "weights" else None, "loss": "entropy"}
    monkeypatch.setattr(screen, "ROWS_PER_BIN", 2)
    screened = findings(frame, options)
    monkeypatch.setattr(screen, "FEWEST_ORDERINGS", np.inf)
    assert_same(screened, findings(frame, options))


@pytest.mark.parametrize("loss", LOSSES)
def test_the_screen_holds_in_tiny_nodes_where_its_bounds_are_tightest(loss):
    for seed in range(25):
        rng = np.random.default_rng(seed)
        rows = int(rng.integers(4, 12))
        frame = pd.DataFrame(rng.integers(9, size=(rows, 4)), columns=list("abcd"), dtype=float)
        frame.loc[rng.integers(rows), "d"] = np.nan
        if seed % 2:
            frame["w"] = rng.lognormal(0, 0.5, rows)
        frame["y"] = np.append([1, 20], rng.choice([1, 20], rows - 2, p=[0.7, 0.3]))
        training = prepared(frame, loss)
        frontier, first = Frontier(training, training.everything()), np.array([0])
        for row in np.arange(rows)[:, None]:
            extremes = Omissions(row, first, row, row, row).extremes(frontier)
            whole = batch.Batch(frontier, first, extremes)
            rest = batch.Batch(Frontier(training, training.everything().without(row)), first)
            gain, bound = screen_of(whole, 4 + seed % 3).bounds(np.arange(5))
            assert (gain[:, 0] + 1e-9 >= best_by_ordering(whole)).all(), seed
            assert (bound[:, 0] + 1e-9 >= best_by_ordering(rest)).all(), (seed, row)

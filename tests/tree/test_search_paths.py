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
from treestab.tree import batch, blocks, lines, screen
from treestab.tree.training import Frontier, Training

KINDS = ["smooth", "noise", "claims", "binary", "missing", "weights"]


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


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("seed", range(25))
def test_counting_and_placing_agree_with_sorting(loss, seed, monkeypatch):
    frame, options = awkward(seed, loss, 60)
    frame["y"] = frame["y"] if loss == "gini" else frame["y"].clip(upper=1e4)
    by_sorting = findings(frame, options)
    monkeypatch.setattr(blocks, "FEWEST_TALLIED", 0)
    monkeypatch.setattr(blocks, "ROWS_PER_TALLY", 1.5)
    monkeypatch.setattr(lines, "FEWEST_PLACED", 0)
    monkeypatch.setattr(batch, "LONG_RUN", 0)
    assert_same(findings(frame, options), by_sorting)


@pytest.mark.parametrize("kind", KINDS)
def test_screening_changes_nothing(kind, monkeypatch):
    frame, options = (
        table(kind, 5000, 8),
        {"max_depth": 4, "weight": "w" if kind == "weights" else None},
    )
    monkeypatch.setattr(screen, "STRONG_GAIN", 0)
    monkeypatch.setattr(screen, "FEWEST_ORDERINGS", 2)
    screened = findings(frame, options)
    monkeypatch.setattr(screen, "FEWEST_ROWS", np.inf)
    assert_same(screened, findings(frame, options))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(3))
def test_the_bounds_hold_against_every_omission(kind, seed):
    frame = table(kind, 640, 5, seed)
    training = Training.prepare(
        load(frame, Reading(weight="w" if kind == "weights" else None)), Model()
    )
    rows, orderings = np.arange(len(frame)), np.arange(len(training.orderings))

    def best_root_gains(nodes):
        gain = blocks.Block(nodes, orderings[:, None]).sides.gain
        return np.sqrt(gain.max(axis=(1, 2))) * (1 - 1e-12)

    frontier = Frontier(training, training.everything())
    extremes = Omissions(rows, 0 * rows, rows, rows, rows).extremes(frontier)
    whole = batch.Batch(frontier, np.array([0]), extremes)
    each_omitted = Frontier(training, training.everything().take(0 * rows).without(rows))
    after = best_root_gains(batch.Batch(each_omitted, rows))
    gain, reach = screen.Screen(whole).root_gains(orderings)
    assert (gain[:, 0] >= best_root_gains(whole)).all()
    assert (reach[:, 0] >= after).all()
    assert (blocks.Block(whole, orderings[:, None]).sides.reach.max(axis=(1, 2)) >= after).all()

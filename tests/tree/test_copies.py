"""Entries that stand for several rows, and histograms that sum several orderings at once."""

from dataclasses import replace

import numpy as np
import pytest

import treestab
from benchmarks.shapes import table
from tests.awkward import awkward
from treestab.options.model import LOSSES
from treestab.tree import histogram
from treestab.tree.grow import grow
from treestab.tree.search import candidates
from treestab.tree.sets import RowSets
from treestab.tree.training import Training


def check_copies_against_repeated_rows(frame, options, samples):
    result = treestab.fit(frame, **options)
    training = Training.prepare(result.data, result.model)
    drawn = np.random.default_rng(0).poisson(1, (samples, len(training)))
    drawn[:, 0] += 1
    sets = RowSets.where(drawn > 0)
    counted = grow(training, RowSets(sets.rows, sets.counts, 1.0 * drawn[drawn > 0])).pruned()
    repeated = RowSets(sets.rows.repeat(drawn[drawn > 0]), drawn.sum(axis=1))
    plain = grow(replace(training, orderings=training.orderings.with_repeats()), repeated).pruned()
    for name in ("rows", "rule", "left"):
        assert np.array_equal(getattr(counted.nodes, name), getattr(plain.nodes, name))
    for name in ("column", "threshold", "missing"):
        assert np.array_equal(getattr(counted.rules, name), getattr(plain.rules, name))
    np.testing.assert_allclose(counted.nodes.value, plain.nodes.value, 1e-9, 1e-9)


@pytest.mark.parametrize("loss", [loss for loss in LOSSES if loss != "absolute"])
@pytest.mark.parametrize("seed", range(10))
def test_copies_on_awkward_tables(loss, seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(candidates, "FEWEST_COUNTED", 0)
        monkeypatch.setattr(candidates, "ROWS_PER_VALUE", 1)
        monkeypatch.setattr(histogram, "ROWS_PER_CELL", 1)
    check_copies_against_repeated_rows(*awkward(seed, loss, 120), samples=6)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("missing", {}),
        ("weights", {"weight": "w"}),
        ("claims", {"loss": "tweedie"}),
        ("counts", {"exposure": "years", "min_weight": 20}),
    ],
)
def test_copies_in_nodes_that_are_screened(kind, options):
    check_copies_against_repeated_rows(table(kind, 4000, 8), options | {"min_leaf": 5}, samples=3)


@pytest.mark.parametrize("width", [5, 200, 5000])
def test_a_histogram_is_a_bincount_of_each_scan(width):
    rng, highest = np.random.default_rng(width), np.array([2, 4, 30, 1, 3])
    codes = rng.integers(highest[:, None, None] + 1, size=(5, 2, width), dtype=np.uint32)
    values = rng.normal(size=(2, width))
    expected = [
        [np.bincount(scan, own, 31) for scan, own in zip(each, values, strict=True)]
        for each in codes
    ]
    np.testing.assert_allclose(
        histogram.Histogram(codes, highest).sums(values), expected, atol=1e-10
    )

"""The nearest tipping point where there is no closed form, against a dense scan of refits."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treestab
from benchmarks.shapes import table
from tests.commands.test_tipping import TIPS, splitting, tips
from treestab.analysis.fitted import Fitted
from treestab.commands.tipping import probe as probing
from treestab.commands.tipping.probe import Probe

FAULTS = Path(__file__).with_name("faults")
SHARES = np.append(np.linspace(0.02, 0.98, 33), 0.9999)


def assert_nearest(frame, options, to="flip", top=3):
    """Each listed point tips, and no refit tips before a row's point or the last one listed."""
    result = treestab.tipping(frame, to=to, top=top, **options)
    assert result.is_nearest
    probe, values = Probe(Fitted.of(result.data, result.model), 0, to), result.data.response.values
    last = result.rows[-1].distance if len(result.rows) == top else 20 * result.deviation
    holds = np.full((2, len(values)), last)
    for row in result.rows:
        for side, tip in enumerate((row.down, row.up)):
            holds[side, row.position] = abs(tip.at - row.value) if tip else 20 * result.deviation
        assert tips(frame, options, to, row=row.row, set=row.nearest.past)
    if result.lowest is not None:
        holds[0] = np.minimum(holds[0], values - result.lowest)
    side, rows = np.nonzero(holds > 1e-6 * result.deviation)
    changes = np.outer((2 * side - 1) * holds[side, rows], SHARES)
    if len(rows):
        tipped = probe.revise_each(rows.repeat(len(SHARES)), changes.ravel()).tips
        assert not tipped.any(), (rows.repeat(len(SHARES))[tipped], changes.ravel()[tipped])
    return result


def near_the_pruning_limit(seed, control):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.random((24, 2)).round(2), columns=["a", "b"])
    frame["y"] = (2.0 * (frame["a"] > 0.5) + (frame["b"] > 0.4) + rng.normal(0, 0.7, 24)).round(2)
    root = treestab.fit(frame).tree.root
    share = rng.uniform(0.9, 0.99) * root.gain / (root.loss if control == "cp" else 24)
    return frame, {control: share, "max_depth": 1 + seed % 3}


@pytest.mark.parametrize("loss", ["absolute", "poisson", "gamma", "tweedie"])
@pytest.mark.parametrize("seed", range(4))
def test_awkward_tables(loss, seed):
    assert_nearest(*splitting(seed, loss), TIPS[seed % 3])


@pytest.mark.parametrize(("loss", "seed"), [("tweedie", 6), ("gamma", 7), ("poisson", 24)])
def test_a_side_with_next_to_no_claims_or_a_winner_that_a_level_undoes(loss, seed):
    assert_nearest(*splitting(seed, loss), TIPS[seed % 3])


@pytest.mark.parametrize("rows", [21, 40])
def test_absolute_loss_on_plain_numbers(rows):
    assert_nearest(table("smooth", rows, 5, rows), {"loss": "absolute", "min_leaf": rows // 20})


@pytest.mark.parametrize("control", ["cp", "ccp_alpha"])
@pytest.mark.parametrize("seed", range(4))
def test_near_the_pruning_limit(control, seed):
    assert_nearest(*near_the_pruning_limit(seed, control))


def test_a_first_split_that_stands_only_by_those_below_it():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": np.arange(24) % 2, "b": np.arange(24) // 12})
    frame["y"] = 3.0 * (frame["a"] != frame["b"]) + frame["a"] + rng.normal(0, 0.3, 24)
    assert assert_nearest(frame, {"cp": 0.3, "max_depth": 2}).rows


def test_surrogates():
    assert_nearest(table("missing", 24, 5), {"like": "rpart", "min_leaf": 4})


@pytest.mark.parametrize("seed", range(4))
def test_batched_refits_agree_with_perturb(seed):
    frame, options = splitting(seed, ["poisson", "absolute"][seed % 2], 12)
    fit = treestab.fit(frame, **options)
    rows, changes = np.arange(len(frame)), np.geomspace(0.1, 3000, len(frame))
    found = Probe(Fitted.of(fit.data, fit.model), 0, "flip").revise_each(rows, changes).tips
    assert list(found) == [
        tips(frame, options, "flip", row=row + 1, add=changes[row]) for row in rows
    ]


def test_the_points_that_were_missed():
    pruned = treestab.tipping(FAULTS / "tipping-pruned.csv", cp=0.461, max_depth=2)
    assert pruned.rows[0].distance <= 1.075
    assert (
        treestab.tipping(FAULTS / "tipping-absolute.csv", loss="absolute").rows[0].distance <= 0.015
    )


def test_a_search_that_is_cut_short_says_so_and_lists_only_real_points(monkeypatch):
    monkeypatch.setattr(probing, "AFFORDABLE_CELLS", 0)
    frame, options = table("weights", 200, 5), {"loss": "absolute", "weight": "w"}
    result = treestab.tipping(frame, top=2, **options)
    assert (result.is_nearest, len(result.rows)) == (False, 2)
    assert all(
        tips(frame, options, "flip", row=row.row, set=row.nearest.past) for row in result.rows
    )


def test_no_revision_is_negative_where_no_response_is():
    frame = pd.DataFrame({"x": range(8), "y": [1, 0, 2, 70, 50, 60, 55, 65]})
    bounded, free = (treestab.tipping(frame, top=8, min=lowest) for lowest in (None, -1e9))
    assert bounded.lowest == 0
    assert min(row.down.at for row in bounded.rows if row.down) >= 0
    assert min(row.down.at for row in free.rows if row.down) < 0
    assert {
        (tip.at < -70 or tip.at > 140) == tip.is_far
        for row in free.rows
        for tip in (row.down, row.up)
        if tip
    } == {True}

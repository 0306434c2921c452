"""Leave-one-out with shared work against plain refits, on tables too large for the reference."""

import numpy as np
import pytest

import treestab
from benchmarks.shapes import table
from tests.awkward import awkward
from treestab.commands.loo import engine, result, tiers, unfold, waves
from treestab.options.model import LOSSES


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("seed", range(60))
def test_every_field_of_every_row(loss, seed):
    frame, options = awkward(seed, loss, 30 if seed % 3 else 150, sizes=seed % 2 == 0)
    assert treestab.loo(frame, verify=len(frame), **options).verified == len(frame)


@pytest.mark.parametrize(
    "kind", ["smooth", "noise", "claims", "levels", "binary", "ties", "missing", "weights"]
)
def test_larger_tables(kind):
    frame = table(kind, 600, 6, seed=1)
    options = {"max_depth": 4, "min_leaf": 5, "weight": "w" if kind == "weights" else None}
    assert treestab.loo(frame, verify=600, features=list(frame)[:6], **options).verified == 600


@pytest.mark.parametrize("seed", range(12))
def test_work_done_in_tiny_parts_gives_the_same(seed, monkeypatch):
    frame, options = awkward(seed, "squared", 120, sizes=seed % 2 == 0)
    whole = treestab.loo(frame, jobs=1, **options).to_frame()
    monkeypatch.setattr(waves, "VISIT_ROWS", 32)
    monkeypatch.setattr(waves, "WAVE_ROWS", 100)
    monkeypatch.setattr(tiers, "PAIRS_AT_ONCE", 16)
    monkeypatch.setattr(engine, "LEVELS_AT_ONCE", 4)
    monkeypatch.setattr(engine, "NODES_AT_ONCE", 5)
    monkeypatch.setattr(unfold, "NODES_AT_ONCE", 64)
    assert treestab.loo(frame, jobs=3, **options).to_frame().equals(whole)


def test_verify_exits_3_on_a_difference(cli, monkeypatch):
    def slightly_wrong(*arguments):
        judged = engine.omit_each_row(*arguments)
        judged.outcomes.held_out[np.argmax(judged.outcomes.change)] += 0.001
        return judged

    assert cli("loo data.csv --verify 2").code == 0
    monkeypatch.setattr(result, "omit_each_row", slightly_wrong)
    ran = cli("loo data.csv --verify 2")
    assert ran.code == 3
    assert "row 5 gave held_out" in ran.said


def test_diabetes_counts(cli):
    found = cli("loo diabetes.csv --min-gain 0 --format json").json
    assert found["counts"] == {"same": 408, "relabel": 3, "nudge": 10, "flip": 21}
    assert "root" not in {row["node"] for row in found["rows"] if row["change"] == "flip"}


def test_a_group_is_judged_on_all_the_rows(folder):
    frame = table("smooth", 120, 5).assign(site=np.arange(120) % 7)
    options = {"target": "y", "ignore": "site"}
    found = treestab.loo(frame, group="site", **options).to_dict()
    assert [group["rows"] for group in found["groups"]] == [18] + [17] * 6
    for group in found["groups"]:
        omitted = frame["site"] == int(group["group"])
        refresh = treestab.diff(frame, frame[~omitted], **options)
        assert (group["change"], group["node"]) == (refresh.change, refresh.node)
        assert group["max_shift"] == pytest.approx(refresh.max_shift)
        held_out = treestab.predict(frame[~omitted], frame[omitted], **options).predictions[:, 0]
        rows = [row["held_out"] for row in found["rows"] if row["group"] == group["group"]]
        assert rows == pytest.approx(held_out)


@pytest.mark.parametrize("loss", ["squared", "absolute", "poisson"])
@pytest.mark.parametrize("offset", [1.7e9, 1e12])
@pytest.mark.parametrize("seed", range(8))
def test_a_response_far_from_zero(loss, offset, seed):
    frame, options = awkward(seed, loss, 30, sizes=seed % 2 == 0)
    far = frame.assign(y=frame["y"].clip(upper=300) + offset, years=1)
    assert treestab.loo(far, verify=len(far), **options).verified == len(far)

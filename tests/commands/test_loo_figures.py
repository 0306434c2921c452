"""What `loo` reports beyond each tree, against one `perturb` for each omission."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import treestab
from tests.awkward import awkward
from treestab.options.model import LOSSES

CASES = [(loss, 3000 + 10 * turn + each) for turn, loss in enumerate(LOSSES) for each in range(3)]


def new_rows(frame, options, seed):
    """Each predictor shuffled on its own, with some gaps."""
    rng = np.random.default_rng(seed)
    shuffled = {name: rng.permutation(frame[name]) for name in options["features"]}
    new = pd.DataFrame(shuffled).astype(frame.dtypes[options["features"]])
    return new.mask(rng.random(new.shape) < 0.1)


def assert_new_rows_move_as_in(refits, result):
    after = np.array([each.at.after for each in refits])  # (omissions, new rows, components)
    shifts, slack = np.array([each.at.shifts for each in refits]), 1e-9 * np.abs(after).max()
    at = result.at
    assert at.low == pytest.approx(after.min(axis=0), abs=slack)
    assert at.high == pytest.approx(after.max(axis=0), abs=slack)
    assert at.max_shift == pytest.approx(shifts.max(axis=0), abs=slack)
    assert shifts[at.moved_most_by, np.arange(len(at.records))] == pytest.approx(
        at.max_shift, abs=slack
    )


def assert_same_breaches(refits, result):
    sizes = [max(each.size for each in one.check.breaches) for one in refits if not one.check]
    found = [each.size for each in result.check.breaches]
    assert found == pytest.approx(sorted(sizes, reverse=True), rel=1e-6)


@pytest.mark.parametrize(("loss", "seed"), CASES)
def test_rows(loss, seed):
    frame, options = awkward(seed, loss, 14, sizes=seed % 2)
    options |= {"at": new_rows(frame, options, seed), "max_shift": ["13%", 0.37][seed % 2]}
    result = treestab.loo(frame, **options)
    refits = [treestab.perturb(frame, omit=int(row), **options) for row in result.data.rows]
    assert_new_rows_move_as_in(refits, result)
    assert_same_breaches(refits, result)

    steps = Counter((step.path, step.change) for each in refits for step in each.steps)
    counts = {
        (path, change): amount
        for path, changes in result.counts_by_node.items()
        for change, amount in changes.items()
        if amount
    }
    assert counts == {key: amount for key, amount in steps.items() if key[1] != "same"}
    single_leaf = treestab.loo(frame, **options | {"max_depth": 0})
    assert result.single_leaf_error == pytest.approx(single_leaf.loo_error)


@pytest.mark.parametrize(("loss", "seed"), CASES[::3])
def test_groups(loss, seed):
    frame, options = awkward(seed, loss, 30)
    frame["site"] = np.arange(len(frame)) % 3
    options |= {"at": new_rows(frame, options, seed), "max_shift": "13%", "target": "y"}
    result = treestab.loo(frame, group="site", **options)
    refits = [
        treestab.perturb(frame, where=f"site == {site}", omit=True, **options)
        for site in result.groups
    ]
    assert_new_rows_move_as_in(refits, result)
    assert_same_breaches(refits, result)


def test_new_rows_follow_surrogates(folder):
    frame = pd.read_csv("penguins.csv")[::12]
    options = {"target": "body_mass_g", "like": "rpart", "min_split": 4, "min_leaf": 2}
    features = {"features": [name for name in frame if name != "body_mass_g"]}
    options["at"] = new_rows(frame, features, 0)
    result = treestab.loo(frame, **options)
    refits = [treestab.perturb(frame, omit=int(row), **options) for row in result.data.rows]
    assert_new_rows_move_as_in(refits, result)


def test_a_new_row_can_breach_a_limit_that_no_old_row_does(cli):
    """Without row 4 the threshold moves from 4.5 to 4, across x = 4.2."""
    pd.DataFrame({"x": [1, 4.2]}).to_csv("new.csv", index=False)
    assert cli("loo data.csv --max-shift 5").code == 0
    ran = cli("loo data.csv --max-shift 5 --at new.csv")
    assert "omitting row 4 shifts a prediction by 10.05 in new.csv" in ran.said
    assert "--row 4 --omit --at new.csv" in ran.said
    still, moved = cli("loo data.csv --at new.csv --format json").json["at"]["rows"]
    assert (still["max_shift"], still["omitted"]) == (0, None)
    assert (moved["low"], moved["high"], moved["omitted"]) == (pytest.approx(-0.05), 10, 4)
    lines = cli("loo data.csv --at new.csv --format csv").out.splitlines()
    assert [line.rpartition(",")[2] for line in lines] == ["omitted", "", "4"]


def test_a_single_leafs_error_is_given_in_its_unit(cli):
    y = pd.read_csv("data.csv")["y"]
    expected = ((y - (y.sum() - y) / 5) ** 2).mean()
    assert treestab.loo("data.csv").single_leaf_error == pytest.approx(expected)
    assert "for a single leaf (all in squared units of y)" in cli("loo data.csv").said


def test_rows_with_the_same_outcome_share_a_line(folder):
    result = treestab.loo("diabetes.csv", top=1000)
    lines = result.to_frame()
    assert sorted(np.concatenate(result.alike)) == list(range(len(lines)))
    assert len(result.alike) < len(lines)
    for alike in result.alike:
        assert len(lines.loc[alike, ["change", "node"]].drop_duplicates()) == 1
    assert [each.tolist() for each in treestab.loo("data.csv", top=2).alike] == [[4, 5], [1]]


def test_a_long_list_of_levels_is_not_repeated_for_every_row(monkeypatch):
    frame = pd.DataFrame({"code": [f"c{row % 20}" for row in range(60)], "y": np.arange(60) % 2})
    result = treestab.loo(frame, categorical="code")
    assert len(result.to_dict()["rows"][0]["first_split"]["levels"]) == 10
    monkeypatch.setattr("treestab.render.export.loo.MOST_LEVELS", 599)
    split = result.to_dict()["rows"][0]["first_split"]
    assert split["levels"] == []
    assert split["rule"].endswith("and 4 more}")
    assert result.to_frame()["first_split"][0] == split["rule"]

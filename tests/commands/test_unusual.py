from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import treestab
from benchmarks.refresh import ADDED, DRIFTS, HARMLESS, Scenario, share_unusual, tables


@pytest.mark.parametrize("kind", ["added", "removed", "revised", "mixed"])
def test_harmless_refreshes_are_seldom_unusual(kind):
    scenario = replace(HARMLESS[kind], heavy_tails=kind != "added", by_id=kind == "mixed")
    # A true rate of 5% exceeds 6 in 40 for one seed in 300.
    assert share_unusual(scenario, 40) <= 6 / 40


@pytest.mark.parametrize(
    "drift",
    ["added rows 1 sd higher", "revised rows 10% higher", "the 20 largest responses removed"],
)
def test_drift_is_detected(drift):
    assert share_unusual(DRIFTS[drift], 2) == 1


def test_drifted_rows_cannot_hide_in_a_leaf_of_their_own():
    old, new = tables(replace(ADDED, drift=10, has_year=True), np.random.default_rng(0))
    result = treestab.diff(old, new)
    assert result.after.root.split.column == "year" and result.is_unusual


def test_revisions_match_a_full_enumeration():
    old = pd.DataFrame({"id": range(8), "x": [0, 0, 0, 0, 1, 1, 1, 1], "y": [1, 4, 2, 8] * 2})
    old["y"] += 50.0 * old["x"]
    new = old.assign(y=old["y"] + [3, -1, 2, 4, 1, -2, 2.5, 0.5])
    new.loc[0, ["x", "y"]] = 1, 53

    def statistic(swaps):
        swaps = pd.Series(swaps)
        one, other = old.mask(swaps, new, axis=0), new.mask(swaps, old, axis=0)
        gaps = one.groupby("x")["y"].mean() - other.groupby("x")["y"].mean()
        return (gaps**2) @ [7, 9] + 16 * (one["y"].mean() - other["y"].mean()) ** 2

    # Swapping every pair changes nothing, so the last can stay as it is.
    statistics = [statistic([*swaps, False]) for swaps in product([False, True], repeat=7)]
    exact = np.mean(np.array(statistics) >= statistics[0] - 1e-9)
    p_values = [treestab.diff(old, new, id="id", max_depth=1, seed=n).p_value for n in range(8)]
    assert np.mean(p_values) == pytest.approx(exact, abs=0.015)


def test_the_p_value_follows_the_seed_and_not_the_order_of_rows():
    old, new = tables(Scenario(30, 20, 20, drift=0.1), np.random.default_rng(1))
    shuffled = (each.sample(frac=1, random_state=0) for each in (old, new))
    p_value = treestab.diff(old, new, max_depth=1).p_value
    assert treestab.diff(*shuffled, max_depth=1).p_value == p_value
    assert treestab.diff(old, new, max_depth=1, seed=1).p_value != p_value


def test_a_few_revisions_are_not_passed_off_as_tested(cli, files):
    assert "So few revisions are never unusual" in cli("diff data.csv revised.csv").said


def test_a_certain_but_negligible_shift_passes(cli):
    frame = pd.read_csv("diabetes.csv")
    frame.assign(target=frame["target"] * 1.001).to_csv("new.csv", index=False)
    ran = cli("diff diabetes.csv new.csv --fail-on unusual")
    assert ran.code == 0 and "p = 0.001; the old leaves move by up to 0.029 standard" in ran.said
    frame.assign(target=frame["target"] * 1.05).to_csv("new.csv", index=False)
    assert cli("diff diabetes.csv new.csv --fail-on unusual").code == 1


def test_the_size_of_the_shift_agrees_with_arithmetic():
    old = pd.DataFrame({"x": [0, 0, 0, 1, 1, 1], "y": [1, 2, 3, 40, 50, 60]})
    pooled_error, own_error = np.sqrt(202 / 4 / 3), np.sqrt(200) / 3
    assert own_error > pooled_error
    for side, error in ((0, pooled_error), (1, own_error)):
        new = old.assign(y=old["y"] + 7 * (old["x"] == side))
        assert treestab.diff(old, new, max_depth=1).leaf_shift == pytest.approx(7 / error)

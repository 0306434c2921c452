"""Changes in the predictors, and `--fail-on inputs`."""

from math import comb

import numpy as np
import pandas as pd
import pytest

import treestab
from treestab.analysis.inputs import FALSE_ALARMS, Profile, input_changes
from treestab.data.dataset import Column

OLD_ROWS = 400


def policies(seed=0, rows=480):
    """Harmless novelties abound: gaps, rare levels, a long tail, and time moving on."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 90, rows).astype(float),
            "value": np.where(rng.random(rows) < 0.05, np.nan, rng.lognormal(9, 1, rows)),
            "region": rng.choice(["north", "south"], rows),
            "make": [f"m{min(code, 90)}" for code in rng.zipf(1.5, rows)],
            "start": pd.date_range("2024-01-01", periods=rows),
            "year": 2024 + (np.arange(rows) >= OLD_ROWS),
        }
    )
    return frame.assign(y=(frame["age"] < 30) + rng.normal(size=rows))


def alarms(result):
    return [finding.subject for finding in result.check.breaches]


@pytest.mark.parametrize(
    ("column", "spoil", "kind"),
    [
        ("age", lambda cells: np.nan, "gaps"),
        ("value", lambda cells: np.nan, "gaps"),
        ("age", lambda cells: cells * 10_000, "range"),
        ("age", lambda cells: cells / 10_000, "range"),
        ("age", lambda cells: cells.mask(cells.index == 450, 99_999), "range"),
        ("start", lambda cells: pd.Timestamp("1970-01-01"), "range"),
        ("region", lambda cells: cells.str.replace("north", "N"), "levels"),
    ],
)
def test_a_spoilt_column_fails(column, spoil, kind):
    new = policies()
    old = new[:OLD_ROWS].copy()
    new.loc[OLD_ROWS:, column] = spoil(new.loc[OLD_ROWS:, column])
    result = treestab.diff(old, new, max_depth=0, fail_on="inputs")
    assert alarms(result) == [f"{column}: {kind}"]
    assert f"Column {column} " in repr(result)
    assert result.to_dict()["inputs"][0]["first_row"] > OLD_ROWS


def test_harmless_refreshes_pass_though_their_novelties_are_listed():
    listed = 0
    for seed in range(15):
        new = policies(seed)
        result = treestab.diff(new[:OLD_ROWS], new, max_depth=0, fail_on="inputs")
        assert not alarms(result), seed
        listed += len(result.inputs)
    assert listed >= 10


def test_revised_rows_count_only_if_their_predictors_change():
    old = policies().assign(id=lambda frame: frame.index)
    gappy = old["value"].isna()
    options = {"id": "id", "target": "y", "max_depth": 0, "fail_on": "inputs"}
    assert not alarms(treestab.diff(old, old.assign(y=old["y"] + gappy), **options))
    blanked = old.assign(age=old["age"].mask(old.index < 20))
    assert alarms(treestab.diff(old, blanked, **options)) == ["age: gaps"]


@pytest.mark.parametrize("old_gaps", [0, 3])
def test_the_gate_follows_fishers_exact_test(old_gaps):
    for gaps in range(3, 21):
        both = old_gaps + gaps
        ways = sum(comb(20, k) * comb(60, both - k) for k in range(gaps, both + 1))
        column = Column("x", "numeric", np.where(np.arange(20) < gaps, np.nan, 1))
        changes = input_changes([Profile(60, old_gaps)], [column], np.arange(20))
        assert any(each.is_alarming for each in changes) == (ways / comb(80, both) < FALSE_ALARMS)

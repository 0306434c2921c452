"""`--min-survival` and `--max-shift`."""

import numpy as np
import pandas as pd
import pytest

import treestab
from benchmarks.shapes import table

FRAME = table("smooth", 300, 5)


def resample(frame=FRAME, **options):
    return treestab.resample(frame, **{"replicates": 50, "max_depth": 2} | options)


def test_min_survival_looks_at_the_levels_asked_for(tmp_path):
    plain = resample()
    assert 0 < plain.kept < 1
    assert resample(min_survival=plain.kept).check.passed
    failed = resample(min_survival=plain.kept + 0.01)
    assert [(each.node, each.size) for each in failed.check.breaches] == [("root", plain.kept)]
    assert "survives in only" in repr(failed)

    gate = {"min_survival": 1, "levels": 2}
    assert [each.node for each in resample(**gate).check.breaches] == ["root", "L", "R"]
    resample(**gate, baseline=tmp_path / "known.json", update_baseline=True)
    assert resample(**gate, baseline=tmp_path / "known.json").check.accepted == 3


def test_min_survival_judges_a_single_leaf():
    result = resample(table("noise", 100, 5), min_gain=0.17, min_survival=0.95)
    assert not result.tree.root.split
    assert [each.size for each in result.check.breaches] == [result.kept]
    assert "the single leaf survives in only" in repr(result)


def test_a_relative_shift_is_a_share_of_the_rows_own_prediction():
    result = resample(max_shift="15%")
    shares = result.row_shifts / result.predictions
    assert 0 < len(result.check.breaches) < len(FRAME)
    assert {each.positions[0]: each.size for each in result.check.breaches} == pytest.approx(
        {row: shares[row] for row in np.flatnonzero(shares > 0.15)}
    )


def test_max_shift_judges_new_rows():
    frame = pd.DataFrame({"x": np.r_[0:50, 100:150], "y": np.repeat([1.0, 2.0], 50)})
    assert resample(frame, max_shift=0.1).check.passed
    result = resample(frame, max_shift=0.1, at=pd.DataFrame({"x": [10, 74.6]}))
    assert [each.beyond for each in result.check.breaches] == [(1,)]
    assert "the prediction for row 2 (index 1) of" in repr(result)

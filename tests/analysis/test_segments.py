"""The segment table and its intervals."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import treestab
from tests.awkward import awkward
from treestab.options.model import LOSSES


def only_segment(responses, **options):
    (segment,) = treestab.fit(pd.DataFrame({"y": responses}), **options).segments
    return segment


def figures(value):
    return np.array([*value.values()] if isinstance(value, dict) else [value])


def test_totals_and_relativities():
    frame = pd.DataFrame({"x": [1, 1, 2, 2], "years": [1, 3, 2, 4], "claims": [0, 1, 4, 5]})
    result = treestab.fit(frame, exposure="years")
    assert [
        [each[key] for key in ("weight", "total", "value", "relativity")]
        for each in result.to_dict()["segments"]
    ] == [pytest.approx([4, 1, 0.25, 0.25]), pytest.approx([6, 9, 1.5, 1.5])]
    assert result.to_frame()["total"].tolist()[1:] == pytest.approx([1, 9])
    assert "given the partition" in repr(result)


def test_a_whole_of_0_has_no_relativities():
    result = treestab.fit(pd.DataFrame({"x": [1, 2, 3], "y": [0.1, 0.2, -0.3]}))
    assert {each.relativity for each in result.segments} == {None}


def test_a_mean_has_student_s_interval():
    y = np.random.default_rng(0).normal(size=25)
    segment, expected = only_segment(y), stats.ttest_1samp(y, 0).confidence_interval()
    assert segment.high - segment.low == pytest.approx(expected.high - expected.low, rel=0.005)
    assert segment.high + segment.low == pytest.approx(2 * y.mean())


def test_rare_claims_have_poisson_s_interval_and_none_still_has_an_upper_end():
    frame = pd.DataFrame({"x": np.arange(20_000) % 2, "years": 0.5, "y": 0})
    frame.loc[1:23:2, "y"] = 1
    none, twelve = treestab.fit(frame, exposure="years").segments
    ends = np.array([none.low, none.high, twelve.low, twelve.high]) * 5000
    assert ends == pytest.approx([0, 3.689, 6.201, 20.962], rel=0.01)


def test_a_share_has_wilson_s_interval():
    segment = only_segment(["no"] * 17 + ["yes"] * 3)
    expected = stats.binomtest(3, 20).proportion_ci(method="wilson")
    assert (segment.low["yes"], segment.high["yes"]) == pytest.approx(expected, rel=1e-4)
    flags = only_segment([0] * 17 + [1] * 3)
    assert (flags.low, flags.high) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("rows", "ends"), [(5, (None, None)), (6, (1, 6)), (10, (2, 9)), (100, (40, 61))]
)
def test_a_median_has_the_sign_test_s_interval(rows, ends):
    segment = only_segment(np.arange(rows, 0, -1), loss="absolute")
    assert (segment.low, segment.high) == ends


def test_a_few_rows_with_no_spread_have_no_interval():
    result = treestab.fit(pd.DataFrame({"x": [1, 2, 2], "y": [3, 5, 5]}))
    assert [each.high for each in result.segments] == [None, None]
    assert "too few rows" in repr(result)


@pytest.mark.parametrize("loss", LOSSES)
def test_intervals_hold_their_values_and_keep_to_the_response_s_range(loss):
    for seed in range(25):
        frame, options = awkward(seed, loss, most_rows=60)
        result = treestab.fit(frame, **options)
        assert sum(each.weight for each in result.segments) == pytest.approx(
            result.tree.root.weight
        )
        for each in (each for each in result.segments if each.low is not None):
            low, value, high = map(figures, (each.low, each.value, each.high))
            assert (low >= 0).all() and np.isfinite(high).all(), seed
            assert (low <= value * (1 + 1e-9)).all() and (value <= high * (1 + 1e-9)).all(), seed

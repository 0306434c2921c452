import pickle
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from tests.data.helpers import FILES, cells, contents, names
from treestab.data.load import load
from treestab.errors import InputError
from treestab.options.reading import Reading

DAYS = ["2024-01-31", None, "2024-02-01"]


def test_a_frame_follows_the_rules_for_files():
    frame = pd.read_csv(FILES / "thousands-commas.csv", dtype=str)
    assert contents(load(frame, Reading())) == contents(load(FILES / "clean.csv", Reading()))


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        (pd.array([1, None, 3], dtype="Int64"), "numeric", [1, None, 3]),
        (pd.array([1.5, None, 3], dtype="float64[pyarrow]"), "numeric", [1.5, None, 3]),
        ([Decimal("1.250"), None, 3], "numeric", [1.25, None, 3]),
        (pd.to_timedelta(["1D", None, "12h"]), "numeric", [1, None, 0.5]),
        (pd.array([True, None, False]), "categorical", ["True", None, "False"]),
        (pd.Categorical([3, None, 1], [1, 2, 3]), "categorical", ["3", None, "1"]),
        (pd.Categorical(["b", None, "a"], ["b", "a"], ordered=True), "ordered", ["b", None, "a"]),
        (pd.to_datetime(DAYS), "date", DAYS),
        (pd.to_datetime(DAYS, utc=True).tz_convert("Asia/Tokyo"), "date", DAYS),
        (pd.to_datetime(DAYS).to_period("D"), "date", DAYS),
        ([date(2024, 1, 31), None, date(2024, 2, 1)], "date", DAYS),
    ],
)
def test_declared_types_are_kept(values, kind, expected):
    column = load(pd.DataFrame({"x": values, "y": [1, 2, 1]}), Reading()).predictors[0]
    assert (column.name, column.kind, cells(column)) == ("x", kind, expected)


def test_an_index_of_names_labels_the_rows():
    frame = pd.DataFrame({"x": [1, 2], "y": [3, 4]}, index=["a", "b"])
    data = load(frame, Reading())
    assert (names(data), data.label(1)) == (["x"], "b")


def test_big_endian_numbers_can_name_rows():
    frame = pd.DataFrame({"id": np.array([7, 9], ">i8"), "y": [3, 4]})
    assert cells(load(frame, Reading()).labels) == ["7", "9"]


def test_a_frame_made_from_a_matrix():
    data = load(pd.DataFrame(np.arange(6.0).reshape(2, 3), copy=False), Reading())
    assert contents(data) == {"0": [0, 3], "1": [1, 4], "2": [2, 5]}
    assert all(column.values.flags.c_contiguous for column in data.predictors)


def test_neither_the_frame_nor_the_dataset_changes_the_other():
    frame = pd.DataFrame({"x": [-0.0, 2.0], "y": [3.0, 4.0]})
    original = frame.copy()
    data = load(frame, Reading())
    assert np.signbit(frame["x"][0])
    frame.loc[0, "y"] = 9.0
    assert cells(data.response) == [3, 4]
    assert data.origin.sha256 == load(original, Reading()).origin.sha256
    assert data.origin.sha256 != load(frame, Reading()).origin.sha256


def test_a_dataset_can_be_sent_to_another_process():
    data = load(pd.DataFrame({"x": [1, 2], "y": [3, 4]}), Reading())
    assert pickle.loads(pickle.dumps(data)).origin.sha256 == data.origin.sha256


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame(), "empty"),
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "duplicate"),
        (pd.DataFrame({"x": [1, np.inf], "y": [1, 2]}), r"'x', row 2 \(index 1\): .*infinite"),
    ],
)
def test_bad_frames(frame, message):
    with pytest.raises(InputError, match=message):
        load(frame, Reading())

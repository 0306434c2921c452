"""Predictions line up with the rows of their file."""

import io

import openpyxl
import pandas as pd
import pytest

import treestab
from treestab.data.second import load_records
from treestab.options.reading import Reading

FIRST = "g,x,y\na,1,1\na,2,1\nb,3,1\nb,8,9\na,9,9\n"  # a gap goes to the larger side, and gets 1


@pytest.fixture
def predicted(write, tmp_path):
    """The predictions, which must be the same by each of the three ways to get them."""

    def predicted(content):
        first, new, saved = write(FIRST), write(content), tmp_path / "tree.json"
        fitted = treestab.fit(first, save=saved)
        frame = treestab.predict(saved, new).to_frame()
        assert frame["row"].tolist() == list(range(1, len(frame) + 1))
        assert frame.equals(treestab.predict(first, new).to_frame())
        assert frame["prediction"].tolist() == fitted.predict(new).tolist()
        return frame["prediction"].tolist()

    return predicted


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("g,x\na,8\n,\na,9\n", [9, 1, 9]),
        ("g,x\n,\na,8\n,\n\n", [1, 9, 1]),
        ("g\tx\na\t8\n\t\n", [9, 1]),
        ('g,x\na,8\n"", \n\na,9\n\n\n', [9, 1, 1, 9]),
        ('Title\n\ng,x\n"a\nb",8\n,\na,9\n,\nSource: ledger,\n', [9, 1, 9]),
        ("g,x\na,8\na,9\na Total,17\nb,7\nb,8\nb Total,15\n", [9, 9, 1, 9, 9]),
    ],
)
def test_every_row_has_its_prediction(predicted, content, expected):
    assert predicted(content) == expected


def test_an_empty_row_of_a_sheet(predicted):
    book = openpyxl.Workbook()
    for row in [["g", "x"], ["a", 8], [], ["a", 9]]:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    assert predicted(saved.getvalue()) == [9, 1, 9]


def test_an_empty_line_in_a_file_of_one_column(write):
    fitted = treestab.fit(write(FIRST), ignore="g")
    assert fitted.predict(write("x\n8\n\n9\n")).tolist() == [9, 1, 9]


def test_an_empty_first_row_without_a_header(write):
    fitted = treestab.fit(write(FIRST.removeprefix("g,x,y\n")), no_header=True)
    assert fitted.predict(write(",\na,8\n")).tolist() == [1, 9]


def test_a_file_gives_what_its_frame_gives(write):
    first, new = write(FIRST), write("g,x\na,8\n,\na,9\n,\n")
    result = treestab.predict(first, new)
    assert (result.predictions == treestab.predict(first, pd.read_csv(new)).predictions).all()
    assert "row 2 (line 3) and 1 more got the prediction" in result.new.origin.notices[0]


def test_rows_that_are_only_watched_leave_out_blank_ones(read, write):
    assert len(load_records(write("g,x\na,8\n,\na,9\n"), read(FIRST), Reading())) == 2

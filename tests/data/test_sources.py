import gzip
import hashlib
import io
import sys
import zipfile

import openpyxl
import pandas as pd
import pytest

from tests.data.helpers import FILES, contents
from treestab.data.load import load
from treestab.data.table import LIMITS
from treestab.errors import InputError
from treestab.options.reading import Reading

CLEAN = FILES / "clean.csv"
REFUSED = {
    "dirty-cell.csv": r"'exposure', row 1 .*'about 0.707'",
    "error-cell.csv": r"'exposure', row 1 .*'#DIV/0!'",
    "dayfirst-1st-of-month.csv": r"'start_date'.*--date-format",
}
READABLE = sorted(path.name for path in FILES.glob("[a-z]*") if path.name not in REFUSED)
TABLE = [["x", "y"], [1, 5], [2.5, 6], [3, 7]]


@pytest.fixture(scope="module")
def clean():
    return contents(load(CLEAN, Reading()))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def test_the_clean_file():
    data = load(CLEAN, Reading())
    assert {name: values[0] for name, values in contents(data).items()} == {
        "region": "Zürich",
        "start_date": "2023-10-22",
        "driver_age": 59,
        "exposure": 0.707,
        "sum_insured": 9732,
        "claim_amount": 508.11,
    }
    assert (len(data), data.label(0), data.origin.notices) == (60, "P10000", ())
    assert data.origin.sha256 == hashlib.sha256(CLEAN.read_bytes()).hexdigest()


@pytest.mark.parametrize("name", READABLE)
def test_one_table_saved_many_ways(name, clean):
    assert contents(load(FILES / name, Reading())) == clean


@pytest.mark.parametrize(("name", "message"), REFUSED.items())
def test_doubtful_files_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        load(FILES / name, Reading())


def test_gzip(read, clean):
    data = read(gzip.compress(CLEAN.read_bytes()))
    assert (contents(data), data.lines) == (clean, None)


def test_standard_input(monkeypatch, clean):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.read_bytes())))
    assert contents(load("-", Reading())) == clean


def test_parquet(read, clean):
    assert contents(read(pd.read_csv(CLEAN, parse_dates=["start_date"]).to_parquet())) == clean


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("level", ["é", "Größe", "£", "Île-de-France", "½ €", "ÄÖÜäöüß"])
def test_encodings_of_tiny_files(read, encoding, level):
    data = read(f"g,y\n{level},1\n{level},2\n".encode(encoding))
    assert data.predictors[0].levels == (level,)


def test_other_encodings_need_the_option(read):
    data = read("g,y\nŁódź,1\nŁódź,2\n".encode("cp1250"), encoding="cp1250")
    assert data.predictors[0].levels == ("Łódź",)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", {}, "empty"),
        (b"\n  \n", {}, "empty"),
        (b"x,y\n", {}, "no rows"),
        (bytes(range(256)), {}, "--encoding"),
        ("x,y\n1,2\n".encode("utf-16-le"), {}, "--encoding"),
        (b"x,y\n1,2\n", {"encoding": "klingon"}, "--encoding 'klingon'"),
        (b"x,y\n\xff,2\n", {"encoding": "utf-8"}, "--encoding"),
        (b"x,y\n1,2\n", {"separator": "::"}, "--separator"),
        (gzip.compress(b"x,y\n1,2\n", mtime=0)[:-9], {}, "damaged"),
        (b"PK\x03\x04 and no more", {}, "workbook"),
        (b"PAR1\0 and no more", {}, "Parquet"),
    ],
)
def test_unreadable_content(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: There is no such file"):
        load(tmp_path / "absent.csv", Reading())
    with pytest.raises(InputError, match="Name a readable file"):
        load(tmp_path, Reading())


def test_a_sheet_of_notes_is_passed_over(read):
    data = read(workbook(Notes=[["Read me"], ["Version", 2]], Data=TABLE))
    assert contents(data) == {"x": [1, 2.5, 3], "y": [5, 6, 7]}
    assert "'Data'" in data.origin.notices[0]


def test_choosing_a_sheet(read):
    saved = workbook(Old=TABLE, New=[["x", "y"], [8, 9]])
    for sheet in ("new", "2"):
        assert contents(read(saved, sheet=sheet)) == {"x": [8], "y": [9]}
    with pytest.raises(InputError, match="Did you mean 'New'"):
        read(saved, sheet="Neww")


def test_an_error_cell_in_a_sheet_is_not_missing(read):
    with pytest.raises(InputError, match=r"row 4 \(line 5\): '#DIV/0!'"):
        read(workbook(Data=[*TABLE, ["#DIV/0!", 8]]))


def test_stored_numbers_ignore_the_decimal_mark_of_typed_ones(read):
    data = read(workbook(Data=[["x", "y"], [1.234, 1], ["2,5", 2], ["3,75", 1]]))
    assert contents(data)["x"] == [1.234, 2.5, 3.75]


def test_a_far_off_cell_is_refused_before_the_sheet_is_loaded(read):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["ZZZ1000000"] = "x", 1
    book.save(saved := io.BytesIO())
    with pytest.raises(InputError, match="limit"):
        read(saved.getvalue())


@pytest.mark.parametrize("limit", ["bytes", "rows", "columns", "cells"])
@pytest.mark.parametrize("name", ["clean.csv", "workbook.xlsx"])
def test_limits(monkeypatch, limit, name):
    monkeypatch.setitem(LIMITS, limit, 5)
    with pytest.raises(InputError, match="limit"):
        load(FILES / name, Reading())


def test_an_endless_line(read):
    with pytest.raises(InputError, match=r"limit of .* bytes in one line"):
        read(b"," * (LIMITS["bytes in one line"] + 1))


def test_the_size_limit_applies_unpacked(monkeypatch, read):
    monkeypatch.setitem(LIMITS, "bytes", 10_000)
    content = b"x,y\n" + b"1,2\n" * 10_000
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/sharedStrings.xml", content)
    for saved in (gzip.compress(content), archive.getvalue()):
        with pytest.raises(InputError, match="limit"):
            read(saved)

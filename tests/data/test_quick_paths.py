"""Arrow's splitting and parsing, against the csv module and the rules for one cell."""

import csv
import io
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.data.helpers import cells, contents
from treestab.data.cells import Cells
from treestab.data.load import load
from treestab.data.source import delimited
from treestab.errors import InputError
from treestab.options.reading import Reading

WHOLE = ["0", "7", "-12", "+3", "1e3", "9007199254740993"]
POOLS = [
    WHOLE,
    [*WHOLE, "007"],
    ["1.234", "-20.500", "12", "1.000e2"],
    ["1.234", "007"],
    ["1.234", "0.125", ".5", "5.", "1234.567", "1.5E-3", "0012.5", "0.30000000000000004"],
    ["1,234", "20,500", "12"],
    ["1,234", "-0,0", ",5", "1234,567", "2,5e3"],
    ["1.5", "2,5", "1,234.5", "0x1F", "1_0", "1d2", "$3"],
]
GAPS = ["", "NA", ".", "nan", " n/a ", "NULL", "  "]
FIELDS = ["", "1", "2.50", "a", "b c", '5" pipe', '"a,b"', '"x\ny"', '"say ""hi"""', ' "p, q"']


@pytest.mark.parametrize("seed", range(300))
def test_plain_numbers_are_what_the_rules_for_one_cell_give(seed):
    rng = random.Random(seed)
    pool = rng.sample(pool := rng.choice(POOLS), rng.randint(1, len(pool)))
    pool += rng.sample([*GAPS, f" {pool[0]} "], rng.choice([0, 0, 2]))
    texts = [pool[0]] * rng.choice([1, 150]) + rng.choices(pool, k=20)
    given = pd.Series([text or None for text in texts], dtype=pd.ArrowDtype(pa.string()))
    quick, slow = Cells.of(given), Cells(given)
    if quick.kind == "numeric":
        assert (slow.holds_numbers, slow.strays, slow.has_leading_zeros) == (True, [], False)
        assert (set(quick.marks), quick.missing_words) == (set(slow.marks), slow.missing_words)
        for mark in ".,":
            np.testing.assert_array_equal(quick.numbers(mark), slow.numbers(mark))
    else:
        is_formatted = "1,234.5" in texts or "$3" in texts or len(set(slow.marks)) == 2
        assert slow.strays or slow.has_leading_zeros or is_formatted


def test_plain_numbers_are_the_nearest_doubles(read):
    rng = np.random.default_rng(0)
    values = (rng.normal(size=5000) * 10.0 ** rng.integers(-300, 300, 5000)).tolist()
    assert contents(read("y\n" + "".join(f"{value!r}\n" for value in values)))["y"] == values


@pytest.mark.parametrize("seed", range(200))
def test_rows_are_what_the_csv_module_gives(monkeypatch, seed):
    monkeypatch.setattr(delimited, "_BLOCK", 16)  # so that a file without quotes is read in pieces
    monkeypatch.setattr(delimited, "available_cores", lambda: 5)
    rng = random.Random(seed)
    pool = rng.choice([FIELDS, [field for field in FIELDS if '"' not in field]])
    lines = ["a,b,c", *["1,2,3"] * rng.choice([3, 120])]
    for _ in range(rng.randrange(1, 12)):
        fields = rng.choices(pool, k=rng.choice([0, 1, 2, 3, 3, 3]))
        lines.append(",".join(fields + [""] * rng.choice([0, 0, 0, 2])))
    text = "\n".join(lines) + rng.choice(["", "\n", "\n\n \n"])
    reader, line, expected = csv.reader(io.StringIO(text), skipinitialspace=True), 1, {}
    for fields in reader:
        if any(fields) and line > 1:
            expected[line] = fields
        line = reader.line_num + 1

    table = delimited.read_delimited(text.encode(), Reading(separator=","))
    assert table.lines.tolist() == list(expected)
    for at, column in enumerate(table.columns.values()):
        written = [(fields + [""] * 3)[at] or None for fields in expected.values()]
        assert cells(column.written.text) == written
    short = {line: len(fields) for line, fields in expected.items() if len(fields) < 3}
    assert {line: n for line, n in table.short_rows.items() if line in expected} == short


@pytest.mark.parametrize("rows", [150, 400_000])
@pytest.mark.parametrize(
    ("late", "message"),
    [
        ('a,"1', "opens a quote"),
        ('"a,1\n' + "abcdefgh,1\n" * 900_000, "opens a quote"),
        ('"a,1\n"b,2\nc,3\n', "opens a quote"),
        ("a,1,2\nb,2\n", "has 3 fields"),
        ("a\nb,2\n", "has 1 field"),
    ],
    ids=["cut off", "never closed", "closed by mistake", "long", "short"],
)
def test_a_late_broken_row_is_named(read, rows, late, message):
    with pytest.raises(InputError, match=f"Line {rows + 2} {message}"):
        read("g,y\n" + "abcdefgh,12\n" * rows + late)


def test_a_late_stray_separator_is_harmless(read):
    assert len(read("x,y\n" + "1,2\n" * 150 + "3,4,\n5,6\n")) == 152


def test_groups_go_by_value_unless_they_are_declared_codes(write):
    path = write("g,y\n1.1,1\n1.10,2\n7.0,3\nNA,4\n")
    assert cells(load(path, Reading(), group="g").groups) == ["1.1", "1.1", "7", None]
    declared = load(path, Reading(categorical=("g",)), group="g")
    assert cells(declared.groups)[:2] == ["1.1", "1.10"]


def test_long_group_numbers_keep_every_digit(write):
    long = ["9007199254740992", "9007199254740993"]
    path = write(f"g,y\n{long[0]},1\n.,2\n{long[1]},3\n")
    assert cells(load(path, Reading(), group="g").groups) == [long[0], None, long[1]]


def test_a_total_row_may_prove_the_decimal_mark(read):
    data = read("g;y\na;600.125\na;500.250\nb;1.000\nTotal;1101.375\n")
    assert contents(data)["y"] == [600.125, 500.25, 1]


def test_a_number_that_means_missing_is_no_date():
    frame = pd.DataFrame({"day": pd.to_datetime(["1970-01-01", "2024-01-31"]), "y": [1, 2]})
    assert contents(load(frame, Reading(na=("0",))))["day"] == ["1970-01-01", "2024-01-31"]


def test_a_dataset_does_not_keep_the_text_of_its_numbers(read):
    content = "x,y\n" + "0.1234567890123456,0.6543210987654321\n" * 50_000
    before = pa.total_allocated_bytes()
    data = read(content)
    assert pa.total_allocated_bytes() - before < len(content) / 10
    assert len(data) == 50_000


def test_compact_dates_that_were_saved_as_decimals(read):
    data = read("day,y\n20240131.0,1\n20240201.0,2\nTotal,3\n", date_format="%Y%m%d")
    assert contents(data)["day"] == ["2024-01-31", "2024-02-01"]

import pytest

from tests.data.helpers import contents, names
from treestab.errors import InputError

ROWS = "N,1,10\nS,2,20\nN,3,15\nS,4,25\nN,5,30\nS,6,12\n"
TABLE = "g,x,y\n" + ROWS
EXPECTED = {"g": list("NSNSNS"), "x": [1, 2, 3, 4, 5, 6], "y": [10, 20, 15, 25, 30, 12]}


@pytest.mark.parametrize(
    "content",
    [
        TABLE.replace(",", "|"),
        TABLE.replace(",", " , "),
        TABLE.replace("\n", "\r"),
        TABLE.replace("\n", "\r\r\n"),
        TABLE.replace("\n", ",\n"),
        TABLE.replace("\n", "\n,").removesuffix(",").replace("g", ",g"),
        TABLE + "\x1a",
        "g,x,y,\n" + ROWS,
        "g,x,y\n" + ROWS.replace("\n", ",,\n"),
        "\n\ng,x,y\n\n" + ROWS.replace("\n", "\n  \n"),
        "g,x,y\n,,,,,\n" + ROWS,
        "sep=;\n" + TABLE.replace(",", ";"),
        "Motor; private, 2024\n" + TABLE,
        "Run date:,2024-01-31\nAuthor:,Pricing\n" + TABLE,
        "# one, two, three\n" + TABLE,
        "Risk,,Outcome\n" + TABLE,
        "Report, as of, today\n\n" + TABLE,
        '"A title\non two lines"\n' + TABLE,
        TABLE + "Source: policy system, 2024\n",
        TABLE + ",,\nConfidential,,\n* provisional,,\n",
        TABLE + "\n(6 rows affected)\n",
        TABLE + "Total,21,112\n\nAll amounts in euros\n",
        f"```csv\n{TABLE}```\n",
    ],
)
def test_layouts(read, content):
    data = read(content)
    assert contents(data) == EXPECTED
    assert data.rows.tolist() == [1, 2, 3, 4, 5, 6]


def test_rows_that_lack_the_header_s_last_separator(read):
    assert contents(read("g,y,\nTRUE,1\ntrue,2\n")) == {"g": ["TRUE", "true"], "y": [1, 2]}


def test_notes_as_wide_as_the_table(read):
    assert contents(read("Exported,2024-01-31\nx,y\n1,2\n3,4\n")) == {"x": [1, 3], "y": [2, 4]}


def test_lines_count_titles_blanks_and_quoted_line_breaks(read):
    data = read('Title\n\ng,y\n"a\nb",1\n\nc,2\nc,\n"a\nb",4\n')
    assert data.rows.tolist() == [1, 2, 4]
    assert data.lines.tolist() == [4, 7, 9]


def test_a_row_of_missing_words_keeps_its_number(read):
    data = read("x,y\n1,2\nNA,NA\n,\n3,4\n")
    assert (data.rows.tolist(), data.lines.tolist()) == ([1, 3], [2, 5])


@pytest.mark.parametrize(
    "content",
    [
        '"","x","y"\n"1",5,1\n"2",5,2\n',
        '"x","y"\n"1",5,1\n"2",5,2\n',
        "x\ty\n1\t5\t1\n2\t5\t2\n",
    ],
)
def test_row_names_from_r(read, content):
    data = read(content)
    assert (contents(data), data.label(1)) == ({"x": [5, 5], "y": [1, 2]}, "2")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("y\n1\n2\n", [1, 2]),
        ("y\n1,5\n2,5\n", [1.5, 2.5]),
        ('y\n"1,200.5"\n3\n', [1200.5, 3]),
        (",y\n0,7\n1,9\n", [7, 9]),
    ],
)
def test_a_response_alone(read, content, expected):
    assert contents(read(content)) == {"y": expected}


def test_commas_in_both_the_names_and_the_numbers(read):
    assert contents(read("price, EUR;y\n1,5;2\n2,5;3\n")) == {"price, eur": [1.5, 2.5], "y": [2, 3]}


def test_spaces_as_the_separator(read):
    assert contents(read(TABLE.replace(",", "  "), separator="space")) == EXPECTED


@pytest.mark.parametrize("header", ["2022,2023,2024", "0,1,2", "2022,10,y", "1990,1995,2000"])
def test_numbers_as_names(read, header):
    assert names(read(f"{header}\n5,3,8\n4,7,9\n")) == header.split(",")[:2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ROWS, "Line 1 holds data .* no header"),
        ("1,2\n", "Line 1 holds data"),
        ("1\n2\n3\n", "Line 1 holds data"),
        ("Title,,\n\n" + ROWS, "Line 3 holds data"),
        ("x,x,y\n1,2,3\n", "line 1 has the duplicate column name 'x'"),
        (TABLE + "N,7\nS,8,9\n", "Line 8 has 2 fields, but the header has 3"),
        (TABLE + "N,7\n", "Line 8 has 2 fields"),
        (TABLE + "N,7,8,9\n", "Line 8 has 4 fields"),
        (TABLE + '"a,b",7\nS,8,9\n', "Line 8 has 2 fields"),
        ("x,y\n1,2,5\n2,3,5\n", "Line 2 has 3 fields"),
        (TABLE + '"N,7,8\nS,8,9\n', "Line 8 opens a quote"),
        (TABLE + '"N,7,8\n"S,8,9\n', "Line 8 opens a quote"),
        ("g,x,y\n,years,EUR\n" + ROWS, r"row 1 \(line 2\): 'EUR' is not a number"),
        (TABLE + TABLE, r"row 7 \(line 8\): 'y' is not a number"),
    ],
)
def test_broken_layouts(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    "last",
    [
        "Total,21,112",
        "Grand Total:,,112",
        "Summe,3.5,112",
        "Total,25,130",
        "Total 2024,21,112",
        "Average,3.5,18.667",
        "Total,21,112\nMean,3.5,18.667",
        "Total,112",
        ",,112",
        ",21,112",
    ],
)
def test_totals_are_set_aside(read, last):
    data = read(f"{TABLE}{last}\n")
    assert contents(data) == EXPECTED
    assert data.origin.rows_set_aside["total"][0] == 7
    assert "row 7" in " ".join(data.origin.notices)


@pytest.mark.parametrize(("last", "drop"), [("Total,112", False), ("21,112", True), (",112", True)])
def test_totals_of_a_table_of_numbers(read, last, drop):
    rows = ROWS.replace("N,", "").replace("S,", "")
    assert contents(read(f"x,y\n{rows}{last}\n", drop_total=drop))["x"] == EXPECTED["x"]


def test_subtotals_and_a_total_on_top(read):
    data = read("g,y\nTotal,10\nN,1\nN,2\nN Total,3\nS,3\nS,4\nS Total,7\n")
    assert contents(data) == {"g": list("NNSS"), "y": [1, 2, 3, 4]}
    assert data.rows.tolist() == [2, 3, 5, 6]


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n1,1\n2,2\n3,3\n6,6\n",
        "x,y\n1,1\n1,1\n2,2\n4,4\n8,8\n16,16\n",
        "x,y\n1,1\n2,2\n3,3\n,6\n",
        "x,y\n1,0\n2,0\n3,10\n4,0\n5,0\n,10\n",
        "x,y\n1,1\n2,2\n3,1\n4,2\n,900\n",
        "g,y\nTotal,1\nPartial,2\nPartial,3\nTotal,6\n",
        TABLE + "Total,2,14\n",
        TABLE + "Total loss,7,900\n",
        TABLE + "All,7,40\n",
        TABLE + "N,7,112\n",
    ],
)
def test_data_is_not_taken_for_a_total(read, content):
    assert len(read(content)) == content.count("\n") - 1


def test_a_doubtful_total_gets_a_notice(read):
    assert "--drop-total if it is a total" in read(TABLE + "N,7,112\n").origin.notices[0]


def test_a_last_row_with_gaps_is_not_a_footnote(read):
    data = read(TABLE + "East,,\n")
    assert (data.origin.rows_set_aside["no response"].tolist(), data.origin.notices) == ([7], ())

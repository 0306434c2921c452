import pytest

from tests.data.helpers import contents
from treestab.data.source.delimited import read_delimited
from treestab.errors import InputError
from treestab.options.reading import Reading

PLAIN = [str(number) for number in range(1, 301)]  # longer than the head of a file


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1,234.5", "12,34,567", "7"], [1234.5, 1234567, 7]),
        (["1.234,5", "2.000", ",5"], [1234.5, 2000, 0.5]),
        (["1\xa0234,5", "12 000"], [1234.5, 12000]),
        (["1'234.50", "CHF 12"], [1234.5, 12]),
        (["$1,200", "-$3", "$-4", "($5.50)", "$ (6)", "$ -"], [1200, -3, -4, -5.5, -6, 0]),
        (["12,50 €", "-3,00 €"], [12.5, -3]),
        (["12.3%", "7 %", "0"], [0.123, 0.07, 0]),
        (["5-", "\N{MINUS SIGN}6", "+7", "1E3"], [-5, -6, 7, 1000]),
        (["(1 kg)", "2- kg", "-3 kg", "4kg"], [-1, -2, -3, 4]),
        (["1 year", "2 years", "10 years"], [1, 2, 10]),
        (["\uff11\uff0e\uff15", "2"], [1.5, 2]),
        (["1", "NA", "n/a", "NaN", "NULL", ".", ""], [1, *[None] * 6]),
        (["0012.5", "0003"], [12.5, 3]),
    ],
)
def test_numbers(read_cells, written, expected):
    assert contents(read_cells(written))["x"] == expected


def test_the_decimal_mark_comes_from_the_option_or_the_other_columns(read):
    assert contents(read("x;y\n1.234;0,5\n2.500;1\n"))["x"] == [1234, 2500]
    assert contents(read("x;y\n1.234;0.5\n2.500;1\n"))["x"] == [1.234, 2.5]
    assert contents(read("x;y\n1.234;1\n2.500;1\n", decimal=","))["x"] == [1234, 2500]
    assert contents(read("x;y\n" + "1.234;1\n" * 300 + "2;0,5\n"))["x"][0] == 1234


@pytest.mark.parametrize(
    ("written", "options", "message"),
    [
        (["1.234", "2.500"], {"separator": ";"}, "'1.234' could have .*--decimal"),
        (["1,234", "2,500"], {"separator": "\t"}, "'1,234' could have .*--decimal"),
        (["1.5", "2.5", "3,5"], {}, "row 3 .*'3,5' does not fit"),
        (["1.5", "2.5"], {"decimal": ","}, "row 1 .*--decimal"),
        (["$1", "$2", "€3"], {}, "'€3' is not in the same unit"),
        (["1%", "2%", "3"], {}, "'3' is not in the same unit"),
        (["1", "inf", "3"], {}, "row 2 .*infinite"),
        (["1", "$2", "1e999"], {}, "row 3 .*infinite"),
        ([*PLAIN, "oops"], {}, "row 301 .*'oops' is not a number"),
        (["1", "2", "3", "four"], {}, "'four' is not a number"),
        (["1", "2"] * 5 + ["1O"], {}, "'1O' is not a number"),
        (["1", "2"] * 5 + ["#N/A"] * 2, {}, "'#N/A' is not a number.*--na"),
        (["-"] * 10 + ["1.5", "2.5"], {}, "'-' is not a number.*--na"),
    ],
)
def test_doubtful_numbers(read_cells, written, options, message):
    with pytest.raises(InputError, match=message):
        read_cells(written, **options)


def test_own_words_for_missing(read_cells):
    assert contents(read_cells(["1", "?", "-999.0"], na=("?", "-999")))["x"] == [1, None, None]
    assert contents(read_cells(["1", "-999"], na=("-999",)))["x"] == [1, None]
    assert contents(read_cells(["a", "a", "NA"], na=("NA",)))["x"] == ["a", "a", None]


@pytest.mark.parametrize(
    "written",
    [
        ["3", "4", "6", "4", "6", "4", "rotary"],
        ["1", "2", "3", "4+"],
        ["NA", "None", "EU", "EU"],
        ["00501", "10001", "10001"],
        ["10001"] * 300 + ["00501"],
        ["NA"] * 300 + ["EU"],
        ["TRUE", "FALSE", "TRUE"],
        ["1A", "2A", "1A"],
        ["3 semi-detached", "4 semi-detached", "3 semi-detached"],
        ["1_1", "1_2", "1_1"],
        ["1D2", "2D1", "1D2"],
        ["0x1", "0x2", "0x1"],
        ["1 Low", "2 High", "1 Low"],
        ["<25", "25-29", "<25"],
        ["May", "June", "May"],
        ["1.2.10", "1.2.11", "1.2.10"],
    ],
)
def test_categories(read_cells, written):
    data = read_cells(written)
    assert contents(data)["x"] == written
    assert data.predictors[0].levels == tuple(sorted(set(written)))


def test_spaces_and_normal_forms_do_not_split_a_level(read_cells):
    written = ["Bad Tölz", " Bad Tölz\xa0", "Bad  To\u0308lz", "Bad Tölz\u200b"]
    assert read_cells(written).predictors[0].levels == ("Bad Tölz",)


@pytest.mark.parametrize("other", ["NORD", "Nord.", "\uff2eord"])
def test_levels_that_may_be_one_get_a_notice(read_cells, other):
    assert "two different levels" in read_cells(["Nord", "Nord", other]).origin.notices[0]


def test_numbers_as_categories_stay_as_written(read_cells):
    data = read_cells(["1.1", "1.10", "2", "2.0"], categorical=("X",))
    assert contents(data)["x"] == ["1.1", "1.10", "2", "2"]


@pytest.mark.parametrize(
    "written",
    [
        [*PLAIN, "", "9007199254740992", "9007199254740993"],
        [*PLAIN, "9007199254740992", "9007199254740993"],
    ],
)
def test_values_that_a_double_cannot_hold_apart(read_cells, written):
    assert "precision" in read_cells(written).origin.notices[0]


def test_neighbouring_doubles_stay_apart_and_zeros_do_not(read_cells):
    values = contents(read_cells(["1.0000000000000002", "1.0000000000000004", "-0.0"]))["x"]
    assert list(map(repr, values)) == ["1.0000000000000002", "1.0000000000000004", "0.0"]


@pytest.mark.parametrize(
    "written",
    [
        ("2024-02-01", "2024-03-31"),
        ("2024/2/1", "2024/3/31"),
        ("01/02/2024", "31/03/2024"),
        ("2/1/2024", "3/31/2024"),
        ("01.02.24", "31.03.24"),
        ("01FEB2024", "31MAR2024:00:00:00"),
        ("1-Feb-24", "31-Mar-24"),
        ("Feb 1, 2024", "Sunday, March 31st, 2024"),
        ("1. Februar 2024", "31 mars 2024"),
        ("2024-02-01", "31/03/2024 12:00 AM"),
        ("2024-02-01T01:00:00+01:00", "2024-03-31T00:00:00Z"),
    ],
)
def test_dates(read_cells, written):
    assert contents(read_cells([*written, "NA"]))["x"] == ["2024-02-01", "2024-03-31", None]


@pytest.mark.parametrize(
    ("written", "date_format", "expected"),
    [
        ("01/02/2024", "%d/%m/%Y", "2024-02-01"),
        ("01/02/2024", "%m/%d/%Y", "2024-01-02"),
        ("1/2/2024 1:30 PM", "%d/%m/%Y", "2024-02-01T13:30:00"),
        ("2024-02-01", "%m/%d/%Y", "2024-02-01"),
        ("20240201", "%Y%m%d", "2024-02-01"),
        ("01.02.2024", None, "2024-02-01"),
        ("2024-02", None, "2024-02-01"),
        ("Feb-24", None, "2024-02-01"),
        ("01FEB55", None, "1955-02-01"),
    ],
)
def test_single_dates(read_cells, written, date_format, expected):
    assert contents(read_cells([written], date_format=date_format))["x"] == [expected]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (["01/02/2024", "03/04/2024"], "ambiguous.*--date-format"),
        (["31/01/2024", "30/01/2024", "01/31/2024"], "row 3 .*not a date"),
        (["2024-01-31", "2024-02-31"], "row 2 .*not a date"),
        (["2024-01-31", "2024-01-30", "soon"], "row 3 .*'soon'"),
    ],
)
def test_doubtful_dates(read_cells, written, message):
    with pytest.raises(InputError, match=message):
        read_cells(written)


def test_ordered_levels(read_cells):
    data = read_cells(["Good", "fair", "", "Ideal"], ordered=("X=Fair, Good,Premium,Ideal",))
    column = data.predictors[0]
    assert (column.kind, column.levels) == ("ordered", ("Fair", "Good", "Premium", "Ideal"))
    assert contents(data)["x"] == ["Good", "Fair", None, "Ideal"]
    with pytest.raises(InputError, match=r"row 2 .*'Poor'.*--ordered"):
        read_cells(["Good", "Poor"], ordered=("x=Fair,Good",))


@pytest.mark.parametrize("options", [{"decimal": ";"}, {"date_format": "dd/mm/yyyy"}])
def test_bad_spelling_options(options):
    with pytest.raises(InputError, match=r"--d\S+ takes"):
        Reading(**options)


def test_text_keeps_its_spelling_through_a_long_stretch_of_numbers(write):
    path = write("code,y\n" + "a,1\nb,2\n" * 100 + "1.10,3\n1.1,4\n" * 300_000)
    table = read_delimited(path.read_bytes(), Reading())
    assert sorted(table.columns["code"].levels) == ["1.1", "1.10", "a", "b"]
    assert sorted(table.columns["code"].counts.values()) == [100, 100, 300_000, 300_000]


@pytest.mark.parametrize(
    ("early", "late", "levels"),
    [
        ("1.10", "x", ["1.10", "x"]),
        ("1", "007", ["007", "1"]),
        ("NA", "EU", ["EU", "NA"]),
        ("TRUE", "true", ["TRUE", "true"]),
        ("", "9007199254740993", ["9007199254740993"]),
    ],
)
def test_late_cells_keep_their_spelling(early, late, levels):
    content = "code,y\n" + f"{early},0.125\n" * 800_000 + f"{late},0.5\n"
    table = read_delimited(content.encode(), Reading())
    assert sorted(table.columns["code"].levels) == levels

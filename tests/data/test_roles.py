import pytest

from tests.data.helpers import cells, contents, names
from treestab.errors import InputError

TABLE = "name,Car Age,g,y,w\nann,1,a,5,1\nbob,2,a,6,2\ncy,3,b,7,1\n"


@pytest.mark.parametrize(
    ("options", "response", "predictors", "set_aside"),
    [
        ({}, "w", ["Car Age", "g", "y"], {"name": "label"}),
        ({"weight": "W"}, "y", ["Car Age", "g"], {"name": "label"}),
        ({"target": "car_age", "id": "name"}, "Car Age", ["g", "y", "w"], {}),
        (
            {"ignore": ("w,g", "name")},
            "y",
            ["Car Age"],
            dict.fromkeys(["name", "g", "w"], "ignored"),
        ),
        ({"categorical": ("name",)}, "w", ["name", "Car Age", "g", "y"], {}),
        (
            {"features": ("y", "name", "g")},
            "w",
            ["name", "g", "y"],
            {"Car Age": "not in --features"},
        ),
    ],
)
def test_roles(read, options, response, predictors, set_aside):
    data = read(TABLE, **options)
    assert (data.response.name, names(data)) == (response, predictors)
    assert data.origin.columns_set_aside == set_aside


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "nane"}, "no column 'nane' for --target. Did you mean 'name'"),
        ({"target": "y", "weight": "Y"}, "both --target and --weight"),
        ({"features": ("g",), "ignore": ("g",)}, "both --ignore and --features"),
        ({"categorical": ("w",), "weight": "w"}, "both --categorical and --weight"),
        ({"features": ("w",)}, "last column.*--target"),
        ({"ordered": ("g",)}, "lowest first"),
        ({"target": "name"}, "names the rows.*--target"),
        ({"target": "g", "loss": "squared"}, "is text.*--target.*--loss gini"),
        ({"weight": "g"}, "'a' is not a number"),
        ({"id": "g"}, r"row 2 .*'a' is a duplicate of row 1"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(InputError, match=message):
        read(TABLE, **options)


def test_names_that_differ_only_in_case(read):
    assert read("ab,AB,y\n1,2,3\n", target="AB").response.name == "AB"
    with pytest.raises(InputError, match="could be 'ab' or 'AB'"):
        read("ab,AB,y\n1,2,3\n", target="Ab")


@pytest.mark.parametrize("header", ["", "id", "Policy ID", "policyId", "IDpol", "policy_no", "Obs"])
def test_numbers_that_name_rows(read, header):
    data = read(f"{header},x,y\n7,1,5\n8,2,5\n9,3,6\n")
    assert (names(data), cells(data.labels)) == (["x"], ["7", "8", "9"])


@pytest.mark.parametrize(
    ("header", "values"), [("paid", "123"), ("x", "123"), ("zone_id", "112"), ("index", "315")]
)
def test_numbers_that_do_not(read, header, values):
    assert names(read(f"{header},y\n" + "".join(f"{value},1\n" for value in values))) == [header]


@pytest.mark.parametrize(
    ("levels", "rows", "is_label"), [(20, 39, True), (20, 40, False), (19, 20, False), (3, 3, True)]
)
def test_text_with_many_levels(read_cells, levels, rows, is_label):
    data = read_cells([f"L{row % levels}" for row in range(rows)])
    assert (data.labels is not None, len(data.predictors)) == (is_label, int(not is_label))


def test_ids_stay_as_written(read):
    assert cells(read("k,y\n1.1,1\n1.10,2\n007,3\n", id="k").labels) == ["1.1", "1.10", "007"]
    long_ids = ["9007199254740992", "9007199254740993"]
    assert cells(read(f"id,y\n{long_ids[0]},1\n{long_ids[1]},2\n").labels) == long_ids
    with pytest.raises(InputError, match=r"row 2 .*id is empty"):
        read("k,y\n1,1\n,2\n", id="k")


def test_columns_set_aside_raise_no_errors(read):
    data = read("a,b,c,y\n1,,NA,1\n2,,NA,2\n3,,NA,1\n?,,NA,2\n", ignore=("a",))
    assert data.origin.columns_set_aside == {"a": "ignored", "b": "empty", "c": "empty"}


def test_rows_set_aside_keep_the_numbers_of_the_rest(read):
    data = read("g,w,y\na,1,1\nb,,NA\nc,0,3\na,2,4\n", weight="w")
    reasons = {reason: rows.tolist() for reason, rows in data.origin.rows_set_aside.items()}
    assert reasons == {"no response": [2], "weight 0": [3]}
    assert (data.rows.tolist(), cells(data.weight)) == ([1, 4], [1, 2])
    assert data.predictors[0].levels == ("a",)


def test_no_claims_on_no_exposure_are_set_aside(read):
    data = read("e,y\n1,2\n0,0\n,0\n", loss="poisson", exposure="e")
    assert data.origin.rows_set_aside["no exposure"].tolist() == [2, 3]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("1,1\n-1,2", {"weight": "v"}, "row 2 .*negative"),
        ("1,1\n,2", {"weight": "v"}, "row 2 .*weight is missing"),
        ("0,1\n1,", {"weight": "v"}, "No row can be used"),
        ("1,NA\n2,NA", {}, "No row can be used"),
        ("1,1\n-1,0", {"loss": "poisson", "exposure": "v"}, "row 2 .*negative"),
        ("1,1\n0,2", {"loss": "poisson", "exposure": "v"}, "row 2 .*zero or missing"),
        ("1,2024-01-31\n2,2024-01-31", {}, "dates.*--target"),
        ("1,0\n2,0\n3,1\n4,1\n5,oops", {}, "row 5 .*'oops'"),
    ],
)
def test_impossible_rows(read, rows, options, message):
    with pytest.raises(InputError, match=message):
        read(f"v,y\n{rows}\n", **options)


def test_classes(read):
    assert contents(read("y\nyes\nno\nyes\n")) == {"y": ["yes", "no", "yes"]}
    assert contents(read("y\n1.0\n0\nNA\n1\n", loss="gini")) == {"y": ["1", "0", "1"]}

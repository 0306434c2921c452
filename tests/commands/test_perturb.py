"""Each what-if is checked against `diff` on a table that pandas edits."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treestab

MODELS = {
    "squared": {},
    "absolute": {},
    "poisson": {"exposure": "years"},
    "gamma": {},
    "tweedie": {"exposure": "years"},
    "gini": {},
    "entropy": {},
}
SHARED_WITH_DIFF = (
    "before",
    "after",
    "change",
    "node",
    "changes",
    "changed_sides",
    "shift",
    "max_shift",
)


def policies(seed, loss):
    """Gaps, levels, dates, and rows that are set aside for want of a response or a weight."""
    rng, rows = np.random.default_rng(seed), 60
    frame = pd.DataFrame(
        {
            "key": [f"P{number}" for number in range(rows)],
            "year": rng.integers(2022, 2025, rows),
            "age": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(18, 70, rows)),
            "region": rng.choice(["east", "north", "south west", None], rows),
            "start": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 90, rows), "D"),
            "w": rng.choice([0, 0.5, 1, 1, 2, 3], rows),
            "years": rng.choice([0.5, 1], rows),
            "y": rng.integers(1, 200, rows) / 4,
        }
    )
    if loss in ("gini", "entropy"):
        frame["y"] = rng.choice(list("pqr"), rows)
    frame.loc[[3, 4], "y"], frame.loc[:9, "w"] = None, 1
    options = {"loss": loss, "id": "key", "weight": "w", "features": ["age", "region", "start"]}
    return frame, options | MODELS[loss] | {"min_leaf": int(rng.integers(1, 5))}


def put(frame, rows, column, values):
    return frame.assign(**{column: frame[column].mask(rows, values)})


# Each is the library's keywords, and the same edit by hand.
TO_ANY_RESPONSE = [
    ({"where": "year == 2024", "omit": True}, lambda t: t[t.year != 2024]),
    ({"where": "region = north", "omit": True}, lambda t: t[t.region != "north"]),
    (
        {"where": ["region != east", "start >= 2024-02-15"], "omit": True},
        lambda t: t[(t.region == "east") | (t.start < "2024-02-15")],
    ),
    (
        {"where": "age < 30", "column": "w", "set": 0},
        lambda t: put(t, t.age < 30, "w", 0),
    ),
    ({"column": "w", "floor": 1}, lambda t: t.assign(w=t.w.clip(lower=1))),
    (
        {"where": "year in (2022, 2023)", "column": "age", "add": 7, "cap": 60},
        lambda t: put(t, t.year < 2024, "age", (t.age + 7).clip(upper=60)),
    ),
    (
        {"where": "age is missing", "column": "age", "set": 40},
        lambda t: t.assign(age=t.age.fillna(40)),
    ),
    (
        {"where": "age > 55", "column": "age", "set": ""},
        lambda t: put(t, t.age > 55, "age", np.nan),
    ),
    (
        {"where": "region in 'south west', east", "column": "region", "set": "abroad"},
        lambda t: put(t, t.region.isin(["south west", "east"]), "region", "abroad"),
    ),
    (
        {"where": "year > 2022", "column": "start", "add": 30, "cap": "2024-04-01"},
        lambda t: put(
            t,
            t.year > 2022,
            "start",
            (t.start + pd.Timedelta(days=30)).clip(upper=pd.Timestamp("2024-04-01")),
        ),
    ),
]
TO_NUMBERS = [
    ({"cap": 30, "floor": 5}, lambda t: t.assign(y=t.y.clip(5, 30))),
    (
        {"where": "year == 2024", "scale": 1.5, "add": 2, "cap": 55},
        lambda t: put(t, t.year == 2024, "y", (1.5 * t.y + 2).clip(upper=55)),
    ),
    (
        {"row": "P3,P7", "set": [90, 1]},
        lambda t: put(put(t, t.key == "P3", "y", 90), t.key == "P7", "y", 1),
    ),
    (
        {"where": "y > 45", "omit": True, "scale": 2},
        lambda t: t[~(t.y > 45)].assign(y=lambda kept: 2 * kept.y),
    ),
    (
        {"where": "y < 10", "scale": 8, "then": {"where": "y < 10", "column": "w", "scale": 2}},
        lambda t: put(put(t, t.y < 10, "w", 2 * t.w), t.y < 10, "y", 8 * t.y),
    ),
    (
        {
            "edits": pd.DataFrame({"key": ["P4", "P0"], "y": [99, None], "age": [None, 19]}),
            "cap": 70,
        },
        lambda t: put(put(t, t.key == "P4", "y", 70), t.key == "P0", "age", 19),
    ),
]
TO_CLASSES = [
    ({"where": "age >= 50", "set": "q"}, lambda t: put(t, t.age >= 50, "y", "q")),
    (
        {"edits": pd.DataFrame({"row": [4, 1], "y": ["a new class", "r"]})},
        lambda t: put(put(t, t.key == "P3", "y", "a new class"), t.key == "P0", "y", "r"),
    ),
]


def assert_alike(found, expected):
    if isinstance(expected, dict):
        assert found.keys() == expected.keys()
        for key in expected:
            assert_alike(found[key], expected[key])
    elif isinstance(expected, list):
        for one, other in zip(found, expected, strict=True):
            assert_alike(one, other)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-7, abs=1e-9)
    else:
        assert found == expected


@pytest.mark.parametrize("loss", MODELS)
def test_an_edit_equals_diff_against_a_table_edited_by_hand(loss):
    edits = TO_ANY_RESPONSE + (TO_CLASSES if loss in ("gini", "entropy") else TO_NUMBERS)
    turn = list(MODELS).index(loss)
    # The losses share out the edits, so that each edit is tried at least once.
    for seed, (keywords, by_hand) in list(enumerate(edits))[(turn + 1) % 4 :: 4]:
        frame, options = policies(100 * turn + seed, loss)
        options |= {"max_shift": "10%", "fail_on": "nudge"}
        found = treestab.perturb(frame, **keywords, **options).to_dict()
        expected = treestab.diff(frame, by_hand(frame), **options).to_dict()
        for key in (*SHARED_WITH_DIFF, "added", "removed", "revised"):
            assert_alike(found[key], expected[key])
        sizes = ([each["size"] for each in run["check"]["breaches"]] for run in (found, expected))
        assert_alike(*sizes)
        assert found["added"] + found["removed"] + found["revised"] > 0


@pytest.mark.parametrize("column", ["year", "region", "start", "key"])
def test_omitting_a_group_gives_its_line_of_loo(column):
    frame, options = policies(1, "poisson")
    frame["region"] = frame["region"].fillna('a "quoted", odd one')
    for group in treestab.loo(frame, group=column, **options).to_dict()["groups"][:4]:
        quoted = group["group"].replace('"', '""')
        found = treestab.perturb(frame, where=f'{column} == "{quoted}"', omit=True, **options)
        assert (found.change, found.node, found.removed) == tuple(
            group[key] for key in ("change", "node", "rows")
        )
        assert found.max_shift == pytest.approx(group["max_shift"])
        assert found.judged.shift.rms == pytest.approx(group["rms_shift"])


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("n==2", [2]),
        ("N <> 2", [1, 3, 4]),
        ("n <= 2", [1, 2]),
        ("n>2", [4]),
        ("n in [1,4]", [1, 4]),
        ("n NOT IN {1, 4}", [2, 3]),
        ("n is missing", [3]),
        ("n is not missing", [1, 2, 4]),
        ("age in years >= 40", [3, 4]),
        ("`age in years` in 20, 50", [1, 4]),
        ("band == <25", [1]),
        ("band >= 25-40", [2, 3, 4]),
        ("town in ('Ames, B', O'Fallon)", [1, 2, 4]),
        ("town == Ames, B", [1, 4]),
        ("code == 007", [1, 2]),
        ("code > 10", [3, 4]),
        ("day < 2024-03-01", [1, 2]),
    ],
)
def test_conditions(condition, rows):
    frame = pd.DataFrame(
        {
            "n": [1, 2, None, 4],
            "age in years": [20, 30, 40, 50],
            "band": ["<25", "25-40", "25-40", ">40"],
            "town": ["Ames, B", "O'Fallon", "Rome", "Ames, B"],
            "code": ["007", "007", "011", "020"],
            "day": ["2024-01-31", "2024-02-29", "2024-03-01", "2024-12-01"],
            "y": [0.0] * 4,
        }
    )
    options = {"ordered": {"band": ["<25", "25-40", ">40"]}, "categorical": "code"}
    found = treestab.perturb(frame, where=condition, set=1, ignore="town", **options)
    assert [edit["row"] for edit in found.to_dict()["edits"]] == rows


@pytest.fixture
def claims(folder):
    Path("late.csv").write_text(
        "key,year,region,w,y\nP0,2023,n,1,\nP1,2023,n,1,10\nP2,2023,s,1,20\nP3,2024,s,0,30\n"
        "P4,2024,n,1,40\nP5,2024,s,1,50\n"
    )
    Path("fixes.csv").write_text("key,y,region\nP0,900,\nP2,,n\n")
    return "late.csv --id key --weight w"


@pytest.mark.parametrize(
    ("flags", "edits"),
    [
        ("--row P1,P2 --omit", [(2, None), (3, None)]),
        ("--row P0 --set 5", [(1, 5)]),
        ("--row P3 --column w --set 2", [(4, 2)]),
        ("--cap 45 --scale 2 --where 'y>=20' --where region=s", [(3, 40), (6, 45)]),
        ("--where y=10 --add 1 --where y=50 --omit", [(2, 11), (6, None)]),
        ("--cap 45 --row P1 --omit", [(6, 45), (2, None)]),
        ("--row P1 --omit --cap 45", [(2, None), (6, 45)]),
        (
            "--row P1 --add 1 --column year --add 1 --row P2 --add 2",
            [(2, 11), (2, 2024), (3, 2025)],
        ),
        ("--row P1 --column w --set 3 --then --cap 45", [(2, 3), (6, 45)]),
        ("--row P1,P4 --where year=2024 --scale 0.5", [(5, 20)]),
        ("--edits fixes.csv --where 'y > 800' --cap 500", [(1, 900), (3, "n"), (1, 500)]),
    ],
)
def test_flags_combine_and_replay(cli, claims, flags, edits):
    line = f"perturb {claims} {flags} --max-depth 1 --max-shift 0"
    found = cli(f"{line} --format json").json
    assert [(edit["row"], edit["to"]) for edit in found["edits"]] == edits
    replay = cli(line).out.partition("Replay it:\n  treestab ")[2]
    again = cli(f"{replay} --format json").json
    assert (again["edits"], again["after"]) == (found["edits"], found["after"])


def test_a_correction_brings_in_a_late_claim(cli, claims):
    Path("fixes.csv").write_text("row,y,year\n1,900,\n3,,NA\n")
    ran = cli(f"perturb {claims} --edits fixes.csv")
    assert "y goes from missing to 900 in row 1 (P0)" in ran.said
    assert "year goes from 2023 to missing in row 3 (P2)" in ran.said
    assert "brings in 1 row" in ran.said
    assert cli(f"perturb {claims} --edits fixes.csv -o fixes.csv").code == 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--where 'year == 1999' --omit", "No row meets 'year == 1999'"),
        ("--where 'yaer == 2024' --omit", "Did you mean 'year'?"),
        ("--where 'region == nn' --omit", "Did you mean 'n'?"),
        ("--where 'region < s' --omit", "no order"),
        ("--where 'year == 2024 and y > 1' --omit", "Repeat it"),
        ("--where '__import__(\"os\")' --omit", "is no condition"),
        ("--where 'year == 2000 + 24' --omit", "holds numbers"),
        ("--where 'w == 0' --omit", "is set aside"),
        ("--where 'year > 0' --omit", "every row"),
        ("--where 'year > 0'", "Say what to do"),
        ("--row P0 --omit", "Row 1 ('P0') is set aside (no response)"),
        ("--row P0 --add 1", "set aside"),
        ("--row P1,P9 --omit", "No row has 'P9'"),
        ("--set 1", "Name a row"),
        ("", "Say what to change"),
        ("--column region --scale 2", "numeric column"),
        ("--column key --row 2 --set Z", "does not use 'key'"),
        ("--column w --add -2", "negative"),
        ("--column w --set 0", "cannot be fitted"),
        ("--scale -1 --loss poisson", "negative"),
        ("--scale 1e308", "too large"),
        ("--cap 1 --cap 2", "2 values for --cap"),
    ],
)
def test_refusals(cli, claims, flags, message):
    ran = cli(f"perturb {claims} {flags}")
    assert ran.code == 2
    assert message in ran.said


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("key,y\nP9,1\n", "No row has 'P9'"),
        ("key,y\nP1,1\nP1,2\n", "row 2 twice"),
        ("key,row,y\nP1,3,1\n", "disagree"),
        ("key,yy\nP1,1\n", "Did you mean 'y'?"),
        ("year,y\n2023,1\n", "needs a column 'row'"),
        ("key,y\nP1,\nP2,\n", "corrects nothing"),
    ],
)
def test_refused_corrections(cli, claims, table, message):
    Path("fixes.csv").write_text(table)
    ran = cli(f"perturb {claims} --edits fixes.csv")
    assert ran.code == 2
    assert message in ran.said


def test_a_row_that_was_set_aside_is_named_as_such(cli, claims):
    assert "Row 4 ('P3') is set aside (weight 0)" in cli(f"tipping {claims} --row P3").said


@pytest.mark.parametrize(
    ("accepted", "other"),
    [("--cap 45", "--cap 44"), ("--row P4 --column w --set 9", "--row P4 --set 9")],
)
def test_a_baseline_accepts_one_edit_and_not_another(cli, claims, accepted, other):
    line = f"perturb {claims} --max-depth 0 --max-shift 0 --baseline known.json"
    assert cli(f"{line} {accepted} --update-baseline").code == 0
    assert (cli(f"{line} {accepted}").code, cli(f"{line} {other}").code) == (0, 1)


@pytest.mark.parametrize(
    "groups",
    [
        ("2023", "2024"),
        ("$1,000", "$2,500"),
        ("01.02.2024", "13.02.2024"),
        ("a <b>", 'it\'s "c", or d'),
        ("007", "7"),
    ],
)
def test_the_replay_of_a_group_chooses_it_by_where(cli, groups):
    frame = pd.DataFrame({"the group": np.repeat(groups, 2), "y": [1, 2, 7, 9]})
    frame.to_csv("groups.csv", index=False)
    replay = cli("loo groups.csv --group 'the group'").out.partition("group:\n  treestab ")[2]
    assert "--where" in replay
    assert cli(f"{replay} --format json").json["removed"] == 2


def test_a_large_edit_has_a_short_output():
    x = np.arange(20_000)
    result = treestab.perturb(pd.DataFrame({"x": x, "y": 1.0 + x // 10_000}), scale=2)
    assert (result.revised, result.to_dict()["edits_whole"]) == (20_000, False)
    assert len(json.dumps(result.to_dict())) < 60_000
    assert len(str(result).splitlines()) < 50


@pytest.mark.parametrize(("limit", "passes"), [("4.9%", False), ("5%", True), (0.4, False)])
def test_a_relative_limit_is_a_share_of_the_prediction(folder, limit, passes):
    result = treestab.perturb("data.csv", scale=1.05, max_shift=limit)
    assert result.check.passed == passes


@pytest.mark.parametrize(
    "edit",
    [
        {"column": "age", "add": 1},
        {"column": "age", "scale": 12},
        {"column": "age", "scale": -1},
        {"column": "age", "add": 1, "cap": 6},
        {"column": "area", "where": "area == city", "set": "town"},
        {"column": "age", "add": 1, "then": {"where": "age == 2", "omit": True}},
    ],
)
def test_new_names_for_the_same_values_move_no_row(edit):
    frame = pd.DataFrame({"age": np.arange(60) % 6 + 1, "area": np.repeat(["city", "coast"], 30)})
    frame["y"] = 10 * (frame["age"] > 4) + 3 * (frame["area"] == "city")
    result = treestab.perturb(frame, fail_on="nudge", **edit)
    assert result.change in ("same", "relabel") and result.check.passed
    assert result.judged.shift.max == 0


def test_an_edit_that_reorders_a_column_is_judged_on_the_old_cells():
    frame = pd.DataFrame({"age": np.arange(60) % 6 + 1})
    frame["y"] = 10 * (frame["age"] > 4)
    result = treestab.perturb(frame, column="age", where="age in 3, 4", add=4, max_depth=1)
    assert (result.change, result.steps[0].moved) == ("flip", 10)

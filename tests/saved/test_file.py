"""The tree file: it predicts as the fit did, and a damaged one is refused with the cause."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treestab
from tests.saved.tables import AMOUNT, KIND, cases, mixed
from treestab import InputError
from treestab.saved.read import read_tree
from treestab.saved.write import write_tree

VERSION_1 = Path(__file__).with_name("tree-version-1.json")


@pytest.fixture
def edited(folder):
    """Copies the fixture, with a change to its JSON, and gives the copy's name."""

    def edited(change):
        stored = json.loads(VERSION_1.read_text())
        change(stored, {node["path"]: node for node in stored["nodes"]})
        Path("tree.json").write_text(json.dumps(stored))
        return "tree.json"

    return edited


def test_a_saved_tree_predicts_exactly_as_the_fit_did(folder):
    new = mixed(99, rows=300, unseen=True)[0]
    for frame, options in cases():
        result = treestab.fit(frame, save="tree.json", **options)
        for rows in (frame, new):
            expected = treestab.predict(frame, rows, **options).to_frame()
            for tree in ("tree.json", result):
                pd.testing.assert_frame_equal(
                    treestab.predict(tree, rows).to_frame(), expected, check_exact=True
                )
            predictions = expected.filter(like="prediction").to_numpy().squeeze()
            np.testing.assert_array_equal(result.predict(rows), predictions, strict=True)
        write_tree(read_tree("tree.json"), "again.json")
        assert Path("again.json").read_text() == Path("tree.json").read_text()


def test_version_1_is_still_read():
    new = pd.DataFrame(
        {
            "age": [20, 30, 30, 31, None, 40],
            "region": ["north", "west", None, "north", "south", "south"],
            "grade": ["low", "low", "low", "high", "mid", None],
            "start": ["2024-01-01", None, "2024-01-01", None, "2024-06-30", "2024-07-01"],
        }
    )
    found = treestab.predict(VERSION_1, new).to_frame()
    assert found["leaf"].tolist() == ["LL", "LR", "LL", "RR", "RLL", "RLR"]
    assert found["prediction"].tolist() == [0.4, 0.3, 0.4, 0.05, 0.1, 0.2]


def test_edits_take_effect(edited):
    def change(stored, nodes):
        nodes["root"]["split"]["threshold"] = 35
        nodes["L"]["split"]["unseen"] = "left"
        stored["nodes"].reverse()

    new = pd.DataFrame({"age": [35], "region": "west", "grade": "low", "start": "2024-01-01"})
    assert treestab.predict(edited(change), new).to_frame()["leaf"].tolist() == ["LL"]


def split(path, **entries):
    return lambda stored, nodes: nodes[path]["split"].update(entries)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file, _: file.update(version=2), "has version 2.*Upgrade"),
        (lambda file, _: file.pop("format"), "not a saved tree"),
        (lambda file, _: file["nodes"].pop(), "node RR is missing"),
        (lambda file, _: file["nodes"].append(file["nodes"][1]), "node L is listed twice"),
        (lambda file, _: file["settings"].update(min_leaf=0), "in 'settings'.*min.leaf"),
        (lambda file, _: file["settings"].update(loss="gini"), "does not suit"),
        (lambda _, nodes: nodes["L"].update(split=None), "no split leads to node LL"),
        (lambda _, nodes: nodes["LL"].update(value=float("nan")), "LL, 'value' must be a number"),
        (split("root", threshold="30"), "node root, 'threshold' must be a number"),
        (split("root", threshold=None, missing="left"), "needs a 'threshold'"),
        (split("root", treshold=30), "Did you mean 'threshold'"),
        (split("root", column="Age"), "Did you mean 'age'"),
        (split("root", missing="up"), '"left" or "right"'),
        (split("L", levels=["nort"]), "Did you mean 'north'"),
        (split("L", levels=["north", "south"]), "'south' is in both"),
        (split("R", levels=["low", "high"], right_levels=["mid"]), "lowest levels"),
        (split("RL", threshold=20240630), "must be a date"),
    ],
)
def test_mistakes_are_named(edited, change, message):
    with pytest.raises(InputError, match=f"tree file tree.json.*{message}"):
        read_tree(edited(change))


def test_no_wrong_type_gets_past_the_reader_as_a_fault(folder):
    stored = json.loads(VERSION_1.read_text())

    def places(holder):
        for key in list(holder) if isinstance(holder, dict) else range(min(len(holder), 2)):
            yield holder, key
            if isinstance(holder[key], dict | list):
                yield from places(holder[key])

    tried = refused = 0
    for holder, key in places(stored):
        right = holder[key]
        for holder[key] in (None, True, -1, 10**400, "?", [[]], {"seconds": "?"}):
            Path("tree.json").write_text(json.dumps(stored))
            tried += 1
            try:
                read_tree("tree.json").structure()
            except InputError:
                refused += 1
        holder[key] = right
    assert refused > 0.8 * tried


def test_a_cut_off_file_is_exit_2(cli):
    Path("tree").write_text(VERSION_1.read_text()[:200])
    ran = cli("predict tree data.csv")
    assert ran.code == 2 and "JSON is damaged" in ran.said


def test_it_holds_no_labels_and_never_replaces_the_table(cli):
    frame, _ = mixed(0)
    frame = frame[[AMOUNT, KIND, "y"]].assign(who=[f"person-{row}" for row in frame.index])
    frame.to_csv("people.csv", index=False)
    shutil.copy("people.csv", "copy.csv")
    assert cli("fit people.csv --id who --target y --save tree.json").code == 0
    assert "person" not in Path("tree.json").read_text()
    assert "person-0" in cli("predict tree.json people.csv").out
    assert cli("fit people.csv --id who --target y --save people.csv").code == 2
    with pytest.raises(InputError, match="would destroy"):
        treestab.fit("people.csv", id="who", target="y").save("./people.csv")
    assert Path("people.csv").read_text() == Path("copy.csv").read_text()


def test_the_first_files_spellings_settle_doubts_in_the_next(cli):
    Path("old.csv").write_text("day;x;y\n01/02/2024;1,5;0\n25/06/2024;1,5;8\n")
    Path("new.csv").write_text("day;x\n03/12/2024;1.500\n12/03/2024;1.500\n")
    cli("fit old.csv --save tree.json")
    rows = cli("predict tree.json new.csv --format json").json["rows"]
    assert [row["prediction"] for row in rows] == [8, 0]


def test_a_fit_predicts_an_array():
    x = np.arange(12.0).reshape(6, 2)
    assert treestab.fit(x, [0, 0, 0, 6, 6, 6]).predict(x[[0, 5]]).tolist() == [0, 6]


def test_saving_never_replaces_a_table_that_was_not_read(cli):
    shutil.copy("data.csv", "next-year.csv")
    ran = cli("fit data.csv --save next-year.csv")
    assert ran.code == 2 and "which is not a tree file" in ran.said
    assert Path("next-year.csv").read_text() == Path("data.csv").read_text()
    assert [cli("fit data.csv --save approved.tree").code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("option", ["-o", "--junit"])
def test_no_report_replaces_a_saved_tree(cli, option):
    cli("fit data.csv --save approved.json")
    ran = cli(f"fit data.csv {option} approved.json")
    assert ran.code == 2 and "would destroy a saved tree" in ran.said
    assert cli("predict approved.json data.csv").code == 0
    assert [cli(f"fit data.csv {option} report.json").code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("tree", ["tree.json", "old.csv"])
def test_predict_points_out_new_levels_and_gaps_beside_its_csv(cli, tree):
    Path("old.csv").write_text("g,x,z,y\na,1,,0\na,2,1,0\nb,1,2,5\nb,2,1,5\n")
    Path("new.csv").write_text("g,x,z\nc,1,\nd,,1\na,2,1\n")
    cli("fit old.csv --save tree.json")
    aside = " ".join(cli(f"predict {tree} new.csv --format csv").err.split())
    assert "'g' has a new level in 2 of 3 rows" in aside
    assert "'x' had no gaps, and is missing in 1 of 3 rows" in aside and "'z'" not in aside
    assert "Note" not in cli(f"predict {tree} old.csv --format csv").err

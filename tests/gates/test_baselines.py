import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import treestab

CHECK = "loo data.csv --fail-on flip --baseline base.json"
UPDATE = f"{CHECK} --update-baseline"
# Users have files like this one. Never rewrite it: a new format needs a new version.
VERSION_1 = Path(__file__).with_name("baseline-version-1.json")
IN_VERSION_1 = [
    "loo data.csv --fail-on nudge --fail-on fragile --max-shift 0.04",
    "loo penguins.csv --target body_mass_g --group species --fail-on flip",
    "fit penguins.csv --fail-on fragile --levels 2 --max-depth 2",
    "resample data.csv --method subsample --fraction 1 --fail-on fragile",
    "perturb data.csv --row 6 --set 0.1 --fail-on flip",
    "diff data.csv revised.csv --fail-on flip",
]


def test_version_1_is_still_read_and_written(cli, files):
    shutil.copy(VERSION_1, "stored.json")
    for line in IN_VERSION_1:
        check = cli(f"{line} --baseline stored.json --format json").json["check"]
        assert check["passed"] and check["accepted"] and not check["gone"]
    for line in reversed(IN_VERSION_1):
        cli(f"{line} --baseline base.json --update-baseline")
    assert Path("base.json").read_text() == VERSION_1.read_text()


def test_findings_outlast_harmless_edits(cli):
    frame = pd.read_csv("diabetes.csv")[:40].assign(bmi=lambda table: table["bmi"] / 3)
    frame["copy"], frame["flag"] = frame["s5"], frame["sex"] == 1
    frame.to_csv("one.csv", index=False)
    gates = "--target target --fail-on flip --fail-on fragile --levels 2 --baseline base.json"
    cli(f"loo one.csv {gates} --update-baseline")
    written = Path("base.json").read_bytes()

    saved = frame.sample(frac=1, random_state=0).assign(flag=frame["flag"].astype(str).str.upper())
    saved = pd.concat([frame[:1].assign(target=np.nan, flag="TRUE"), saved])
    saved = saved[["target", *frame.columns.drop("target")]].rename(columns=str.upper)
    saved.to_csv("two.csv", index=False, sep=";", float_format="%.15g", encoding="utf-8-sig")
    check = cli(f"loo two.csv {gates} --format json").json["check"]
    assert check["passed"] and check["accepted"] > 3 and not check["gone"]
    cli(f"loo two.csv {gates} --update-baseline")
    assert Path("base.json").read_bytes() == written


def test_an_inserted_row_leaves_the_others_accepted(cli):
    cli(UPDATE)
    Path("data.csv").write_text(Path("data.csv").read_text().replace("x,y\n", "x,y\n3.5,10\n"))
    check = cli(f"{CHECK} --format json").json["check"]
    assert (check["passed"], check["accepted"]) == (True, 2)


def test_an_alias_winning_by_column_order_is_the_same_finding(folder):
    frame = pd.read_csv("data.csv").assign(twin=lambda table: table["x"])
    gates = {"target": "y", "fail_on": "fragile", "baseline": "base.json"}
    treestab.fit(frame, **gates, update_baseline=True, max_depth=np.int64(3))
    assert treestab.fit(frame[["twin", "x", "y"]], **gates).check.accepted == 1


def test_only_new_findings_fail_and_gone_ones_are_reported(cli, files):
    cli(UPDATE)
    before = Path("base.json").read_bytes()
    assert cli(CHECK).code == 0
    ran = cli(CHECK.replace("data.csv", "revised.csv"))
    assert ran.code == 1 and "new finding" in ran.said and " gone: flip at root (y=" in ran.said
    assert Path("base.json").read_bytes() == before


def test_with_ids_a_revised_row_stays_accepted(folder):
    frame = pd.read_csv("data.csv").assign(key=list("abcdef"))
    gates = {"target": "y", "id": "key", "fail_on": "flip", "baseline": "base.json"}
    treestab.loo(frame, **gates, update_baseline=True)
    assert '"subject": "f"' in Path("base.json").read_text()
    check = treestab.loo(frame.assign(y=frame["y"] * 2), **gates).check
    assert check.passed and check.accepted


def rewrite(old, new):
    text = Path("base.json").read_text()
    assert old in text
    Path("base.json").write_text(text.replace(old, new))


def test_an_accepted_nudge_does_not_cover_a_flip(cli):
    line = CHECK.replace("flip", "nudge")
    cli(f"{line} --update-baseline")
    rewrite('"flip"', '"nudge"')
    assert cli(line).code == 1


def test_an_accepted_flip_covers_a_nudge(cli):
    line = "loo diabetes.csv --fail-on nudge --levels 2 --baseline base.json"
    cli(f"{line} --update-baseline")
    rewrite('"nudge"', '"flip"')
    assert cli(line).code == 0


@pytest.mark.parametrize(("scale", "passes"), [(1.2, True), (1.3, False)])
def test_an_accepted_shift_may_grow_only_a_little(folder, scale, passes):
    frame = pd.read_csv("data.csv").assign(key=list("abcdef"))
    gates = {"target": "y", "id": "key", "max_shift": 0, "baseline": "base.json", "max_depth": 1}
    treestab.loo(frame, **gates, update_baseline=True)
    assert treestab.loo(frame.assign(y=frame["y"] * scale), **gates).check.passed == passes


def test_accepting_one_refresh_does_not_accept_the_next(cli, files):
    gates = "--fail-on unusual --baseline base.json"
    cli(f"diff firm.csv drifted.csv {gates} --update-baseline")
    assert cli(f"diff firm.csv drifted.csv {gates}").code == 0
    assert cli(f"diff firm.csv moved.csv {gates}").code == 1


@pytest.mark.parametrize(
    ("other", "said"),
    [
        ("--max-depth 2", "max-depth was 3 and is now 2"),
        ("--cp 0.1", "cp was unset and is now 0.1"),
        ("--loss absolute", "loss was squared"),
        ("--categorical x", "lost x (numeric), gained x (categorical)"),
    ],
)
def test_other_settings_are_refused(cli, other, said):
    cli(UPDATE)
    ran = cli(f"{CHECK} {other}")
    assert ran.code == 2 and said in ran.said
    assert cli(f"{UPDATE} {other}").code == cli(f"{CHECK} {other}").code == 0


def test_an_update_keeps_what_it_did_not_judge(cli):
    cli(f"{UPDATE} --levels 3 --fail-on fragile")
    section = json.loads(Path("base.json").read_text())["commands"]["loo"]
    cli(UPDATE)
    cli("fit data.csv --max-depth 1 --fail-on fragile --baseline base.json --update-baseline")
    commands = json.loads(Path("base.json").read_text())["commands"]
    assert commands["loo"] == section and commands["fit"]["findings"]


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n1,2\n",
        "[]",
        '{"name": "another program"}',
        '{"format": "treestab-baseline", "version": 2}',
        '{"format": "treestab-baseline", "version": 1, "commands": []}',
        VERSION_1.read_text().replace('"rule": "flip"', '"rule": 3'),
    ],
    ids=range(6),
)
def test_what_is_not_a_baseline_is_neither_used_nor_overwritten(cli, content):
    Path("base.json").write_text(content)
    assert cli(CHECK).code == cli(UPDATE).code == 2
    assert Path("base.json").read_text() == content


@pytest.mark.parametrize(
    "line",
    [
        CHECK,
        "loo data.csv --baseline base.json",
        "loo data.csv --fail-on flip --update-baseline",
        "loo data.csv --fail-on flip --baseline data.csv --update-baseline",
        "loo data.csv --fail-on flip --baseline - --update-baseline",
        f"{UPDATE} -o base.json",
    ],
)
def test_misuse_is_an_error_and_writes_nothing(cli, folder, line):
    before = {path: path.read_bytes() for path in folder.glob("*.*") if path.is_file()}
    assert cli(line).code == 2
    assert {path: path.read_bytes() for path in folder.glob("*.*") if path.is_file()} == before


def test_an_interrupted_update_leaves_the_old_file(cli, folder, monkeypatch):
    cli(UPDATE)
    before, names = Path("base.json").read_bytes(), set(folder.iterdir())

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupt)
    assert cli(f"{UPDATE} --levels 3").code == 130
    assert (Path("base.json").read_bytes(), set(folder.iterdir())) == (before, names)


def test_a_baseline_notices_other_class_weights(folder):
    X, y = pd.DataFrame({"x": range(6)}), list("aabbab")

    def check(weight, **more):
        like = DecisionTreeClassifier(max_depth=1, class_weight={"a": weight, "b": 1})
        return treestab.fit(X, y, like=like, fail_on="fragile", baseline="base.json", **more).check

    check(2, update_baseline=True)
    assert check(2)
    with pytest.raises(treestab.InputError, match="class-weights was"):
        check(3)

import re

import pandas as pd
import pytest

import treestab
from treestab.options.gates import FAIL_ON, JUDGED_BY

GATED = [
    ("fit {}", "--fail-on fragile", "firm.csv", "data.csv"),
    ("tipping {} --top 1", "--fail-on fragile", "firm.csv", "data.csv"),
    ("resample {} --replicates 20", "--fail-on fragile", "firm.csv", "data.csv"),
    ("resample {} --replicates 20", "--max-shift 2", "firm.csv", "data.csv"),
    *(
        (command, gate, "firm.csv", "data.csv")
        for command in ("loo {}", "perturb {} --row 6 --omit")
        for gate in ("--fail-on fragile", "--fail-on nudge", "--fail-on flip")
    ),
    ("loo {} --max-depth 1", "--max-shift 4", "firm.csv", "data.csv"),
    ("perturb {} --row 6 --omit --max-depth 1", "--max-shift 4", "firm.csv", "data.csv"),
    ("perturb firm.csv --row 6 --add {}", "--fail-on column", "1", "9000"),
    ("diff firm.csv {}", "--fail-on unusual", "firm.csv", "drifted.csv"),
    ("diff firm.csv {}", "--max-shift 5", "drifted.csv", "moved.csv"),
    ("diff data.csv {}", "--fail-on fragile --max-depth 1", None, "revised.csv"),
    *(
        ("diff firm.csv {}", f"--fail-on {rule}", "drifted.csv", "moved.csv")
        for rule in ("nudge", "flip", "column")
    ),
]


@pytest.mark.parametrize(("command", "gate", "quiet", "worse"), GATED)
def test_a_gate_fails_only_what_is_worse(cli, files, command, gate, quiet, worse):
    if quiet:
        passed = cli(f"{command.format(quiet)} {gate}")
        assert passed.code == 0 and "Check passed" in passed.out
    assert cli(command.format(worse)).code == 0
    failed = cli(f"{command.format(worse)} {gate}")
    assert failed.code == 1 and re.search(f"Check failed: .* under {gate.split()[0]}", failed.said)
    assert cli(failed.out.split("Replay it:\n  treestab")[1]).code == 0


@pytest.mark.parametrize("command", [*JUDGED_BY, "leaf", "report"])
def test_a_gate_that_cannot_be_judged_is_a_usage_error(cli, command):
    cli("fit data.csv --save tree.json")
    first = "tree.json" if command == "update" else "data.csv"
    rest = {"perturb": "--row 1 --omit", "diff": "data.csv", "update": "data.csv"}.get(command, "")
    gates = {rule: f"--fail-on {rule}" for rule in FAIL_ON} | {
        rule: f"--{rule} 1" for rule in ("max-shift", "min-survival")
    }
    for rule in gates.keys() - JUDGED_BY.get(command, ()):
        ran = cli(f"{command} {first} {rest} {gates[rule]}")
        assert ran.code == 2 and "cannot judge" in ran.err
    assert cli(f"{command} {first} {rest} --fail-on flop").code == 2


@pytest.mark.parametrize("levels", [1, 2, 3])
def test_loo_finds_what_perturb_finds_row_by_row(folder, levels):
    frame = pd.read_csv("diabetes.csv")[:25]
    gates = {"fail_on": ["nudge", "column"], "levels": levels, "max_shift": 40}

    def shallowest(breaches):
        return {each.rule: each.node for each in reversed(breaches)}

    found = treestab.loo(frame, **gates).check.breaches
    for position in range(len(frame)):
        alone = treestab.perturb(frame, row=position + 1, omit=True, **gates).check.breaches
        own = [each for each in found if each.positions == (position,)]
        assert shallowest(own) == shallowest(alone)
    assert len({each.rule for each in found}) > min(levels, 2)


def test_gates_look_at_the_first_split_unless_told_otherwise(cli, files):
    line = "fit firm.csv --min-gain 0 --fail-on fragile"
    assert "judging the first split" in cli(line).said
    deeper = cli(f"{line} --levels 2 --format json")
    assert [each["node"] for each in deeper.json["check"]["breaches"]] == ["L", "R"]


def test_an_alias_taking_over_is_no_change_of_column():
    old = pd.DataFrame({"a": [1, 2, 3, 4], "b": [1, 2, 3, 4], "y": [0, 0, 9, 9]})
    new = pd.concat([old, pd.DataFrame({"a": [4], "b": [1], "y": [0]})])
    result = treestab.diff(old, new, fail_on=["column", "nudge"])
    assert result.after.root.split.column == "b" and result.check.passed


def test_a_breach_names_its_rule_node_rows_and_cause(cli, files):
    assert "flip: omitting row 6 flips the first split." in cli("loo data.csv --fail-on flip").said
    said = cli("diff data.csv revised.csv --fail-on flip -o out.md").said
    assert "flips the first split (changing sides: old rows 3 and 4)" in said
    assert "undoing revised row 6 alone" in said


def test_a_flip_under_two_gates_is_reported_once(cli):
    one, both = (
        cli(f"loo data.csv --fail-on flip {more} --format json").json["check"]["breaches"]
        for more in ("", "--fail-on nudge")
    )
    assert one and one == both


def test_groups_are_judged_whole(cli):
    ran = cli("loo penguins.csv --target body_mass_g --group species --fail-on flip")
    assert ran.code == 1 and "omitting group Gentoo flips the first split" in ran.said


def test_max_shift_covers_the_rows_of_at(cli, folder):
    (folder / "between.csv").write_text("x\n4.2\n")
    line = "perturb data.csv --row 4 --omit --max-shift 5"
    assert cli(line).code == 0
    assert "in between.csv" in cli(f"{line} --at between.csv").said.split("Check failed")[1]


@pytest.mark.parametrize("content", ["", "x,y\n", "x,y\n1,inf\n2,3\n", "x,z\n1,2\n", "x,y\na,1\n"])
def test_bad_data_is_never_a_pass(cli, folder, content):
    (folder / "bad.csv").write_text(content)
    assert cli("diff data.csv bad.csv --fail-on unusual").code == 2


def test_under_ci_a_run_without_a_gate_says_so(cli, monkeypatch):
    assert cli("loo data.csv").err == ""
    monkeypatch.setenv("CI", "true")
    ran = cli("loo data.csv")
    assert ran.code == 0 and ran.err.startswith("No gate is set") and ran.err.count("\n") == 1
    assert cli("loo data.csv --fail-on flip").err == cli("leaf data.csv").err == ""

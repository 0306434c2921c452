"""The command line as a user meets it."""

import csv
import inspect
import io
import json
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import treestab
from benchmarks.shapes import table
from tests.conftest import ROOT
from treestab.cli.commands import COMMANDS
from treestab.options.model import LOSSES
from treestab.options.running import FORMATS

TREESTAB = [sys.executable, "-m", "treestab"]
ON_ANY_FILE = {
    "fit": "fit {0}",
    "leaf": "leaf {0}",
    "predict": "predict {0} {0}",
    "perturb": "perturb {0} --row 2 --omit --at {0}",
    "loo": "loo {0} --at {0}",
    "tipping": "tipping {0} --top 2",
    "resample": "resample {0} --replicates 20",
    "tune": "tune {0} --folds 2",
    "diff": "diff {0} {0}",
    "update": "update tree.json {0} --keep 0",
}
HOSTILE = ["[red]x[/red]", "\x1b[31mred", "=1+2", "::error::boom", "<b>&", "@SUM(A1)", 'a,"b']


def suggested(text):
    """The commands in some output, less the word `treestab`."""
    return re.findall(r"^  treestab ((?:.*\\\n)*.*)", text, re.MULTILINE)


def on_file(cli, command, name, options=""):
    """The command line. `update` gets its options through the tree that it needs."""
    if command == "update":
        cli(f"fit {name} {options} --save tree.json")
    return f"{ON_ANY_FILE[command].format(name)} {'' if command == 'update' else options}"


def test_the_three_lines(cli):
    assert "The first split, x <= 4.5, is fragile" in cli("fit data.csv").said
    assert "flips from x <= 4.5 to x <= 2.5" in cli("perturb --row 6 --set 0.1").said
    assert "2 of the 6 rows flip the first split" in cli("loo data.csv").said


@pytest.mark.parametrize("command", ON_ANY_FILE)
@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    "data", ["penguins.csv", "penguins.csv --target body_mass_g --max-depth 7"]
)
def test_every_command_in_every_format(cli, command, form, data):
    name, _, options = data.partition(" ")
    ran = cli(f"{on_file(cli, command, name, options)} --format {form}")
    assert ran.code == 0
    assert "penguins.csv" in ran.said
    if form == "text":
        assert max(map(len, ran.out.splitlines())) <= 80
        assert len(ran.out.splitlines()) < 200
    if form == "csv":
        assert len({len(row) for row in csv.reader(io.StringIO(ran.out))}) == 1


@pytest.mark.parametrize("command", [*ON_ANY_FILE, "report"])
@pytest.mark.parametrize(
    "text", ["y\n1\n2\n", "x,y\n1,5\n2,5\n3,5\n", "x,y\n1,0\n2,1\n", "x,y\n,1\n,2\n4,9\n"]
)
@pytest.mark.parametrize("loss", LOSSES)
def test_degenerate_tables_give_a_result_or_a_message(cli, command, text, loss):
    Path("odd.csv").write_text(text)
    if command == "report":
        ran = cli(f"report odd.csv --replicates 20 --loss {loss}")
    else:
        ran = cli(on_file(cli, command, "odd.csv", f"--loss {loss}"))
    is_refused = (loss == "gamma" and ",0" in text) or (
        command == "tipping" and "is a leaf" in ran.said
    )
    assert ran.code == (2 if is_refused else 0)


def test_csv_is_the_frame_at_full_precision(cli):
    frame = treestab.loo("diabetes.csv").to_frame()
    printed = pd.read_csv(io.StringIO(cli("loo diabetes.csv --format csv").out))
    pd.testing.assert_frame_equal(printed, frame, check_dtype=False, check_exact=True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit nowhere.csv", "nowhere.csv"),
        ("fit empty.csv", "empty"),
        ("fit header.csv", "header"),
        ("fit diabetes.csv --target traget", "Did you mean 'target'?"),
        ("fit penguins.csv --loss squared", "--loss gini"),
        ("fit data.csv --max-depth 65", "from 0 to 64"),
        ("fit data.csv --min-gain nan", "finite number"),
        ("fit data.csv --cp 0.1 --ccp-alpha 1", "give one"),
        ("fit data.csv --node RR", "root, L, R"),
        ("fit data.csv --node R", "is a leaf"),
        ("fit data.csv --max-dept 2", "--max-depth"),
        ("fit data.csv --exposure x --loss absolute", "--weight"),
        ("fit data.csv -o data.csv", "destroy"),
        ("report data.csv -o review.pdf", "cannot write .pdf"),
        ("predict diabetes.csv data.csv", "no column 'age', which the first table has"),
        ("report data.csv -o ./data.csv", "destroy"),
        ("perturb data.csv --row 7 --omit", "from 1 to 6"),
        ("perturb data.csv --row 0 --omit", "from 1 to 6"),
        ("perturb penguins.csv --target body_mass_g --row 4 --omit", "set aside (no response)"),
        ("perturb data.csv --row 6 --set nan", "finite number"),
        ("perturb data.csv --row 6 --set six", "must be a number"),
        ("perturb data.csv --row 6 --set 1 --omit", "conflict"),
        ("perturb data.csv --row 6", "Say what to do"),
        ("perturb data.csv --omit", "Name a row"),
        ("perturb data.csv --row 1,2,3 --set 1 --set 2", "one for each row"),
        ("perturb data.csv --row 1 --set 1 --row 1 --omit", "named twice"),
        ("perturb data.csv --row 1,2,3,4,5,6 --omit", "every row"),
        ("perturb penguins.csv --row 1 --set Adele", "Did you mean 'Adelie'?"),
        ("perturb penguins.csv --row 1 --add 1", "numeric response"),
        ("loo data.csv --group x --verify 2", "--group"),
        ("loo penguins.csv --group sex", "Row 4 has no 'sex'"),
        ("tipping data.csv --node L --row 6", "not in node L"),
        ("resample data.csv --noise 1", "--method noise"),
        ("resample penguins.csv --method noise", "numeric response"),
        (f"resample data.csv --seed {2**127} --format json", "--seed is too large"),
        (f"fit data.csv --min-leaf {10**400}", "--min-leaf is too large"),
        ("loo data.csv -o out.sql", "cannot write .sql"),
        ("loo data.csv --format sql", "'sql' is not one of"),
        ("fit data.csv --save data.csv", "destroy"),
        ("fit data.csv --save a.json -o a.json", "destroy"),
        ("predict - -", "standard input"),
    ],
)
def test_bad_input_exits_2_with_one_message(cli, line, message):
    Path("empty.csv").touch()
    Path("header.csv").write_text("x,y\n")
    before = Path("data.csv").read_bytes()
    ran = cli(line)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.said
    assert ran.err.count("Error:") == 1
    assert Path("data.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ("--row 5,6 --omit", {5: None, 6: None}),
        ("--omit --row 5 --row 6", {5: None, 6: None}),
        ("--row 1 --row 2 --set 3", {1: 3, 2: 3}),
        ("--row 1 --row 2 --set 3 --set 4", {1: 3, 2: 4}),
        ("--row 1 --set 3 --row 2,3 --set -4", {1: 3, 2: -4, 3: -4}),
        (
            "--row 3 --add 1 --row 5 --omit --row 1 --set 2 --row 6 --omit",
            {3: 11, 5: None, 1: 2, 6: None},
        ),
    ],
)
def test_several_rows_at_once(cli, edits, expected):
    found = cli(f"perturb data.csv {edits} --format json").json["edits"]
    assert {edit["row"]: edit["to"] for edit in found} == expected


def test_rows_by_label(cli):
    Path("ids.csv").write_text('key,x,y\n2,1,0\n1,2,0\n1003,3,10\n"Ames, B",4,10\n')

    def row(name):
        return cli(f"perturb ids.csv --id key --row '{name}' --omit --format json")

    found = [
        row(name).json["edits"][0]["row"] for name in ("1003", "Ames, B", "3", "id:1", "row:1")
    ]
    assert found == [3, 4, 3, 2, 1]
    assert "--row row:1 or --row id:1" in row("1").said
    (replay,) = suggested(cli("loo ids.csv --id key --top 1").out)
    assert cli(replay).code == 0


def test_perturb_recalls_the_last_fit_and_options_given_now_win(cli):
    assert "./data.csv, since there is no earlier fit" in cli("perturb --row 1 --omit").said
    cli("fit diabetes.csv --max-depth 2 --min-leaf 9 --ignore age")
    recalled = cli("perturb --row 1 --omit --max-depth 1 --format json").json["input"]
    assert (recalled["file"], recalled["columns_set_aside"]) == ("diabetes.csv", {"age": "ignored"})
    assert (recalled["settings"]["max_depth"], recalled["settings"]["min_leaf"]) == (1, 9)
    assert (
        cli("perturb data.csv --row 1 --omit --format json").json["input"]["settings"]["min_leaf"]
        == 1
    )
    assert Path(".treestab/.gitignore").read_text() == "*\n"


def test_remembered_options_give_way_to_those_that_contradict_them(cli):
    cli("fit diabetes.csv --cp 0.01 --features age,bmi,bp")
    used = cli("perturb --row 1 --omit --ccp-alpha 5 --ignore BMI --format json").json["input"]
    assert (list(used["predictors"]), used["settings"]["cp"]) == (["age", "bp"], None)


@pytest.mark.parametrize(
    "stored",
    [
        {"data": 3},
        {"options": 3},
        *(
            {"options": {name: value}}
            for name in ("target", "features", "max_depth", "like")
            for value in ({}, [[1]], None, True)
        ),
    ],
)
def test_a_damaged_last_fit_is_exit_2(cli, stored):
    Path(".treestab").mkdir()
    sound = {"version": 1, "data": "data.csv", "options": {}}
    Path(".treestab/last-fit.json").write_text(json.dumps(sound | stored))
    ran = cli("perturb --row 1 --omit")
    assert ran.code == 2 and "Cannot read .treestab/last-fit.json" in ran.said


def test_the_pre_commit_hook_sees_every_kind_of_data_file():
    hooks = (ROOT / ".pre-commit-hooks.yaml").read_text()
    pattern = re.search("files: '(.*)'", hooks)[1]
    names = [
        "data.csv.gz",
        "a/DATA.CSV",
        "a.tsv.gz",
        "a.xlsx",
        "a.parquet",
        "treestab.toml",
        "a.py",
    ]
    assert [name for name in names if not re.search(pattern, name)] == ["a.py"]


def test_a_folder_that_cannot_be_written_to_does_not_stop_a_fit(cli):
    Path(".treestab").write_text("in the way")
    ran = cli("fit data.csv")
    assert ran.code == 0
    assert "`perturb` will need the file's name" in ran.said


@pytest.mark.parametrize("command", ["loo", "tipping"])
def test_suggested_commands_replay_what_they_say(cli, command):
    Path("my data; $(x).csv").write_bytes(Path("data.csv").read_bytes())
    replays = suggested(
        cli(f"{command} 'my data; $(x).csv' --max-depth 2 --min-gain 0 --na=-9 --target y").out
    )
    assert replays
    for replay in replays:
        found = cli(f"{replay} --format json").json
        assert (found["change"], found["node"], found["input"]["settings"]["max_depth"]) == (
            "flip",
            "root",
            2,
        )


@pytest.mark.parametrize("command", ON_ANY_FILE)
def test_text_from_the_data_stays_text(cli, command, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    frame = pd.DataFrame(
        {"name": [f"{text}{i}" for i, text in enumerate(HOSTILE * 3)], "=[bold]g": HOSTILE * 3}
    )
    frame.assign(y=[0, 1, 2, 3, 40, 50, 60] * 3).to_csv("hostile.csv", index=False)
    line = on_file(cli, command, "hostile.csv")
    text = cli(f"{line} --full").out
    assert "=[bold]g" in text
    assert "\x1b[31mred" not in text
    assert not re.search(r"^\s*::", re.sub(r"\x1b\[[\d;]*m", "", text), re.MULTILINE)
    for row in csv.reader(io.StringIO(cli(f"{line} --format csv").out)):
        assert not [cell for cell in row if re.match(r"[=@+]|-\D", cell)]
    assert "<b>&" not in cli(f"{line} --format html").out


def test_dates_and_ordered_levels_print_as_themselves(cli):
    days = pd.date_range("2024-01-30", periods=4).date.repeat(2)
    pd.DataFrame({"day": days, "size": ["S", "L"] * 4, "y": [0, 1, 0, 1, 9, 10, 9, 10]}).to_csv(
        "d.csv", index=False
    )
    assert "day <= 2024-01-31 and size <= M" in cli("fit d.csv --ordered size=S,M,L").said


def test_long_names_stay_apart_and_numbers_whole(cli):
    stem = "a_very_long_column_name_" * 3
    frame = pd.read_csv("diabetes.csv").rename(columns={"s5": f"{stem}one", "bmi": f"{stem}two"})
    frame.to_csv("long.csv", index=False)
    text = cli("fit long.csv").out.partition("Candidates")[2]
    assert all(part in text for part in ("one", "two", "4.60015", "27.25"))
    assert stem + "two" in cli("fit long.csv --full").out.partition("Settings")[0].replace(
        " ", ""
    ).replace("\n", "")


def test_unseen_levels_and_gaps_go_to_the_larger_child(cli):
    Path("g.csv").write_text("g,x,y\na,1,0\na,2,0\nb,3,9\nb,4,9\nb,5,9\n")
    Path("new.csv").write_text("x,g\n,zzz\n")
    for column in ("g", "x"):
        assert (
            cli(f"predict g.csv new.csv --features {column} --format json").json["rows"][0][
                "prediction"
            ]
            == 9
        )


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_help_has_an_example_and_names_the_library_s_options(cli, command):
    text = cli(f"{command.name} --help").out
    assert f"Examples:\n  treestab {command.name} " in text
    assert max(map(len, text.splitlines())) <= 80
    library = inspect.signature(getattr(treestab, command.name)).parameters.keys()
    only_here = {"format", "output", "full", "junit", "config", "no_config"}
    assert {
        name for name, each in command.options.items() if not each.hidden
    } - library <= only_here


def test_help_imports_neither_numpy_nor_pandas():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", *TREESTAB[1:], "loo", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "click" in ran.stderr
    assert not re.search("numpy|pandas", ran.stderr)


def test_shell_completion():
    request = {
        "_TREESTAB_COMPLETE": "bash_complete",
        "COMP_WORDS": "treestab loo --max-d",
        "COMP_CWORD": "2",
    }
    ran = subprocess.run(
        TREESTAB, env=os.environ | request, capture_output=True, text=True, check=True
    )
    assert ran.stdout.split() == ["plain,--max-depth"]


def test_a_closed_pipe_ends_quietly(folder):
    table("noise", 5000, 5).to_csv("large.csv", index=False)
    with subprocess.Popen(
        [*TREESTAB, "loo", "large.csv", "--format", "json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_long_work_shows_a_bar_and_ctrl_c_ends_it_quietly(folder):
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [*TREESTAB, "resample", "diabetes.csv", "--replicates", "1000000"],
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        seen = b""
        while b"Resampling" not in seen:
            seen += os.read(ours, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert b"Traceback" not in seen + os.read(ours, 1 << 16)


def test_a_terminal_that_is_not_unicode(folder):
    ran = subprocess.run(
        [*TREESTAB, "fit", "data.csv"],
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        check=True,
    )
    assert b"|- L  x <= 2.5" in ran.stdout

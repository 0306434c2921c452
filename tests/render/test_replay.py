"""Suggested commands do what they say, wherever they are pasted."""

import ast
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import treestab
from tests.render.test_formats import HOSTILE
from treestab.plain import inert_in_logs
from treestab.render import quoting

WORDS = [*HOSTILE, "a##[b]", "###vso[x]\t", "::error::", "it's ##[ $HOME `x`", ""]


def replay_in(text):
    return text.split("Replay it:\n  ")[1].split("\n\n")[0]


@pytest.mark.skipif(sys.platform == "win32", reason="It needs bash")
def test_a_shell_and_python_read_each_word_back_and_a_log_leaves_it_alone():
    quoted = [quoting.for_shell(word) for word in WORDS]
    line = f"printf '%s\\0' {' '.join(quoted)}"
    printed = subprocess.run(["bash", "-c", line], capture_output=True, check=True).stdout
    assert printed.decode().split("\0")[:-1] == WORDS
    literals = [quoting.for_python(word) for word in WORDS]
    assert [*map(ast.literal_eval, literals)] == WORDS
    assert all(inert_in_logs(each) == each for each in quoted + literals)


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("C:\\data\\claims.csv", "C:\\data\\claims.csv"),
        ("my claims & more.csv", '"my claims & more.csv"'),
        ("5,6", '"5,6"'),
        ('6" $x', '"6"" `$x"'),
        ("a##[b\n", '"a#`#[b$([char]10)"'),
    ],
)
def test_quoting_for_windows(monkeypatch, word, quoted):
    monkeypatch.setattr(quoting, "ON_WINDOWS", True)
    assert quoting.for_shell(word) == quoted


def test_on_windows_a_command_is_one_line(cli, monkeypatch):
    monkeypatch.setattr(quoting, "ON_WINDOWS", True)
    name = "long name " * 8 + ".csv"
    Path("data.csv").rename(name)
    replay = replay_in(cli(f"loo '{name}' --fail-on flip").out)
    assert replay == f'treestab perturb "{name}" --row 5 --omit\n'


def test_a_name_that_a_log_would_obey(cli):
    Path("data.csv").rename("a##[b].csv")
    ran = cli("loo 'a##[b].csv' --fail-on flip")
    assert "##[" not in ran.out
    assert "first split flips" in cli(replay_in(ran.out).removeprefix("treestab")).said


@pytest.mark.parametrize(
    ("settings", "flags", "expected"),
    [
        ('target = "y"\nmin-gain = 0\nfail-on = "flip"\n[loo]\ntop = 2', "", ""),
        ('target = "y"\nmax-depth = 1', "--max-depth 2", " --max-depth 2"),
        ("[loo]\nmax-depth = 2", "", " --max-depth 2"),
        ("max-depth = 2", "--config treestab.toml", " --config treestab.toml"),
        ("max-depth = 2", "--no-config", " --no-config"),
        (None, "--no-config", ""),
        ("[perturb]\nmax-depth = 0", "", " --no-config"),
        ('max-depth = 2\njunit = "report.xml"', "", " --max-depth 2 --no-config"),
        ("cp = 0.9", "--ccp-alpha 0.001", " --ccp-alpha 0.001 --no-config"),
    ],
)
def test_a_replay_leans_on_the_settings_unless_they_would_sway_it(cli, settings, flags, expected):
    if settings:
        Path("treestab.toml").write_text(settings)
    line = f"loo data.csv --fail-on flip {flags}"
    replay = replay_in(cli(line).out).strip().removeprefix("treestab ")
    assert replay == f"perturb data.csv --row 5 --omit{expected}"
    original, replayed = (cli(f"{each} --format json").json for each in (line, replay))
    assert replayed["input"]["settings"] == original["input"]["settings"]
    assert replayed["change"] == "flip"


@pytest.mark.parametrize("with_y", [False, True])
def test_in_the_library_a_replay_is_python(folder, with_y):
    data = pd.read_csv("data.csv").rename(columns={"x": "--top"})
    names = {"treestab": treestab, "data": data, "X": data[["--top"]], "y": data["y"]}
    tables = (names["X"], names["y"]) if with_y else (data,)
    result = treestab.loo(*tables, fail_on="flip", max_depth=None, ordered={"--top": range(1, 7)})
    text = repr(result)
    assert 'under fail_on="flip"' in text and "--top <= 4" in text
    replayed = eval(replay_in(text), names)
    assert (replayed.change, replayed.model, replayed.reading) == (
        "flip",
        result.model,
        result.reading,
    )

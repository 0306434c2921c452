"""Output that cannot be written, or that goes somewhere odd."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from treestab.cli import console

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It uses /dev/full and /dev/fd")
PASSES, FAILS = "loo data.csv --fail-on column", "loo data.csv --fail-on flip"


def shell(line, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    command = ["sh", "-c", f'"$0" -m treestab {line}', sys.executable]
    return subprocess.run(command, text=True, **streams)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (f"{PASSES} --format csv", 0),
        (f"{FAILS} -o /dev/stdout", 1),
        ("loo --help", 0),
        ("loo --no-such-option", 2),
    ],
)
def test_the_exit_code_stands_when_the_reader_has_left(folder, line, code):
    reader, writer = os.pipe()
    os.close(reader)
    assert shell(line, stdout=writer, stderr=writer).returncode == code
    os.close(writer)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{PASSES} >/dev/full", "No space"),
        ("--version >/dev/full", "No space"),
        (f"{PASSES} >&-", "closed"),
    ],
)
def test_a_full_or_closed_output_is_exit_2_with_the_cause(folder, line, cause):
    ran = shell(line)
    assert ran.returncode == 2 and cause in ran.stderr and "Traceback" not in ran.stderr


def test_closed_streams_do_not_matter_to_a_run_that_writes_a_file(folder):
    assert shell(f"{PASSES} -o out.json >&- 2>&-").returncode == 0
    assert json.loads(Path("out.json").read_text())["check"]["passed"]


def test_a_log_keeps_what_it_held(folder):
    for name in ("log", "other"):
        Path(name).write_text("earlier\n")
    shell(f"{PASSES} -o /dev/stdout --junit /dev/fd/3 >>log 3>>other")
    assert Path("log").read_text().startswith("earlier\nData")
    assert Path("other").read_text().startswith("earlier\n<?xml")


@pytest.mark.parametrize("option", ["-o", "--junit", "--save", "--baseline", "--config"])
@pytest.mark.parametrize(("name", "cause"), [("loop", "symbolic links"), ("n" * 300, "too long")])
def test_an_impossible_name_is_exit_2_with_the_cause(cli, option, name, cause):
    Path("loop").symlink_to("loop")
    update = "--fail-on fragile --update-baseline" * (option == "--baseline")
    ran = cli(f"fit data.csv {option} {name} {update}")
    assert ran.code == 2 and cause in ran.said


def test_the_longest_name_can_be_written(cli):
    assert cli(f"fit data.csv -o {'n' * 255}").code == 0


def test_progress_without_a_terminal_is_a_line_now_and_then(capsys):
    update = console.progress_lines(iter([0, 1, 9, 10, 11, 29, 31]).__next__)
    for step in range(1, 7):
        update("Resampling", step / 10)
    assert capsys.readouterr() == (
        "",
        "Resampling: 30% done after 10 s.\nResampling: 60% done after 31 s.\n",
    )

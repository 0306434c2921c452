import csv
import io
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from markdown_it import MarkdownIt

import treestab

HOSTILE = [
    "<img src=x>&amp;",
    "a|b\\|`c`*d*_e_~~f~~",
    "[a](b) ![c](d)",
    "@team #12 :tada: www.a.b",
    "a\n::error::b\r```",
    "##[error]%0A,x=1::",
    "\x1b[2J\x08]]>\u202e\ufffe",
    "=1+1",
    "12. x",
]


@pytest.fixture(params=HOSTILE, ids=range(len(HOSTILE)))
def hostile(request, folder):
    """A failing check with the text in the file's name, its headers, its ids and its levels."""
    text, name = request.param, f"{request.param}.csv"
    data = pd.read_csv("data.csv")
    columns = {
        "id": [f"{text}{row}" for row in range(6)],
        f"{text}x": data["x"],
        "level": [f"{text}a", f"{text}b"] * 3,
        f"{text}y": data["y"],
    }
    pd.DataFrame(columns).to_csv(name, index=False, quoting=csv.QUOTE_ALL)
    quoted = "'" + name + "'"
    return text, f"loo {quoted} --id id --fail-on flip --fail-on fragile"


def annotations(text):
    lines = [re.fullmatch(r"::(\w+) ([^:]*)::(.*)", line) for line in text.splitlines()]
    return [(m[1], dict(pair.split("=", 1) for pair in m[2].split(",")), m[3]) for m in lines]


def test_markdown_keeps_text_as_text(cli, hostile):
    text, line = hostile
    ran = cli(f"{line} --format markdown")
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(ran.out)
    tags = set(re.findall(r"<(\w+)", page))
    assert ran.code == 1
    assert tags == {"ul", "li", "p", "strong", "h3", "pre", "code"} | {
        *("table", "thead", "tbody", "tr", "th", "td")
    }
    root = ElementTree.fromstring(f"<page>{page}</page>")
    assert len(root.findall(".//strong")) == 2
    prose = [each.text or "" for tag in ("li", "p", "td", "strong") for each in root.iter(tag)]
    assert not re.search(r"@\w|#\d|:tada|www\.", "\n".join(prose))
    assert not re.search(r"^\s*::|##\[|[\x00-\x09\x0b-\x1f]", ran.out, re.MULTILINE)
    if text.isprintable() and "##[" not in text:
        cells = [each.text.replace("\u2060", "") for each in root.iter("td") if each.text]
        assert f"5 ({text}4)" in cells


def test_annotations_keep_text_as_text(cli, hostile):
    ran = cli(f"{hostile[1]} --format github")
    found, breaches = annotations(ran.out), cli(f"{hostile[1]} --format json").json["check"]
    assert [level for level, *_ in found] == ["notice"] + ["error"] * len(breaches["breaches"])
    assert all(set(properties) <= {"file", "line", "title"} for _, properties, _ in found)
    assert "##[" not in ran.out and ran.out.replace("\n", "").isprintable()


def test_junit_keeps_text_as_text(cli, hostile):
    text, line = hostile
    cli(f"{line} --junit report.xml")
    failures = ElementTree.parse("report.xml").findall(".//failure")
    assert [each.get("type") for each in failures] == ["flip", "fragile"]
    assert text in failures[0].text or not text.isprintable()


def test_csv_cells_are_not_formulas(cli, hostile):
    text, line = hostile
    rows = list(csv.DictReader(io.StringIO(cli(f"{line} --format csv").out)))
    assert len(rows) == 6
    assert rows[0]["label"].startswith("'") == text.startswith(("=", "@"))


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such names")
@pytest.mark.parametrize("form", ["text", "json", "markdown", "github"])
def test_a_file_name_need_not_be_unicode(cli, form):
    name = os.fsdecode(b"caf\xe9.csv")
    Path("data.csv").rename(name)
    ran = cli(f"loo {name} --fail-on flip --junit report.xml --format {form}")
    assert ran.code == 1 and "caf" in ran.out


def test_annotations_point_at_the_files_own_lines(cli, folder, monkeypatch):
    header, *rows = Path("data.csv").read_text().splitlines()
    lines = [f"note,{header}", "", *(f'"two\nlines",{row}' for row in rows)]
    Path("inner").mkdir()
    Path("inner/spaced.csv").write_text("\n".join(lines))
    monkeypatch.setenv("GITHUB_WORKSPACE", str(folder))
    monkeypatch.chdir("inner")
    found = annotations(cli("loo spaced.csv --ignore note --fail-on flip --format github").out)
    (place,) = [properties for _, properties, text in found if text.startswith("Omitting row 6")]
    assert (place["file"], place["line"]) == ("inner/spaced.csv", "13")


def test_a_refresh_is_annotated_at_its_cause(cli, files):
    _, error = annotations(cli("diff data.csv revised.csv --fail-on flip --format github").out)
    assert (error[0], error[1]["file"], error[1]["line"]) == ("error", "revised.csv", "7")


def test_without_a_gate_annotations_only_warn(cli):
    ran = cli("loo data.csv --format github")
    assert ran.code == 0 and {level for level, *_ in annotations(ran.out)} == {"notice", "warning"}


def test_one_rule_cannot_crowd_out_another(cli):
    line = "loo diabetes.csv --max-shift 0 --fail-on nudge --fail-on fragile --levels 3"
    found = annotations(cli(f"{line} --format github").out)
    assert len({place["title"] for _, place, _ in found[1:5]}) == 4
    assert [level for level, *_ in found] == ["notice"] + ["error"] * 10
    total = len(cli(f"{line} --format json").json["check"]["breaches"])
    assert re.match(rf"And {total - 9} more findings .* of {total} in all", found[-1][2])


def outcomes():
    cases = ElementTree.parse("report.xml").iter("testcase")
    return {case.get("name"): [child.tag for child in case] for case in cases}


def test_junit_has_a_case_for_each_gate(cli):
    cli("loo data.csv --fail-on nudge --fail-on column --junit report.xml")
    assert outcomes() == {"loo --fail-on nudge": ["failure"], "loo --fail-on column": []}
    cli("loo data.csv --junit report.xml")
    assert outcomes() == {"no gate": ["skipped"]}


@pytest.mark.parametrize(
    ("error", "code"), [(treestab.InputError, 2), (ZeroDivisionError, 3), (KeyboardInterrupt, 130)]
)
def test_a_run_that_stops_leaves_no_stale_pass(cli, monkeypatch, error, code):
    line = "loo data.csv --fail-on column --junit report.xml -o out.md"
    cli(line)
    earlier = Path("out.md").read_bytes()

    def stop(*_, **__):
        raise error("Stopped.")

    monkeypatch.setattr(treestab, "loo", stop)
    assert cli(line).code == code and outcomes() == {"loo": ["error"]}
    assert Path("out.md").read_bytes() == earlier


@pytest.mark.parametrize(
    ("name", "start"), [("a.json", "{"), ("a.md", "- Data"), ("a.CSV", "row,"), ("a.log", "Data")]
)
def test_the_ending_picks_the_format_and_the_verdict_stays_in_sight(cli, name, start):
    ran = cli(f"loo data.csv --fail-on flip -o {name}")
    assert (ran.code, ran.out) == (1, "") and "Check failed" in ran.err
    assert Path(name).read_text().startswith(start)


@pytest.mark.parametrize(
    "flags",
    ["-o ./data.csv", "--junit revised.csv", "-o link", "-o a --junit a", "-o no/a", "--junit -"],
)
def test_outputs_never_replace_inputs(cli, files, flags):
    Path("link").symlink_to("data.csv")
    before = Path("data.csv").read_bytes(), Path("revised.csv").read_bytes()
    assert cli(f"diff data.csv revised.csv {flags}").code == 2
    assert (Path("data.csv").read_bytes(), Path("revised.csv").read_bytes()) == before


def test_a_file_on_standard_input_is_an_input_too(folder):
    before = Path("data.csv").read_bytes()
    with Path("data.csv").open() as stream:
        command = [sys.executable, "-m", "treestab", "loo", "-", "-o", "data.csv"]
        ran = subprocess.run(command, stdin=stream, capture_output=True, text=True)
    assert "would destroy" in ran.stderr and Path("data.csv").read_bytes() == before

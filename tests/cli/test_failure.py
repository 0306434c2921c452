"""A run that stops must not leave an earlier run's passing JUnit report."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

GOOD = 'fail-on = "column"\n[loo]\njunit = "report.xml"\n'


@pytest.mark.parametrize(
    ("settings", "line", "cause"),
    [
        ("", "loo data.csv --max-depth two --junit report.xml", "not a valid integer"),
        ("", "loo data.csv --nonsense --junit=report.xml", "No such option"),
        ("", "loo --junit report.xml", "Missing argument"),
        ("", "looo data.csv --junit report.xml", "No such command"),
        ("", "loo data.csv --junit report.xml --config", "requires an argument"),
        ("", "loo data.csv --junit report.xml --config absent.toml", "absent.toml"),
        ("", "loo data.csv --junit report.xml -o data.csv", "destroy"),
        (GOOD, "loo data.csv --top none", "not a valid integer"),
        (f"min-laef = 2\n{GOOD}", "loo data.csv", "no setting 'min-laef'"),
        (f"min-leaf = [\n{GOOD}", "loo data.csv", "Cannot read the settings"),
        ('junit = "report.xml"\n[loo]\ntop = ', "loo data.csv", "Cannot read the settings"),
    ],
)
def test_the_error_replaces_the_report(cli, settings, line, cause):
    assert cli("loo data.csv --fail-on column --junit report.xml").code == 0
    Path("treestab.toml").write_text(settings)
    assert cli(line).code == 2
    (error,) = ElementTree.parse("report.xml").iter("error")
    assert cause in error.text and cause in error.get("message")


@pytest.mark.parametrize(
    ("settings", "line"),
    [
        ("", "loo data.csv --junit data.csv --nonsense"),
        ('junit = "data.csv"\ntop = "x"', "loo data.csv"),
        ('junit = "report.xml"', "loo absent.csv --no-config"),
        ('junit = "report.xml"', "leaf absent.csv"),
        ('[fit]\njunit = "report.xml"\n[loo]\ntop = ', "loo data.csv"),
        ('junit = ".git/report.xml"', "loo data.csv"),
    ],
)
def test_no_other_file_is_touched(cli, folder, settings, line):
    def contents():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    Path("treestab.toml").write_text(settings)
    before = contents()
    assert cli(line).code == 2 and contents() == before

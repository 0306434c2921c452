import json
import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from treestab.cli.main import run

ROOT = Path(__file__).parent.parent


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} in JSON"))

    @property
    def said(self):
        """Both streams, with line wrapping undone."""
        return " ".join((self.out + self.err).split())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A working folder that holds the sample data, outside any CI and any settings file."""
    shutil.copytree(ROOT / "sample_data", tmp_path, dirs_exist_ok=True)
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    for name in ("CI", "FORCE_COLOR", "GITHUB_WORKSPACE"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def cli(folder, capsys):
    """Runs a command line, less the word `treestab`, in `folder`."""

    def cli(line):
        code = run(shlex.split(line.replace("\\\n", "")))
        return Ran(code, *capsys.readouterr())

    return cli

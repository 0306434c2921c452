import json
import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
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
    shutil.copytree(
        ROOT / "sample_data", tmp_path, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True
    )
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


@pytest.fixture
def steps():
    """A clear first split on `a`, and nothing but noise below it."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": np.arange(60) % 2, "b": rng.permutation(60), "c": rng.random(60)})
    return frame.assign(y=100 * frame["a"] + rng.normal(size=60))


@pytest.fixture
def files(folder, steps):
    """Beside `data.csv`, whose first split rows 5 and 6 decide: a firm table, and refreshes."""
    steps.to_csv("firm.csv", index=False)
    steps.assign(y=steps["y"] + 5).to_csv("drifted.csv", index=False)
    steps.assign(y=steps["y"] + 500 * (steps["b"] > 30)).to_csv("moved.csv", index=False)
    data = pd.read_csv("data.csv")
    data.assign(y=data["y"].mask(data.index == 5, 0.1)).to_csv("revised.csv", index=False)
    return folder

"""Time the reader against plain `pandas.read_csv` on clean files of 200,000 rows by 20 columns."""

import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from treestab.data.load import load
from treestab.options.reading import Reading
from treestab.work import threads

ROWS, COLUMNS = 200_000, 20


def measure() -> list[tuple[str, float, float]]:
    """For each kind of file: its label, and the seconds that treestab and pandas take."""
    timings = []
    with tempfile.TemporaryDirectory() as folder, threads(None):
        path = Path(folder) / "clean.csv"
        for label, frame in _tables().items():
            frame.to_csv(path, index=False)
            ours, theirs = partial(load, path, Reading()), partial(pd.read_csv, path)
            timings.append((label, _best(ours), _best(theirs)))
    return timings


def _tables() -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(size=(ROWS, COLUMNS))).add_prefix("x")
    policies = numbers.round(3).assign(
        x0=[f"P{number}" for number in range(ROWS)],
        x1=rng.choice(["North", "South", "East", "West"], ROWS),
        x2=np.datetime64("2020-01-01") + rng.integers(0, 1500, ROWS),
        x3=rng.integers(18, 90, ROWS),
        x4=rng.integers(1000, 100_000, ROWS),
    )
    return {
        "numbers, 17 digits": numbers,
        "numbers, 3 decimals": numbers.round(3),
        "ids, text, dates, numbers": policies,
    }


def _best(run: Callable[[], object]) -> float:
    return min(timeit.repeat(run, number=1, repeat=5))

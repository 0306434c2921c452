"""Timing, and the peers that treestab is timed against."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

TREESTAB = [sys.executable, "-m", "treestab"]
CRITERIA = {"absolute": "absolute_error", "poisson": "poisson"}
ENOUGH_SECONDS = 4
RPART = """
library(rpart); table <- read.csv(commandArgs(TRUE)[1])
control <- rpart.control(maxdepth = 6, minbucket = 20, minsplit = 40, cp = 0, xval = 0,
                         maxsurrogate = 0)
cat(system.time(rpart(y ~ ., table, control = control))[["elapsed"]])
"""


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The best of several runs; fewer of a slow one."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < ENOUGH_SECONDS:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def process(*words: str | Path, folder: Path) -> float:
    return seconds(lambda: subprocess.run(words, cwd=folder, check=True, capture_output=True))


def flags(options: dict[str, Any]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def peer(frame: pd.DataFrame, options: dict[str, Any]) -> tuple[Any, Any, Any, Any]:
    """A scikit-learn tree with the same settings, and what to fit it to. Levels become codes."""
    weights = options.get("weight") or options.get("exposure")
    x = frame.iloc[:, :-1].drop(columns=[weights] if weights else [])
    x = x.apply(lambda cells: cells if cells.dtype.kind in "fi" else pd.factorize(cells)[0])
    y = frame.iloc[:, -1] / frame[weights] if "exposure" in options else frame.iloc[:, -1]
    settings = {
        "max_depth": options.get("max_depth", 3),
        "min_samples_leaf": options.get("min_leaf", 1),
    }
    if (loss := options.get("loss")) in ("gini", "entropy"):
        tree = DecisionTreeClassifier(criterion=loss, **settings)
    else:
        tree = DecisionTreeRegressor(criterion=CRITERIA.get(loss, "squared_error"), **settings)
    return tree, x.to_numpy(float), y.to_numpy(), frame[weights].to_numpy() if weights else None


def one_fit(frame: pd.DataFrame, options: dict[str, Any]) -> float:
    tree, x, y, weights = peer(frame, options)
    return seconds(lambda: tree.fit(x, y, sample_weight=weights))


def rpart_fit(path: Path) -> float | None:
    """At depth 6 with 20 rows to a leaf, reading apart. None where R or rpart is not installed."""
    if not shutil.which("Rscript"):
        return None
    ran = subprocess.run(
        ["Rscript", "-e", RPART, path], capture_output=True, text=True, check=False
    )
    return None if ran.returncode else float(ran.stdout)

"""How often the first split is called real: on pure noise, and where there is an effect.

`python -m benchmarks.effects [TABLES]` fits that many seeded tables for each line. It also gives
the time that effects and the search for leaks add to a fit.
"""

import sys
import time
import timeit
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import treestab

Draw = Callable[[np.random.Generator, np.ndarray], dict[str, np.ndarray]]


class Kind(NamedTuple):
    """`draw` makes the response, and any weight or exposure, from each row's relativity."""

    name: str
    losses: tuple[str, ...]
    draw: Draw


def _normal(rng: np.random.Generator, level: np.ndarray) -> dict[str, np.ndarray]:
    return {"y": rng.normal(level)}


def _heavy(rng: np.random.Generator, level: np.ndarray) -> dict[str, np.ndarray]:
    return {"y": level + rng.standard_t(2, len(level))}


def _weighted(rng: np.random.Generator, level: np.ndarray) -> dict[str, np.ndarray]:
    return {"y": level * rng.lognormal(0, 1, len(level)), "weight": rng.lognormal(0, 1, len(level))}


def _amounts(rng: np.random.Generator, level: np.ndarray) -> dict[str, np.ndarray]:
    return {"y": level * rng.lognormal(7, 1.5, len(level))}


def _claims(rng: np.random.Generator, level: np.ndarray) -> dict[str, np.ndarray]:
    return {"y": (rng.random(len(level)) < 0.08 * level) * rng.lognormal(7, 1.5, len(level))}


def _counts(rng: np.random.Generator, level: np.ndarray) -> dict[str, np.ndarray]:
    exposure = rng.uniform(0.02, 1, len(level))
    return {"y": rng.poisson(0.3 * level * exposure), "exposure": exposure}


def _premiums(rng: np.random.Generator, level: np.ndarray) -> dict[str, np.ndarray]:
    counts = _counts(rng, level)
    return counts | {"y": counts["y"] * rng.lognormal(7, 1.5, len(level))}


def _two_classes(rng: np.random.Generator, level: np.ndarray) -> dict[str, np.ndarray]:
    return {"y": np.where(rng.random(len(level)) < 0.2 * level, "yes", "no")}


def _eight_classes(rng: np.random.Generator, level: np.ndarray) -> dict[str, np.ndarray]:
    codes = np.minimum(rng.exponential(2 * level), 7).astype(int)
    return {"y": np.array(list("abcdefgh"))[codes], "weight": rng.uniform(0.2, 2, len(level))}


KINDS = [
    Kind("normal", ("squared", "absolute"), _normal),
    Kind("Student's t(2)", ("squared", "absolute"), _heavy),
    Kind("lognormal weights", ("squared", "absolute", "gamma"), _weighted),
    Kind("lognormal amounts", ("squared", "gamma"), _amounts),
    Kind("claims", ("squared", "tweedie"), _claims),
    Kind("counts, exposure", ("poisson",), _counts),
    Kind("premiums, exposure", ("tweedie",), _premiums),
    Kind("2 classes", ("gini", "entropy"), _two_classes),
    Kind("8 classes, weights", ("gini", "entropy"), _eight_classes),
]
# Each is a kind of predictors, the rows, and the fewest rows in a leaf.
NOISE = [
    ("numbers", 30, 1),
    ("numbers", 2000, 1),
    ("numbers", 2000, 200),
    ("flags", 500, 1),
    ("gaps", 500, 20),
    ("5 levels", 500, 20),
    ("40 levels", 500, 20),
    ("150 levels", 500, 1),
]
EFFECTS = [("numbers", 500, 25), ("numbers", 5000, 250), ("40 levels", 5000, 250)]
RELATIVITY = 2  # of the rows whose first predictor is in its top three tenths
COLUMNS = 4


def predictors(rng: np.random.Generator, kind: str, uniform: np.ndarray) -> pd.DataFrame:
    frame = pd.DataFrame(uniform).add_prefix("x")
    if kind == "flags":
        return frame.round()
    if kind == "gaps":
        return frame.mask(rng.random(frame.shape) < 0.2)
    if kind.endswith("levels"):
        return (frame * int(kind.split()[0])).astype(int).add_prefix("level_")
    return frame


def share_real(
    kind: Kind, loss: str, design: tuple[str, int, int], relativity: float, tables: int
) -> float:
    """The share of first splits that are real; with an effect, real and on the right column."""
    rng, (columns, rows, min_leaf) = np.random.default_rng(0), design
    real = splits = 0
    for _ in range(tables):
        uniform = rng.random((rows, COLUMNS))
        frame = predictors(rng, columns, uniform)
        drawn = kind.draw(rng, np.where(uniform[:, 0] > 0.7, relativity, 1.0))
        if len(np.unique(drawn["y"])) == 1:
            continue
        options: dict[str, Any] = {name: name for name in drawn if name != "y"}
        options["categorical"] = [name for name in frame if name.startswith("level_")]
        options |= {"target": "y", "loss": loss, "max_depth": 1, "min_leaf": min_leaf}
        root = treestab.fit(frame.assign(**drawn), min_gain=0, jobs=1, **options).tree.root
        if root.split:
            splits += 1
            real += root.effect == "real" and (
                relativity == 1 or root.split.column == frame.columns[0]
            )
    return real / max(splits, 1)


def rates(designs: list[tuple[str, int, int]], relativity: float, tables: int) -> Iterator[str]:
    """The lines of a Markdown table."""
    headings = [f"{columns}, {rows:,} rows, leaf {leaf}" for columns, rows, leaf in designs]
    yield "| " + " | ".join(["Response", "Loss", *headings]) + " |"
    yield "|---|---|" + "--:|" * len(designs)
    for kind in KINDS:
        for loss in kind.losses:
            shares = [share_real(kind, loss, design, relativity, tables) for design in designs]
            yield "| " + " | ".join([kind.name, loss, *(f"{each:.1%}" for each in shares)]) + " |"


def added_time(rows: int, columns: int) -> float:
    """The processor time of effects and leaks, as a share of the rest of a fit."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    frame["y"] = frame["x0"] + frame["x1"] * frame["x2"] + rng.normal(size=rows)
    fits = []

    def fit() -> None:
        fits.append(treestab.fit(frame, jobs=1))

    def judge() -> object:
        result = fits.pop()
        return result.tree.effects(), result.leaks

    fitting, judging = (
        min(timeit.repeat(step, timer=time.process_time, number=1, repeat=5))
        for step in (fit, judge)
    )
    return judging / fitting


def main(tables: int = 200) -> None:
    print(f"First splits called real on pure noise, of {tables} tables each\n")
    for line in rates(NOISE, 1, tables):
        print(line, flush=True)
    print(f"\nFirst splits that find a relativity of {RELATIVITY} and are called real\n")
    for line in rates(EFFECTS, RELATIVITY, tables):
        print(line, flush=True)
    print()
    for rows, columns in [(500, 10), (100_000, 5), (100_000, 20)]:
        print(f"Time added to a fit of {rows:,} x {columns}: {added_time(rows, columns):.1%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

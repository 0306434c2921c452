"""Many refits on two cores: `python -m benchmarks.refits [datacar.csv]`.

Without that file, the motor rows use a made-up table with its size and columns.
"""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

import treestab
from benchmarks.shapes import table
from benchmarks.timing import seconds

CORES = 2
TREES = 100
MOTOR = {"exposure": "exposure", "ignore": ["clm", "claimcst0"], "min_leaf": 500}
Line = tuple[str, float, float]  # the work, our seconds, and the peer's


def made_up_motor(rows: int = 67_856) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    value, age = rng.lognormal(0.4, 0.7, rows).round(2), rng.integers(1, 7, rows)
    exposure = rng.integers(1, 366, rows) / 365
    claims = rng.poisson(exposure * (0.19 - 0.015 * age + 0.01 * np.minimum(value, 4)))
    bodies = 0.6 ** np.arange(13)
    columns = {
        "veh_value": value,
        "exposure": exposure,
        "clm": np.sign(claims),
        "claimcst0": claims * rng.lognormal(7, 1.2, rows).round(2),
        "veh_body": rng.choice(list("abcdefghijklm"), rows, p=bodies / bodies.sum()),
        "veh_age": rng.integers(1, 5, rows),
        "gender": rng.choice(["F", "M"], rows),
        "area": rng.choice(list("ABCDEF"), rows),
        "agecat": age,
    }
    return pd.DataFrame(columns | {"numclaims": claims})


def against_a_forest() -> Iterator[Line]:
    """resample at depth 6 with 20 rows to a leaf, against RandomForestRegressor"""
    forest = RandomForestRegressor(TREES, max_depth=6, min_samples_leaf=20, n_jobs=CORES)
    for kind in ("smooth", "claims"):
        frame, limits = table(kind), {"max_depth": 6, "min_leaf": 20, "min_gain": 0}
        ours = partial(treestab.resample, frame, replicates=TREES, jobs=CORES, **limits)
        theirs = partial(forest.fit, frame.drop(columns="y"), frame["y"])
        yield f"{kind}, 100,000 x 20, {TREES} trees", seconds(ours), seconds(theirs)


def against_refits(motor: pd.DataFrame) -> Iterator[Line]:
    """Against a loop of treestab's own fits, scaled up from the time of one"""

    def loop(refits: int, options: dict[str, Any]) -> float:
        return refits * seconds(partial(treestab.fit, motor, jobs=CORES, **options))

    ours = partial(treestab.resample, motor, jobs=CORES, **MOTOR)
    yield "motor frequency, 500 samples", seconds(ours), loop(500, MOTOR)
    groups = motor["veh_value"].nunique()
    for name, options in (("motor frequency", MOTOR), ("motor, default settings", {})):
        ours = partial(treestab.loo, motor, group="veh_value", jobs=CORES, **options)
        yield f"{name}, loo of {groups} groups", seconds(ours), loop(groups, options)


def main(path: str | None = None) -> None:
    motor = pd.read_csv(path) if path else made_up_motor()
    for section, lines in (
        (against_a_forest, against_a_forest()),
        (against_refits, against_refits(motor)),
    ):
        print(f"\n{section.__doc__}\n{'':48}{'treestab':>10}{'peer':>10}{'times as fast':>15}")
        for work, ours, theirs in lines:
            print(f"{work:48}{ours:8.2f} s{theirs:8.2f} s{theirs / ours:15.1f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

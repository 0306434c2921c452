"""Seeded tables with every kind of column, and names and levels that need quoting."""

import numpy as np
import pandas as pd

from treestab.options.model import LOSSES

LEVELS = ["it's", 'say "no"', "a,b", "back\\slash", "é--", "x'); DROP TABLE t; --"]
GRADES = ["low", "mid", "high", "top"]
AMOUNT, KIND = 'amount "net"', "o'kind"


def mixed(seed, loss="squared", rows=120, gaps=0.1, unseen=False):
    """A table and the options to fit it with. `unseen` adds a level that others lack."""
    rng = np.random.default_rng(seed)
    levels = [*LEVELS, "never seen"] if unseen else LEVELS
    hours = rng.integers(20, size=rows) * 24 + rng.choice([0, 0, 0, 7], rows)
    frame = pd.DataFrame(
        {
            AMOUNT: rng.integers(-30, 30, rows) / 10,
            KIND: pd.Series(rng.choice(levels, rows), dtype=object),
            "grade": pd.Series(rng.choice(GRADES, rows), dtype=object),
            "day": pd.Timestamp("2024-02-20") + pd.to_timedelta(hours, unit="h"),
        }
    )
    frame = frame.mask(rng.random(frame.shape) < gaps)
    options = {"loss": loss, "ordered": {"grade": GRADES}, "max_depth": 5, "min_leaf": 2}
    frame["w"] = rng.choice([0.5, 1, 2], rows)
    options["exposure" if loss in ("poisson", "tweedie") else "weight"] = "w"
    counts = 1 + rng.poisson(1 + frame[AMOUNT].isna())
    has_classes = loss in ("gini", "entropy")
    return frame.assign(y=rng.choice(LEVELS[:3], rows) if has_classes else counts), options


def cases():
    """Each loss, some without gaps to learn from, and rpart's surrogates and equal values."""
    for seed, loss in enumerate(LOSSES):
        yield mixed(seed, loss, gaps=0.1 if seed % 3 else 0)
    for seed in range(4):
        frame, options = mixed(seed, gaps=seed / 6)
        yield frame, options | {"like": "rpart", "cp": 0}

"""Seeded small data sets made to be awkward: ties, gaps, rare levels, outliers, wild weights."""

import numpy as np
import pandas as pd


def column(rng, rows):
    kind = rng.choice(["few", "few", "distinct", "levels", "levels"])
    if kind == "levels":
        names = np.array(list("abcdefghijklmn"))[: rng.choice([2, 3, 5, 7, 14])]
        cells = pd.Series(pd.Categorical(rng.choice(names, rows), names))
    elif kind == "few":
        cells = pd.Series(rng.integers(0, rng.choice([2, 4, 9]), rows), dtype=float)
    else:
        cells = pd.Series(rng.permutation(rows) / 4)
    gaps = rng.random(rows) < rng.choice([0, 0, 0.05, 0.3])
    gaps[0] = False
    return cells.mask(gaps)


def response(rng, rows, loss):
    if loss in ("gini", "entropy"):
        classes = np.array(list("pqrs"))[: rng.integers(2, 5)]
        return np.concatenate([classes[:2], rng.choice(classes, rows - 2)])
    kind = rng.choice(["binary", "small", "fine", "claims"])
    values = {
        "binary": rng.integers(0, 2, rows),
        "small": rng.integers(0, 6, rows),
        "fine": rng.integers(0, 2000, rows) / 8,
        "claims": (rng.random(rows) < 0.25) * np.round(rng.lognormal(3, 2, rows)),
    }[kind].astype(float)
    if rng.random() < 0.1:
        values[rng.integers(rows)] = rng.choice([1e4, 1e15] if loss == "squared" else [1e4])
    return np.maximum(values, rng.choice([1, 2.0**-70])) if loss == "gamma" else values


def awkward(seed, loss="squared", most_rows=24, sizes=False):
    """A table and the options to fit it with. `sizes` adds a way of pruning."""
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(3, most_rows + 1))
    frame = pd.DataFrame({f"x{i}": column(rng, rows) for i in range(rng.integers(1, 4))})
    if rng.random() < 0.15:
        frame["twin"] = frame["x0"]
    options = {
        "features": list(frame),
        "loss": loss,
        "max_depth": int(rng.integers(1, 6)),
        "min_leaf": int(rng.choice([1, 1, 2, 3, max(rows // 10, 1)])),
        "min_split": int(rng.choice([2, 2, 5])),
        "min_gain": float(rng.choice([0, 0, 0.0001, 0.0625])),
    }
    if rng.random() < 0.4:
        frame["w"] = rng.choice([0.25, 0.5, 1, 3], rows)
        if rng.random() < 0.2:
            frame.loc[rng.integers(rows), "w"] = 2.0**40 if loss == "squared" else 2.0**14
        options["weight"] = "w"
    if loss in ("poisson", "tweedie") and rng.random() < 0.7:
        frame["years"] = rng.choice([0.125, 0.5, 1, 2], rows)
        options["exposure"] = "years"
    frame["y"] = response(rng, rows, loss)
    if sizes:
        controls = [
            {"cp": float(rng.choice([0, 0.01, 0.0625]))},
            {"ccp_alpha": float(rng.choice([0.01, 0.05, 2]))},
            {"max_leaves": int(rng.integers(2, 7))},
            {"max_leaves": int(rng.integers(2, 7)), "ccp_alpha": 0.02},
            {"like": "sklearn"},
        ]
        if not frame.isna().any(axis=None):
            controls += [{"like": "rpart"}] * 3
        options |= controls[rng.integers(len(controls))]
    if loss == "tweedie":
        options["power"] = float(rng.choice([1.125, 1.5, 1.875]))
    if seed % 5 == 4:
        options["min_weight"] = float(rng.choice([1, 1.5, 3]))
    return frame, options

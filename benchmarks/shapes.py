"""Seeded synthetic tables. The response is the last column, `y`."""

import numpy as np
import pandas as pd


def table(kind: str, rows: int = 100_000, columns: int = 20, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    x = rng.random((columns, rows))
    signal = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    noise = rng.normal(size=rows)
    y = signal + noise
    frame = pd.DataFrame(x.T, columns=[f"x{i}" for i in range(columns)])
    match kind:
        case "noise":
            y = noise
        case "claims":
            frame.iloc[:, ::2] = np.floor(12 * x[::2].T)
            y = (rng.random(rows) < 0.05 + 0.1 * x[0]) * rng.lognormal(7 + x[1], 1.5)
        case "weak claims":
            y = (rng.random(rows) < 0.04 + 0.09 * x[:4].mean(axis=0)) * rng.lognormal(7, 1.5, rows)
        case "counts":
            frame["years"] = rng.uniform(0.01, 1, rows)
            y = rng.poisson(frame["years"] * signal / 50).astype(float)
        case "levels":
            level = rng.integers(1000, size=rows)
            frame["x5"] = pd.Categorical.from_codes(level, [f"l{i}" for i in range(1000)])
            y += 2 * rng.normal(size=1000)[level]
        case "binary":
            y = (signal + 4 * noise > 15).astype(float)
        case "ties":
            copies = rng.integers(rows // 50, size=rows)
            frame = pd.DataFrame(np.floor(4 * x.T)[copies], columns=frame.columns)
            frame["x5"] = frame["x0"]
            y = np.round(y / 5)[copies]
        case "missing":
            frame = frame.mask(rng.random(frame.shape) < 0.3)
        case "common values":  # mostly 0, capped, and filled in with the median
            frame.iloc[:, ::3] = np.maximum(x[::3].T - 0.6, 0)
            frame.iloc[:, 1::3] = np.minimum(x[1::3].T, 0.8)
            frame.iloc[:, 2::3] = np.where(x[2::3].T % 0.01 < 0.003, 0.5, x[2::3].T)
        case "weights":
            frame["w"] = rng.lognormal(size=rows)
    return frame.copy().assign(y=y)

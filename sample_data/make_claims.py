"""Writes the made-up motor claims files. No real policy or claim is behind any row.

Run `python make_claims.py` in this folder. What is true of the book, for a review to find:

- Claim frequency falls smoothly with the driver's age, so no one cut is the right one.
- `licensed`, the years since the driving test, has no effect of its own, but follows age closely.
- Claims are more frequent in the city.
- The size of a claim depends on nothing, and has a heavy tail. One claim is very large.
- `power` and `year` have no effect on anything, so the fourth year is more of the same.
"""

from pathlib import Path

import numpy as np
import pandas as pd

SEED = 17  # chosen so that a plain refit in the fourth year changes the first split by chance
YEARS = (2023, 2024, 2025, 2026)
POLICIES_A_YEAR = 1500
REGIONS = {"city": 1.8, "coast": 1.0, "country": 1.0, "town": 1.0}  # each one's relative frequency
LARGE_CLAIM = 180_000


def book() -> pd.DataFrame:
    """One row for each policy."""
    # NumPy promises that this generator's draws will never change.
    random, rows = np.random.RandomState(SEED), len(YEARS) * POLICIES_A_YEAR
    age = (18 + 62 * random.beta(1.3, 1.9, rows)).astype(int)
    licensed = np.maximum(age - 17 - random.geometric(0.3, rows), 0)
    region = random.choice(list(REGIONS), rows, p=[0.3, 0.15, 0.2, 0.35])
    power = 5 * random.randint(10, 37, rows)
    exposure = np.minimum(random.uniform(0.1, 2, rows), 1).round(2)

    for_age = 1 + 3.5 / (1 + np.exp((age - 28) / 3))
    for_region = np.array([REGIONS[name] for name in region])
    claims = random.poisson(0.11 * for_age * for_region * exposure)
    amount = np.array([random.lognormal(7.2, 1.0, count).round().sum() for count in claims], int)
    amount[np.flatnonzero(claims == 1)[300]] = LARGE_CLAIM

    return pd.DataFrame(
        {
            "policy": [f"P{number:04}" for number in range(1, rows + 1)],
            "year": np.repeat(YEARS, POLICIES_A_YEAR),
            "age": age,
            "licensed": licensed,
            "region": region,
            "power": power,
            "exposure": exposure,
            "amount": amount,
            "average_claim": (pd.Series(amount) / claims).round(2),
            "claims": claims,
        }
    )


def files() -> dict[str, str]:
    """The text of each file: the book as it stood at the end of each of the last two years."""
    whole = book()
    return {
        f"claims-{year}.csv": whole[whole["year"] <= year].to_csv(
            index=False, float_format="%.10g", lineterminator="\n"
        )
        for year in YEARS[-2:]
    }


if __name__ == "__main__":
    for name, text in files().items():
        Path(__file__).with_name(name).write_bytes(text.encode())

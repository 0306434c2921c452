"""How often `diff` calls harmless refreshes unusual, what drift it detects, and what it costs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

import treestab
from benchmarks.shapes import table
from benchmarks.timing import one_fit, seconds
from treestab.analysis.fitted import Fitted
from treestab.commands.diff.pool import Refresh
from treestab.commands.diff.unusual import is_unusual, leaf_shift, p_value
from treestab.data.second import load_pair
from treestab.options.model import Model
from treestab.options.reading import Reading

ROWS, CHANGED = 900, 130
HARMLESS_TRIALS, DRIFT_TRIALS = 400, 100
TIMED_ROWS = 50_000


@dataclass(frozen=True)
class Scenario:
    """Sizes are in standard deviations of the noise."""

    added: int = 0
    removed: int = 0
    revised: int = 0
    drift: float = 0  # of the added and the revised responses
    inflation: float = 1  # of the same
    revision_noise: float = 0.5
    spread: float = 1  # of the added rows' noise
    only_where_x0_is_high: bool = False  # where the drift applies
    has_year: bool = False  # a predictor that tells the added rows from the rest
    removes_largest: bool = False
    heavy_tails: bool = False
    by_id: bool = False


ADDED, REMOVED, REVISED = (Scenario(**{kind: CHANGED}) for kind in ("added", "removed", "revised"))
HARMLESS = {
    "added": ADDED,
    "removed": REMOVED,
    "revised": REVISED,
    "mixed": Scenario(CHANGED, CHANGED // 2, CHANGED // 2),
    "added, with a year column": replace(ADDED, has_year=True),
    "every response 0.1% higher": Scenario(revised=ROWS, inflation=1.001, revision_noise=0),
}
DRIFTS = {
    "added rows 0.25 sd higher": replace(ADDED, drift=0.25),
    "added rows 0.5 sd higher": replace(ADDED, drift=0.5),
    "added rows 1 sd higher": replace(ADDED, drift=1),
    "the same, with a year column": replace(ADDED, drift=1, has_year=True),
    "the same, in half the range of x0": replace(ADDED, drift=1, only_where_x0_is_high=True),
    "added rows twice as noisy": replace(ADDED, spread=2),
    "revised rows 0.25 sd higher": replace(REVISED, drift=0.25),
    "revised rows 10% higher": replace(REVISED, inflation=1.1),
    "the 20 largest responses removed": Scenario(removed=20, removes_largest=True),
}


def tables(scenario: Scenario, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """An old and a new table. With no drift, both are samples of one population."""

    def noise(size: int) -> np.ndarray:
        if not scenario.heavy_tails:
            return rng.normal(size=size)
        return (rng.lognormal(size=size) - np.exp(0.5)) / np.sqrt(np.e * (np.e - 1))

    size = ROWS + scenario.added
    x, is_added = rng.random((4, size)), np.arange(size) >= ROWS
    y = 5 + 2 * (x[0] > 0.5) + 2 * x[1] + noise(size) * np.where(is_added, scenario.spread, 1)
    frame = pd.DataFrame(x.T).add_prefix("x")
    if scenario.has_year:
        frame["year"] = np.where(is_added, 2026, rng.integers(2019, 2026, size))
    frame.insert(0, "id", np.arange(size))

    order = np.argsort(-y[:ROWS]) if scenario.removes_largest else rng.permutation(ROWS)
    removed, revised = order[: scenario.removed], order[scenario.removed :][: scenario.revised]
    drifts = is_added | np.isin(np.arange(size), revised)
    drifts &= x[0] > 0.5 if scenario.only_where_x0_is_high else True
    later = np.where(drifts, y * scenario.inflation + scenario.drift, y)
    later[revised] += scenario.revision_noise * noise(len(revised))
    return frame.assign(y=y)[:ROWS], frame.assign(y=later).drop(removed)


def share_unusual(scenario: Scenario, trials: int, seed: int = 0) -> float:
    """`diff`'s own judgement, without the search for a cause that would take most of the time."""
    rng, alarms = np.random.default_rng(seed), 0
    reading = Reading(id="id" if scenario.by_id else None)
    for trial in range(trials):
        old, new = load_pair(*tables(scenario, rng), reading)
        refresh = Refresh.of(old, new, scenario.by_id)
        before, after, pool = (Fitted.of(data, Model()) for data in (old, new, refresh.pool))
        alarms += is_unusual(p_value(pool, refresh.in_pool, trial), leaf_shift(before, after))
    return alarms / trials


def costs(frame: pd.DataFrame) -> Iterator[tuple[str, float, str]]:
    """For refreshes of the first rows: one thread's time in scikit-learn fits, and the change."""
    name = frame.columns[-1]
    frame = frame.astype({name: float})
    old, spare = frame[:TIMED_ROWS], len(frame) - TIMED_ROWS
    y, row = old[name], np.arange(TIMED_ROWS)
    unit = one_fit(old, {})
    refreshes = {
        "50 added": frame[: TIMED_ROWS + 50],
        f"{spare:,} added": frame,
        f"{spare:,} replaced": frame[spare:],
        "half removed": old[: TIMED_ROWS // 2],
        "largest half removed": old[y < y.median()],
        "one outlier": old.assign(**{name: y + 3000 * y.std() * (row == 0)}),
        "100 revised": old.assign(**{name: y + 5 * y.std() * (row < 100)}),
        "all inflated": old.assign(**{name: 1.1 * y}),
        "all revised": old.assign(**{name: y + 0.5 * y.to_numpy()[::-1]}),
    }
    for label, new in refreshes.items():
        run = partial(treestab.diff, old, new, jobs=1)
        result = run()
        yield label, seconds(run, 2) / unit, f"{result.change} {result.node or ''}"


def main() -> None:
    print(f"Called unusual, of {HARMLESS_TRIALS} harmless refreshes")
    print(f"{'':<36}{'normal':>10}{'with id':>10}{'heavy':>10}{'with id':>10}")
    variants = [(heavy, by_id) for heavy in (False, True) for by_id in (False, True)]
    for row, (label, scenario) in enumerate(HARMLESS.items()):
        cases = [replace(scenario, heavy_tails=heavy, by_id=by_id) for heavy, by_id in variants]
        shares = [
            share_unusual(case, HARMLESS_TRIALS, seed=len(cases) * row + column)
            for column, case in enumerate(cases)
        ]
        print(f"{label:<36}" + "".join(f"{share:>10.1%}" for share in shares), flush=True)

    print(f"\nDetected, of {DRIFT_TRIALS} drifts\n{'':<36}{'normal':>10}{'heavy':>10}")
    for label, scenario in DRIFTS.items():
        cases = [replace(scenario, heavy_tails=heavy) for heavy in (False, True)]
        shares = [share_unusual(case, DRIFT_TRIALS) for case in cases]
        print(f"{label:<36}" + "".join(f"{share:>10.0%}" for share in shares), flush=True)

    print(f"\nCost in scikit-learn fits, {TIMED_ROWS:,} rows by 20 columns")
    for label, fits, change in costs(table("smooth", TIMED_ROWS + 10_000)):
        print(f"{label:<36}{fits:>10.1f}  {change}", flush=True)


if __name__ == "__main__":
    main()

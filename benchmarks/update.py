"""`update` against a plain refit on public data: its steadiness, its error and its time."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

import treestab
from benchmarks.public import DATA_SETS, Public
from benchmarks.shapes import table
from benchmarks.timing import seconds
from treestab.tree.losses import loss_for

TRIALS = 20
KEEPS = (1.645, 2.0, 2.33, np.inf)
MORE, FRESH, EFFECT = "20% more rows", "a fresh sample", "fresh, with a new effect"


class Outcome(NamedTuple):
    """Of one update, on held-out rows."""

    error: float
    shift: float  # the mean square change from the approved tree's predictions
    root_replaced: bool
    is_same: bool


def with_new_effect(frame: pd.DataFrame, source: Public, rng: np.random.Generator) -> pd.DataFrame:
    """The response rises by one standard deviation in the upper half of a random column."""
    numeric = frame.drop(columns="y").select_dtypes("number")
    is_upper = numeric.gt(numeric.median())
    column = rng.choice(is_upper.columns[is_upper.mean().between(0.25, 0.75)])
    rise = frame["y"].std() * is_upper[column]
    return frame.assign(y=frame["y"] + (rng.poisson(rise) if source.loss == "poisson" else rise))


def trial(
    frame: pd.DataFrame, source: Public, rng: np.random.Generator
) -> Iterator[tuple[str, float, Outcome]]:
    """A third of the rows is approved, a third is new, and a third is held out."""
    old, new, held_out = np.array_split(rng.permutation(len(frame)), 3)
    approved = treestab.fit(frame.iloc[old], **source.options(len(old)))
    before = approved.predict(frame.iloc[held_out])
    loss = loss_for(approved.model)
    refreshes = {
        MORE: (frame, np.append(old, new[: len(old) // 5])),
        FRESH: (frame, new),
        EFFECT: (with_new_effect(frame, source, rng), new),
    }
    for name, (world, rows) in refreshes.items():
        test = world.iloc[held_out]
        target = test["y"].to_numpy(float)
        # A leaf with no claims has an infinite deviance at the next claim.
        floor = -np.inf if source.loss == "squared" else 0.05 * target.mean()
        for keep in (0, *KEEPS):
            result = treestab.update(approved, world.iloc[rows], keep=keep, jobs=1)
            after = result.predict(test)
            error = loss.row_loss(target[None], np.maximum(after, floor)[None]).mean()
            shift = np.mean((after - before) ** 2)
            is_same = result.change in ("same", "relabel")
            yield name, keep, Outcome(error, shift, result.steps[0].change == "flip", is_same)


def measure(source: Public, trials: int = TRIALS) -> dict[tuple[str, float], Outcome]:
    """Means over the trials, with the error and the shift as shares of a plain refit's."""
    frame, rng, outcomes = source.table(), np.random.default_rng(0), defaultdict(list)
    for _ in range(trials):
        for name, keep, outcome in trial(frame, source, rng):
            outcomes[name, keep].append(outcome)
    means = {case: Outcome(*np.mean(each, axis=0)) for case, each in outcomes.items()}
    return {
        (name, keep): mean._replace(
            error=mean.error / means[name, 0].error, shift=mean.shift / means[name, 0].shift
        )
        for (name, keep), mean in means.items()
    }


def report(title: str, measured: list[dict[tuple[str, float], Outcome]]) -> None:
    print(f"\n{title}: medians of {len(measured)}, and the mean for the first split")
    print(f"{'':<26}{'keep':>6}{'error':>8}{'shift':>8}{'same':>7}{'first split replaced':>22}")
    for case in measured[0]:
        figures = np.array([each[case] for each in measured])
        median, mean = Outcome(*np.median(figures, axis=0)), Outcome(*figures.mean(axis=0))
        print(
            f"{case[0]:<26}{case[1]:>6g}{median.error:>8.3f}{median.shift:>8.3f}"
            f"{median.is_same:>7.0%}{median.root_replaced:>14.0%}{mean.root_replaced:>8.1%}"
        )


def time_in_fits(frame: pd.DataFrame) -> float:
    """Both are timed up to their JSON, so that nothing is left to be worked out later."""
    fit = partial(treestab.fit, max_depth=6, min_leaf=20)
    approved = fit(frame[: len(frame) * 5 // 6])
    updating = seconds(lambda: treestab.update(approved, frame).to_dict())
    return updating / seconds(lambda: fit(frame).to_dict())


def main() -> None:
    measured = {source: measure(source) for source in DATA_SETS}
    report("All", list(measured.values()))
    for group in ("Poisson", "heavy tails"):
        report(group, [each for source, each in measured.items() if source.group == group])
    print("\nTime of `update` in `fit`s, at 100,000 x 20 and depth 6")
    for kind in ("smooth", "claims"):
        print(f"{kind:<26}{time_in_fits(table(kind)):>6.1f}")


if __name__ == "__main__":
    main()

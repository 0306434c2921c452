"""The leaves as a segment table, with a 95% interval for each.

The intervals take the partition as given. They make no allowance for the search that chose it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.splits import Value, value_of
from treestab.arrays import Bools, Floats, ratio
from treestab.tree.training import Frontier
lazy from treestab.render import reprs

NORMAL_QUANTILE = 1.96
# The 97.5% point of Student's t by its degrees of freedom, from the most to the fewest.
T_QUANTILES = {np.inf: 1.96, 30: 2.042, 10: 2.228, 5: 2.571, 4: 2.776, 3: 3.182, 2: 4.303, 1: 12.71}
ENOUGH_ROWS = 10  # for a leaf to show its own spread
ENOUGH_CLAIMS = 30  # the same, in claims of equal size that would be as dispersed
NEGLIGIBLE = 1e-9  # of the largest prediction: a whole this small has no relativities


@dataclass(frozen=True)
class Segment:
    """One leaf. For classes, each figure from `total` on has an entry for each class."""

    path: str
    rows: int
    weight: float  # the exposure, if there is one
    total: Value  # of the response, weighted; for classes, each one's weight
    value: Value
    relativity: Value | None  # `value` over the root's; None if that is 0
    low: Value | None  # None if too few rows give no interval
    high: Value | None

    def __repr__(self) -> str:
        return reprs.of_segment(self)


class Intervals(NamedTuple):
    low: Floats  # (leaves, components)
    high: Floats
    known: Bools  # (leaves,): whether there were rows enough for an interval


def segments(fitted: Fitted) -> tuple[Segment, ...]:
    """The leaves from left to right, each with its size, relativity and interval."""
    tree, response = fitted.tree, fitted.data.response
    leaves = Frontier(fitted.training, fitted.placement.rows_of(tree.leaves))
    totals = leaves.sets.sum(leaves.cases.target * leaves.cases.weights()).T
    values, whole = tree.nodes.value[tree.leaves], tree.nodes.value[0]
    has_relativity = np.abs(whole).max() > NEGLIGIBLE * np.abs(values).max()
    relativities = np.sign(whole) * ratio(values, np.abs(whole))
    low, high, known = intervals(leaves)
    return tuple(
        Segment(
            path=tree.paths[leaf],
            rows=int(tree.nodes.rows[leaf]),
            weight=float(tree.nodes.weight[leaf]),
            total=value_of(response, totals[index]),
            value=value_of(response, values[index]),
            relativity=value_of(response, relativities[index]) if has_relativity else None,
            low=value_of(response, low[index]) if known[index] else None,
            high=value_of(response, high[index]) if known[index] else None,
        )
        for index, leaf in enumerate(tree.leaves.tolist())
    )


def intervals(leaves: Frontier) -> Intervals:
    """An interval for the best constant of each set of rows."""
    loss, sets = leaves.training.loss, leaves.sets
    shares = leaves.cases.weights() / sets.spread(leaves.summary.weight)
    effective_rows = 1 / sets.sum(shares**2)  # as many equal rows would be as precise
    if loss.predicts_median:
        return _for_medians(leaves, shares, effective_rows)
    if ((leaves.cases.target == 0) | (leaves.cases.target == 1)).all():  # classes, or a flag
        return _for_shares(leaves.summary.value, effective_rows[:, None])
    return _for_means(leaves, shares, effective_rows)


def _for_shares(share: Floats, rows: Floats) -> Intervals:
    """Wilson's interval."""
    extra = NORMAL_QUANTILE**2 / rows
    centre = (share + extra / 2) / (1 + extra)
    half = np.sqrt(extra * np.maximum(share * (1 - share), 0) + extra**2 / 4) / (1 + extra)
    low, high = np.where(share > 0, centre - half, 0), np.where(share < 1, centre + half, 1)
    return Intervals(low, high, np.ones(len(share), dtype=bool))


def _for_medians(leaves: Frontier, shares: Floats, rows: Floats) -> Intervals:
    """The responses between which the sign test accepts a median. It needs six rows."""
    sets, target = leaves.sets, leaves.cases.target[0]
    order = np.lexsort([target, sets.owners()])
    running = np.cumsum(shares[order])  # it passes from i to i + 1 over the rows of leaf i
    tail = 0.5 - NORMAL_QUANTILE / 2 / np.sqrt(rows) - 0.5 / rows

    def quantile(share: Floats) -> Floats:
        place = np.searchsorted(running, np.arange(len(sets)) + share)
        return np.asarray(target[order[np.clip(place, sets.starts, sets.ends - 1)], None])

    return Intervals(quantile(tail), quantile(1 - tail), tail > 0)


def _for_means(leaves: Frontier, shares: Floats, effective_rows: Floats) -> Intervals:
    """Student's interval or, where no response is negative, one that is skewed as claims are.

    A mean's variance is taken as `dispersion * unit / weight`, where the unit is the mean itself
    if no response is negative, and otherwise 1.
    """
    sets, target = leaves.sets, leaves.cases.target[0]
    mean, weight = leaves.summary.value[:, 0], leaves.summary.weight
    is_amount = target.min() >= 0
    unit = mean if is_amount else np.ones(len(mean))
    scatter = weight * sets.sum((shares * (target - sets.spread(mean))) ** 2)
    expected = unit * (1 - 1 / sets.counts)  # the scatter, per unit of dispersion
    dispersion = ratio(scatter, expected)
    whole = ratio(np.asarray(weight @ scatter), np.asarray(weight @ expected))

    # A leaf with few rows or few claims may well have met no large one. It takes the whole tree's
    # dispersion if that is larger.
    is_thin = effective_rows.round(6) < ENOUGH_ROWS
    if is_amount:
        is_thin |= mean * weight < ENOUGH_CLAIMS * whole
    dispersion = np.where(is_thin, np.maximum(dispersion, whole), dispersion)
    freedom = np.where(is_thin, (sets.counts - 1).sum(), effective_rows - 1)
    t = np.interp(ratio(1, freedom), [1 / each for each in T_QUANTILES], [*T_QUANTILES.values()])

    if is_amount:
        low, high = _like_a_count(mean, dispersion / weight, t)
    else:
        half = t * np.sqrt(dispersion / weight)
        low, high = mean - half, mean + half
    return Intervals(low[:, None], high[:, None], ~is_thin | (dispersion > 0))


def _like_a_count(mean: Floats, step: Floats, t: Floats) -> tuple[Floats, Floats]:
    """Byar's form of the exact Poisson interval, for a mean that is a count of equal steps.

    It never goes below 0, and a leaf with no claim still gets an upper end.
    """

    def end(centre: Floats, quantile: Floats) -> Floats:
        per_count = ratio(step, centre)
        cube_root = 1 - per_count / 9 + quantile * np.sqrt(per_count) / 3
        return np.asarray(centre * np.maximum(cube_root, 0) ** 3)

    return end(mean, -t), end(mean + step, t)

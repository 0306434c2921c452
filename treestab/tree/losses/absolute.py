"""Absolute error. A leaf predicts its weighted median: the midpoint, if a range would do."""

import numpy as np

from treestab.arrays import Bools, Floats, Groups, Ints, paired, ratio, stable_order
from treestab.data.dataset import Dataset
from treestab.errors import InputError
from treestab.tree.histogram import Histogram
from treestab.tree.losses.base import (
    CANCELLATION,
    Cases,
    Extremes,
    Gains,
    LevelKeys,
    Loss,
    PaddedStatistics,
    Statistics,
    Summarised,
    Summary,
    Words,
)
from treestab.tree.losses.medians import BySteps
from treestab.tree.losses.quantiles import Ranges, range_quantiles
from treestab.tree.scans import Scans

HALF_TOLERANCE = 1e-11  # a running weight this near half of the total is half
WEIGHT_RANGE = 1e9


class Absolute(Loss):
    """It has no sums to subtract from, so every side's median is found from its rows."""

    predicts_median = True
    words = Words(
        name="absolute loss",
        total="loss",
        error="Mean absolute error",
        error_unit="units of {response}",
        value="median",
        residual="Residual",
        why_best="The median is the best constant under absolute loss: half of the {size} lies "
        "on each side, so a move either way adds at least as much as it saves.",
    )

    def cases(self, data: Dataset) -> Cases:
        cases = super().cases(data)
        if cases.weight is not None and cases.weight.max() > WEIGHT_RANGE * cases.weight.min():
            raise InputError(
                f"--loss absolute needs weights within a factor of {WEIGHT_RANGE:g} of each other "
                f"to find medians exactly. Row {data.numbered(int(cases.weight.argmin()))} is too "
                "light: give it weight 0."
            )
        return cases

    def summarise(self, cases: Cases, groups: Groups) -> tuple[Summary, Statistics]:
        ranked = _Ranked(cases, groups.owners())
        deviations = cases.target - groups.spread(ranked.median)
        loss = groups.sum(np.abs(deviations[0]) * cases.weights())
        summary = Summary(groups.counts, ranked.weight, ranked.median[:, None], loss)
        return summary, Statistics(cases.weight, deviations)

    def without(self, fit: Summarised, entries: Ints, group: Ints) -> tuple[Summary, Bools]:
        ranked, whole = _Ranked(fit.cases, fit.groups.owners()), fit.summary.take(group)
        omitted = fit.cases.take(entries)
        median, place = ranked.median_without(entries)
        own_loss = omitted.weights() * np.abs(omitted.target[0] - ranked.target[place])
        weight = whole.weight - omitted.weights()
        rest = Summary(whole.rows - 1, weight, median[:, None], ranked.loss_at(place) - own_loss)
        return rest, weight >= CANCELLATION * whole.weight

    def level_keys(self, cases: Cases, levels: Histogram, omitted: Ints) -> LevelKeys:
        level = levels.bin_of_row.ravel()
        counts = levels.counts.ravel()
        shape = levels.bin_of_row.shape
        # The padding is a level of its own, which needs some weight to have a median.
        weight = None if cases.weight is None else np.where(cases.weight > 0, cases.weight, 1)
        cases = Cases(
            np.broadcast_to(cases.target, shape).reshape(1, -1),
            None if weight is None else np.broadcast_to(weight, shape).ravel(),
        )
        present = counts > 0
        owner = (np.cumsum(present) - 1)[level]
        ranked, keys = _Ranked(cases, owner), np.zeros(len(counts))
        keys[present] = ranked.median
        share = cases.take(omitted).weights() / ranked.weight[owner[omitted]]
        return LevelKeys(keys, ranked.median_without(omitted)[0], share <= 1 - CANCELLATION)

    def gains(self, scans: Scans, statistics: PaddedStatistics, extremes: Extremes | None) -> Gains:
        """One pass of `range_quantiles` gives the median and loss of both sides of every cut."""
        deviations, weight = statistics.terms[0].values, _weights(scans, statistics)
        left, right = scans.rows.left, scans.rows.right
        if statistics.weight:
            left, right = scans.both_sums(statistics.weight)
        ordering, node, slot = cuts = np.nonzero(scans.valid())
        sides = _sides(ordering * scans.shape[1] + node, slot, scans.shape[-1])
        leeway = np.zeros((1, 1))
        if extremes:
            leeway = np.array([[0], [-0.5], [0.5]]) * np.tile(extremes.heaviest[node, 0], 2)
        quantiles, losses = range_quantiles(scans, deviations, weight, sides, leeway)

        gain = np.zeros(scans.shape)
        node_loss = (np.abs(deviations) * weight).sum(axis=-1)
        gain[cuts] = np.maximum(node_loss[node] - losses.reshape(2, -1).sum(axis=0), 0)
        if not extremes:
            return Gains(gain, None, [left], [right])
        # A row saves at most its weight times the distance between the side's median without it
        # and the node's, and that median lies between the outer quantiles.
        distance = np.abs(quantiles).reshape(6, -1).max(axis=0)
        bound = gain.copy()
        bound[cuts] += extremes.heaviest[node, 0] * distance
        return Gains(gain, bound, [left], [right])

    def bin_bounds(self, terms: int) -> type[BySteps]:
        return BySteps

    def row_loss(self, target: Floats, prediction: Floats) -> Floats:
        return np.asarray(np.abs(target - prediction)[0])

    def slope(self, target: Floats, prediction: Floats) -> Floats:
        return np.sign(prediction - target)


def side_quantiles(
    scans: Scans, statistics: PaddedStatistics, slots: Ints, leeway: Floats
) -> Floats:
    """For cuts of one scan: where each side's running weight reaches half and each leeway more.

    The result is (leeways, sides), with the left sides first, measured from the node's median.
    """
    sides = _sides(np.zeros_like(slots), slots, scans.shape[-1])
    deviations = statistics.terms[0].values
    return range_quantiles(scans, deviations, _weights(scans, statistics), sides, leeway[:, None])[
        0
    ]


def _weights(scans: Scans, statistics: PaddedStatistics) -> Floats:
    """By row, and 0 for the padding: (nodes, width)."""
    if statistics.weight:
        return statistics.weight.values
    return np.asarray(scans.rows.right[0] >= 0, dtype=float)


def _sides(scan: Ints, slot: Ints, width: int) -> Ranges:
    """The left side of each cut, and then the right."""
    start, end = np.append(0 * slot, slot + 1), np.append(slot + 1, np.full_like(slot, width))
    return Ranges(np.tile(scan, 2), start, end)


class _Ranked:
    """Groups sorted by response, with the running share of each group's weight."""

    def __init__(self, cases: Cases, owner: Ints) -> None:
        by_target = np.argsort(cases.target[0])
        self._order = by_target[stable_order(owner[by_target])]
        self._groups = groups = Groups(np.bincount(owner))
        self._owner = groups.owners()
        self.target = cases.target[0, self._order]
        weights = cases.weights()[self._order]
        self.weight = groups.sum(weights)
        self._share = weights / groups.spread(self.weight)
        self._running = self._accumulate(self._share)
        self._keys = paired(self._owner, self._running)
        low, high = (self._find(np.arange(len(groups)), np.array(0.5), side) for side in (-1, 1))
        self.median = self.target[low] / 2 + self.target[high] / 2

    def _accumulate(self, shares: Floats) -> Floats:
        """Running sums that restart at each group. Resetting keeps the total near 1."""
        groups, steps = self._groups, shares.copy()
        steps[groups.starts[1:]] -= groups.sum(shares)[:-1]
        running = np.cumsum(steps)
        return np.asarray(running - groups.spread((running - shares)[groups.starts]))

    def _find(self, group: Ints, share: Floats, side: int) -> Ints:
        """The place at which the running share reaches (-1) or passes (1) `share`."""
        place = np.searchsorted(self._keys, paired(group, share + side * HALF_TOLERANCE))
        return np.minimum(place, self._groups.ends[group] - 1)

    def median_without(self, entries: Ints) -> tuple[Floats, Ints]:
        """The median of each entry's group without it, and the place of a row that is one."""
        places = np.empty_like(self._order)
        places[self._order] = np.arange(len(places))
        own = places[entries]
        group, share = self._owner[own], self._share[own]

        def find(side: int) -> Ints:
            """The lower (-1) or upper (1) end of the range of medians."""
            below = self._find(group, (1 - share) / 2, side)
            return np.where(below < own, below, self._find(group, (1 + share) / 2, side))

        low, high = find(-1), find(1)
        return self.target[low] / 2 + self.target[high] / 2, low

    def loss_at(self, places: Ints) -> Floats:
        """The loss of each place's whole group when it predicts the response at that place."""
        groups, group = self._groups, self._owner[places]
        deviations = self.target - groups.spread(self.median)
        moments = deviations * self._share
        scale = groups.sum(np.abs(moments))
        below = self._accumulate(ratio(moments, groups.spread(scale)))[places] * scale[group]
        tilt = deviations[places] * (2 * self._running[places] - 1)
        return np.asarray(self.weight[group] * (groups.sum(moments)[group] - 2 * below + tilt))


LOSS = Absolute

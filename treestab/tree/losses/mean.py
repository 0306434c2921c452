"""What all losses share whose best constant is a weighted mean."""

from abc import abstractmethod

import numpy as np

from treestab.arrays import Bools, Floats, Groups, Ints, ratio
from treestab.tree.histogram import Histogram
from treestab.tree.losses.base import (
    CANCELLATION,
    Cases,
    Extremes,
    Gains,
    LevelKeys,
    Loss,
    PaddedStatistics,
    Summarised,
    Summary,
    Sums,
)
from treestab.tree.scans import Scans


class MeanLoss(Loss):
    """Sums over its rows describe a side, so a cut's gain is

        score(left) + score(right) - score(node)

    and omitting a row only subtracts its sums.
    """

    @property
    def by_sums(self) -> MeanLoss:
        return self

    @abstractmethod
    def score(self, sums: Sums) -> Floats:
        """What a side saves by predicting its own mean, up to a term linear in the sums.

        It must be convex in the sums, and 0 for a side with no weight.
        """

    @abstractmethod
    def bound(self, gain: Floats, left: Sums, right: Sums, extremes: Extremes) -> Floats:
        """The most that each cut can gain once any one row is omitted."""

    def admits(self, sums: Sums) -> Bools | None:
        """Which sides may be children; None for all."""
        return None

    def can_be(self, sums: Sums) -> Bools:
        """Whether some set of rows could have these sums, which is where `score` is convex."""
        return sums[0] > 0

    def less(self, sums: Sums, part: Sums) -> tuple[list[Floats], Bools]:
        """The sums without some of their rows, and whether enough digits are left."""
        rest = [whole - own for whole, own in zip(sums, part, strict=True)]
        return rest, rest[0] >= CANCELLATION * sums[0]

    def revision_scale(self, value: float) -> float:
        """What raising a row's target by 1 adds to each of its terms, per unit of its weight."""
        return 1.0

    def gain(self, left: Sums, right: Sums) -> Floats:
        """Of the cuts with these sums on their sides."""
        node = [one + other for one, other in zip(left, right, strict=True)]
        return np.asarray(self.score(left) + self.score(right) - self.score(node))

    def best_subset_bound(self, levels: Sums) -> float:
        """The most that any division of some levels can gain: what parting them all would."""
        return float(self.score(levels).sum() - self.score(np.sum(levels, axis=1)[:, None])[0])

    def gains(self, scans: Scans, statistics: PaddedStatistics, extremes: Extremes | None) -> Gains:
        """Accumulate each sum from both ends, and score both sides."""
        weights = (scans.rows.left, scans.rows.right)
        if statistics.weight:
            weights = scans.both_sums(statistics.weight)
        left, right = zip(weights, *map(scans.both_sums, statistics.terms), strict=True)
        node = [one[..., :1] + other[..., :1] for one, other in zip(left, right, strict=True)]
        gain = self.score(left) + self.score(right) - self.score(node)
        valid, admitted = scans.valid(), self.admits(left)
        if admitted is not None:
            admitted &= np.asarray(self.admits(right))
            valid = valid & admitted
        gain = np.where(valid, np.maximum(gain, 0), 0)
        bound = np.where(valid, self.bound(gain, left, right, extremes), 0) if extremes else None
        return Gains(gain, bound, left, right, admitted)

    def without(self, fit: Summarised, entries: Ints, group: Ints) -> tuple[Summary, Bools]:
        """Subtract each row from its group's sums."""
        whole, omitted = fit.summary.take(group), fit.cases.take(entries)
        weight, mean = omitted.weights(), whole.value.T
        rest_weight = whole.weight - weight
        value = mean - (omitted.target - mean) * ratio(weight, rest_weight)
        # Parting the row from the rest is a split, and leaves only the rest's loss. The sums give
        # its gain precisely, where a mean that is far from zero has been rounded.
        own, totals = fit.statistics.sums(entries), self.totals(fit)
        rest, is_precise = self.less(totals.take(group, axis=1), own)
        gain = self.score(own) + self.score(rest) - self.score(totals).take(group)
        return Summary(whole.rows - 1, rest_weight, value.T, whole.loss - gain), is_precise

    def totals(self, fit: Summarised) -> Floats:
        """Each group's sums: (sums, groups)."""
        weight, terms = fit.statistics
        weights = fit.groups.counts if weight is None else fit.groups.sum(weight)
        return np.vstack([weights, fit.groups.sum(terms)])

    def level_keys(self, cases: Cases, levels: Histogram, omitted: Ints) -> LevelKeys:
        """A level's key is its mean."""
        amount = cases.target if cases.weight is None else cases.target * cases.weight
        amounts = levels.sums(amount).ravel()
        weights = (levels.counts if cases.weight is None else levels.sums(cases.weight)).ravel()
        keys = _snap(ratio(amounts, weights))
        if not len(omitted):
            return LevelKeys(keys, keys[:0], np.ones(0, dtype=bool))
        level = levels.bin_of_row.take(omitted)
        level_amount, level_weight = amounts[level], weights[level]
        # "wrap" finds the row in an array that all the orderings share.
        rest_amount = level_amount - amount.take(omitted, mode="wrap")
        own_weight = 1 if cases.weight is None else cases.weight.take(omitted, mode="wrap")
        rest_weight = level_weight - own_weight
        is_precise = (rest_weight >= CANCELLATION * level_weight) & (
            (rest_amount == 0) | (rest_amount >= CANCELLATION * level_amount)
        )
        return LevelKeys(keys, _snap(ratio(rest_amount, rest_weight)), is_precise)


def centre(cases: Cases, groups: Groups) -> tuple[Floats, Floats, Floats]:
    """Each group's weight and mean (components, groups), and each entry's distance from it."""
    weight = groups.counts.astype(float) if cases.weight is None else groups.sum(cases.weight)

    def mean_of(entries: Floats) -> Floats:
        weighted = entries if cases.weight is None else entries * cases.weight
        return np.asarray(groups.sum(weighted) / weight)

    lowest = groups.min(cases.target)
    mean = np.where(lowest == groups.max(cases.target), lowest, mean_of(cases.target))
    deviations = cases.target - groups.spread(mean)
    # A second pass recovers what rounding took from a mean that is far from zero.
    correction = mean_of(deviations)
    deviations -= groups.spread(correction)
    return weight, mean + correction, deviations


def _snap(means: Floats) -> Floats:
    """Round to 36 bits, so that equal means stay equal in whatever order they were summed."""
    return ((means.view(np.int64) + (1 << 15)) & -(1 << 16)).view(np.float64)

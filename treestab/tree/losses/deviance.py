"""The deviances whose variance is a power p of the mean: Poisson (1), Tweedie and gamma (2).

A side whose mean is `1 + r` times its node's mean m saves `2 W m^(2-p) f(r)`, where

    f(r) = ((1 + r)^(2-p) - 1 - (2-p) r) / ((1-p) (2-p))

or its limit. So the search sums each row's *expectation* `w m^(2-p)` as its weight, and its
*excess* `w m^(1-p) (y - m)`. Their ratio on a side is r. It also sums the *amount* `w m^(1-p) y`,
since beyond Poisson f is steep near r = -1, where the other two have cancelled.
"""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial

import numpy as np

from treestab.arrays import Bools, Floats, Groups, ratio
from treestab.tree.losses.base import CANCELLATION, Cases, Extremes, Statistics, Summary, Sums
from treestab.tree.losses.bins import BinBounds, ByResiduals, Leads, ScreenedRows
from treestab.tree.losses.mean import MeanLoss, centre

SERIES_BELOW = 1e-3
ROUNDING = 1e-14  # of an expectation
SUMMED_ROUNDING = 1e-12  # of a node's expectation, in a sum over its rows


class Deviance(MeanLoss):
    """A subclass gives its `power`, and f as `_unit_saving`."""

    power: float
    lowest_response = 0.0
    sums_as_integers = False

    @abstractmethod
    def _unit_saving(self, relative: Floats, sums: Sums) -> Floats:
        """f(r), for r that is not near 0."""

    def _terms(self, excess: Floats, amount: Floats) -> list[Floats]:
        """What the search sums for this power, besides the expectation."""
        return [excess, amount]

    def _scale(self, mean: Floats) -> Floats:
        """m^(1-p), and 0 where there are no claims."""
        return ratio(1.0, mean ** (self.power - 1))

    def summarise(self, cases: Cases, groups: Groups) -> tuple[Summary, Statistics]:
        weight, mean, deviations = centre(cases, groups)
        scale = cases.weights() * groups.spread(self._scale(mean[0]))
        terms = self._terms(scale * deviations[0], scale * cases.target[0])
        sums = [scale * groups.spread(mean[0]), *terms]
        summary = Summary(groups.counts, weight, mean.T, groups.sum(self._own_scores(sums, cases)))
        return summary, Statistics(sums[0], np.array(sums[1:]))

    def _own_scores(self, sums: list[Floats], cases: Cases) -> Floats:
        """Each row's score as a side of its own. Most rows have no claim, and need no logarithm."""
        claims = np.flatnonzero(cases.target[0] > 0)
        if len(claims) == len(sums[0]):
            return self.score(sums)
        scores = sums[0] * (2 / (2 - self.power))  # f(-1) is 1 / (2 - p)
        scores[claims] = self.score([each.take(claims) for each in sums])
        return scores

    def score(self, sums: Sums) -> Floats:
        """`2 * expectation * f(r)`."""
        expectation, p = sums[0], self.power
        relative = ratio(sums[1], expectation)
        saving = self._unit_saving(relative, sums)
        # The terms of f cancel for a tiny r, and its series takes their place.
        tiny = np.flatnonzero(np.abs(relative) < SERIES_BELOW)
        r = relative.take(tiny)
        cubic, quartic, quintic = np.cumprod([-p / 6, -(p + 1) / 4, -(p + 2) / 5])
        saving.put(tiny, r * r * (1 / 2 + r * (cubic + r * (quartic + r * quintic))))
        saving *= 2 * np.maximum(expectation, 0)
        return saving

    def revision_scale(self, value: float) -> float:
        return 1 / value

    def log_ratio(self, relative: Floats, sums: Sums) -> Floats:
        """log(1 + r), from whichever sum gives it precisely."""
        logs, low = np.log1p(np.maximum(relative, -0.5)), np.flatnonzero(relative < -0.5)
        amount, expectation = (np.broadcast_to(sums[at], logs.shape).flat[low] for at in (2, 0))
        with np.errstate(divide="ignore"):  # a side with no claims has a ratio of 0
            logs.put(low, np.log(np.maximum(amount, 0) / expectation))
        return np.asarray(logs)

    def can_be(self, sums: Sums) -> Bools:
        return super().can_be(sums) & (sums[2] >= 0)

    def less(self, sums: Sums, part: Sums) -> tuple[list[Floats], Bools]:
        rest, is_precise = super().less(sums, part)
        for before, after in zip(sums[2:], rest[2:], strict=True):
            has_no_claims = (after == 0) & (self.lowest_response == 0)
            is_precise &= (after >= CANCELLATION * before) | has_no_claims
        return rest, is_precise

    def bound(self, gain: Floats, left: Sums, right: Sums, extremes: Extremes) -> Floats:
        """The omitted row leaves one side, and the other keeps its score."""
        most_left, most_right = (
            self._most_after_omission(side[0], side[0], side[1], -side[1], extremes)
            for side in (left, right)
        )
        return np.maximum(most_left + self.score(right), self.score(left) + most_right)

    def bin_bounds(self, terms: int) -> Callable[[ScreenedRows], BinBounds]:
        return partial(ByResiduals, bound=self._bound_leads)  # the amount follows from the excess

    def _bound_leads(self, bins: Leads, extremes: Extremes | None) -> tuple[Floats, Floats]:
        """The most that a cut in each bin can gain, and the same after any one omission."""
        slack, after = SUMMED_ROUNDING * bins.whole, bins.whole - bins.before - bins.weight
        # By side, left and right: the range of its expectation, and of its excess.
        outside = np.array([bins.before, after])
        least, most = np.maximum(outside - slack, bins.lightest_leaf), outside + bins.weight + slack
        excess = bins.leads + slack
        above = self._score_of(least, excess)
        below = self._most_below(least, most, excess[::-1], bins.deviations[1])
        gain = (above + below[::-1]).max(axis=0)
        if not extremes:
            return gain, gain
        raised = self._most_after_omission(least, most, excess, excess[::-1], extremes)
        return gain, (raised + np.maximum(above, below)[::-1]).max(axis=0)

    def _most_after_omission(
        self, least: Floats, most: Floats, excess: Floats, shortfall: Floats, extremes: Extremes
    ) -> Floats:
        """A side's score grows with the size of its excess, and as its expectation shrinks."""
        rise, fall = extremes.residuals
        least = np.maximum(least - extremes.heaviest, extremes.lightest)
        return np.maximum(
            self._score_of(least, np.maximum(excess + fall, 0)),
            self._most_below(least, most, shortfall + rise, extremes.deviations[1]),
        )

    def _most_below(
        self, least: Floats, most: Floats, shortfall: Floats, furthest: Floats
    ) -> Floats:
        """For a side that falls short, whose mean cannot sink below the node's lowest response."""
        shortfall = np.clip(shortfall, 0, most * furthest)
        return self._score_of(np.maximum(least, ratio(shortfall, furthest)), -shortfall)

    def _score_of(self, expectation: Floats, excess: Floats) -> Floats:
        """The score of a side, rounded upwards, since this is for bounds."""
        amount = expectation * (1 - ROUNDING) + excess
        return self.score([expectation, *self._terms(excess, amount)])

    def row_loss(self, target: Floats, prediction: Floats) -> Floats:
        y, mean = np.broadcast_arrays(target[0], np.maximum(prediction[0], 0))
        loss = self.score([mean, *self._terms(y - mean, y)]) * self._scale(mean)
        return np.where((mean == 0) & (y > 0), np.inf, loss)

    def slope(self, target: Floats, prediction: Floats) -> Floats:
        mean = np.maximum(prediction, 0)
        slope = 2 * (1 - ratio(target, mean)) * self._scale(mean)
        return np.where((mean == 0) & (target > 0), -np.inf, slope)

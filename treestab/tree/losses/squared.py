"""Squared error. A leaf predicts its weighted mean."""

from collections.abc import Callable
from functools import partial

import numpy as np

from treestab.arrays import Bools, Floats, Groups, ratio
from treestab.tree.losses.base import (
    Cases,
    Extremes,
    Gains,
    PaddedStatistics,
    Statistics,
    Summary,
    Sums,
    Words,
)
from treestab.tree.losses.bins import BinBounds, ByResiduals, Leads, ScreenedRows
from treestab.tree.losses.mean import MeanLoss, centre
from treestab.tree.scans import Scans

SKEW = 4  # residuals that go this many times as far one way as the other get a finer bound


class Squared(MeanLoss):
    """A side whose residuals sum to S, with weight W, saves S^2 / W."""

    is_quadratic = True
    words = Words(
        name="squared loss",
        total="SSE",
        error="Mean squared error",
        error_unit="squared units of {response}",
        value="mean",
        residual="Residual",
        why_best="The mean is the best constant under squared loss: the residuals sum to 0, and "
        "any other value c costs n (c - mean)^2 more, where n is the {size}.",
        extra_cost="{size} x ({other} - {value})^2",
    )

    def summarise(self, cases: Cases, groups: Groups) -> tuple[Summary, Statistics]:
        weight, mean, deviations = centre(cases, groups)
        deviations = self._independent(deviations)
        residuals = deviations if cases.weight is None else deviations * cases.weight
        loss = groups.sum(residuals * deviations).sum(axis=0)
        return Summary(groups.counts, weight, mean.T, loss), Statistics(cases.weight, residuals)

    def _independent(self, deviations: Floats) -> Floats:
        """The components that the search must sum."""
        return deviations

    def score(self, sums: Sums) -> Floats:
        return ratio(squared_norm(sums[1:]), sums[0])

    def gains(self, scans: Scans, statistics: PaddedStatistics, extremes: Extremes | None) -> Gains:
        """The sides' residuals sum to S and -S, so their scores add up to S^2 W / (W_l W_r).

        That takes half the work of scoring each side, and unweighted scans share the last factor.
        """
        rows, weight = scans.rows, statistics.weight
        if weight and not weight.as_integers:  # then S is too coarse for a very light right side
            return super().gains(scans, statistics, extremes)
        if weight:
            left, right = scans.both_sums(weight)
            balance = ratio((left[..., :1] + right[..., :1]) * rows.allowed, left * right)
        else:
            left, right, balance = rows.left, rows.right, rows.balance
        residuals = [scans.left_sums(term) for term in statistics.terms]
        gain = squared_norm(residuals)
        gain *= balance
        if scans.is_boundary is not None:
            gain *= scans.is_boundary
        if not extremes:
            return Gains(gain, None, [left, *residuals], [right])
        derived = {} if weight else rows.derived
        if "leverage" not in derived:
            lighter = np.minimum(left, right)
            stretch, boosts = _leverage(lighter, left + right, extremes)
            derived["leverage"] = stretch, [boost * rows.allowed for boost in boosts]
        bound = _raised(gain, (residuals[0] > 0) == (left <= right), *derived["leverage"])
        return Gains(gain, bound, [left, *residuals], [right])

    def bound(self, gain: Floats, left: Sums, right: Sums, extremes: Extremes) -> Floats:
        lighter, whole = np.minimum(left[0], right[0]), left[0] + right[0]
        is_up = (left[1] * right[0] > right[1] * left[0]) == (left[0] <= right[0])
        return _raised(np.maximum(gain, 0), is_up, *_leverage(lighter, whole, extremes))

    def bin_bounds(self, terms: int) -> Callable[[ScreenedRows], BinBounds] | None:
        return partial(ByResiduals, bound=self._bound_leads) if terms == 1 else None

    def _bound_leads(self, bins: Leads, extremes: Extremes | None) -> tuple[Floats, Floats]:
        """The most that a cut in each bin can gain, and the same after any one omission."""
        left, right = bins.before, bins.whole - bins.before - bins.weight
        gain = _most_gain(bins.leads, left, right, bins.lightest_leaf, bins.deviations)
        if not extremes:
            return gain, gain
        # Omitting a residual r takes r times the other side's share of the weight from the sum
        # of the side that held it, and moves the node's mean.
        rest = np.maximum(bins.whole - extremes.heaviest, extremes.lightest)
        mean_shift = extremes.residuals[:, None] / rest
        most_left, most_right = left + bins.weight, right + bins.weight
        leads = np.maximum(mean_shift * most_left, mean_shift[::-1] * most_right)
        leads += bins.leads
        deviations = bins.deviations + mean_shift  # without a high row, the others lie higher
        if (bins.deviations.max(axis=0) > SKEW * bins.deviations.min(axis=0)).any():
            leads = np.minimum(leads, deviations * most_left)
            leads = np.minimum(leads, deviations[::-1] * most_right)
        left, right = left - extremes.heaviest, right - extremes.heaviest
        return gain, _most_gain(leads, left, right, bins.lightest_leaf, deviations)

    def row_loss(self, target: Floats, prediction: Floats) -> Floats:
        return squared_norm(target - prediction)

    def slope(self, target: Floats, prediction: Floats) -> Floats:
        return 2 * (prediction - target)


def squared_norm(components: Sums) -> Floats:
    """The sum of the squares of the components, over the first axis."""
    total = np.square(components[0])
    for component in components[1:]:
        total += np.square(component)
    return total


def _most_gain(
    leads: Floats, left: Floats, right: Floats, lightest: Floats, deviations: Floats
) -> Floats:
    """The most that a cut gains, with at least these weights on its sides; shaped as in `Leads`.

    A cut whose left sums to S gains S times the distance of each side's mean from the node's, and
    no mean lies further off than the furthest row.
    """
    distances = np.minimum(leads / np.maximum(left, lightest), deviations)
    distances += np.minimum(leads / np.maximum(right, lightest), deviations[::-1])
    distances *= leads
    return np.asarray(np.maximum(*distances))


def _leverage(lighter: Floats, whole: Floats, extremes: Extremes) -> tuple[Floats, list[Floats]]:
    """The terms of `sqrt(new gain) <= sqrt(gain) * stretch + boost`.

    Omitting a row of weight w and residual r from a side of weight W takes a root gain g to at
    most (g sqrt(W) + |r|) / sqrt(W - w), which is largest on the lighter side. There is one
    boost, or else one for a lighter side that ends with the higher mean and one for the lower.
    """

    def after_omission(weight: Floats) -> Floats:
        """The least that can be left of this weight."""
        return np.maximum(weight - extremes.heaviest, extremes.lightest)

    rest = after_omission(lighter)
    stretch, root_rest = np.sqrt(1 + extremes.heaviest / rest), np.sqrt(rest)
    largest = extremes.residuals.max(axis=0)
    if (largest <= SKEW * extremes.heaviest * extremes.deviations.min(axis=0)).all():
        return stretch, [largest / root_rest]
    # With huge claims the direction matters. The lighter side gains a lead in one direction when
    # it loses a row that pulls the other way, or (a little) when the heavier side loses one that
    # pulls this way; and its mean can never pass the node's furthest response.
    imbalance = np.sqrt(np.maximum(lighter, 0) / after_omission(whole - lighter))
    remaining = after_omission(whole)
    boosts = []
    for along, against, deviation in zip(
        extremes.residuals, extremes.residuals[::-1], extremes.deviations, strict=True
    ):
        boost = np.maximum(against / root_rest, along * imbalance / np.sqrt(remaining))
        cap = (deviation + along / remaining) * imbalance * np.sqrt(whole)
        boosts.append(np.minimum(boost, cap))
    return stretch, boosts


def _raised(gain: Floats, is_up: Bools, stretch: Floats, boosts: list[Floats]) -> Floats:
    """The bound, where `is_up` says whether the lighter side has the higher mean."""
    bound = np.sqrt(gain)
    bound *= stretch
    if len(boosts) == 1:
        bound += boosts[0]
    else:
        # A lead either grows in its own direction, or starts from nothing in the other.
        bound += np.where(is_up, *boosts)
        np.maximum(bound, np.maximum(*boosts), out=bound)
    return np.square(bound, out=bound)


LOSS = Squared

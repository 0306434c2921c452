"""Poisson deviance. The target is a rate, and exposure is its weight.

The search sums each row's expected count at its node's rate, and the excess over that.
"""

from dataclasses import dataclass

import numpy as np

from treestab.arrays import Bools, Floats, Groups, Ints, ratio
from treestab.data.dataset import Dataset
from treestab.errors import InputError
from treestab.tree.losses.base import (
    AdditiveLoss,
    Cases,
    Extremes,
    Statistics,
    Summarised,
    Summary,
    Sums,
    Words,
    centre,
)

NO_CLAIMS = 1e-9  # a count below this share of its expectation is rounding
SERIES_BELOW = 1e-4
JUST_ABOVE_MINUS_ONE = np.nextafter(-1, 0)


@dataclass(frozen=True)
class Poisson(AdditiveLoss):
    shrinks: bool  # rpart draws each node's rate towards the root's
    needs_claims: bool  # scikit-learn allows no child without claims

    impurity_scale = 2.0
    lowest_response = 0.0

    @property
    def words(self) -> Words:  # type: ignore[override]
        why = (
            "The best constant under Poisson deviance is the rate that makes the expected count "
            "equal the observed one: the total count over the total exposure."
        )
        if self.shrinks:
            why += (
                " Like rpart, the node draws that rate towards the overall one: it predicts "
                "(count + 1) / (exposure + 1 / overall rate)."
            )
        return Words(
            "Poisson deviance",
            "deviance",
            "Mean deviance",
            "deviance per unit of exposure",
            "rate",
            "Rate residual",
            why,
        )

    def cases(self, data: Dataset) -> Cases:
        if len(negative := np.flatnonzero(data.response.values < 0)):
            raise InputError(
                f"Column {data.response.name!r}, row {data.rows[negative[0]]}: the response is "
                "negative, and the poisson loss needs counts. Try another --loss."
            )
        counts = super().cases(data)
        exposure = data.exposure.values if data.exposure else 1.0
        return Cases(counts.target / exposure, counts.weights() * exposure)

    def summarise(self, cases: Cases, groups: Groups) -> tuple[Summary, Statistics]:
        weight, rate, deviations = centre(cases, groups)
        exposure = cases.weights()
        expected, excess = exposure * groups.spread(rate[0]), exposure * deviations
        loss = groups.sum(self.score([expected, excess[0]]))
        return Summary(groups.counts, weight, rate.T, loss), Statistics(expected, excess)

    def score(self, sums: Sums) -> Floats:
        expected, excess = sums[0], sums[1]
        relative = np.maximum(ratio(excess, expected), JUST_ABOVE_MINUS_ONE)
        half = (expected + excess) * np.log1p(relative) - excess
        # Those two terms cancel for a tiny relative excess, and a series takes their place.
        tiny = np.flatnonzero(np.abs(relative) < SERIES_BELOW)
        r = relative.take(tiny)
        half.put(tiny, np.take(excess, tiny) * r * (1 / 2 - r / 6 + r * r / 12))
        return np.asarray(2 * np.maximum(half, 0))

    def reach(self, gain: Floats, left: Sums, right: Sums, extremes: Extremes) -> Floats:
        def most(side: Sums) -> Floats:
            # A side's score grows with the size of its excess, and as its expectation shrinks.
            expected = np.maximum(side[0] - extremes.heaviest, extremes.lightest)
            shortfall = np.clip(extremes.pull - side[1], 0, side[0])
            return np.maximum(
                self.score([expected, np.maximum(side[1] + extremes.pull, 0)]),
                self.score([np.maximum(expected, shortfall), -shortfall]),
            )

        return np.sqrt(np.maximum(most(left) + self.score(right), self.score(left) + most(right)))

    def admits(self, sums: Sums) -> Bools | None:
        return sums[0] + sums[1] > NO_CLAIMS * sums[0] if self.needs_claims else None

    def can_be(self, sums: Sums) -> Bools:
        return super().can_be(sums) & (sums[0] + sums[1] > -NO_CLAIMS * sums[0])

    def without(self, fit: Summarised, entries: Ints, owner: Ints) -> Summary:
        rest = super().without(fit, entries, owner)
        # Without its only claim a group's rate is exactly 0, which subtraction would miss.
        claims = np.sign(fit.cases.target[0])
        rest.value[fit.groups.sum(claims)[owner] == claims[entries]] = 0
        return rest

    def row_loss(self, target: Floats, prediction: Floats) -> Floats:
        impossible = (prediction[0] <= 0) & (target[0] > 0)
        return np.where(impossible, np.inf, self.score([prediction[0], target[0] - prediction[0]]))

    def slope(self, target: Floats, prediction: Floats) -> Floats:
        impossible = (prediction <= 0) & (target > 0)
        return np.where(impossible, -np.inf, 2 * (1 - ratio(target, prediction)))

    def reported_value(self, nodes: Summary, root_value: Floats) -> Floats:
        if not self.shrinks:
            return nodes.value
        # (claims + 1) / (exposure + 1 / overall rate), written so that the rate may be 0.
        exposure = nodes.weight[:, None]
        return root_value * (nodes.value * exposure + 1) / (root_value * exposure + 1)

    def cp_loss(self, nodes: Summary, root_value: Floats) -> Floats:
        reported = self.reported_value(nodes, root_value)
        return nodes.loss + nodes.weight * self.row_loss(nodes.value.T, reported.T)

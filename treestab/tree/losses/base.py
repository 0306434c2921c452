"""The contract between a loss and the search."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treestab.arrays import Array, Bools, Columnar, Floats, Groups, Ints, ratio
from treestab.data.dataset import Dataset
from treestab.tree.lines import Lines, Slots, Summand

TIE = 1e-10  # losses this close, as a share of the node's, are tied
CANCELLATION = 1e-4  # a difference this small a share of its terms has lost too many digits

Sums = Sequence[Floats] | Floats  # of a set of rows: its weight, then each residual


class Cases(NamedTuple):
    """What is predicted for each row. No weights means that each is 1."""

    target: Floats  # (components, rows): a number, a rate, or a 1 for the row's class
    weight: Floats | None

    def take(self, rows: Ints) -> "Cases":
        weight = None if self.weight is None else self.weight.take(rows, mode="wrap")
        return Cases(self.target.take(rows, axis=1, mode="wrap"), weight)

    def weights(self) -> Floats:
        return np.ones(self.target.shape[1]) if self.weight is None else self.weight


class Statistics(NamedTuple):
    """What the search needs of each row, centred on its node so that sums keep their digits."""

    weight: Floats | None
    residuals: Floats  # (residuals, rows)

    def sums(self, entries: Ints) -> list[Floats]:
        weight = np.ones(len(entries)) if self.weight is None else self.weight.take(entries)
        return [weight, *self.residuals.take(entries, axis=1)]


class Terms(NamedTuple):
    """The statistics of a batch of nodes."""

    weight: Summand | None
    residuals: Sequence[Summand]

    @property
    def fixed_point(self) -> bool:
        """Whether the weights are even enough to be summed as integers."""
        return self.weight is None or self.weight.fixed_point


@dataclass(frozen=True, eq=False)
class Summary(Columnar):
    """Sets of rows, each fitted by its best constant."""

    rows: Ints
    weight: Floats
    value: Floats  # (sets, components)
    loss: Floats


class Summarised(NamedTuple):
    cases: Cases
    groups: Groups
    summary: Summary
    statistics: Statistics


class Extremes(NamedTuple):
    """Per node, the most that omitting one row can take away. Arrays are (nodes, 1)."""

    heaviest: Floats  # the largest weight that may go
    lightest: Floats  # the smallest weight that may stay
    # Each of these has the shape (2, nodes, 1): upwards, then downwards. For several residuals,
    # both are the norm.
    pulls: Floats  # the largest residuals that may go
    spans: Floats  # the largest residuals, per unit of weight, that may stay

    @property
    def pull(self) -> Floats:
        return np.asarray(self.pulls.max(axis=0))

    def take(self, nodes: Ints) -> "Extremes":
        return Extremes(*(np.take(bound, nodes, axis=-2) for bound in self))

    def per_cut(self, nodes: Ints) -> "Extremes":
        return Extremes(*(bound[..., 0] for bound in self.take(nodes)))


class Sides(NamedTuple):
    """A loss's view of every cut in a block of lines. Figures at invalid cuts are 0 or low."""

    gain: Floats
    reach: Floats | None  # a bound on the square root of the gain after any one omission
    left: Sequence[Floats] = ()
    right: Sequence[Floats] = ()  # residuals that only mirror the left ones are left out
    admitted: Bools | None = None  # the cuts that the loss itself allows

    def sums_at(self, lines: Lines, cuts: Slots) -> tuple[Floats, Floats]:
        """The left and right sums of some cuts, each of the shape (cuts, sums)."""
        left = [lines.pick(sums, cuts) for sums in self.left]
        right = [lines.pick(sums, cuts) for sums in self.right]
        right += [-sums for sums in left[len(right) :]]
        shape = (len(left), len(cuts[0]))
        return np.reshape(left, shape).T, np.reshape(right, shape).T


class Words(NamedTuple):
    """What the output calls a loss and its parts."""

    name: str  # as in "the best constant under squared loss"
    total: str  # a node's loss, as in "with SSE 18"
    error: str  # the loss per unit of weight, as in "Mean squared error"
    error_unit: str  # the unit of that; "{response}" stands for the response's name
    value: str  # what a leaf predicts, as in "the mean of its rows"
    residual: str  # the heading of a column of residuals
    why_best: str  # why that value is best; "{size}" stands for "number of rows" or the like
    extra_cost: str = ""  # a formula in {size}, {other} and {value} for predicting another value


class Loss(ABC):
    words: Words
    predicts_classes = False
    lowest_response = -np.inf
    impurity_scale = 1.0  # our loss per unit of scikit-learn's weighted impurity

    def cases(self, data: Dataset) -> Cases:
        return Cases(data.response.values[None], data.weight.values if data.weight else None)

    @abstractmethod
    def summarise(self, cases: Cases, groups: Groups) -> tuple[Summary, Statistics]:
        """Fit a constant to each group. A constant response has a loss of exactly 0."""

    @abstractmethod
    def without(self, fit: Summarised, entries: Ints, owner: Ints) -> Summary:
        """For each entry, its group (`owner`) fitted without it."""

    @abstractmethod
    def sides(self, lines: Lines, terms: Terms, extremes: Extremes | None) -> Sides:
        """Score every cut; with `extremes`, bound what an omission can make of it."""

    @abstractmethod
    def level_keys(
        self, cases: Cases, level: Ints, counts: Floats, omitted: Ints
    ) -> tuple[Floats, Floats]:
        """What each level is ordered by, and what that becomes without each omitted entry.

        `counts` has the rows of each level. The target has one component, which is not negative.
        NaN marks a key that cannot be worked out precisely.
        """

    @abstractmethod
    def row_loss(self, target: Floats, prediction: Floats) -> Floats:
        """The loss per unit of weight. Both arguments have the shape (components, rows)."""

    @abstractmethod
    def slope(self, target: Floats, prediction: Floats) -> Floats:
        """The derivative of `row_loss` in each component of the prediction."""

    def reported_value(self, nodes: Summary, root_value: Floats) -> Floats:
        """What the nodes predict, given the value of each one's root."""
        return nodes.value

    def cp_loss(self, nodes: Summary, root_value: Floats) -> Floats:
        """The loss by which `--cp` prunes."""
        return nodes.loss


class AdditiveLoss(Loss):
    """A loss whose best constant is a weighted mean, so that sums over rows describe a side."""

    @abstractmethod
    def score(self, sums: Sums) -> Floats:
        """What a side saves by predicting its own mean, not its node's. Convex in the sums."""

    @abstractmethod
    def reach(self, gain: Floats, left: Sums, right: Sums, extremes: Extremes) -> Floats:
        """A bound on the square root of each cut's gain after any one omission."""

    def admits(self, sums: Sums) -> Bools | None:
        """Which sides may be children; None for all."""
        return None

    def can_be(self, sums: Sums) -> Bools:
        """Whether some set of rows could have these sums: where `score` is convex."""
        return sums[0] > 0

    def sides(self, lines: Lines, terms: Terms, extremes: Extremes | None) -> Sides:
        assert terms.weight is not None
        left, right = zip(*map(lines.both_sums, (terms.weight, *terms.residuals)), strict=True)
        gain = self.score(left)
        gain += self.score(right)
        valid, admitted = lines.valid(), self.admits(left)
        if admitted is not None:
            admitted &= np.asarray(self.admits(right))
            valid = valid & admitted
        gain *= valid
        reach = self.reach(gain, left, right, extremes) * valid if extremes else None
        return Sides(gain, reach, left, right, admitted)

    def without(self, fit: Summarised, entries: Ints, owner: Ints) -> Summary:
        whole, omitted = fit.summary.take(owner), fit.cases.take(entries)
        weight, mean = omitted.weights(), whole.value.T
        rest = whole.weight - weight
        value = mean - (omitted.target - mean) * ratio(weight, rest)
        # Parting the row from the rest is a split, and leaves only the rest's loss. The residuals
        # give its gain precisely, where a mean that is far from zero has been rounded.
        own, weights = fit.statistics.sums(entries), fit.statistics.weight
        total = whole.weight if weights is None else fit.groups.sum(weights).take(owner)
        gain = self.score(own) + self.score([total - own[0], *(-sums for sums in own[1:])])
        return Summary(whole.rows - 1, rest, value.T, whole.loss - gain)

    def level_keys(
        self, cases: Cases, level: Ints, counts: Floats, omitted: Ints
    ) -> tuple[Floats, Floats]:
        amount = cases.target[0] if cases.weight is None else cases.target[0] * cases.weight
        amounts = np.bincount(level, amount, len(counts))
        weights = counts if cases.weight is None else np.bincount(level, cases.weight, len(counts))
        all_amount, all_weight = amounts[level[omitted]], weights[level[omitted]]
        rest_amount = all_amount - amount[omitted]
        rest_weight = all_weight - cases.take(omitted).weights()
        vague = (rest_weight < CANCELLATION * all_weight) | (
            (rest_amount != 0) & (rest_amount < CANCELLATION * all_amount)
        )
        without = np.where(vague, np.nan, _snap(ratio(rest_amount, rest_weight)))
        return _snap(ratio(amounts, weights)), without


def centre(cases: Cases, groups: Groups) -> tuple[Floats, Floats, Floats]:
    """Each group's weight and mean (components, groups), and each row's distance from the mean."""
    weight = groups.counts.astype(float) if cases.weight is None else groups.sum(cases.weight)

    def mean_of(entries: Floats) -> Array:
        return np.asarray(
            groups.sum(entries if cases.weight is None else entries * cases.weight) / weight
        )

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

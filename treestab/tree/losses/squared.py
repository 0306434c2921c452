"""Squared error, and Gini impurity, which is the squared error of class indicators."""

import numpy as np

from treestab.arrays import Floats, Groups, ratio
from treestab.data.dataset import Dataset
from treestab.tree.lines import Lines
from treestab.tree.losses.base import (
    AdditiveLoss,
    Cases,
    Extremes,
    Sides,
    Statistics,
    Summary,
    Sums,
    Terms,
    Words,
    centre,
)

SKEW = 4  # residuals that reach this many times as far one way get a finer bound


class Squared(AdditiveLoss):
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
        if len(deviations) == 2:  # two classes mirror each other, so one serves for both
            deviations = deviations[1:] * np.sqrt(2)
        residuals = deviations if cases.weight is None else deviations * cases.weight
        loss = groups.sum(residuals * deviations).sum(axis=0)
        return Summary(groups.counts, weight, mean.T, loss), Statistics(cases.weight, residuals)

    def score(self, sums: Sums) -> Floats:
        return ratio(_squared_norm(sums[1:]), sums[0])

    def sides(self, lines: Lines, terms: Terms, extremes: Extremes | None) -> Sides:
        if not terms.fixed_point:
            return super().sides(lines, terms, extremes)
        # The sides' residuals sum to S and -S, so the gain is S^2 W / (W_left W_right).
        spacing = lines.spacing
        left, right, balance = spacing.left, spacing.right, spacing.balance
        if terms.weight:
            left, right = lines.both_sums(terms.weight)
            balance = ratio((left[..., :1] + right[..., :1]) * spacing.allowed, left * right)
        sums = [lines.left_sums(residual) for residual in terms.residuals]
        gain = _squared_norm(sums)
        gain *= balance
        if lines.boundary is not None:
            gain *= lines.boundary
        if not extremes:
            return Sides(gain, None, [left, *sums], [right])
        memo = {} if terms.weight else spacing.memo
        if "lift" not in memo:
            stretch, boost = _lift(left, right, extremes)
            memo["lift"] = stretch, boost * spacing.allowed
        return Sides(gain, _lifted(gain, *memo["lift"]), [left, *sums], [right])

    def reach(self, gain: Floats, left: Sums, right: Sums, extremes: Extremes) -> Floats:
        return _lifted(gain, *_lift(left[0], right[0], extremes))

    def row_loss(self, target: Floats, prediction: Floats) -> Floats:
        return _squared_norm(target - prediction)

    def slope(self, target: Floats, prediction: Floats) -> Floats:
        return 2 * (prediction - target)


class Gini(Squared):
    predicts_classes = True
    words = Words(
        name="Gini impurity",
        total="impurity",
        error="Mean Brier score",
        error_unit="squared shares",
        value="class shares",
        residual="1 - own share",
        why_best="The class shares are the best constant under Gini impurity, which is the "
        "squared error of predicting each row's class by them.",
    )

    def cases(self, data: Dataset) -> Cases:
        classes = np.arange(len(data.response.levels))[:, None]
        return super().cases(data)._replace(target=(data.response.values == classes).astype(float))

    def cp_loss(self, nodes: Summary, root_value: Floats) -> Floats:
        """rpart prunes a classification tree by the weight that it misclassifies."""
        return np.asarray(nodes.weight * (1 - nodes.value.max(axis=1)))


def _squared_norm(components: Sums) -> Floats:
    total = np.square(components[0])
    for component in components[1:]:
        total += np.square(component)
    return total


def _lift(left: Floats, right: Floats, extremes: Extremes) -> tuple[Floats, Floats]:
    """The terms of `sqrt(new gain) <= sqrt(gain) * stretch + boost`.

    Omitting a row of weight w and residual r from a side of weight W takes a root gain g to at
    most (g sqrt(W) + |r|) / sqrt(W - w), which is largest on the lighter side.
    """
    lighter = np.minimum(left, right)
    rest = np.maximum(lighter - extremes.heaviest, extremes.lightest)
    stretch, root = np.sqrt(1 + extremes.heaviest / rest), np.sqrt(rest)
    if (extremes.pull <= SKEW * extremes.heaviest * extremes.spans.min(axis=0)).all():
        return stretch, extremes.pull / root
    # With huge claims the direction matters. The lighter side gains a lead in one direction when
    # it loses a row that pulls the other way, or (a little) when the heavier side loses one that
    # pulls this way; and its mean can never pass the node's furthest response.
    heavier = np.maximum(np.maximum(left, right) - extremes.heaviest, extremes.lightest)
    leverage = np.sqrt(np.maximum(lighter, 0) / heavier)
    root_whole = np.sqrt(np.maximum(left + right - extremes.heaviest, extremes.lightest))
    boosts = []
    for along, against, span in zip(
        extremes.pulls, extremes.pulls[::-1], extremes.spans, strict=True
    ):
        boost = np.maximum(against / root, along * leverage / root_whole)
        cap = (span + along / root_whole**2) * leverage * np.sqrt(left + right)
        boosts.append(np.minimum(boost, cap))
    return stretch, np.maximum(*boosts)


def _lifted(gain: Floats, stretch: Floats, boost: Floats) -> Floats:
    reach = np.sqrt(gain)
    reach *= stretch
    reach += boost
    return reach

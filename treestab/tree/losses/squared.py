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
    centre,
)


class Squared(AdditiveLoss):
    name = "squared"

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
        if terms.weight is not None:
            return super().sides(lines, terms, extremes)
        # The sides' residuals sum to S and -S, so the gain is S^2 n / (n_left n_right).
        spacing = lines.spacing
        sums = [lines.left_sums(residual) for residual in terms.residuals]
        gain = _squared_norm(sums)
        gain *= spacing.balance
        if lines.boundary is not None:
            gain *= lines.boundary
        reach = None
        if extremes:
            if "lift" not in spacing.memo:
                stretch, boost = _lift(np.minimum(spacing.left, spacing.right), extremes)
                spacing.memo["lift"] = stretch, boost * spacing.allowed
            reach = _lifted(gain, *spacing.memo["lift"])
        return Sides(gain, reach, [spacing.left, *sums], [spacing.right])

    def reach(self, gain: Floats, left: Sums, right: Sums, extremes: Extremes) -> Floats:
        return _lifted(gain, *_lift(np.minimum(left[0], right[0]), extremes))

    def row_loss(self, target: Floats, prediction: Floats) -> Floats:
        return _squared_norm(target - prediction)

    def slope(self, target: Floats, prediction: Floats) -> Floats:
        return 2 * (prediction - target)


class Gini(Squared):
    name = "gini"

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


def _lift(lighter: Floats, extremes: Extremes) -> tuple[Floats, Floats]:
    """The terms of `sqrt(new gain) <= sqrt(gain) * stretch + boost`.

    Omitting a row of weight w and residual r from a side of weight W takes a root gain g to at
    most (g sqrt(W) + |r|) / sqrt(W - w), which is largest on the lighter side.
    """
    rest = np.maximum(lighter - extremes.heaviest, extremes.lightest)
    return np.sqrt(1 + extremes.heaviest / rest), extremes.pull / np.sqrt(rest)


def _lifted(gain: Floats, stretch: Floats, boost: Floats) -> Floats:
    reach = np.sqrt(gain)
    reach *= stretch
    reach += boost
    return reach

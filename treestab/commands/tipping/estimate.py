"""Every row's tipping distance, roughly, for a loss that has sums but no closed form.

Adding a given amount to any one row changes each candidate in one of only two ways: as a row on
its left, or on its right. So one pass along each ordering tries that amount for all rows at once.
"""

import numpy as np

from treestab.arrays import Bools, Floats, ratio
from treestab.commands.tipping.field import (
    WEIGHT,
    CategoricalOrdering,
    Field,
    NumericOrdering,
    Partitions,
    own_best,
)
from treestab.commands.tipping.probe import Probe
from treestab.tree.losses.mean import MeanLoss
from treestab.work import in_parallel

MOST_LEVELS = 1000  # a column with more is left out, since each level has candidates of its own


def estimated_distances(probe: Probe, loss: MeanLoss, steps: Floats, room: Floats) -> Floats:
    """For each row; infinite where no step tips. `room` is (2, rows): downwards, then upwards."""
    field, data = Field(probe), probe.fitted.data
    orderings = probe.fitted.training.orderings
    numeric = [
        NumericOrdering(field, ordering)
        for ordering in np.flatnonzero(~orderings.is_categorical).tolist()
    ]
    few_levels = np.flatnonzero(orderings.is_categorical & (orderings.size <= MOST_LEVELS)).tolist()
    categorical = [
        _LevelCuts(CategoricalOrdering(field, ordering), probe) for ordering in few_levels
    ]

    def gains(cuts: Partitions, on_left: Bools | bool, amount: float) -> Floats:
        weight, residual = cuts.left_sums()
        left = [weight, residual + amount * on_left]
        return loss.score(left) + loss.score([field.total[WEIGHT] - weight, amount - left[1]])

    def lead(amount: float) -> Floats:
        """For each row, the best target's root gain less the best other's."""
        best = np.zeros((2, len(probe)))
        for ordering in numeric:
            right, left = (gains(ordering.cuts, side, amount) for side in (False, True))
            for kind, chosen in zip(best, (ordering.is_target, ~ordering.is_target), strict=True):
                np.maximum(
                    kind,
                    own_best(np.maximum, right * chosen, left * chosen, 0)[ordering.first_cut],
                    out=kind,
                )
        for levels in categorical:
            gain = gains(levels.cuts, levels.on_left, amount) * levels.cuts.allowed
            for kind, chosen in zip(best, (levels.is_target, ~levels.is_target), strict=True):
                np.maximum(kind, levels.best_for_rows(gain * chosen), out=kind)
        return np.asarray(np.sqrt(best[0]) - np.sqrt(best[1]))

    weight = data.weight.values if data.weight else np.ones(len(probe))
    amounts, unrevised = steps * np.median(weight), lead(0)

    def first_crossing(direction: int) -> Floats:
        found, near, before = np.full(len(weight), np.inf), 0.0, unrevised
        for far in amounts[amounts <= 2 * (room[int(direction > 0)] * weight).max()]:
            after = lead(direction * far)
            crosses = np.isinf(found) & (after > 0)
            found[crosses] = (near + (far - near) * ratio(-before, after - before))[crosses]
            near, before = far, after
        found /= weight
        return np.where(found <= room[int(direction > 0)], found, np.inf)

    return np.asarray(np.minimum(*in_parallel(first_crossing, (-1, 1))))


class _LevelCuts:
    """For each level in turn, the cuts that it may meet as it moves through the order."""

    def __init__(self, ordering: CategoricalOrdering, probe: Probe) -> None:
        self._level = ordering.level
        cuts, on_left = zip(*map(ordering.partitions, range(len(ordering.means))), strict=True)
        self.cuts, self.on_left = Partitions.concat(cuts), np.concatenate(on_left)
        self.is_target = probe.is_target(self.cuts.moved, ordering.ordering)

    def best_for_rows(self, gain: Floats) -> Floats:
        by_level = gain.reshape(self._level.max() + 1, -1)
        return np.asarray(by_level.max(axis=1, initial=0)[self._level])

"""Sums over a node's rows, less those of one group at a time."""

from collections.abc import Callable
from functools import cache
from itertools import product

import numpy as np

from treestab.arrays import Bools, Floats, Ints, by_bin, ratio
from treestab.tree.losses.base import Cases, Summary
from treestab.tree.losses.mean import MeanLoss
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier

MOST_CLASSES_TO_BOUND = 4  # the work doubles with each


def on_each_side(per_bin: Floats) -> Floats:
    """The sums left and right of each cut between bins: from (..., bins) to (2, ..., bins - 1)."""
    sides = np.empty((2, *per_bin[..., 1:].shape))
    np.cumsum(per_bin[..., :-1], axis=-1, out=sides[0])
    np.cumsum(per_bin[..., :0:-1], axis=-1, out=sides[1, ..., ::-1])
    return sides


def all_but_each(per_group: Floats) -> Floats:
    """The sum of the other groups (values, groups). Subtracting would not leave an exact 0."""
    others, (before, after) = np.zeros(per_group.shape), on_each_side(per_group)
    others[:, 1:] += before
    others[:, :-1] += after
    return others


def summary_without_each(node: Frontier, groups: RowSets) -> tuple[Summary, Bools]:
    """One node fitted without each group of its entries, and whether that is precise."""
    loss, (target, _), weights = node.training.loss.by_sums, node.cases, node.cases.weights()
    assert loss

    def rest_of(per_entry: Floats) -> Floats:
        return all_but_each(groups.sum(per_entry.take(groups.rows, axis=1)))

    sums = np.array(node.statistics.sums(np.arange(len(weights))))
    # A set's loss is what fitting each of its rows alone would save.
    weight, alone = rest_of(np.array([weights, loss.score(sums)]))
    lowest = target.min(axis=1, keepdims=True)
    value = lowest + ratio(rest_of((target - lowest) * weights), weight)
    rest = Summary(len(weights) - groups.counts, weight, value.T, alone - loss.score(rest_of(sums)))
    return rest, ~node.is_dominated(np.zeros(len(groups), dtype=np.intp), rest)


class Envelope:
    """A bound on the scores of a cut's sides, whichever of some groups is omitted.

    Each row is a mixture of a few *extremes*: the lowest and the highest response, or the classes.
    A side loses at most the largest amount of each extreme that a group holds, so its sums stay in
    a box. The score is convex, so it is highest at a corner.
    """

    def __init__(self, loss: MeanLoss, cases: Cases, sums: Floats, groups: RowSets) -> None:
        shares, weights = cases.target, cases.weights()
        if len(shares) == 1:
            above = shares[0] - shares.min()
            shares = ratio(np.array([shares.max() - shares[0], above]), above.max())
        shares = shares[shares.any(axis=1)]
        examples = shares.argmax(axis=1)
        self._loss = loss
        self._amounts = shares * weights  # (extremes, entries)
        self._unit_sums = sums[:, examples] / weights[examples]  # (sums, extremes)
        # A little more, so that rounding leaves nothing of an amount that has all gone.
        self._held = groups.sum(self._amounts[:, groups.rows]) * (1 + 1e-9)  # (extremes, groups)

    def along(self, value: Ints, values: int) -> Callable[[Ints, Ints], Floats]:
        """For one ordering, a function from groups and cuts to each cut's bound."""
        on_sides = cache(lambda: on_each_side(by_bin(self._amounts, value, values)))

        def most_score(groups: Ints, cuts: Ints) -> Floats:
            """By cut: the most that its two sides can score together."""
            if len(self._amounts) > MOST_CLASSES_TO_BOUND:
                return np.full(len(cuts), np.inf)
            sides, most = on_sides()[..., cuts], np.full((2, len(cuts)), -np.inf)
            for corner in product(*((0, held) for held in self._held[:, groups].max(axis=1))):
                sums = self._unit_sums @ np.maximum(sides - np.array(corner)[:, None], 0)
                np.maximum(most, self._loss.score(sums.swapaxes(0, 1)), out=most)
            return np.asarray(most.sum(axis=0))

        return most_score

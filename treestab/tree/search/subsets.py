"""Every division of a node's levels in two, for three or more classes."""

import numpy as np

from treestab.arrays import Array, Floats, Ints
from treestab.tree.orderings import EXHAUSTIVE_LEVELS
from treestab.tree.scans import RowCounts, Scans, Slots, Term
from treestab.tree.search.batch import Batch


class SubsetScans(Scans):
    """Bit i of a slot's number says whether the node's level i, by name, goes left.

    The last level stays on the right, so each division appears once. A node with more than
    EXHAUSTIVE_LEVELS has no valid slot.
    """

    def __init__(self, batch: Batch, orderings: Ints) -> None:
        size, self._orders = batch.training.orderings.size[orderings], batch.training.orders
        self._histogram = batch.histogram(orderings)
        is_level = np.arange(self._histogram.shape[-1]) <= size[..., None] + 1  # not the padding
        is_present = is_level & (self._histogram.counts > 0)
        levels = is_present.sum(axis=-1, keepdims=True)
        levels[levels > EXHAUSTIVE_LEVELS] = 1
        most = int(levels.max())
        # Each node's levels, and then codes that stand in where it has fewer than others.
        self._codes = np.argsort(~is_present, axis=-1, kind="stable")[..., :most]
        self._is_own = np.arange(most) < levels

        self.shape = (*is_present.shape[:2], 1 << most - 1)
        rows_left = _subset_sums(self._own(self._histogram.counts))
        self.rows = RowCounts(rows_left, batch.sizes, batch.training.model.min_leaf)
        self.is_boundary = np.arange(self.shape[-1]) < 1 << levels - 1

    def _own(self, by_code: Floats) -> Floats:
        """From sums by code, to sums for just the levels that each node has."""
        return np.where(self._is_own, np.take_along_axis(by_code, self._codes, axis=-1), 0)

    def arrange(self, per_row: Array) -> Floats:
        """Here, the sum of each of a node's levels."""
        return self._own(self._histogram.sums(per_row))

    def left_sums(self, term: Term) -> Floats:
        return _subset_sums(self.arrange(term.values))

    def both_sums(self, term: Term) -> tuple[Floats, Floats]:
        by_level = self.arrange(term.values)
        left = _subset_sums(by_level)
        return left, left[..., ::-1] + by_level[..., -1:]  # reversed, a slot has the other levels

    def code_at(self, cuts: Slots, ranks: Ints) -> Ints:
        """Every row on the left has the place 1, and every other the place 2."""
        return np.where(ranks < self.pick(self.rows.left, cuts), 1, 2).astype(np.int32)

    def keep(self, cuts: Slots) -> Ints:
        """Store those places for each cut, and return what a rule needs to find them."""
        scan = cuts.ordering, cuts.node
        goes_left = cuts.slot[:, None] >> np.arange(self._codes.shape[-1]) & 1
        places = np.zeros((len(cuts.slot), self._histogram.shape[-1]), dtype=np.uint8)
        np.put_along_axis(places, self._codes[scan], (2 - goes_left) * self._is_own[scan], axis=-1)
        return self._orders.add(places)


def _subset_sums(by_level: Floats) -> Floats:
    """The sum over each subset of all the levels but the last."""
    sums = np.zeros((*by_level.shape[:-1], 1 << by_level.shape[-1] - 1))
    for level in range(by_level.shape[-1] - 1):
        count = 1 << level
        np.add(sums[..., :count], by_level[..., level, None], out=sums[..., count : 2 * count])
    return sums

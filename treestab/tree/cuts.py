"""Candidate splits, as cuts across the orderings of training rows."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np

from treestab.arrays import Array, Bools, Columnar, Floats, Groups, Ints, distinct
from treestab.tree.rules import LEFT, NONE, RIGHT, UNSEEN, Rules, midpoint
from treestab.tree.sets import RowSets
from treestab.tree.training import Training

Spread = Callable[[Array], Array]  # from a value per cut to a value per row


@dataclass(frozen=True, eq=False)
class Cuts(Columnar):
    """A row's *place* is its code in a numeric ordering, or its level's place in the node's order."""

    node: Ints
    ordering: Ints
    count: Ints  # rows on the left
    gain: Floats
    reach: Floats  # see Sides.reach
    # The places of the two rows on each side of the cut; NONE where a side has only one.
    before: Ints
    low: Ints
    high: Ints
    after: Ints
    missing: Ints  # rows of the node with no value, counted up to 2
    order: Ints  # as in Rules
    moved: Ints
    left: Floats  # (cuts, sums), for an additive loss
    right: Floats

    @classmethod
    def none(cls, sums: int) -> "Cuts":
        whole, real, block = np.zeros(0, dtype=np.intp), np.zeros(0), np.zeros((0, sums))
        others: dict[str, Array] = {"gain": real, "reach": real, "left": block, "right": block}
        return cls(*(others.get(field.name, whole) for field in fields(cls)))

    def locate(self, training: Training, rows: Ints, spread: Spread) -> tuple[Ints, Bools]:
        """Each row's place in its cut's ordering, and whether it goes left."""
        orderings = training.orderings
        at = spread(orderings.offset(self.ordering)) + rows
        places = codes = orderings.codes.take(at, mode="wrap").view(np.int32)
        if (self.order != NONE).any():
            order = spread(self.order)
            ordered = training.orders.places.take(order + codes, mode="clip")
            places = np.where(order != NONE, ordered, codes)
        goes_left = places <= spread(self.low)
        if (self.moved != NONE).any():
            goes_left ^= codes == spread(self.moved)
        return places, goes_left

    def locate_at(self, training: Training, rows: Ints, cut: Ints) -> tuple[Ints, Bools]:
        """The same for rows paired with chosen cuts, or all set against one."""
        return self.locate(training, rows, lambda per_cut: per_cut.take(cut))

    def divide(self, training: Training, sets: RowSets) -> RowSets:
        """The left child of every cut, then the right child of every cut."""
        parents = sets if np.array_equal(self.node, np.arange(len(sets))) else sets.take(self.node)
        return parents.divide(self.locate(training, parents.rows, parents.spread)[1])

    def first_of_each_node(self, training: Training) -> Ints:
        """For each node here, the cut that would win if they were all tied."""
        order = np.lexsort([training.orderings.precedence(self.ordering, self.low), self.node])
        return np.asarray(order[Groups.of_equal(self.node[order]).starts])

    def rules(self, training: Training) -> Rules:
        orderings = training.orderings
        column = orderings.column[self.ordering]
        below, above = np.empty(len(self)), np.empty(len(self))
        for index in column[distinct(column)[0]]:
            here = np.flatnonzero(column == index)
            below[here] = orderings.values[index].of(self.low[here])
            above[here] = orderings.values[index].of(self.high[here])
        threshold = midpoint(below, above, training.model.upper_takes_equal)
        if training.model.upper_takes_equal:
            # An ordered level on the threshold goes with the lower ones, unlike a number.
            threshold = np.where(
                orderings.ordered[self.ordering], np.floor(threshold) + 0.5, threshold
            )
        side = np.where(orderings.missing_first[self.ordering], LEFT, RIGHT)
        return Rules(
            column=column,
            threshold=np.where(self.order == NONE, threshold, self.low),
            below=below,
            above=above,
            missing=np.where(self.missing > 0, side, UNSEEN).astype(np.int8),
            order=self.order,
            moved=self.moved,
            lost=np.full(len(self), NONE, dtype=np.int32),
        )

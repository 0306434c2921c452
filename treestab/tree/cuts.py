"""Candidate splits, as cuts across the orderings of training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields

import numpy as np

from treestab.arrays import Array, Bools, Columnar, Floats, Groups, Ints, distinct
from treestab.tree.rules import BY_SIZE, LEFT, NONE, RIGHT, UNSEEN, Rules, if_any, route
from treestab.tree.sets import RowSets
from treestab.tree.thresholds import threshold_between
from treestab.tree.training import Frontier, Training

Spread = Callable[[Array], Array]  # from a value for each cut to a value for each row


@dataclass(frozen=True, eq=False)
class Cuts(Columnar):
    """A row's *place* is its code in a numeric ordering, or its level's place in `order`."""

    node: Ints  # in the frontier
    ordering: Ints
    position: Ints  # rises along the ordering; the lower wins a tie
    rows_left: Ints
    gain: Floats
    bound: Floats  # on the gain after any one omission, where that was asked for
    # The places of the last two rows on the left and the first two on the right, or NONE.
    before: Ints
    low: Ints
    high: Ints
    after: Ints
    missing_rows: Ints  # rows of the node with no value, counted up to 2
    order: Ints  # as in Rules
    moved: Ints
    left: Floats  # (cuts, sums): each side's weight, and any terms that the loss sums
    right: Floats

    @classmethod
    def joined(cls, frontier: Frontier, parts: Sequence[Cuts]) -> Cuts:
        """`concat`, which also takes no parts at all."""
        if parts:
            return cls.concat(parts)
        sums = 1 + len(frontier.statistics.terms) if frontier.training.loss.by_sums else 1
        real, sides = np.zeros(0), np.zeros((0, sums))
        others: dict[str, Array] = {"gain": real, "bound": real, "left": sides, "right": sides}
        return cls(*(others.get(field.name, np.zeros(0, dtype=np.intp)) for field in fields(cls)))

    def locate(self, training: Training, rows: Ints, spread: Spread) -> tuple[Ints, Bools]:
        """Each row's place in its cut's ordering, and whether it goes left."""
        orderings = training.orderings
        cells = spread(orderings.offset(self.ordering)) + rows
        codes = orderings.codes.take(cells, mode="wrap").view(np.int32)
        order, moved = if_any(self.order, spread), if_any(self.moved, spread)
        places, goes_left = route(codes, spread(self.low), order, moved, training.orders)
        if order is not None and orderings.skips_gaps.any():
            goes_left &= (order == NONE) | (places > 0)  # a gap goes right, as a number's does
        return places, goes_left

    def locate_at(self, training: Training, rows: Ints, cut: Ints) -> tuple[Ints, Bools]:
        """The same for rows paired with chosen cuts, or all set against one."""
        return self.locate(training, rows, lambda per_cut: per_cut.take(cut))

    def divide(self, training: Training, sets: RowSets) -> RowSets:
        """The left child of every cut, then the right child of every cut."""
        parents = sets.some(self.node)
        return parents.divide(self.locate(training, parents.rows, parents.spread)[1])

    def precedence(self, frontier: Frontier) -> Ints:
        """A key that is lowest for the cut that wins a tie in its node."""
        training = frontier.training
        if training.followed is None or frontier.counterparts is None:
            return training.orderings.precedence(self.ordering, self.position)
        return training.followed.precedence(
            training.orderings, frontier.counterparts[self.node], self.ordering, self.position
        )

    def first_of_each_node(self, frontier: Frontier) -> Ints:
        """For each node here, the cut that would win if they were all tied."""
        order = np.lexsort([self.precedence(frontier), self.node])
        return np.asarray(order[Groups.of_equal(self.node[order]).starts])

    def rules(self, training: Training) -> Rules:
        """The same splits in terms of values, for rows that need not have been seen."""
        orderings, model = training.orderings, training.model
        column = orderings.column[self.ordering]
        below, above = np.empty(len(self)), np.empty(len(self))
        for index in column[distinct(column)[0]]:
            here = np.flatnonzero(column == index)
            below[here] = orderings.values[index].of(self.low[here])
            above[here] = orderings.values[index].of(self.high[here])
        threshold = threshold_between(below, above, model)
        if model.upper_takes_equal:
            # An ordered level on the threshold goes with the lower ones, unlike a number.
            is_ordinal = orderings.is_ordinal[self.ordering]
            threshold = np.where(is_ordinal, np.floor(threshold) + 0.5, threshold)
        side = np.where(orderings.missing_first[self.ordering], LEFT, RIGHT)
        places_gaps = (self.missing_rows > 0) & ~orderings.skips_gaps[self.ordering]
        return Rules(
            column=column,
            threshold=np.where(self.order == NONE, threshold, self.low),
            below=below,
            above=above,
            missing=np.where(places_gaps, side, UNSEEN).astype(np.int8),
            unseen=np.full(len(self), BY_SIZE, dtype=np.int8),
            order=self.order,
            moved=self.moved,
            lost=np.full(len(self), NONE, dtype=np.int32),
        )

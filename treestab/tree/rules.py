"""Splits in the form that routes any row, seen in training or not."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np

from treestab.arrays import Array, Bools, Columnar, Floats, Ints
from treestab.data.dataset import Column, Dataset, Records

# Where a rule sends a row: to a child, nowhere that it knows of, or no further than its node.
LEFT, RIGHT, UNSEEN, STAYS = range(4)
BY_SIZE = 4  # to the child with more rows
NONE = -1  # no node, rule, level or order


class LevelOrders:
    """Orders of a column's levels, stored end to end for rules to point into.

    `places[order + code]` is the level's place in that order, from 1, or 0 if the node had none.
    """

    def __init__(self) -> None:
        self.places: Ints = np.zeros(1024, dtype=np.uint8)
        self._used = 0
        self._lock = Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return LevelOrders, (), {"places": self.places[: self._used + 1], "_used": self._used}

    def add(self, places: Ints) -> Ints:
        """Keep each row of `places`, and return where each starts."""
        kind = np.promote_types(self.places.dtype, np.min_scalar_type(int(places.max(initial=0))))
        with self._lock:
            start, self._used = self._used, self._used + places.size
            if self._used > len(self.places) or kind > self.places.dtype:
                grown = np.zeros(2 * self._used, dtype=np.promote_types(kind, self.places.dtype))
                grown[:start] = self.places[:start]
                self.places = grown
            self.places[start : self._used] = places.ravel()
        return np.asarray(start + np.arange(len(places)) * places.shape[1])

    def copy_from(self, other: LevelOrders, orders: Ints, codes: int) -> Ints:
        """Keep some of another's orders, which may repeat, and return where each now starts."""
        starts, which = np.unique(orders, return_inverse=True)
        places = [other.places[start : start + codes] for start in starts.tolist()]
        return self.add(np.array(places))[which]

    def extend(self, other: LevelOrders) -> int:
        """Keep all of another's orders, and return how far they have moved."""
        return int(self.add(other.places[None, : other._used])[0])


class Predictors:
    """The predictors of some rows as one matrix (columns, rows), with each level as its code."""

    def __init__(self, columns: Sequence[Column], rows: int, for_fitting: bool = False) -> None:
        self.rows, self.for_fitting = rows, for_fitting  # rpart routes new rows a little otherwise
        self.cells = np.empty((len(columns), rows))
        for cells, column in zip(self.cells, columns, strict=True):
            cells[:] = column.values
            if column.kind == "categorical":
                cells[np.isnan(cells)] = len(column.levels)
                cells += 1  # so that a level that no fit has seen, -1, has the code 0

    @classmethod
    def of(cls, records: Records) -> Predictors:
        return cls(records.predictors, len(records), isinstance(records, Dataset))

    def take(self, rows: Ints) -> Predictors:
        """The same for some of the rows."""
        some = copy.copy(self)
        some.rows, some.cells = len(rows), self.cells.take(rows, axis=1)
        return some


def route(
    cells: Array, threshold: Array, order: Ints | None, moved: Ints | None, orders: LevelOrders
) -> tuple[Array, Bools]:
    """The one router. All arguments but the last broadcast to the rows, or are None for NONE.

    Returns each row's *place*, and whether that is at most the threshold. A number is its own
    place, and a level's is its place in the order, where 0 means that the node never saw it.
    """
    if order is None:
        return cells, cells <= threshold
    if (order != NONE).all():
        places = orders.places.take(order + cells.astype(np.intp), mode="clip").astype(cells.dtype)
    else:
        order = np.broadcast_to(order, cells.shape)
        places, levels = cells.copy(), np.flatnonzero(order != NONE)
        at = order.take(levels) + cells.take(levels).astype(np.intp)
        places[levels] = orders.places.take(at, mode="clip")
    goes_left = places <= threshold
    return places, goes_left if moved is None else goes_left ^ ((cells == moved) & (moved != NONE))


def if_any(links: Ints, spread: Callable[[Array], Array]) -> Ints | None:
    """`spread(links)`, or None if they are all NONE, which spares `route` some work."""
    return spread(links) if (links != NONE).any() else None


@dataclass(frozen=True, eq=False)
class Rules(Columnar):
    """A numeric rule has a threshold; a categorical one has a place in an order of levels."""

    column: Ints
    threshold: Floats  # infinite for present against missing
    below: Floats  # the node's values on either side of the threshold
    above: Floats
    missing: Ints  # LEFT, RIGHT or UNSEEN; numeric rules only
    unseen: Ints  # where a row goes that the rule cannot place: BY_SIZE, LEFT, RIGHT or STAYS
    order: Ints  # into LevelOrders, or NONE
    moved: Ints  # the code of a level that goes against its place in the order, or NONE
    lost: Ints  # the code of a level that is in the order but not in the node, or NONE

    def send(
        self, rule: Ints, cells: Floats, orders: LevelOrders, upper_takes_equal: bool
    ) -> tuple[Bools, Ints]:
        """For pairs of a rule and a cell: whether each goes left, and the pairs left undecided.

        A single rule stands for all the pairs.
        """

        def spread(per_rule: Array) -> Array:
            return per_rule.take(rule)

        order, threshold = if_any(self.order, spread), spread(self.threshold)
        places, goes_left = route(cells, threshold, order, if_any(self.moved, spread), orders)
        if upper_takes_equal:
            goes_left &= (cells != threshold) | (False if order is None else order != NONE)
        gaps = np.flatnonzero(np.isnan(cells))
        side = self.missing[np.broadcast_to(rule, cells.shape)[gaps]]
        goes_left[gaps] = side == LEFT
        undecided = gaps[side == UNSEEN]
        if order is not None:
            is_unseen = places == 0
            if (lost := if_any(self.lost, spread)) is not None:
                is_unseen |= cells == lost
            undecided = np.append(undecided, np.flatnonzero(is_unseen & (order != NONE)))
        return goes_left, undecided

    def side_of_levels(self, orders: LevelOrders, rule: Ints, codes: Ints) -> Ints:
        """LEFT, RIGHT or UNSEEN for each code, under one categorical rule or one for each."""
        rules = np.broadcast_to(rule, codes.shape)
        goes_left, undecided = self.send(rules, codes.astype(float), orders, False)
        sides = np.where(goes_left, LEFT, RIGHT)
        sides[undecided] = UNSEEN
        return sides


@dataclass(frozen=True, eq=False)
class Surrogates:
    """The rules on other columns that place a row when a split's own rule cannot."""

    rules: Rules
    of_rule: Ints  # by surrogate: the split's rule, rising, with each split's best first
    is_reversed: Bools  # by surrogate: whether its left is the split's right
    agreement: Floats  # by surrogate: the share of the weight that it sends the split's way
    majority: Ints  # by split's rule: where the fit sent rows that no rule placed; perhaps STAYS

    @classmethod
    def concat(cls, parts: Sequence[Surrogates]) -> Surrogates:
        """Of rules that are concatenated in the same order."""
        offsets = np.cumsum([0, *(len(part.majority) for part in parts)])
        return cls(
            Rules.concat([part.rules for part in parts]),
            np.concatenate([part.of_rule + at for part, at in zip(parts, offsets, strict=False)]),
            np.concatenate([part.is_reversed for part in parts]),
            np.concatenate([part.agreement for part in parts]),
            np.concatenate([part.majority for part in parts]),
        )

    def of(self, rule: Ints) -> tuple[Ints, Ints]:
        """Where each rule's surrogates start, and end."""
        return np.searchsorted(self.of_rule, rule), np.searchsorted(self.of_rule, rule, "right")

    def sides(self, rule: Ints, predictors: Predictors, rows: Ints, orders: LevelOrders) -> Ints:
        """For pairs of a split's rule and a row: the first surrogate's side, or UNSEEN."""
        sides, (surrogate, end) = np.full(len(rows), UNSEEN), self.of(rule)
        while len(asked := np.flatnonzero((sides == UNSEEN) & (surrogate < end))):
            tried = surrogate[asked]
            cells = predictors.cells[self.rules.column[tried], rows[asked]]
            goes_left, undecided = self.rules.send(tried, cells, orders, True)
            sides[asked] = np.where(goes_left != self.is_reversed[tried], LEFT, RIGHT)
            sides[asked[undecided]] = UNSEEN
            surrogate = surrogate + 1
        return sides


def renumber(links: Ints, offset: int) -> None:
    """Shift links, in place, to where their table now starts in a longer one. NONE stays."""
    links[links != NONE] += offset

"""Splits in the form that routes any row, seen in training or not."""

from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np

from treestab.arrays import Columnar, Floats, Ints

LEFT, RIGHT, UNSEEN = 0, 1, 2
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
        kind = np.promote_types(self.places.dtype, np.min_scalar_type(places.shape[1]))
        with self._lock:
            start, self._used = self._used, self._used + places.size
            if self._used > len(self.places) or kind > self.places.dtype:
                grown = np.zeros(2 * self._used, dtype=np.promote_types(kind, self.places.dtype))
                grown[:start] = self.places[:start]
                self.places = grown
            self.places[start : self._used] = places.ravel()
        return np.asarray(start + np.arange(len(places)) * places.shape[1])


@dataclass(frozen=True, eq=False)
class Rules(Columnar):
    """A numeric rule has a threshold; a categorical one has a place in an order of levels."""

    column: Ints
    threshold: Floats  # infinite for present against missing
    below: Floats  # the node's values on either side of the threshold
    above: Floats
    missing: Ints  # LEFT, RIGHT or UNSEEN; numeric rules only
    order: Ints  # into LevelOrders, or NONE
    moved: Ints  # the code of a level that goes against its place in the order, or NONE
    lost: Ints  # the code of a level that is in the order but not in the node, or NONE

    def side_of_levels(self, orders: LevelOrders, rule: Ints, codes: Ints) -> Ints:
        place = orders.places[self.order[rule] + codes]
        goes_right = (place > self.threshold[rule]) ^ (codes == self.moved[rule])
        return np.where((place == 0) | (codes == self.lost[rule]), UNSEEN, goes_right)


def renumber(links: Ints, offset: int) -> None:
    """Shift links, in place, to where their table now starts in a longer one. NONE stays."""
    links[links != NONE] += offset


def midpoint(below: Floats, above: Floats, upper_takes_equal: bool) -> Floats:
    """A threshold that parts the two values, even if they are adjacent doubles."""
    middle = below / 2 + above / 2
    if upper_takes_equal:
        return np.where(middle > below, middle, above)
    return np.where((middle < above) | np.isinf(above), np.maximum(middle, below), below)

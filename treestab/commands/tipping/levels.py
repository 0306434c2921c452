"""The cuts that a level meets as a revision carries it through its node's order."""

from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Floats, Ints, prefix_sums
from treestab.tree.search import candidates_of
from treestab.tree.training import Frontier


class Met(NamedTuple):
    """By cut. Sums have the shape (terms, cuts)."""

    left: Floats
    right: Floats
    place: Ints  # of the revised level, in the order as it stands
    position: Ints  # how many levels are on the left
    is_on_left: Bools  # whether the revised level is
    crossing: Floats  # the amount that, added to the level's residuals, puts it level with the cut

    def while_valid(self, direction: int) -> tuple[Floats, Floats]:
        """From when until when each is a cut of the order, as an amount is added one way."""
        crossing, ends_there = direction * self.crossing, self.is_on_left == (direction > 0)
        start = np.where(ends_there, 0, np.maximum(crossing, 0))
        return start, np.where(ends_there, crossing, np.inf)


class Levels:
    """One categorical ordering of a frontier's only node.

    `terms` (terms, rows) are to be summed. They begin with the loss's weight and residual.
    """

    def __init__(self, frontier: Frontier, ordering: int, terms: Floats) -> None:
        self.ordering, self._order = ordering, candidates_of(frontier, 0, ordering).level_order()
        self.place_of_row = self._order.places_of_rows()[0, 0].astype(np.intp)  # from 1
        self._by_code = np.array([self._order.histogram.sums(term[None]) for term in terms])
        self._codes = self._order.codes_in_order[0, 0, : self.place_of_row.max()]
        self.sums = self._by_code[:, 0, 0, self._codes]  # (terms, levels in order)
        keys, means = self._order.keys[0, 0, self._codes], self.sums[1] / self.sums[0]
        self.means = means[np.searchsorted(keys, keys)]  # levels that tie have one mean

    def __len__(self) -> int:
        return len(self._codes)

    def cuts(self) -> tuple[Floats, Floats]:
        """The sums on the left and the right of each cut of the order as it stands."""
        left, right = prefix_sums(self.sums)
        return left[:, 1:-1], right[:, 1:-1]

    def met_by(self, places: Ints) -> Met:
        """For each of these levels, every cut as it stands, and again once it has crossed."""
        positions = np.arange(1, len(self))
        place, position = places.repeat(len(positions)), np.tile(positions, len(places))
        before = [side[:, position - 1] for side in self.cuts()]
        after = self._order.passing(self._by_code, self._codes[place - 1], position).sides()
        # The level crosses a cut when it passes the level on the cut's far side.
        is_on_left = place <= position
        neighbour = self.means[position - 1 + is_on_left]
        crossing = (neighbour - self.means[place - 1]) * self.sums[0, place - 1]
        left, right = (np.hstack(sides) for sides in zip(before, after, strict=True))
        sides = np.append(is_on_left, ~is_on_left)
        return Met(
            left, right, np.tile(place, 2), np.tile(position, 2), sides, np.tile(crossing, 2)
        )

"""Every candidate's gain as a function of one row's response, for losses with no closed form.

A revision changes a candidate in one of two ways, by the side that holds the row. So the unit here
is a *side*: one side of one candidate, which holds the rows in a range of places along an ordering.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from treestab.arrays import Bools, Columnar, Floats, Ints
from treestab.commands.tipping.probe import Probe
from treestab.commands.tipping.trace import Trials
from treestab.tree.search import Candidates

PAIRS_AT_ONCE = 1 << 20
NO_LIMIT = np.iinfo(np.int32).max


@dataclass(frozen=True, eq=False)
class Sides(Columnar):
    """One entry for each side of each candidate."""

    ordering: Ints
    lowest: Ints  # the places of the rows that it holds
    highest: Ints
    is_target: Bools  # whether the split has tipped if this candidate leads
    precedence: Ints  # the lowest wins a tie

    @classmethod
    def of(cls, probe: Probe, ordering: int, low: Ints, moved: Floats) -> Sides:
        """The left of each of an ordering's cuts, and then the right. `low` is `Cuts.low`."""
        precedence = probe.fitted.training.orderings.precedence(np.array(ordering), low)
        return cls(
            ordering=np.full(2 * len(low), ordering),
            lowest=np.append(np.zeros_like(low), low + 1),
            highest=np.append(low, np.full_like(low, NO_LIMIT)),
            is_target=np.tile(probe.is_target(moved, ordering), 2),
            precedence=np.tile(precedence, 2),
        )


class Curves(ABC):
    """Rows are positions in the probe's data, and changes are in the response's units."""

    sides: Sides  # grouped by ordering
    places: Ints  # (orderings, rows)
    is_exact: bool  # otherwise the curves are only a guide

    def __init__(self, probe: Probe) -> None:
        self.probe, training = probe, probe.fitted.training
        self.places = training.orderings.codes[training.orderings.source, :-1].view(np.int32)

    @abstractmethod
    def safe_distances(self, direction: int, room: Floats, enough: int) -> Floats:
        """By row, a distance within which no target can lead. `room` is how far each may go.

        Only the `enough` nearest rows are wanted, so the others need no close bound.
        """

    @abstractmethod
    def winner_after(self, rows: Ints, changes: Floats) -> tuple[Floats, Floats]:
        """The winner's gain, negative once its sides have passed each other; the node's loss."""

    @abstractmethod
    def _contenders(self, rows: Ints, changes: Floats) -> Iterator[tuple[Ints, Ints]]:
        """Some of the revisions at a time, by position, with every side that may lead after one."""

    @abstractmethod
    def _merit(self, sides: Ints, rows: Ints, changes: Floats) -> Floats:
        """The gain, up to a term that all candidates share. The arguments broadcast."""

    def leaders(self, rows: Ints, changes: Floats) -> Trials:
        """Which side leads after each revision. With no candidate left, the split vanishes."""
        leader, tips = np.full(len(rows), len(self.sides)), np.ones(len(rows), dtype=bool)
        for revisions, sides in self._contenders(rows, changes):
            sides = sides[np.argsort(self.sides.precedence[sides], kind="stable")]
            parts = min(-(-len(revisions) * len(sides) // PAIRS_AT_ONCE), len(revisions))
            for part in np.array_split(revisions, parts) if parts else ():
                pair, side = np.nonzero(self._holds(sides, rows[part]))
                merit = np.full((len(part), len(sides)), -np.inf)
                merit[pair, side] = self._merit(sides[side], rows[part[pair]], changes[part[pair]])
                best = merit.max(axis=1)
                first_tied = (merit >= best[:, None] - self.probe.challenge.tolerance).argmax(
                    axis=1
                )
                led = part[best > -np.inf]
                leader[led] = sides[first_tied[best > -np.inf]]
                tips[led] = self.sides.is_target[leader[led]]
        return Trials(tips, leader)

    def _holds(self, sides: Ints, rows: Ints) -> Bools:
        """(rows, sides)"""
        place = self.places[:, rows].T[:, self.sides.ordering[sides]]
        return np.asarray(
            (self.sides.lowest[sides] <= place) & (place <= self.sides.highest[sides])
        )

    def most_by_row(self, per_side: Floats) -> Floats:
        """For each row, the largest figure among the sides that hold it."""
        sides, most = self.sides, np.full(self.places.shape[1], -np.inf)
        edges = np.searchsorted(sides.ordering, np.arange(len(self.places) + 1))
        for places, start, end in zip(self.places, edges, edges[1:], strict=False):
            own = start + np.flatnonzero(per_side[start:end] > -np.inf)
            if not len(own):
                continue
            lowest, highest, size = sides.lowest[own], sides.highest[own], int(places.max()) + 1
            # A side reaches from the first place, or to the last, or holds one level.
            kind = np.where(highest == NO_LIMIT, 1, np.where(lowest == 0, 0, 2))
            by_end = np.full((3, size), -np.inf)
            ends = kind * size + np.where(kind == 0, highest, lowest)
            np.maximum.at(by_end.ravel(), ends, per_side[own])
            by_place = np.maximum(np.maximum.accumulate(by_end[0, ::-1])[::-1], by_end[2])
            np.maximum(by_place, np.maximum.accumulate(by_end[1]), out=by_place)
            np.maximum(most, by_place.take(places), out=most)
        return most

    def _cuts_of(self, candidates: Candidates, is_wanted: Bools) -> tuple[Ints, Sides]:
        """The wanted slots of one scan, and their sides."""
        slots, ordering = np.flatnonzero(is_wanted), int(candidates.ordering[0])
        if self.probe.fitted.training.orderings.is_categorical[ordering]:
            self.places[ordering] = candidates.level_order().places_of_rows()[0, 0]
        low = candidates.last_place_on_left(np.zeros_like(slots), slots)
        moved = self.probe.challenge.moved(candidates)[0, slots]
        return slots, Sides.of(self.probe, ordering, low, moved)

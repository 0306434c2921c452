"""Curves under absolute loss.

A row adds to its side's loss its weight times its distance from the other rows' range of medians.
That range follows from the side's four middle responses. This is exact if the weights are equal,
and close otherwise. Once a response is beyond two sides' middles, it changes both alike.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from treestab.arrays import Bools, Floats, Ints
from treestab.commands.tipping.curves import Curves, Sides
from treestab.commands.tipping.probe import Probe
from treestab.tree.losses.absolute import side_quantiles
from treestab.tree.search import candidates_of
from treestab.work import in_parallel

MIDDLE = np.array([-0.75, -0.25, 0.25, 0.75])  # in rows, from half of a side's weight
ALONE = np.array([-np.inf, -np.inf, np.inf, np.inf])  # a row on its own adds nothing


class MedianCurves(Curves):
    """A side's merit is its lead over the winner, less what the revision adds to its loss."""

    def __init__(self, probe: Probe) -> None:
        super().__init__(probe)
        frontier, orderings = probe.challenge.frontier, probe.fitted.training.orderings
        self._weight, self._response = frontier.statistics.sums(np.arange(len(probe)))
        # Levels are taken to keep their order.
        self.is_exact = not (np.ptp(self._weight) or orderings.is_categorical.any())
        self._leeway = MIDDLE * self._weight.mean()

        found = list(in_parallel(self._sides_along, range(len(self.places))))
        self.sides = Sides.concat([sides for sides, _, _ in found])
        self._margin = probe.challenge.gain[0] - np.concatenate([gain for _, gain, _ in found])
        self._middle = np.hstack([middle for _, _, middle in found])  # (4, sides)
        halves = ~probe.goes_left, probe.goes_left
        self._winner = np.array([self._middle_of(is_in) for is_in in halves]).T
        self._node = self._middle_of(np.ones(len(probe), dtype=bool))[:, None]

    def _sides_along(self, ordering: int) -> tuple[Sides, Floats, Floats]:
        """One ordering's sides, with the gain of each one's cut and its middle responses."""
        candidates = candidates_of(self.probe.challenge.frontier, 0, ordering)
        slots, sides = self._cuts_of(candidates, candidates.valid[0])
        middle = candidates.measure(partial(side_quantiles, slots=slots, leeway=self._leeway))
        rows = np.append(slots + 1, len(self.probe) - slots - 1)
        middle[:, rows == 1] = ALONE[:, None]
        return sides, np.tile(candidates.gain[0, slots], 2), middle

    def _middle_of(self, is_in: Bools) -> Floats:
        """The four middle responses of some rows."""
        if is_in.sum() == 1:
            return ALONE
        order = np.argsort(self._response[is_in])
        running = np.cumsum(self._weight[is_in][order])
        found = np.searchsorted(running, running[-1] / 2 + self._leeway)
        return np.asarray(self._response[is_in][order].take(found, mode="clip"))

    def _rise(self, middle: Floats, rows: Ints, changes: Floats) -> Floats:
        """What each revision adds to the loss of a side with these middle responses."""
        response, (first, second, third, fourth) = self._response[rows], middle
        is_alone = np.isinf(first)
        low = np.where((response < third) & ~is_alone, third, first)
        high = np.where((response > second) & ~is_alone, second, fourth)

        def distance(value: Floats) -> Floats:
            return np.asarray(np.maximum(np.maximum(low - value, value - high), 0))

        return np.asarray(self._weight[rows] * (distance(response + changes) - distance(response)))

    def _merit(self, sides: Ints, rows: Ints, changes: Floats) -> Floats:
        rise = self._rise(self._middle.take(sides, axis=1), rows, changes)
        return np.asarray(-self._margin[sides] - rise)

    def _catching_up(self, direction: int, on_left: int) -> tuple[float, Floats]:
        """A side gains on the winner only while the response, times the direction, lies between
        the first of these and the side's own second. It does so at up to twice the row's weight.
        """
        near, far = (0, 3) if direction > 0 else (3, 0)
        return direction * self._winner[near, on_left], direction * self._middle[far]

    def _may_lead(self, start: float, end: Floats, weight: float) -> Bools:
        """By side: whether catching up from `start` to its `end` could close its margin."""
        slack = self.probe.challenge.tolerance[0]
        return np.asarray(self._margin <= 2 * weight * np.maximum(end - start, 0) + slack)

    def safe_distances(self, direction: int, room: Floats, enough: int) -> Floats:
        safe, response = np.full(len(room), np.inf), direction * self._response
        for on_left in (0, 1):
            start, end = self._catching_up(direction, on_left)
            is_threat = self.sides.is_target & self._may_lead(start, end, self._weight.max())
            margin = -self.most_by_row(np.where(is_threat, -self._margin, -np.inf))
            last = self.most_by_row(np.where(is_threat, end, -np.inf))
            is_tied = margin <= self.probe.challenge.tolerance[0]
            distance = np.maximum(start - response, 0) + margin / (2 * self._weight)
            rows = (self.probe.goes_left == on_left) & (is_tied | (response < last))
            safe[rows] = np.where(is_tied, 0, distance)[rows]
        return safe

    def _contenders(self, rows: Ints, changes: Floats) -> Iterator[tuple[Ints, Ints]]:
        key = 2 * self.probe.goes_left[rows] + (changes > 0)
        for each in np.unique(key).tolist():
            revisions, direction = np.flatnonzero(key == each), 2 * (each % 2) - 1
            start, end = self._catching_up(direction, each // 2)
            before = direction * self._response[rows[revisions]]
            furthest = (before + np.abs(changes[revisions])).max()
            start, weight = max(start, before.min()), self._weight[rows[revisions]].max()
            yield (
                revisions,
                np.flatnonzero(self._may_lead(start, np.minimum(end, furthest), weight)),
            )

    def winner_after(self, rows: Ints, changes: Floats) -> tuple[Floats, Floats]:
        side, challenge = self.probe.goes_left[rows].astype(np.intp), self.probe.challenge
        rise = self._rise(self._node, rows, changes)
        gain = challenge.gain[0] + rise - self._rise(self._winner[:, side], rows, changes)
        return gain, challenge.frontier.summary.loss[0] + rise

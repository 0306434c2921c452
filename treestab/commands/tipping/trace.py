"""Stepping responses away from their values until the split tips.

Many rows step at once. A step is halved when it tips the split, and also when another candidate
has come to lead, since a target may have led for a while in between.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Floats, Ints
from treestab.work import report_progress

DIRECTIONS = np.array([-1, 1])
PRECISION = 1e-7  # of a tipping distance
WINDOW = 2e-3  # of a distance: a change of leader is narrowed down to this
STEPS_TO_NEAREST = 16  # at least, for every row, out to the nearest tipping distance yet found
UNKNOWN = -1  # a leader


class Trials(NamedTuple):
    """What came of some revisions, each made alone."""

    tips: Bools
    leader: Ints  # not negative, and equal wherever the outcome is the same


class Pace(NamedTuple):
    """How a trace steps outwards, and how many trials it may make."""

    finest: float  # the first step
    far_out: float  # beyond this distance, each step doubles it
    growth: float  # until then, each step adds at most this share
    most_trials: float = np.inf


@dataclass(frozen=True, eq=False)
class Brackets:
    """Distances from each response, downwards and upwards: (2, rows).

    The split holds as far as `near`, and tips at `far` unless that is infinite.
    """

    near: Floats
    far: Floats
    room: Floats  # how far the response may go

    def cutoff(self, top: int | None) -> float:
        """The distance beyond which a row cannot be among the `top` nearest."""
        by_row = self.far.min(axis=0)
        if top is None or top > len(by_row):
            return np.inf
        return float(np.partition(by_row, top - 1)[top - 1])


def trace(
    try_out: Callable[[Ints, Floats], Trials],
    brackets: Brackets,
    pace: Pace,
    top: int | None,
    guess: Floats | None = None,
) -> bool:
    """Narrow the brackets, in place, until the `top` nearest rows are known; None means all.

    `try_out` takes rows and the changes to their responses. Rows are taken in the order of `guess`,
    a likely distance for each bracket. Returns whether the trials sufficed.
    """
    tracer = _Tracer(try_out, brackets, pace, top)
    priority = brackets.near.ravel() if guess is None else guess.ravel()
    waiting = np.lexsort([brackets.near.ravel(), priority])
    total, size = len(waiting), 2 * (top or len(waiting))
    while len(waiting := waiting[tracer.is_open(waiting)]):
        if not tracer.narrow(waiting[:size], None if guess is None else priority[waiting[:size]]):
            return False
        waiting, size = waiting[size:], 4 * size
        report_progress("Tracing tipping points", 1 - len(waiting) / total)
    return True


class _Tracer:
    """A *bracket* is a position in the flattened `Brackets`."""

    def __init__(
        self,
        try_out: Callable[[Ints, Floats], Trials],
        brackets: Brackets,
        pace: Pace,
        top: int | None,
    ) -> None:
        self._try_out, self._brackets, self._pace, self._top = try_out, brackets, pace, top
        self._near, self._far, self._room = (each.reshape(-1) for each in vars(brackets).values())
        self._trials_left = pace.most_trials

    def is_open(self, chosen: Ints) -> Bools:
        """Whether there is still something to learn between each one's ends."""
        near = self._near[chosen]
        limit = np.minimum(self._far[chosen], self._brackets.cutoff(self._top))
        is_narrow = near >= limit * (1 - PRECISION) - PRECISION * self._pace.finest
        return np.asarray((near < self._room[chosen]) & ~is_narrow)

    def narrow(self, chosen: Ints, guess: Floats | None) -> bool:
        """Close these brackets, unless the trials run out."""
        near = self._near[chosen]
        # A bound on where a split holds is often where it tips, so the first step is tiny.
        step = PRECISION / 2 * np.maximum(near, self._pace.finest)
        leader = np.full(len(chosen), UNKNOWN)
        if guess is not None:
            self._try_beyond(chosen, guess)
        while (is_open := self.is_open(chosen)).any():
            if self._trials_left <= 0:
                return False
            chosen, step, leader = chosen[is_open], step[is_open], leader[is_open]
            near, far = self._near[chosen], self._far[chosen]
            limit = np.minimum(self._room[chosen], self._brackets.cutoff(self._top))
            distance = np.minimum(np.minimum(near + step, near / 2 + far / 2), limit)
            trials = self._try(chosen, distance)

            step = distance - near
            is_wide = step > WINDOW * np.maximum(distance, self._pace.finest)
            holds = ~trials.tips & ~(is_wide & (leader != UNKNOWN) & (leader != trials.leader))
            self._near[chosen[holds]] = distance[holds]
            longest = self._longest_step(distance)
            is_settled = (leader == UNKNOWN) | (leader != trials.leader)  # any change is behind it
            step = np.where(
                holds, np.where(is_settled, longest, np.minimum(2 * step, longest)), step / 2
            )
            leader[holds] = trials.leader[holds]
        return True

    def _try_beyond(self, chosen: Ints, guess: Floats) -> None:
        """So that a search that is cut short has some tipping points to show."""
        for factor in (1.001, 1.1, 2, 8):
            distance = np.minimum(factor * guess, self._room[chosen])
            is_due = np.isinf(self._far[chosen]) & (distance > self._near[chosen])
            is_due &= np.isfinite(guess) & (distance < self._brackets.cutoff(self._top))
            if is_due.any():
                self._try(chosen[is_due], distance[is_due])

    def _try(self, chosen: Ints, distance: Floats) -> Trials:
        """Make a revision for each bracket, and note those that tip."""
        side, rows = np.divmod(chosen, self._brackets.near.shape[1])
        trials = self._try_out(rows, DIRECTIONS[side] * distance)
        self._far[chosen[trials.tips]] = distance[trials.tips]
        self._trials_left -= len(chosen)
        return trials

    def _longest_step(self, distance: Floats) -> Floats:
        """From each of these distances."""
        pace, nearest = self._pace, float(self._far.min())
        least = pace.finest
        if self._top is not None and np.isfinite(nearest):
            least = max(nearest, pace.finest) / STEPS_TO_NEAREST
        growth = np.where(distance > pace.far_out, 1, pace.growth)
        return np.asarray(np.maximum(growth * distance, least))

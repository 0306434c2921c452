"""Tipping points found by refits, where there is no closed form.

A revision is widened step by step until the split tips, and the last step is then halved down. A
window narrower than a step can be missed.
"""

from dataclasses import dataclass

import numpy as np

from treestab.arrays import Floats, Ints
from treestab.commands.tipping.estimate import estimated_distances
from treestab.commands.tipping.omission import rival_sides, support_for_leader
from treestab.commands.tipping.probe import Probe
from treestab.tree.losses.mean import MeanLoss
from treestab.work import in_parallel, report_progress

FINE_STEPS = 2.0 ** np.arange(-7, 14)  # in standard deviations of the response
COARSE_STEPS = 2.0 ** np.array([3, 13])
SMALL_CELLS = 3000  # rows times orderings: up to this, refits are cheap enough to be thorough
PRECISION = 1e-6
ROUNDS = 40  # that a bracket usually needs, for the progress bar


@dataclass
class Bracket:
    """Distances from a row's response, one way: the split holds at `near` and tips at `far`."""

    row: int
    direction: int
    room: float
    near: float = 0.0
    far: float = np.inf


class Bracketer:
    """Rows are positions in the probe's data."""

    def __init__(self, probe: Probe, room: Floats) -> None:
        self._probe, self._values = probe, probe.fitted.data.response.values
        self._unit = unit = self._values.std() or np.abs(self._values).max()
        self._steps = unit * (FINE_STEPS if _is_small(probe) else COARSE_STEPS)
        self._finest = unit * FINE_STEPS[0]
        self._room = np.minimum(room, self._steps[-1])
        self._brackets: dict[tuple[int, int], Bracket] = {}

    def likely_rows(self, count: int) -> Ints:
        """The rows worth refitting for."""
        probe, everyone = self._probe, np.arange(len(self._values))
        if isinstance(loss := probe.fitted.training.loss, MeanLoss):
            distances = estimated_distances(probe, loss, self._unit * FINE_STEPS, self._room)
            return np.argsort(distances, kind="stable")[: 2 * count + 4]
        if _is_small(probe) and len(everyone) <= 10 * count:
            return everyone
        # With no sums to go by: the rows that the contest leans on, and each column's extremes.
        orderings, rival = (
            probe.fitted.training.orderings,
            next(iter(rival_sides(probe)), everyone >= 0),
        )
        leaning = np.argsort(
            support_for_leader(probe, probe.goes_left, rival, everyone), kind="stable"
        )
        codes = orderings.codes[np.unique(orderings.source[~orderings.is_categorical]), :-1]
        extremes = np.append(codes.argmin(axis=1), codes.argmax(axis=1))[:count]
        return np.unique(np.concatenate([leaning[: count // 2 + 1], leaning[-count:], extremes]))

    def _bracket(self, row: int, direction: int) -> Bracket:
        new = Bracket(row, direction, self._room[int(direction > 0), row])
        return self._brackets.setdefault((row, direction), new)

    def _is_open(self, bracket: Bracket) -> bool:
        if np.isinf(bracket.far):
            return bracket.near < bracket.room
        return bool(bracket.far - bracket.near > PRECISION * max(bracket.far, self._finest))

    def _narrow(self, bracket: Bracket) -> None:
        low = max(bracket.near, self._finest)
        if np.isinf(bracket.far):
            trial = min(self._steps[self._steps > bracket.near][0], bracket.room)
        else:
            trial = (
                np.sqrt(low * bracket.far)
                if bracket.far > 2 * low
                else (bracket.near + bracket.far) / 2
            )
        if self._probe.revise(
            bracket.row, self._values[bracket.row] + bracket.direction * trial
        ).tips:
            bracket.far = trial
        else:
            bracket.near = trial

    def distance(self, row: int, direction: int, known_to_tip: float = np.inf) -> float:
        """A distance that tips the split, just beyond one that does not; or infinity."""
        bracket = self._bracket(row, direction)
        bracket.far = min(bracket.far, known_to_tip)
        while self._is_open(bracket):
            self._narrow(bracket)
        return float(bracket.far)

    def nearest(self, rows: Ints, count: int) -> list[int]:
        """Those of these rows that tip soonest. One is dropped once `count` others are nearer."""
        pairs = [(self._bracket(row, -1), self._bracket(row, 1)) for row in rows.tolist()]
        rounds = 0
        while True:
            pairs.sort(key=lambda pair: min(bracket.far for bracket in pair))
            cutoff = min(bracket.far for bracket in pairs[min(count, len(pairs)) - 1])
            hopeful = [
                each
                for pair in pairs
                for each in pair
                if each.near < cutoff and self._is_open(each)
            ]
            if not hopeful:
                return [down.row for down, up in pairs[:count] if min(down.far, up.far) < np.inf]
            list(in_parallel(self._narrow, hopeful))
            rounds += 1
            report_progress("Bracketing tipping points", min(rounds / ROUNDS, 1))


def _is_small(probe: Probe) -> bool:
    return len(probe) * len(probe.fitted.training.orderings) <= SMALL_CELLS

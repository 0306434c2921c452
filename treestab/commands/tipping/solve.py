"""Exact tipping points under squared loss, and the search for the nearest ones.

Each ordering gives every row a lower bound at once: when a target first reaches the winner's line.
Rows are solved in the order of their bounds. When a near miss turns out to lead instead, its line
raises the bounds of the other rows too.
"""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from treestab.arrays import Floats, Ints
from treestab.commands.tipping.envelope import NO_LEAST_GAIN, Crossing, LeastGain, Lines, walk
from treestab.commands.tipping.lines import WEIGHT, LevelLines, NodeTerms, NumericLines
from treestab.commands.tipping.probe import Probe
from treestab.tree.losses.base import TIE
from treestab.work import in_parallel, report_progress

DIRECTIONS = (-1, 1)
MOST_LEVELS = 1500
GHOST = np.iinfo(np.int64).max  # the precedence of a line that must lose every tie


class Solver:
    """Rows are positions in the probe's data. Distances are in the response's units.

    An *amount*, t, is a distance times the row's weight.
    """

    def __init__(self, probe: Probe, room: Floats) -> None:
        """`room` (2, rows) is how far down and up each response may go."""
        self.terms = terms = NodeTerms(probe)
        orderings = probe.fitted.training.orderings
        numeric = np.flatnonzero(~orderings.is_categorical).tolist()
        self.numeric = dict(
            zip(numeric, in_parallel(partial(NumericLines, terms), numeric), strict=True)
        )
        categorical = np.flatnonzero(orderings.is_categorical).tolist()
        self.categorical = [LevelLines(terms, ordering) for ordering in categorical]
        self._weight, self._room = terms.by_row[WEIGHT], room
        self._on_left, self._winner_ordering = probe.goes_left, probe.ordering
        # The winner's line: where it starts, and its slope for a row on its right and on its left.
        self._value = abs(float(terms.winner.root_gain[0]))
        sign = np.sign(terms.winner.root_gain[0])
        self._slopes = sign * np.append(terms.winner.slope_right, terms.winner.slope_left)
        self._share = probe.fitted.model.min_gain + TIE
        self._loss = float(probe.challenge.frontier.summary.loss[0])
        self._solved: dict[tuple[int, int], float] = {}

    @cached_property
    def _ordering_bounds(self) -> dict[int, dict[int, Floats]]:
        """By direction and numeric ordering: for each row, an amount within which none tips."""
        return {direction: self._numeric_bounds(direction) for direction in DIRECTIONS}

    @cached_property
    def _other_bounds(self) -> dict[int, Floats]:
        """By direction: the same for the categorical orderings and --min-gain together."""
        return {direction: self._level_bounds(direction) for direction in DIRECTIONS}

    @property
    def is_affordable(self) -> bool:
        """Each level has lines of its own, so the work grows as the square of their number."""
        return all(len(levels) <= MOST_LEVELS for levels in self.categorical)

    def _least_gain(self, rows: int | slice, direction: int) -> LeastGain:
        """What --min-gain asks of the split, which grows with the node's loss."""
        weight, residual = self.terms.by_row[:2, rows]
        square = 1 / weight - 1 / self.terms.total[WEIGHT]
        return LeastGain(
            *(
                self._share * term
                for term in (self._loss, 2 * direction * residual / weight, square)
            )
        )

    def _numeric_bounds(self, direction: int) -> dict[int, Floats]:
        """By ordering and row: the amount at which a target first reaches the winner's line."""

        def bound(ordering: NumericLines) -> Floats:
            ends = (
                ordering.beaten(direction, self._value, direction * slope) for slope in self._slopes
            )
            right, left = (np.where(since > 0, 0, np.maximum(until, 0)) for since, until in ends)
            return np.where(self._on_left, left, right)

        return dict(zip(self.numeric, in_parallel(bound, self.numeric.values()), strict=True))

    def _level_bounds(self, direction: int) -> Floats:
        """By row: the same for the cuts of levels, or for the winner falling to --min-gain."""
        slope = direction * self._slopes[self._on_left.astype(int)]
        bounds = self._least_gain(slice(None), direction).first_reached(self._value, slope)
        for levels in self.categorical:
            is_winners = levels.ordering == self._winner_ordering
            kinds, kind = np.unique(2 * levels.place_of_row + self._on_left, return_inverse=True)
            times = np.empty(len(kinds))
            for index, (place, side) in enumerate(zip(*np.divmod(kinds, 2), strict=True)):
                # In its own ordering the winner may stop being a candidate; if it would still lead,
                # it no longer bounds anything.
                line = (self._value, direction * self._slopes[side], 0.0, np.inf, is_winners, GHOST)
                lines = Lines.concat(
                    [levels.lines(place, direction), Lines(*map(np.atleast_1d, line))]
                )
                times[index] = walk(lines, NO_LEAST_GAIN).t
            bounds = np.minimum(bounds, times[kind])
        return bounds

    def distance(self, row: int, direction: int) -> float:
        """How far the response must move to tip the split; infinite if it never does."""
        if (row, direction) not in self._solved:
            self._solved[row, direction] = self._solve(row, direction)
        return self._solved[row, direction]

    def _solve(self, row: int, direction: int) -> float:
        """Walk one row's lines, and let what led there sharpen the other rows' bounds."""
        limit = self._room[int(direction > 0), row] * self._weight[row]
        parts = self._contenders(row, direction)
        of_levels = [each.lines(each.place_of_row[row], direction) for each in self.categorical]
        lines = Lines.concat([*parts, *of_levels])
        tipping = walk(lines, self._least_gain(row, direction), limit)
        held_until = min(tipping.t, limit) * (1 - 1e-9)
        bounds = self._ordering_bounds[direction]
        missed = [ordering for ordering, bound in bounds.items() if bound[row] < held_until]
        self._raise_bounds(lines, tipping, row, direction, missed, np.cumsum([*map(len, parts)]))
        return float(tipping.t / self._weight[row])

    def _contenders(self, row: int, direction: int) -> list[Lines]:
        """For each numeric ordering, the lines that may ever lead the others.

        One must reach the corner where the line that starts highest meets the steepest.
        """
        if not (orderings := self.numeric.values()):
            return []
        value, slope = max(ordering.highest(row, direction) for ordering in orderings)
        last_value, last_slope = max(
            (ordering.steepest(row, direction) for ordering in orderings),
            key=lambda line: line[::-1],
        )
        t = (value - last_value) / (last_slope - slope) if last_slope > slope else 0.0
        height = value + slope * t - 1e-9 * (value + abs(slope) * t)
        return [ordering.lines(row, direction, t, height) for ordering in orderings]

    def _raise_bounds(
        self,
        lines: Lines,
        tipping: Crossing,
        row: int,
        direction: int,
        orderings: list[int],
        ends: Ints,
    ) -> None:
        """Hold these orderings' targets against the line that led, for the rows on its side."""
        if (part := int(np.searchsorted(ends, tipping.leader, side="right"))) == len(ends):
            return  # a cut of levels is not a candidate for every row
        line = float(lines.value[tipping.leader]), float(lines.slope[tipping.leader])
        if lines.is_target[tipping.leader] or line[0] == self._value:
            return
        leading = list(self.numeric.values())[part]
        cut = leading.cut_with(lines.precedence[tipping.leader])
        same_side = (leading.first_cut <= cut) == (leading.first_cut[row] <= cut)
        for ordering in orderings:
            since, until = self.numeric[ordering].beaten(direction, *line)
            bound = self._ordering_bounds[direction][ordering]
            np.maximum(bound, until, out=bound, where=same_side & (since <= bound))

    def nearest(self, count: int) -> list[int]:
        """The rows with the nearest tipping points, nearest first."""
        found: dict[int, float] = {}
        for bound, row, direction in self._by_bound():
            if len(found) >= count and bound >= sorted(found.values())[count - 1] * (1 - 1e-9):
                break
            if np.isfinite(distance := self.distance(row, direction)):
                found[row] = min(found.get(row, np.inf), distance)
            report_progress("Solving for tipping points", min(len(found) / count, 1))
        return sorted(found, key=lambda row: (float(f"{found[row]:.9g}"), row))[:count]

    def _by_bound(self) -> Iterator[tuple[float, int, int]]:
        """Unsolved rows and directions, lowest bound first. Bounds may rise meanwhile."""
        is_open = np.ones(self._room.shape, dtype=bool)

        def bounds_of(side: int) -> Floats:
            bounds = self._other_bounds[DIRECTIONS[side]].copy()
            for ordering_bounds in self._ordering_bounds[DIRECTIONS[side]].values():
                np.minimum(bounds, ordering_bounds, out=bounds)
            bounds /= self._weight
            return np.where(is_open[side] & (bounds < self._room[side]), bounds, np.inf)

        bounds = np.array([bounds_of(0), bounds_of(1)])
        while np.isfinite(lowest := bounds.min()):
            row, side = divmod(int(np.argmax(lowest * (1 + 1e-10) >= bounds.T)), 2)
            yield float(lowest), row, DIRECTIONS[side]
            is_open[side, row] = False
            bounds[side] = bounds_of(side)

"""Every candidate of the split in question, as lines in one row's response.

Under squared loss, with S the sum of weighted residuals on the left and k = sqrt(W / (W_left
W_right)), a candidate's signed root gain is k S. Adding t to a row's weighted response adds k
W_right / W times t to that if the row is on the left, and -k W_left / W times t if it is on the
right.
"""

import math
from dataclasses import dataclass

import numpy as np

from treestab.arrays import Bools, Columnar, Floats
from treestab.commands.tipping.envelope import Lines, crossing
from treestab.commands.tipping.levels import Levels
from treestab.commands.tipping.probe import Probe
from treestab.tree.search import candidates_of

WEIGHT, RESIDUAL, ROWS, WINNERS_LEFT_ROWS, WINNERS_LEFT_WEIGHT = range(5)


@dataclass(frozen=True, eq=False)
class Partitions(Columnar):
    """Each one's line, with its slope for a row on its left and for a row on its right."""

    root_gain: Floats
    slope_left: Floats
    slope_right: Floats
    moved: Floats
    allowed: Bools
    left_weights: Floats  # (partitions, 2): weight on its left from the winner's left, and right


class NodeTerms:
    """The node's rows as five additive terms, from which any partition's line follows."""

    def __init__(self, probe: Probe) -> None:
        self.probe, frontier = probe, probe.challenge.frontier
        self.frontier = frontier
        weight, residual = frontier.statistics.sums(np.arange(len(probe)))
        on_left = probe.challenge.goes_left
        self.by_row = np.array([weight, residual, np.ones(len(weight)), on_left, on_left * weight])
        self.total = self.by_row.sum(axis=1)
        sides = [self.by_row[:, side].sum(axis=1, keepdims=True) for side in (on_left, ~on_left)]
        self.winner = self.partitions(*sides)

    def partitions(self, left: Floats, right: Floats) -> Partitions:
        """From the sums of the terms on each side: (terms, partitions)."""
        whole = self.total[WEIGHT]
        k = np.sqrt(whole / left[WEIGHT] / right[WEIGHT])
        crossed = left[ROWS] - left[WINNERS_LEFT_ROWS] + right[WINNERS_LEFT_ROWS]
        from_left = left[WINNERS_LEFT_WEIGHT]
        return Partitions(
            root_gain=(left[RESIDUAL] * right[WEIGHT] - right[RESIDUAL] * left[WEIGHT]) / whole * k,
            slope_left=k * right[WEIGHT] / whole,
            slope_right=-k * left[WEIGHT] / whole,
            moved=np.minimum(crossed, self.total[ROWS] - crossed),
            allowed=self.probe.allows(left[ROWS], left[WEIGHT], right[WEIGHT]),
            left_weights=np.stack([from_left, left[WEIGHT] - from_left], axis=1),
        )


class NumericLines:
    """An ordering whose cuts do not depend on the response."""

    def __init__(self, terms: NodeTerms, ordering: int) -> None:
        candidates = candidates_of(terms.frontier, 0, ordering)
        slots = np.flatnonzero(candidates.valid[0])
        sums = np.array([candidates.sums(term) for term in terms.by_row])
        self.cuts = terms.partitions(*sums[:, :, 0, slots].swapaxes(0, 1))
        low = candidates.last_place_on_left(np.zeros_like(slots), slots)
        orderings = terms.frontier.training.orderings
        self._best = int(np.abs(self.cuts.root_gain).argmax()) if len(low) else None
        self.is_target = terms.probe.is_target(self.cuts.moved, ordering)
        self._precedence = terms.frontier.training.orderings.precedence(np.array(ordering), low)
        # Each row is on the left of this cut and of every later one.
        self.first_cut = np.searchsorted(low, orderings.codes[orderings.source[ordering], :-1])

    def cut_with(self, precedence: int) -> int:
        return int(np.searchsorted(self._precedence, precedence))

    def highest(self, row: int, direction: int) -> tuple[float, float]:
        """The value and slope of the line that starts highest."""
        if self._best is None:
            return 0.0, 0.0
        gain = float(self.cuts.root_gain[self._best])
        slopes = (
            self.cuts.slope_left if self.first_cut[row] <= self._best else self.cuts.slope_right
        )
        return abs(gain), math.copysign(1, gain) * direction * float(slopes[self._best])

    def steepest(self, row: int, direction: int) -> tuple[float, float]:
        """The value and slope of the line that rises fastest: a cut just beside the row."""
        first, gain = self.first_cut[row], self.cuts.root_gain
        lines = [(-direction * gain[first - 1], -self.cuts.slope_right[first - 1])] if first else []
        lines += (
            [(direction * gain[first], self.cuts.slope_left[first])] if first < len(gain) else []
        )
        return max(lines, key=lambda line: line[1], default=(0.0, 0.0))

    def lines(self, row: int, direction: int, t: float, height: float) -> Lines:
        """The lines that are at least this high at t."""
        first, gain = self.first_cut[row], self.cuts.root_gain
        slope = direction * np.append(self.cuts.slope_right[:first], self.cuts.slope_left[first:])
        cut = np.flatnonzero(np.abs(gain + slope * t) >= height)
        always = np.zeros(len(cut)), np.full(len(cut), np.inf)
        return both_signs(
            Lines(gain[cut], slope[cut], *always, self.is_target[cut], self._precedence[cut])
        )

    def beaten(self, direction: int, value: float, slope: float) -> tuple[Floats, Floats]:
        """For each row, the times between which a line is above every target in this ordering."""
        cuts, ends = self.cuts.take(self.is_target), []
        for slopes in (cuts.slope_right, cuts.slope_left):
            since, until = np.full(len(cuts), -np.inf), np.full(len(cuts), np.inf)
            for sign in (1, -1):
                lead, closing = value - sign * cuts.root_gain, sign * direction * slopes - slope
                np.minimum(until, crossing(lead, closing), out=until)
                behind = np.flatnonzero((lead <= 0) & (closing <= 0))
                since[behind] = np.maximum(since[behind], crossing(-lead[behind], -closing[behind]))
            ends.append((since, until))
        first = np.append([0], np.cumsum(self.is_target))[self.first_cut]

        return (
            own_best(np.maximum, ends[0][0], ends[1][0], -np.inf)[first],
            own_best(np.minimum, ends[0][1], ends[1][1], np.inf)[first],
        )


class LevelLines(Levels):
    """An ordering in which the revised row's level moves through the order of the others."""

    def __init__(self, terms: NodeTerms, ordering: int) -> None:
        super().__init__(terms.frontier, ordering, terms.by_row)
        self._terms = terms

    def lines(self, place: int, direction: int) -> Lines:
        """The lines of a row whose level has this place, each while its cut is a candidate."""
        met, probe = self.met_by(np.array([place])), self._terms.probe
        cuts, (start, end) = self._terms.partitions(met.left, met.right), met.while_valid(direction)
        lines = Lines(
            value=cuts.root_gain,
            slope=direction * np.where(met.is_on_left, cuts.slope_left, cuts.slope_right),
            start=start,
            end=end,
            is_target=probe.is_target(cuts.moved, self.ordering),
            precedence=probe.fitted.training.orderings.precedence(
                np.array(self.ordering), met.position
            ),
        )
        return both_signs(lines.take(cuts.allowed & (start < end)))


def own_best(best: np.ufunc, right: Floats, left: Floats, none: float) -> Floats:
    """For a row before each cut: the best `right` of earlier cuts and `left` of the others."""
    earlier = best.accumulate(np.append(none, right))
    return np.asarray(best(earlier, best.accumulate(np.append(left, none)[::-1])[::-1]))


def both_signs(lines: Lines) -> Lines:
    """A gain is the square of its line, so the line and its mirror image both compete."""
    mirrored = Lines(
        -lines.value, -lines.slope, lines.start, lines.end, lines.is_target, lines.precedence
    )
    return Lines.concat([lines, mirrored])

"""Every candidate of the split in question, as lines in one row's response.

Under squared loss, with S the sum of weighted residuals on the left and k = sqrt(W / (W_left
W_right)), a candidate's signed root gain is k S. Adding t to a row's weighted response adds k
W_right / W times t to that if the row is on the left, and -k W_left / W times t if it is on the
right.
"""

import math
from dataclasses import dataclass

import numpy as np

from treestab.arrays import Bools, Columnar, Floats, prefix_sums
from treestab.commands.tipping.envelope import Rays, crossing
from treestab.commands.tipping.probe import Probe
from treestab.tree.search import candidates_of

WEIGHT, RESIDUAL, ROWS, WINNERS_LEFT_ROWS, WINNERS_LEFT_WEIGHT = range(5)


@dataclass(frozen=True, eq=False)
class Partitions(Columnar):
    root_gain: Floats
    slope_left: Floats
    slope_right: Floats
    moved: Floats
    allowed: Bools
    left_weights: Floats  # (partitions, 2): weight on its left from the winner's left, and right

    def left_sums(self) -> tuple[Floats, Floats]:
        """The weight on each one's left, and the sum of the residuals there."""
        return self.left_weights.sum(axis=1), self.root_gain / (self.slope_left - self.slope_right)


class Field:
    """The node's rows as five additive terms, from which any partition's line follows."""

    def __init__(self, probe: Probe) -> None:
        self.probe, frontier = probe, probe.challenge.frontier
        self.frontier = frontier
        weight, residual = frontier.statistics.sums(np.arange(len(probe)))
        on_left = probe.challenge.goes_left
        self.terms = np.array([weight, residual, np.ones(len(weight)), on_left, on_left * weight])
        self.total = self.terms.sum(axis=1)
        sides = [self.terms[:, side].sum(axis=1, keepdims=True) for side in (on_left, ~on_left)]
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
            allowed=(np.minimum(left[ROWS], right[ROWS]) >= self.probe.fitted.model.min_leaf)
            & (np.minimum(left[WEIGHT], right[WEIGHT]) >= self.frontier.least_weight),
            left_weights=np.stack([from_left, left[WEIGHT] - from_left], axis=1),
        )


class NumericOrdering:
    """A ordering whose cuts do not depend on the response."""

    def __init__(self, field: Field, ordering: int) -> None:
        candidates = candidates_of(field.frontier, 0, ordering)
        slots = np.flatnonzero(candidates.valid[0])
        sums = np.array([candidates.sums(term) for term in field.terms])
        self.cuts = field.partitions(*sums[:, :, 0, slots].swapaxes(0, 1))
        low = candidates.last_place_on_left(np.zeros_like(slots), slots)
        orderings = field.frontier.training.orderings
        self._best = int(np.abs(self.cuts.root_gain).argmax()) if len(low) else None
        self.is_target = field.probe.is_target(self.cuts.moved, ordering)
        self._precedence = field.frontier.training.orderings.precedence(np.array(ordering), low)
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

    def rays(self, row: int, direction: int, t: float, height: float) -> Rays:
        """The lines that are at least this high at t."""
        first, gain = self.first_cut[row], self.cuts.root_gain
        slope = direction * np.append(self.cuts.slope_right[:first], self.cuts.slope_left[first:])
        cut = np.flatnonzero(np.abs(gain + slope * t) >= height)
        always = np.zeros(len(cut)), np.full(len(cut), np.inf)
        return both_signs(
            Rays(gain[cut], slope[cut], *always, self.is_target[cut], self._precedence[cut])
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
        first = np.append(0, np.cumsum(self.is_target))[self.first_cut]

        return (
            own_best(np.maximum, ends[0][0], ends[1][0], -np.inf)[first],
            own_best(np.minimum, ends[0][1], ends[1][1], np.inf)[first],
        )


class CategoricalOrdering:
    """A ordering in which the revised row's level moves through the order of the others."""

    def __init__(self, field: Field, ordering: int) -> None:
        self._field, self.ordering = field, ordering
        order = candidates_of(field.frontier, 0, ordering).level_order()
        self.level = order.places_of_rows()[0, 0].astype(np.intp) - 1  # of each row, in order
        self.sums: Floats = np.array([np.bincount(self.level, term) for term in field.terms])
        keys = np.sort(order.keys[0, 0])[: self.sums.shape[1]]
        means = self.sums[RESIDUAL] / self.sums[WEIGHT]
        self.means = means[np.searchsorted(keys, keys)]  # levels that tie have one mean

    def partitions(self, level: int) -> tuple[Partitions, Bools]:
        """Cuts of the other levels' order, with this level on the right and then on the left."""
        own, others = self.sums[:, [level]], np.delete(self.sums, level, axis=1)
        left, right = prefix_sums(others)
        cuts = Partitions.concat(
            [
                self._field.partitions(left[:, 1:], right[:, 1:] + own),
                self._field.partitions(left[:, :-1] + own, right[:, :-1]),
            ]
        )
        return cuts, np.arange(len(cuts)) >= others.shape[1]

    def rays(self, level: int, direction: int) -> Rays:
        (cuts, has_level), count = self.partitions(level), len(self.means) - 1
        # Each cut is a candidate on one side of the moment at which the level passes a neighbour.
        passes = np.tile(
            direction
            * (np.delete(self.means, level) - self.means[level])
            * self.sums[WEIGHT, level],
            2,
        )
        ends_then = has_level == (direction > 0)
        place = np.tile(np.arange(1, count + 1), 2)
        rays = Rays(
            value=cuts.root_gain,
            slope=direction * np.where(has_level, cuts.slope_left, cuts.slope_right),
            start=np.where(ends_then, 0, np.maximum(passes, 0)),
            end=np.where(ends_then, passes, np.inf),
            is_target=self._field.probe.is_target(cuts.moved, self.ordering),
            precedence=self._field.frontier.training.orderings.precedence(
                np.array(self.ordering), place
            ),
        )
        return both_signs(rays.take(cuts.allowed & (rays.start < rays.end)))


def own_best(best: np.ufunc, right: Floats, left: Floats, none: float) -> Floats:
    """For a row before each cut: the best `right` of earlier cuts and `left` of the others."""
    earlier = best.accumulate(np.append(none, right))
    return np.asarray(best(earlier, best.accumulate(np.append(left, none)[::-1])[::-1]))


def both_signs(rays: Rays) -> Rays:
    """A gain is the square of its line, so the line and its mirror image both compete."""
    mirrored = Rays(-rays.value, -rays.slope, rays.start, rays.end, rays.is_target, rays.precedence)
    return Rays.concat([rays, mirrored])

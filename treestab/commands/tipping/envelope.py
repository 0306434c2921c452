"""Walking the upper envelope of straight lines.

Revising one response by t / weight makes each candidate's signed root gain a straight line in t,
and the candidate that is highest wins.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Columnar, Floats, Ints

ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Lines(Columnar):
    """Lines `value + slope * t`, each a candidate while `start <= t < end`."""

    value: Floats
    slope: Floats
    start: Floats
    end: Floats
    is_target: Bools
    precedence: Ints

    def first_above(self, value: float, slope: float, after: float = 0) -> Floats:
        """When each line, as a candidate, first rises to another; infinite if it never does."""
        start = np.maximum(self.start, after)
        lead, closing = value - self.value, self.slope - slope
        closing = np.where(np.abs(closing) > ROUNDING * abs(slope), closing, 0)
        when = np.maximum(crossing(lead, closing), start)
        arrives_above = (start > after) & (
            lead - closing * np.minimum(start, 1e300) <= ROUNDING * abs(value)
        )
        when = np.where(arrives_above, start, when)
        return np.where(when < self.end, when, np.inf)


class LeastGain(NamedTuple):
    """The gain, `constant + linear * t + square * t^2`, at or below which the split vanishes."""

    constant: Floats | float
    linear: Floats | float
    square: Floats | float

    def at(self, t: float) -> float:
        return float(self.constant + (self.linear + self.square * t) * t)

    def first_reached(
        self, value: Floats | float, slope: Floats | float, after: float = 0
    ) -> Floats:
        """When a line's square, now above the least gain, first comes down to it."""
        now = value + slope * after
        a, b = slope**2 - self.square, 2 * now * slope - self.linear - 2 * self.square * after
        c = now**2 - (self.constant + (self.linear + self.square * after) * after)
        discriminant = np.asarray(b * b - 4 * a * c)
        closing = np.where(discriminant >= 0, np.sqrt(np.abs(discriminant)) - b, 0)
        return after + crossing(2 * np.asarray(c), closing)


NO_LEAST_GAIN = LeastGain(-1.0, 0.0, 0.0)


class Crossing(NamedTuple):
    """Where a target's line first rises above all the others."""

    t: float  # infinite if no target ever wins
    leader: int  # the line that led until then


def crossing(lead: Floats, closing: Floats) -> Floats:
    """`lead / closing`, or infinity where the gap does not close."""
    shape = np.broadcast_shapes(lead.shape, closing.shape)
    return np.asarray(np.divide(lead, closing, out=np.full(shape, np.inf), where=closing > 0))


def walk(lines: Lines, least_gain: LeastGain, horizon: float = np.inf) -> Crossing:
    """The first t at which a target leads, or the split vanishes."""
    t, leader, targets = 0.0, 0, lines.take(lines.is_target)
    while t < horizon:
        live = np.flatnonzero((lines.start <= t) & (t < lines.end))
        if not len(live):
            return Crossing(t, leader)
        # The leader just after t: the highest, then the steepest, then the one that wins ties.
        height = lines.value[live] + lines.slope[live] * t
        rounding = ROUNDING * (np.abs(lines.value[live]).max() + abs(height.max()))
        top = live[height >= height.max() - rounding]
        top = top[
            lines.slope[top] >= lines.slope[top].max() - ROUNDING * np.abs(lines.slope[top]).max()
        ]
        best = int(top[lines.precedence[top].argmin()])
        if lines.is_target[best] or height.max() ** 2 <= least_gain.at(t) * (1 + 1e-6):
            return Crossing(t, leader)
        leader, value, slope = best, float(lines.value[best]), float(lines.slope[best])
        overtaken = targets.first_above(value, slope, t).min(initial=np.inf)
        following = min(
            overtaken, lines.end[best], float(least_gain.first_reached(value, slope, t))
        )
        t = max(following, np.nextafter(t, np.inf))
    return Crossing(np.inf, leader)

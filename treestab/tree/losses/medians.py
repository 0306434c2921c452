"""The screen's bounds under absolute loss.

Moving a side's prediction away from the node's median saves, for each unit that it moves, the
side's *surplus*: the weight beyond the prediction, less the weight behind it. The surplus only
falls. So over each of some steps outwards, the saving is at most the step's length times the
surplus at its start, and a cut gains at most what its two sides save.
"""

import numpy as np

from treestab.arrays import Array, Floats
from treestab.tree.losses.base import Extremes
from treestab.tree.losses.bins import SUMMED_ROUNDING, BinBounds, ScreenedRows

STEPS = 12  # in each direction


class BySteps(BinBounds):
    """A row's kind is the last step that it reaches: downwards, none, or upwards, in order."""

    kinds = 2 * STEPS + 1

    def __init__(self, rows: ScreenedRows) -> None:
        deviations, self._lightest_leaf = rows.first_terms, rows.lightest_leaf[..., None]
        self.values = np.asarray(rows.weights, dtype=float)
        ordered = np.sort(deviations, axis=-1)
        up, down = _edges(ordered), _edges(-ordered[:, ::-1])
        self._lengths = np.diff(up), np.diff(down)
        self.kind_of_row = np.full(deviations.shape, STEPS, dtype=np.uint8)
        for step in range(STEPS):
            self.kind_of_row += deviations > up[:, step, None]
            self.kind_of_row -= deviations < -down[:, step, None]

    def bounds(
        self, sums: Array, inside: Array, extremes: Extremes | None
    ) -> tuple[Floats, Floats]:
        by_direction = zip(_beyond(sums), _beyond(inside), self._lengths, strict=True)
        left = np.cumsum(sums.sum(axis=2), axis=-1)[:, :, None]
        loose = inside.sum(axis=2)[:, :, None]
        whole = left[..., -1:]
        slack = SUMMED_ROUNDING * whole
        heaviest = [0.0, extremes.heaviest[..., None]] if extremes else [0.0]
        savings = np.zeros((len(heaviest), 2, *sums.shape[:2], sums.shape[-1]))
        for beyond, may_join, lengths in by_direction:
            through = np.cumsum(beyond, axis=-1)
            # A side does best with all of the bin's rows that lie beyond, and none of the others.
            sides = (
                (through, left - loose + may_join),
                (through[..., -1:] - through + may_join, whole - left + may_join),
            )
            for side, (most_beyond, weight) in enumerate(sides):
                twice = 2 * most_beyond + slack
                for omitted, saving in zip(heaviest, savings[:, side], strict=True):
                    surplus = twice - np.maximum(weight - omitted, self._lightest_leaf)
                    saved = np.einsum("onsb,ns->onb", np.maximum(surplus, 0), lengths)
                    np.maximum(saving, saved, out=saving)
        gains = savings.sum(axis=1)
        return gains[0], gains[-1]


def _edges(ordered: Floats) -> Floats:
    """Where the steps upwards start and end, from sorted deviations: (nodes, STEPS + 1).

    Each step passes more rows than the last by a fixed factor, since a weak split moves a median
    past only a few rows.
    """
    above = np.count_nonzero(ordered > 0, axis=-1)[:, None]
    passed = np.ceil(above ** np.linspace(0.45, 1, STEPS)).astype(np.intp)
    places = np.minimum(ordered.shape[-1] - above + passed, ordered.shape[-1]) - 1
    ends = np.maximum(np.take_along_axis(ordered, places, axis=-1), 0)
    return np.hstack([np.zeros((len(ordered), 1)), ends])


def _beyond(sums: Floats) -> tuple[Floats, Floats]:
    """Upwards and downwards, the weight past each step's start: (orderings, nodes, STEPS, bins)."""
    up, down = sums[:, :, STEPS + 1 :].copy(), sums[:, :, STEPS - 1 :: -1].copy()
    for beyond in (up, down):
        for step in reversed(range(STEPS - 1)):
            beyond[:, :, step] += beyond[:, :, step + 1]
    return up, down

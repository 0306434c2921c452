"""A cheap bound on each line's gain, so that the search can pass over hopeless orderings.

One counting pass puts a line's rows in a few bins of neighbouring values. Inside a bin the running
sum of residuals can rise by at most the bin's positive residuals, and fall by its negative ones.
"""

import numpy as np

from treestab.arrays import Bools, Floats, Ints, ratio
from treestab.tree.batch import Batch
from treestab.tree.losses.squared import Squared
from treestab.tree.orderings import COARSE_BITS

FEWEST_ROWS = 600  # in a node, for 32 bins or more to be much cheaper than its rows
FEWEST_ORDERINGS = 5
STRONG_GAIN = 300  # in a node's mean losses; a weaker split cannot stand out from the bounds
FIELD = 31  # bits each for a row's weight and the size of its residual, which are counted as one


def is_worth_screening(batch: Batch, orderings: Ints) -> bool:
    is_simple = isinstance(batch.training.loss, Squared) and len(batch.terms.residuals) == 1
    return is_simple and batch.width >= FEWEST_ROWS and len(orderings) >= FEWEST_ORDERINGS


def is_strong(gain: Floats, loss: Floats, rows: Ints) -> Bools:
    """Whether a split suggests that its children's will be worth screening for."""
    return gain * rows > STRONG_GAIN * loss


class Screen:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        residual = batch.terms.residuals[0].values
        weight = batch.terms.weight.values if batch.terms.weight else batch.filled.astype(float)
        size = np.abs(residual)
        self._weight = weight.sum(axis=-1, keepdims=True)
        self._units = [
            total / 2 ** (FIELD - 1) for total in (self._weight, size.sum(axis=-1, keepdims=True))
        ]
        # Weights are rounded down and sizes up, so that the bound stays one.
        weights, sizes = (
            (weight / self._units[0]).astype(np.int64),
            (size / self._units[1]).astype(np.int64),
        )
        self._packed = ((weights << FIELD) + sizes + batch.filled).ravel()
        self._rounding = batch.sizes[:, None] * self._units[1]

        self._bits = min(batch.width.bit_length() // 2, COARSE_BITS)
        self._first_bin = (np.arange(len(size))[:, None] << self._bits + 1) + (residual < 0)
        per_weight = ratio(residual, weight) if batch.terms.weight else residual
        self._span = np.ptp(per_weight, axis=-1, keepdims=True)

    def root_gains(self, orderings: Ints) -> tuple[Floats, Floats]:
        """Bounds on the square root of the best gain, and on the reach: (orderings, nodes)."""
        batch, coarse = self._batch, self._batch.training.orderings.coarse
        counted = np.zeros((len(orderings), len(batch.nodes), 1 << self._bits, 2), dtype=np.int64)
        for source, out in zip(batch.training.orderings.source[orderings], counted, strict=True):
            bins = coarse[source].take(batch.rows, mode="wrap") >> COARSE_BITS - self._bits
            np.add.at(out.ravel(), (self._first_bin + 2 * bins).ravel(), self._packed)
        weight = (counted[..., 0] + counted[..., 1] >> FIELD) * self._units[0]
        rises, falls = np.moveaxis(counted & (1 << FIELD) - 1, -1, 0) * self._units[1]
        after = np.cumsum(rises - falls, axis=-1)
        largest = np.maximum(after + falls, rises - after) + self._rounding
        left = np.cumsum(weight, axis=-1) - weight
        lighter = np.minimum(left, left[..., -1:] + weight[..., -1:] - left - weight)

        def bound(size: Floats, lighter: Floats, whole: Floats) -> Floats:
            # A side's mean lies within the residuals' span, so a large sum needs a heavy side.
            size, lighter = size[..., 1:-1], lighter[..., 1:-1]  # no cut parts missing values
            lighter = np.clip(lighter, size / self._span, whole / 2)
            return np.asarray((size / np.sqrt(lighter * (1 - lighter / whole))).max(axis=-1))

        gain = bound(largest, lighter, self._weight)
        if not (extremes := batch.extremes):
            return gain, gain
        rest = np.maximum(self._weight - extremes.heaviest, extremes.lightest)
        return gain, bound(largest + extremes.pull, lighter - extremes.heaviest, rest)

"""A cheap bound on each scan's gain, so that hopeless orderings need not be sorted.

One counting pass puts a node's rows in bins of neighbouring values. Inside a bin, the running sum
of residuals can rise by at most the bin's positive residuals, and fall by its negative ones. This
needs a quadratic loss with one residual to a row.
"""

import numpy as np

from treestab.arrays import Floats, Ints
from treestab.tree.losses.squared import bound_on_range
from treestab.tree.orderings import COARSE_BITS
from treestab.tree.search.batch import Batch

FEWEST_ORDERINGS = 4
FEWEST_ROWS_PER_BIN = 10
NOISE_GAIN = 12  # about the best that noise alone gains, in a node's mean losses
FINENESS = 10  # bins are made so fine that a bound is about 1.5 / FINENESS above the winner's
ROUNDING = 1e-9


def screen_for(batch: Batch, orderings: int, parent_share: Floats) -> "Screen | None":
    """A screen, if one is likely to pay. `parent_share` is each parent's gain over its loss."""
    terms = batch.statistics.terms
    is_suited = batch.training.loss.is_quadratic and len(terms) == 1 and terms[0].as_integers
    if not is_suited or orderings < FEWEST_ORDERINGS or batch.width < 16 * FEWEST_ROWS_PER_BIN:
        return None
    summary = batch.frontier.summary.take(batch.nodes)
    expected_gain = summary.loss * np.maximum(parent_share / 2, NOISE_GAIN / summary.rows)
    spread = np.abs(terms[0].values).sum(axis=-1) / np.sqrt(summary.weight * expected_gain)
    bits = int(np.clip(np.ceil(np.log2(FINENESS * spread.mean())), 4, COARSE_BITS))
    return Screen(batch, bits) if FEWEST_ROWS_PER_BIN << bits <= batch.width else None


class Screen:
    def __init__(self, batch: Batch, bits: int) -> None:
        self._batch, self._bits = batch, bits
        weight, (residual,) = batch.statistics.weight, (t.values for t in batch.statistics.terms)
        weights = weight.values if weight else batch.is_filled
        # Two sums for the price of one pass: the weight is the real part.
        self._terms = np.empty(residual.shape, dtype=complex)
        self._terms.real, self._terms.imag = weights, np.abs(residual)
        # Each node has its bins twice: for the rows above its value, and for those below.
        self._first_bin = (2 * np.arange(len(residual))[:, None] + (residual < 0)) << bits
        lightest = np.min(weights, axis=-1, where=batch.is_filled, initial=np.inf) if weight else 1
        self._lightest_leaf = np.reshape(lightest * batch.training.model.min_leaf, (-1, 1))

    def bounds(self, orderings: Ints) -> Floats:
        """On the best gain, and on the best after an omission: (2, orderings, nodes)."""
        batch, every = self._batch, self._batch.training.orderings
        sums = np.zeros((len(orderings), len(batch.nodes), 2, 1 << self._bits), dtype=complex)
        for source, out in zip(every.source[orderings], sums, strict=True):
            bins = every.coarse[source].take(batch.rows, mode="wrap")
            bins >>= COARSE_BITS - self._bits
            np.add.at(out.ravel(), (self._first_bin + bins).ravel(), self._terms.ravel())
        rises, falls = sums.imag[:, :, 0], sums.imag[:, :, 1]
        weight = sums.real.sum(axis=2)

        # By bin: the largest size of the running residual, and the range of the lighter side.
        after = np.cumsum(rises - falls, axis=-1)
        largest = np.maximum(after + falls, rises - after)
        left = np.cumsum(weight, axis=-1)
        whole = left[..., -1:]
        lightest = np.maximum(np.minimum(left - weight, whole - left), self._lightest_leaf)
        lightest = np.minimum(lightest, whole / 2)
        gain = np.square(largest) * whole / (lightest * (whole - lightest))
        best = gain.max(axis=-1) * (1 + ROUNDING)
        if not batch.extremes:
            return np.array([best, best])
        heaviest = np.minimum(lightest + weight, whole / 2)
        raised = bound_on_range(gain, lightest, heaviest, whole, batch.extremes)
        return np.array([best, raised.max(axis=-1) * (1 + ROUNDING)])

"""A cheap bound on each scan's gain, so that hopeless orderings need not be sorted.

One counting pass puts a node's rows in bins of neighbouring values. Inside a bin, the running sum
of residuals can rise by at most the bin's positive residuals, and fall by its negative ones. This
needs a quadratic loss with one residual to a row.
"""

import numpy as np

from treestab.arrays import Floats, Ints, ratio
from treestab.tree.losses.squared import bound_on_range
from treestab.tree.orderings import COARSE_BITS
from treestab.tree.search.batch import Batch

FEWEST_ORDERINGS = 4
ROWS_PER_BIN = 16  # finer bins would cost more to bound than they save in sorting
FEWEST_BITS = 4
ROUNDING = 1e-9


def screen_for(batch: Batch, orderings: int) -> "Screen | None":
    """A screen, if one is likely to pay."""
    terms = batch.statistics.terms
    is_suited = batch.training.loss.is_quadratic and len(terms) == 1 and terms[0].as_integers
    bits = min((batch.width // ROWS_PER_BIN).bit_length() - 1, COARSE_BITS)
    return (
        Screen(batch, bits)
        if is_suited and orderings >= FEWEST_ORDERINGS and bits >= FEWEST_BITS
        else None
    )


class Screen:
    def __init__(self, batch: Batch, bits: int) -> None:
        self._batch, self._bits = batch, bits
        weight, (residual,) = batch.statistics.weight, (t.values for t in batch.statistics.terms)
        copies = batch.is_filled if batch.copies is None else batch.copies
        weights = weight.values if weight else copies
        # Two sums for the price of one pass: the weight is the real part.
        self._terms = np.empty(residual.shape, dtype=complex)
        self._terms.real, self._terms.imag = weights, np.abs(residual)
        # Each node has its bins twice: for the rows above its value, and for those below.
        self._first_bin = (2 * np.arange(len(residual))[:, None] + (residual < 0)) << bits
        lightest = (
            np.min(ratio(weights, copies), axis=-1, where=batch.is_filled, initial=np.inf)
            if weight
            else 1
        )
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
        weight = sums.real[:, :, 0] + sums.real[:, :, 1]

        # By bin: how high and how deep the running residual goes, and the range of the lighter side.
        after = np.cumsum(rises - falls, axis=-1)
        highest, deepest = after + falls, rises - after
        left = np.cumsum(weight, axis=-1)
        whole = left[..., -1:]
        lightest = np.maximum(np.minimum(left - weight, whole - left), self._lightest_leaf)
        lightest = np.minimum(lightest, whole / 2)
        balance = whole / (lightest * (whole - lightest))
        best = (np.square(np.maximum(highest, deepest)) * balance).max(axis=-1) * (1 + ROUNDING)
        if not batch.extremes:
            return np.array([best, best])
        heaviest = np.minimum(lightest + weight, whole / 2)
        # The same for the lighter side's own residual. In the middle bin, either side may be it.
        on_left = np.array([highest, deepest]).clip(min=0)
        lead = np.maximum(
            on_left * (2 * (left - weight) <= whole), on_left[::-1] * (2 * left >= whole)
        )
        is_up = np.array([True, False]).reshape(2, 1, 1, 1)
        gain = np.square(lead) * balance
        raised = bound_on_range(gain, is_up, lightest, heaviest, whole, batch.extremes)
        return np.array([best, raised.max(axis=(0, -1)) * (1 + ROUNDING)])

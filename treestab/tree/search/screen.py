"""A cheap bound on each scan's gain, so that hopeless orderings need not be sorted.

One counting pass puts a node's rows in bins of neighbouring values. Inside a bin, the running sum
of residuals can rise by at most the bin's positive residuals, and fall by its negative ones. The
loss says what that allows a cut to gain.
"""

import numpy as np

from treestab.arrays import Array, Floats, Ints, ratio
from treestab.tree.binning import BAND_BITS, BIN_BITS
from treestab.tree.losses.base import Bins
from treestab.tree.search.batch import Batch

FEWEST_ORDERINGS = 4
ROWS_PER_BIN = 16  # finer bins would cost more to bound than they save in sorting
ROUNDING = 1e-6


def screen_for(batch: Batch, orderings: int) -> "Screen | None":
    """A screen, if one is likely to pay."""
    bits = min((batch.width // ROWS_PER_BIN).bit_length() - 1, BIN_BITS)
    if orderings < FEWEST_ORDERINGS or bits < BAND_BITS:
        return None
    has_one_residual = batch.training.loss.is_screened and len(batch.training.cases.target) <= 2
    return Screen(batch, bits) if has_one_residual and batch.has_even_weights else None


class Screen:
    """Bounds the scans of a batch, with `2**bits` bins for each."""

    def __init__(self, batch: Batch, bits: int) -> None:
        self._batch, self._bits = batch, bits
        weight, residual = batch.statistics.weight, batch.statistics.terms[0].values
        copies = batch.is_filled if batch.copies is None else batch.copies
        weights = weight.values if weight else copies
        # Two sums for the price of one pass: the weight is the real part.
        self._terms = np.empty(residual.shape, dtype=complex)
        self._terms.real, self._terms.imag = weights, np.abs(residual)
        # Each node has its bins twice: for the rows above its value, and for those below.
        nodes = np.arange(len(residual), dtype=np.uint32)[:, None]
        self._first_bin = (2 * nodes + (residual < 0)) << bits

        lightest = np.ones((len(residual), 1))
        if weight:
            of_one_row = np.where(batch.is_filled, ratio(weights, copies), np.inf)
            lightest = of_one_row.min(axis=-1, keepdims=True)
        self._lightest_leaf = lightest * batch.training.model.min_leaf
        per_weight = ratio(residual, weights) if weight or batch.copies is not None else residual
        furthest = [per_weight.max(axis=-1, keepdims=True), -per_weight.min(axis=-1, keepdims=True)]
        self._deviations = np.maximum(furthest, 0)

    def bounds(self, orderings: Ints) -> Floats:
        """On the best gain, and on the best after an omission: (2, orderings, nodes)."""
        batch, every = self._batch, self._batch.training.orderings
        columns, column_of = np.unique(every.column[orderings], return_inverse=True)
        sums = self._sums(columns)
        bins_in_a_band = 1 << self._bits - BAND_BITS
        has_cuts = ~every.is_one_value[columns, None].repeat(bins_in_a_band, axis=-1)
        if (gaps_first := every.missing_first[orderings]).any():
            # The gaps have the last band, so this ordering only moves that to the front.
            sums, has_cuts = sums[column_of], has_cuts[column_of]
            for each in (sums, has_cuts):
                each[gaps_first] = np.roll(each[gaps_first], bins_in_a_band, axis=-1)

        rises, falls = sums.imag[:, :, 0], sums.imag[:, :, 1]
        by_bin = sums[:, :, 0] + sums[:, :, 1].conj()  # the weight, and the signed residual
        weight, running = by_bin.real, np.cumsum(by_bin, axis=-1)
        left, after = running.real, running.imag
        leads = np.maximum([after + falls, rises - after], 0)
        if not has_cuts.all():
            leads *= has_cuts
        bins = Bins(
            before=left - weight,
            weight=weight,
            leads=leads,
            whole=left[0, :, -1:],
            lightest_leaf=self._lightest_leaf,
            deviations=self._deviations[:, None],
        )
        bounds = batch.training.loss.bound_bins(bins, batch.extremes)
        return np.array([most.max(axis=-1) * (1 + ROUNDING) for most in bounds])

    def _sums(self, columns: Ints) -> Array:
        """The terms by column, node, sign of residual and bin."""
        batch = self._batch
        sums = np.zeros((len(columns), len(batch.nodes), 2, 1 << self._bits), dtype=complex)
        bin_of_row = np.empty(batch.rows.shape, dtype=np.intp)
        for column, out in zip(columns, sums, strict=True):
            bins = batch.training.orderings.bins[column].take(batch.rows, mode="wrap")
            bins >>= BIN_BITS - self._bits
            bin_of_row[:] = self._first_bin + bins
            np.add.at(out.ravel(), bin_of_row.ravel(), self._terms.ravel())
        return sums

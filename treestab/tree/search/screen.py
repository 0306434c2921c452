"""A cheap bound on each scan's gain, so that hopeless orderings need not be sorted.

One counting pass puts a node's rows in bins of neighbouring values, and the loss says what the
sums of those bins allow a cut to gain.
"""

import numpy as np

from treestab.arrays import Array, Floats, Ints, ratio
from treestab.tree.binning import BAND_BITS
from treestab.tree.losses.bins import BinBounds, ScreenedRows
from treestab.tree.search.batch import CACHE_CELLS, Batch
from treestab.tree.search.plan import share_out

FEWEST_ORDERINGS = 4
ROWS_PER_BIN = 16  # finer bins would cost more to bound than they save in sorting
ROUNDING = 1e-6


def screen_for(batch: Batch, orderings: int) -> Screen | None:
    """A screen, if the loss has one and it is likely to pay."""
    bits = min((batch.width // ROWS_PER_BIN).bit_length() - 1, batch.training.orderings.bin_bits)
    if orderings < FEWEST_ORDERINGS or bits < BAND_BITS or not batch.has_even_weights:
        return None
    bounder = batch.training.loss.bin_bounds(len(batch.statistics.terms))
    return bounder and Screen(batch, bounder(screened_rows(batch)), bits)


def screened_rows(batch: Batch) -> ScreenedRows:
    """What a loss is told of a batch's rows."""
    weight, terms = batch.statistics.weight, batch.statistics.terms[0].values
    copies = batch.is_filled if batch.copies is None else batch.copies
    weights = weight.values if weight else copies
    lightest = np.ones((len(terms), 1))
    if weight:
        of_one_row = np.where(batch.is_filled, ratio(weights, copies), np.inf)
        lightest = of_one_row.min(axis=-1, keepdims=True)
    per_weight = terms if weights is batch.is_filled else ratio(terms, weights)
    lightest_leaf = lightest * batch.training.model.min_leaf
    return ScreenedRows(weights, not weight, terms, per_weight, lightest_leaf, batch.classes)


class Screen:
    """Bounds the scans of a batch, with `2**bits` bins for each."""

    def __init__(self, batch: Batch, loss: BinBounds, bits: int) -> None:
        self._batch, self._loss, self._bits = batch, loss, bits
        nodes = np.arange(len(batch.nodes), dtype=np.uint32)[:, None]
        self._first_bin = (loss.kinds * nodes + loss.kind_of_row) << bits
        self._shape = len(batch.nodes), loss.kinds, 1 << bits

    def bounds(self, orderings: Ints) -> Floats:
        """On the best gain, and on the best after an omission: (2, orderings, nodes)."""
        for_the_cache = -(-len(orderings) * np.prod(self._shape) // CACHE_CELLS)
        count = min(max(for_the_cache, 2 if self._batch.is_large else 1), len(orderings))
        parts = share_out(self._bounds, np.array_split(orderings, count), self._batch.is_large)
        return np.concatenate(parts, axis=1)

    def _bounds(self, orderings: Ints) -> Floats:
        """The same for one thread's part, whose orderings rise."""
        every = self._batch.training.orderings
        columns, column_of = np.unique(every.column[orderings], return_inverse=True)
        sums = self._sums(columns)
        values = every.values_in_bin[columns].reshape(len(columns), 1, 1, 1 << self._bits, -1)
        is_divisible = values.sum(axis=-1) > 1
        if (gaps_first := every.missing_first[orderings]).any():
            # The gaps have the last band, so this ordering only moves that to the front.
            sums, is_divisible = sums[column_of], is_divisible[column_of]
            for each in (sums, is_divisible):
                each[gaps_first] = np.roll(each[gaps_first], 1 << self._bits - BAND_BITS, axis=-1)
        inside = sums if is_divisible.all() else sums * is_divisible
        bounds = self._loss.bounds(sums, inside, self._batch.extremes)
        return np.array([most.max(axis=-1) * (1 + ROUNDING) for most in bounds])

    def _sums(self, columns: Ints) -> Array:
        """The loss's values, summed by column, node, kind of row and bin."""
        batch, every, values = (
            self._batch,
            self._batch.training.orderings,
            self._loss.values.ravel(),
        )
        sums = np.zeros((len(columns), *self._shape), dtype=values.dtype)
        bin_of_row = np.empty(batch.rows.shape, dtype=np.intp)
        for column, out in zip(columns, sums, strict=True):
            bins = every.bins[column].take(batch.rows, mode="wrap")
            bins >>= every.bin_bits - self._bits
            bin_of_row[:] = self._first_bin + bins
            np.add.at(out.ravel(), bin_of_row.ravel(), values)
        return sums

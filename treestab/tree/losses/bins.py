"""How a loss bounds the gains of the cuts in bins of neighbouring values, for the screen."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from treestab.arrays import Array, Bools, Floats, Ints
from treestab.tree.losses.base import Extremes

SUMMED_ROUNDING = 1e-10  # of a node's weight, in what is worked out from running sums


class ScreenedRows(NamedTuple):
    """The rows of some nodes, padded with zeros: (nodes, width). Units are as in `Statistics`."""

    weights: Floats | Bools
    are_counts: bool  # whether the weights only count rows, and so are whole numbers
    first_terms: Floats
    per_weight: Floats  # the first term, per unit of weight
    lightest_leaf: Floats  # (nodes, 1): the least that a side may weigh
    classes: Callable[[], Ints]  # for a loss that predicts them


class BinBounds(ABC):
    """A loss sorts the rows into a few *kinds*, and the screen sums a value by kind and bin."""

    kinds: int
    kind_of_row: Ints  # (nodes, width)
    values: Array  # (nodes, width)

    @abstractmethod
    def bounds(
        self, sums: Array, inside: Array, extremes: Extremes | None
    ) -> tuple[Floats, Floats]:
        """The most that a cut in or after each bin can gain, and the same after any one omission.

        Both arguments are (orderings, nodes, kinds, bins). `inside` is `sums` again, but 0 for a
        bin that no cut can divide. The results are (orderings, nodes, bins).
        """


class Leads(NamedTuple):
    """What is known of the cuts in each bin: (orderings, nodes, bins).

    Two fields have a first axis of two directions, upwards and downwards.
    """

    before: Floats  # the weight that is sure to be on a cut's left
    weight: Floats  # and that which may be on either side
    leads: Floats  # by direction: the furthest that the residuals on a cut's left can sum to
    whole: Floats  # (nodes, 1): the node's weight
    lightest_leaf: Floats  # (nodes, 1)
    deviations: Floats  # (2, 1, nodes, 1): the furthest residual per unit of weight


class ByResiduals(BinBounds):
    """For a loss whose one term is a residual, which it bounds from `Leads`.

    Inside a bin, the running sum can rise by at most the bin's positive residuals, and fall by
    its negative ones. So those are the two kinds of row.
    """

    kinds = 2

    def __init__(
        self, rows: ScreenedRows, bound: Callable[[Leads, Extremes | None], tuple[Floats, Floats]]
    ) -> None:
        self._bound, self._lightest_leaf = bound, rows.lightest_leaf
        self.kind_of_row = (rows.first_terms < 0).view(np.uint8)
        self._pairs = _InOneInteger(rows) if rows.are_counts else _InOneComplex(rows)
        self.values = self._pairs.values
        furthest = [rows.per_weight.max(axis=-1), -rows.per_weight.min(axis=-1)]
        self._deviations = np.maximum(furthest, 0)[:, None, :, None]

    def bounds(
        self, sums: Array, inside: Array, extremes: Extremes | None
    ) -> tuple[Floats, Floats]:
        pairs = self._pairs
        through, running = pairs.parted(np.cumsum(sums[:, :, 0] + sums[:, :, 1], axis=-1))
        rising_weight, rise = pairs.parted(inside[:, :, 0])
        falling_weight, fall = pairs.parted(inside[:, :, 1])
        leads, weight = np.empty((2, *through.shape)), rising_weight + falling_weight
        np.subtract(running, fall, out=leads[0])
        np.subtract(rise, running, out=leads[1])
        leads += pairs.rounding
        found = Leads(
            before=through - weight,
            weight=weight,
            leads=np.maximum(leads, 0, out=leads),
            whole=through[0, :, -1:],
            lightest_leaf=self._lightest_leaf,
            deviations=self._deviations,
        )
        return self._bound(found, extremes)


class _InOneComplex:
    """Each row's weight and residual as one number, so that one pass sums them both."""

    rounding = 0.0

    def __init__(self, rows: ScreenedRows) -> None:
        self.values = np.empty(rows.first_terms.shape, dtype=complex)
        self.values.real, self.values.imag = rows.weights, rows.first_terms

    def parted(self, sums: Array) -> tuple[Floats, Floats]:
        """The weights and the residuals in sums of the shape (orderings, nodes, bins)."""
        return sums.real, sums.imag


class _InOneInteger:
    """The same for rows that are only counted. Integers are summed in half the time,
    which matters the more because NumPy keeps other threads waiting while it does so.

    The count is in the high bits. The residual is in the others, as a multiple of a tiny unit.
    """

    def __init__(self, rows: ScreenedRows) -> None:
        counts, residuals = rows.weights.astype(np.int64), rows.first_terms
        self._bits = 62 - int(counts.sum(axis=-1).max()).bit_length()
        size = np.abs(residuals).sum(axis=-1, keepdims=True)
        self._unit = np.ldexp(1.0, np.frexp(size)[1] + 1 - self._bits)
        self.values = (counts << self._bits) + (residuals / self._unit).astype(np.int64)
        self.rounding = residuals.shape[-1] * self._unit

    def parted(self, sums: Array) -> tuple[Floats, Floats]:
        counts = (sums + (1 << self._bits - 1)) >> self._bits
        return counts.astype(float), (sums - (counts << self._bits)) * self._unit

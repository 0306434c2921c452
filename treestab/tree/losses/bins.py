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
        # Two sums for the price of one pass: the weight is the real part.
        self.values = np.empty(rows.first_terms.shape, dtype=complex)
        self.values.real, self.values.imag = rows.weights, rows.first_terms
        furthest = [rows.per_weight.max(axis=-1), -rows.per_weight.min(axis=-1)]
        self._deviations = np.maximum(furthest, 0)[:, None, :, None]

    def bounds(
        self, sums: Array, inside: Array, extremes: Extremes | None
    ) -> tuple[Floats, Floats]:
        through = np.cumsum(sums[:, :, 0] + sums[:, :, 1], axis=-1)
        rising, falling = inside[:, :, 0], inside[:, :, 1]
        leads = np.empty((2, *through.shape))
        np.subtract(through.imag, falling.imag, out=leads[0])
        np.subtract(rising.imag, through.imag, out=leads[1])
        weight = rising.real + falling.real
        found = Leads(
            before=through.real - weight,
            weight=weight,
            leads=np.maximum(leads, 0, out=leads),
            whole=through.real[0, :, -1:],
            lightest_leaf=self._lightest_leaf,
            deviations=self._deviations,
        )
        return self._bound(found, extremes)

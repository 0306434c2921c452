"""Running sums along orderings: the one step that every split search is made of.

A *scan* is one node's rows taken along one ordering. It has a row of *slots*, and cut `j` falls
after slot `j`. Many scans are made at once, so arrays have the shape (orderings, nodes, slots).
Nodes are padded to one width, with zeros that no sum notices.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from treestab.arrays import Array, Bools, Floats, Ints
from treestab.tree.histogram import Histogram
from treestab.tree.orderings import MISSING_FIRST


class Slots(NamedTuple):
    """Some cuts, by their position on each axis of the scans."""

    ordering: Ints
    node: Ints
    slot: Ints


class RowCounts:
    """How many rows lie on each side of each cut. Arrays broadcast to the scans' shape."""

    def __init__(self, left: Floats, sizes: Ints, min_leaf: int) -> None:
        self.left, self.sizes, self.min_leaf = left, sizes, min_leaf
        # Sorted scans of the same nodes share one of these, so a loss keeps here what it derives.
        self.derived: dict[str, Any] = {}

    @cached_property
    def right(self) -> Floats:
        return np.asarray(self.sizes[:, None] - self.left)

    @cached_property
    def allowed(self) -> Bools:
        """Whether each cut leaves --min-leaf rows on both sides."""
        return (self.left >= self.min_leaf) & (self.right >= self.min_leaf)

    @cached_property
    def balance(self) -> Floats:
        """`n / (n_left n_right)`, and 0 where the cut is not allowed."""
        balance = self.sizes[:, None] / np.maximum(self.left * self.right, 1)
        balance *= self.allowed
        return np.asarray(balance)


class Term:
    """A number for each row, to be summed along scans: (nodes, width).

    NumPy accumulates integers ten times as fast as floats, and with no rounding. So unless
    `as_integers` is false, a sorted scan sums whole multiples of a tiny unit.
    """

    def __init__(self, values: Floats, as_integers: bool = True) -> None:
        self.values, self.as_integers = values, as_integers

    @cached_property
    def integers(self) -> tuple[Ints, Ints, Floats]:
        """The multiples (nodes, width), their totals (nodes,), and the unit (nodes, 1)."""
        size = np.abs(self.values).sum(axis=-1, keepdims=True)
        unit = np.ldexp(1.0, np.frexp(size)[1] - 62)
        scaled = self.values / unit
        multiples = np.rint(scaled, out=scaled).astype(np.int64)
        return multiples, multiples.sum(axis=-1), unit


class Scans(ABC):
    """Some scans of one shape. A subclass says how the rows get into their slots."""

    shape: tuple[int, ...]
    rows: RowCounts
    is_boundary: Bools | None  # whether a cut parts two different values; None if every cut does

    @abstractmethod
    def arrange(self, per_row: Array) -> Array:
        """Values of the shape (nodes, width), moved to their slots."""

    @abstractmethod
    def code_at(self, cuts: Slots, ranks: Ints) -> Ints:
        """The code of the row that has each rank, from 0, in each cut's scan."""

    def _count_rows(self, by_slot: Array, sizes: Ints, min_leaf: int) -> None:
        """Set `rows`, where a slot may hold any number of them."""
        self._running_rows = np.cumsum(by_slot)  # through all the scans, one after another
        running = self._running_rows.reshape(self.shape)
        self._rows_before = running[..., 0] - by_slot[..., 0]
        left = np.subtract(running, self._rows_before[..., None], dtype=float)
        self.rows = RowCounts(left, sizes, min_leaf)

    def _slot_at(self, cuts: Slots, ranks: Ints) -> Ints:
        """After `_count_rows`: the flat slot of the row that has each rank in each cut's scan."""
        overall = self._rows_before[cuts.ordering, cuts.node] + ranks
        return np.asarray(np.searchsorted(self._running_rows, overall, side="right"))

    def left_sums(self, term: Term) -> Floats:
        """The sum on the left of each cut."""
        return np.cumsum(self.arrange(term.values), axis=-1)

    def both_sums(self, term: Term) -> tuple[Floats, Floats]:
        """The sum on the left of each cut, and the sum on its right."""
        arranged = self.arrange(term.values)
        # Summed from its own end: the total less the left would lose a light side's digits.
        right = np.zeros_like(arranged)
        np.cumsum(arranged[..., :0:-1], axis=-1, out=right[..., -2::-1])
        return np.cumsum(arranged, axis=-1), right

    def valid(self) -> Bools:
        """The cuts that part two values and leave enough rows on each side."""
        allowed = self.rows.allowed
        valid = allowed if self.is_boundary is None else allowed & self.is_boundary
        return np.broadcast_to(valid, self.shape)

    def pick(self, per_cut: Array, cuts: Slots) -> Array:
        """Some cuts' entries of an array that broadcasts to the scans' shape."""
        flat, stride = np.zeros_like(cuts.slot), 1
        for position, length in zip(cuts[::-1], per_cut.shape[::-1], strict=True):
            if length > 1:
                flat = flat + position * stride
            stride *= length
        return np.asarray(per_cut.take(flat))


class SortedScans(Scans):
    """One entry to a slot. `codes` (orderings, nodes, width) is overwritten."""

    def __init__(
        self,
        codes: Ints,
        highest: int,
        rows: RowCounts,
        repeats: bool,
        missing_first: Bools,
        copies: Floats | None,
    ) -> None:
        self.shape, self.rows, self._has_copies = codes.shape, rows, copies is not None
        _, nodes, width = codes.shape
        # Sorting each code with its row's position in the low bits is far quicker than an argsort.
        self._position_bits = bits = (width - 1).bit_length()
        fits_32_bits = highest.bit_length() + bits <= 32
        self._keys: Array = codes.astype(np.uint32 if fits_32_bits else np.int64, copy=False)
        self._keys <<= bits
        self._keys |= np.arange(width, dtype=self._keys.dtype)
        self._keys.sort(axis=-1)
        self._order = (self._keys & (1 << bits) - 1).astype(np.intp, copy=False)
        if nodes > 1:
            self._order += np.arange(0, nodes * width, width)[:, None]
        self.is_boundary = self._boundaries(missing_first) if repeats else None
        if copies is not None:
            self._count_rows(self.arrange(copies.astype(np.intp)), rows.sizes, rows.min_leaf)

    def _boundaries(self, missing_first: Bools) -> Bools:
        """Whether each slot's code differs from the next one's."""
        codes = self._keys >> self._position_bits
        differs = np.zeros(self.shape, dtype=bool)
        np.not_equal(codes.ravel()[1:], codes.ravel()[:-1], out=differs.ravel()[:-1])
        if missing_first.any():
            # The column's other ordering has the cut that parts missing from present, and all the
            # cuts of a node that has no missing value.
            has_missing = codes[..., :1] == MISSING_FIRST
            differs &= (codes != MISSING_FIRST) & (has_missing | ~missing_first)
        return differs

    def arrange(self, per_row: Array) -> Array:
        return np.asarray(per_row.take(self._order, mode="wrap"))  # "wrap" skips the bounds check

    def _running(self, multiples: Ints, totals: Ints) -> Ints:
        """The running sum of a term's whole multiples along each scan."""
        running = self.arrange(multiples)
        # One flat pass, which frees the GIL. Each scan starts by cancelling the one before.
        orderings, _, width = self.shape
        flat = running.ravel()
        flat[width::width] -= np.tile(totals, orderings)[:-1]
        np.cumsum(flat, out=flat)
        return running

    def left_sums(self, term: Term) -> Floats:
        multiples, totals, unit = term.integers
        sums = self._running(multiples, totals).astype(float)
        sums *= unit
        return sums

    def both_sums(self, term: Term) -> tuple[Floats, Floats]:
        if not term.as_integers:
            return super().both_sums(term)
        multiples, totals, unit = term.integers
        running = self._running(multiples, totals)
        left = running * unit
        return left, np.subtract(totals[:, None], running, out=running) * unit

    def code_at(self, cuts: Slots, ranks: Ints) -> Ints:
        _, nodes, width = self.shape
        if self._has_copies:
            keys = self._keys.take(self._slot_at(cuts, ranks))
        else:
            keys = self._keys.take((cuts.ordering * nodes + cuts.node) * width + ranks)
        return np.asarray((keys >> self._position_bits).astype(np.int32))


class CountedScans(Scans):
    """One code to a slot, which is quicker than sorting where a column has few values.

    `bin_of_slot` rearranges the histogram's bins, if the codes are not in order already.
    """

    def __init__(
        self,
        histogram: Histogram,
        bin_of_slot: Ints | None,
        sizes: Ints,
        min_leaf: int,
        missing_first: Bools,
    ) -> None:
        self.shape, self._histogram, self._bin_of_slot = histogram.shape, histogram, bin_of_slot
        counts = self._in_order(histogram.counts)
        self._count_rows(counts.astype(np.intp), sizes, min_leaf)
        self.is_boundary = counts > 0
        self.is_boundary &= self.is_boundary[..., :1] | ~missing_first  # as in SortedScans
        self.is_boundary[..., MISSING_FIRST] = False

    def _in_order(self, sums: Floats) -> Floats:
        """From the histogram's bins to the slots."""
        return sums if self._bin_of_slot is None else sums.take(self._bin_of_slot)

    def arrange(self, per_row: Array) -> Floats:
        return self._in_order(self._histogram.sums(per_row))

    def code_at(self, cuts: Slots, ranks: Ints) -> Ints:
        return np.asarray((self._slot_at(cuts, ranks) % self.shape[2]).astype(np.int32))

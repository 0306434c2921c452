"""A block of nodes put in order along their orderings.

A *line* is one node along one ordering. Arrays have the shape (orderings, nodes, slots), with nodes padded
to one width so that sums restart, exactly, at each line. Cut `j` falls after slot `j`.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from treestab.arrays import Array, Bools, Floats, Ints, ratio
from treestab.tree.orderings import MISSING_FIRST

SPARSEST, FEWEST_PLACED = 3, 1 << 15  # codes to a row, and rows, for placing to beat sorting
Slots = tuple[Ints, Ints, Ints]  # ordering, node and slot of some cuts in a block


class Spacing:
    """How many rows lie on each side of each cut. Sorted lines of the same nodes share one."""

    def __init__(self, left: Floats, sizes: Ints, min_leaf: int) -> None:
        self.left, self.sizes = left, sizes
        self.right = sizes[:, None] - left
        self.allowed = (left >= min_leaf) & (self.right >= min_leaf)
        self.balance = ratio(sizes[:, None] * self.allowed, left * self.right)
        self.memo: dict[str, Any] = {}  # for what a loss derives from these alone


class Summand:
    """Per-row values of the shape (nodes, width), to be summed along lines."""

    def __init__(self, values: Floats, fixed_point: bool = True) -> None:
        self.values, self.fixed_point = values, fixed_point
        self._fixed: tuple[Ints, Ints, Floats] | None = None

    def fixed(self) -> tuple[Ints, Ints, Floats]:
        """The values as whole multiples of a unit for each node, their totals, and the units.

        NumPy accumulates integers ten times as fast as floats, and with no rounding.
        """
        if self._fixed is None:
            size = np.abs(self.values).sum(axis=-1, keepdims=True)
            unit = np.ldexp(1.0, np.frexp(size)[1] - 62)
            multiples = np.rint(self.values / unit).astype(np.int64)
            self._fixed = multiples, multiples.sum(axis=-1), unit
        return self._fixed


class Lines(ABC):
    shape: tuple[int, ...]
    spacing: Spacing
    boundary: Bools | None  # where a cut parts two values; None for everywhere

    @abstractmethod
    def arrange(self, entries: Array) -> Array:
        """Per-row values of the shape (nodes, width), moved to their slots."""

    @abstractmethod
    def code_at(self, cuts: Slots, places: Ints) -> Ints:
        """The code of the row that stands at each place, from 0, on each cut's line."""

    def left_sums(self, summand: Summand) -> Floats:
        return np.cumsum(self.arrange(summand.values), axis=-1)

    def both_sums(self, summand: Summand) -> tuple[Floats, Floats]:
        arranged = self.arrange(summand.values)
        # Summed from its own end: the total less the left would lose a light side's digits.
        right = np.zeros_like(arranged)
        np.cumsum(arranged[..., :0:-1], axis=-1, out=right[..., -2::-1])
        return np.cumsum(arranged, axis=-1), right

    def valid(self) -> Bools:
        allowed = self.spacing.allowed
        valid = allowed if self.boundary is None else allowed & self.boundary
        return np.broadcast_to(valid, self.shape)

    def pick(self, per_cut: Array, cuts: Slots) -> Array:
        """From an array that broadcasts to the lines' shape."""
        flat, stride = np.zeros_like(cuts[0]), 1
        for at, size in zip(cuts[::-1], per_cut.shape[::-1], strict=True):
            flat, stride = flat + at * stride if size > 1 else flat, stride * size
        return np.asarray(per_cut.take(flat))


class SortedLines(Lines):
    """One row to a slot."""

    def __init__(
        self, codes: Ints, highest: int, spacing: Spacing, repeats: bool, missing_first: Bools
    ) -> None:
        self.shape, self.spacing = codes.shape, spacing
        _, nodes, width = codes.shape
        if not repeats and highest < SPARSEST * width and width > FEWEST_PLACED:
            self._place(codes, highest)
        else:
            self._sort(codes, highest)
        if nodes > 1:
            self.order += np.arange(0, nodes * width, width)[:, None]

        self.boundary = None
        if repeats:
            ordered = self._keys >> self._bits
            self.boundary = np.zeros(self.shape, dtype=bool)
            np.not_equal(ordered.ravel()[1:], ordered.ravel()[:-1], out=self.boundary.ravel()[:-1])
            if missing_first.any():
                has_missing = ordered[..., :1] == MISSING_FIRST
                self.boundary &= (ordered != MISSING_FIRST) & (has_missing | ~missing_first)

    def _sort(self, codes: Ints, highest: int) -> None:
        """Sorting each code together with its row's place is far quicker than an argsort."""
        self._bits = (self.shape[2] - 1).bit_length()
        narrow = highest.bit_length() + self._bits <= 32
        self._keys: Array = codes.astype(np.uint32 if narrow else np.int64, copy=False)
        self._keys <<= self._bits
        self._keys |= np.arange(self.shape[2], dtype=self._keys.dtype)
        self._keys.sort(axis=-1)
        self.order: Ints = (self._keys & (1 << self._bits) - 1).astype(np.intp, copy=False)

    def _place(self, codes: Ints, highest: int) -> None:
        """With many of the ordering's codes and none twice, put each row at its code and close up."""
        self._bits, self._keys = 0, codes
        self.order = np.empty(self.shape, dtype=np.intp)
        places = np.arange(self.shape[2], dtype=np.int32)
        for line in np.ndindex(self.shape[:2]):
            size, at_code = self.spacing.sizes[line[1]], np.full(highest, -1, dtype=np.int32)
            at_code[codes[line][:size].astype(np.intp)] = places[:size]
            codes[line][:size] = present = np.flatnonzero(at_code >= 0)
            self.order[line][:size], self.order[line][size:] = at_code.take(present), places[size:]

    def arrange(self, entries: Array) -> Array:
        return np.asarray(entries.take(self.order, mode="wrap"))  # "wrap" skips the bounds check

    def _running(self, multiples: Ints, totals: Ints) -> Ints:
        running = self.arrange(multiples)
        # One flat pass, which frees the GIL; each line starts by cancelling the one before.
        flat = running.ravel()
        flat[self.shape[2] :: self.shape[2]] -= np.tile(totals, self.shape[0])[:-1]
        np.cumsum(flat, out=flat)
        return running

    def left_sums(self, summand: Summand) -> Floats:
        multiples, totals, unit = summand.fixed()
        sums = self._running(multiples, totals).astype(float)
        sums *= unit
        return sums

    def both_sums(self, summand: Summand) -> tuple[Floats, Floats]:
        if not summand.fixed_point:
            return super().both_sums(summand)
        multiples, totals, unit = summand.fixed()
        running = self._running(multiples, totals)
        left = running * unit
        return left, np.subtract(totals[:, None], running, out=running) * unit

    def code_at(self, cuts: Slots, places: Ints) -> Ints:
        return np.asarray(
            (
                self._keys.take((cuts[0] * self.shape[1] + cuts[1]) * self.shape[2] + places)
                >> self._bits
            ).astype(np.int32)
        )


class Tally:
    """Sums by line and code: (orderings, nodes, codes)."""

    def __init__(self, codes: Ints, highest: int) -> None:
        self.shape = (*codes.shape[:2], highest + 1)
        first_bins = np.arange(0, np.prod(self.shape), highest + 1)
        self.bins = codes + first_bins.reshape(*codes.shape[:2], 1)  # of each row, in flat sums
        self.counts = self.sums(1.0)

    def sums(self, entries: Array | float) -> Floats:
        totals = np.zeros(self.shape)
        values = np.broadcast_to(entries, self.bins.shape).ravel() if np.ndim(entries) else entries
        np.add.at(totals.ravel(), self.bins.ravel(), values)
        return totals


class TalliedLines(Lines):
    """One code to a slot: quicker where a column has few values.

    `in_order` has the flat bin for each slot, if the codes are not in order already.
    """

    def __init__(
        self, tally: Tally, in_order: Ints | None, sizes: Ints, min_leaf: int, missing_first: Bools
    ) -> None:
        self.shape, self._tally, self._in_order = tally.shape, tally, in_order
        counts = self._ordered(tally.counts)
        self._running = np.cumsum(counts)
        left = self._running.reshape(self.shape)
        self._line_starts = left[..., 0] - counts[..., 0]
        self.spacing = Spacing(left - self._line_starts[..., None], sizes, min_leaf)
        self.boundary = counts > 0
        self.boundary &= self.boundary[..., :1] | ~missing_first
        self.boundary[..., MISSING_FIRST] = False

    def _ordered(self, sums: Floats) -> Floats:
        return sums if self._in_order is None else sums.take(self._in_order)

    def arrange(self, entries: Array) -> Floats:
        return self._ordered(self._tally.sums(entries))

    def code_at(self, cuts: Slots, places: Ints) -> Ints:
        found = np.searchsorted(self._running, self._line_starts[cuts[:2]] + places, side="right")
        return np.asarray((found % self.shape[2]).astype(np.int32))

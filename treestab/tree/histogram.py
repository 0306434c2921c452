"""Sums by code: the quick way along an ordering that has few values."""

from functools import cached_property
from math import prod

import numpy as np

from treestab.arrays import Array, Floats, Ints

ROWS_PER_CELL = 8  # orderings are bundled while their table has at least this many rows to a cell


class Histogram:
    """Sums of the shape (orderings, nodes, codes), from `codes` (orderings, nodes, width).

    A *bundle* is some orderings that are summed in one pass, into a table with a cell for each
    combination of their codes. Each one's own sums are then a margin of that small table.
    """

    def __init__(self, codes: Ints, highest: Ints, copies: Floats | None = None) -> None:
        """`highest` is each ordering's highest code. `copies` are as in `RowSets`, but padded."""
        orderings, nodes, width = codes.shape
        self.shape, self._codes = (orderings, nodes, int(highest.max()) + 1), codes
        self._bundles: list[tuple[int, list[int], Ints]] = []  # first ordering, sides, row's cell
        first = 0
        for sides in _bundled((highest + 1).tolist(), width // ROWS_PER_CELL):
            cell = codes[first]
            for ordering, side in enumerate(sides[1:], start=first + 1):
                cell = cell * side + codes[ordering]
            first_cells = np.arange(0, nodes * prod(sides), prod(sides))[:, None]
            self._bundles.append((first, sides, (cell + first_cells).ravel()))
            first += len(sides)
        self.counts = self.sums(1.0 if copies is None else copies)

    @cached_property
    def bin_of_row(self) -> Ints:
        """(orderings, nodes, width): a position in the flattened sums."""
        first_bins = np.arange(0, prod(self.shape), self.shape[-1])
        return np.asarray(self._codes + first_bins.reshape(*self.shape[:2], 1))

    def sums(self, per_row: Array | float) -> Floats:
        """Of one number, or of values (nodes, width), or of each ordering's own values."""
        totals, nodes = np.zeros(self.shape), self.shape[1]
        # An unpickled array has a dtype object of its own, which makes `add.at` ten times as slow.
        values = np.asarray(per_row, dtype=float).view(np.float64)
        if values.ndim == len(self.shape):
            np.add.at(totals.ravel(), self.bin_of_row.ravel(), values.ravel())
            return totals
        for first, sides, cell in self._bundles:
            table = np.zeros(nodes * prod(sides))
            np.add.at(table, cell, values.ravel() if values.ndim else values)
            for ordering, side in enumerate(sides[:-1], start=first):
                table = table.reshape(nodes, side, -1)
                totals[ordering, :, :side], table = table.sum(axis=2), table.sum(axis=1)
            totals[first + len(sides) - 1, :, : sides[-1]] = table.reshape(nodes, -1)
        return totals


def _bundled(sides: list[int], most_cells: int) -> list[list[int]]:
    """The sides in runs, each as long as its product allows."""
    bundles = [[sides[0]]]
    for side in sides[1:]:
        if prod(bundles[-1]) * side <= most_cells:
            bundles[-1].append(side)
        else:
            bundles.append([side])
    return bundles

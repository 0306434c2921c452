"""Predictors, sorted once and kept as ranks.

An *ordering* is one way to put a column's rows in order, so that every candidate split is a cut across
an ordering. A numeric column has an ordering with missing values last and, if it has any, another with them
first. A categorical column has an ordering for each way that its levels are ordered.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from treestab.arrays import Bools, Floats, Ints
from treestab.data.dataset import Column
from treestab.work import in_parallel

MISSING_FIRST = 0  # the code of a missing value in an ordering that has them first
COARSE_BITS = 7
LAST = np.finfo(float).max  # stands in for a missing value while sorting
EXHAUSTIVE_LEVELS = 10  # with three or more classes, every subset of this many levels is tried


@dataclass(frozen=True, eq=False)
class Values:
    """What a column's codes stand for. Pointing into its cells takes half the room of a copy."""

    cells: Floats
    examples: Ints  # a cell for each code, from 1

    def of(self, codes: Ints) -> Floats:
        """Infinite for the code of a missing value."""
        present = self.cells.take(self.examples.take(codes - 1, mode="clip"))
        return np.where(codes > len(self.examples), np.inf, present)


@dataclass(frozen=True, eq=False)
class Orderings:
    """Codes run from 1 to `size`; `size + 1` is missing and `size + 2` pads a short node."""

    codes: Ints  # (sources, rows + 1); the extra row is the padding
    coarse: Ints  # the same, scaled down to COARSE_BITS
    values: tuple[Values, ...]  # per column
    # The rest have one entry per ordering.
    source: Ints  # its row of `codes`
    column: Ints
    size: Ints
    categorical: Bools
    ordered: Bools  # whether its values number the levels of an ordered column
    missing_first: Bools
    repeats: Bools  # whether two rows may share a code
    component: Ints  # the part of the response whose mean orders the levels; -1 for a fixed order
    fixed_order: Floats  # (orderings, codes): the sort key of each level in a fixed order

    def __len__(self) -> int:
        return len(self.column)

    @property
    def padding_row(self) -> int:
        return int(self.codes.shape[1]) - 1

    def offset(self, orderings: Ints) -> Ints:
        """Add a row to this, and pass it to `codes.take`, for the row's code in the ordering."""
        return self.source[orderings] * int(self.codes.shape[1])

    def take(self, rows: Ints) -> "Orderings":
        """The orderings of these rows, which may repeat."""
        padded = np.append(rows, self.padding_row)
        codes, coarse = self.codes.take(padded, axis=1), self.coarse.take(padded, axis=1)
        return replace(
            self.with_repeats() if np.bincount(rows).max() > 1 else self, codes=codes, coarse=coarse
        )

    def with_repeats(self) -> "Orderings":
        """For sets that may hold a row more than once."""
        return replace(self, repeats=np.ones(len(self), dtype=bool))

    def precedence(self, orderings: Ints, place: Ints) -> Ints:
        """A key that is lowest for the cut that wins a tie: column, threshold, missing right."""
        second = self.missing_first[orderings]
        return (orderings - second).astype(np.int64) << 33 | place.astype(np.int64) << 1 | second


def rank_columns(columns: Sequence[Column], rows: int, components: int) -> Orderings:
    """Sort each column. `components` is the number of classes, or 1 for a numeric response."""
    gaps = [bool(np.isnan(column.values.min())) for column in columns]
    two_orderings = np.array(
        [gap and column.kind != "categorical" for gap, column in zip(gaps, columns, strict=True)],
        dtype=bool,
    )
    sources = np.arange(len(columns)) + np.cumsum(two_orderings) - two_orderings
    codes = np.empty((len(columns) + two_orderings.sum(), rows + 1), dtype=np.uint32)
    coarse = np.empty(codes.shape, dtype=np.uint8)

    def rank(index: int) -> Values:
        values = _rank(columns[index], gaps[index], out=codes[sources[index]])
        size = len(values.examples)
        if two_orderings[index]:
            last = codes[sources[index]]
            codes[sources[index] + 1] = np.where(last == size + 1, MISSING_FIRST, last)
        own = slice(sources[index], sources[index] + 1 + two_orderings[index])
        coarse[own] = _coarse_codes(size).take(codes[own])
        return values

    indices = range(len(columns))
    values = tuple(in_parallel(rank, indices) if rows > 5000 else map(rank, indices))

    orderings: list[tuple[int, int, int, Sequence[int]]] = []
    for index, column in enumerate(columns):
        levels = len(column.levels) + gaps[index]
        if column.kind != "categorical":
            orderings += [(index, second, 0, ()) for second in range(1 + two_orderings[index])]
        elif components <= 2:
            orderings.append((index, 0, components - 1, ()))
        elif levels <= EXHAUSTIVE_LEVELS:
            orderings += [(index, 0, -1, order) for order in _orders_with_every_subset(levels)]
        else:
            orderings += [(index, 0, component, ()) for component in range(components)]

    owner, second, component = (
        np.array([ordering[:3] for ordering in orderings], np.intp).reshape(-1, 3).T
    )
    fixed_order = np.zeros((len(orderings), EXHAUSTIVE_LEVELS + 3))
    for keys, (*_, order) in zip(fixed_order, orderings, strict=True):
        keys[1 : len(order) + 1] = np.argsort(order)
    size = np.array([len(each.examples) for each in values], dtype=np.intp)[owner]
    categorical = np.array([column.kind == "categorical" for column in columns], dtype=bool)[owner]
    ordered = np.array([column.kind == "ordered" for column in columns], dtype=bool)[owner]
    return Orderings(
        codes=codes,
        coarse=coarse,
        values=values,
        source=sources[owner] + second,
        column=owner,
        size=size,
        categorical=categorical,
        ordered=ordered,
        missing_first=second.astype(bool),
        repeats=categorical | ordered | (size < rows),  # `size` counts unused levels too
        component=component,
        fixed_order=fixed_order,
    )


def _rank(column: Column, has_gaps: bool, out: Ints) -> Values:
    """Write the column's codes to `out`, and return what they stand for."""
    cells = column.values
    if column.levels:
        levels = np.arange(len(column.levels))
        out[:-1] = np.where(np.isnan(cells), len(levels), cells) + 1
        values = Values(levels.astype(float), levels)
    else:
        order, ordered = _sort(np.where(np.isnan(cells), LAST, cells) if has_gaps else cells)
        is_new = np.concatenate([[True], ordered[1:] != ordered[:-1]])
        out[order] = np.cumsum(is_new, dtype=np.uint32)
        examples = order.take(np.flatnonzero(is_new)).astype(np.int32)
        values = Values(cells, examples[:-1] if has_gaps else examples)
    out[-1] = len(values.examples) + 2
    return values


def _coarse_codes(size: int) -> Ints:
    """For each code. Missing values keep the end bins to themselves, even in 32 bins."""
    bins = 1 << COARSE_BITS
    present = bins // 32 + np.arange(size) * (bins * 30 // 32) // max(size, 1)
    return np.concatenate([[0], present, [bins - 1] * 2]).astype(np.uint8)


def _sort(cells: Floats) -> tuple[Ints, Floats]:
    """`argsort` and the sorted cells, by a plain sort of cells that end in their row's number."""
    mask = (1 << len(cells).bit_length()) - 1
    tagged = cells.view(np.int64) & ~mask
    tagged |= np.arange(len(cells))
    tagged.view(np.float64).sort()
    order = tagged & mask
    ordered = cells.take(order)
    if (ordered[1:] < ordered[:-1]).any():  # some cells differ only in the bits that were lent
        mended = np.argsort(ordered, kind="stable")
        return order[mended], ordered[mended]
    return order, ordered


def _orders_with_every_subset(levels: int) -> list[list[int]]:
    """The fewest orders whose cuts give every division of the levels in two.

    The last level stays on the right, and the subsets of the others are laid out in symmetric
    chains (de Bruijn's construction), each a start and the levels added to it one by one.
    """
    chains: list[tuple[list[int], list[int]]] = [([], [])]
    for level in range(levels - 1):
        chains = [(start, [*added, level]) for start, added in chains] + [
            ([*start, level], added[:-1]) for start, added in chains if added
        ]
    return [list(dict.fromkeys([*start, *added, *range(levels)])) for start, added in chains]

"""Predictors, sorted once and kept as ranks.

An *ordering* is one way to put a column's rows in order, so that every candidate split is a cut
across some ordering.

- A numeric column has one with missing values last and, if it has any, another with them first.
- A categorical column is ordered afresh in each node, by its levels' predictions.
- Three or more classes give no single such order. There, the column's first "ordering" stands for
  every subset of a node's levels, and a column with too many levels for that has several more.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Floats, Ints, sorted_with_order
from treestab.data.dataset import Column
from treestab.tree.binning import bin_rows, bins_for
from treestab.work import in_parallel

MISSING_FIRST = 0  # the code of a missing value in an ordering that has them first
EXHAUSTIVE_LEVELS = 16  # with three or more classes, every subset of this many levels is tried
_STEPS = {3: 4, 4: 2, 5: 1, 6: 1}  # by classes: how finely to score them, for 12 to 31 orderings
_LAST = np.finfo(float).max  # stands in for a missing value while sorting


@dataclass(frozen=True, eq=False)
class Values:
    """What a column's codes stand for. Pointing into its cells takes half the room of a copy."""

    cells: Floats
    examples: Ints  # for each code from 1, a position in `cells`

    def __len__(self) -> int:
        return len(self.examples)

    def of(self, codes: Ints) -> Floats:
        """Infinite for the code of a missing value."""
        present = self.cells.take(self.examples.take(codes - 1, mode="clip"))
        return np.where(codes > len(self), np.inf, present)

    def code_below(self, values: Floats) -> Ints:
        """The highest code whose value is at most each of these, or 0."""
        return np.searchsorted(self.cells[self.examples], values, side="right")


@dataclass(frozen=True, eq=False)
class Orderings:
    """A *code* is a value's rank, from 1 to `size`. `size + 1` is missing, and `size + 2` pads."""

    codes: Ints  # (sources, rows + 1); the extra row is the padding
    bins: Ints  # (columns, rows + 1), for the screen; see `binning`
    values_in_bin: Ints  # (columns, bins), counted up to 2
    values: tuple[Values, ...]  # by column
    # The rest have one entry for each ordering.
    source: Ints  # its row of `codes`, which the orderings of a categorical column share
    column: Ints
    size: Ints
    is_categorical: Bools
    is_ordinal: Bools  # whether its values number the levels of an ordered column
    is_subsets: Bools  # whether it stands for every subset of the levels
    missing_first: Bools
    skips_gaps: Bools  # whether the search leaves out some rows, which lack the column
    has_repeats: Bools  # whether two rows may share a code
    direction: Floats  # (orderings, components): levels are ordered by their prediction times this

    def __len__(self) -> int:
        return len(self.column)

    @property
    def padding_row(self) -> int:
        """The row after the last, which fills the spare slots of a scan."""
        return int(self.codes.shape[1]) - 1

    @property
    def bin_bits(self) -> int:
        """The bits in a bin's number."""
        return int(self.values_in_bin.shape[1]).bit_length() - 1

    def offset(self, orderings: Ints) -> Ints:
        """Add a row to this, and pass it to `codes.take`, for the row's code in the ordering."""
        return self.source[orderings] * int(self.codes.shape[1])

    def take(self, rows: Ints) -> Orderings:
        """The orderings of these rows, which may repeat."""
        padded = np.append(rows, [self.padding_row])
        codes, bins = self.codes.take(padded, axis=1), self.bins.take(padded, axis=1)
        orderings = self.with_repeats() if np.bincount(rows).max() > 1 else self
        return replace(orderings, codes=codes, bins=bins)

    def with_repeats(self) -> Orderings:
        """For sets that may hold a row more than once."""
        return replace(self, has_repeats=np.ones(len(self), dtype=bool))

    def precedence(self, orderings: Ints, position: Ints) -> Ints:
        """A key that is lowest for the cut that wins a tie: column, threshold, missing right."""
        second = self.missing_first[orderings]
        return (orderings - second).astype(np.int64) << 33 | position.astype(np.int64) << 1 | second


class _Plan(NamedTuple):
    """One ordering, before they are all put into arrays."""

    column: int
    direction: Floats
    missing_first: bool = False
    is_subsets: bool = False


def rank_columns(
    columns: Sequence[Column], rows: int, components: int, places_gaps: bool = True
) -> Orderings:
    """Sort each column. `components` is the number of classes, or 1 for a numeric response.

    Unless `places_gaps`, rows take no part in the search along a column that they lack.
    """
    has_gaps = [bool(np.isnan(column.values.min())) for column in columns]
    is_categorical = np.array([column.kind == "categorical" for column in columns], dtype=bool)
    has_twin = np.array(has_gaps, dtype=bool) & ~is_categorical & places_gaps
    source = np.arange(len(columns)) + np.cumsum(has_twin) - has_twin
    codes = np.empty((len(columns) + has_twin.sum(), rows + 1), dtype=np.uint32)
    bins = np.zeros((len(columns), rows + 1), dtype=np.uint16)
    values_in_bin = np.zeros((len(columns), bins_for(rows + 1)), dtype=np.uint8)

    def rank(index: int) -> Values:
        """Fill in one column's rows of `codes`, `bins` and `values_in_bin`."""
        own = codes[source[index]]
        values = _rank(columns[index], has_gaps[index], out=own)
        if has_twin[index]:
            codes[source[index] + 1] = np.where(own == len(values) + 1, MISSING_FIRST, own)
        if not is_categorical[index]:
            values_in_bin[index] = bin_rows(own, len(values), has_gaps[index], out=bins[index])
        return values

    indices = range(len(columns))
    values = tuple(in_parallel(rank, indices) if rows > 5000 else map(rank, indices))
    plans = [
        plan
        for index in indices
        for plan in _plans(index, columns[index], has_gaps[index] and places_gaps, components)
    ]
    column = np.array([plan.column for plan in plans], dtype=np.intp)
    missing_first = np.array([plan.missing_first for plan in plans], dtype=bool)
    size = np.array([*map(len, values)], dtype=np.intp)[column]
    has_levels = np.array([bool(each.levels) for each in columns], dtype=bool)[column]
    return Orderings(
        codes=codes,
        bins=bins,
        values_in_bin=values_in_bin,
        values=values,
        source=source[column] + missing_first,
        column=column,
        size=size,
        is_categorical=is_categorical[column],
        is_ordinal=has_levels & ~is_categorical[column],
        is_subsets=np.array([plan.is_subsets for plan in plans], dtype=bool),
        missing_first=missing_first,
        skips_gaps=np.array(has_gaps, dtype=bool)[column] & (not places_gaps),
        has_repeats=has_levels | (size < rows),  # `size` counts unused levels too
        direction=np.array([plan.direction for plan in plans]).reshape(-1, components),
    )


def _plans(index: int, column: Column, has_gaps: bool, components: int) -> list[_Plan]:
    """The orderings of one column, in the order in which they win ties."""
    last = np.eye(components)[-1]  # the response, or the share of the second of two classes
    if column.kind != "categorical":
        return [_Plan(index, last), *[_Plan(index, last, missing_first=True)] * has_gaps]
    if components <= 2:
        return [_Plan(index, last)]
    plans = [_Plan(index, last, is_subsets=True)]
    if len(column.levels) + has_gaps > EXHAUSTIVE_LEVELS:
        plans += [_Plan(index, direction) for direction in _directions(components)]
    return plans


def _directions(classes: int) -> Floats:
    """Ways to score the classes, so that a level's mean score can order it: (ways, classes).

    The best subset is always a cut along some such order (Chou, 1991), so as many as is affordable
    are tried. Each is tilted a little, or levels that lack a class would tie and go by name.
    """
    scores = np.eye(classes)
    if classes in _STEPS:
        top = _STEPS[classes]
        # Shifting, scaling or reversing the scores gives the same cuts.
        ways = {
            min(way, tuple(top - score for score in way))
            for way in product(range(top + 1), repeat=classes)
            if (min(way), max(way)) == (0, top)
        }
        scores = np.array(sorted(ways)) / top
    return np.asarray(scores + 1e-6 * np.log(np.arange(2, classes + 2) + np.pi))


def _rank(column: Column, has_gaps: bool, out: Ints) -> Values:
    """Write the column's codes to `out`, and return what they stand for."""
    cells = column.values
    if column.levels:
        levels = np.arange(len(column.levels))
        out[:-1] = np.where(np.isnan(cells), len(levels), cells) + 1
        values = Values(levels.astype(float), levels)
    else:
        filled = np.where(np.isnan(cells), _LAST, cells) if has_gaps else cells
        order, ordered = sorted_with_order(filled)
        is_new = np.concatenate([[True], ordered[1:] != ordered[:-1]])
        out[order] = np.cumsum(is_new, dtype=np.uint32)
        examples = order.take(np.flatnonzero(is_new)).astype(np.int32)
        values = Values(cells, examples[:-1] if has_gaps else examples)
    out[-1] = len(values) + 2
    return values

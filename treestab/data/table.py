"""Named columns of cells, and where each of their rows came from."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd
import pyarrow as pa

from treestab.arrays import Bools, Ints
from treestab.data.cells import Cells
from treestab.data.dataset import NO_TABLE, Origin, index_entry
from treestab.data.spelling import clean, quote, single_spaced
from treestab.errors import InputError, suggest

LIMITS = {
    "bytes": 2 * 2**30,
    "bytes in one line": 4 * 2**20,
    "rows": 20_000_000,
    "columns": 10_000,
    "cells": 250_000_000,
}


def check_limit(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise InputError(f"The data is past the limit of {LIMITS[what]:,} {what}. Use part of it.")


def check_shape(rows: int, columns: int) -> None:
    for what, count in (("rows", rows), ("columns", columns), ("cells", rows * columns)):
        check_limit(what, count)


def matching_names(wanted: str, names: Collection[str]) -> list[str]:
    """The names that match, at the strictest level at which any does."""
    if wanted in names:
        return [wanted]
    wanted = single_spaced(clean(wanted))
    for key in (str, str.casefold, lambda name: re.sub(r"[\s_.-]+", " ", clean(name).casefold())):
        if matches := [name for name in names if key(name) == key(wanted)]:
            return matches
    return []


def find_name(wanted: str, names: Collection[str], purpose: str, what: str = "column") -> str:
    matches = matching_names(wanted, names)
    if not matches:
        hint = suggest(wanted, (name[:60] for name in names))
        raise InputError(f"There is no {what} {quote(wanted)} for {purpose}. {hint}")
    if len(matches) > 1:
        choices = " or ".join(map(quote, matches))
        raise InputError(f"{quote(wanted)}, for {purpose}, could be {choices}. Spell it exactly.")
    return matches[0]


@dataclass(frozen=True, eq=False)
class Table:
    columns: dict[str, Cells]
    rows: Ints  # row numbers, from 1
    origin: Origin = NO_TABLE
    unnamed: frozenset[str] = frozenset()  # columns that had a blank header
    notices: tuple[str, ...] = ()
    totals: tuple[int, ...] = ()  # the numbers of the rows taken out as totals
    lines: Ints | None = None  # each row's line in a text file, or its row in a sheet
    all_lines: Ints | None = None  # the same, with the blank rows and totals among them
    # Of a text file:
    is_text_file: bool = False  # and not packed, so that its lines can be pointed at
    separator: str | None = None
    short_rows: Mapping[int, int] = field(default_factory=dict)  # line -> its number of fields
    plain_marks: frozenset[str] = frozenset()  # proven by plain numbers, even in a total row
    is_from_r: bool = False  # its text is quoted and its NA is not
    # Of a frame:
    index: pd.Index | None = None
    from_index: frozenset[str] = frozenset()  # the columns that were its index
    joined: Mapping[str, str] = field(default_factory=dict)  # role -> a column given as an array

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def texts(self) -> list[Cells]:
        return [cells for cells in self.columns.values() if cells.kind == "text"]

    def take(self, rows: Ints | Bools) -> Table:
        """Some rows of a file or a sheet. A frame keeps all of its own."""
        assert self.lines is not None
        columns = {name: cells.take(rows) for name, cells in self.columns.items()}
        return replace(self, columns=columns, rows=self.rows[rows], lines=self.lines[rows])

    def release_text(self) -> None:
        """Once types are settled, free the text of plain decimals: it may be thrice their size."""
        for name, cells in self.columns.items():
            if cells.is_mark_proven:
                self.columns[name] = replace(cells, given=pd.Series(cells.values, copy=False))
        pa.default_memory_pool().release_unused()

    def noting(self, *notices: str) -> Table:
        return replace(self, notices=(*self.notices, *notices))

    @cached_property
    def marks(self) -> frozenset[str]:
        """The decimal marks that some number in the table proves."""
        return self.plain_marks.union(*(cells.marks for cells in self.columns.values()))

    def likely_mark(self, option: str | None) -> str:
        """The decimal mark for a first look at the numbers, before each column is judged."""
        return option or ("," if self.marks == {","} else ".")

    def place(self, position: int) -> str:
        """A row's number, with its line in a file or its entry in a frame's index."""
        if (entry := index_entry(self.index, position)) is not None:
            return f"row {self.rows[position]} (index {entry})"
        line = "" if self.lines is None else f" (line {self.lines[position]})"
        return f"row {self.rows[position]}{line}"

    def refuse(self, name: str, bad: Bools, problem: str) -> None:
        """Raise an error for the first bad row, if there is one."""
        if bad.any():
            raise InputError(f"Column {quote(name)}, {self.place(int(bad.argmax()))}: {problem}")

    def refuse_levels(self, name: str, cells: Cells, bad: Iterable[str], problem: str) -> None:
        """Raise an error that quotes the first cell with a bad level, if there is one."""
        if levels := set(bad):
            rows = cells.among(levels)
            self.refuse(name, rows, f"{quote(cells.cell(int(rows.argmax())))} {problem}")

"""What every kind of source is reduced to, before types and roles are decided."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from treestab.arrays import Bools, Ints
from treestab.data.dataset import Column
from treestab.data.text import Text, quote
from treestab.errors import InputError

Cells = Column | Text  # a Column where the source itself gives the type


def blank(cells: Cells) -> Bools:
    return cells.codes < 0 if isinstance(cells, Text) else np.isnan(cells.values)


def length(cells: Cells) -> int:
    return len(cells.codes if isinstance(cells, Text) else cells.values)


def is_empty(cells: Cells) -> bool:
    if isinstance(cells, Text):
        return not cells.levels
    return bool(np.isnan(cells.values[:1]).all() and np.isnan(cells.values).all())


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns, and where each of their rows came from."""

    columns: Mapping[str, Cells]
    rows: Ints  # row numbers, from 1
    lines: Ints | None = None  # each row's line in a text file, or its row in a sheet
    unnamed: frozenset[str] = frozenset()  # columns that had a blank header
    short_rows: Mapping[int, int] = field(default_factory=dict)  # line -> its number of fields
    separator: str | None = None
    parsed_mark: str | None = None  # the decimal mark seen in columns that are already numbers
    totals: tuple[int, ...] = ()  # the numbers of the rows taken out as totals
    notices: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: Ints) -> "Table":
        return replace(
            self,
            columns={name: cells.take(positions) for name, cells in self.columns.items()},
            rows=self.rows[positions],
            lines=None if self.lines is None else self.lines[positions],
        )

    def noting(self, *notices: str) -> "Table":
        return replace(self, notices=(*self.notices, *notices))

    @cached_property
    def marks(self) -> frozenset[str]:
        """The decimal marks that some number in the table proves."""
        texts = (cells for cells in self.columns.values() if isinstance(cells, Text))
        return frozenset(self.parsed_mark or "").union(*(text.marks for text in texts))

    def likely_mark(self, option: str | None) -> str:
        """The decimal mark for a first look at the numbers, before each column is judged."""
        return option or ("," if self.marks == {","} else ".")

    def place(self, position: int) -> str:
        line = "" if self.lines is None else f" (line {self.lines[position]})"
        return f"row {self.rows[position]}{line}"

    def error(self, name: str, position: int, problem: str) -> InputError:
        return InputError(f"Column {quote(name)}, {self.place(position)}: {problem}")

    def refuse(self, name: str, bad: Bools, problem: str) -> None:
        """Raise an error for the first bad row, if there is one."""
        if bad.any():
            raise self.error(name, int(bad.argmax()), problem)

    def refuse_levels(self, name: str, text: Text, bad: Bools, problem: str) -> None:
        """Raise an error that quotes the first cell with a bad level, if there is one."""
        if bad.any():
            position = text.first_of(bad)
            raise self.error(name, position, f"{quote(text.cell(position))} {problem}")

"""Typed columns, ready for fitting."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from treestab.arrays import Floats, Ints

if TYPE_CHECKING:
    from treestab.data.roles import Whole

Kind = Literal["numeric", "date", "ordered", "categorical"]


@dataclass(frozen=True)
class Needs:
    """What the model needs of a table, so that the reader need not know the losses."""

    response: Literal["numbers", "classes"] | None = None  # None lets the column decide
    loss: str = ""  # the name of the loss that asks for it, for messages only
    like: str | None = None  # the program whose tree is to be reproduced


ANYTHING = Needs()


@dataclass(frozen=True, eq=False)
class Column:
    """One typed column. NaN is missing, whatever the kind.

    `values` holds numbers, seconds since 1970 for dates, or positions in `levels`. Levels are
    sorted by name when categorical, and run from lowest to highest when ordered.
    """

    name: str
    kind: Kind
    values: Floats
    levels: tuple[str, ...] = ()

    def take(self, positions: Ints) -> Column:
        return replace(self, values=self.values[positions])

    def look_up(self, per_level: Sequence[float]) -> Floats:
        """For each row the entry of its level, or NaN if it is missing."""
        codes = np.nan_to_num(self.values, nan=len(self.levels)).astype(np.intp)
        return np.array([*per_level, np.nan])[codes]

    def recode(self, levels: tuple[str, ...]) -> Column:
        """The same cells as positions in other levels; -1 for a level that is not among them."""
        if not self.levels:
            return replace(self, levels=levels)
        position = {level: code for code, level in enumerate(levels)}
        values = self.look_up([position.get(level, -1) for level in self.levels])
        return replace(self, values=values, levels=levels)

    def with_levels_of(self, other: Column) -> Column:
        """If categorical, with the levels of both."""
        levels = tuple(sorted({*self.levels, *other.levels}))
        return self.recode(levels) if self.kind == "categorical" else self

    def without_unused_levels(self) -> Column:
        """Ordered levels all stay, since they were declared."""
        if self.kind != "categorical":
            return self
        used = np.unique(self.values[~np.isnan(self.values)])
        return self.recode(tuple(self.levels[int(code)] for code in used))


@dataclass(frozen=True, eq=False)
class Origin:
    """Where the rows came from, and what was left out on the way."""

    name: str  # the path as given, "-" for standard input, or "DataFrame"
    digest: str | Callable[[], str]  # the SHA-256, or a way to work it out when it is wanted
    rows_set_aside: Mapping[str, Ints] = field(default_factory=dict)  # reason -> row numbers
    columns_set_aside: Mapping[str, str] = field(default_factory=dict)  # name -> reason
    notices: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()  # every name in the table, in its order
    encoding: str | None = None  # of a text file that is not UTF-8
    # Spellings that settle doubts in a second file.
    decimal: str | None = None
    date_orders: Mapping[str, str] = field(default_factory=dict)  # column -> "dmy", "mdy"...
    first_years: Mapping[str, int] = field(default_factory=dict)  # column -> start of its century
    missing_words: tuple[str, ...] = ()  # such as "NA", where they were missing in a text column

    @cached_property
    def sha256(self) -> str:
        """Of a file's bytes, or of a DataFrame's names and values."""
        return self.digest if isinstance(self.digest, str) else self.digest()


NO_TABLE = Origin("", "")


@dataclass(frozen=True, eq=False)
class Records:
    """Rows that can be sent down a tree. Every array has one entry per row, in file order."""

    origin: Origin
    predictors: tuple[Column, ...]
    rows: Ints  # row numbers, from 1
    lines: Ints | None  # the line of a text file on which each row starts
    labels: Column | None  # the `--id` column, else the first label column
    index: pd.Index | None = field(default=None, kw_only=True)  # of the caller's DataFrame

    def __len__(self) -> int:
        return len(self.rows)

    def label(self, position: int) -> str | None:
        if self.labels is None or np.isnan(code := self.labels.values[position]):
            return None
        return self.labels.levels[int(code)]

    def numbered(self, position: int) -> str:
        """A row's number, with the index of a frame beside it so that they are not confused."""
        entry = index_entry(self.index, position)
        return f"{self.rows[position]}" + ("" if entry is None else f" (index {entry})")


def index_entry(index: pd.Index | None, position: int) -> str | None:
    """A row's entry in the index of the caller's frame, if there is one."""
    if index is None:
        return None
    entry = index[position]
    return "/".join(map(str, entry)) if isinstance(entry, tuple) else str(entry)


@dataclass(frozen=True, eq=False)
class Dataset(Records):
    """Rows that a tree can be fitted to: each has a response and a positive weight."""

    response: Column  # numeric, or categorical for classes
    weight: Column | None
    exposure: Column | None
    groups: Column | None = None  # what `loo --group` omits together
    # The table with the rows and columns that were set aside. `take` does not carry it along.
    whole: Whole | None = field(default=None, kw_only=True, repr=False)

    @classmethod
    def of(cls, records: Records, *others: Any) -> Dataset:
        """The records, with a response, weight, exposure and perhaps groups."""
        parts = (records.origin, records.predictors, records.rows, records.lines, records.labels)
        return cls(*parts, *others, index=records.index)

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "whole": None}  # other processes have no use for it

    def take(self, positions: Ints) -> Dataset:
        """Some of the rows, with the same types and levels."""

        def taken(column: Column | None) -> Column | None:
            return column and column.take(positions)

        return Dataset(
            origin=self.origin,
            predictors=tuple(column.take(positions) for column in self.predictors),
            rows=self.rows[positions],
            lines=None if self.lines is None else self.lines[positions],
            labels=taken(self.labels),
            index=None if self.index is None else self.index[positions],
            response=self.response.take(positions),
            weight=taken(self.weight),
            exposure=taken(self.exposure),
            groups=taken(self.groups),
        )

    def with_levels_of(self, other: Dataset) -> Dataset:
        """With the levels and classes of another table too, which has the same columns."""
        predictors = map(Column.with_levels_of, self.predictors, other.predictors, strict=True)
        response = self.response.with_levels_of(other.response)
        return replace(self, predictors=tuple(predictors), response=response)

    def modelled(self) -> list[Column]:
        """Every column that the fit depends on, the predictors first."""
        others = (self.weight, self.exposure, self.response)
        return [*self.predictors, *(column for column in others if column)]

"""One column as its source gave it, and what its cells look like."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import isnan
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype, is_string_dtype

from treestab.arrays import Bools, Floats, Ints
from treestab.data.dataset import Column, Kind
from treestab.data.plain import parse_plain
from treestab.data.spelling import (
    MISSING,
    STORED_NUMBERS,
    Figure,
    clean,
    parse_figure,
    single_spaced,
    spell,
    to_seconds,
)

_FILE_TEXT = pd.ArrowDtype(pa.string())


@dataclass(frozen=True, eq=False)
class Cells:
    """A column whose type may still be open. Rules run once for each distinct text, or level."""

    given: pd.Series
    kind: Kind | Literal["text"] = "text"
    values: Floats | None = None  # of numbers and dates
    mark: str = ""  # the decimal mark with which a text file's plain numbers became `values`
    is_mark_proven: bool = False  # by a cell such as 2.5, where 2.500 proves nothing

    @classmethod
    def of(cls, given: pd.Series) -> Cells:
        """With the type that the series declares, or that is plain from its text."""
        if given.dtype == _FILE_TEXT:
            plain = parse_plain(pa.array(given))
            return cls(given, "numeric", *plain) if plain else cls(given)
        if isinstance(given.dtype, pd.ArrowDtype):  # a gap must not turn long ids into doubles
            given = pa.array(given).to_pandas(integer_object_nulls=True)
        if isinstance(given.dtype, np.dtype) and not given.dtype.isnative:  # pandas cannot hash it
            given = given.astype(given.dtype.newbyteorder())
        typed = given.infer_objects() if _holds_objects(given) else given
        if isinstance(typed.dtype, pd.CategoricalDtype):
            return cls(given, "ordered" if typed.dtype.ordered else "categorical")
        if isinstance(typed.dtype, pd.PeriodDtype):
            return cls.of(typed.dt.start_time)
        if typed.dtype.kind == "M":
            return cls(given, "date", to_seconds(typed))
        if typed.dtype.kind == "m":
            return cls.of(pd.to_timedelta(typed) / pd.Timedelta(days=1))
        if typed.dtype.kind in "fiu":  # adding 0 makes a copy, without -0.0
            return cls(given, "numeric", typed.to_numpy(dtype=float, na_value=np.nan) + 0.0)
        return cls(given)

    def take(self, rows: Ints | Bools) -> Cells:
        return Cells.of(self.given.iloc[rows])

    def emptied(self, rows: Bools) -> Cells:
        return Cells.of(self.given.mask(rows)) if rows.any() else self

    @cached_property
    def written(self) -> Cells:
        """As text alone, in which 1.1 and 1.10 differ and NA is not yet a gap."""
        return self if self.values is None else Cells(self.given)

    @cached_property
    def text(self) -> Column:
        """The cells as a clean file would hold them. Levels are in order of appearance."""
        given = self.given
        if self.is_mark_proven:  # 7.0 is 7
            given = pd.Series(self.values)
        elif given.dtype == _FILE_TEXT and self.values is not None:  # long ids keep every digit
            given = given.mask(self.blank)
        elif _holds_objects(given):  # such as lists, or 1 beside True
            given = given.map(spell, na_action="ignore")
        codes, distinct = pd.factorize(given)
        levels = distinct.to_numpy(dtype=object).tolist()
        if not is_string_dtype(distinct):
            levels = list(map(str if distinct.dtype.kind in "iu" else spell, levels))
        return _tidied(Column("", "categorical", np.where(codes < 0, np.nan, codes), tuple(levels)))

    @property
    def levels(self) -> tuple[str, ...]:
        return self.text.levels

    @cached_property
    def blank(self) -> Bools:
        return np.isnan(self.text.values if self.values is None else self.values)

    def cell(self, position: int) -> str:
        code = self.text.values[position]
        return "" if isnan(code) else self.levels[int(code)]

    def spread(self, by_level: Mapping[str, float]) -> Floats:
        """For each row the value of its level, or NaN."""
        return self.text.look_up([by_level.get(level, np.nan) for level in self.levels])

    def among(self, levels: Iterable[str]) -> Bools:
        return ~np.isnan(self.spread(dict.fromkeys(levels, 1)))

    @cached_property
    def counts(self) -> dict[str, int]:
        """How often each level occurs, leaving out words such as NA."""
        codes = self.text.values[~np.isnan(self.text.values)].astype(np.intp)
        counts = zip(self.levels, np.bincount(codes).tolist(), strict=True)
        return {level: count for level, count in counts if level not in MISSING}

    @property
    def distinct(self) -> int:
        """As `len(counts)`, without a dictionary of a million ids."""
        return len(self.levels) - (len(self.missing_words) if self.values is None else 0)

    @cached_property
    def filled(self) -> int:
        """How many cells are neither empty nor a word such as NA."""
        is_gap = self.blank | self.among(self.missing_words) if self.missing_words else self.blank
        return int((~is_gap).sum())

    def is_mostly(self, levels: Collection[str]) -> bool:
        """Whether these levels outnumber the others, by rows or by distinct texts."""
        rows = sum(self.counts.get(level, 0) for level in levels)
        return 2 * rows > sum(self.counts.values()) or 2 * len(levels) > len(self.counts)

    @cached_property
    def missing_words(self) -> frozenset[str]:
        gaps = self if self.values is None else Cells(self.given[self.blank])
        return MISSING.intersection(gaps.levels)

    @cached_property
    def stored(self) -> frozenset[str]:
        """The levels that a workbook or a frame holds as numbers, so that no mark applies."""
        cells = self.given.dropna() if _holds_objects(self.given) else ()
        return frozenset(spell(cell) for cell in cells if isinstance(cell, STORED_NUMBERS))

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """The levels that are numbers."""
        if not any(map(parse_figure, self.levels[:: len(self.levels) // 500 + 1])):
            return {}  # which spares parsing a million names
        figures = {level: figure for level in self.levels if (figure := parse_figure(level))}
        figures |= {level: Figure(float(level), float(level)) for level in self.stored}
        measured = {level: f.unit for level, f in figures.items() if f.unit.startswith(" ")}
        if len(set(measured.values())) == 1 and 2 * len(measured) > max(len(figures), 2):
            return figures
        # "1 Low, 2 High" are names, and a lone "3 ish" is a slip.
        return {level: figure for level, figure in figures.items() if level not in measured}

    @cached_property
    def holds_numbers(self) -> bool:
        if self.kind != "text":
            return self.kind == "numeric"
        return bool(self.figures) and self.is_mostly(self.figures)

    @cached_property
    def strays(self) -> list[str]:
        """The levels that are neither numbers nor gaps."""
        return [] if self.kind == "numeric" else [t for t in self.counts if t not in self.figures]

    @cached_property
    def marks(self) -> list[str]:
        """The decimal mark of each number that fits only one, if this is a column of numbers."""
        if self.kind != "text" or not self.holds_numbers:
            return [self.mark] if self.is_mark_proven else []
        points = ["." for figure in self.figures.values() if isnan(figure.with_comma)]
        return points + ["," for figure in self.figures.values() if isnan(figure.with_point)]

    @cached_property
    def has_leading_zeros(self) -> bool:
        """Whether these are codes such as 00501. Padded amounts such as 0012.5 are not."""
        is_open = self.kind == "text" and not self.marks
        return is_open and any(re.fullmatch(r"0\d+", level) for level in self.figures)

    def numbers(self, mark: str) -> Floats:
        """For each row its number under this decimal mark, or NaN."""
        if self.kind == "numeric" and self.values is not None:
            return self.values if self.mark in ("", mark) else self.written.numbers(mark)
        return self.spread({level: f.under(mark) for level, f in self.figures.items()}) + 0.0


def _holds_objects(given: pd.Series) -> bool:
    return given.dtype == object and infer_dtype(given) != "string"


def _tidied(column: Column) -> Column:
    """With clean levels. Those that differ only in their spaces merge, and "" is a gap."""
    joined = "".join(column.levels)
    if joined.isascii() and joined.isprintable() and " " not in joined and all(column.levels):
        return column
    levels = tuple(map(clean, column.levels))
    spaced = tuple(map(single_spaced, levels))
    levels = spaced if len(set(spaced)) < len(set(levels)) else levels
    position = {level: code for code, level in enumerate(dict.fromkeys(filter(None, levels)))}
    values = column.look_up([position.get(level, np.nan) for level in levels])
    return Column("", "categorical", values, tuple(position))

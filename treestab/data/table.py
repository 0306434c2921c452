"""What every source is reduced to, before types and roles are decided."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from functools import cached_property
from math import isnan

import numpy as np
import pandas as pd

from treestab.arrays import Bools, Floats, Ints
from treestab.data.dataset import NO_TABLE, Column, Origin, index_entry
from treestab.data.spelling import EXACT_WHOLE_NUMBERS, MISSING, Figure, meaning, parse_figure
from treestab.errors import InputError, suggest

LIMITS = {
    "bytes": 2 * 2**30,
    "bytes in one line": 4 * 2**20,
    "rows": 20_000_000,
    "columns": 10_000,
    "cells": 250_000_000,
}
_INVISIBLE = dict.fromkeys(map(ord, "\0\x1a\u200b\u200e\u200f\ufeff"), "")
_REPLACEMENTS = _INVISIBLE | dict.fromkeys(map(ord, "\xa0\u2009\u202f"), " ")


def check_limit(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise InputError(f"The data is past the limit of {LIMITS[what]:,} {what}. Use part of it.")


def check_shape(rows: int, columns: int) -> None:
    for what, count in (("rows", rows), ("columns", columns), ("cells", rows * columns)):
        check_limit(what, count)


def clean(text: str) -> str:
    """The text without padding or invisible characters, in one Unicode normal form."""
    if text.isascii() and text.isprintable():
        return text.strip()
    return unicodedata.normalize("NFC", text.translate(_REPLACEMENTS)).strip()


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def quote(text: str) -> str:
    """Text from the user, short and safe to show in a message."""
    return repr(text if len(text) <= 40 else f"{text[:37]}...")


def spell(cell: object) -> str:
    """A cell as a clean text file would hold it. Times of day and durations are in days."""
    if isinstance(cell, time):
        cell = datetime.combine(date.min, cell, tzinfo=None) - datetime.min
    if isinstance(cell, timedelta):
        cell = cell / timedelta(days=1)
    if isinstance(cell, float | np.floating):
        return repr(float(cell) + 0.0).removesuffix(".0")
    return cell.isoformat().removesuffix("T00:00:00") if isinstance(cell, date) else str(cell)


def loose(name: str) -> str:
    """The name without its letter case, and with `claim_amount` the same as `Claim Amount`."""
    return re.sub(r"[\s_.-]+", " ", clean(name).casefold())


def matching_names(wanted: str, names: Collection[str]) -> list[str]:
    """The names that match, at the strictest level at which any does."""
    if wanted in names:
        return [wanted]
    wanted = single_spaced(clean(wanted))
    for key in (str, str.casefold, loose):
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
class Text:
    """A column whose type is still open. Rules run once for each distinct text, or level."""

    codes: Ints  # for each row a position in `levels`, or -1 for an empty cell
    levels: Sequence[str]  # all of them in use
    stored_numbers: frozenset[str] = frozenset()  # levels to which no decimal mark applies

    @classmethod
    def of(cls, cells: pd.Series | Sequence[str], stored: Iterable[str] = ()) -> "Text":
        """Cleaned text."""
        array = cells if isinstance(cells, pd.Series) else np.array(cells, dtype=object)
        codes, distinct = pd.factorize(array)
        text = cls(codes, np.asarray(distinct, dtype=object).tolist(), frozenset(stored))
        joined = "".join(text.levels)
        if joined.isascii() and joined.isprintable() and " " not in joined and all(text.levels):
            return text
        text = text.rename(map(clean, text.levels))
        merged = text.rename(map(single_spaced, text.levels))
        return merged if len(merged.levels) < len(text.levels) else text

    def rename(self, names: Iterable[str]) -> "Text":
        """Give each level a new name. Equal names merge, and an empty one is missing."""
        position = {"": -1}
        recoded = [position.setdefault(name, len(position) - 1) for name in names]
        return Text(np.array([*recoded, -1])[self.codes], list(position)[1:], self.stored_numbers)

    def keeping(self, levels: Iterable[object]) -> "Text":
        """With only the levels that are marked true. The other cells become empty."""
        return self.rename(n if kept else "" for n, kept in zip(self.levels, levels, strict=True))

    def take(self, positions: Ints) -> "Text":
        taken = Text(self.codes[positions], self.levels, self.stored_numbers)
        return taken if taken.counts.all() else taken.keeping(taken.counts)

    def cell(self, position: int) -> str:
        code = self.codes[position]
        return self.levels[code] if code >= 0 else ""

    def matching(self, test: Callable[[str], object]) -> Bools:
        """For each level, whether it passes."""
        return np.fromiter(map(test, self.levels), dtype=bool, count=len(self.levels))

    def spread(self, per_level: Floats | Bools) -> Floats:
        """One value for each row from one for each level, with NaN for empty cells."""
        return np.append(per_level, np.nan)[self.codes]

    def as_categories(self, name: str) -> Column:
        values = self.spread(np.arange(len(self.levels), dtype=float))
        return Column(name, "categorical", values, tuple(self.levels))

    def respell(self, known: Sequence[str], any_case: bool = False) -> "Text":
        """Rename levels to the known ones that they can only mean: 501 to 00501, TRUE to True."""
        if not known or not (unknown := set(self.levels) - set(known)):
            return self
        meanings = {level: meaning(level, any_case) for level in (*known, *unknown)}
        uses = Counter(map(meanings.get, known))
        # A file that has both 501 and 00501 means two things by them.
        taken = set(filter(str.isdecimal, self.levels))
        by_meaning = {meanings[k]: k for k in known if uses[meanings[k]] == 1 and k not in taken}
        return self.rename(by_meaning.get(meanings[level], level) for level in self.levels)

    def as_sorted_categories(self, name: str, known: Sequence[str]) -> Column:
        """With levels that are spelt like any known ones. The code 3.0 is the code 3."""
        text = self.respell(known)
        text = text.rename(re.sub(r"^(-?\d+)\.0+$", r"\1", level) for level in text.levels)
        return text.as_categories(name).recode(tuple(sorted(text.levels)))

    def is_mostly(self, levels: Bools) -> bool:
        """Whether these levels outnumber the other filled ones, by rows or by distinct texts."""
        others = self.filled & ~levels
        by_rows = self.counts[levels].sum() > self.counts[others].sum()
        return bool(by_rows or levels.sum() > others.sum())

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    @cached_property
    def filled(self) -> Bools:
        """For each level, that it is not a word such as NA."""
        filled = np.ones(len(self.levels), dtype=bool)
        filled[[self.levels.index(word) for word in self.missing_words]] = False
        return filled

    @cached_property
    def missing_words(self) -> frozenset[str]:
        return MISSING.intersection(self.levels)

    @cached_property
    def strays(self) -> dict[str, int]:
        """How often each filled level that is not a number occurs."""
        codes = np.flatnonzero(self.filled & ~self.numeric).tolist()
        return {self.levels[code]: self.counts[code] for code in codes}

    @cached_property
    def figures(self) -> Mapping[int, Figure]:
        """The levels that are numbers, by position."""
        if not any(map(parse_figure, self.levels[:: len(self.levels) // 500 + 1])):
            return {}  # which spares parsing a million names
        figures = {code: f for code, f in enumerate(map(self._figure, self.levels)) if f}
        measured = {code: f.unit for code, f in figures.items() if f.unit.startswith(" ")}
        if len(set(measured.values())) == 1 and 2 * len(measured) > max(len(figures), 2):
            return figures
        # "1 Low, 2 High" are names, and a lone "3 ish" is a slip.
        return {code: figure for code, figure in figures.items() if code not in measured}

    def _figure(self, level: str) -> Figure | None:
        is_stored = level in self.stored_numbers
        return Figure(float(level), float(level)) if is_stored else parse_figure(level)

    @cached_property
    def numeric(self) -> Bools:
        """For each level, that it is a number."""
        return np.isin(np.arange(len(self.levels)), list(self.figures))

    @cached_property
    def holds_numbers(self) -> bool:
        return self.is_mostly(self.numeric)

    @cached_property
    def marks(self) -> list[str]:
        """The decimal mark of each number that fits only one, if this is a column of numbers."""
        figures = self.figures.values() if self.holds_numbers else ()
        points = ["." for figure in figures if isnan(figure.with_comma)]
        return points + ["," for figure in figures if isnan(figure.with_point)]

    @cached_property
    def has_leading_zeros(self) -> bool:
        """Whether these are codes such as 00501. Padded amounts such as 0012.5 are not."""
        return not self.marks and any(re.fullmatch(r"0\d+", self.levels[c]) for c in self.figures)

    def numbers(self, mark: str) -> Floats:
        """For each level its number under this decimal mark, or NaN."""
        numbers, figures = np.full(len(self.levels), np.nan), self.figures.values()
        numbers[self.numeric] = [f.with_point if mark == "." else f.with_comma for f in figures]
        return np.where(numbers == 0, 0, numbers)  # no -0.0


Cells = Column | Text  # a Column where the source itself gives the type


def blank(cells: Cells) -> Bools:
    return cells.codes < 0 if isinstance(cells, Text) else np.isnan(cells.values)


def emptied(cells: Cells, rows: Bools) -> Cells:
    if isinstance(cells, Text):
        return replace(cells, codes=np.where(rows, -1, cells.codes)).take(np.arange(len(rows)))
    return replace(cells, values=np.where(rows, np.nan, cells.values))


def as_text(cells: Cells) -> Text:
    """Any column as text, with only the levels that it uses."""
    if isinstance(cells, Text):
        return cells
    codes, distinct = pd.factorize(cells.values)
    if cells.kind == "date":
        return Text(codes, [spell(datetime(1970, 1, 1) + timedelta(seconds=s)) for s in distinct])
    if cells.kind != "numeric":
        return Text(codes, [cells.levels[int(code)] for code in distinct])
    if (abs(distinct) < EXACT_WHOLE_NUMBERS).all() and not (distinct % 1).any():
        return Text(codes, list(map(str, distinct.astype(np.int64).tolist())))  # quick for ids
    return Text(codes, list(map(spell, distinct.tolist())))


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns, and where each of their rows came from."""

    columns: Mapping[str, Cells]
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
    parsed_mark: str | None = None  # the decimal mark of the columns that are already numbers
    parsed_missing: frozenset[str] = frozenset()  # words such as NA that stood in those columns
    is_from_r: bool = False  # its text is quoted and its NA is not
    # Of a frame:
    index: pd.Index | None = None
    from_index: frozenset[str] = frozenset()  # the columns that were its index
    joined: Mapping[str, str] = field(default_factory=dict)  # role -> a column given as an array

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def texts(self) -> list[Text]:
        return [cells for cells in self.columns.values() if isinstance(cells, Text)]

    def take(self, positions: Ints) -> "Table":
        columns = {name: cells.take(positions) for name, cells in self.columns.items()}
        lines = None if self.lines is None else self.lines[positions]
        index = None if self.index is None else self.index[positions]
        return replace(self, columns=columns, rows=self.rows[positions], lines=lines, index=index)

    def noting(self, *notices: str) -> "Table":
        return replace(self, notices=(*self.notices, *notices))

    @cached_property
    def marks(self) -> frozenset[str]:
        """The decimal marks that some number in the table proves."""
        return frozenset(self.parsed_mark or "").union(*(text.marks for text in self.texts))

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

    def refuse_levels(self, name: str, text: Text, bad: Iterable[str], problem: str) -> None:
        """Raise an error that quotes the first cell with a bad level, if there is one."""
        if levels := set(bad):
            rows = text.spread(text.matching(levels.__contains__)) == 1
            self.refuse(name, rows, f"{quote(text.cell(int(rows.argmax())))} {problem}")

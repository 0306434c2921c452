"""Decide what each column holds, and convert it or name the cell that does not fit."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from math import isnan
from typing import Literal

import numpy as np
import pandas as pd

from treestab.arrays import Floats
from treestab.data import spelling
from treestab.data.cells import Cells
from treestab.data.dataset import ANYTHING, NO_TABLE, Column, Kind, Needs, Origin, Records
from treestab.data.spelling import LOGICAL, clean, quote, spell
from treestab.data.table import Table, find_name
from treestab.errors import InputError
from treestab.options.reading import Reading

MAX_CLASSES = 100
UNCALCULATED = "=(not calculated)"  # stands for a workbook's formula that has no saved value
_BAND = re.compile(r"\d+ ?\+|\d+ (?:or|and) \w+|(?:[<>]=?|[≤≥]) ?\d+|\d+ ?(?:-|to) ?\d+")
_NAME = re.compile(r"[^\W\d_]{2,}(?:[ /-][^\W\d_]+)*")
_OR_NA = "Correct it, or pass it to --na if it means missing."

# "codes" are a few numbers beside words, such as 3, 4, rotary.
Content = Kind | Literal["text", "codes", "logical", "empty"]


@dataclass(frozen=True)
class Columns:
    """Converts the columns of one table, and gathers what it had to decide on the way."""

    table: Table
    reading: Reading
    needs: Needs = ANYTHING
    first: Origin = NO_TABLE  # of an earlier table, whose spellings settle doubts in this one
    notices: list[str] = field(default_factory=list, init=False)
    date_orders: dict[str, str] = field(default_factory=dict, init=False)
    first_years: dict[str, int] = field(default_factory=dict, init=False)
    missing_words: set[str] = field(default_factory=set, init=False)

    @property
    def names(self) -> list[str]:
        return list(self.table.columns)

    def find(self, name: str, purpose: str) -> str:
        return find_name(name, self.names, purpose)

    def origin_with(self, set_aside: Mapping[str, str]) -> Origin:
        """The origin, with what converting the columns has shown so far."""
        return replace(
            self.table.origin,
            rows_set_aside={"total": np.sort(self.table.totals)} if self.table.totals else {},
            columns_set_aside=set_aside,
            notices=(*self.table.notices, *self.notices),
            columns=tuple(self.names),
            decimal=min(self._marks) if len(self._marks) == 1 else None,
            date_orders=dict(self.date_orders),
            first_years=dict(self.first_years),
            missing_words=tuple(sorted({*self.missing_words, *self.first.missing_words})),
        )

    def records(
        self, predictors: Sequence[Column], labels: Column | None, set_aside: Mapping[str, str]
    ) -> Records:
        table, origin = self.table, self.origin_with(set_aside)
        lines = table.lines if table.is_text_file else None
        return Records(origin, tuple(predictors), table.rows, lines, labels, index=table.index)

    def content(self, name: str) -> Content:
        """What the column mostly holds."""
        cells = self.table.columns[name]
        if cells.blank.all() or (cells.kind == "text" and not cells.distinct):
            return "empty"
        if self.reading.date_format and _fits_format(cells, self.reading.date_format):
            return "date"
        if _is_logical(cells):
            return "logical"
        if cells.kind != "text":
            return cells.kind
        if cells.holds_numbers and not cells.has_leading_zeros:
            return "codes" if _are_codes(cells) else "numeric"
        spaced = np.arange(0, len(self.table), len(self.table) // 200 + 1)
        sample = cells if len(cells.levels) <= 200 else cells.take(spaced)
        dates = list(filter(spelling.looks_like_date, sample.counts))
        return "date" if sample.is_mostly(dates) else "text"

    def natural(self, name: str) -> Column:
        """The column as the type that its cells suggest."""
        cells, content = self.table.columns[name], self.content(name)
        if content in ("numeric", "empty") or (content, self.needs.like) == ("logical", "sklearn"):
            return self.numbers(name, " If the column is not numeric, use --categorical.")
        if content == "date":
            return self.dates(name)
        if cells.kind == "ordered":
            return self.ordered(name, list(map(spell, cells.given.cat.categories)))
        if content == "codes":
            word = quote(cells.strays[0])
            self.notices.append(f"Read {quote(name)} as categories, since it holds {word}.")
        column, seen = self.categories(name), dict[str, str]()
        for level in column.levels:
            other = seen.setdefault(unicodedata.normalize("NFKC", level).lower().rstrip("."), level)
            if other != level:
                pair = f"{quote(other)} and {quote(level)}"
                self.notices.append(f"In {quote(name)}, {pair} are two different levels.")
                break
        return column

    def like(self, name: str, known: Column) -> Column:
        """The column with the name and type of `known`. Categories keep levels of their own."""
        if known.kind == "categorical":
            column = self.categories(name, known.levels)
        elif known.kind == "ordered":
            column = self.ordered(name, known.levels)
        else:
            column = self.dates(name) if known.kind == "date" else self.numbers(name)
        return replace(column, name=known.name)

    def labels(self, name: str, as_written: bool = False) -> Column:
        cells = self._cells(name)
        return replace((cells.written if as_written else cells).text, name=name)

    def ids(self) -> Column | None:
        """The `--id` column, which must give each row a name of its own."""
        if self.reading.id is None:
            return None
        table, name = self.table, self.find(self.reading.id, "--id")
        ids = self.labels(name, as_written=True)
        table.refuse(
            name, np.isnan(ids.values), "the id is empty. Fill it in, or choose another --id."
        )
        for second in np.flatnonzero(ids.values != np.arange(len(table)))[:1]:
            first = int(ids.values[second])  # until then, each row had a level of its own
            problem = f"the id {quote(ids.levels[first])} is a duplicate of {table.place(first)}."
            table.refuse(name, table.rows == table.rows[second], f"{problem} Choose another --id.")
        return ids

    def categories(self, name: str, known: Sequence[str] = ()) -> Column:
        cells = self._without_na(name, known) if self.needs.like == "rpart" else self._cells(name)
        return _categories(name, cells.written, known)

    def classes(self, name: str, known: Sequence[str] = ()) -> Column:
        if self.content(name) == "numeric" and not self._cells(name).strays:
            column = _categories(name, Cells.of(pd.Series(self.numbers(name).values)), known)
        else:
            column = _categories(name, self._without_na(name, known), known)
        if len(column.levels) > MAX_CLASSES:
            raise InputError(
                f"The response {quote(name)} has {len(column.levels):,} classes, and the limit is "
                f"{MAX_CLASSES}. Name another response with --target, or merge the rare classes."
            )
        return column

    def ordered(self, name: str, levels: Sequence[str]) -> Column:
        levels = tuple(dict.fromkeys(filter(None, map(clean, levels))))
        cells = self._without_na(name, levels, "list it in --ordered")
        spelt = spelling.respell(cells.levels, levels, any_case=True)
        problem = f"is not among the ordered levels {quote(','.join(levels))}. Add it to --ordered"
        unknown = (old for old, new in zip(cells.levels, spelt, strict=True) if new not in levels)
        self.table.refuse_levels(
            name, cells, unknown, f"{problem}, or to --na if it means missing."
        )
        return replace(cells.text, name=name, kind="ordered", levels=spelt).recode(levels)

    def numbers(self, name: str, mend: str = "") -> Column:
        cells = self._cells(name)
        if cells.kind == "numeric" and (not cells.mark or self._marks == {cells.mark}):
            values = cells.numbers(cells.mark)
        elif _is_logical(cells):
            values = cells.spread({level: LOGICAL[level.lower()] for level in cells.counts})
        else:
            values = self._parse_numbers(name, cells.written, mend)
        large = abs(values[abs(values) >= spelling.EXACT_WHOLE_NUMBERS])
        if np.isinf(large).any():
            self.table.refuse(name, np.isinf(values), "the value is infinite. Correct it.")
        if (large < 1e20).any():  # as long as an id; nobody expects larger ones to be exact
            self.notices.append(f"{quote(name)} has numbers beyond the precision of 15 digits.")
        return Column(name, "numeric", values)

    def dates(self, name: str) -> Column:
        cells, given = self._cells(name), self.reading.date_format
        if cells.kind == "date" and cells.values is not None:
            return Column(name, "date", cells.values)
        texts = list(cells.counts)
        if given and not np.isnan(seconds := spelling.in_format(texts, given)).any():
            is_short = np.full(len(texts), "%y" in given)
        else:
            seconds = self._parse_dates(name, cells)
            is_short = np.array(list(map(spelling.has_short_year, texts)))
        if is_short.any():
            first = self.first.first_years.get(name.casefold())
            seconds, first = spelling.in_century(seconds, is_short, first)
            self.first_years[name.casefold()] = first
            self.notices.append(
                f"Two-digit years in {quote(name)} are read as years from {first} to {first + 99}."
            )
        return Column(name, "date", cells.spread(dict(zip(texts, seconds, strict=True))))

    def _cells(self, name: str) -> Cells:
        if (cells := self.table.columns[name]).kind == "text" and UNCALCULATED in cells.levels:
            problem = "the formula has no saved value. Open the workbook in Excel and save it."
            self.table.refuse(name, cells.among([UNCALCULATED]), problem)
        return cells

    def _without_na(self, name: str, known: Sequence[str], mend: str = "pass --keep-na") -> Cells:
        """For a column in which it matters whether a word such as NA is a level or a gap."""
        table, cells = self.table, self._cells(name).written
        words = cells.missing_words - set(known)
        if not words or self.reading.keep_na:
            return cells
        gaps = set(self.first.missing_words)
        gaps.update(*(each.missing_words for each in table.columns.values() if each.holds_numbers))
        if _is_logical(cells) or (table.is_from_r and self.needs.like == "rpart"):
            gaps.add("NA")
        for word in sorted(words - gaps):
            problem = f"may be a gap or a value. Pass --na {word!r} if it is a gap, or {mend}."
            table.refuse_levels(name, cells, [word], problem)
        self.missing_words.update(words)
        self.notices.append(f"Read {quote(min(words))} in {quote(name)} as missing; see --keep-na.")
        return cells.emptied(cells.among(words)).written

    def _parse_numbers(self, name: str, cells: Cells, mend: str) -> Floats:
        table, figures = self.table, cells.figures
        if table.lines is not None and cells.cell(0) in cells.strays:
            mend += " If this is a row of units or a second header, delete it."
        table.refuse_levels(name, cells, cells.strays, f"is not a number. {_OR_NA}{mend}")
        mark = self.reading.decimal or self._decimal_mark(name, cells)
        misfits = (level for level, figure in figures.items() if isnan(figure.under(mark)))
        problem = f"does not fit the decimal mark {mark!r}. Correct it, or change --decimal."
        table.refuse_levels(name, cells, misfits, problem)
        units = {level: figure.unit for level, figure in figures.items() if figure.under(mark)}
        for usual, _ in Counter(filter(None, units.values())).most_common(1):
            # A bare number may go with a currency, but with a % only if a workbook stored it so.
            bare = {level for level, unit in units.items() if not unit}
            odd = {level for level, unit in units.items() if unit != usual}
            odd -= bare & cells.stored if usual == "%" else bare
            example = next(level for level, unit in units.items() if unit == usual)
            problem = f"is not in the same unit as {quote(example)}. Use one."
            table.refuse_levels(name, cells, odd, problem)
        return cells.numbers(mark)

    @property
    def _marks(self) -> frozenset[str]:
        """The decimal marks that speak for a column that proves none itself."""
        implied = "." * (self.table.separator == ",") + (self.first.decimal or "")
        return frozenset(self.reading.decimal or self.table.marks or implied)

    def _decimal_mark(self, name: str, cells: Cells) -> str:
        doubtful = [t for t, (point, comma, _) in cells.figures.items() if abs(point - comma) > 0]
        # Where the table has both marks, one slip must not multiply a column by a thousand.
        if len(cells.marks) > len(doubtful):
            return max(".,", key=cells.marks.count)
        if len(self._marks) == 1 or not doubtful:
            return "," if self._marks == {","} else "."
        if self._marks or self.table.separator == ";" or "," in doubtful[0]:
            problem = "could have a decimal mark or a thousands separator. Name the decimal mark "
            problem += "with --decimal . or --decimal ,"
            self.table.refuse_levels(name, cells, doubtful[:1], problem)
        example = f"{quote(doubtful[0])} in {quote(name)}"
        self.notices.append(f"Read {example} with a decimal point; see --decimal.")
        return "."

    def _parse_dates(self, name: str, cells: Cells) -> Floats:
        """Seconds since 1970, in the one order of day and month that fits the whole column."""
        texts = list(cells.counts)
        punctuation = spelling.date_punctuation(texts)
        orders = spelling.date_orders(punctuation, self.reading.date_format)
        readings = {order: spelling.in_order(texts, order) for order in orders}
        misfits = min(map(np.isnan, readings.values()), key=np.count_nonzero)
        problem = f"is not a date like the others. {_OR_NA} See also --date-format."
        self.table.refuse_levels(name, cells, compress(texts, misfits), problem)
        fitting = [order for order in orders if not np.isnan(readings[order]).any()]
        if (inherited := self.first.date_orders.get(name.casefold())) in fitting:
            fitting = [inherited]
        if punctuation and len(fitting) == 1:
            self.date_orders[name.casefold()] = fitting[0]
        problem = "is ambiguous: every date in the column fits both day-first and month-first (or "
        problem += "year-first). Say which with --date-format '%d/%m/%Y' or '%m/%d/%Y'."
        for other in fitting[1:] if punctuation != "." else ():  # with points, the day is first
            doubtful = compress(texts, readings[other] != readings[fitting[0]])
            self.table.refuse_levels(name, cells, doubtful, problem)
        return readings[fitting[0]]


def blank_out(table: Table, reading: Reading) -> Table:
    """Empty every cell that holds a word given to `--na`. There, -999 also matches -999.0."""
    if not reading.na:
        return table
    words, mark = Cells(pd.Series(reading.na)), table.likely_mark(reading.decimal)
    numbers = np.where(np.isnan(words.numbers(mark)), words.numbers("."), words.numbers(mark))
    columns = {}
    for name, cells in table.columns.items():
        is_gap = np.isin(cells.numbers(mark), numbers) & (not cells.has_leading_zeros)
        if cells.kind != "numeric" or words.missing_words & cells.missing_words:
            is_gap |= cells.written.among(words.levels)
        columns[name] = cells.emptied(is_gap)
    return replace(table, columns=columns)


def _categories(name: str, cells: Cells, known: Sequence[str]) -> Column:
    """With sorted levels, spelt like any known ones. The code 3.0 is the code 3."""
    spelt = spelling.respell(cells.levels, known)
    spelt = tuple(re.sub(r"^(-?\d+)\.0+$", r"\1", level) for level in spelt)
    return replace(cells.text, name=name, levels=spelt).recode(tuple(sorted(set(spelt))))


def _is_logical(cells: Cells) -> bool:
    levels = cells.levels if cells.values is None else ()
    return bool(levels) and all(t.lower() in LOGICAL or t in spelling.MISSING for t in levels)


def _are_codes(cells: Cells) -> bool:
    if not cells.strays or any(map(spelling.PLACEHOLDER.fullmatch, cells.strays)):
        return False
    if any(np.floor(f.with_point) != f.with_point for f in cells.figures.values()):
        return False
    if not (words := [word for word in cells.strays if not _BAND.fullmatch(word)]):
        return len(cells.figures) <= 30
    # Codes recur, and a slip such as 1O does not.
    numbers_recur = 2 * sum(cells.counts[code] for code in cells.figures) >= 3 * len(cells.figures)
    are_meant = all(cells.counts[word] > 1 or _NAME.fullmatch(word) for word in words)
    return len(cells.figures) <= 10 and numbers_recur and are_meant


def _fits_format(cells: Cells, date_format: str) -> bool:
    if cells.kind != "text":  # only a whole date, such as 20240131, makes a number a date
        is_compact = cells.kind == "numeric" and re.fullmatch(r"(?:%[a-zA-Z]){2,}", date_format)
        if not is_compact or (cells.numbers(".") < 100_000).any():
            return False
    fits = ~np.isnan(spelling.in_format(cells.levels, date_format))
    return cells.is_mostly(list(compress(cells.levels, fits)))

"""Decide what each column holds, and convert it or name the cell that does not fit."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Literal

import numpy as np

from treestab.arrays import Floats
from treestab.data import spelling
from treestab.data.dataset import ANYTHING, NO_TABLE, Column, Kind, Needs, Origin, Records
from treestab.data.spelling import LOGICAL
from treestab.data.table import Cells, Table, Text, as_text, blank, clean, emptied, find_name, quote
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
        if blank(cells).all() or (isinstance(cells, Text) and not cells.filled.any()):
            return "empty"
        if self.reading.date_format and _fits_format(cells, self.reading.date_format):
            return "date"
        if _is_logical(cells):
            return "logical"
        if isinstance(cells, Column):
            return cells.kind
        if cells.holds_numbers and not cells.has_leading_zeros:
            return "codes" if _are_codes(cells) else "numeric"
        spaced = map(cells.cell, range(0, len(cells.codes), len(cells.codes) // 200 + 1))
        sample = cells if len(cells.levels) <= 200 else Text.of(list(spaced))
        return "date" if sample.is_mostly(sample.matching(spelling.looks_like_date)) else "text"

    def natural(self, name: str) -> Column:
        """The column as the type that its cells suggest."""
        cells, content = self.table.columns[name], self.content(name)
        if content in ("numeric", "empty") or (content, self.needs.like) == ("logical", "sklearn"):
            return self.numbers(name, " If the column is not numeric, use --categorical.")
        if content == "date":
            return self.dates(name)
        if isinstance(cells, Column) and cells.kind == "ordered":
            return replace(cells, name=name)
        if content == "codes":
            word = next(iter(as_text(cells).strays))
            self.notices.append(f"Read {quote(name)} as categories, since it holds {quote(word)}.")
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

    def labels(self, name: str) -> Column:
        return self._text(name).as_categories(name)

    def ids(self) -> Column | None:
        """The `--id` column, which must give each row a name of its own."""
        if self.reading.id is None:
            return None
        table, text = self.table, self._text(name := self.find(self.reading.id, "--id"))
        table.refuse(name, blank(text), "the id is empty. Fill it in, or choose another --id.")
        if len(text.levels) < len(table):
            first, second = np.flatnonzero(text.codes == (text.counts > 1).argmax())[:2].tolist()
            problem = f"the id {quote(text.cell(first))} is a duplicate of {table.place(first)}."
            table.refuse(name, table.rows == table.rows[second], f"{problem} Choose another --id.")
        return text.as_categories(name)

    def categories(self, name: str, known: Sequence[str] = ()) -> Column:
        text = self._without_na(name, known) if self.needs.like == "rpart" else self._text(name)
        return text.as_sorted_categories(name, known)

    def classes(self, name: str, known: Sequence[str] = ()) -> Column:
        is_numeric = self.content(name) == "numeric" and not self._text(name).strays
        text = as_text(self.numbers(name)) if is_numeric else self._without_na(name, known)
        if len(text.levels) > MAX_CLASSES:
            raise InputError(
                f"The response {quote(name)} has {len(text.levels):,} classes, and the limit is "
                f"{MAX_CLASSES}. Name another response with --target, or merge the rare classes."
            )
        return text.as_sorted_categories(name, known)

    def ordered(self, name: str, levels: Sequence[str]) -> Column:
        levels = tuple(map(clean, levels))
        text = self._without_na(name, levels, "list it in --ordered").respell(levels, any_case=True)
        problem = f"is not among the ordered levels {quote(','.join(levels))}. Add it to --ordered"
        unknown = set(text.levels) - set(levels)
        self.table.refuse_levels(name, text, unknown, f"{problem}, or to --na if it means missing.")
        return replace(text.as_categories(name).recode(levels), kind="ordered")

    def numbers(self, name: str, mend: str = "") -> Column:
        cells = self.table.columns[name]
        if isinstance(cells, Column) and cells.kind == "numeric":
            values = cells.values
        elif _is_logical(text := self._text(name)):
            values = text.spread(np.array([LOGICAL.get(t.lower(), np.nan) for t in text.levels]))
        else:
            values = text.spread(self._parse_numbers(name, text, mend))
        large = abs(values[abs(values) >= spelling.EXACT_WHOLE_NUMBERS])
        if np.isinf(large).any():
            self.table.refuse(name, np.isinf(values), "the value is infinite. Correct it.")
        if (large < 1e20).any():  # as long as an id; nobody expects larger ones to be exact
            self.notices.append(f"{quote(name)} has numbers beyond the precision of 15 digits.")
        return Column(name, "numeric", values)

    def dates(self, name: str) -> Column:
        cells = self.table.columns[name]
        if isinstance(cells, Column) and cells.kind == "date":
            return replace(cells, name=name)
        text = self._text(name)
        text, given = text.keeping(text.filled), self.reading.date_format
        if given and not np.isnan(seconds := spelling.in_format(text.levels, given)).any():
            is_short = np.full(len(seconds), "%y" in given)
        else:
            seconds = self._parse_dates(name, text)
            is_short = text.matching(spelling.has_short_year)
        if is_short.any():
            first = self.first.first_years.get(name.casefold())
            seconds, first = spelling.in_century(seconds, is_short, first)
            self.first_years[name.casefold()] = first
            self.notices.append(
                f"Two-digit years in {quote(name)} are read as years from {first} to {first + 99}."
            )
        return Column(name, "date", text.spread(seconds))

    def _text(self, name: str) -> Text:
        text = as_text(self.table.columns[name])
        if UNCALCULATED in text.levels:
            problem = "the formula has no saved value. Open the workbook in Excel and save it."
            self.table.refuse(name, text.codes == text.levels.index(UNCALCULATED), problem)
        return text

    def _without_na(self, name: str, known: Sequence[str], mend: str = "pass --keep-na") -> Text:
        """For a column in which it matters whether a word such as NA is a level or a gap."""
        table, text = self.table, self._text(name)
        words = text.missing_words - set(known)
        if not words or self.reading.keep_na:
            return text
        gaps = {*table.parsed_missing, *self.first.missing_words}
        gaps.update(*(each.missing_words for each in table.texts if each.holds_numbers))
        if _is_logical(text) or (table.is_from_r and self.needs.like == "rpart"):
            gaps.add("NA")
        for word in sorted(words - gaps):
            problem = f"may be a gap or a value. Pass --na {word!r} if it is a gap, or {mend}."
            table.refuse_levels(name, text, [word], problem)
        self.missing_words.update(words)
        self.notices.append(f"Read {quote(min(words))} in {quote(name)} as missing; see --keep-na.")
        return text.keeping(level not in words for level in text.levels)

    def _parse_numbers(self, name: str, text: Text, mend: str) -> Floats:
        table = self.table
        if table.lines is not None and text.cell(0) in text.strays:
            mend += " If this is a row of units or a second header, delete it."
        table.refuse_levels(name, text, text.strays, f"is not a number. {_OR_NA}{mend}")
        numbers = text.numbers(mark := self.reading.decimal or self._decimal_mark(name, text))
        problem = f"does not fit the decimal mark {mark!r}. Correct it, or change --decimal."
        table.refuse_levels(
            name, text, compress(text.levels, text.numeric & np.isnan(numbers)), problem
        )
        units = {text.levels[code]: f.unit for code, f in text.figures.items() if numbers[code]}
        for usual, _ in Counter(filter(None, units.values())).most_common(1):
            # A bare number may go with a currency, but with a % only if a workbook stored it so.
            bare = {level for level, unit in units.items() if not unit}
            odd = {level for level, unit in units.items() if unit != usual}
            odd -= bare & text.stored_numbers if usual == "%" else bare
            example = next(level for level, unit in units.items() if unit == usual)
            problem = f"is not in the same unit as {quote(example)}. Use one."
            table.refuse_levels(name, text, odd, problem)
        return numbers

    @property
    def _marks(self) -> frozenset[str]:
        """The decimal marks that speak for a column that proves none itself."""
        implied = "." * (self.table.separator == ",") + (self.first.decimal or "")
        return frozenset(self.reading.decimal or self.table.marks or implied)

    def _decimal_mark(self, name: str, text: Text) -> str:
        point, comma = text.numbers("."), text.numbers(",")
        doubtful = list(compress(text.levels, (point < comma) | (point > comma)))  # not NaN
        # Where the table has both marks, one slip must not multiply a column by a thousand.
        if len(text.marks) > len(doubtful):
            return max(".,", key=text.marks.count)
        if len(self._marks) == 1 or not doubtful:
            return "," if self._marks == {","} else "."
        if self._marks or self.table.separator == ";" or "," in doubtful[0]:
            problem = "could have a decimal mark or a thousands separator. Name the decimal mark "
            problem += "with --decimal . or --decimal ,"
            self.table.refuse_levels(name, text, doubtful[:1], problem)
        example = f"{quote(doubtful[0])} in {quote(name)}"
        self.notices.append(f"Read {example} with a decimal point; see --decimal.")
        return "."

    def _parse_dates(self, name: str, text: Text) -> Floats:
        """Seconds since 1970, in the one order of day and month that fits the whole column."""
        punctuation = spelling.date_punctuation(text.levels)
        orders = spelling.date_orders(punctuation, self.reading.date_format)
        readings = {order: spelling.in_order(text.levels, order) for order in orders}
        misfits = min(map(np.isnan, readings.values()), key=np.count_nonzero)
        problem = f"is not a date like the others. {_OR_NA} See also --date-format."
        self.table.refuse_levels(name, text, compress(text.levels, misfits), problem)
        fitting = [order for order in orders if not np.isnan(readings[order]).any()]
        if (inherited := self.first.date_orders.get(name.casefold())) in fitting:
            fitting = [inherited]
        if punctuation and len(fitting) == 1:
            self.date_orders[name.casefold()] = fitting[0]
        problem = "is ambiguous: every date in the column fits both day-first and month-first (or "
        problem += "year-first). Say which with --date-format '%d/%m/%Y' or '%m/%d/%Y'."
        for other in fitting[1:] if punctuation != "." else ():  # with points, the day is first
            doubtful = compress(text.levels, readings[other] != readings[fitting[0]])
            self.table.refuse_levels(name, text, doubtful, problem)
        return readings[fitting[0]]


def blank_out(table: Table, reading: Reading) -> Table:
    """Empty every cell that holds a word given to `--na`. There, -999 also matches -999.0."""
    if not reading.na:
        return table
    words, mark = Text.of(reading.na), table.likely_mark(reading.decimal)
    numbers = np.where(np.isnan(words.numbers(mark)), words.numbers("."), words.numbers(mark))
    columns = {}
    for name, cells in table.columns.items():
        if isinstance(cells, Column) and cells.kind == "numeric":
            is_gap = np.isin(cells.values, numbers)
        else:
            text = as_text(cells)
            matches = np.isin(text.numbers(mark), [] if text.has_leading_zeros else numbers)
            is_gap = text.spread(matches | text.matching(words.levels.__contains__)) == 1
        columns[name] = emptied(cells, is_gap)
    return replace(table, columns=columns)


def _is_logical(cells: Cells) -> bool:
    words = (level.lower() for level in cells.levels if level not in spelling.MISSING)
    return bool(cells.levels) and all(word in LOGICAL for word in words)


def _are_codes(text: Text) -> bool:
    if not text.strays or any(map(spelling.PLACEHOLDER.fullmatch, text.strays)):
        return False
    numbers = text.numbers(".")[text.numeric]
    if (np.floor(numbers) != numbers).any():
        return False
    if not (words := [word for word in text.strays if not _BAND.fullmatch(word)]):
        return len(numbers) <= 30
    # Codes recur, and a slip such as 1O does not.
    numbers_recur = 2 * text.counts[text.numeric].sum() >= 3 * len(numbers)
    are_meant = all(text.strays[word] > 1 or _NAME.fullmatch(word) for word in words)
    return bool(len(numbers) <= 10 and numbers_recur and are_meant)


def _fits_format(cells: Cells, date_format: str) -> bool:
    if isinstance(cells, Column):  # only a whole date, such as 20240131, makes a number a date
        is_compact = cells.kind == "numeric" and re.fullmatch(r"(?:%[a-zA-Z]){2,}", date_format)
        if not is_compact or (cells.values < 100_000).any():
            return False
    text = as_text(cells)
    return text.is_mostly(~np.isnan(spelling.in_format(text.levels, date_format)))

"""Decide what each column holds, and convert it or name the cell that does not fit."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal

import numpy as np
import pandas as pd

from treestab.arrays import Floats
from treestab.data import spelling
from treestab.data.dataset import Column, Kind, Origin
from treestab.data.frames import spell, to_seconds
from treestab.data.needs import ANYTHING, Needs
from treestab.data.table import UNCALCULATED, Cells, Table, Text, blank, clean, find_name, quote
from treestab.errors import InputError
from treestab.options.reading import Reading

# "codes" are a few numbers beside words, such as 3, 4, rotary.
Content = Kind | Literal["text", "codes", "logical", "empty"]

_BAND = re.compile(r"\d+ ?\+|\d+ (?:or|and) \w+|(?:[<>]=?|[≤≥]) ?\d+|\d+ ?(?:-|to) ?\d+")
_NAME = re.compile(r"[^\W\d_]{2,}(?:[ /-][^\W\d_]+)*")
_LOGICAL = {"false": 0.0, "true": 1.0}
_OR_NA = "Correct it, or pass it to --na if it means missing."


@dataclass(frozen=True)
class Columns:
    """Converts the columns of one table, and gathers what it had to decide on the way."""

    table: Table
    origin: Origin
    reading: Reading
    needs: Needs = ANYTHING
    first: Origin = field(default=Origin("", ""))  # an earlier table, which settles doubts
    notices: list[str] = field(default_factory=list)
    date_orders: dict[str, str] = field(default_factory=dict)
    first_years: dict[str, int] = field(default_factory=dict)
    missing_words: set[str] = field(default_factory=set)

    @property
    def names(self) -> list[str]:
        return list(self.table.columns)

    def find(self, name: str, purpose: str) -> str:
        return find_name(name, self.names, purpose)

    @property
    def marks(self) -> frozenset[str]:
        """The decimal marks that speak for a column that proves none itself."""
        implied = "." * (self.table.separator == ",") + (self.first.decimal or "")
        return frozenset(self.reading.decimal or self.table.marks or implied)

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
        if cells.holds_numbers:
            return (
                "text" if cells.has_leading_zeros else "codes" if _are_codes(cells) else "numeric"
            )
        sample = cells.take(np.arange(0, len(cells.codes), len(cells.codes) // 500 + 1))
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
        if content == "codes" and isinstance(cells, Text):
            word = cells.cell(cells.first_of(cells.filled & ~cells.numeric))
            self.notices.append(f"Read {quote(name)} as categories, since it holds {quote(word)}.")
        return self.categories(name)

    def like(self, name: str, known: Column) -> Column:
        """The column with the name and type of `known`. Categories have the levels of their own."""
        if known.kind == "categorical":
            column = self.categories(name, known.levels)
        elif known.kind == "ordered":
            column = self.ordered(name, known.levels)
        else:
            column = self.dates(name) if known.kind == "date" else self.numbers(name)
        return replace(column, name=known.name)

    def labels(self, name: str) -> Column:
        """The cells as they are written."""
        return self._text(name).as_categories(name)

    def categories(self, name: str, known: Sequence[str] = ()) -> Column:
        """With sorted levels, spelt like any known ones. The code 3.0 is the code 3."""
        text = self._without_na(name, known) if self.needs.like == "rpart" else self._text(name)
        return _categories(name, _respell(text, known))

    def classes(self, name: str, known: Sequence[str] = ()) -> Column:
        text = self._text(name)
        if self.content(name) == "numeric" and (text.numeric == text.filled).all():
            return _categories(name, _respell(as_text(self.numbers(name)), known))
        return _categories(name, _respell(self._without_na(name, known), known))

    def ordered(self, name: str, levels: Sequence[str]) -> Column:
        levels = tuple(map(clean, levels))
        text = _respell(self._without_na(name, levels, "list it in --ordered"), levels, True)
        problem = (
            f"is not among the ordered levels {quote(','.join(levels))}. "
            "Add it to --ordered, or pass it to --na if it means missing."
        )
        self.table.refuse_levels(name, text, ~text.matching(set(levels).__contains__), problem)
        return replace(text.as_categories(name).recode(levels), kind="ordered")

    def numbers(self, name: str, mend: str = "") -> Column:
        cells = self.table.columns[name]
        if isinstance(cells, Column) and cells.kind == "numeric":
            values = cells.values
        elif _is_logical(text := self._text(name)):
            values = text.spread(np.array([_LOGICAL.get(t.lower(), np.nan) for t in text.levels]))
        else:
            values = text.spread(self._parse_numbers(name, text, mend))
        if len(large := (sizes := abs(values))[sizes >= spelling.EXACT_WHOLE_NUMBERS]):
            problem = "the value is infinite, or too large to hold. Correct it, or leave it empty."
            self.table.refuse(name, np.isinf(values), problem)
            if large.min() < 1e20:  # as long as an id, where larger ones are plainly rounded
                self.notices.append(f"{quote(name)} has numbers past a precision of 15 digits.")
        return Column(name, "numeric", values)

    def dates(self, name: str) -> Column:
        cells = self.table.columns[name]
        if isinstance(cells, Column) and cells.kind == "date":
            return replace(cells, name=name)
        text = (text := self._text(name)).keeping(text.filled)
        return Column(name, "date", text.spread(self._parse_dates(name, text)))

    def _text(self, name: str) -> Text:
        text = as_text(self.table.columns[name])
        if UNCALCULATED in text.levels:
            problem = "the formula has no saved value. Open the workbook in Excel and save it."
            self.table.refuse(name, text.codes == text.levels.index(UNCALCULATED), problem)
        return text

    def _without_na(self, name: str, known: Sequence[str], mend: str = "pass --keep-na") -> Text:
        """For a column in which it matters whether a word such as NA is a level or a gap."""
        table, text = self.table, self._text(name)
        words = set() if self.reading.keep_na else set(text.missing_words) - set(known)
        if not words:
            return text
        proven = {word for each in table.texts if each.holds_numbers for word in each.missing_words}
        proven |= {*table.parsed_missing, *self.first.missing_words}
        proven |= {"NA"} if table.is_from_r and self.needs.like == "rpart" else set()
        proven |= words if _is_logical(text) else set()
        for word in sorted(words - proven):
            problem = f"may be a gap or a value. Pass --na {word} if it is a gap, or else {mend}."
            table.refuse_levels(name, text, text.matching(word.__eq__), problem)
        self.missing_words.update(words)
        self.notices.append(f"Read {quote(min(words))} in {quote(name)} as missing; see --keep-na.")
        return text.keeping(level not in words for level in text.levels)

    def _parse_numbers(self, name: str, text: Text, mend: str) -> Floats:
        strays = text.filled & ~text.numeric
        if self.table.lines is not None and strays.any() and text.first_of(strays) == 0:
            mend += " If this is a row of units or a second header, delete it."
        self.table.refuse_levels(name, text, strays, f"is not a number. {_OR_NA}{mend}")
        numbers = text.numbers(mark := self.reading.decimal or self._decimal_mark(name, text))
        problem = f"does not fit the decimal mark {mark!r}. Correct it, or change --decimal."
        self.table.refuse_levels(name, text, text.numeric & np.isnan(numbers), problem)
        if written := Counter(figure.unit for figure in text.figures.values() if figure.unit):
            usual, odd = written.most_common(1)[0][0], np.zeros(len(numbers), dtype=bool)
            for code, figure in text.figures.items():
                may_be_bare = usual != "%" or text.levels[code] in text.stored_numbers
                odd[code] = numbers[code] != 0 and figure.unit not in (
                    usual,
                    "" if may_be_bare else usual,
                )
            odd = text.numeric & ~odd if 2 * odd.sum() > len(text.figures) else odd
            problem = "is not in the same unit as the rest. Write the whole column in one unit."
            self.table.refuse_levels(name, text, odd, problem)
        return numbers

    def _decimal_mark(self, name: str, text: Text) -> str:
        proven = Counter(mark for figure in text.figures.values() if (mark := figure.mark))
        ambiguous = [code for code, figure in text.figures.items() if figure.ambiguous]
        doubtful = np.isin(np.arange(len(text.levels)), ambiguous)
        # Where the table has both marks, one slip must not multiply a column by a thousand.
        if proven.total() > len(ambiguous):
            return "," if proven[","] > proven["."] else "."
        if len(self.marks) == 1:
            return min(self.marks)
        if ambiguous:
            example = text.cell(text.first_of(doubtful))
            # With no sign of decimal commas anywhere, a point is a point.
            if self.marks or self.table.separator == ";" or "," in example:
                problem = "could have a decimal mark or a thousands separator. "
                mend = "Name the decimal mark with --decimal . or --decimal ,"
                self.table.refuse_levels(name, text, doubtful, problem + mend)
            notice = f"Read {quote(example)} in {quote(name)} with a decimal point; see --decimal."
            self.notices.append(notice)
        return "."

    def _parse_dates(self, name: str, text: Text) -> Floats:
        given, key = self.reading.date_format or "", name.casefold()
        if (
            not np.isnan(seconds := _in_format(text, given or "ISO8601")).any()
            and "%y" not in given
        ):
            return seconds
        punctuation = spelling.date_punctuation(text.levels)
        order = "".join(re.findall(r"%-?([dmy])", given.replace("%Y", "%y")))
        usual = spelling.ORDERS[: {None: 1, "-": 3}.get(punctuation, 2)]
        orders = [order] if order in spelling.ORDERS else usual
        parsed = {
            o: spelling.parse_dates(text.levels, o, self.first.first_years.get(key)) for o in orders
        }
        fitting = {o: each for o, (each, _) in parsed.items() if not np.isnan(each).any()}
        if not fitting:
            misfits = min((np.isnan(each) for each, _ in parsed.values()), key=np.count_nonzero)
            problem = f"is not a date like the others. {_OR_NA} See also --date-format."
            self.table.refuse_levels(name, text, misfits, problem)
        order = (
            inherited
            if (inherited := self.first.date_orders.get(key)) in fitting
            else next(iter(fitting))
        )
        if order != inherited and punctuation != ".":  # dates with points are day-first
            problem = (
                "is ambiguous: every date in the column fits both day-first and month-first "
                "(or year-first). Say which with --date-format '%d/%m/%Y' or '%m/%d/%Y'."
            )
            differs = np.not_equal(list(fitting.values()), fitting[order]).any(axis=0)
            self.table.refuse_levels(name, text, differs, problem)
        if punctuation and (len(fitting) == 1 or order == inherited):
            self.date_orders[key] = order
        if first := parsed[order][1]:
            self.first_years[key] = first
            self.notices.append(
                f"Read two-digit years in {quote(name)} as {first} to {first + 99}."
            )
        return np.array(fitting[order])


def blank_out(table: Table, reading: Reading) -> Table:
    """Empty every cell that holds a word given to `--na`. There, -999 also matches -999.0."""
    if not (words := set(map(clean, reading.na))):
        return table
    mark, figures = (
        table.likely_mark(reading.decimal),
        filter(None, map(spelling.parse_figure, words)),
    )
    numbers = [float(f.digits(mark) or f.with_point or "nan") for f in figures if not f.unit]

    def blanked(cells: Cells) -> Cells:
        if isinstance(cells, Column) and cells.kind == "numeric":
            return replace(
                cells, values=np.where(np.isin(cells.values, numbers), np.nan, cells.values)
            )
        text = as_text(cells)
        is_number = np.isin(text.numbers(mark), [] if text.has_leading_zeros else numbers)
        text = text.keeping(~(is_number | text.matching(words.__contains__)))
        if isinstance(cells, Text):
            return text
        return replace(cells, values=np.where(blank(text), np.nan, cells.values))

    return replace(table, columns={name: blanked(cells) for name, cells in table.columns.items()})


def as_text(cells: Cells) -> Text:
    """Any column as text, with only the levels that it uses."""
    if isinstance(cells, Text):
        return cells
    codes, distinct = pd.factorize(cells.values)
    if cells.kind == "date":
        return Text(codes, [spell(datetime(1970, 1, 1) + timedelta(seconds=s)) for s in distinct])
    if cells.kind != "numeric":
        return Text(codes, [cells.levels[int(code)] for code in distinct])
    if (abs(distinct) < spelling.EXACT_WHOLE_NUMBERS).all() and not (distinct % 1).any():
        return Text(codes, list(map(str, distinct.astype(np.int64).tolist())))  # quick for ids
    return Text(codes, list(map(spell, distinct.tolist())))


def _categories(name: str, text: Text) -> Column:
    if text.figures:
        text = text.rename(re.sub(r"^(-?\d+)\.0+$", r"\1", level) for level in text.levels)
    return text.as_categories(name).recode(tuple(sorted(text.levels)))


def _respell(text: Text, known: Sequence[str], ignore_case: bool = False) -> Text:
    """Rename levels to the known ones that they can only mean: 501 to 00501, TRUE to True."""

    def meaning(level: str) -> object:
        if (figure := spelling.parse_figure(level)) and not figure.unit:
            return Decimal(figure.with_point or figure.with_comma or "")
        words = " ".join(level.split()).strip("'")
        return words.casefold() if ignore_case or words.lower() in _LOGICAL else words

    exact, present = set(known), set(text.levels)
    if not exact or exact >= present:
        return text
    uses = Counter(map(meaning, known))
    by_meaning = {meaning(level): level for level in known if uses[meaning(level)] == 1}

    def respelt(level: str) -> str:
        match = level if level in exact else by_meaning.get(meaning(level), level)
        # A file that has both 501 and 00501 means two things by them.
        return level if match in present and match.isdecimal() and level.isdecimal() else match

    return text.rename(map(respelt, text.levels))


def _is_logical(cells: Cells) -> bool:
    words = {level.lower() for level in cells.levels[:20] if level not in spelling.MISSING}
    return bool(words) and len(cells.levels) <= 20 and words <= _LOGICAL.keys()


def _are_codes(text: Text) -> bool:
    strays = np.flatnonzero(text.filled & ~text.numeric)
    words = {text.levels[code]: text.counts[code] for code in strays}
    if not words or any(map(spelling.PLACEHOLDER.fullmatch, words)):
        return False
    numbers = text.numbers(".")[text.numeric]
    if (np.floor(numbers) != numbers).any():
        return False
    if all(map(_BAND.fullmatch, words)):
        return len(numbers) <= 30
    # Codes recur, and a slip such as 1O does not.
    numbers_recur = 2 * text.counts[text.numeric].sum() >= 3 * len(numbers)
    are_meant = all(n > 1 or _NAME.fullmatch(w) or _BAND.fullmatch(w) for w, n in words.items())
    return bool(len(numbers) <= 10 and numbers_recur and are_meant)


def _fits_format(cells: Cells, date_format: str) -> bool:
    if isinstance(cells, Column):  # only a whole date, such as 20240131, makes a number a date
        is_compact = cells.kind == "numeric" and re.fullmatch(r"(?:%[a-zA-Z]){2,}", date_format)
        if not is_compact or (cells.values < 100_000).any():
            return False
    text = as_text(cells)
    return text.is_mostly(~np.isnan(_in_format(text, date_format)))


def _in_format(text: Text, date_format: str) -> Floats:
    """For each level its seconds since 1970, or NaN where it does not fit the format."""
    levels = pd.Series(text.levels, dtype=object)
    try:
        moments = pd.to_datetime(levels, format=date_format, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        problem = f"--date-format {date_format!r} is not a format: {error}. Try '%d/%m/%Y'."
        raise InputError(problem) from error
    return to_seconds(moments)

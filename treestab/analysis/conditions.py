"""Conditions such as `year >= 2024`, which choose rows. They are parsed and never evaluated."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from treestab.analysis.responses import as_number
from treestab.analysis.rows import MOST_SUGGESTIONS
from treestab.arrays import Bools
from treestab.data.dataset import Column, Dataset
from treestab.data.roles import Whole
from treestab.data.table import matching_names
from treestab.errors import InputError, suggest

_ORDERINGS: dict[str, Callable[..., Bools]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_SYNONYMS = {"=": "==", "<>": "!=", "is present": "is not missing"}
_NEGATIONS = ("!=", "not in", "is not missing")
_COMPARISON = re.compile(
    r"[=!<>]=|<>|[=<>]|(?<=\s)(?:(?:not\s+)?in(?=[\s(\[{])|is\s+(?:(?:not\s+)?missing|present)$)",
    re.IGNORECASE,
)
_QUOTED = r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`"""
_ITEM = re.compile(rf"\s*({_QUOTED}|[^,]*?)\s*(?:,|$)")
_BRACKETS = ("()", "[]", "{}")
_JOINED = re.compile(r"\s(?:and|or|&&?|\|\|?)\s", re.IGNORECASE)
_PLAIN = re.compile(r"[\w.+-]+")


@dataclass(frozen=True)
class Condition:
    column: str
    comparison: str
    values: tuple[str, ...]

    def __str__(self) -> str:
        """Text that `parse` reads back as this condition."""
        values = ", ".join(map(_quoted, self.values))
        values = f"({values})" if self.comparison.endswith("in") else values
        return f"{_quoted(self.column)} {self.comparison} {values}".rstrip()

    @classmethod
    def parse(cls, text: str, table: Whole) -> Condition:
        """A name may itself hold `<` or ` in `, so the table's names settle where it ends."""
        text = text.strip()
        signs = [sign for sign in _COMPARISON.finditer(text) if sign.start()]
        if not signs:
            raise _misspelt(text)
        known = table.columns.names
        names = [_unquoted(text[: sign.start()]) for sign in signs]
        which = next((at for at, name in enumerate(names) if matching_names(name, known)), 0)
        column, sign = table.columns.find(names[which], "--where"), signs[which]
        comparison, rest = " ".join(sign[0].lower().split()), text[sign.end() :].strip()
        comparison = _SYNONYMS.get(comparison, comparison)
        if comparison.startswith("is"):
            return cls(column, comparison, ())
        if not (values := _items(rest) if comparison.endswith("in") else [rest] * bool(rest)):
            raise _misspelt(text)
        return cls(column, comparison, tuple(map(_unquoted, values)))

    @classmethod
    def of_group(cls, data: Dataset, position: int) -> Condition:
        """The condition that chooses this row's group."""
        assert data.groups and data.whole
        column = data.whole.column(data.groups.name, "--group")
        value = data.groups.levels[int(data.groups.values[position])]
        if column.kind == "numeric":  # the table may write 1000 as 1.000 or $1,000
            number = column.values[np.searchsorted(data.whole.data.rows, data.rows[position])]
            if np.isnan(number):
                return cls(column.name, "is missing", ())
            value = repr(float(number)).removesuffix(".0")
        return cls(column.name, "==", (value,))

    def met_by(self, column: Column, table: Whole) -> Bools:
        """A gap equals nothing and lies in no range, so it does meet `!=` and `not in`."""
        try:
            if self.comparison in _ORDERINGS:
                return _in_range(column, self.comparison, self.values[0], table)
            cells = [_cell(column, value, table) for value in self.values]
        except InputError as error:
            if any(map(_JOINED.search, self.values)):
                raise InputError(
                    "--where takes one condition. Repeat it to require several, or allow "
                    'several values with "in", as in "year in 2023, 2024".'
                ) from error
            raise
        is_met = np.isin(column.values, cells) if cells else np.isnan(column.values)
        return ~is_met if self.comparison in _NEGATIONS else is_met


def _in_range(column: Column, comparison: str, bound: str, table: Whole) -> Bools:
    """The rows on one side of a bound. Categories qualify only if their levels are numbers."""
    compare = _ORDERINGS[comparison]
    if column.kind != "categorical":
        return compare(column.values, _cell(column, bound, table))
    try:
        numbers = np.array(column.levels, dtype=float)  # as in a year that is --categorical
    except ValueError:
        raise InputError(
            f"The levels of {column.name!r} have no order, so --where cannot use {comparison!r}. "
            'List them with "in", or give their order with --ordered.'
        ) from None
    return np.isin(column.values, np.flatnonzero(compare(numbers, as_number(bound, "where"))))


def _cell(column: Column, text: str, table: Whole) -> float:
    """A value as the column holds it. A level that it lacks is most likely a slip."""
    if column.kind == "numeric":
        with suppress(ValueError):
            if np.isfinite(number := float(text)):
                return number
        raise InputError(f"{column.name!r} holds numbers, so --where cannot match it to {text!r}.")
    cell = float(table.values([text], like=column).recode(column.levels).values[0])
    if np.isnan(cell):
        raise InputError(f'To choose the gaps, give --where "{_quoted(column.name)} is missing".')
    if column.levels and cell < 0:
        hint = suggest(text, column.levels[:MOST_SUGGESTIONS])
        raise InputError(f"No row has {text!r} in {column.name!r}, for --where. {hint}")
    return cell


def _items(text: str) -> list[str]:
    inside = text[1:-1] if text[:1] + text[-1:] in _BRACKETS else text
    return [item for item in _ITEM.findall(inside) if item]


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1].replace(2 * text[0], text[0]) if re.fullmatch(_QUOTED, text) else text


def _quoted(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else '"' + text.replace('"', '""') + '"'


def _misspelt(text: str) -> InputError:
    return InputError(
        f"{text!r} is no condition. Give --where a column, a comparison and a value, as in "
        '"year >= 2024", "region in north, east" or "age is missing".'
    )

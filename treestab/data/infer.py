"""Decide each column's type from all of its cells."""

import re
from dataclasses import replace
from typing import Literal

import numpy as np

from treestab.data import dates
from treestab.data.convert import Converter
from treestab.data.dataset import Column
from treestab.data.levels import as_text, categories
from treestab.data.table import Cells
from treestab.data.text import Text, quote

Content = Literal["numeric", "date", "codes", "text", "categorical", "ordered"]

_BAND = re.compile(r"\d+ ?\+|\d+ (?:or|and) \w+|(?:[<>]=?|[≤≥]) ?\d+|\d+ ?(?:-|to) ?\d+")
_NAME = re.compile(r"[^\W\d_]{2,}(?:[ /-][^\W\d_]+)*")
# Words and signs that stand where a number is lacking, such as #DIV/0! or a dash.
_PLACEHOLDER = re.compile(r"#.*|\W+|n\.? ?[ad]\.?|k\.a\.|missing|tb[acd]|error|\.[a-z_]", re.I)
_MOST_CODES = 10
_MOST_BANDS = 30


def content_of(cells: Cells, date_format: str | None) -> Content:
    """What a column mostly holds. "codes" are numbers beside a few words, such as 3, 4, rotary."""
    if date_format and _fits_format(cells, date_format):
        return "date"
    if isinstance(cells, Column):
        return cells.kind
    if cells.is_mostly(cells.numeric):
        if cells.has_leading_zeros:
            return "text"
        return "codes" if _is_list_of_codes(cells) else "numeric"
    if cells.could_hold(dates.looks_like_date):
        sample = cells.take(np.arange(0, len(cells.codes), len(cells.codes) // 500 + 1))
        if sample.is_mostly(np.array(list(map(dates.looks_like_date, sample.levels)), dtype=bool)):
            return "date"
    return "text"


def predictor(converter: Converter, name: str, content: Content) -> Column:
    cells = converter.table.columns[name]
    if content == "numeric":
        return converter.numbers(name, " If the column is not numeric, use --categorical.")
    if content == "date":
        return converter.dates(name)
    if content == "ordered" and isinstance(cells, Column):
        return replace(cells, name=name)
    if content == "codes" and isinstance(cells, Text):
        word = cells.cell(cells.first_of(cells.filled & ~cells.numeric))
        converter.notices.append(f"Read {quote(name)} as categories, since it holds {quote(word)}.")
    return categories(name, cells)


def _fits_format(cells: Cells, date_format: str) -> bool:
    if isinstance(cells, Column):
        # Only a whole date, such as 20240131, makes a number a date.
        if cells.kind != "numeric" or not re.fullmatch(r"(?:%[a-zA-Z]){2,}", date_format):
            return False
        if (cells.values < 100_000).any():
            return False
    text = as_text(cells)
    return text.is_mostly(~np.isnan(dates.in_format(text.levels, date_format)))


def _is_list_of_codes(text: Text) -> bool:
    words = {
        text.levels[code]: text.counts[code]
        for code in np.flatnonzero(text.filled & ~text.numeric).tolist()
    }
    if not words or any(map(_PLACEHOLDER.fullmatch, words)):
        return False
    numbers = text.numbers(".")[text.numeric]
    if (np.floor(numbers) != numbers).any():
        return False
    if all(map(_BAND.fullmatch, words)):
        return len(numbers) <= _MOST_BANDS
    # Codes recur, and a slip such as 1O does not.
    numbers_recur = 2 * text.counts[text.numeric].sum() >= 3 * len(numbers)
    meant = all(
        count > 1 or _NAME.fullmatch(word) or _BAND.fullmatch(word) for word, count in words.items()
    )
    return bool(len(numbers) <= _MOST_CODES and numbers_recur and meant)

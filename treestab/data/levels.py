"""Categories: their names, their order, and matching them between files."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd

from treestab.arrays import Floats
from treestab.data.dataset import Column
from treestab.data.frames import spell
from treestab.data.numbers import EXACT_WHOLE_NUMBERS, parse_figure, tidy
from treestab.data.table import Cells
from treestab.data.text import Text, single_spaced

_NEEDLESS_POINT = re.compile(r"^(-?\d+)\.0+$")
_EPOCH = datetime(1970, 1, 1)


def as_text(cells: Cells) -> Text:
    """Any column as text, with only the levels that it uses."""
    if isinstance(cells, Text):
        return cells
    codes, distinct = pd.factorize(cells.values)
    if cells.kind == "numeric":
        return Text(codes, _tidy_all(distinct))
    if cells.kind == "date":
        return Text(codes, [spell(_EPOCH + timedelta(seconds=s)) for s in distinct.tolist()])
    return Text(codes, [cells.levels[int(code)] for code in distinct])


def categories(name: str, cells: Cells) -> Column:
    """A categorical column with its levels sorted. The code 3.0 is the code 3."""
    text = as_text(cells)
    if text.figures:
        text = text.rename(_NEEDLESS_POINT.sub(r"\1", level) for level in text.levels)
    return text.as_categories(name).recode(tuple(sorted(text.levels)))


def without_unused_levels(column: Column) -> Column:
    if column.kind != "categorical":
        return column
    used = np.unique(column.values[~np.isnan(column.values)])
    return column.recode(tuple(column.levels[int(code)] for code in used))


def respell(text: Text, known: Sequence[str], ignore_case: bool = False) -> Text:
    """Rename levels to the known ones that they can only mean: 501 to 00501, TRUE to True."""
    key: Callable[[str], object] = (
        (lambda level: _meaning(level.casefold())) if ignore_case else _meaning
    )
    exact = set(known)
    if exact.issuperset(text.levels):
        return text
    keys = list(map(key, known))
    uses = Counter(keys)
    by_key = {
        meaning: level for meaning, level in zip(keys, known, strict=True) if uses[meaning] == 1
    }
    present = set(text.levels)

    def respelt(level: str) -> str:
        match = level if level in exact else by_key.get(key(level), level)
        # A file that has both 501 and 00501 means two things by them.
        return level if match in present and match.isdecimal() and level.isdecimal() else match

    return text.rename(map(respelt, text.levels))


def _tidy_all(numbers: Floats) -> list[str]:
    if (np.abs(numbers) < EXACT_WHOLE_NUMBERS).all() and (np.floor(numbers) == numbers).all():
        return list(map(str, numbers.astype(np.int64).tolist()))  # much quicker for a million ids
    return list(map(tidy, numbers.tolist()))


def _meaning(level: str) -> object:
    figure = parse_figure(level)
    if figure and not figure.unit:
        return Decimal(figure.with_point or figure.with_comma or "")
    return level.lower() if level.lower() in ("true", "false") else single_spaced(level)

"""The user's own words for a missing value."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from treestab.data.levels import as_text
from treestab.data.numbers import parse_figure
from treestab.data.table import Cells, Table
from treestab.data.text import Text, clean


def blank_out(table: Table, markers: Collection[str], mark: str) -> Table:
    """Empty every cell that holds a marker. The marker -999 also matches -999.0."""
    if not markers:
        return table
    words = set(map(clean, markers))
    figures = filter(None, map(parse_figure, words))
    numbers = [float(f.digits(mark) or f.with_point or "nan") for f in figures if not f.unit]

    def blanked(cells: Cells) -> Cells:
        if isinstance(cells, Text):
            is_code = cells.has_leading_zeros  # 00 is not 0
            matches = np.isin(cells.numbers(mark), [] if is_code else numbers)
            pairs = zip(cells.levels, matches, strict=True)
            return cells.rename("" if match or level in words else level for level, match in pairs)
        if cells.kind == "numeric":
            matches = np.isin(cells.values, numbers)
        else:
            text = as_text(cells)
            matches = text.spread([level in words for level in text.levels]) == 1
        return replace(cells, values=np.where(matches, np.nan, cells.values))

    return replace(table, columns={name: blanked(cells) for name, cells in table.columns.items()})

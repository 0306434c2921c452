"""Read a DataFrame, keeping the types that it declares."""

import hashlib
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd

from treestab.arrays import Floats
from treestab.data.dataset import Column
from treestab.data.dates import to_seconds
from treestab.data.header import name_columns
from treestab.data.limits import check_shape
from treestab.data.numbers import EXACT_WHOLE_NUMBERS, tidy
from treestab.data.table import Cells, Table
from treestab.data.text import Text, clean
from treestab.errors import InputError

_NEGATIVE_ZERO_BITS = np.iinfo(np.int64).min


def read_frame(frame: pd.DataFrame) -> Table:
    """The frame's columns. An index of text, or with a name, comes first as a column."""
    check_shape(*frame.shape)
    if frame.empty:
        raise InputError("The table is empty. It needs at least one row and one column.")
    header = [_spell_name(name) for name in frame.columns]
    columns = [read_series(series) for _, series in frame.items()]
    for level in reversed(range(frame.index.nlevels)):
        index = frame.index.get_level_values(level)
        is_data = _names_rows(index) if frame.index.nlevels == 1 else index.name is not None
        if is_data and (name := _spell_name(index.name)) not in header:
            header.insert(0, name)
            columns.insert(0, read_series(index.to_series()))
    return name_columns(header, columns, "The table")


def frame_digest(frame: pd.DataFrame) -> str:
    """A SHA-256 of the frame's names and values."""
    digest = hashlib.sha256()
    for name, cells in read_frame(frame).columns.items():
        digest.update(repr((name, tuple(cells.levels))).encode())
        digest.update((cells.codes if isinstance(cells, Text) else cells.values).tobytes())
    return digest.hexdigest()


def read_series(series: pd.Series) -> Cells:
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        names = (clean(spell(level)) for level in dtype.categories)
        text = Text(series.cat.codes.to_numpy(), []).rename(names)
        column = text.as_categories("")
        return Column("", "ordered", column.values, column.levels) if dtype.ordered else column
    if dtype.kind == "b":
        return read_series(series.astype("category"))
    if dtype.kind == "f" or (dtype.kind in "iu" and not _has_long_numbers(series)):
        return numeric_column(series.to_numpy(dtype=float, na_value=np.nan))
    if dtype.kind == "M":
        return Column("", "date", to_seconds(pd.to_datetime(series)))
    if dtype.kind == "m":
        return read_series(pd.to_timedelta(series) / pd.Timedelta(days=1))
    if isinstance(dtype, pd.PeriodDtype):
        return read_series(series.dt.start_time)
    if isinstance(dtype, pd.StringDtype):
        return Text.of(series)
    return read_objects(series.astype(object).where(series.notna(), "").tolist())


def read_objects(cells: list[object]) -> Cells:
    """A column of Python objects of any types, in which "" is an empty cell."""
    if all(type(cell) is float or (type(cell) is str and not cell) for cell in cells):
        return numeric_column(np.array([np.nan if cell == "" else cell for cell in cells]))
    texts = list(map(spell, cells))
    stored = frozenset(
        text
        for text, cell in zip(texts, cells, strict=True)
        if isinstance(cell, float | np.floating | Decimal)
    )
    return Text.of(pd.Series(texts, dtype=object), stored)


def numeric_column(values: Floats) -> Column:
    """Contiguous and without -0.0; copied only if it has to be."""
    values = np.ascontiguousarray(values)
    if values.view(np.int64).min(initial=0) == _NEGATIVE_ZERO_BITS:
        values = values + 0.0
    return Column("", "numeric", values)


def spell(cell: object) -> str:
    """A cell as it would be written in a clean text file."""
    if isinstance(cell, float | np.floating):
        return tidy(float(cell))
    if isinstance(cell, date | datetime):
        return cell.isoformat().removesuffix("T00:00:00")
    return str(cell)


def _spell_name(name: object) -> str:
    if isinstance(name, tuple):
        return " ".join(map(_spell_name, name)).strip()
    return "" if name is None else spell(name)


def _names_rows(index: pd.Index) -> bool:
    # Whole numbers without a name are only positions, left over from filtering.
    return (index.name is not None or index.inferred_type == "string") and index.is_unique


def _has_long_numbers(series: pd.Series) -> bool:
    return bool((np.abs(series.to_numpy(dtype=float, na_value=0)) >= EXACT_WHOLE_NUMBERS).any())

"""Read frames and arrays, keeping the types that they declare."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from treestab.data.dataset import Column
from treestab.data.layout import name_columns
from treestab.data.spelling import EXACT_WHOLE_NUMBERS, to_seconds
from treestab.data.table import Cells, Table, Text, check_shape, clean, matching_names, spell
from treestab.errors import InputError


@dataclass(frozen=True, eq=False)
class Joined:
    """Predictors, with the arrays that were given beside them as further columns."""

    frame: pd.DataFrame
    roles: Mapping[str, str]  # "target", "weight", "exposure" or "group" -> its column


def join(
    data: Any, y: Any = None, weight: Any = None, exposure: Any = None, group: Any = None
) -> Any:
    """One source from a table and arrays. A part that is None or a column's name is left alone."""
    parts = {"group": group, "weight": weight, "exposure": exposure, "y": y}
    arrays = {part: given for part, given in parts.items() if np.iterable(given)}
    arrays = {part: given for part, given in arrays.items() if not isinstance(given, str)}
    if not arrays:
        return data
    if (frame := as_frame(data)) is None:
        raise InputError(f"With a file, give {' and '.join(arrays)} as the name of a column.")
    indexes = [x.index for x in (data, *arrays.values()) if isinstance(x, pd.Series | pd.DataFrame)]
    frame, roles = frame.copy(deep=False), {}
    for part, given in arrays.items():
        series = _as_series(part, given)
        if len(series) != len(frame):
            raise InputError(f"{part} has {len(series):,} values for {len(frame):,} rows of data.")
        if isinstance(given, pd.Series | pd.DataFrame) and not given.index.equals(indexes[0]):
            raise InputError(
                f"The index of {part} differs from that of the data, so their rows may not match. "
                f"Align them with .loc, or pass {part}.to_numpy() to match them by position."
            )
        name = " ".join(series.name.split()) if isinstance(series.name, str) else ""
        name = clean(name) or part
        while matching_names(name, [_spell_name(n) for n in (*frame.columns, *frame.index.names)]):
            name += "_"
        frame[name] = series.array
        roles["target" if part == "y" else part] = name
    return Joined(frame.set_axis(indexes[0]) if indexes else frame, roles)


def _as_series(part: str, given: Any) -> pd.Series:
    if isinstance(given, pd.Series):
        return given
    if hasattr(given, "columns") or hasattr(given, "to_frame"):  # a frame, or a polars Series
        frame = as_frame(given if hasattr(given, "columns") else given.to_frame())
    elif np.ndim(given) in (1, 2):
        frame = pd.DataFrame(given.to_pandas() if hasattr(given, "to_pandas") else given)
    else:
        frame = None
    if frame is None or frame.shape[1] != 1:
        raise InputError(f"{part} must be a single column, with one value for each row.")
    return frame.iloc[:, 0]


def as_frame(source: Any) -> pd.DataFrame | None:
    """Any table in memory as a pandas frame, or None for a path."""
    if isinstance(source, str | os.PathLike):
        return None
    if isinstance(source, Joined | pd.DataFrame):
        return source.frame if isinstance(source, Joined) else source
    if hasattr(source, "toarray"):  # a sparse matrix
        check_shape(*source.shape)
        source = source.toarray()
    if isinstance(source, np.ndarray | list):
        array = np.asanyarray(source, dtype=object if isinstance(source, list) else None)
        if array.ndim == 2:
            return pd.DataFrame(array).infer_objects().add_prefix("x")  # scikit-learn's names
    import narwhals as nw

    table = nw.from_native(source, eager_only=True, pass_through=True)
    if not isinstance(table, nw.DataFrame):
        raise InputError(
            "Data must be a path, a pandas or polars DataFrame, an Arrow table or an array of rows "
            f"and columns, not this {type(source).__name__}."
        )
    if table.implementation.is_pyarrow():
        return pd.DataFrame(source.to_pandas(types_mapper=pd.ArrowDtype))
    columns: dict[str, Any] = {}
    for series in table.iter_columns():  # polars' own conversion would need pyarrow
        if isinstance(series.dtype, nw.Enum):
            columns[series.name] = pd.Categorical(series.to_list(), series.dtype.categories, True)
        elif isinstance(series.dtype, nw.Categorical):
            columns[series.name] = pd.Categorical(series.to_list())
        elif series.dtype.is_float() or (series.dtype.is_integer() and not series.null_count()):
            columns[series.name] = series.to_numpy()
        else:
            columns[series.name] = pd.Series(series.to_list(), dtype=object)
    return pd.DataFrame(columns)


def read_frame(frame: pd.DataFrame) -> Table:
    """The frame's columns. An index that has a name, or names each row in text, comes first."""
    check_shape(*frame.shape)
    if frame.empty:
        raise InputError("The table is empty. It needs at least one row and one column.")
    header = [_spell_name(name) for name in frame.columns]
    columns = [read_series(series) for _, series in frame.items()]
    for level in reversed(range(frame.index.nlevels)):
        index = frame.index.get_level_values(level)
        # Whole numbers without a name are only positions, left over from filtering.
        is_data = index.name is not None or (
            pd.api.types.is_string_dtype(index) and index.is_unique
        )
        if is_data and (name := _spell_name(index.name)) not in header:
            header.insert(0, name)
            columns.insert(0, read_series(index.to_series()))
    table = name_columns(header, columns, "The table")
    from_index = list(table.columns)[: len(header) - frame.shape[1]]
    return replace(table, index=frame.index, from_index=frozenset(from_index))


def read_series(series: pd.Series) -> Cells:
    if isinstance(series.dtype, pd.ArrowDtype):
        import pyarrow

        # Whole numbers with gaps would otherwise be rounded to doubles unseen.
        series = pyarrow.array(series).to_pandas(integer_object_nulls=True)
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        names = (clean(spell(level)) for level in dtype.categories)
        column = Text(series.cat.codes.to_numpy(), []).rename(names).as_categories("")
        return replace(column, kind="ordered") if dtype.ordered else column
    if dtype.kind == "b":
        return read_series(series.astype(object).astype("category"))
    if dtype.kind in "fiu":
        values = series.to_numpy(dtype=float, na_value=np.nan) + 0.0  # a copy, without -0.0
        if dtype.kind == "f" or not (np.abs(values) >= EXACT_WHOLE_NUMBERS).any():
            return Column("", "numeric", values)
    if dtype.kind == "M":
        return Column("", "date", to_seconds(series))
    if dtype.kind == "m":
        return read_series(pd.to_timedelta(series) / pd.Timedelta(days=1))
    if isinstance(dtype, pd.PeriodDtype):
        return read_series(series.dt.start_time)
    if pd.api.types.infer_dtype(series) == "string":
        return Text.of(series)
    return read_objects(series.astype(object).where(series.notna(), "").tolist())


def read_objects(cells: Sequence[object]) -> Cells:
    """A column of Python objects of any types, in which "" is an empty cell."""
    if all(type(cell) is float or (type(cell) is str and not cell) for cell in cells):
        return read_series(pd.Series([np.nan if cell == "" else cell for cell in cells]))
    texts = list(map(spell, cells))
    numbers = (float, np.floating, Decimal, time, timedelta)
    stored = (text for text, cell in zip(texts, cells, strict=True) if isinstance(cell, numbers))
    return Text.of(texts, stored)


def _spell_name(name: object) -> str:
    if isinstance(name, tuple):
        return " ".join(map(_spell_name, name)).strip()
    return "" if name is None else spell(name)

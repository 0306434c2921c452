"""Read frames, arrays and Parquet files, keeping the types that they declare."""

import base64
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
lazy import narwhals as nw
lazy from pyarrow import parquet

from treestab.data.cells import Cells
from treestab.data.layout import name_columns
from treestab.data.spelling import spell
from treestab.data.table import Table, check_limit, check_shape
from treestab.errors import InputError


@dataclass(frozen=True, eq=False)
class Joined:
    """Predictors, with the arrays that were given beside them as further columns."""

    frame: pd.DataFrame
    roles: Mapping[str, str]  # "target", "weight", "exposure" or "group" -> its column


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
    table = nw.from_native(source, eager_only=True, pass_through=True)
    if not isinstance(table, nw.DataFrame):
        raise InputError(
            "Data must be a path, a pandas or polars DataFrame, an Arrow table or an array of rows "
            f"and columns, not this {type(source).__name__}."
        )
    if table.implementation.is_pyarrow():
        return pd.DataFrame(source.to_pandas(types_mapper=pd.ArrowDtype))
    columns: dict[str, Any] = {}
    for series in table.iter_columns():  # Arrow has no type for polars' objects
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
    header = list(map(spell_name, frame.columns))
    columns = [Cells.of(series) for _, series in frame.items()]
    for level in reversed(range(frame.index.nlevels)):
        index = frame.index.get_level_values(level)
        # Whole numbers without a name are only positions, left over from filtering.
        is_data = index.name is not None or (
            pd.api.types.is_string_dtype(index) and index.is_unique
        )
        if is_data and (name := spell_name(index.name)) not in header:
            header.insert(0, name)
            columns.insert(0, Cells.of(index.to_series()))
    table = name_columns(header, columns)
    from_index = list(table.columns)[: len(header) - frame.shape[1]]
    return replace(table, index=frame.index, from_index=frozenset(from_index))


def read_parquet(raw: bytes) -> Table:
    try:
        file = parquet.ParquetFile(pa.py_buffer(raw))
        about = file.metadata
        check_shape(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        check_limit("bytes", sum(group.total_byte_size for group in groups))
        frame = file.read().to_pandas(types_mapper=pd.ArrowDtype)
        # Only categories of text come back as such, but the writer's schema names the others.
        written = (about.metadata or {}).get(b"ARROW:schema")
        for field in pa.ipc.read_schema(pa.py_buffer(base64.b64decode(written))) if written else ():
            is_category = pa.types.is_dictionary(field.type) and field.name in frame
            if is_category and pa.types.is_primitive(field.type.value_type):
                frame[field.name] = pd.Categorical(frame[field.name], ordered=field.type.ordered)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise InputError("The Parquet file is damaged. Export it again.") from error
    return replace(read_frame(frame), index=None)


def spell_name(name: object) -> str:
    if isinstance(name, tuple):
        return " ".join(map(spell_name, name)).strip()
    return "" if name is None else spell(name)

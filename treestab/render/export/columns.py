"""Per-row columns that several formats share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from treestab.analysis.result import Result
from treestab.analysis.view import TreeView
from treestab.arrays import Array, Floats, Ints
from treestab.data.dataset import Column, Records

Columns = dict[str, Array]
INDEX = ""  # the name under which the index of the caller's frame travels to `to_frame`


def texts(names: Sequence[str], codes: Ints) -> Array:
    """`names[codes]`, with None for a code of -1."""
    return np.asarray(np.array([*names, None], dtype=object)[codes])


def cells(column: Column) -> Array:
    if not column.levels:
        return column.values
    return texts(column.levels, np.nan_to_num(column.values, nan=-1).astype(np.intp))


def paths(tree: TreeView, nodes: Ints) -> Array:
    return texts(tree.structure.paths, nodes)


def identify(records: Records, positions: Ints | None = None) -> Columns:
    """The columns that name each row."""
    columns: dict[str, Any] = {"row": records.rows}
    if records.labels:
        columns["label"] = cells(records.labels)
    if records.index is not None:
        columns[INDEX] = records.index
    return (
        columns if positions is None else {name: each[positions] for name, each in columns.items()}
    )


def printable(columns: Columns) -> Columns:
    return {name: column for name, column in columns.items() if name != INDEX}


def value_columns(result: Result, name: str, values: Floats) -> Columns:
    """One column, or for classes one for each class's share."""
    names = [f"{name}_{level}" for level in result.data.response.levels] or [name]
    return dict(zip(names, values.T, strict=True))


def from_records(records: list[dict[str, object]], names: list[str], text: set[str]) -> Columns:
    return {
        name: np.array(
            [record.get(name) for record in records], dtype=object if name in text else float
        )
        for name in names
    }

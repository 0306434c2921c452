"""Per-row columns that several formats share."""

from collections.abc import Sequence

import numpy as np

from treestab.analysis.result import Result
from treestab.analysis.view import TreeView
from treestab.arrays import Array, Floats, Ints
from treestab.data.dataset import Column, Records

Columns = dict[str, Array]


def texts(names: Sequence[str], codes: Ints) -> Array:
    """`names[codes]`, with None for a code of -1."""
    return np.array([*names, None], dtype=object)[codes]


def cells(column: Column) -> Array:
    if not column.levels:
        return column.values
    return texts(column.levels, np.nan_to_num(column.values, nan=-1).astype(np.intp))


def paths(tree: TreeView, nodes: Ints) -> Array:
    return texts(tree.structure.paths, nodes)


def identify(records: Records, positions: Ints | None = None) -> dict[str, Array]:
    """The columns that name each row."""
    columns = {"row": records.rows} | ({"label": cells(records.labels)} if records.labels else {})
    return (
        columns
        if positions is None
        else {name: cells[positions] for name, cells in columns.items()}
    )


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

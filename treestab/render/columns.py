"""Per-row columns that several formats share."""

from collections.abc import Sequence

import numpy as np

from treestab.analysis.view import TreeView
from treestab.arrays import Array, Ints
from treestab.data.dataset import Column, Records

LOO_FIGURES = ("max_shift", "rms_shift", "moved", "column_changed", "broke_tie", "for_want_of_rows")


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

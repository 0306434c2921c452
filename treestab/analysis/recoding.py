"""Edits that only give a predictor's values new names, as adding a year to every age does.

The later tree's thresholds on such a column are in the new terms, so a row must reach that tree in
them. With its old cell, it would seem to change sides though it stays with the same rows.
"""

from dataclasses import replace

import numpy as np

from treestab.arrays import Floats
from treestab.data.dataset import Column, Dataset


def recoded(before: Dataset, after: Dataset) -> Dataset:
    """The earlier rows, with each predictor that was only recoded in its later terms."""
    _, old, new = np.intersect1d(before.rows, after.rows, assume_unique=True, return_indices=True)
    predictors = tuple(
        _recoded(column, column.values[old], later.values[new])
        for column, later in zip(before.predictors, after.predictors, strict=True)
    )
    return replace(before, predictors=predictors)


def _recoded(column: Column, old: Floats, new: Floats) -> Column:
    """Unchanged, unless equal cells stay equal, gaps stay gaps and numbers stay in order."""
    is_filled = ~np.isnan(old)
    if np.array_equal(old, new, equal_nan=True) or (is_filled == np.isnan(new)).any():
        return column
    old, new = old[is_filled], new[is_filled]
    values, first, code = np.unique(old, return_index=True, return_inverse=True)
    renamed = new[first]
    steps = np.diff(renamed)
    is_in_order = column.kind == "categorical" or (steps >= 0).all() or (steps <= 0).all()
    if not is_in_order or (renamed[code] != new).any():
        return column
    # A row that was omitted may have a value that no remaining row had.
    is_between = column.kind != "categorical" and ~np.isnan(column.values)
    cells = np.interp(column.values, values, renamed)
    has_name = is_between | np.isin(column.values, values)
    return replace(column, values=np.where(has_name, cells, column.values))

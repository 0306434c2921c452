"""The groups of `--group`."""

from typing import NamedTuple

import numpy as np

from treestab.arrays import Ints
from treestab.data.dataset import Column, Dataset
from treestab.errors import InputError


class Grouping(NamedTuple):
    """Each group's name, and each row's group as a position among the names."""

    names: tuple[str, ...]
    of_row: Ints

    @classmethod
    def of(cls, data: Dataset, column: Column) -> Grouping:
        """Refuses a row with no group, and a single group."""
        if len(gaps := np.flatnonzero(np.isnan(column.values))):
            raise InputError(
                f"Row {data.numbered(int(gaps[0]))} has no {column.name!r}, and --group needs one "
                "in every row."
            )
        codes, of_row = np.unique(column.values.astype(np.intp), return_inverse=True)
        if len(codes) < 2:
            raise InputError(f"--group needs at least two groups, and {column.name!r} has one.")
        return cls(tuple(column.levels[code] for code in codes), of_row)


def units_of_rows(data: Dataset, by_content: Ints) -> Ints:
    """Each row's *unit*: its group, or else the row itself. `by_content` is an order of the rows.

    Groups are numbered by name and rows by content, so the file's order cannot change a number.
    """
    if data.groups is None:
        return np.argsort(by_content)
    names, group_of_row = Grouping.of(data, data.groups)
    by_name = sorted(range(len(names)), key=names.__getitem__)
    return np.argsort(by_name)[group_of_row]

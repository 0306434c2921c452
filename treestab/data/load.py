"""Turn a file or a frame into a Dataset."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from treestab.data import roles, second
from treestab.data.dataset import Dataset, Origin, Records
from treestab.data.frames import Joined, as_frame, join
from treestab.data.layout import without_footer
from treestab.data.needs import ANYTHING, Needs
from treestab.data.source import Source, open_source, source_name
from treestab.data.table import find_name, loose, matching_names
from treestab.data.types import Columns, blank_out
from treestab.errors import InputError
from treestab.options.reading import Reading

__all__ = ["Columns", "Joined", "Source", "as_frame", "join", "load", "load_columns"]
__all__ += ["load_like", "load_pair", "load_records"]


def load(
    source: Source, reading: Reading, needs: Needs = ANYTHING, group: str | None = None
) -> Dataset:
    """Read the rows that a tree can be fitted to. `group` names the column of `Dataset.groups`."""
    with _open(source, reading, needs) as columns:
        return roles.read_dataset(columns, group)


def load_records(
    source: Source, like: Dataset, reading: Reading, needs: Needs = ANYTHING
) -> Records:
    """Read every row of a second table with the types and levels of `like`, which needs no rows.

    The response is not needed. A category that `like` never saw gets the code -1.
    """
    with _open(source, reading, needs, like) as columns:
        return second.read_records(columns, like)


def load_like(source: Source, like: Dataset, reading: Reading, needs: Needs = ANYTHING) -> Dataset:
    """Read the rows that can be fitted, with the columns and types of `like`."""
    with _open(source, reading, needs, like) as columns:
        return second.read_dataset(columns, like)


def load_columns(source: Source, like: Dataset, reading: Reading) -> Columns:
    """Open a table of corrections to `like`, whose columns the caller picks. Every row is kept."""
    reading = replace(reading, no_header=False, keep_rows=True, drop_total=False, sheet=None)
    with _open(source, replace(reading, separator=None), ANYTHING, like) as columns:
        return columns


def load_pair(
    old: Source, new: Source, reading: Reading, needs: Needs = ANYTHING
) -> tuple[Dataset, Dataset]:
    """Read two versions of a table, to the same columns, types and levels.

    It is an error if the new one, read alone, would have other predictors or another response.
    """

    def alone(columns: Columns) -> Dataset:
        names = roles.split_names(reading.ignore, columns.names)
        own = replace(
            columns.reading, ignore=tuple(n for n in names if matching_names(n, columns.names))
        )
        hints = replace(columns.first, first_years={})
        return roles.read_dataset(Columns(columns.table, columns.origin, own, needs, hints))

    with _open(old, reading, needs) as columns:
        first = alone(columns)
    with _open(new, reading, needs, first) as columns:
        names = list(dict.fromkeys([*first.origin.columns, *columns.names]))
        for name in roles.split_names(reading.ignore, names):
            if not matching_names(name, names):
                find_name(name, names, "--ignore")
        data, own = second.read_dataset(columns, first), alone(columns)
        second.check_same_reading(own, data, first)
    spelt = {n: c.name for c in first.modelled() for n in matching_names(c.name, columns.names)}
    names = [spelt.get(name, name) for name in columns.names]
    origin = replace(
        data.origin, columns=tuple(names), columns_set_aside=own.origin.columns_set_aside
    )
    return second.with_shared_levels(first, replace(data, origin=origin))


@contextmanager
def _open(
    source: Source, reading: Reading, needs: Needs, like: Dataset | None = None
) -> Iterator[Columns]:
    """Open a source, and put a file's name in front of any error about it."""
    first = Origin("", "") if like is None else like.origin
    known = [] if like is None else like.predictors
    # In these columns 1.1 and 1.10 may differ.
    of_codes = [reading.id or "", *reading.orders, *(c.name for c in known if c.levels)]
    of_codes += [name for given in reading.categorical for name in (given, *given.split(","))]
    as_written = set(map(loose, filter(None, of_codes)))
    name, table = source_name(source), None
    try:
        if known and isinstance(source, np.ndarray | list):  # it has no names, so go by position
            source = _named(source, [column.name for column in known])
        # 1.234 may have to follow the first table's decimal commas.
        table, origin = open_source(
            source, reading, lambda n: first.decimal == "," or loose(n) in as_written
        )
        table = without_footer(blank_out(table, reading), reading)
        parts = {part: column for part, column in table.joined.items() if part != "group"}
        yield Columns(table, origin, replace(reading, **parts), needs, first)
    except InputError as error:
        if name == "DataFrame":
            raise
        is_narrow = table is not None and table.separator and len(table.columns) == 1
        hint = " Only one column was found. If there are more, pass --separator space, or another."
        name = "Standard input" if name == "-" else name
        raise InputError(f"{name}: {error}{hint if is_narrow else ''}") from error


def _named(array: Source, names: list[str]) -> Source:
    frame = as_frame(array)
    return (
        frame.set_axis(names, axis=1)
        if frame is not None and frame.shape[1] == len(names)
        else array
    )

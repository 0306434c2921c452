"""Turn a file or a frame into a Dataset."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from treestab.data import roles, second
from treestab.data.dataset import Column, Dataset, Records
from treestab.data.layout import with_skipped_rows, without_footer
from treestab.data.needs import ANYTHING, Needs
from treestab.data.source import Source, open_source, source_name
from treestab.data.source.frames import Joined, as_frame, join
from treestab.data.table import loose
from treestab.data.types import NO_TABLE, Columns, blank_out
from treestab.errors import InputError
from treestab.options.reading import Reading

__all__ = ["Columns", "Joined", "Source", "as_frame", "join", "load", "load_columns"]
__all__ += ["load_like", "load_pair", "load_records", "named_by_position"]


def load(
    source: Source, reading: Reading, needs: Needs = ANYTHING, group: str | None = None
) -> Dataset:
    """Read the rows that a tree can be fitted to. `group` names the column of `Dataset.groups`."""
    with _open(source, reading, needs) as columns:
        return roles.read_dataset(columns, group)


def load_records(
    source: Source, like: Dataset, reading: Reading, needs: Needs = ANYTHING, aligned: bool = False
) -> Records:
    """Read every row of a second table with the types and levels of `like`, which needs no rows.

    The response is not needed. A category that `like` never saw gets the code -1. If
    `aligned`, blank rows and totals among the data stay, as rows with no values.
    """
    with _open(source, reading, needs, like) as columns:
        if aligned:
            columns = replace(columns, table=with_skipped_rows(columns.table))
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
    with _open(old, reading, needs) as columns:
        first = second.read_alone(columns)
    with _open(new, reading, needs, first) as columns:
        return second.read_pair(first, columns)


def named_by_position(source: Source, known: Sequence[Column]) -> Source:
    """An array with as many columns as are known takes their names. Anything else is unchanged."""
    frame = as_frame(source) if isinstance(source, np.ndarray | list) else None
    if frame is None or frame.shape[1] != len(known):
        return source
    return Joined(frame.set_axis([column.name for column in known], axis=1), {})


@contextmanager
def _open(
    source: Source, reading: Reading, needs: Needs, like: Dataset | None = None
) -> Iterator[Columns]:
    """Open a source, and put a file's name in front of any error about it."""
    first, known = (NO_TABLE, ()) if like is None else (like.origin, like.predictors)
    source = named_by_position(source, known)
    # In codes, 1.1 and 1.10 differ. And 1.234 may have to follow the first table's decimal commas.
    codes = [reading.id or "", *reading.orders, *(column.name for column in known if column.levels)]
    codes += [name for given in reading.categorical for name in (given, *given.split(","))]
    as_written = set(map(loose, filter(None, codes)))
    name, hint = source_name(source), ""
    try:
        table, origin = open_source(
            source, reading, lambda n: loose(n) in as_written or first.decimal == ","
        )
        if table.separator and len(table.columns) == 1:
            hint = " Only one column was found. If there are more, try --separator space."
        arrays: dict[str, Any] = {role: n for role, n in table.joined.items() if role != "group"}
        table = without_footer(blank_out(table, reading), reading)
        yield Columns(table, origin, replace(reading, **arrays), needs, first)
    except InputError as error:
        if name == "DataFrame":
            raise
        raise InputError(f"{'Standard input' if name == '-' else name}: {error}{hint}") from error

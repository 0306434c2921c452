"""Turn a file or a frame into a Dataset."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from treestab.data import roles
from treestab.data.dataset import ANYTHING, NO_TABLE, Column, Dataset, Needs
from treestab.data.layout import without_footer
from treestab.data.source import Source, open_source, source_name
from treestab.data.source.frames import Joined, as_frame
from treestab.data.types import Columns, blank_out
from treestab.errors import InputError
from treestab.options.reading import Reading

__all__ = ["Columns", "Joined", "Source", "as_frame", "load", "named_by_position"]


def load(
    source: Source, reading: Reading, needs: Needs = ANYTHING, group: str | None = None
) -> Dataset:
    """Read the rows that a tree can be fitted to. `group` names the column of `Dataset.groups`."""
    with opened(source, reading, needs) as columns:
        data = roles.read_dataset(columns, group)
    columns.table.release_text()
    return data


def named_by_position(source: Source, known: Sequence[Column]) -> Source:
    """An array with as many columns as are known takes their names. Anything else is unchanged."""
    frame = as_frame(source) if isinstance(source, np.ndarray | list) else None
    if frame is None or frame.shape[1] != len(known):
        return source
    return Joined(frame.set_axis([column.name for column in known], axis=1), {})


@contextmanager
def opened(
    source: Source, reading: Reading, needs: Needs, like: Dataset | None = None
) -> Iterator[Columns]:
    """Open a source, and put a file's name in front of any error about it."""
    first, known = (NO_TABLE, ()) if like is None else (like.origin, like.predictors)
    name, hint = source_name(source), ""
    try:
        table = open_source(named_by_position(source, known), reading)
        if table.separator and len(table.columns) == 1:
            hint = " Only one column was found. If there are more, try --separator space."
        arrays: dict[str, Any] = {role: n for role, n in table.joined.items() if role != "group"}
        table = without_footer(blank_out(table, reading), reading)
        yield Columns(table, replace(reading, **arrays), needs, first)
    except InputError as error:
        if name == "DataFrame":
            raise
        raise InputError(f"{'Standard input' if name == '-' else name}: {error}{hint}") from error

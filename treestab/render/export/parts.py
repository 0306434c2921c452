"""Pieces of JSON that several commands share. Long lists are iterators, to be streamed."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np

from treestab.analysis.result import Result
from treestab.arrays import Array, Floats
from treestab.data.dataset import Records
from treestab.render.export.columns import identify, printable

ROWS_AT_ONCE = 10_000


Json = dict[str, Any]


def row_objects(records: Records, **columns: Array) -> Iterator[Json]:
    return objects(identify(records) | columns)


def objects(columns: dict[str, Array]) -> Iterator[Json]:
    columns = printable(columns)
    names = list(columns)
    for start in range(0, len(columns[names[0]]), ROWS_AT_ONCE):
        cells = (column[start : start + ROWS_AT_ONCE].tolist() for column in columns.values())
        yield from map(dict, map(zip, repeat(names), zip(*cells, strict=True)))


def json_values(result: Result, values: Floats) -> Array:
    if not (classes := result.data.response.levels):
        return values[:, 0]
    return np.array([dict(zip(classes, shares, strict=True)) for shares in values.tolist()])

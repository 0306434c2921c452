"""What a baseline knows rows, splits and refreshes by.

Users store these names, so changing how one is made needs a new baseline version. They outlast
reordered and inserted rows, reordered columns, letter case and a spreadsheet's rounding.
"""

import hashlib
import json
import math
from collections.abc import Iterable

from treestab.analysis.result import Result
from treestab.analysis.view import Node
from treestab.data.dataset import Column, Dataset


def of_split(node: Node) -> str:
    """Its column. Among aliases only the order of the columns picks the winner."""
    assert node.split
    return min(split.column.casefold() for split in (node.split, *node.aliases))


def of_row(result: Result, position: int) -> str:
    """Its id; or else its response, for the reviewer, and a digest of its cells."""
    data = result.data
    if result.has_id and (label := data.label(position)):
        return label
    response = cell(data.response, float(data.response.values[position]))
    return f"{data.response.name.casefold()}={response} {digest(contents(data, [position]))}"


def contents(data: Dataset, positions: list[int]) -> list[tuple[str, ...]]:
    def cells(column: Column) -> Iterable[str]:
        return (cell(column, value) for value in column.values[positions].tolist())

    columns = sorted(data.modelled(), key=lambda column: (column.name.casefold(), column.name))
    return sorted(zip(*map(cells, columns), strict=True))


def cell(column: Column, value: float | None) -> str:
    if value is None or math.isnan(value):
        return ""
    return column.levels[int(value)].casefold() if column.levels else f"{value + 0.0:.12g}"


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]

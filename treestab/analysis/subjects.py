"""What a baseline knows rows, splits and refreshes by.

Users store these names, so changing how one is made needs a new baseline version. They outlast
reordered and inserted rows, reordered columns, letter case and a spreadsheet's rounding.
"""

import hashlib
import json
import math
from collections.abc import Iterable

from treestab.analysis.perturb import PerturbResult
from treestab.analysis.refresh.result import DiffResult
from treestab.analysis.result import Result
from treestab.analysis.view import Node
from treestab.data.dataset import Column, Dataset
from treestab.tree.rules import NONE


def of_split(node: Node) -> str:
    """Its column. Among aliases only the order of the columns picks the winner."""
    assert node.split
    return min(split.column.casefold() for split in (node.split, *node.aliases))


def of_row(result: Result, position: int) -> str:
    """Its id; or else its response, for the reviewer, and a digest of its cells."""
    data = result.data
    if "id" in result.options and (label := data.label(position)):
        return label
    response = _cell(data.response, float(data.response.values[position]))
    return f"{data.response.name.casefold()}={response} {_digest(_contents(data, [position]))}"


def of_change(result: PerturbResult | DiffResult) -> str:
    """So that accepting one perturbation or refresh does not accept every later one."""
    if isinstance(result, PerturbResult):
        edits = (
            (of_row(result, each.position), _cell(result.data.response, each.new))
            for each in result.changes
        )
        return f"change {_digest(sorted(edits))}"
    versions = zip((result.data, result.new), result.changes, strict=True)
    contents = [_contents(data, rows[rows != NONE].tolist()) for data, rows in versions]
    return f"refresh {_digest(contents)}"


def _contents(data: Dataset, positions: list[int]) -> list[tuple[str, ...]]:
    def cells(column: Column) -> Iterable[str]:
        return (_cell(column, value) for value in column.values[positions].tolist())

    columns = sorted(data.modelled(), key=lambda column: (column.name.casefold(), column.name))
    return sorted(zip(*map(cells, columns), strict=True))


def _cell(column: Column, value: float | None) -> str:
    if value is None or math.isnan(value):
        return ""
    return column.levels[int(value)].casefold() if column.levels else f"{value + 0.0:.12g}"


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]

"""`perturb` as JSON and CSV."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from treestab.commands.perturb import PerturbResult
from treestab.data.dataset import Column
from treestab.render.export.parts import Json
from treestab.render.export.treediff import trees_json, trees_table
from treestab.render.wording import date

MOST_EDITS = 1000  # by rule; rows that the user named are all listed


def body(result: PerturbResult) -> Json:
    named = sum(len(change.positions) for change in result.changes if change.is_by_name)
    edits = _edits(result)
    return trees_json(result) | {
        "added": result.added,
        "removed": result.removed,
        "revised": result.revised,
        "edits": list(islice(edits, named + MOST_EDITS)),
        "edits_whole": next(edits, None) is None,
    }


def _edits(result: PerturbResult) -> Iterator[Json]:
    for change in result.changes:
        name = change.old.name
        column = {} if name == result.data.response.name else {"column": name}
        for index in np.flatnonzero(change.differs | change.is_by_name).tolist():
            yield {
                "row": int(result.table.rows[change.positions[index]]),
                **column,
                "from": _cell(change.old, index),
                "to": change.new and _cell(change.new, index),
            }


def _cell(column: Column, index: int) -> float | str | None:
    if math.isnan(value := float(column.values[index])):
        return None
    if column.levels:
        return column.levels[int(value)]
    return date(value) if column.kind == "date" else value


table = trees_table

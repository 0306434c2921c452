"""`perturb`."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from treestab.analysis.edits import Change
from treestab.analysis.result import Finding
from treestab.analysis.rows import name_for_replay
from treestab.arrays import Ints
from treestab.commands.perturb import PerturbResult
from treestab.data.dataset import Column, Dataset
from treestab.options.perturb import Amount, Edit
from treestab.render import replay
from treestab.render.document import Block, Command, Paragraph
from treestab.render.views import treediff
from treestab.render.views.findings import REPLAY
from treestab.render.wording import (
    count,
    date,
    exact,
    listing,
    row_name,
    rows_named,
    short,
    told_apart,
    verb,
)

MOST_CELLS = 4
ACTIONS = {
    "set": "set to",
    "scale": "multiplied by",
    "add": "changed by",
    "floor": "floored at",
    "cap": "capped at",
}


def body(result: PerturbResult, full: bool) -> Iterator[Block]:
    yield treediff.verdict(result)
    yield changes(result)
    yield from treediff.structure(result, full)
    yield from treediff.rows_and_predictions(result, full)


def changes(result: PerturbResult) -> Paragraph:
    parts = [_in_words(result, change) for change in result.changes if len(change.positions)]
    text = f"The change: {'; '.join(parts) or 'none, in the rows that the tree uses'}."
    if result.added:
        text += f" This brings in {count(result.added, 'row')} that had been set aside."
    is_left = np.isin(result.table.rows, result.data.rows)
    for change in result.changes:
        is_left[change.positions] &= change.new is not None
    if dropped := int(is_left.sum()) + result.added - len(result.edited):
        text += f" This sets {count(dropped, 'row')} aside, with no response, weight or exposure."
    return Paragraph(text)


def _in_words(result: PerturbResult, change: Change) -> str:
    edit, old, new, rows = change.edit, change.old, change.new, len(change.positions)
    if edit is None or edit.is_by_name:
        if new is None:
            return f"{rows_named(result.table, change.positions)} {verb(rows, 'are')} omitted"
        cells = [
            f"from {_cell(old, index)} to {_cell(new, index)} in row "
            + row_name(result.table, change.positions[index])
            for index in range(min(rows, MOST_CELLS + 1))
        ]
        return f"{short(old.name)} goes {listing(cells, MOST_CELLS, rows)}{_new_levels(old, new)}"
    which = "every row"
    if edit.where:
        which = f"the {count(rows, 'row')} where {' and '.join(map(short, edit.where))}"
    if new is None:
        return f"{which} {verb(rows, 'are')} omitted"
    actions = " and then ".join(_action(name, given, old) for name, given in edit.actions)
    extent = _extent(result.data, change, new)
    return f"{short(old.name)} is {actions} in {which}{_new_levels(old, new)}{extent}"


def _action(name: str, given: tuple[Amount, ...], column: Column) -> str:
    amounts = listing([short(str(each).removesuffix(".0")) or "missing" for each in given])
    days = " days" if name == "add" and column.kind == "date" else ""
    return f"{ACTIONS[name]} {amounts}{days}"


def _extent(data: Dataset, change: Change, new: Column) -> str:
    if not (changed := int(change.differs.sum())):
        return ", which changes no value"
    text = f", which changes {count(changed, 'value')}"
    # A predictor's total means nothing, and nor does the plain total of a weighted response.
    summed = [each.name for each in (data.exposure, data.weight or data.response) if each]
    if new.levels or new.name not in summed:
        return text
    before, after = told_apart([float(np.nansum(each.values)) for each in (change.old, new)])
    return f"{text} and takes the total from {before} to {after}"


def _new_levels(old: Column, new: Column) -> str:
    """A slip of the keys makes a new level too, so each is pointed out."""
    known = set(old.levels)
    levels = [short(level) for level in new.levels if level not in known]
    return f" (new in the table: {listing(levels)})" if levels else ""


def _cell(column: Column, index: int) -> str:
    if math.isnan(value := float(column.values[index])):
        return "missing"
    if column.levels:
        return short(column.levels[int(value)])
    return date(value) if column.kind == "date" else exact(value, 12)


def describe(result: PerturbResult, finding: Finding) -> str:
    return f"the change {treediff.effect_on_rows(result, finding)}."


def replay_of(result: PerturbResult, finding: Finding) -> Command:
    edits = [
        _keywords(result, change.edit, change.positions) for change in result.changes if change.edit
    ]
    first, *rest = edits or [{}]
    at = result.at and result.at.records.origin.name
    return replay.command(
        REPLAY, result, "perturb", edits=result.corrections, **first, then=rest or None, at=at
    )


def _keywords(result: PerturbResult, edit: Edit, positions: Ints) -> dict[str, Any]:
    rows = edit.rows
    if edit.is_by_name:
        rows = tuple(name_for_replay(result.table, each, result.has_id) for each in positions)
    given: dict[str, tuple[Any, ...]] = {
        "row": rows,
        "where": edit.where,
        "column": () if edit.column is None else (edit.column,),
        **dict(edit.actions),
        "omit": (True,) if edit.omits else (),
    }
    return {name: list(each) if len(each) > 1 else each[0] for name, each in given.items() if each}

"""How far the predictions of two trees lie apart."""

from collections.abc import Iterator

import numpy as np

from treestab.analysis.splits import Value, value_of
from treestab.analysis.treediff import Predictions, Shift, TreeDiff
from treestab.render.document import (
    Block,
    Grid,
    Heading,
    Paragraph,
)
from treestab.render.wording import (
    Values,
    number,
    row_name,
    told_apart,
)

MOST_ROWS = 10
NOTICEABLE = 1e-7  # of a prediction; a smaller shift is not worth a line or more digits


def predictions(result: TreeDiff, full: bool) -> Iterator[Block]:
    rows = result.judged
    yield Heading("Predictions")
    if rows.shift.max <= _noise(rows):
        yield Paragraph(f"No prediction changes{' for the old rows' if result.new_rows else ''}.")
    else:
        yield _flows(result, full)
        yield _shifts(rows)
    if result.new_rows and result.new_rows.shift.max > rows.shift.max + _noise(rows):
        yield Heading("Added or edited rows, sent down both trees")
        yield _at(result, result.new_rows, full)
    if result.at:
        yield Heading(f"Predictions at {result.at.records.origin.name}")
        yield _at(result, result.at, full)
        yield _shifts(result.at)


def _noise(rows: Predictions) -> float:
    return 1e-13 * float(np.abs(rows.before).max(initial=0))


def _shifts(rows: Predictions) -> Grid:
    parts: dict[str, Shift] = {
        "In all": rows.shift,
        "From leaf values alone": rows.leaf_value_shift,
        "From structure": rows.structure_shift,
    }
    noise = _noise(rows)
    cells = [
        [name, *(number(size * (size > noise)) for size in (shift.max, shift.rms))]
        for name, shift in parts.items()
    ]
    return Grid(["Shift", "Largest", "RMS"], "wrr", cells)


def printed(values: Values, *figures: Value) -> list[str]:
    """Predictions from before to after, with more digits if a shift would be hidden."""
    texts = [values(figure) for figure in figures]
    first, last = figures[0], figures[-1]
    if isinstance(first, dict) or isinstance(last, dict) or texts[0] != texts[-1]:
        return texts
    if abs(first - last) > NOTICEABLE * abs(first):
        return told_apart([float(f"{figure:.12g}") for figure in figures])
    return texts


def _comparison(result: TreeDiff, rows: Predictions, index: int, values: Values) -> list[str]:
    response = result.data.response
    old = result.before.structure.paths[rows.leaves_before[index]]
    new = result.after.structure.paths[rows.leaves_after[index]]
    figures = (rows.before, rows.partition_kept, rows.after)
    return [
        old if old == new else f"{old} -> {new}",
        *printed(values, *(value_of(response, each[index]) for each in figures)),
    ]


def _grid(result: TreeDiff, first: str, align: str, cells: list[list[str]], note: str) -> Grid:
    align += "llll" if result.data.response.levels else "lrrr"
    return Grid([first, "Leaf", "Before", "Old leaf refitted", "After"], align, cells, note=note)


def _flows(result: TreeDiff, full: bool) -> Grid:
    """Rows that share both leaves share a line."""
    rows, values = result.judged, Values(result.data)
    keys = rows.leaves_before * len(result.after) + rows.leaves_after
    _, first, sizes = np.unique(keys, return_index=True, return_counts=True)
    shifts = rows.shifts[first]
    shown = np.arange(len(first)) if full else np.flatnonzero(shifts > _noise(rows))
    note = ""
    if not full and len(shown) > MOST_ROWS:
        shown = np.argsort(-shifts, kind="stable")[:MOST_ROWS]
        note = f"The {MOST_ROWS} largest shifts; --format csv lists every row."
    cells = [
        [f"{sizes[flow]:,}", *_comparison(result, rows, int(first[flow]), values)] for flow in shown
    ]
    return _grid(result, "Rows", "r", cells, note)


def _at(result: TreeDiff, rows: Predictions, full: bool) -> Grid:
    values, total = Values(result.data), len(rows.positions)
    shown, note = np.arange(total), ""
    if not full and total > MOST_ROWS:
        shown = np.argsort(-rows.shifts, kind="stable")[:MOST_ROWS]
        note = f"The {MOST_ROWS} largest shifts of {total:,}; --full shows them all."
    cells = [
        [row_name(rows.records, rows.positions[index]), *_comparison(result, rows, index, values)]
        for index in shown.tolist()
    ]
    return _grid(result, "Row", "l", cells, note)

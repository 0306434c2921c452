"""A table of corrections: a column that says which row is meant, and that row's new cells."""

import numpy as np

from treestab.analysis.edits import Editor
from treestab.arrays import Ints
from treestab.data.load import Columns
from treestab.errors import InputError

ROW_NUMBER = "row"


def correct(editor: Editor, corrections: Columns) -> None:
    """An empty cell leaves the table's as it is. Among numbers or dates, NA makes a gap."""
    keys, positions = _rows_meant(editor, corrections)
    rows, counts = np.unique(editor.table.data.rows[positions], return_counts=True)
    if (counts > 1).any():
        raise InputError(f"--edits has row {rows[counts > 1][0]} twice. Correct each row once.")
    for name in corrections.names:
        if name not in keys:
            cells = corrections.like(name, editor.table.column(name, "--edits"))
            is_filled = ~np.isnan(corrections.labels(name, as_written=True).values)
            if len(filled := np.flatnonzero(is_filled)):
                editor.put(None, positions[filled], cells.take(filled))
    if not editor.changes:
        response = editor.table.data.response.name
        raise InputError(
            "--edits corrects nothing that the tree uses. Give the new values in a column that "
            f"is named as in the data, such as {response!r}."
        )


def _rows_meant(editor: Editor, corrections: Columns) -> tuple[list[str], Ints]:
    """The columns that name rows, and the position in the table of each correction's row."""
    labels, finder = editor.table.data.labels, editor.finder
    names = {name.casefold(): name for name in corrections.names}
    found = {}
    if name := names.get(ROW_NUMBER):
        found[name] = [finder.by_number(_whole(each)) for each in _keys(corrections, name)]
    if labels and (name := names.get(labels.name.casefold())):
        found[name] = [finder.by_label(each) for each in _keys(corrections, name)]
    if not found:
        by_id = f", or a column {labels.name!r} of ids" if labels else ". To use ids, give --id"
        raise InputError(f"--edits needs a column {ROW_NUMBER!r} of row numbers{by_id}.")
    first, *others = found.values()
    if others and others != [first]:
        raise InputError("The row numbers in --edits disagree with its ids. Give one or the other.")
    return list(found), np.array(first, dtype=np.intp)


def _keys(corrections: Columns, name: str) -> list[str]:
    keys = corrections.labels(name, as_written=True)
    if np.isnan(keys.values).any():
        raise InputError(f"A row of --edits has no {keys.name!r}. Say which row it corrects.")
    return [keys.levels[code] for code in keys.values.astype(np.intp).tolist()]


def _whole(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise InputError(f"{text!r}, in --edits, is not a row number.") from None

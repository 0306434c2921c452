"""Take out the rows that are not data: footnotes at the end, and totals."""

import re

import numpy as np

from treestab.data.delimited import ragged_error
from treestab.data.header import is_value
from treestab.data.table import Table, blank
from treestab.data.text import Text, quote
from treestab.data.totals import without_totals

_PROSE = re.compile(r"[#*(©`]|\w[\w ]*:(?: |$)")
_MOST_NOTES = 50


def without_footer(table: Table, mark: str) -> Table:
    """The table's data rows. A short row that is neither a note nor a total is an error."""
    table = without_totals(_without_notes(table), mark)
    if table.short_rows and table.lines is not None:
        for line in table.lines[np.isin(table.lines, list(table.short_rows))]:
            raise ragged_error(line, table.short_rows[line], len(table.columns))
    return table


def _without_notes(table: Table) -> Table:
    first = next(iter(table.columns.values()))
    if not isinstance(first, Text) or len(table.columns) == 1:
        return table
    start = max(len(table) - _MOST_NOTES, 0)
    filled = np.array([~blank(cells)[start:] for cells in table.columns.values()])
    # Notes leave the last column empty, and start with words that no other row has.
    stop = len(table)
    while stop > start + 1 and not filled[-1, stop - 1 - start] and _is_one_off(first, stop - 1):
        stop -= 1
    for position in range(stop, len(table)):
        if _starts_notes(table, first, position, alone=filled[:, position - start].sum() == 1):
            notice = (
                f"Skipped the note from {table.place(position)}: {quote(first.cell(position))}."
            )
            return table.take(np.arange(position)).noting(notice)
    return table


def _is_one_off(first: Text, position: int) -> bool:
    code = first.codes[position]
    return bool(code >= 0 and first.counts[code] == 1 and not is_value(first.levels[code]))


def _starts_notes(table: Table, first: Text, position: int, alone: bool) -> bool:
    """Whether more than its gaps sets this row apart from a record with missing values."""
    text = first.cell(position)
    if _PROSE.match(text) and not _PROSE.match(first.cell(0)):
        return True
    if table.lines is not None:
        after_gap = table.lines[position] > table.lines[position - 1] + 1
        is_short = table.lines[position] in table.short_rows
        if (alone and (after_gap or is_short)) or (after_gap and is_short):
            return True
    is_sentence = text.count(" ") >= 2 + first.cell(0).count(" ")
    return alone and (is_sentence or (" " in text and is_value(first.cell(0))))

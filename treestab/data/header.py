"""Find the header among the first rows of a file or sheet, and name the columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise, takewhile, zip_longest
from typing import NamedTuple

import numpy as np

from treestab.data.dates import looks_like_date
from treestab.data.numbers import is_missing, parse_figure
from treestab.data.table import Cells, Table, is_empty, length
from treestab.data.text import clean, quote, single_spaced
from treestab.errors import InputError

HEAD_ROWS = 100  # the header is looked for among this many filled rows
_VALUE_SAMPLE = 12


class Row(NamedTuple):
    """A row that is not blank, and the lines on which it starts and ends."""

    line: int
    last_line: int
    cells: list[str]

    def __str__(self) -> str:
        return quote(" ".join(filter(None, self.cells)))


def find_header(head: Sequence[Row]) -> int | None:
    """The position of the row that names the columns, or None if the data starts without one."""
    columns = list(zip_longest(*(row.cells for row in head), fillvalue=""))
    used = [at for at, cells in enumerate(columns) if 2 * sum(map(bool, cells)) > len(head)]
    of_values = {at for at, cells in enumerate(columns) if _holds_values(cells)}
    least = min(2, max(_filled(row) for row in head))

    def spans_table(row: Row) -> bool:
        # R leaves the first name blank.
        named = all(at < len(row.cells) and row.cells[at] for at in used[1:])
        return named and (_filled(row) >= least or (len(used) == 2 and not row.cells[0]))

    def names_values(row: Row) -> bool:
        return any(at in of_values and _is_word(cell) for at, cell in enumerate(row.cells))

    def could_be_header(row: Row) -> bool:
        return names_values(row) or not _has_values(row) or _counts_up(row)

    spanning = [at for at, row in enumerate(head) if spans_table(row)] or [0]
    first = spanning[0]
    if not could_be_header(head[first]):
        # A header with several blank names does not span the table.
        above = head[first - 1]
        return first - 1 if first and _filled(above) >= 2 and could_be_header(above) else None
    candidates = [first, *takewhile(lambda at: names_values(head[at]), spanning[1:])]
    return next((at for at in candidates if not _is_note(head, at)), first)


def require_header(head: Sequence[Row]) -> int:
    """As `find_header`, for a source that must have one."""
    if not head:
        raise InputError("The file is empty. It needs a header and at least one row of data.")
    if (position := find_header(head)) is None:
        row = next(filter(_has_values, head))
        raise InputError(
            f"Line {row.line} holds data ({row}) and there is no header above it. "
            "Add a line that names the columns."
        )
    return position


def no_rows_error() -> InputError:
    return InputError("There is a header but no rows of data. Check the export.")


def title_notices(titles: Sequence[Row], header: Row) -> list[str]:
    if not titles:
        return []
    return [f"The header is on line {header.line}; skipped what is above it: {titles[0]}."]


def name_columns(header: Sequence[str], columns: Sequence[Cells], where: str) -> Table:
    """A table of these columns, less those with neither a name nor a value."""
    if not columns:
        raise no_rows_error()
    names = [single_spaced(clean(name)) for name in header]
    named: dict[str, Cells] = {}
    unnamed = set()
    _refuse_duplicates(Counter(names), where)
    for number, (name, cells) in enumerate(zip(names, columns, strict=True), 1):
        if not name:
            if is_empty(cells):
                continue
            name = f"column {number}"
            while name in names:
                name += "_"
            unnamed.add(name)
        named[name] = cells
    if not named:
        raise no_rows_error()
    rows = np.arange(1, length(columns[0]) + 1)
    return Table(named, rows, unnamed=frozenset(unnamed))


def is_value(cell: str) -> bool:
    """Whether the text is a number or a date, and so unlike a name."""
    figure = parse_figure(cell)
    if figure is None:
        return looks_like_date(cell)
    return not figure.has_measure and any(map(str.isdigit, cell))


def _refuse_duplicates(counts: Mapping[str, int], where: str) -> None:
    for name, count in counts.items():
        if name and count > 1:
            raise InputError(
                f"{where} has the duplicate column name {quote(name)}. "
                "Give each column its own name."
            )


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _is_word(cell: str) -> bool:
    return bool(cell) and not is_missing(cell) and not is_value(cell)


def _has_values(row: Row) -> bool:
    return any(map(is_value, row.cells))


def _holds_values(cells: Sequence[str]) -> bool:
    sample = [cell for cell in cells if cell and not is_missing(cell)][-_VALUE_SAMPLE:]
    # A lone value may be the column's own name, such as 2024.
    return 2 * sum(map(is_value, sample)) >= max(len(sample), 2)


def _counts_up(row: Row) -> bool:
    """Whether the row's numbers are names: successive years, or pandas' 0, 1, 2."""
    values = list(filter(is_value, row.cells))
    if len(values) < 2 or not all(map(str.isdecimal, values)):
        return False
    numbers = list(map(int, values))
    starts_well = 1900 <= numbers[0] <= 2100 or (numbers[0] == 0 and len(numbers) > 2)
    return starts_well and all(after == before + 1 for before, after in pairwise(numbers))


def _is_note(head: Sequence[Row], position: int) -> bool:
    """Whether a row as wide as the table reads like an export note, such as `Run date:,2024`."""
    row = head[position]
    stands_apart = position + 1 < len(head) and head[position + 1].line > row.last_line + 1
    first = row.cells[0]
    return stands_apart or first.startswith("# ") or ":" in first or _has_values(row)

"""Which rows of a file or sheet are the data: those below the header, less notes and totals."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile, zip_longest
from typing import Literal, NamedTuple

import numpy as np

from treestab.arrays import Bools, Floats
from treestab.data.cells import Cells
from treestab.data.spelling import MISSING, PLACEHOLDER, clean, is_value, quote, single_spaced
from treestab.data.table import Table
from treestab.errors import InputError
from treestab.options.reading import Reading

HEAD_ROWS = 100  # the header is looked for among this many filled rows
_PROSE = re.compile(r"[#*(©`]|\w[\w ]*:(?: |$)")
_TOTALS = (
    r"(?:sub-?|grand)?total(?:s|e|es|t)?|totaal|totaux|sum|(?:zwischen|gesamt)?summe|summa|suma"
    r"|somme|(?:ins)?gesamt|(?:gesamt)?ergebnis|razem|celkem|итого|合計|合计|总计"
    r"|all|overall|mean|average|avg|mittelwert|durchschnitt|moyenne"
)
_NAMES_TOTAL = re.compile(rf"\b(?:{_TOTALS})\b", re.IGNORECASE)
_IS_TOTAL = re.compile(rf"\W*(?:grand )?(?:{_TOTALS})\W*", re.IGNORECASE)
_LEAST_ADDENDS = 4  # 1, 2, 3, 6 is data


class Row(NamedTuple):
    """A row, and the lines on which it starts and ends."""

    line: int
    last_line: int
    cells: list[str]

    def __str__(self) -> str:
        return quote(" ".join(filter(None, self.cells)))


def split_head(head: Sequence[Row], reading: Reading) -> tuple[Row, Sequence[Row], list[str]]:
    """From the first filled rows: the header, the rows below it, and a notice of any above it."""
    if not head:
        raise InputError("The file is empty. It needs a header and at least one row of data.")
    if reading.no_header:
        width = max(last_filled(row.cells) for row in head)
        return Row(0, 0, [f"column {at + 1}" for at in range(width)]), head, []
    position, is_header = find_header(head, reading.na)
    header = head[position]
    if not is_header:
        raise InputError(
            f"Line {header.line} holds data ({header}) and there is no header above it. "
            "Pass --no-header, or add a line that names the columns."
        )
    if header is head[-1]:
        raise InputError("There is a header but no rows of data. Check the export.")
    notices = []
    if position:
        notices.append(f"The header is on line {header.line}; skipped what is above it: {head[0]}.")
    if 2 * sum(map(is_value, header.cells)) > _filled(header) and not _counts_up(header):
        notices.append(f"Took {header} for the names of the columns; see --no-header.")
    return header, head[position + 1 :], notices


def find_header(head: Sequence[Row], na: Sequence[str] = ()) -> tuple[int, bool]:
    """The position of the table's first row, and whether it names the columns."""
    columns = list(zip_longest(*(row.cells for row in head), fillvalue=""))
    used = [at for at, cells in enumerate(columns) if 2 * sum(map(bool, cells)) > len(head)]
    counts = list(map(Counter, columns))
    of_values = {at for at, cells in enumerate(columns) if _holds_values(cells)}
    of_levels = {at for at, each in enumerate(counts) if len(each) < len(head)} - of_values
    least = min(2, max(map(_filled, head)))

    def spans_table(row: Row) -> bool:
        named = all(at < len(row.cells) and row.cells[at] for at in used[1:])  # R omits the first
        return named and (_filled(row) >= least or (len(used) == 2 and not row.cells[0]))

    def words(row: Row) -> dict[int, str]:
        gaps = {"", *MISSING, *na}
        kept = (at for at, cell in enumerate(row.cells) if cell not in gaps and not is_value(cell))
        return {at: row.cells[at] for at in kept if not PLACEHOLDER.fullmatch(row.cells[at])}

    def names_values(row: Row) -> bool:
        return not of_values.isdisjoint(words(row))

    def could_be_header(row: Row) -> bool:
        """Not if its cells fit their columns' types, or if most of its words recur in them."""
        has_values = any(map(is_value, row.cells))
        if has_values and not names_values(row):
            return _counts_up(row)
        # A header that is repeated further down is reported there.
        times = sum(other.cells == row.cells for other in head) if names_values(row) else 1
        recurs = {at: counts[at][word] > times for at, word in words(row).items()}
        if not has_values and not all(recurs[at] for at in of_values & recurs.keys()):
            return True
        telling = [recurs[at] for at in (of_values | of_levels) & recurs.keys()]
        return 2 * sum(telling) + has_values <= len(telling)

    spanning = [at for at, row in enumerate(head) if spans_table(row)] or [0]
    first = spanning[0]
    if not could_be_header(head[first]):
        # A header with several blank names does not span the table.
        is_above = first > 0 and _filled(head[first - 1]) >= 2 and could_be_header(head[first - 1])
        return first - is_above, is_above
    candidates = [first, *takewhile(lambda at: names_values(head[at]), spanning[1:])]
    return next((at for at in candidates if not _is_export_note(head, at)), first), True


def last_filled(cells: Sequence[str]) -> int:
    """The number, from 1, of the last cell that is not empty."""
    return max((number for number, cell in enumerate(cells, 1) if cell), default=0)


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _holds_values(cells: Sequence[str]) -> bool:
    sample = [cell for cell in cells if cell and cell not in MISSING][-12:]
    return 2 * sum(map(is_value, sample)) >= max(len(sample), 2)  # a lone 2024 may be a name


def _counts_up(row: Row) -> bool:
    """Whether the row's numbers are names: evenly spaced years, or pandas' 0, 1, 2."""
    values = list(filter(is_value, row.cells))
    if len(values) < 2 or not all(map(str.isdecimal, values)):
        return False
    numbers = list(map(int, values))
    steps = {after - before for before, after in pairwise(numbers)}
    if 1900 <= numbers[0] <= 2100:
        return steps == {1} or (len(numbers) > 2 and steps in ({2}, {5}, {10}))
    return numbers[:3] == [0, 1, 2] and steps == {1}


def _is_export_note(head: Sequence[Row], position: int) -> bool:
    """Whether a row as wide as the table reads like `Run date:,2024`."""
    row, first = head[position], head[position].cells[0]
    stands_apart = position + 1 < len(head) and head[position + 1].line > row.last_line + 1
    return stands_apart or first.startswith("# ") or ":" in first or any(map(is_value, row.cells))


def name_columns(header: Sequence[str], columns: Sequence[Cells], row: Row | None = None) -> Table:
    """A table of these columns, less those with neither a name nor a value."""
    names = [single_spaced(clean(name)) for name in header]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            where = f"The header on line {row.line}" if row else "The table"
            raise InputError(f"{where} has the duplicate column name {quote(name)}. Rename one.")
    named: dict[str, Cells] = {}
    for number, (name, cells) in enumerate(zip(names, columns, strict=True), 1):
        if name or not cells.blank.all():
            made_up = f"column {number}"
            named[name or made_up + "_" * (made_up in names)] = cells
    if not named:
        raise InputError("The table has neither names nor values. Check the export.")
    rows = np.arange(1, len(columns[0].given) + 1)
    return Table(named, rows, unnamed=frozenset(named.keys() - names))


def empty_rows(columns: Sequence[Cells]) -> Bools:
    """The rows with nothing at all in these columns, not even a word such as NA."""
    is_empty = np.all([cells.blank for cells in columns], axis=0)
    for cells in columns if is_empty.any() else ():
        is_empty[is_empty] = Cells(cells.given[is_empty]).blank
    return np.asarray(is_empty)


def ragged_error(line: int, fields: int, width: int) -> InputError:
    mend = "Quote cells that hold the separator" if fields > width else "Add the missing fields"
    return InputError(
        f"Line {line} has {fields} field{'s' * (fields != 1)}, but the header has {width}. "
        f"{mend}, or name the right separator with --separator."
    )


@np.errstate(over="ignore", invalid="ignore")  # in the sums of huge or infinite values
def without_footer(table: Table, reading: Reading) -> Table:
    """The table's data rows. A short row that is neither a note nor a total is an error."""
    lines, every = table.lines, table.all_lines
    if lines is None or every is None:  # a frame holds the rows that its maker meant it to
        if not reading.keep_rows and _judge_last_row(table, reading):
            return table.noting(f"Read {table.place(-1)} as data, though it may be a total.")
        return table
    if not reading.keep_rows:
        table = _without_totals(_without_subtotals(_without_notes(table), reading), reading)
    kept = lines[table.rows - 1]
    for line in kept[np.isin(kept, list(table.short_rows))]:
        raise ragged_error(line, table.short_rows[line], len(table.columns))
    # Blank rows above a footer go with it.
    return table if kept[-1] == lines[-1] else replace(table, all_lines=every[every <= kept[-1]])


def with_skipped_rows(table: Table) -> Table:
    """With an empty row for each blank row or total among the data, to line up with the file."""
    lines, every = table.lines, table.all_lines
    if lines is None or every is None or len(every) == len(lines):
        return table
    stretched = table.take(np.searchsorted(lines, every).clip(max=len(lines) - 1))
    is_skipped = ~np.isin(every, lines)
    columns = {name: cells.emptied(is_skipped) for name, cells in stretched.columns.items()}
    table = replace(table, columns=columns, rows=np.arange(len(every)) + 1, lines=every, totals=())
    return table.noting(
        f"To stay in step with the file, {_some_rows(table, is_skipped)} got the prediction for a "
        "row whose values are all missing."
    )


def _some_rows(table: Table, rows: Bools) -> str:
    others = f" and {rows.sum() - 1:,} more" if rows.sum() > 1 else ""
    return table.place(int(rows.argmax())) + others


def _without_notes(table: Table) -> Table:
    """Notes leave the last column empty, and start with words that no other row has."""
    first, *others = table.columns.values()
    if first.kind != "text" or not others or table.lines is None:
        return table
    start = len(table)
    while start > max(1, len(table) - 50) and others[-1].blank[start - 1]:
        text = first.cell(start - 1)
        if first.counts.get(text) != 1 or is_value(text):
            break
        start -= 1
    for at in range(start, len(table)):
        # More than its gaps must set a note apart from a record with missing values.
        text, usual = first.cell(at), first.cell(0)
        is_alone = all(cells.blank[at] for cells in others)
        is_set_off = table.lines[at] > table.lines[at - 1] + 1
        is_short = table.lines[at] in table.short_rows
        is_sentence = text.count(" ") >= 2 + usual.count(" ") or (" " in text and is_value(usual))
        is_prose = _PROSE.match(text) and not _PROSE.match(usual)
        if is_prose or sum((is_alone, is_set_off, is_short)) >= 2 or (is_alone and is_sentence):
            notice = f"Skipped the note from {table.place(at)}: {quote(text)}. See --keep-rows."
            return table.take(np.arange(at)).noting(notice)
    return table


def _without_subtotals(table: Table, reading: Reading) -> Table:
    """Rows anywhere that are named as totals, if each sums its group or the whole table."""
    for text in table.texts:
        all_levels = " ".join(text.levels).lower()
        if any(stem in all_levels for stem in ("tota", "sum", "gesamt", "ergebnis")):
            named = text.among(filter(_NAMES_TOTAL.search, text.levels))
            columns = _amounts(table, reading) if named[:-1].any() and not named.all() else []
            if any(_all_add_up(values, named) for values in columns):
                return _without(table, named)
    return table


def _all_add_up(values: Floats, named: Bools) -> bool:
    is_proven, others = False, values[~named]
    for above, at in pairwise([-1, *np.flatnonzero(named)]):
        group = values[above + 1 : at]
        if _adds_up(values[at], group) or _adds_up(values[at], others):
            is_proven = True
        elif not len(group) or values[at] != np.nansum(group):  # a group of one row proves nothing
            return False
    return is_proven


def _without_totals(table: Table, reading: Reading) -> Table:
    """The table without up to three last rows, such as a total and a mean."""
    for _ in range(3):
        verdict, place = _judge_last_row(table, reading), table.place(-1)
        if verdict == "total" or (verdict and reading.drop_total and not table.totals):
            table = _without(table, np.arange(len(table)) == len(table) - 1)
        elif verdict == "sums" and not table.totals:
            raise InputError(
                f"The last row, {place}, holds the sums of those above it, but is not named as a "
                "total. Pass --drop-total if it is one, or --keep-rows if it is data."
            )
        elif verdict and not table.totals:
            return table.noting(f"Read {place} as data. Pass --drop-total if it is a total.")
        else:
            break
    return table


def _without(table: Table, totals: Bools) -> Table:
    notice = f"Set aside {_some_rows(table, totals)} as a total. See --keep-rows."
    kept = table.take(~totals).noting(notice)
    return replace(kept, totals=(*table.totals, *table.rows[totals].tolist()))


def _judge_last_row(table: Table, reading: Reading) -> Literal["total", "sums", "perhaps"] | None:
    """A total needs a name or gaps as well as arithmetic. "sums" has the arithmetic alone."""
    if len(table) < 3:
        return None
    names = [text for text in table.texts if _NAMES_TOTAL.search(text.cell(-1))]
    names = [text for text in names if text.counts[text.cell(-1)] == 1]  # else it is a level
    amounts = [values for values in _amounts(table, reading) if np.isfinite(values[-1])]
    largest = [values for values in amounts if not (abs(values[:-1]) >= abs(values[-1])).any()]
    if not names and not largest:
        return None
    sums = [values for values in largest if _adds_up(values[-1], values[:-1])]
    proven = [values for values in sums if (abs(values[:-1]) > 0).sum() >= _LEAST_ADDENDS]
    near = list(filter(_ends_near_sum, largest))
    gaps = [c for c in table.columns.values() if c.blank[-1] and c.blank[:-1].mean() < 0.1]
    if any(_IS_TOTAL.fullmatch(text.cell(-1)) for text in names):
        is_no_level = any(t.holds_numbers or _IS_TOTAL.fullmatch(t.cell(-2)) for t in names)
        is_mean = any(_adds_up(v[-1], v[:-1] / (np.isfinite(v[:-1]).sum() or 1)) for v in amounts)
        is_sum = any(_adds_up(values[-1], values[:-1]) for values in amounts)
        return "total" if gaps or is_no_level or is_mean or is_sum or near else "perhaps"
    if names:  # "Total loss" may be a level, and "Total 2024" a total
        return "total" if sums and (gaps or len(table) > _LEAST_ADDENDS) else None
    words = [c for c in table.columns.values() if not c.holds_numbers]
    if gaps and all(cells.blank[-1] for cells in words):
        if proven or len(near) >= 2 or len(sums) >= 2:  # a pasted total may be out of date
            return "total" if words or len(gaps) > 1 else "sums"
        return "perhaps" if sums or near else None
    count = sum(map(_ends_near_sum, proven))
    return "sums" if count >= 2 else "perhaps" if count else None


def _amounts(table: Table, reading: Reading) -> list[Floats]:
    """The values of each column that mostly holds numbers."""
    mark = table.likely_mark(reading.decimal)
    return [cells.numbers(mark) for cells in table.columns.values() if cells.holds_numbers]


def _adds_up(total: float, values: Floats) -> bool:
    """Whether it is their sum, give or take rounding, and not merely one of them."""
    is_close = abs(total - np.nansum(values)) <= 1e-4 * abs(total)
    return bool(is_close and np.isfinite(total) and (abs(values) > 0).sum() >= 2)


def _ends_near_sum(values: Floats) -> bool:
    """It must also be twice the largest: in 1, 1, 2, 4, 8 each is the sum of those before it."""
    last, above, total = abs(values[-1]), abs(values[:-1]), abs(np.nansum(values[:-1]))
    is_near = total / 2 <= last <= total * 2 and (above > 0).sum() >= _LEAST_ADDENDS
    return bool(is_near and not (above >= last / 2).any())

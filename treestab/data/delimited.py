"""Read CSV and its relatives."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from treestab.arrays import Ints
from treestab.data.body import Body, is_plain
from treestab.data.dialect import choose_separator, read_head, split_rows
from treestab.data.header import Row, name_columns, no_rows_error, require_header, title_notices
from treestab.data.limits import check_shape
from treestab.data.numbers import parse_figure
from treestab.data.scan import count_byte
from treestab.data.table import Cells, Table, blank, length
from treestab.data.text import Text, clean
from treestab.errors import InputError
from treestab.options.reading import Reading


@dataclass(frozen=True)
class _Rows:
    columns: list[Cells]
    lines: Ints
    short: dict[int, int]  # line -> its number of fields


def read_delimited(
    data: bytes, path: Path | None, reading: Reading, keep_text: Callable[[str], bool]
) -> Table:
    """Read UTF-8 `data`, which is also the content of `path` if that is given.

    Columns whose names pass `keep_text` are not parsed as numbers.
    """
    if 3 * data[:200].count(0) > len(data[:200]):
        raise InputError("It is full of NUL bytes. If it is text, try --encoding utf-16-le.")
    if b"\r" in data and count_byte(data, "\r") != count_byte(data, "\n"):
        data, path = _with_plain_line_ends(data), None
    line_ends = count_byte(data, "\n")
    check_shape(line_ends, 1)
    separator = choose_separator(data, reading.separator)
    head = read_head(data, separator)
    position = require_header(head)
    header, sample = head[position], head[position + 1 :]
    if not sample:
        raise no_rows_error()
    start = _start_of_line(data, header.last_line + 1)
    body = Body(data, start, separator, path if header.last_line == 1 else None)
    names = _names(header, sample, body)

    by_column = list(zip_longest(*(row.cells for row in sample), fillvalue=""))
    proven = _proven_marks(by_column)
    mark = reading.decimal or _mark_to_parse(proven, separator)
    plain = {at for at, column in enumerate(by_column) if is_plain(column, mark)}
    as_text = {at for at, name in enumerate(names) if at not in plain or keep_text(name)}

    lines = _line_numbers_after(header, data, line_ends)
    check_shape(len(lines), len(names))
    rows = _read_even_rows(body, lines, len(names), mark, as_text)
    rows = rows or _read_uneven_rows(body, header, names, mark, as_text)
    table = replace(
        name_columns(names, rows.columns, f"The header on line {header.line}"),
        lines=rows.lines,
        short_rows=rows.short,
        separator=separator,
        parsed_mark=mark if mark in proven else None,
    )
    return table.noting(*title_notices(head[:position], header))


def ragged_error(line: int, fields: int, width: int) -> InputError:
    mend = (
        "Put quotes around cells that hold the separator"
        if fields > width
        else "Give the line a field for each column, empty if need be"
    )
    return InputError(
        f"Line {line} has {fields} field{'s' * (fields != 1)}, but the header has {width}. "
        f"{mend}, or name the right separator with --separator."
    )


def _with_plain_line_ends(data: bytes) -> bytes:
    for line_end in (b"\r\r\n", b"\r\n", b"\r"):
        data = data.replace(line_end, b"\n")
    return data


def _line_numbers_after(header: Row, data: bytes, line_ends: int) -> Ints:
    """The lines below the header, less a few blank ones at the end."""
    tail = data[-100:]
    last_line = line_ends + 1 - tail.count(b"\n", len(tail.rstrip()))
    return np.arange(header.last_line + 1, last_line + 1)


def _start_of_line(data: bytes, line: int) -> int:
    stream = io.BytesIO(data)
    return sum(len(stream.readline()) for _ in range(line - 1))


def _names(header: Row, sample: Sequence[Row], body: Body) -> list[str]:
    """The header's cells, with the one that R's `write.table` leaves out for the row names."""
    one_short = all(len(row.cells) == len(header.cells) + 1 for row in sample)
    # Unquoted decimal commas also add a field, but R quotes its row names.
    like_r = body.separator == "\t" or body.data.startswith(b'"', body.start)
    distinct = len({row.cells[0] for row in sample}) == len(sample)
    if one_short and like_r and distinct and any(row.cells[-1] for row in sample):
        return ["", *header.cells]
    return header.cells


def _proven_marks(columns: Sequence[Sequence[str]]) -> set[str]:
    marks = set()
    for column in columns:
        figures = [parse_figure(cell) for cell in set(column) if cell]
        numbers = [figure for figure in figures if figure and not figure.has_measure]
        if 2 * len(numbers) > len(figures):
            marks |= {mark for figure in numbers if (mark := figure.mark)}
    return marks


def _mark_to_parse(proven: set[str], separator: str) -> str | None:
    """The decimal mark, if the first rows settle it. If not, whole columns are judged later."""
    if len(proven) == 1:
        return next(iter(proven))
    return "." if separator == "," and not proven else None


def _read_even_rows(
    body: Body, lines: Ints, width: int, mark: str | None, as_text: set[int]
) -> _Rows | None:
    """The quick way, for a file in which every line is one full row. None for any other."""
    try:
        columns = body.parse(width, mark, as_text)
    except (pd.errors.ParserError, pd.errors.EmptyDataError):
        return None
    if length(columns[0]) != len(lines) or _has_blank_row(columns):
        return None
    # pandas refuses long rows but pads short ones, which then end in a blank.
    if blank(columns[-1]).any():
        texts = [cells for cells in columns if isinstance(cells, Text)]
        quoted = sum(_occurrences(text, body.separator) for text in texts)
        if count_byte(body.data, body.separator, body.start) != len(lines) * (width - 1) + quoted:
            return None
    return _Rows(columns, lines, {})


def _has_blank_row(columns: Sequence[Cells]) -> bool:
    all_blank = blank(columns[0])
    for cells in columns[1:]:
        if not all_blank.any():
            break
        all_blank &= blank(cells)
    return bool(all_blank.any())


def _occurrences(text: Text, character: str) -> int:
    if character not in "".join(text.levels):
        return 0
    return int(text.counts @ [level.count(character) for level in text.levels])


def _read_uneven_rows(
    body: Body, header: Row, names: Sequence[str], mark: str | None, as_text: set[int]
) -> _Rows:
    """Write the rows out again, all of one width and without blank ones, and parse those."""
    width = len(names)
    needed = max((at + 1 for at, name in enumerate(names) if name), default=width)
    even = io.StringIO()
    writer = csv.writer(even, delimiter=body.separator)
    lines, short = [], {}
    for line, _, cells in split_rows(body.data, body.separator, body.start, header.last_line + 1):
        if any(map(clean, cells[width:])):
            raise ragged_error(line, len(cells), width)
        if len(cells) < needed:
            short[line] = len(cells)
        writer.writerow(cells[:width] + [""] * (width - len(cells)))
        lines.append(line)
    columns = Body(even.getvalue().encode(), 0, body.separator).parse(width, mark, as_text)
    return _Rows(columns, np.array(lines), short)

"""Read one sheet of an Excel workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from treestab.data.frames import read_objects, spell
from treestab.data.header import HEAD_ROWS, Row, name_columns, require_header, title_notices
from treestab.data.limits import check_bytes, check_shape
from treestab.data.names import find_name
from treestab.data.table import Table
from treestab.data.text import clean, quote
from treestab.errors import InputError

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError)

Sheet = dict[int, Sequence[object]]  # row number -> cells, for the rows that are not blank


def read_workbook(raw: bytes, sheet: str | None) -> Table:
    """The named sheet, else the first visible one that holds a table."""
    try:
        if raw.startswith(b"PK"):
            _check_size(raw)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        names = _sheets_to_try(workbook, sheet)
        name, rows = _first_table(workbook, names)
    except InputError:
        raise
    except (*_DAMAGE, ValueError, RuntimeError) as error:
        raise InputError(
            "It is a damaged or locked workbook, or some other archive. Save it as xlsx or CSV."
        ) from error
    table = _read_sheet(rows)
    if len(names) > 1:
        return table.noting(f"Read sheet {quote(name)} of {len(names)}; --sheet picks another.")
    return table


def _check_size(raw: bytes) -> None:
    """A sheet is loaded as a full rectangle, which one far-off cell can make enormous."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for member in archive.namelist():
            if "worksheets/" in member and member.endswith(".xml"):
                rows, columns = 0, set()
                for cell in _FILLED_CELL.finditer(archive.read(member)):
                    columns.add(cell[1])
                    rows = max(rows, int(cell[2]))
                check_shape(rows, max(map(_column_number, columns), default=0))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))


def _sheets_to_try(workbook: CalamineWorkbook, sheet: str | None) -> list[str]:
    names = workbook.sheet_names
    if sheet is None:
        return [
            about.name
            for about in workbook.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        ] or names[:1]
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    if sheet in numbered and sheet not in names:
        return [numbered[sheet]]
    return [find_name(sheet, names, "--sheet", what="sheet")]


def _first_table(workbook: CalamineWorkbook, names: list[str]) -> tuple[str, Sheet]:
    """The first sheet with a few rows of numbers, which notes lack; else the longest."""
    longest: tuple[str, Sheet] = ("", {})
    for name in names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        cells: Sequence[Sequence[object]] = sheet.to_python(False, preserve_errors=True)
        rows: Sheet = {
            number: [cell.value if isinstance(cell, CellError) else cell for cell in row]
            for number, row in enumerate(cells, 1)
            if any(not isinstance(cell, str) or clean(cell) for cell in row)
        }
        with_numbers = sum(float in map(type, row) for row in rows.values())
        if with_numbers >= 3:
            return name, rows
        longest = max(longest, (name, rows), key=lambda found: len(found[1]))
    return longest


def _read_sheet(rows: Sheet) -> Table:
    lines = list(rows)
    head = [
        Row(line, line, [clean(spell(cell)) for cell in rows[line]]) for line in lines[:HEAD_ROWS]
    ]
    position = require_header(head)
    header, lines = head[position], lines[position + 1 :]
    by_column = zip(*(rows[line] for line in lines), strict=True)
    columns = [read_objects(list(cells)) for cells in by_column]
    table = name_columns(header.cells, columns, f"The header on line {header.line}")
    return replace(table, lines=np.array(lines)).noting(*title_notices(head[:position], header))

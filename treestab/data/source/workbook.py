"""Read one sheet of an xlsx, xlsb, xls or ods workbook."""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass, field, replace
from datetime import time, timedelta
from itertools import product
from pathlib import PurePosixPath
from xml.etree import ElementTree

import numpy as np
import python_calamine as calamine

from treestab.data import layout
from treestab.data.source.frames import read_objects
from treestab.data.table import Table, check_limit, check_shape, clean, find_name, quote, spell
from treestab.data.types import UNCALCULATED
from treestab.errors import InputError
from treestab.options.reading import Reading

_DAMAGE = (calamine.CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError)
_XLSX_CELL = re.compile(
    rb'<(?:\w+:)?c (?=[^>]*?r="([A-Z]{1,3})(\d{1,9})")([^>]*)(?<!/)>'
    rb"(<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[\w:]+>)(?!\s*<(?:\w+:)?v\b[^>]*>[^<]))?"
)  # its column, its row, its attributes, and any formula that no value follows
_XLS_RECALC_ID = b"\xc1\x01\x08\x00\xc1\x01"  # the record that names what calculated the file
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Grid = list[list[object]]
Place = tuple[int, int]  # row and column, from 0


@dataclass
class _Unseen:
    """What calamine does not report of a sheet, and would read as empty cells."""

    formulas: list[Place] = field(default_factory=list)  # which may have no saved value
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # first and last cells


def read_workbook(raw: bytes, reading: Reading) -> Table:
    """The named sheet, else the first visible one with a few rows of numbers, else the longest."""
    try:
        is_ods, unseen = False, {}
        if raw.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(raw))
            check_limit("bytes", sum(member.file_size for member in archive.infolist()))
            is_ods = "content.xml" in archive.namelist()
            unseen = _survey_ods(archive) if is_ods else _survey_xlsx(archive)
        # In an xls file that nothing has calculated, each formula's value is empty text.
        has_values = raw.startswith(b"PK") or _XLS_RECALC_ID in raw
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(raw))
        names, grids, merged = _sheets_to_try(book, reading.sheet), {}, {}
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
            found = unseen.get(name, _Unseen())
            grids[name] = _grid(sheet, found.formulas, "" if has_values else UNCALCULATED)
            merged[name] = found.merged if is_ods else sheet.merged_cell_ranges
            if sum(not {int, float}.isdisjoint(map(type, row)) for row in grids[name]) >= 3:
                break
        else:
            name = max(grids, key=lambda each: len(grids[each]))
    except InputError:
        raise
    except (*_DAMAGE, EOFError, LookupError, OSError, RuntimeError, ValueError) as error:
        raise InputError(
            "It is a damaged or locked workbook, or some other archive. Save it as xlsx or CSV."
        ) from error
    table = _read_grid(grids[name], merged[name], reading)
    notice = f"Read sheet {quote(name)} of {len(names)}; --sheet picks another."
    return table.noting(notice) if len(names) > 1 else table


def _survey_xlsx(archive: zipfile.ZipFile) -> dict[str, _Unseen]:
    """A sheet is loaded as a full rectangle, so one with a far-off cell is refused here."""
    by_file: dict[str, list[Place]] = {}
    for path in filter(re.compile(r".*worksheets/[^/]*\.xml$").match, archive.namelist()):
        height, columns, formulas = 0, set(), []
        for cell in _XLSX_CELL.finditer(archive.read(path)):
            height = max(height, int(cell[2]))
            columns.add(cell[1])
            if cell[4] and b't="str"' not in cell[3]:  # text may be saved as empty
                formulas.append((int(cell[2]) - 1, _column_number(cell[1]) - 1))
        check_shape(height, max(map(_column_number, columns), default=0))
        by_file[PurePosixPath(path).name] = formulas
    if not any(by_file.values()):
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    files = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    ids = {s.attrib["name"]: s.get(key) for s in sheets for key in s.attrib if key.endswith("}id")}
    return {name: _Unseen(by_file.get(files[link], [])) for name, link in ids.items()}


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))


def _survey_ods(archive: zipfile.ZipFile) -> dict[str, _Unseen]:
    """Equal rows and cells are written once, with the number of times that they repeat."""

    def number(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{_ODS}number-{what}", 1))

    sheets = {}
    for sheet in ElementTree.fromstring(archive.read("content.xml")).iter(f"{_ODS}table"):
        sheets[sheet.attrib[f"{_ODS}name"]] = found = _Unseen()
        rows = range(0)
        for row in sheet.iter(f"{_ODS}table-row"):
            rows, columns = range(rows.stop, rows.stop + number(row, "rows-repeated")), range(0)
            for cell in row:
                columns = range(columns.stop, columns.stop + number(cell, "columns-repeated"))
                down, across = number(cell, "rows-spanned") - 1, number(cell, "columns-spanned") - 1
                # A formula that gave empty text is saved with an empty paragraph.
                is_formula = f"{_ODS}formula" in cell.attrib and cell.findtext("{*}p") != ""
                if is_formula or down or across:
                    check_shape(rows.stop, columns.stop)
                    places = list(product(rows, columns))
                    found.formulas += places if is_formula else []
                    found.merged += [((r, c), (r + down, c + across)) for r, c in places]
    return sheets


def _sheets_to_try(book: calamine.CalamineWorkbook, sheet: str | None) -> list[str]:
    names = book.sheet_names
    if sheet is None:
        wanted = (calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible)
        return [s.name for s in book.sheets_metadata if (s.typ, s.visible) == wanted] or names[:1]
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    is_number = sheet in numbered and sheet not in names
    return [numbered[sheet] if is_number else find_name(sheet, names, "--sheet", what="sheet")]


def _grid(sheet: calamine.CalamineSheet, formulas: list[Place], empty_text: str) -> Grid:
    def plain(cell: object) -> object:
        if isinstance(cell, calamine.CellError):
            return cell.value
        return "" if cell is None else empty_text if cell == "" else cell

    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    grid = [list(map(plain, row)) for row in rows]
    if formulas:  # which may lie outside the cells that have values
        width = max([*map(len, grid), *(column + 1 for _, column in formulas)])
        grid += [[]] * (max(formulas)[0] + 1 - len(grid))
        grid = [row + [""] * (width - len(row)) for row in grid]
    for row, column in formulas:
        if grid[row][column] == "":
            grid[row][column] = UNCALCULATED
    return grid


def _read_grid(grid: Grid, merged: list[tuple[Place, Place]], reading: Reading) -> Table:
    def fill(top: int, left: int, bottom: int, right: int) -> None:
        for row, column in product(grid[top : bottom + 1], range(left, right + 1)):
            if column < len(row):
                row[column] = grid[top][left]

    rows = {n: r for n, r in enumerate(grid, 1) if any(type(c) is not str or clean(c) for c in r)}
    for (top, left), (bottom, _) in merged:
        fill(top, left, bottom, left)
    head = [
        layout.Row(line, line, [clean(spell(cell)) for cell in rows[line]])
        for line in list(rows)[: layout.HEAD_ROWS]
    ]
    header, _, notices = layout.split_head(head, reading)
    first_column = min(at for row in head for at, cell in enumerate(row.cells) if cell)
    for (top, left), (bottom, right) in merged:
        if top >= header.line and left > first_column:  # not a title, a note or a total's name
            fill(top, left, bottom, right)
    lines = [line for line in rows if line > header.line]
    by_column = list(zip(*(rows[line] for line in lines), strict=True))
    if any(not {time, timedelta}.isdisjoint(map(type, cells)) for cells in by_column):
        notices.append("Read times and durations in days, so that 18:00 is 0.75.")
    columns = list(map(read_objects, by_column))
    names = header.cells + [""] * (len(columns) - len(header.cells))
    table = layout.name_columns(names, columns, f"The header on line {header.line}")
    every = np.arange(header.line, lines[-1]) + 1
    return replace(table, lines=np.array(lines), all_lines=every).noting(*notices)

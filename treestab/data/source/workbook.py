"""Read one sheet of an xlsx, xlsb, xls or ods workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import time, timedelta
from itertools import product
from pathlib import PurePosixPath
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd
import python_calamine as calamine
from numpy.typing import NDArray

from treestab.data import layout
from treestab.data.cells import Cells
from treestab.data.spelling import clean, quote, spell
from treestab.data.table import Table, check_limit, check_shape, find_name
from treestab.data.types import UNCALCULATED
from treestab.errors import InputError
from treestab.options.reading import Reading

_DAMAGE = (calamine.CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError)
_XLSX_CELL = re.compile(
    rb'<(?:\w+:)?c (?=[^>]*?r="([A-Z]{1,3})(\d{1,9})")([^>]*)(?<!/)>'
    rb"(?:(<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[\w:]+>))(?:\s*<(?:\w+:)?v\b[^>]*>([^<]+)</)?)?"
)  # its column, its row, its attributes, and any formula with its value
_XLS_RECALC_ID = b"\xc1\x01\x08\x00\xc1\x01"  # the record that names what calculated the file
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Grid = NDArray[np.object_]  # a sheet's rows, with "" in the empty cells
Place = tuple[int, int]  # row and column, from 0
Merges = list[tuple[Place, Place]]  # the first and last cell of each


def read_workbook(raw: bytes, reading: Reading) -> Table:
    """The named sheet, else the first visible one with a few rows of numbers, else the longest."""
    try:
        formulas, ods_merges = _survey(raw)
        # In an xls file that nothing has calculated, each formula's value is empty text.
        empty_text = "" if raw.startswith(b"PK") or _XLS_RECALC_ID in raw else UNCALCULATED
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(raw))
        names, grids, merges = _sheets_to_try(book, reading.sheet), {}, {}
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=not ods_merges)
            grids[name] = _grid(sheet, formulas.get(name, []), empty_text)
            merges[name] = ods_merges[name] if ods_merges else sheet.merged_cell_ranges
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
    table = _read_grid(grids[name], merges[name], reading)
    notice = f"Read sheet {quote(name)} of {len(names)}; --sheet picks another."
    return table.noting(notice) if len(names) > 1 else table


def _survey(raw: bytes) -> tuple[dict[str, list[Place]], dict[str, Merges]]:
    """By sheet, what calamine reads as empty: formulas with no saved value, and ods merges."""
    if not raw.startswith(b"PK"):
        return {}, {}
    archive = zipfile.ZipFile(io.BytesIO(raw))
    check_limit("bytes", sum(member.file_size for member in archive.infolist()))
    is_ods = "content.xml" in archive.namelist()
    return _survey_ods(archive) if is_ods else (_survey_xlsx(archive), {})


def _survey_xlsx(archive: zipfile.ZipFile) -> dict[str, list[Place]]:
    """A sheet is loaded as a full rectangle, so one with a far-off cell is refused here."""
    by_file: dict[str, list[Place]] = {}
    for path in filter(re.compile(r".*worksheets/[^/]*\.xml$").match, archive.namelist()):
        height, columns, values = 0, set(), {}
        for cell in _XLSX_CELL.finditer(archive.read(path)):
            height = max(height, int(cell[2]))
            columns.add(cell[1])
            if cell[4] and b't="str"' not in cell[3]:  # text may be saved as empty
                values[int(cell[2]) - 1, _column_number(cell[1]) - 1] = cell[5]
        check_shape(height, max(map(_column_number, columns), default=0))
        # XlsxWriter saves 0 for every formula, and asks Excel to calculate them.
        is_zeros = set(values.values()) == {b"0"}
        is_unsaved = is_zeros and b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        by_file[PurePosixPath(path).name] = [at for at in values if is_unsaved or not values[at]]
    if not any(by_file.values()):
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    files = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    ids = {s.attrib["name"]: s.get(key) for s in sheets for key in s.attrib if key.endswith("}id")}
    return {name: by_file.get(files[link], []) for name, link in ids.items()}


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))


def _survey_ods(archive: zipfile.ZipFile) -> tuple[dict[str, list[Place]], dict[str, Merges]]:
    formulas: dict[str, list[Place]] = {}
    merges: dict[str, Merges] = {}
    for sheet in ElementTree.fromstring(archive.read("content.xml")).iter(f"{_ODS}table"):
        name = sheet.attrib[f"{_ODS}name"]
        formulas[name], merges[name] = [], []
        for rows, row in _repeated(sheet.iter(f"{_ODS}table-row"), "rows"):
            for columns, cell in _repeated(row, "columns"):
                height = int(cell.get(f"{_ODS}number-rows-spanned", 1))
                width = int(cell.get(f"{_ODS}number-columns-spanned", 1))
                if f"{_ODS}formula" in cell.attrib and not _has_value(cell):
                    check_shape(rows.stop, columns.stop)
                    formulas[name] += product(rows, columns)
                if height * width > 1:
                    check_shape(rows.stop, columns.stop)
                    for top, left in product(rows, columns):
                        merges[name].append(((top, left), (top + height - 1, left + width - 1)))
    return formulas, merges


def _has_value(cell: Element) -> bool:
    """Text is saved in a paragraph, even if it is empty, and other values in an attribute."""
    text = cell.findtext("{*}p")
    is_text = text == "" or (text is not None and "string" in cell.attrib.values())
    return is_text or any(key.endswith("value") for key in cell.attrib)


def _repeated(elements: Iterable[Element], what: str) -> Iterator[tuple[range, Element]]:
    """Each row or cell of an ods file with its positions, for equal ones are written once."""
    start = 0
    for element in elements:
        stop = start + int(element.get(f"{_ODS}number-{what}-repeated", 1))
        yield range(start, stop), element
        start = stop


def _sheets_to_try(book: calamine.CalamineWorkbook, sheet: str | None) -> list[str]:
    names = book.sheet_names
    if sheet is None:
        wanted = (calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible)
        return [s.name for s in book.sheets_metadata if (s.typ, s.visible) == wanted] or names[:1]
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    is_number = sheet in numbered and sheet not in names
    return [numbered[sheet] if is_number else find_name(sheet, names, "--sheet", what="sheet")]


def _grid(sheet: calamine.CalamineSheet, formulas: list[Place], empty_text: str) -> Grid:
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    # A formula may lie outside the cells that have values.
    grid = np.full(np.max([sheet.end or (0, 0), *formulas], axis=0) + 1, "", dtype=object)
    for top, row in enumerate(rows):
        for left, cell in enumerate(row):
            if isinstance(cell, calamine.CellError):
                grid[top, left] = cell.value
            elif cell is not None:
                grid[top, left] = empty_text if cell == "" else cell
    for place in formulas:
        grid[place] = UNCALCULATED
    return grid


def _read_grid(grid: Grid, merges: Merges, reading: Reading) -> Table:
    filled = [
        n for n, row in enumerate(grid, 1) if any(type(c) is not str or clean(c) for c in row)
    ]
    merges = [(first, last) for first, last in merges if np.less(first, grid.shape).all()]
    for (top, left), (bottom, _) in merges:
        grid[top : bottom + 1, left] = grid[top, left]
    head = [
        layout.Row(line, line, [clean(spell(cell)) for cell in grid[line - 1]])
        for line in filled[: layout.HEAD_ROWS]
    ]
    header, _, notices = layout.split_head(head, reading)
    first_column = min(at for row in head for at, cell in enumerate(row.cells) if cell)
    for (top, left), (bottom, right) in merges:
        if top >= header.line and left > first_column:  # not a title, a note or a total's name
            grid[top : bottom + 1, left : right + 1] = grid[top, left]
    lines = np.array([line for line in filled if line > header.line])
    body = grid[lines - 1]
    if not {time, timedelta}.isdisjoint(map(type, body.flat)):
        notices.append("Read times and durations in days, so that 18:00 is 0.75.")
    body[body == ""] = None
    columns = [Cells.of(pd.Series(cells, dtype=object)) for cells in body.T]
    names = header.cells + [""] * (len(columns) - len(header.cells))
    table = layout.name_columns(names, columns, header)
    every = np.arange(header.line, lines[-1]) + 1
    return replace(table, lines=lines, all_lines=every).noting(*notices)

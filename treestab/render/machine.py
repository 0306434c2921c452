"""JSON and CSV, streamed."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import orjson

from treestab.analysis.result import Result
from treestab.arrays import Array
from treestab.plain import visible
from treestab.render.export import table
from treestab.render.export.columns import printable
from treestab.render.export.envelope import payload

ROWS_AT_ONCE, ENTRIES_AT_ONCE = 20_000, 2_000
_INDENTED = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY  # options may be NumPy scalars
_FORMULA_STARTS = ("=", "+", "-", "@")
_NEEDS_QUOTES = re.compile(r'[",;]')
_UNESCAPED_CONTROLS = re.compile(b"\x7f|\xc2[\x80-\x9f]")


def to_json(result: Result) -> Iterator[bytes]:
    """Indented, except that each entry of a long list takes one line."""
    yield from _json(payload(result), b"\n")
    yield b"\n"


def _json(value: object, newline: bytes) -> Iterator[bytes]:
    """`newline` ends with the indent of the line on which the value starts."""
    deeper = newline + b"  "
    if isinstance(value, Iterator):
        opening = b"["
        while entries := list(islice(value, ENTRIES_AT_ONCE)):
            yield opening + deeper + _inert((b"," + deeper).join(map(orjson.dumps, entries)))
            opening = b","
        yield b"[]" if opening == b"[" else newline + b"]"
    elif isinstance(value, dict) and (newline == b"\n" or _has_long_list(value)):
        for index, (key, inner) in enumerate(value.items()):
            yield (b"," if index else b"{") + deeper + orjson.dumps(key) + b": "
            yield from _json(inner, deeper)
        yield newline + b"}"
    else:
        yield _inert(orjson.dumps(value, list, _INDENTED)).replace(b"\n", newline)


def _has_long_list(entries: dict[str, object]) -> bool:
    return any(isinstance(value, Iterator) for value in entries.values())


def _inert(text: bytes) -> bytes:
    """Escape the controls that JSON allows as they are, and that a terminal might obey."""
    if text.isascii() and b"\x7f" not in text:
        return text
    return _UNESCAPED_CONTROLS.sub(lambda match: b"\\u%04x" % match[0][-1], text)


def to_csv(result: Result) -> Iterator[bytes]:
    """`DataFrame.to_csv` would take longer than the analysis."""
    columns = printable(table(result))
    yield b",".join(map(_text_cell, columns)) + b"\n"
    for start in range(0, len(next(iter(columns.values()))), ROWS_AT_ONCE):
        cells = (_cells(column[start : start + ROWS_AT_ONCE]) for column in columns.values())
        yield b"\n".join(map(b",".join, zip(*cells, strict=True))) + b"\n"


def _cells(column: Array) -> list[bytes]:
    if column.dtype == object:
        texts = column.tolist()
        return [*map({text: _text_cell(text) for text in set(texts)}.__getitem__, texts)]
    numbers = orjson.dumps(np.ascontiguousarray(column), option=orjson.OPT_SERIALIZE_NUMPY)
    return numbers[1:-1].replace(b"null", b"").split(b",")


def _text_cell(cell: str | int | None) -> bytes:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    text = "" if cell is None else visible(str(cell))
    if text.lstrip().startswith(_FORMULA_STARTS):
        text = "'" + text
    return ('"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text).encode()

"""Split delimited text into rows, and work out its separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from treestab.data import limits
from treestab.data.header import HEAD_ROWS, Row, find_header
from treestab.data.text import clean, quote
from treestab.errors import InputError

# In order of preference: commas are also common inside cells.
_SEPARATORS = "\t;|,"
_ONE_COLUMN = "\x1f"  # a separator that does not occur
_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_SEP_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\r?\n', re.IGNORECASE)
_HEAD_CELLS = 20_000
_LEAST_HEAD_ROWS = 20


def split_rows(data: bytes, separator: str, start: int = 0, line: int = 1) -> Iterator[Row]:
    """The rows that are not blank, from byte `start` of UTF-8 text, which is on line `line`."""
    stream = io.BytesIO(data)
    stream.seek(start)
    reader = csv.reader(_lines(stream), delimiter=separator, skipinitialspace=True)
    lines_above = line - 1
    try:
        for cells in reader:
            last_line = lines_above + reader.line_num
            if last_line > line:
                _check_quotes(data[start : stream.tell()].decode(), separator)
            if any(map(clean, cells)):
                yield Row(line, last_line, cells)
            start, line = stream.tell(), last_line + 1
    except csv.Error as error:
        raise InputError(
            f"Line {line} opens a quote that is not closed, or holds an overlong cell. "
            'Close the quote, and write a quote inside a cell as "".'
        ) from error


def read_head(data: bytes, separator: str) -> list[Row]:
    """The first rows, cleaned, without Excel's `sep=` line."""
    declaration = _SEP_LINE.match(data)
    start, line = (declaration.end(), 2) if declaration else (0, 1)
    head: list[Row] = []
    cells = 0
    for row in islice(split_rows(data, separator, start, line), HEAD_ROWS):
        limits.check_shape(1, len(row.cells))
        head.append(row._replace(cells=list(map(clean, row.cells))))
        cells += len(row.cells)
        if cells > _HEAD_CELLS and len(head) >= _LEAST_HEAD_ROWS:
            break
    return head


def choose_separator(data: bytes, option: str | None) -> str:
    """The separator given, else the one declared, else the one that gives the evenest table."""
    if option is not None:
        separator = _NAMES.get(option.lower(), option)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise InputError(f"--separator takes one character or 'tab', not {quote(option)}.")
        return separator
    if declaration := _SEP_LINE.match(data):
        return declaration[1].decode()
    start = data[: 2**16]
    present = [separator for separator in _SEPARATORS if ord(separator) in start]
    scores = {_ONE_COLUMN: (False, 0)}
    for separator in present:
        # Quotes that are in order for one separator may look unclosed under another.
        with suppress(InputError):
            scores[separator] = _score(read_head(data, separator))
    if present and len(scores) == 1:
        return max(present, key=lambda separator: start.count(ord(separator)))
    return max(scores, key=scores.__getitem__)


def _lines(stream: io.BytesIO) -> Iterator[str]:
    while line := stream.readline(limits.MAX_LINE_BYTES + 1):
        limits.check_line(len(line))
        yield line.decode()


def _score(head: list[Row]) -> tuple[bool, int]:
    """Whether the rows have a header of several names, and how many have the usual width."""
    widths = Counter(len(row.cells) for row in head if len(row.cells) > 1)
    if not widths:
        return False, 0
    header = find_header(head)
    has_header = header is not None and len(head[header].cells) > 1
    # One name above 1,5 and 2,5 is a single column with decimal commas.
    if not has_header and len(head[0].cells) == 1:
        return False, 0
    return has_header, max(widths.values())


def _check_quotes(record: str, separator: str) -> None:
    """Raise csv.Error if a record spans lines only because a stray quote swallowed them."""
    lines = io.StringIO(record, newline="")
    next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))

"""Read CSV and its relatives. The first rows give the layout, then pandas parses the cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from treestab.data import layout
from treestab.data.layout import Row
from treestab.data.source.frames import read_series
from treestab.data.spelling import MISSING
from treestab.data.table import LIMITS, Cells, Table, Text, blank, check_limit, check_shape, clean
from treestab.errors import InputError
from treestab.options.reading import Reading

_SEPARATORS = "\t;|,"  # in order of preference: commas are also common inside cells
_NO_SEPARATOR, _NO_MARK = "\x1f", "\x01"  # characters that do not occur
_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_SEP_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\r?\n', re.IGNORECASE)
_UNCLOSED = 'opens a quote that is not closed, or holds an overlong cell. Write " in a cell as "".'
# Before 3.1, pandas' own converter can be one double off.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EXACTLY: dict[str, Any] = {} if _IS_EXACT else {"float_precision": "round_trip"}
_NUMBERS = ("whole numbers", "decimals")

Way = Literal["whole numbers", "decimals", "words", "as written"]  # to parse a column


@dataclass(frozen=True)
class _File:
    data: bytes  # UTF-8
    separator: str
    path: Path | None = None  # a file with these very bytes, which pandas reads on several cores

    def after(self, line: int) -> io.BytesIO:
        stream = io.BytesIO(self.data)
        for _ in range(line):
            stream.readline()
        return stream

    def rows(self, after: int) -> Iterator[Row]:
        """Each row below that line, blank ones too, split into its fields as they are written."""
        stream, record = self.after(after), list[str]()

        def lines() -> Iterator[str]:
            while line := stream.readline(LIMITS["bytes in one line"] + 1):
                check_limit("bytes in one line", len(line))
                record.append(line.decode())
                yield record[-1]

        dialect: dict[str, Any] = {"delimiter": self.separator, "skipinitialspace": True}
        try:
            for cells in csv.reader(lines(), **dialect):
                if len(record) > 1:  # a stray quote may have swallowed the lines
                    next(csv.reader(record, strict=True, **dialect))
                yield Row(after + 1, after + len(record), cells if record[0].strip() else [])
                after += len(record)
                record.clear()
        except csv.Error as error:
            raise InputError(f"Line {after + 1} {_UNCLOSED}") from error

    def head(self) -> list[Row]:
        """The first filled rows, cleaned, and fewer if they are very wide."""
        head: list[Row] = []
        rows = self.rows(after=1 if _SEP_LINE.match(self.data) else 0)
        for row in islice(filter(_is_filled, rows), layout.HEAD_ROWS):
            check_limit("columns", len(row.cells))
            head.append(row._replace(cells=list(map(clean, row.cells))))
            if len(head) >= 20 and len(head) * len(row.cells) > 20_000:
                break
        return head

    def has_padded_codes(self) -> bool:
        """Whether any field is a code such as 00501, which would be parsed as 501."""
        byte = np.frombuffer(self.data, np.uint8)
        is_edge = (byte[:-2] <= ord('"')) | (byte[:-2] == ord(self.separator))  # spaces, line ends
        is_padding = (byte[1:-1] == ord("0")) & (byte[2:] - np.uint8(ord("0")) < 10)
        code = re.compile(rb"\d+(?![^\s\"%s])" % re.escape(self.separator.encode()))
        starts = np.flatnonzero(is_edge & is_padding) + 1
        return any(code.match(self.data, start) for start in starts.tolist())


def read_delimited(
    raw: bytes, path: Path | None, reading: Reading, keep_text: Callable[[str], bool]
) -> Table:
    """Read the bytes of `path`. Columns whose names pass `keep_text` are not parsed as numbers."""
    data, encoding = _to_utf8(raw, reading.encoding)
    if b"\r" in data and _count(data, "\r") != _count(data, "\n"):
        data = re.sub(rb"\r\r?\n|\r", b"\n", data)
    line_count = _count(data, "\n") + (not data.endswith(b"\n"))
    check_limit("rows", line_count)
    separator = _separator(data, reading.separator)
    if separator == " ":  # any run of spaces and tabs
        data = b"\n".join(b" ".join(line.split()) for line in io.BytesIO(data)) + b"\n"
    file = _File(data, separator, path if data is raw else None)
    header, sample, notices = layout.split_head(file.head(), reading)
    names = _names(file, header, sample)
    by_column = zip_longest(*(row.cells for row in sample), fillvalue="")
    starts = [sorted(set(cells) - MISSING - {""}) for cells in by_column]
    starts += [[]] * (len(names) - len(starts))  # for each column, its first distinct cells
    check_shape(line_count, len(starts))
    proven = {mark for cells in starts for mark in Text(np.arange(len(cells)), cells).marks}
    usual = "." if separator == "," and not proven else _NO_MARK  # else judge whole columns later
    mark = reading.decimal or (min(proven) if len(proven) == 1 else usual)
    ways = [_way_to_parse(cells, mark) for cells in starts]
    if set(ways) - {"decimals", "as written"} and file.has_padded_codes():
        ways = [way if way == "decimals" else "as written" for way in ways]
    ways[: len(names)] = ["as written" if keep_text(n) else ways[at] for at, n in enumerate(names)]
    columns = _parse(file, header, len(names), ways, mark)

    table = layout.name_columns(names, columns[: len(names)], f"The header on line {header.line}")
    table = _with_lines(table, file, header, names, columns, line_count)
    words = {word for text in table.texts for word in text.missing_words}
    gappy = [at for at, way in enumerate(ways) if way in _NUMBERS and blank(columns[at]).any()]
    return replace(
        table.noting(*notices),
        separator=separator,
        encoding=encoding,
        parsed_mark=mark if mark in proven else None,
        parsed_missing=frozenset(word for word in words if _is_in(file, header, gappy, word)),
        is_from_r="NA" in words and data.startswith(b'"') and b'"NA"' not in data,
    )


def _to_utf8(raw: bytes, option: str | None) -> tuple[bytes, str | None]:
    """The text as UTF-8 with no byte-order mark or NUL, and the encoding if it was another."""
    usual = ["utf-16"] if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else ["utf-8", "cp1252"]
    if not option and raw.isascii() and b"\0" not in raw:
        return raw, None
    for encoding in [option] if option else usual:
        try:
            text = raw.decode(encoding)
        except LookupError as error:
            raise InputError(f"--encoding {encoding!r} is unknown. Try cp1250.") from error
        except UnicodeError:
            continue
        if 3 * text[:200].count("\0") <= len(text[:200]):
            data = text.removeprefix("\ufeff").replace("\0", "").encode(errors="replace")
            is_utf8 = codecs.lookup(encoding).name.startswith("utf-8")
            return raw if data == raw else data, None if is_utf8 else encoding
    raise InputError(
        f"It is not a workbook, nor text in {option or 'UTF-8, UTF-16 or cp1252'}. "
        "Save it as CSV, or name its encoding with --encoding, such as cp1250 or utf-16-le."
    )


def _separator(data: bytes, option: str | None) -> str:
    """The separator given, else the one declared, else the one that gives the evenest table."""
    if option is not None:
        separator = _NAMES.get(option.lower(), option)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise InputError(f"--separator takes one character or 'tab', not {option!r}.")
        return separator
    if declaration := _SEP_LINE.match(data):
        return declaration[1].decode()
    counts = {each: count for each in _SEPARATORS if (count := data.count(ord(each), 0, 2**16))}
    scores = {_NO_SEPARATOR: (False, 0)}
    for separator in counts:
        with suppress(InputError):  # quotes may look unclosed under the wrong separator
            scores[separator] = _score(_File(data, separator).head())
    if counts and len(scores) == 1:
        return max(counts, key=counts.__getitem__)
    return max(scores, key=scores.__getitem__)


def _score(head: list[Row]) -> tuple[bool, int]:
    """Whether the rows have a header of several names, and how many have the usual width."""
    widths = Counter(len(row.cells) for row in head if len(row.cells) > 1)
    if not widths:
        return False, 0
    position, is_header = layout.find_header(head)
    has_header = is_header and len(head[position].cells) > 1
    # One name above 1,5 and 2,5 is a single column with decimal commas.
    return has_header, max(widths.values()) if has_header or len(head[0].cells) > 1 else 0


def _names(file: _File, header: Row, sample: Sequence[Row]) -> list[str]:
    """The header's cells, with the one that R's `write.table` leaves out for the row names."""
    one_short = all(len(row.cells) == len(header.cells) + 1 for row in sample)
    # Unquoted decimal commas also add a field, but R quotes its row names.
    like_r = file.separator in "\t " or file.after(header.last_line).read(1) == b'"'
    distinct = len({row.cells[0] for row in sample}) == len(sample)
    has_row_names = one_short and like_r and distinct and any(row.cells[-1] for row in sample)
    return [""] * has_row_names + _unquoted(header.cells)


def _way_to_parse(cells: Sequence[str], mark: str) -> Way:
    """From a column's first cells. It is "as written" where pandas might lose their spelling."""
    number = re.compile(rf"[-+]?(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:[eE][-+]?\d+)?")
    others = [cell for cell in cells if not number.fullmatch(cell)]
    if not all(re.fullmatch(r"(?i)true|false|[-+]?inf(inity)?", cell) for cell in others):
        return "words"
    if others or not cells or any(re.fullmatch(r"0\d+|\d{16,}", cell) for cell in cells):
        return "as written"
    return "decimals" if mark in "".join(cells) else "whole numbers"


def _parse(file: _File, header: Row, named: int, ways: Sequence[Way], mark: str) -> list[Cells]:
    """Each column, with a cell for every row: pandas pads blank rows and short ones."""
    gaps: dict[Any, list[str]] = {at: [""] for at in range(len(ways))}
    gaps |= {at: ["", *MISSING] for at, way in enumerate(ways) if way in _NUMBERS}
    path = file.path if header.last_line == 1 else None
    try:
        frame = pd.read_csv(
            path or file.after(header.last_line),
            skiprows=1 if path else 0,
            compression=None,
            low_memory=False,  # or a stretch of a text column could be taken for numbers
            sep=file.separator,
            names=range(len(ways)),
            dtype={at: object for at, way in enumerate(ways) if way == "as written"},
            decimal=_NO_MARK if mark == file.separator else mark,
            na_values=gaps,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=b'"' in file.data and b" " in file.data,  # it is slow
            **_EXACTLY,
        )
    except pd.errors.ParserError as error:
        for row in file.rows(header.last_line):
            if len(row.cells) > len(ways):
                raise layout.ragged_error(row.line, len(row.cells), named) from error
        raise InputError(f"Line {row.line} {_UNCLOSED}") from error
    columns = [read_series(series) for _, series in frame.items()]
    for at, text in enumerate(columns):
        if isinstance(text, Text) and "'" in "".join(text.levels):
            columns[at] = text.rename(_unquoted(text.levels))
    return columns


def _with_lines(
    table: Table, file: _File, header: Row, names: list[str], columns: list[Cells], line_count: int
) -> Table:
    """The table with each row's line, and without blank rows. A long row is an error."""
    lines, separator = np.arange(header.last_line + 1, line_count + 1), file.separator
    texts = [text for text in table.texts if separator in "".join(text.levels)]
    quoted = sum(text.counts @ [level.count(separator) for level in text.levels] for text in texts)
    between = _count(file.data, separator, file.after(header.last_line).tell()) - quoted
    is_even = len(columns) == len(names) and between == len(lines) * (len(names) - 1)
    if is_even and len(table) == len(lines) and not np.all(list(map(blank, columns)), 0).any():
        return replace(table, lines=lines)
    needed = max((at + 1 for at, name in enumerate(names) if name), default=0)
    kept: dict[int, int] = {}  # position -> line
    short: dict[int, int] = {}
    for position, row in enumerate(file.rows(header.last_line)):
        if any(map(clean, row.cells[len(names) :])):
            raise layout.ragged_error(row.line, len(row.cells), len(names))
        # With one column, "" is how a row with a gap is told from a blank line.
        if _is_filled(row) or (len(names) == 1 and row.cells == [""]):
            kept[position] = row.line
            short |= {row.line: len(row.cells)} if len(row.cells) < needed else {}
    table = table.take(np.array(list(kept)))
    rows = np.arange(1, len(kept) + 1)
    return replace(table, rows=rows, lines=np.array(list(kept.values())), short_rows=short)


def _count(data: bytes, character: str, start: int = 0) -> int:
    """As `bytes.count`, in a fifth of the time."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8)[start:] == ord(character)))


def _is_filled(row: Row) -> bool:
    return any(map(clean, row.cells))


def _is_in(file: _File, header: Row, columns: Sequence[int], word: str) -> bool:
    """Whether one of these columns has the word, which pandas has turned into a gap."""
    rows = file.rows(header.last_line) if columns else ()
    return any(row.cells[at : at + 1] == [word] for row in rows for at in columns)


def _unquoted(texts: Sequence[str]) -> list[str]:
    """The texts without single quotes, if every one that is not a word for a gap has them."""
    quoted = {text for text in texts if len(text) > 1 and text[0] == text[-1] == "'"}
    if not quoted.issuperset(set(texts) - MISSING - {"", "?"}):
        return list(texts)
    return [clean(text[1:-1]) if text in quoted else text for text in texts]

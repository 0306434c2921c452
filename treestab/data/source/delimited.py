"""Read CSV and its relatives. The first rows give the layout, then pandas parses the cells."""

import codecs
import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from treestab.data import layout
from treestab.data.layout import Row
from treestab.data.source.frames import read_series
from treestab.data.spelling import EXACT_WHOLE_NUMBERS, MISSING
from treestab.data.table import LIMITS, Cells, Table, Text, blank, check_limit, check_shape, clean
from treestab.errors import InputError
from treestab.options.reading import Reading

_SEPARATORS = "\t;|,"  # in order of preference: commas are also common inside cells
_NO_SEPARATOR, _NO_MARK = "\x1f", "\x01"  # characters that do not occur
_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_SEP_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\r?\n', re.IGNORECASE)
_QUOTED = re.compile(r"^'(.*)'$", re.DOTALL)
_UNCLOSED = 'opens a quote that is not closed, or holds an overlong cell. Write " in a cell as "".'
# Before 3.1, pandas' own converter can be one double off.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EXACTLY: dict[str, Any] = {} if _IS_EXACT else {"float_precision": "round_trip"}
_BLOCK = 2**18  # bytes that are searched at once: few enough to stay in the cache


@dataclass(frozen=True)
class _Lines:
    """The lines of a file, less the first few."""

    data: bytes  # the whole file, in UTF-8
    separator: str
    skipped: int
    path: Path | None = None  # a file with these very bytes, which pandas reads on several cores

    def stream(self) -> io.BytesIO:
        stream = io.BytesIO(self.data)
        for _ in range(self.skipped):
            stream.readline()
        return stream

    def rows(self) -> Iterator[Row]:
        """Each row, blank ones too, split into its fields as they are written."""
        stream, done, record = self.stream(), self.skipped, list[str]()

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
                yield Row(done + 1, done + len(record), cells if record[0].strip(" \r\n") else [])
                done += len(record)
                record.clear()
        except csv.Error as error:
            raise InputError(f"Line {done + 1} {_UNCLOSED}") from error

    def head(self) -> list[Row]:
        """The first filled rows, cleaned, and fewer if they are very wide."""
        head: list[Row] = []
        for row in islice(filter(_is_filled, self.rows()), layout.HEAD_ROWS):
            check_limit("columns", len(row.cells))
            head.append(row._replace(cells=list(map(clean, row.cells))))
            if len(head) >= 20 and len(head) * len(row.cells) > 20_000:
                break
        return head

    def frame(self, width: int, mark: str, numeric: set[int], written: set[int]) -> pd.DataFrame:
        """Every row: pandas pads blank and short ones.

        NA is a gap in the `numeric` columns. pandas chooses the type of all but the `written` ones.
        """
        path = self.path if self.skipped == 1 else None
        gaps: dict[Any, list[str]] = {at: [""] for at in range(width)}
        gaps |= {at: ["", *MISSING] for at in numeric}
        with warnings.catch_warnings(action="ignore"):  # of mixed types, which the caller mends
            frame: pd.DataFrame = pd.read_csv(
                path or self.stream(),
                skiprows=1 if path else 0,
                compression=None,
                sep=self.separator,
                names=range(width),
                index_col=False,
                dtype=dict.fromkeys(written, object) or None,
                decimal=_NO_MARK if mark == self.separator else mark,
                na_values=gaps,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=b'"' in self.data and b" " in self.data,  # it is slow
                **_EXACTLY,
            )
        return frame

    def has_padded_codes(self) -> bool:
        """Whether any field is a code such as 00501, which pandas would take for 501."""
        code = re.compile(rb"\d+(?![^\s\"%s])" % re.escape(self.separator.encode()))
        for start in range(0, len(self.data), _BLOCK):
            byte = np.frombuffer(self.data, np.uint8)[start : start + _BLOCK + 2]
            is_edge = (byte[:-2] <= ord('"')) | (byte[:-2] == ord(self.separator))  # or line end
            is_padding = (byte[1:-1] == ord("0")) & (byte[2:] - np.uint8(ord("0")) < 10)
            zeros = start + 1 + np.flatnonzero(is_edge & is_padding)
            if any(code.match(self.data, zero) for zero in zeros.tolist()):
                return True
        return False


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
    file = _Lines(data, separator, 1 if _SEP_LINE.match(data) else 0, path if data == raw else None)
    header, sample, notices = layout.split_head(file.head(), reading)
    body = replace(file, skipped=max(header.last_line, file.skipped))
    names = _names(body, header, sample)
    by_column = zip_longest(*(row.cells for row in sample), [""] * len(names), fillvalue="")
    starts = list(map(Text.of, by_column))
    check_shape(line_count, len(starts))

    proven = {mark for start in starts for mark in start.marks}
    usual = "." if separator == "," and not proven else _NO_MARK  # else judge whole columns later
    mark = reading.decimal or (min(proven) if len(proven) == 1 else usual)
    as_written = {at for at, name in enumerate(names) if keep_text(name)}
    try:
        columns = _parse(body, starts, as_written, mark)
    except pd.errors.ParserError as error:
        for row in body.rows():
            if len(row.cells) > len(starts):
                raise layout.ragged_error(row.line, len(row.cells), len(names)) from error
        raise InputError(f"Line {row.line} {_UNCLOSED}") from error

    table = layout.name_columns(names, columns[: len(names)], f"The header on line {header.line}")
    if len(columns) == len(names) and _is_even(body, columns, line_count):
        lines = body.skipped + table.rows
        table = replace(table, lines=lines, all_lines=lines)
    else:
        table = _without_blank_rows(table, body, names)
    words = {word for text in table.texts for word in text.missing_words}
    return replace(
        table.noting(*notices),
        separator=separator,
        origin=replace(table.origin, encoding=encoding),
        is_text_file=True,
        parsed_mark=mark if mark in proven else None,
        parsed_missing=frozenset(word for word in words if _is_among_numbers(word, body, columns)),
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
            return data, None if is_utf8 else encoding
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
    present = [each for each in _SEPARATORS if ord(each) in data[: 2**16]]
    scores = {each: _score(_Lines(data, each, skipped=0)) for each in present}
    return max([_NO_SEPARATOR, *present], key=lambda each: scores.get(each, (False, 0)))


def _score(file: _Lines) -> tuple[bool, int]:
    """Whether the rows have a header of several names, and how many have the usual width."""
    try:
        head = file.head()
    except InputError:  # reported later, unless another separator makes sense of the quotes
        return False, 1
    widths = Counter(len(row.cells) for row in head if len(row.cells) > 1)
    if not widths:
        return False, 0
    position, is_header = layout.find_header(head)
    has_header = is_header and len(head[position].cells) > 1
    # One name above 1,5 and 2,5 is a single column with decimal commas.
    return has_header, max(widths.values()) if has_header or len(head[0].cells) > 1 else 0


def _names(body: _Lines, header: Row, sample: Sequence[Row]) -> list[str]:
    """The header's cells, with the one that R's `write.table` leaves out for the row names."""
    one_short = all(len(row.cells) == len(header.cells) + 1 for row in sample)
    # Unquoted decimal commas also add a field, but R quotes its row names.
    like_r = body.separator in "\t " or body.stream().read(1) == b'"'
    distinct = len({row.cells[0] for row in sample}) == len(sample)
    has_row_names = one_short and like_r and distinct and any(row.cells[-1] for row in sample)
    return [""] * has_row_names + (_unquoted(header.cells) or header.cells)


def _parse(body: _Lines, starts: Sequence[Text], kept: set[int], mark: str) -> list[Cells]:
    """Each column as numbers, if it `starts` with them, loses nothing and is not `kept` as text.

    pandas is twice as quick when it chooses the types. If it chose wrongly, even for a stretch of
    rows, the file is read again.
    """
    plain = {at for at, start in enumerate(starts) if not start.strays}
    numeric = {at for at in plain - kept if starts[at].figures and not starts[at].has_leading_zeros}
    written = plain - numeric
    frame = body.frame(len(starts), mark, numeric, written)
    words = {at for at in frame if at not in numeric and infer_dtype(frame[at]) == "string"}
    numbers = {at for at in numeric if frame[at].dtype.kind in "iuf"}
    whole = {at for at in numbers if mark not in "".join(starts[at].levels)}
    if whole and body.has_padded_codes():
        numbers -= whole
    numbers -= {at for at in whole if (frame[at].abs() >= EXACT_WHOLE_NUMBERS).any()}
    if wrong := set(range(len(starts))) - numbers - words:
        frame = body.frame(len(starts), mark, numbers, written | wrong)
    return [read_series(frame[at]) if at in numbers else _text(frame[at]) for at in frame]


def _text(cells: pd.Series) -> Text:
    text = Text.of(cells)
    return text.rename(levels) if (levels := _unquoted(text.levels)) else text


def _unquoted(texts: Sequence[str]) -> list[str]:
    """The texts without single quotes, if all but the gaps have them. Otherwise none."""
    if all(_QUOTED.match(text) or text in MISSING or text in ("", "?") for text in texts):
        return [clean(_QUOTED.sub(r"\1", text)) for text in texts]
    return []


def _is_even(body: _Lines, columns: Sequence[Cells], line_count: int) -> bool:
    """Whether every line is one row, with all of its fields and something in them."""
    gaps = list(map(blank, columns))
    between = _count(body.data, body.separator, body.stream().tell())
    for text in columns if b'"' in body.data else ():
        if isinstance(text, Text) and body.separator in "".join(text.levels):
            between -= int(np.sum(text.counts * [t.count(body.separator) for t in text.levels]))
    rows = line_count - body.skipped
    is_full = len(gaps[0]) == rows and between == rows * (len(columns) - 1)
    return is_full and not np.all(gaps, axis=0).any()


def _without_blank_rows(table: Table, body: _Lines, names: Sequence[str]) -> Table:
    """The table with the line of each row, and a record of short ones. A long row is an error."""
    needed = max((at + 1 for at, name in enumerate(names) if name), default=0)
    lines, kept, short, end = [], [], {}, 0
    for position, row in enumerate(body.rows()):
        if any(map(clean, row.cells[len(names) :])):
            raise layout.ragged_error(row.line, len(row.cells), len(names))
        lines.append(row.line)
        # With one column, "" is how a row with a gap is told from a blank line.
        if _is_filled(row) or (len(names) == 1 and row.cells == [""]):
            kept.append(position)
            if len(row.cells) < needed:
                short[row.line] = len(row.cells)
        if len(row.cells) > 1 or kept[-1:] == [position]:  # empty lines at the end are no rows
            end = position + 1
    table = replace(table, lines=np.array(lines)).take(np.array(kept))
    rows = np.arange(len(kept)) + 1
    return replace(table, rows=rows, all_lines=np.array(lines[:end]), short_rows=short)


def _is_among_numbers(word: str, body: _Lines, columns: Sequence[Cells]) -> bool:
    """Whether a column of numbers has the word, which pandas has turned into a gap."""
    gappy = [at for at, c in enumerate(columns) if not isinstance(c, Text) and blank(c).any()]
    texts = [text for text in columns if isinstance(text, Text) and word in text.missing_words]
    in_texts = sum(text.counts[text.levels.index(word)] for text in texts)
    rows = body.rows() if gappy and body.data.count(word.encode()) > in_texts else ()
    return any(row.cells[at : at + 1] == [word] for row in rows for at in gappy)


def _count(data: bytes, character: str, start: int = 0) -> int:
    """As `bytes.count`, in a tenth of the time."""
    byte = np.frombuffer(data, np.uint8)
    blocks = (byte[at : at + _BLOCK] for at in range(start, len(data), _BLOCK))
    return sum(int(np.count_nonzero(block == ord(character))) for block in blocks)


def _is_filled(row: Row) -> bool:
    return any(map(clean, row.cells))

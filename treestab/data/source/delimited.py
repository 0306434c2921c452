"""Read CSV and its relatives. The first rows give the layout, then Arrow splits the cells.

Every cell is kept as it is written, so that its column's type can be settled later.
"""

import codecs
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from treestab.arrays import Bools, Ints
from treestab.data import layout
from treestab.data.cells import Cells
from treestab.data.layout import Row
from treestab.data.spelling import MISSING, clean
from treestab.data.table import LIMITS, Table, check_limit, check_shape
from treestab.errors import InputError
from treestab.options.reading import Reading
from treestab.work import available_cores, in_parallel

_SEPARATORS = "\t;|,"  # in order of preference: commas are also common inside cells
_NO_SEPARATOR = "\x1f"  # a character that does not occur
_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_SEP_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\r?\n', re.IGNORECASE)
_BLOCK = 2**20  # bytes: few enough to stay in the cache, and enough to be worth a thread
_QUOTED = r"(?s)^\s*'(.*)'\s*$"


@dataclass(frozen=True, eq=False)
class _File:
    data: bytes  # in UTF-8
    ends: Ints  # the offset at which each line ends, after a 0
    has_quotes: bool
    separator: str = _NO_SEPARATOR

    @classmethod
    def of(cls, data: bytes) -> _File:
        """The lines, less the empty ones at the end."""
        byte, found = np.frombuffer(data, np.uint8), []
        for start in range(0, len(data), _BLOCK):
            found.append(start + 1 + np.flatnonzero(byte[start : start + _BLOCK] == ord("\n")))
            check_limit("rows", sum(map(len, found)))
        ends = np.concatenate([[0], *found, [len(data)]])
        check_limit("bytes in one line", np.diff(ends).max())
        while len(ends) > 1 and not data[ends[-2] : ends[-1]].strip(b" \r\n"):
            ends = ends[:-1]
        return cls(data, ends, b'"' in data)

    def split(self, first: int, stop: int, strict: bool = False) -> Iterator[Row]:
        """The rows in these lines, which count from 1."""
        texts = (self.data[self.ends[n - 1] : self.ends[n]].decode() for n in range(first, stop))
        ended = (text.removesuffix("\n") + "\n" for text in texts)
        reader = csv.reader(ended, delimiter=self.separator, skipinitialspace=True, strict=strict)
        line = first
        try:
            for cells in reader:
                after = first + reader.line_num
                if not strict and "\n" in "".join(cells):  # a stray quote may have swallowed lines
                    next(self.split(line, after, strict=True))
                yield Row(line, after - 1, list(map(clean, cells)))
                line = after
        except csv.Error as error:
            problem = "opens a quote that is not closed, or holds an overlong cell."
            raise InputError(f'Line {line} {problem} Write " in a cell as "".') from error

    def rows(self, first: int) -> Iterator[Row]:
        return self.split(first, len(self.ends))

    def head(self, first: int) -> list[Row]:
        """The first filled rows, and fewer if they are very wide."""
        head: list[Row] = []
        for row in islice((row for row in self.rows(first) if any(row.cells)), layout.HEAD_ROWS):
            check_limit("columns", len(row.cells))
            head.append(row)
            if len(head) >= 20 and len(head) * len(row.cells) > 20_000:
                break
        return head


def read_delimited(raw: bytes, reading: Reading) -> Table:
    data, encoding = _to_utf8(raw, reading.encoding)
    file, first = _in_one_dialect(data, reading.separator), 2 if _SEP_LINE.match(data) else 1
    header, sample, notices = layout.split_head(file.head(first), reading)
    first = max(first, header.last_line + 1)
    names = _names(file, first, header.cells, sample)
    width = max(layout.last_filled(names), *(len(row.cells) for row in sample))
    check_shape(len(file.ends) - 1, width)
    table = _read_body(file, first, header._replace(cells=names[:width]), width)
    has_na = any("NA" in cells.missing_words for cells in table.texts)
    return replace(
        table.noting(*notices),
        origin=replace(table.origin, encoding=encoding),
        is_text_file=True,
        separator=file.separator,
        plain_marks=frozenset(c.mark for c in table.columns.values() if c.is_mark_proven),
        is_from_r=has_na and data.startswith(b'"') and b'"NA"' not in data,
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


def _in_one_dialect(data: bytes, option: str | None) -> _File:
    """With no line that ends in a bare CR, no run of separating spaces, and none before a quote."""
    file = _File.of(re.sub(rb"\r(?!\n)(?:\r\n)?", b"\n", data) if b"\r" in data else data)
    data, separator = file.data, _separator(file, option)
    between = re.escape(separator.encode())
    if separator == " ":
        data = b"\n".join(b" ".join(line.split()) for line in io.BytesIO(data))
    elif file.has_quotes and b" " in data and re.search(rb' "(?<=[\n %s] ")' % between, data):
        data = re.sub(rb'(?<![^\n%s]) *((?:"[^"]*")+)' % between, rb"\1", data)
    return replace(file if data is file.data else _File.of(data), separator=separator)


def _separator(file: _File, option: str | None) -> str:
    """The separator given, else the one declared, else the one that gives the evenest table."""
    if option is not None:
        separator = _NAMES.get(option.lower(), option)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise InputError(f"--separator takes one character or 'tab', not {option!r}.")
        return separator
    if declaration := _SEP_LINE.match(file.data):
        return declaration[1].decode()
    present = [each for each in _SEPARATORS if ord(each) in file.data[: 2**16]]
    scores = {each: _score(replace(file, separator=each)) for each in present}
    return max([_NO_SEPARATOR, *present], key=lambda each: scores.get(each, (False, 0)))


def _score(file: _File) -> tuple[bool, int]:
    """Whether the rows have a header of several names, and how many have the usual width."""
    try:
        head = file.head(1)
    except InputError:  # reported later, unless another separator makes sense of the quotes
        return False, 1
    widths = Counter(len(row.cells) for row in head if len(row.cells) > 1)
    if not widths:
        return False, 0
    position, is_header = layout.find_header(head)
    has_header = is_header and len(head[position].cells) > 1
    # One name above 1,5 and 2,5 is a single column with decimal commas.
    return has_header, max(widths.values()) if has_header or len(head[0].cells) > 1 else 0


def _names(file: _File, first: int, names: list[str], sample: Sequence[Row]) -> list[str]:
    """The header's cells, with the one that R's `write.table` leaves out for the row names."""
    one_short = all(len(row.cells) == len(names) + 1 for row in sample)
    # Unquoted decimal commas also add a field, but R quotes its row names.
    like_r = file.separator in "\t " or file.data.startswith(b'"', file.ends[first - 1])
    distinct = len({row.cells[0] for row in sample}) == len(sample)
    has_row_names = one_short and like_r and distinct and any(row.cells[-1] for row in sample)
    if _are_quoted(names):
        names = [re.sub(_QUOTED, r"\1", name) for name in names]
    return [""] * has_row_names + names


def _are_quoted(texts: Sequence[str]) -> bool:
    """Whether all but the gaps are in single quotes."""
    return all(re.match(_QUOTED, text) or text in MISSING or text in ("", "?") for text in texts)


def _read_body(file: _File, first: int, header: Row, width: int) -> Table:
    """The filled rows from this line on. Arrow is lenient, so unusual ones are looked up."""
    # Without quotes each line is a row, so a large file can be read in pieces.
    pieces = 1 if file.has_quotes else min(available_cores(), len(file.data) // _BLOCK + 1)
    bounds = np.unique(np.linspace(first, len(file.ends), pieces + 1).astype(int))
    parts, uneven = zip(*in_parallel(partial(_parse, file, width), pairwise(bounds)), strict=True)
    texts, is_unusual = pa.concat_tables(parts), np.concatenate(uneven)
    columns = list(in_parallel(_cells, texts.columns))
    spans = np.ones(len(texts), dtype=np.intp)
    for text in texts.columns if first + len(texts) < len(file.ends) else ():
        spans += pc.count_substring(text, "\n").fill_null(0).to_numpy()
    lines, short_rows = first + np.cumsum(spans) - spans, {}
    named, needed = len(header.cells), layout.last_filled(header.cells)
    for cells in columns[named:]:
        is_unusual |= ~layout.empty_rows([cells])
    to_check = np.append(lines[is_unusual | (spans > 1)], lines[-1])  # it may end inside a quote
    for line in to_check.tolist():
        fields = next(file.rows(line)).cells
        if layout.last_filled(fields) > named:
            raise layout.ragged_error(line, len(fields), named)
        if len(fields) < needed:
            short_rows[line] = len(fields)
    table = layout.name_columns(header.cells, columns[:named], header)
    table = replace(table, lines=lines, all_lines=lines, short_rows=short_rows)
    is_blank = layout.empty_rows(columns)
    if width == 1:  # where "" tells a row with a gap from a blank line
        is_blank &= np.frombuffer(file.data, np.uint8)[file.ends[lines - 1]] != ord('"')
    if is_blank.any():
        return replace(table.take(~is_blank), rows=np.arange((~is_blank).sum()) + 1)
    return table


def _parse(file: _File, width: int, lines: tuple[int, int]) -> tuple[pa.Table, Bools]:
    """The rows in this range of lines as text, and which had to be cut or padded to the width."""
    (first, stop), names = lines, list(map(str, range(width)))
    schema, uneven = pa.schema(dict.fromkeys(names, pa.string())), dict[int, str]()

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text  # on several threads, Arrow would give no number
        return "skip"

    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(file.data)[file.ends[first - 1] : file.ends[stop - 1]],
            arrow_csv.ReadOptions(
                use_threads=False, column_names=names, block_size=LIMITS["bytes in one line"]
            ),
            arrow_csv.ParseOptions(
                delimiter=file.separator,
                newlines_in_values=file.has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False, column_types=schema, null_values=[""], strings_can_be_null=True
            ),
        )
        rows = [next(csv.reader([text], delimiter=file.separator)) for text in uneven.values()]
    except (pa.ArrowInvalid, csv.Error) as error:
        deque(file.rows(first), maxlen=0)  # which names the line with the open quote
        raise InputError("A row is too long to read. Check its quotes.") from error
    is_uneven = np.isin(np.arange(len(table) + len(rows)), list(uneven))
    if rows:
        padded = pa.Table.from_pylist([dict(zip(names, r, strict=False)) for r in rows], schema)
        places = np.r_[np.flatnonzero(~is_uneven), list(uneven)]
        table = pa.concat_tables([table, padded]).take(places.argsort())
    return table, is_uneven


def _cells(text: pa.ChunkedArray) -> Cells:
    cells = Cells.of(pd.Series(pd.arrays.ArrowExtensionArray(text)))
    if cells.kind == "text" and _are_quoted(cells.levels):
        return Cells.of(cells.given.str.replace(_QUOTED, r"\1", regex=True))
    return cells

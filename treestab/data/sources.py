"""Open a path, standard input or a DataFrame, and hand it to the reader for its format."""

import gzip
import hashlib
import io
import os
import sys
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

import pandas as pd
from charset_normalizer import from_bytes

from treestab.data import limits
from treestab.data.delimited import read_delimited
from treestab.data.footer import without_footer
from treestab.data.frames import frame_digest, read_frame
from treestab.data.missing import blank_out
from treestab.data.table import Table
from treestab.data.text import quote
from treestab.errors import InputError
from treestab.options.reading import Reading

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_GZIP = b"\x1f\x8b"
_PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Opened:
    """A table, and what is known of its source."""

    table: Table
    digest: str | Callable[[], str]
    is_text_file: bool = False  # so that its line numbers can be pointed at


def source_name(source: Source) -> str:
    if not isinstance(source, pd.DataFrame | str | os.PathLike):
        raise InputError(f"Data must be a path or a pandas DataFrame, not {type(source).__name__}.")
    return "DataFrame" if isinstance(source, pd.DataFrame) else os.fspath(source)


def open_source(source: Source, reading: Reading, keep_text: Callable[[str], bool]) -> Opened:
    """Read the table, less totals and footnotes. Its content, not its name, gives the format."""
    if isinstance(source, pd.DataFrame):
        # While this shallow copy lives, pandas copies the user's frame before any write to it.
        frame = source.copy(deep=False)
        return Opened(_data_rows(read_frame(frame), reading), partial(frame_digest, frame))
    raw, path = _read_bytes(os.fspath(source))
    with ThreadPoolExecutor(1) as pool:  # hashing releases the GIL
        digest = pool.submit(hashlib.sha256, raw)
        packed = raw.startswith(_GZIP)
        content, path = (_unpack(raw), None) if packed else (raw, path)
        table = _read_table(content, path, reading, keep_text)
    is_text_file = table.separator is not None and not packed
    return Opened(_data_rows(table, reading), digest.result().hexdigest(), is_text_file)


def _data_rows(table: Table, reading: Reading) -> Table:
    mark = table.likely_mark(reading.decimal)
    return without_footer(blank_out(table, reading.na, mark), mark)


def _read_bytes(name: str) -> tuple[bytes, Path | None]:
    """The content, and the path if it can be read a second time."""
    path = Path(name)
    try:
        if name == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise InputError(
                    "Nothing is piped to standard input. Pipe a table, or name a file."
                )
            return _read_within_limit(sys.stdin.buffer.read), None
        path = path.expanduser() if name.startswith("~/") else path
        if path.is_file():
            limits.check_bytes(path.stat().st_size)
            return path.read_bytes(), path.resolve()
        with path.open("rb") as stream:
            return _read_within_limit(stream.read), None
    except FileNotFoundError as error:
        raise InputError("There is no such file. Check its name and folder.") from error
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}. Name a readable file.") from error


def _read_within_limit(read: Callable[[int], bytes]) -> bytes:
    content = io.BytesIO()
    while chunk := read(2**22):
        content.write(chunk)
        limits.check_bytes(content.tell())
    return content.getvalue()


def _unpack(raw: bytes) -> bytes:
    try:
        # Measure first, keeping nothing: the size that a gzip file states wraps at 4 GiB.
        with gzip.open(io.BytesIO(raw)) as stream:
            limits.check_bytes(stream.seek(limits.MAX_BYTES + 1))
        return gzip.decompress(raw)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"The gzip file is damaged ({error}). Pack it again.") from error


def _read_table(
    raw: bytes, path: Path | None, reading: Reading, keep_text: Callable[[str], bool]
) -> Table:
    if raw.startswith(_WORKBOOKS):
        from treestab.data.workbook import read_workbook

        return read_workbook(raw, reading.sheet)
    if raw.startswith(_PARQUET) and b"\0" in raw:
        return read_frame(_read_parquet(raw))
    data, unchanged = _to_utf8(raw, reading.encoding)
    return read_delimited(data, path if unchanged else None, reading, keep_text)


def _to_utf8(raw: bytes, encoding: str | None) -> tuple[bytes, bool]:
    """The text as UTF-8 without a byte-order mark, and whether it was UTF-8 already."""
    if encoding:
        try:
            return raw.decode(encoding).removeprefix("\ufeff").encode(), False
        except LookupError as error:
            raise InputError(f"--encoding {quote(encoding)} is unknown. Try cp1250.") from error
        except UnicodeError as error:
            raise InputError(f"It is not {encoding} text. Try another --encoding.") from error
    # With no samples taken, the first encoding that decodes every byte wins. Judging samples
    # for likeness to prose misreads tables of symbols and short codes.
    match = from_bytes(
        raw, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(
            "It is not a workbook, nor text in UTF-8, UTF-16 or cp1252. "
            "Save it as CSV, or name its encoding with --encoding, such as cp1250 or utf-16-le."
        )
    if match.encoding == "utf_8":
        return raw.removeprefix("\ufeff".encode()), True
    return str(match).encode(), False


def _read_parquet(raw: bytes) -> pd.DataFrame:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError as error:
        raise InputError(
            "Reading Parquet needs the `parquet` extra: pip install pyarrow"
        ) from error
    try:
        file = parquet.ParquetFile(io.BytesIO(raw))
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        limits.check_bytes(sum(group.total_byte_size for group in groups))
        # Whole numbers with gaps would otherwise be rounded to doubles unseen.
        frame: pd.DataFrame = file.read().to_pandas(integer_object_nulls=True)
    except InputError:
        raise
    except (ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise InputError("The Parquet file is damaged. Export it again.") from error
    return frame

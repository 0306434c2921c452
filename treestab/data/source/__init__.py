"""Open a path, standard input or a frame as a Table. Its content gives the format."""

import gzip
import hashlib
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

from treestab.data.cells import Cells
from treestab.data.dataset import Origin
from treestab.data.source.delimited import read_delimited
from treestab.data.source.frames import Joined, as_frame, read_frame, read_parquet
from treestab.data.table import Table, check_limit
from treestab.errors import InputError
from treestab.options.reading import Reading
lazy from treestab.data.source.workbook import read_workbook


class Shaped(Protocol):
    """A pandas or polars frame, an Arrow table, or an array of rows and columns."""

    @property
    def shape(self) -> tuple[int, ...]: ...


type Source = str | os.PathLike[str] | Shaped | Joined

_OTHER_FORMATS = {
    "an ARFF": rb"(?i)(?:[ \t]*(?:%.*)?\r?\n)*@relation\s",
    "a Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0",
    "a SAS": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB",
    "an SPSS": rb"\$FL[23]@",
    "an R data": rb"RD[AX][23]\n|X\n\0\0\0",
    "a JSON": rb'\s*\{\s*"[^"\n]*"\s*:',
    "a Feather": rb"ARROW1\0",
}


def source_name(source: Source) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "DataFrame"


def open_source(source: Source, reading: Reading) -> Table:
    name = source_name(source)
    if (frame := as_frame(source)) is not None:
        table, joined = read_frame(frame), source.roles if isinstance(source, Joined) else {}
        return replace(table, origin=Origin(name, partial(_digest, table.columns)), joined=joined)
    raw = _read_bytes(name)
    with ThreadPoolExecutor(1) as pool:  # hashing releases the GIL
        digest = pool.submit(hashlib.sha256, raw)
        if raw.startswith(b"\x1f\x8b"):
            table = replace(_read_table(_unpack(raw), reading), is_text_file=False)
        else:
            table = _read_table(raw, reading)
    origin = replace(table.origin, name=name, digest=digest.result().hexdigest())
    return replace(table, origin=origin)


def _digest(columns: Mapping[str, Cells]) -> str:
    digest = hashlib.sha256()
    for name, cells in columns.items():
        levels, values = (
            ((), cells.values) if cells.values is not None else (cells.levels, cells.text.values)
        )
        digest.update(repr((name, levels)).encode() + values.tobytes())
    return digest.hexdigest()


def _read_bytes(name: str) -> bytes:
    if name == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("Nothing is piped to standard input. Pipe a table, or name a file.")
    path = Path(name).expanduser() if name.startswith("~/") else Path(name)
    try:
        if name == "-":
            return _read_within_limit(sys.stdin.buffer.read)
        check_limit("bytes", path.stat().st_size)
        with path.open("rb") as stream:
            return stream.read() if path.is_file() else _read_within_limit(stream.read)
    except FileNotFoundError as error:
        raise InputError("There is no such file. Check its name and folder.") from error
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}. Name a readable file.") from error


def _read_within_limit(read: Callable[[int], bytes]) -> bytes:
    content = io.BytesIO()
    while content.write(read(2**22)):
        check_limit("bytes", content.tell())
    return content.getvalue()


def _unpack(raw: bytes) -> bytes:
    try:
        return _read_within_limit(gzip.open(io.BytesIO(raw)).read)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"The gzip file is damaged ({error}). Pack it again.") from error


def _read_table(raw: bytes, reading: Reading) -> Table:
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(raw, reading)
    if raw.startswith(b"PAR1") and b"\0" in raw:
        return read_parquet(raw)
    for kind, start in _OTHER_FORMATS.items():
        if re.match(start, raw[: 2**16]):
            raise InputError(f"It is {kind} file, which treestab does not read. Export it as CSV.")
    return read_delimited(raw, reading)

"""Telling what a file holds, and writing one so that a failure leaves what was there."""

import os
import re
import shutil
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from treestab.errors import InputError

TREE_FORMAT = "treestab-tree"
_JSON_OBJECT = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"[^"]*"\s*:')


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    """Replace a file in one step. A stream, such as /dev/stdout, is added to instead."""
    try:
        if (stream := _open_stream(path)) is None:
            _replace(Path(os.path.realpath(path)), chunks)
            return
        with suppress(BrokenPipeError), stream:  # the reader has what it wanted
            stream.writelines(chunks)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def _open_stream(path: Path) -> BinaryIO | None:
    """None for an ordinary file, unless the shell has opened that file for us."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    for ours in filter(None, (sys.__stdout__, sys.__stderr__)):
        if os.path.samestat(status, os.fstat(ours.fileno())):
            return os.fdopen(os.dup(ours.fileno()), "wb")
    is_descriptor = os.path.realpath(path.parent) == os.path.realpath("/dev/fd")
    return path.open("ab") if is_descriptor or not stat.S_ISREG(status.st_mode) else None


def _replace(target: Path, chunks: Iterable[bytes]) -> None:
    draft = target.with_name(f".treestab-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.writelines(chunks)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def start_of(path: Path) -> bytes:
    """Enough of a file to tell its kind. A stream, or a file that cannot be read, gives nothing."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(200)
    return b""


def holds_a_tree(path: Path) -> bool:
    return bool(re.search(rf'"format"\s*:\s*"{TREE_FORMAT}"'.encode(), start_of(path)))


def is_tree_file(source: object) -> bool:
    """By its ending, so that a damaged one is not read as a table, or else by how it starts."""
    if not isinstance(source, str | os.PathLike):
        return False
    path = Path(source)
    return path.suffix.lower() == ".json" or bool(_JSON_OBJECT.match(start_of(path)))


def refuse_to_overwrite(outputs: Iterable[object], inputs: Iterable[object]) -> None:
    """No output may be an input, or another output. Anything that is not a path is passed over."""

    def paths(things: Iterable[object]) -> list[Path]:
        return [
            Path(thing) for thing in things if isinstance(thing, str | os.PathLike) and thing != "-"
        ]

    taken = paths(inputs)
    for output in paths(outputs):
        for other in taken:
            if _are_one_file(output, other):
                raise InputError(f"Writing to {output} would destroy {other}. Choose another name.")
        taken.append(output)


def _are_one_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other) and one.is_file()
    except OSError:  # one of them is yet to be written, or cannot be
        return os.path.realpath(one) == os.path.realpath(other)

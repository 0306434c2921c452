"""Writing files so that a failure leaves what was there."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from treestab.errors import InputError


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout or a named pipe
            with path.open("wb") as stream:
                stream.writelines(chunks)
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            with draft.open("xb") as stream:
                stream.writelines(chunks)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def refuse_to_overwrite(outputs: Iterable[object], inputs: Iterable[object]) -> None:
    """No output may be an input, or another output. Anything that is not a path is passed over."""

    def paths(things: Iterable[object]) -> list[Path]:
        return [
            Path(thing) for thing in things if isinstance(thing, str | os.PathLike) and thing != "-"
        ]

    taken = paths(inputs)
    for output in paths(outputs):
        for other in taken:
            both_exist = output.is_file() and other.is_file()
            if output.samefile(other) if both_exist else output.resolve() == other.resolve():
                raise InputError(f"Writing to {output} would destroy {other}. Choose another name.")
        taken.append(output)

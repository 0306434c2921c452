"""What `fit` remembers for `perturb`: a file's name and its options, never its rows."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from treestab.cli.options import DATA
from treestab.errors import InputError
from treestab.files import write_atomically

FOLDER = Path(".treestab")
LAST_FIT = FOLDER / "last-fit.json"
FALLBACK = "data.csv"
VERSION = 1


def remember(data: str, options: Mapping[str, Any]) -> bool:
    """Whether it could be written."""
    text = json.dumps({"version": VERSION, "data": data, "options": dict(options)}, indent=2)
    try:
        FOLDER.mkdir(exist_ok=True)
        for path, content in ((FOLDER / ".gitignore", "*"), (LAST_FIT, text)):
            # A checkout could hold links here, which must not lead the write elsewhere.
            if FOLDER.is_symlink() or path.is_symlink():
                return False
            write_atomically(path, [content.encode(), b"\n"])
    except OSError, InputError:
        return False
    return True


def recall() -> tuple[str, dict[str, Any], str]:
    """The data, its options, and a sentence that says where they came from."""
    if not LAST_FIT.is_file():
        if not Path(FALLBACK).exists():
            raise InputError(f"There is no earlier fit here and no {FALLBACK}. Name the data file.")
        return FALLBACK, {}, f"Using ./{FALLBACK}, since there is no earlier fit here."
    try:
        stored = json.loads(LAST_FIT.read_bytes())
        if stored["version"] != VERSION:
            raise ValueError(stored["version"])
        data, given = stored["data"], dict(stored["options"])
        if not isinstance(data, str) or "\0" in data:
            raise ValueError(data)
        options = {
            each.name: each.from_stored(given[each.name], each.name)
            for each in DATA
            if each.name in given
        }
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        reason = f" ({str(error).rstrip('.')})" if isinstance(error, InputError) else ""
        raise InputError(
            f"Cannot read {LAST_FIT}{reason}. Run `treestab fit` again, or name the data file."
        ) from error
    if data == "-":
        raise InputError(
            "The last fit here read standard input. Name the data file, or - to read it again."
        )
    return data, options, f"Using the file and options of the last fit here ({data})."

"""What `fit` remembers for `perturb`: a file's name and its options, never its rows."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from treestab.errors import InputError
from treestab.files import write_atomically

FOLDER = Path(".treestab")
LAST_FIT = FOLDER / "last-fit.json"
FALLBACK = "data.csv"
VERSION = 1
ROLES = ("target", "features", "ignore", "id", "weight", "exposure")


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
    except (OSError, InputError):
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
        data, options = str(stored["data"]), dict(stored["options"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"Cannot read {LAST_FIT}. Run `treestab fit` again, or name the data file."
        ) from error
    if data == "-":
        raise InputError(
            "The last fit here read standard input. Name the data file, or - to read it again."
        )
    return data, options, f"Using the file and options of the last fit here ({data})."


def giving_way(remembered: dict[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Remembered options, less whatever those given now contradict."""
    kept = dict(remembered)
    for one, other in (("cp", "ccp_alpha"), ("ccp_alpha", "cp")):
        if one in given:
            kept.pop(other, None)

    def names(value: Any) -> list[str]:
        listed = [value] if isinstance(value, str) else value
        return [name for text in listed for name in text.split(",")]

    recast = {name.casefold() for role in ROLES for name in names(given.get(role, ()))}
    for role in ("features", "ignore"):
        if recast & {name.casefold() for name in names(kept.get(role, ()))}:
            kept[role] = [name for name in names(kept[role]) if name.casefold() not in recast]
    return kept

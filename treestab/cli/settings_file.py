"""Finding `treestab.toml`, or `[tool.treestab]` in `pyproject.toml`."""

import os
import tomllib
from pathlib import Path
from typing import Any

from treestab.errors import InputError

OWN, PYPROJECT = "treestab.toml", "pyproject.toml"
Table = dict[str, Any]


def find_table(chosen: str | None) -> tuple[Path, Table] | None:
    """The chosen file, or else the nearest: here or above, up to the top of the repository."""
    if chosen is not None:
        if (table := _table(Path(chosen))) is None:
            raise InputError(f"{chosen} has no [tool.treestab] table.")
        return Path(chosen), table
    for folder in (Path.cwd(), *Path.cwd().parents):
        for path in (folder / OWN, folder / PYPROJECT):
            if path.is_file() and (table := _table(path)) is not None:
                return path, table
        if (folder / ".git").exists():
            break
    return None


def _table(path: Path) -> Table | None:
    shown = os.path.relpath(path.absolute())
    try:
        content = path.read_bytes()
        if path.name == PYPROJECT and b"treestab" not in content:
            return None  # whatever is wrong with it is another program's business
        document = tomllib.loads(content.decode("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"Cannot read the settings in {shown}: {reason}.") from error

    tool = document.get("tool")
    if not isinstance(tool, dict) or "treestab" not in tool:
        return None if path.name == PYPROJECT else document
    if not isinstance(tool["treestab"], dict):
        raise InputError(f"{shown}: tool.treestab must be a table, headed [tool.treestab].")
    if path.name == OWN and (strays := document.keys() - {"tool"}):
        raise InputError(f"{shown}: {min(strays)!r} is outside [tool.treestab]. Move it there.")
    return dict(tool["treestab"])

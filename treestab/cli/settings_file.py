"""Finding `treestab.toml`, or `[tool.treestab]` in `pyproject.toml`."""

import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from treestab.errors import InputError

OWN, PYPROJECT = "treestab.toml", "pyproject.toml"
Table = dict[str, Any]


def find_table(chosen: str | None, only_key: str | None = None) -> tuple[Path, Table] | None:
    """The chosen file, or else the nearest: here or above, up to the top of the repository.

    With `only_key`, a file that is not valid TOML gives what can still be read of that key.
    """
    if chosen is not None:
        if (table := _table(Path(chosen), only_key)) is None:
            raise InputError(f"{chosen} has no [tool.treestab] table.")
        return Path(chosen), table
    for folder in (Path.cwd(), *Path.cwd().parents):
        for path in (folder / OWN, folder / PYPROJECT):
            if path.is_file() and (table := _table(path, only_key)) is not None:
                return path, table
        if (folder / ".git").exists():
            break
    return None


def _table(path: Path, only_key: str | None) -> Table | None:
    shown = os.path.relpath(path.absolute())
    try:
        content = path.read_bytes()
        if path.name == PYPROJECT and b"treestab" not in content:
            return None  # whatever is wrong with it is another program's business
        document = (
            _salvaged(content, only_key) if only_key else tomllib.loads(content.decode("utf-8-sig"))
        )
    except (OSError, ValueError, RecursionError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"Cannot read the settings in {shown}: {reason}.") from error

    tool = document.get("tool")
    if not isinstance(tool, dict) or "treestab" not in tool:
        return None if path.name == PYPROJECT else document
    if not isinstance(tool["treestab"], dict):
        raise InputError(f"{shown}: tool.treestab must be a table, headed [tool.treestab].")
    if path.name == OWN and not only_key and (strays := document.keys() - {"tool"}):
        raise InputError(f"{shown}: {min(strays)!r} is outside [tool.treestab]. Move it there.")
    return dict(tool["treestab"])


def _salvaged(content: bytes, key: str) -> Table:
    text = content.decode("utf-8-sig", "replace")
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(text)
    kept: list[str] = []
    for line in text.splitlines():
        if re.match(rf"\s*(\[|([\w.]+\.)?{key}\s*=)", line):
            with suppress(tomllib.TOMLDecodeError):
                tomllib.loads("\n".join([*kept, line]))
                kept.append(line)
    return tomllib.loads("\n".join(kept))


def is_about() -> bool:
    """Whether a run here would find a settings file, sound or not."""
    try:
        return find_table(None) is not None
    except InputError:
        return True


def beside(settings: Path, name: str, is_written: bool, where: str) -> str:
    """A path from the file's folder. Running in a stranger's checkout must not write outside it."""
    folder = Path(os.path.realpath(settings.parent))
    target = Path(os.path.realpath(folder / name))
    bounds = (folder, Path.cwd())
    if is_written and (".git" in target.parts or not any(map(target.is_relative_to, bounds))):
        raise InputError(f"{where} leads out of the project. Give it on the command line.")
    return os.path.relpath(target)

"""Settings from `treestab.toml`, or from `[tool.treestab]` in `pyproject.toml`."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from treestab.errors import InputError, suggest
from treestab.options.gates import JUDGED_BY, MAX_SHIFT

# A check that rewrote its own baseline could never fail, and an edit is no setting.
ONLY_AS_FLAGS = ("update_baseline", "config", "no_config", "row", "set", "add", "omit", "help")
PATHS = ("baseline", "junit", "output", "at")


@dataclass(frozen=True)
class Settings:
    path: str | None = None
    values: dict[str, Any] = field(default_factory=dict)
    shared: frozenset[str] = frozenset()  # the names that did not come from the command's table


def read_settings(context: click.Context, chosen: str | None) -> Settings:
    """The settings for the context's command, checked and converted as its flags would be."""
    path, table = (Path(chosen), _table(Path(chosen))) if chosen else _nearest()
    if table is None and chosen:
        raise InputError(f"{chosen} has no [tool.treestab] table.")
    if path is None or table is None:
        return Settings()
    shown, group = os.path.relpath(path), context.find_root().command
    assert isinstance(group, click.Group)
    options = {name: _options(command) for name, command in group.commands.items()}
    everyones = {name: option for each in options.values() for name, option in each.items()}

    def converted(
        entries: Mapping[str, Any], known: dict[str, click.Option], where: str
    ) -> dict[str, Any]:
        values = {}
        for key, value in entries.items():
            if (name := key.replace("-", "_")) in ONLY_AS_FLAGS:
                raise InputError(f"{where}: {key!r} can only be given on the command line.")
            if name not in known:
                choices = [*(name.replace("_", "-") for name in known), *options]
                raise InputError(f"{where}: there is no setting {key!r}. {suggest(key, choices)}")
            values[name] = _convert(context, known[name], value, f"{where}: {key}")
            if name in PATHS:
                values[name] = os.path.relpath(path.parent / values[name])
        return values

    tables = {
        name: entries
        for name, entries in table.items()
        if name in options and isinstance(entries, dict)
    }
    common = converted(
        {key: value for key, value in table.items() if key not in tables}, everyones, shown
    )
    own = {
        name: converted(entries, options[name], f"{shown} [{name}]")
        for name, entries in tables.items()
    }
    command = context.command.name or ""
    common = _judgeable(
        command, {name: value for name, value in common.items() if name in options[command]}
    )
    return Settings(
        shown, common | own.get(command, {}), frozenset(common.keys() - own.get(command, {}).keys())
    )


def _options(command: click.Command) -> dict[str, click.Option]:
    return {
        param.name: param
        for param in command.params
        if isinstance(param, click.Option) and param.name
    }


def _nearest() -> tuple[Path | None, dict[str, Any] | None]:
    """Look here and in each folder above, up to the top of the repository."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        for path in (folder / "treestab.toml", folder / "pyproject.toml"):
            if path.is_file() and (table := _table(path)) is not None:
                return path, table
        if (folder / ".git").exists():
            break
    return None, None


def _table(path: Path) -> dict[str, Any] | None:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise InputError(
            f"Cannot read the settings in {os.path.relpath(path)}: {reason}."
        ) from error
    tool = document.get("tool")
    if isinstance(tool, dict) and isinstance(tool.get("treestab"), dict):
        return dict(tool["treestab"])
    return None if path.name == "pyproject.toml" else document


def _convert(context: click.Context, option: click.Option, value: Any, where: str) -> Any:
    values = value if isinstance(value, list) and option.multiple else [value]
    if any(
        isinstance(each, list | dict) or isinstance(each, bool) != option.is_flag for each in values
    ):
        raise InputError(f"{where} cannot be {value!r}.")
    try:
        # As text, or an integer option would quietly take 2.7 for 2.
        converted = tuple(option.type.convert(str(each), option, context) for each in values)
    except click.BadParameter as error:
        raise InputError(f"{where}: {error.message}") from error
    return converted if option.multiple else converted[0]


def _judgeable(command: str, shared: dict[str, Any]) -> dict[str, Any]:
    """Shared settings less the gates that this command cannot judge."""
    rules = JUDGED_BY.get(command, ())
    kept = shared | {"fail_on": tuple(rule for rule in shared.get("fail_on", ()) if rule in rules)}
    unusable = [] if MAX_SHIFT in rules else ["max_shift"]
    unusable += [] if rules else ["baseline", "junit", "levels"]
    return {name: value for name, value in kept.items() if name not in unusable and value != ()}

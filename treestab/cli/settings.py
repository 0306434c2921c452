"""A command's settings, checked and converted as its flags would be."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from treestab.cli.options import DATA, Listed, Option
from treestab.cli.settings_file import Table, find_table
from treestab.errors import InputError, suggest
from treestab.options.gates import JUDGED_BY, MAX_SHIFT

Options = dict[str, Option]


@dataclass(frozen=True)
class Settings:
    path: str | None = None
    values: Table = field(default_factory=dict)
    skipped: tuple[str, ...] = ()  # shared gates that the command cannot judge


def read_settings(context: click.Context, chosen: str | None, has_tree_file: bool) -> Settings:
    """The whole file is checked, whichever command runs."""
    if (found := find_table(chosen)) is None:
        return Settings()
    path, table = found
    shown, group = os.path.relpath(path), context.find_root().command
    assert isinstance(group, click.Group)
    options = {name: _options(command) for name, command in group.commands.items()}
    command = context.command.name or ""
    everyones = {name: option for each in options.values() for name, option in each.items()}
    everyones |= options[command] | {option.name: option for option in DATA}

    def converted(entries: Table, known: Options, where: str) -> Table:
        values: Table = {}
        for key, value in entries.items():
            if (name := key.replace("-", "_")) not in known:
                keys = [
                    each.replace("_", "-")
                    for each in known
                    if not known[each].declaration.only_flag
                ]
                choices = options if isinstance(value, dict) else keys
                raise InputError(f"{where}: there is no setting {key!r}. {suggest(key, choices)}")
            if known[name].declaration.only_flag or name == "scheduler":
                raise InputError(f"{where}: {key!r} can only be given on the command line.")
            if name in values:
                raise InputError(f"{where}: {key!r} is given twice, with - and with _.")
            values[name] = _convert(context, known[name], value, f"{where}: {key}")
            if known[name].metavar == "FILE" and value != "-":
                values[name] = _beside(
                    path, value, known[name].declaration.writes, f"{where}: {key}"
                )
        return values

    own = {}
    for name in options.keys() & table.keys():
        if not isinstance(table[name], dict):
            raise InputError(f"{shown}: {name!r} is a command, so it must be a table of settings.")
        own[name] = converted(table[name], options[name], f"{shown} [{name}]")
    shared = converted({key: table[key] for key in table if key not in own}, everyones, shown)
    if "output" in shared:
        raise InputError(
            f"{shown}: every command would overwrite the same output. Move it to one command's "
            "table."
        )
    taken = options[command].keys() - {option.name for option in DATA if has_tree_file}
    shared = {name: value for name, value in shared.items() if name in taken}
    usable, skipped = _judgeable(command, shared)
    return Settings(shown, usable | own.get(command, {}), skipped)


def _options(command: click.Command) -> Options:
    return {param.name: param for param in command.params if isinstance(param, Option)}


def _convert(context: click.Context, option: click.Option, value: Any, where: str) -> Any:
    if isinstance(option.type, Listed) and isinstance(value, list):
        value = ",".join(map(str, value))
    values = value if isinstance(value, list) and option.multiple else [value]
    for each in values:
        if option.is_flag and not isinstance(each, bool):
            raise InputError(f"{where} must be true or false, not {value!r}.")
        if isinstance(each, list | dict | bool) and not option.is_flag:
            wanted = "text or a list of text" if option.multiple else "one number or one text"
            raise InputError(f"{where} must be {wanted}, not {value!r}.")
        if option.metavar == "FILE" and not (each and isinstance(each, str) and "\0" not in each):
            raise InputError(f"{where} must be the name of a file, not {value!r}.")
    try:
        # As text, or an integer option would quietly take 2.7 for 2.
        converted = tuple(option.type.convert(str(each), option, context) for each in values)
    except click.BadParameter as error:
        raise InputError(f"{where}: {error.message}") from error
    return converted if option.multiple else converted[0]


def _beside(settings: Path, name: str, is_written: bool, where: str) -> str:
    """A path from the file's folder. Running in a stranger's checkout must not write outside it."""
    folder = Path(os.path.realpath(settings.parent))
    target = Path(os.path.realpath(folder / name))
    bounds = (folder, Path.cwd())
    if is_written and (".git" in target.parts or not any(map(target.is_relative_to, bounds))):
        raise InputError(f"{where} leads out of the project. Give it on the command line.")
    return os.path.relpath(target)


def _judgeable(command: str, shared: Table) -> tuple[Table, tuple[str, ...]]:
    """Shared settings less the gates that this command cannot judge, and those gates."""
    if (rules := JUDGED_BY.get(command)) is None:
        gating = ("fail_on", "max_shift", "levels", "baseline", "junit")
        return {name: value for name, value in shared.items() if name not in gating}, ()
    usable, asked = dict(shared), shared.get("fail_on", ())
    usable["fail_on"] = tuple(rule for rule in asked if rule in rules)
    skipped = [rule for rule in asked if rule not in rules]
    if MAX_SHIFT not in rules and usable.pop("max_shift", None) is not None:
        skipped.append(MAX_SHIFT)
    return usable, tuple(skipped)

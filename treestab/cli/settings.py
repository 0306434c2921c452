"""A settings file, checked and converted as flags would be."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import click

from treestab.cli.options import DATA, Option, Values
from treestab.cli.precedence import overlay
from treestab.cli.settings_file import Table, beside, find_table
from treestab.errors import InputError, suggest
from treestab.options.gates import JUDGED_BY, MAX_SHIFT, MIN_SURVIVAL, judges

Options = Mapping[str, Option]  # by name


@dataclass(frozen=True)
class Settings:
    path: str | None = None
    options: Mapping[str, Options] = field(default_factory=dict)  # those that each command takes
    shared: Values = field(default_factory=dict)
    tables: Mapping[str, Values] = field(default_factory=dict)  # each command's own

    def of(self, command: str, has_tree_file: bool) -> Values:
        """The command's own table, over the shared keys that it has a use for."""
        options = self.options.get(command, {})
        settled = {option.name for option in DATA} if has_tree_file else set()
        shared = {
            name: value
            for name, value in self.shared.items()
            if name in options and name not in settled and judges(command, name)
        }
        if "fail_on" in shared:
            shared["fail_on"] = tuple(
                each for each in shared["fail_on"] if each in JUDGED_BY[command]
            )
        return overlay(shared, self.tables.get(command, {}), options)

    def gates_skipped_by(self, command: str) -> list[str]:
        """The shared gates that a command with other gates cannot judge."""
        limits = [
            rule for rule in (MAX_SHIFT, MIN_SURVIVAL) if rule.replace("-", "_") in self.shared
        ]
        asked = [*self.shared.get("fail_on", ()), *limits]
        return [rule for rule in asked if rule not in JUDGED_BY.get(command, asked)]

    def files_read(self) -> list[str]:
        """This file, and those that it has any command read, such as a baseline."""
        inputs = {name for each in self.options.values() for name in each if each[name].reads}
        tables = (self.shared, *self.tables.values())
        named = [table[name] for table in tables for name in inputs & table.keys()]
        return [self.path, *named] if self.path else []


def read_settings(context: click.Context, chosen: str | None) -> Settings:
    """The whole file is checked, whichever command runs."""
    if (found := find_table(chosen)) is None:
        return Settings()
    path, table = found
    shown, group = os.path.relpath(path), context.find_root().command
    assert isinstance(group, click.Group)
    options = {name: _options(command) for name, command in group.commands.items()}

    tables = {}
    for name in sorted(options.keys() & table.keys()):
        if not isinstance(table[name], dict):
            raise InputError(f"{shown}: {name!r} is a command, so it must be a table of settings.")
        tables[name] = _converted(table[name], options[name], path, f"{shown} [{name}]")
    entries = {key: value for key, value in table.items() if key not in tables}
    for key, value in entries.items():
        if isinstance(value, dict) and not any(key in each for each in options.values()):
            raise InputError(f"{shown}: there is no command {key!r}. {suggest(key, options)}")
    if "output" in entries:
        raise InputError(
            f"{shown}: every command would overwrite the same output. Move it to one command's "
            "table."
        )
    # Where commands take an option differently, this command's way counts, but lists are `tune`'s.
    everyones = {name: option for each in options.values() for name, option in each.items()}
    everyones |= options[context.command.name or ""] | {option.name: option for option in DATA}
    return Settings(shown, options, _converted(entries, everyones, path, shown), tables)


def _options(command: click.Command) -> dict[str, Option]:
    return {param.name: param for param in command.params if isinstance(param, Option)}


def _converted(entries: Table, known: Options, path: Path, where: str) -> Values:
    values: Values = {}
    for key, value in entries.items():
        if (name := key.replace("-", "_")) not in known:
            allowed = [each for each in known if not known[each].declaration.only_flag]
            hint = suggest(key, [each.replace("_", "-") for each in allowed])
            raise InputError(f"{where}: there is no setting {key!r}. {hint}")
        option = known[name]
        if option.declaration.only_flag:
            raise InputError(f"{where}: {key!r} can only be given on the command line.")
        if name in values:
            raise InputError(f"{where}: {key!r} is given twice, with - and with _.")
        values[name] = option.from_stored(value, f"{where}: {key}")
        if option.declaration.value == "FILE" and value != "-":
            values[name] = beside(path, value, option.declaration.writes, f"{where}: {key}")
    return values

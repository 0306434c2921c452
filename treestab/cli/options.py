"""The options that commands share, in the groups in which `--help` lists them.

No option has a default here: what is not given is left to the library, or to a preset.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import click

from treestab.errors import InputError
from treestab.options import running
from treestab.options.declare import Declaration, declarations, flag
from treestab.options.gates import Gates, fail_on_of, judges
from treestab.options.model import Model
from treestab.options.reading import Reading
from treestab.options.running import Printing

Values = dict[str, Any]  # options by name, as the library takes them
FILE = click.Path(readable=False)  # for shell completion; the reader words the errors


class Listed(click.ParamType[Any]):
    """Values with commas between them, as a tuple."""

    name = "list"

    def __init__(self, each: click.ParamType[Any]) -> None:
        self.each = each

    def convert(
        self, value: str, param: click.Parameter | None, context: click.Context | None
    ) -> tuple[Any, ...]:
        return tuple(self.each.convert(part.strip(), param, context) for part in value.split(","))


class Option(click.Option):
    """A declared option, as click takes it."""

    name: str

    def __init__(
        self, kind: type, name: str, declaration: Declaration, is_list: bool = False
    ) -> None:
        self.kind, self.declaration = kind, declaration  # `kind` is the dataclass that declares it
        settings: dict[str, Any] = {}
        match declaration.value:
            case None:
                settings = {"is_flag": True}
            case tuple(choices):
                settings = {"type": click.Choice(choices)}
            case str(placeholder):
                settings = {"type": FILE if placeholder == "FILE" else str, "metavar": placeholder}
            case number:
                settings = {"type": number, "metavar": "N" if number is int else "X"}
        super().__init__(
            [*filter(None, [declaration.short]), flag(name)],
            default=None,
            multiple=declaration.repeatable,
            help=declaration.full_help + " Repeatable." * declaration.repeatable,
            **settings,
        )
        if is_list:
            self.type, self.metavar = Listed(self.type), f"{self.metavar or 'A'},..."

    @property
    def reads(self) -> bool:
        """Whether it names an input file."""
        return self.declaration.value == "FILE" and not self.declaration.writes

    def from_stored(self, value: Any, where: str) -> Any:
        """A value out of TOML or JSON, checked and converted as the flag's text would be."""
        if isinstance(self.type, Listed) and isinstance(value, list):
            value = ",".join(map(str, value))
        values = value if isinstance(value, list) and self.multiple else [value]
        for each in values:
            if self.is_flag and not isinstance(each, bool):
                raise InputError(f"{where} must be true or false, not {value!r}.")
            if isinstance(each, list | dict | bool | None) and not self.is_flag:
                wanted = "text or a list of text" if self.multiple else "one number or one text"
                raise InputError(f"{where} must be {wanted}, not {value!r}.")
            if self.metavar == "FILE" and not (each and isinstance(each, str) and "\0" not in each):
                raise InputError(f"{where} must be the name of a file, not {value!r}.")
        try:
            # As text, or an integer option would quietly take 2.7 for 2.
            converted = tuple(self.type.convert(str(each), self, None) for each in values)
        except click.BadParameter as error:
            raise InputError(f"{where}: {error.message}") from error
        return converted if self.multiple else converted[0]


def declared(kind: type, *only: str, lists: Collection[str] = ()) -> list[Option]:
    """The options that a dataclass in `treestab.options` declares, or only those named.

    Those in `lists` take several values, with commas between them.
    """
    return [
        Option(kind, name, declaration, name in lists)
        for name, declaration in declarations(kind)
        if name in only or not only
    ]


DATA = [*declared(Reading), *declared(Model)]
BESIDE_A_TREE = declared(Reading, *running.BESIDE_A_TREE)


def gates(command: str) -> list[Option]:
    """Every command takes them all, so that a misplaced gate gets a clear message."""
    options = [*declared(Gates), *declared(Printing, "junit")]
    for option in options:
        option.hidden = not judges(command, option.name)
        if option.name == "fail_on":
            rules = ", ".join(fail_on_of(command))
            option.metavar, option.help = "RULE", f"Exit 1 on: {rules}. Repeatable."
    return options


def printing(more_formats: tuple[str, ...]) -> list[Option]:
    (format,) = (each.declaration for each in declared(Printing, "format"))
    assert isinstance(format.value, tuple)
    format = replace(format, value=(*format.value, *more_formats))
    return [Option(Printing, "format", format), *declared(Printing, "output", "full")]

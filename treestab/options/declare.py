"""Declaring an option once, for the library, the command line and the settings."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, SupportsFloat, SupportsIndex

from treestab.errors import InputError, suggest

Value = type | tuple[str, ...] | str | None
# What the library's callers may give for an int and for a float: NumPy's scalars too.
type Whole = SupportsIndex
type Number = SupportsFloat


@dataclass(frozen=True)
class Declaration:
    """`value` is a type, a tuple of choices, a placeholder for text, or None for a switch."""

    value: Value
    help: str
    default: object
    group: str  # its section of `--help`
    repeatable: bool
    short: str | None  # such as "-o"
    only_flag: bool  # a settings file may not give it
    writes: bool  # it names a file that the command writes; any other "FILE" is an input

    @property
    def full_help(self) -> str:
        """The help, with the default if there is one to show."""
        if self.default is None or self.default is False or self.repeatable:
            return self.help
        return f"{self.help} Default: {self.default}."


def option[Default](
    default: Default,
    value: Value,
    help: str,
    *,
    group: str = "Options",
    repeatable: bool = False,
    short: str | None = None,
    only_flag: bool = False,
    writes: bool = False,
) -> Default:
    """A field of a dataclass that is also the option of the same name."""
    declaration = Declaration(value, help, default, group, repeatable, short, only_flag, writes)
    return field(default=default, metadata={"option": declaration})


def declarations(kind: Any) -> Iterator[tuple[str, Declaration]]:
    """The options that a dataclass declares, by name."""
    for each in fields(kind):
        if "option" in each.metadata:
            yield each.name, each.metadata["option"]


def values_of(options: Any) -> dict[str, Any]:
    """What an instance of such a dataclass holds for each option that it declares."""
    return {name: getattr(options, name) for name, _ in declarations(options)}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def check_number(
    name: str,
    value: object,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    whole: bool = False,
    optional: bool = False,
) -> None:
    """Refuse anything but a finite number within the bounds, or None if it is optional."""
    if value is None and optional:
        return
    if isinstance(value, int) and abs(value) >= 2**64:  # JSON could not hold it
        raise InputError(f"{flag(name)} is too large. Give a number below 2**64.")
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if (
        is_number
        and isinstance(value, Real)
        and low <= float(value) <= high
        and math.isfinite(value)
    ):
        return
    wanted = "a whole number" if whole else "a finite number"
    if math.isfinite(low):
        wanted += f" from {low:g} to {high:g}" if math.isfinite(high) else f" of at least {low:g}"
    raise InputError(f"{flag(name)} must be {wanted}, not {value!r}.")


def check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{flag(name)} cannot be {value!r}. {suggest(str(value), choices)}")

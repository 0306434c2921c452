"""The options that commands share, in the groups in which `--help` lists them.

No option has a default here: what is not given is left to the library, or to a preset.
"""

from collections.abc import Callable, Sequence
from typing import Any

import click

from treestab.options.declare import declarations, flag
from treestab.options.gates import FAIL_ON, JUDGED_BY, MAX_SHIFT, MIN_SURVIVAL
from treestab.options.model import Model
from treestab.options.reading import Reading

FORMATS = ("text", "json", "csv", "markdown", "github", "html")
FILE = click.Path(readable=False)  # for shell completion; the reader words the errors


class Option(click.Option):
    def __init__(self, *names: str, group: str = "Options", **settings: Any) -> None:
        super().__init__(names, default=None, **settings)
        self.group = group


def grouped(group: str) -> Callable[..., Option]:
    def option(names: str, value: Any, help: str, **settings: Any) -> Option:
        """`value` is a type, a tuple of choices, or a placeholder for text; None for a switch."""
        if value is None:
            settings["is_flag"] = True
        elif isinstance(value, tuple):
            settings["type"] = click.Choice(value)
        elif isinstance(value, str):
            settings |= {"metavar": value, "type": FILE if value == "FILE" else str}
        else:
            settings |= {"type": value, "metavar": "N" if value is int else "X"}
        return Option(*names.split(), group=group, help=help, **settings)

    return option


own = grouped("Options")
_gate, _output = grouped("Gates"), grouped("Output")


def declared(kind: type, *only: str) -> list[Option]:
    """The options that a dataclass in `treestab.options` declares, or only those named."""
    return [
        grouped(each.group)(
            flag(name),
            each.value,
            each.full_help + " Repeatable." * each.repeatable,
            multiple=each.repeatable,
        )
        for name, each in declarations(kind)
        if name in only or not only
    ]


DATA = [*declared(Reading), *declared(Model)]
RUNNING = [
    _output("--jobs", int, "Threads. Default: one for each core."),
    _output("--config", "FILE", "Read settings from this TOML file."),
    _output("--no-config", None, "Read no settings file."),
]
PRINTING = [
    _output("--format", FORMATS, "Default: text, or what -o's ending suggests."),
    _output("-o --output", "FILE", "Write there, not to standard output."),
    _output("--full", None, "Leave nothing out to keep it short."),
]


def gates(command: str) -> Sequence[Option]:
    """Every command takes them all, so that a misplaced gate gets a clear message."""
    rules = JUDGED_BY.get(command, ())
    named = ", ".join(rule for rule in rules if rule in FAIL_ON)
    options = [
        _gate(
            "--fail-on", FAIL_ON, f"Exit 1 on: {named}. Repeatable.", multiple=True, metavar="RULE"
        ),
        _gate("--levels", int, "Levels of splits that gates look at. Default: 1."),
        _gate(
            "--max-shift",
            "X",
            "Exit 1 if a prediction shifts by more: an amount, or a share such as 5%.",
            hidden=MAX_SHIFT not in rules,
        ),
        _gate(
            "--min-survival",
            float,
            "Exit 1 if a split survives in a smaller share of samples.",
            hidden=MIN_SURVIVAL not in rules,
        ),
        _gate("--baseline", "FILE", "Accept the findings in this file."),
        _gate("--update-baseline", None, "Write today's findings to it."),
        _gate("--junit", "FILE", "Also write a JUnit report."),
    ]
    for option in options:
        option.hidden |= not rules
    return options

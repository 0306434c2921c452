"""The options that commands share, in the groups in which `--help` lists them.

No option has a default here: what is not given is left to the library, or to a preset.
"""

from collections.abc import Callable, Sequence
from typing import Any

import click

from treestab.options.gates import FAIL_ON, JUDGED_BY, MAX_SHIFT
from treestab.options.model import LOSSES, PRESETS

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
_column, _model, _file, _gate, _output = map(
    grouped, ("Columns", "Tree", "Reading", "Gates", "Output")
)

DATA = [
    _column("--target", "COLUMN", "The response. Default: the last column."),
    _column("--features", "A,B", "The predictors. Default: every other column.", multiple=True),
    _column("--ignore", "COLUMN", "Not a predictor. Repeatable.", multiple=True),
    _column("--categorical", "COLUMN", "Treat as categories. Repeatable.", multiple=True),
    _column("--ordered", "COLUMN=A,B", "Levels from lowest to highest. Repeatable.", multiple=True),
    _column("--id", "COLUMN", "Names each row, uniquely."),
    _column("--weight", "COLUMN", "Case weights."),
    _column("--exposure", "COLUMN", "Exposure; implies --loss poisson."),
    _model("--loss", LOSSES, "Default: squared, or gini for a text response."),
    _model("--max-depth", int, "Default: 3; at most 64."),
    _model("--min-split", int, "Fewest rows in a node that splits. Default: 2."),
    _model("--min-leaf", int, "Fewest rows in a leaf. Default: 1."),
    _model("--min-gain", float, "Share of the root's loss to beat. Default: 0.0001."),
    _model("--max-leaves", int, "Grow best first, to this many leaves."),
    _model("--ccp-alpha", float, "Prune as scikit-learn does."),
    _model("--cp", float, "Prune as rpart does."),
    _model("--like", tuple(PRESETS), "That program's defaults; other options win."),
    _file("--sheet", "NAME", "A workbook's sheet, by name or number."),
    _file("--encoding", "NAME", "If not UTF-8, UTF-16 or cp1252."),
    _file("--separator", "CHAR", "If not a comma, semicolon, tab or bar."),
    _file("--decimal", (".", ","), "The decimal mark, where the file leaves it open."),
    _file("--na", "TEXT", "Also means missing. Repeatable.", multiple=True),
    _file("--date-format", "FORMAT", "Such as '%d/%m/%Y'."),
]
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
    named = ", ".join(rule for rule in rules if rule != MAX_SHIFT)
    options = [
        _gate(
            "--fail-on", FAIL_ON, f"Exit 1 on: {named}. Repeatable.", multiple=True, metavar="RULE"
        ),
        _gate("--levels", int, "Levels of splits that gates look at. Default: 1."),
        _gate(
            "--max-shift",
            float,
            "Exit 1 if a prediction shifts by more.",
            hidden=MAX_SHIFT not in rules,
        ),
        _gate("--baseline", "FILE", "Accept the findings in this file."),
        _gate("--update-baseline", None, "Write today's findings to it."),
        _gate("--junit", "FILE", "Also write a JUnit report."),
    ]
    for option in options:
        option.hidden |= not rules
    return options

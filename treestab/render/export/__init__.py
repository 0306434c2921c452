"""Results for programs. The module with a command's name has its `body` and its `table`."""

from importlib import import_module

from treestab.analysis.result import Result
from treestab.render.export.columns import Columns
from treestab.render.export.parts import Json


def body(result: Result) -> Json:
    """The command's own keys of the JSON object."""
    return dict(import_module(f"{__name__}.{result.command}").body(result))


def table(result: Result) -> Columns:
    """What CSV and `to_frame` give: mostly one line for each row."""
    return dict(import_module(f"{__name__}.{result.command}").table(result))

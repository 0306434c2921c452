"""What each command says, in the module that has its name.

Each module has `body(result, full)`, where `full` lifts the limits that keep output short. That of
a command with gates of its own also has `describe(result, finding)` and `replay_of(result,
finding)`.
"""

from collections.abc import Iterator
from importlib import import_module
from types import ModuleType

from treestab.analysis.result import Result
from treestab.render.document import Block


def view_of(result: Result) -> ModuleType:
    return import_module(f"{__name__}.{result.command}")


def body(result: Result, full: bool = False) -> Iterator[Block]:
    """It begins with the verdict."""
    yield from view_of(result).body(result, full)

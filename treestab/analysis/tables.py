"""The tables that the library takes, and what may have to be done to one before it is read."""

import os
from pathlib import Path
from typing import Any, Protocol, cast

from treestab.data.load import Source
from treestab.errors import InputError
from treestab.files import holds_a_tree

type Table = Source | list[Any]  # a list holds a list for each row


class Steps(Protocol):
    """The fitted steps of a scikit-learn Pipeline."""

    @property
    def fingerprint(self) -> str:
        """What a tree file knows the Pipeline by."""

    @property
    def lost(self) -> str | None:
        """Why the Pipeline's own tree cannot be reproduced, if another has to stand in for it."""

    def __call__(self, table: Table) -> Source:
        """The table, with the columns that the Pipeline's tree takes."""


def refuse_a_stand_in(steps: Steps | None) -> None:
    """A stand-in shows how steady such trees are, but must not be shipped for the real one."""
    if steps and steps.lost:
        raise InputError(f"This tree would not predict as the Pipeline does. {steps.lost}")


def is_series(table: Any) -> bool:
    """Of pandas or of polars."""
    return len(getattr(table, "shape", ())) == 1 and hasattr(table, "to_frame")


def as_source(table: Table, steps: Steps | None = None) -> Source:
    """What the reader takes: the table after any steps, with a Series as a frame of one column."""
    if isinstance(table, str | os.PathLike) and holds_a_tree(Path(table)):
        raise InputError(
            f"{table} is a saved tree, where a table is needed. Give the data that it was fitted "
            "to. Only `update` and `predict` take a tree, as their first argument."
        )
    if steps:
        return steps(table)
    given: Any = table
    if is_series(given):
        return cast(Source, given.to_frame("x0" if given.name in (None, "") else given.name))
    return cast(Source, given)

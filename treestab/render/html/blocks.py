"""What only a page can show."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from treestab.render.document import Block, Command, Grid
from treestab.render.views.report import Answer


@dataclass(frozen=True)
class Cards:
    answers: Sequence[Answer]


@dataclass(frozen=True)
class Steps:
    """A numbered list."""

    commands: Sequence[Command]


@dataclass(frozen=True)
class DrawnGrid:
    """A table with one more column, which holds a drawing for each row under a shared scale."""

    grid: Grid
    scale: Markup
    drawings: Sequence[Markup]
    key: str  # how to read them
    order: Sequence[int] = ()  # of the rows, if not the grid's own


PageBlock = Block | Cards | Steps | DrawnGrid

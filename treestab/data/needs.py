"""What the model needs of a table, so that the reader need not know the losses."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Needs:
    response: Literal["numbers", "classes"] | None = None  # None lets the column decide
    loss: str = ""  # the name of the loss that asks for it, for messages only
    like: str | None = None  # the program whose tree is to be reproduced


ANYTHING = Needs()

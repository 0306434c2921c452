"""What `tipping` is asked."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from treestab.errors import InputError
from treestab.options.declare import check_choice, check_number, option

Change = Literal["nudge", "flip", "column"]
TIPS: tuple[str, ...] = get_args(Change)


@dataclass(frozen=True)
class Tipping:
    node: str = option("root", "PATH", "The split in question.")
    to: Change = option("flip", TIPS, "The change that counts.")
    top: int = option(10, int, "How many rows to list.")
    min: float | None = option(
        None,
        float,
        "The lowest that a response may be. Default: 0 if none is negative; -inf lifts that.",
    )
    max: float | None = option(None, float, "The highest that a response may be.")
    row: int | str | None = option(
        None, "ROW", "Only this row, by number or label.", only_flag=True
    )

    def __post_init__(self) -> None:
        check_choice("to", self.to, TIPS)
        check_number("top", self.top, 1, whole=True)
        if self.min != -math.inf:
            check_number("min", self.min, optional=True)
        check_number("max", self.max, optional=True)
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise InputError("--min must be below --max.")

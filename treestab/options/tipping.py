"""What `tipping` is asked."""

from dataclasses import dataclass

from treestab.errors import InputError
from treestab.options.model import check_choice, check_number

TIPS = ("nudge", "flip", "column")


@dataclass(frozen=True)
class Tipping:
    node: str = "root"
    to: str = "flip"
    top: int = 10
    min: float | None = None
    max: float | None = None

    def __post_init__(self) -> None:
        check_choice("to", self.to, TIPS)
        check_number("top", self.top, 1, whole=True)
        check_number("min", self.min, optional=True)
        check_number("max", self.max, optional=True)
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise InputError("--min must be below --max.")

"""The settings that decide which tree is grown."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from treestab.errors import InputError, suggest

LOSSES = ("squared", "absolute", "poisson", "gini")
DEPTH_LIMIT = 64
PRESETS: dict[str, dict[str, Any]] = {
    "rpart": {"max_depth": 30, "min_split": 20, "min_leaf": 7, "min_gain": 0.0, "cp": 0.01},
    "sklearn": {"max_depth": DEPTH_LIMIT, "min_gain": 0.0},
}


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


@dataclass(frozen=True)
class Model:
    """Each field is the command-line option of the same name."""

    loss: str | None = None  # None: squared for numbers, Gini for classes
    max_depth: int = 3
    min_split: int = 2
    min_leaf: int = 1
    min_gain: float = 0.0001
    max_leaves: int | None = None
    ccp_alpha: float | None = None
    cp: float | None = None
    like: str | None = None

    def __post_init__(self) -> None:
        if self.loss is not None:
            check_choice("loss", self.loss, LOSSES)
        if self.like is not None:
            check_choice("like", self.like, tuple(PRESETS))
        check_number("max_depth", self.max_depth, 0, DEPTH_LIMIT, whole=True)
        check_number("min_split", self.min_split, 2, whole=True)
        check_number("min_leaf", self.min_leaf, 1, whole=True)
        check_number("min_gain", self.min_gain, 0, 1)
        check_number("max_leaves", self.max_leaves, 2, whole=True, optional=True)
        check_number("ccp_alpha", self.ccp_alpha, 0, optional=True)
        check_number("cp", self.cp, 0, 1, optional=True)
        if self.ccp_alpha and self.cp:
            raise InputError("--ccp-alpha and --cp are two ways to prune: give one.")

    @classmethod
    def from_options(cls, **given: Any) -> "Model":
        """The preset named by `like`, if any, overridden by the other options."""
        if given.get("like") not in PRESETS:
            return cls(**given)
        preset = dict(PRESETS[given["like"]])
        if given["like"] == "rpart":
            if isinstance(min_leaf := given.get("min_leaf"), Integral):
                preset["min_split"] = max(3 * int(min_leaf), 2)
            if isinstance(min_split := given.get("min_split"), Integral):
                preset["min_leaf"] = max(round(int(min_split) / 3), 1)
            if given.get("ccp_alpha"):
                del preset["cp"]
        return cls(**preset | given)

    @property
    def fewest_rows_to_split(self) -> int:
        return max(self.min_split, 2 * self.min_leaf)

    @property
    def upper_takes_equal(self) -> bool:
        """Whether a number equal to a threshold goes with the higher values."""
        return self.like == "rpart"

    @property
    def prunes(self) -> bool:
        """Whether a split can be removed because of what happens elsewhere in the tree."""
        return bool(self.max_leaves or self.ccp_alpha or self.cp is not None)

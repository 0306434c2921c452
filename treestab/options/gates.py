"""The gates that make a command a check."""

from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

from treestab.errors import InputError
from treestab.options.declare import check_choice, check_number, option
from treestab.options.model import DEPTH_LIMIT

Rule = Literal["fragile", "unproven", "nudge", "flip", "column", "unusual", "inputs", "no-skill"]
FAIL_ON: tuple[str, ...] = get_args(Rule)
MAX_SHIFT, MIN_SURVIVAL = "max-shift", "min-survival"
OF_THE_WHOLE_TREE = {MAX_SHIFT, "unusual", "inputs", "no-skill"}  # `levels` does not limit them
_SPLITS = ("fragile", "unproven")
_CHANGES = ("nudge", "flip", "column", MAX_SHIFT)
JUDGED_BY = {
    "fit": _SPLITS,
    "perturb": (*_SPLITS, *_CHANGES),
    "loo": (*_SPLITS, *_CHANGES),
    "tipping": _SPLITS,
    "resample": (*_SPLITS, MAX_SHIFT, MIN_SURVIVAL),
    "tune": ("no-skill",),
    "diff": (*_SPLITS, *_CHANGES, "unusual", "inputs"),
    "update": (*_CHANGES, "inputs"),
}
_gate = partial(option, group="Gates")


def judges(command: str, name: str) -> bool:
    """False for an option of the gates that the command has no use for, and True for any other."""
    rules, limit = JUDGED_BY.get(command, ()), name.replace("_", "-")
    if limit in (MAX_SHIFT, MIN_SURVIVAL):
        return limit in rules
    if name == "levels":
        return not OF_THE_WHOLE_TREE.issuperset(rules)
    return bool(rules) or name not in (*Gates.__annotations__, "junit")


def fail_on_of(command: str) -> tuple[str, ...]:
    """What the command takes after `--fail-on`."""
    return tuple(rule for rule in JUDGED_BY.get(command, ()) if rule in FAIL_ON)


def breached_by(rule: str) -> tuple[str, ...]:
    """A flip stays a flip under `nudge`, or a baseline that accepts a nudge would accept it."""
    return ("flip", "nudge") if rule == "nudge" else (rule,)


@dataclass(frozen=True)
class Gates:
    fail_on: tuple[str, ...] = _gate((), FAIL_ON, "Findings that fail the check.", repeatable=True)
    levels: int = _gate(1, int, "Levels of splits that gates look at.")
    max_shift: float | str | None = _gate(
        None, "AMOUNT", "Fail if a prediction shifts by more: an amount, or a share such as 5%."
    )
    min_survival: float | None = _gate(
        None, float, "Fail if a split survives in a smaller share of the samples."
    )
    baseline: str | None = _gate(None, "FILE", "Accept the findings in this file.")
    # A check that rewrote its own baseline could never fail.
    update_baseline: bool = _gate(False, None, "Write today's findings to it.", only_flag=True)

    def __post_init__(self) -> None:
        for rule in self.fail_on:
            check_choice("fail_on", rule, FAIL_ON)
        check_number("levels", self.levels, 1, DEPTH_LIMIT + 1, whole=True)
        check_number("max_shift", self.shift_limit, 0, optional=True)
        check_number("min_survival", self.min_survival, 0, 1, optional=True)
        if self.baseline in ("", "-"):
            raise InputError("--baseline needs the name of a file.")
        if self.update_baseline and not self.baseline:
            raise InputError("--update-baseline needs --baseline FILE.")
        if self.baseline and not self.rules:
            raise InputError("--baseline needs a gate to apply to: add one, such as --fail-on.")

    @property
    def rules(self) -> tuple[str, ...]:
        limits = {MAX_SHIFT: self.max_shift, MIN_SURVIVAL: self.min_survival}
        limited = [rule for rule, limit in limits.items() if limit is not None]
        return (*dict.fromkeys(self.fail_on), *limited)

    @property
    def shift_is_relative(self) -> bool:
        """Whether shifts are judged as shares of the prediction that they start from."""
        return isinstance(self.max_shift, str) and self.max_shift.strip().endswith("%")

    @property
    def shift_limit(self) -> float | None:
        """`max_shift` as an amount, or as a share if it is relative."""
        if not isinstance(self.max_shift, str):
            return self.max_shift
        try:
            amount = float(self.max_shift.strip().removesuffix("%"))
        except ValueError:
            raise InputError(
                f"--max-shift takes an amount such as 250, or a share such as 5%, "
                f"not {self.max_shift!r}."
            ) from None
        return amount / 100 if self.shift_is_relative else amount

    @property
    def watched(self) -> tuple[str, ...]:
        """The kinds of finding that breach some gate."""
        return tuple(dict.fromkeys(kind for rule in self.rules for kind in breached_by(rule)))

    def check_usable_by(self, command: str) -> None:
        for rule in self.rules:
            if rule not in JUDGED_BY.get(command, ()):
                able = [name for name, rules in JUDGED_BY.items() if rule in rules]
                option = f"--{rule}" if rule not in FAIL_ON else f"--fail-on {rule}"
                raise InputError(
                    f"`{command}` cannot judge {option}. Use it with {', '.join(able)}."
                )

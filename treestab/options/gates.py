"""The gates that make a command a check."""

from dataclasses import dataclass

from treestab.errors import InputError
from treestab.options.model import DEPTH_LIMIT, check_choice, check_number

FAIL_ON = ("fragile", "nudge", "flip", "column", "unusual")
MAX_SHIFT = "max-shift"
_CHANGES = ("fragile", "nudge", "flip", "column", MAX_SHIFT)
JUDGED_BY = {
    "fit": ("fragile",),
    "perturb": _CHANGES,
    "loo": _CHANGES,
    "tipping": ("fragile",),
    "resample": ("fragile", MAX_SHIFT),
    "diff": (*_CHANGES, "unusual"),
}


def breached_by(rule: str) -> tuple[str, ...]:
    """A flip stays a flip under `nudge`, or a baseline that accepts a nudge would accept it."""
    return ("flip", "nudge") if rule == "nudge" else (rule,)


@dataclass(frozen=True)
class Gates:
    fail_on: tuple[str, ...] = ()
    levels: int = 1
    max_shift: float | None = None
    baseline: str | None = None
    update_baseline: bool = False

    def __post_init__(self) -> None:
        for rule in self.fail_on:
            check_choice("fail_on", rule, FAIL_ON)
        check_number("levels", self.levels, 1, DEPTH_LIMIT + 1, whole=True)
        check_number("max_shift", self.max_shift, 0, optional=True)
        if self.baseline in ("", "-"):
            raise InputError("--baseline needs the name of a file.")
        if self.update_baseline and not self.baseline:
            raise InputError("--update-baseline needs --baseline FILE.")
        if self.baseline and not self.rules:
            raise InputError("--baseline needs a gate to apply to: add --fail-on or --max-shift.")

    @property
    def rules(self) -> tuple[str, ...]:
        return (*dict.fromkeys(self.fail_on), *([] if self.max_shift is None else [MAX_SHIFT]))

    @property
    def watched(self) -> tuple[str, ...]:
        """The kinds of finding that breach some gate."""
        return tuple(dict.fromkeys(kind for rule in self.rules for kind in breached_by(rule)))

    def check_usable_by(self, command: str) -> None:
        for rule in self.rules:
            if rule not in JUDGED_BY.get(command, ()):
                able = [name for name, rules in JUDGED_BY.items() if rule in rules]
                option = f"--{rule}" if rule == MAX_SHIFT else f"--fail-on {rule}"
                raise InputError(
                    f"`{command}` cannot judge {option}. Use it with {', '.join(able)}."
                )

"""What `update` is asked."""

from dataclasses import dataclass
from numbers import Real

from treestab.errors import InputError
from treestab.options.declare import option
from treestab.options.fit import Saving


@dataclass(frozen=True)
class Updating(Saving):
    keep: float = option(
        2.0,
        float,
        "The lead, in standard errors, that a challenger needs to replace an approved split. "
        "0 is a plain refit, and inf refits only the leaf values.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        keep: object = self.keep
        if isinstance(keep, bool) or not isinstance(keep, Real) or not float(keep) >= 0:
            raise InputError(f"--keep must be a number of at least 0, or inf, not {keep!r}.")

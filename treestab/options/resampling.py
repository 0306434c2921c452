"""How `resample` draws its samples."""

from dataclasses import dataclass

from treestab.errors import InputError
from treestab.options.model import check_choice, check_number

METHODS = ("bootstrap", "subsample", "noise")
MOST_REPLICATES = 1_000_000


@dataclass(frozen=True)
class Resampling:
    method: str = "bootstrap"
    replicates: int = 500
    seed: int = 0
    fraction: float | None = None  # of the rows in a subsample
    noise: float | None = None  # its standard deviation, in the response's units
    scheduler: str | None = None

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_number("replicates", self.replicates, 1, MOST_REPLICATES, whole=True)
        check_number("seed", self.seed, 0, whole=True)
        check_number("fraction", self.fraction, 0.01, 1, optional=True)
        check_number("noise", self.noise, 0, optional=True)
        for name, method in (("fraction", "subsample"), ("noise", "noise")):
            if getattr(self, name) is not None and self.method != method:
                raise InputError(f"--{name} goes with --method {method}, not {self.method}.")

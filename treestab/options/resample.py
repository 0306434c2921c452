"""How `resample` draws its samples."""

from dataclasses import dataclass

from treestab.errors import InputError
from treestab.options.declare import check_choice, check_number, option

METHODS = ("bootstrap", "subsample", "noise")
MOST_REPLICATES = 1_000_000


@dataclass(frozen=True)
class Resampling:
    method: str = option("bootstrap", METHODS, "How each sample is drawn.")
    replicates: int = option(500, int, "How many samples.")
    seed: int = option(0, int, "Seeds the draws.")
    fraction: float | None = option(None, float, "Of the rows, for subsample. Default: 0.632.")
    noise: float | None = option(None, float, "Its sd. Default: a tenth of the response's.")
    scheduler: str | None = option(None, "ADDRESS", "Run on this Dask cluster.")

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_number("replicates", self.replicates, 1, MOST_REPLICATES, whole=True)
        check_number("seed", self.seed, 0, whole=True)
        check_number("fraction", self.fraction, 0.01, 1, optional=True)
        check_number("noise", self.noise, 0, optional=True)
        for name, method in (("fraction", "subsample"), ("noise", "noise")):
            if getattr(self, name) is not None and self.method != method:
                raise InputError(f"--{name} goes with --method {method}, not {self.method}.")

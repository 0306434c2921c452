"""What `resample` is asked."""

from dataclasses import dataclass
from typing import Literal, get_args

from treestab.errors import InputError
from treestab.options.declare import check_choice, check_number, option

Method = Literal["bootstrap", "subsample", "noise"]
METHODS: tuple[str, ...] = get_args(Method)
MOST_REPLICATES = 1_000_000
DEFAULT_FRACTION = 0.632  # as many distinct rows as a bootstrap sample has
DEFAULT_NOISE = 0.1  # standard deviations of the response


@dataclass(frozen=True)
class Resampling:
    """How the samples are drawn, and where their trees are grown."""

    method: Method = option("bootstrap", METHODS, "How each sample is drawn.")
    replicates: int = option(500, int, "How many samples.")
    seed: int = option(0, int, "Seeds the draws.")
    fraction: float | None = option(
        None, float, f"The share that a subsample draws. Default: {DEFAULT_FRACTION}."
    )
    noise: float | None = option(
        None, float, "The noise's standard deviation. Default: a tenth of the response's."
    )
    scheduler: str | None = option(None, "ADDRESS", "Run on this Dask cluster.", only_flag=True)

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_number("replicates", self.replicates, 1, MOST_REPLICATES, whole=True)
        check_number("seed", self.seed, 0, whole=True)
        check_number("fraction", self.fraction, 0.01, 1, optional=True)
        check_number("noise", self.noise, 0, optional=True)
        for name, method in (("fraction", "subsample"), ("noise", "noise")):
            if getattr(self, name) is not None and self.method != method:
                raise InputError(f"--{name} goes with --method {method}, not {self.method}.")


@dataclass(frozen=True)
class Scope:
    """What is drawn, and what is listed."""

    group: str | None = option(None, "COLUMN", "Draw whole policies, sites or years.")
    at: str | None = option(None, "FILE", "Also show how far these rows' predictions shift.")
    splits: bool = option(False, None, "List every sample's splits, as CSV or JSON.")

"""What `diff` is asked."""

from dataclasses import dataclass

from treestab.options.declare import check_number, option

LARGEST_SEED = 2**63 - 1  # JSON readers hold no more


@dataclass(frozen=True)
class Diffing:
    seed: int = option(0, int, "Seeds the draws behind the p-value.")

    def __post_init__(self) -> None:
        check_number("seed", self.seed, 0, LARGEST_SEED, whole=True)

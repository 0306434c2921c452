"""How `tune` cross-validates."""

from dataclasses import dataclass

from treestab.options.declare import check_number, option

MOST_FOLDS = 1000
MOST_CANDIDATES = 1000
# The options of `Model` that may be lists.
SIZE_OPTIONS = (
    "max_depth",
    "min_split",
    "min_leaf",
    "min_weight",
    "min_gain",
    "min_decrease",
    "max_leaves",
    "ccp_alpha",
    "cp",
)


@dataclass(frozen=True)
class Tuning:
    folds: int = option(10, int, "How many parts of the rows are held out in turn.")
    seed: int = option(0, int, "Seeds the dealing of rows into folds.")
    group: str | None = option(None, "COLUMN", "Keep each policy's or site's rows in one fold.")

    def __post_init__(self) -> None:
        check_number("folds", self.folds, 2, MOST_FOLDS, whole=True)
        check_number("seed", self.seed, 0, whole=True)

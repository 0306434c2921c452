"""The settings that decide which tree is grown."""

from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any, Literal, TypedDict, get_args

from treestab.errors import InputError
from treestab.options.declare import Number, Whole, check_choice, check_number, option

# The registry of losses. Each is the module of that name in `treestab.tree.losses`.
LossName = Literal["squared", "absolute", "poisson", "gamma", "tweedie", "gini", "entropy"]
LOSSES: tuple[str, ...] = get_args(LossName)
DEPTH_LIMIT = 64
PRESETS: dict[str, dict[str, Any]] = {
    "rpart": {"max_depth": 30, "min_split": 20, "min_leaf": 7, "min_gain": 0.0, "cp": 0.01},
    "sklearn": {"max_depth": DEPTH_LIMIT, "min_gain": 0.0},
}


_tree = partial(option, group="Tree")


class ModelOptions(TypedDict, total=False):
    """The library's keywords for `Model`."""

    loss: LossName | None
    power: Number | None
    max_depth: Whole | None
    min_split: Whole | None
    min_leaf: Whole | None
    min_weight: Number | None
    min_gain: Number | None
    min_decrease: Number | None
    max_leaves: Whole | None
    ccp_alpha: Number | None
    cp: Number | None
    like: object  # "rpart", "sklearn" or a scikit-learn model


@dataclass(frozen=True)
class Model:
    """Each field but the last two is the command-line option of the same name."""

    loss: str | None = _tree(None, LOSSES, "Default: squared, or gini for a text response.")
    power: float | None = _tree(None, float, "Tweedie's power, between 1 and 2. Default: 1.5.")
    max_depth: int = _tree(3, int, f"Levels of splits, at most {DEPTH_LIMIT}.")
    min_split: int = _tree(2, int, "Fewest rows in a node that splits.")
    min_leaf: int = _tree(1, int, "Fewest rows in a leaf.")
    min_weight: float | None = _tree(None, float, "Least weight, or exposure, in a leaf.")
    min_gain: float = _tree(0.0001, float, "Share of the root's loss that a split must save.")
    min_decrease: float | None = _tree(None, float, "As scikit-learn's min_impurity_decrease.")
    max_leaves: int | None = _tree(None, int, "Grow best first, to this many leaves.")
    ccp_alpha: float | None = _tree(None, float, "Prune as scikit-learn does.")
    cp: float | None = _tree(None, float, "Prune as rpart does.")
    like: str | None = _tree(None, tuple(PRESETS), "That program's defaults; other options win.")
    # Only a scikit-learn model sets these.
    float32: bool | None = None  # whether predictors are rounded, as a fitted one's were
    class_weights: tuple[tuple[str, float], ...] | None = None  # factors for some classes' rows

    def __post_init__(self) -> None:
        if self.loss is not None:
            check_choice("loss", self.loss, LOSSES)
        if self.like is not None:
            check_choice("like", self.like, tuple(PRESETS))
        check_number("max_depth", self.max_depth, 0, DEPTH_LIMIT, whole=True)
        check_number("min_split", self.min_split, 2, whole=True)
        check_number("min_leaf", self.min_leaf, 1, whole=True)
        check_number("min_gain", self.min_gain, 0, 1)
        check_number("min_weight", self.min_weight, 0, optional=True)
        check_number("min_decrease", self.min_decrease, 0, optional=True)
        check_number("power", self.power, optional=True)
        if self.power is not None and not 1 < self.power < 2:
            raise InputError(
                f"--power must lie between 1 and 2, not {self.power!r}. For 1 use --loss poisson, "
                "and for 2 use --loss gamma."
            )
        check_number("max_leaves", self.max_leaves, 2, whole=True, optional=True)
        check_number("ccp_alpha", self.ccp_alpha, 0, optional=True)
        check_number("cp", self.cp, 0, 1, optional=True)
        if self.ccp_alpha and self.cp:
            raise InputError("--ccp-alpha and --cp are two ways to prune: give one.")

    @classmethod
    def from_options(cls, **given: Any) -> Model:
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
    def uses_surrogates(self) -> bool:
        """Whether a row that lacks a split's column follows other columns, as in rpart."""
        return self.like == "rpart"

    @property
    def splits_without_gain(self) -> bool:
        """Whether a node splits even if that saves nothing, as in scikit-learn."""
        return self.like == "sklearn" and not self.min_gain and not self.min_decrease

    @property
    def prunes(self) -> bool:
        """Whether a split can be removed because of what happens elsewhere in the tree."""
        return bool(self.max_leaves or self.ccp_alpha or self.cp is not None)

"""Splits in the data's own terms."""

from dataclasses import dataclass

import numpy as np

from treestab.arrays import Floats
from treestab.data.dataset import Column, Dataset, Kind
from treestab.tree.forest import Forest
from treestab.tree.rules import LEFT, NONE, RIGHT, UNSEEN, LevelOrders, Rules

Value = float | dict[str, float]  # a prediction: a number, or each class's share
Levels = tuple[str | None, ...]  # None is the missing level


@dataclass(frozen=True)
class Split:
    """A numeric split with no threshold sends present values left and missing ones right."""

    column: str
    threshold: float | None  # for a date, seconds since 1970
    levels: Levels | None  # those going left
    missing: str  # "left" or "right"
    loss: float
    kind: Kind
    right_levels: Levels = ()
    between: tuple[float, float] | None = None  # the node's values on each side of the threshold
    saw_missing: bool = False
    upper_takes_equal: bool = False


@dataclass(frozen=True)
class Other(Split):
    """A candidate that did not win."""

    margin: float = 0.0
    moved: int = 0


def value_of(response: Column, components: Floats) -> Value:
    if response.levels:
        return dict(zip(response.levels, components.tolist(), strict=True))
    return float(components[0])


@dataclass(frozen=True, eq=False)
class Describer:
    data: Dataset
    rules: Rules
    orders: LevelOrders
    upper_takes_equal: bool

    @classmethod
    def of(cls, data: Dataset, forest: Forest) -> "Describer":
        return cls(data, forest.rules, forest.orders, forest.upper_takes_equal)

    def split(self, rule: int, unseen_go_left: bool, loss: float) -> Split:
        rules = self.rules
        column = self.data.predictors[rules.column[rule]]
        threshold, between, left, right = None, None, None, ()
        if column.kind == "categorical":
            names = np.array([*column.levels, None], dtype=object)
            sides = rules.side_of_levels(self.orders, np.array(rule), np.arange(1, len(names) + 1))
            left, right = tuple(names[sides == LEFT]), tuple(names[sides == RIGHT])
            side = sides[-1]
        else:
            side = rules.missing[rule]
            if np.isfinite(rules.threshold[rule]):
                threshold = float(rules.threshold[rule])
                between = float(rules.below[rule]), float(rules.above[rule])
        if column.kind == "ordered" and threshold is not None:
            count = int(np.ceil(threshold) if self.upper_takes_equal else np.floor(threshold) + 1)
            threshold, between, left, right = (
                None,
                None,
                column.levels[:count],
                column.levels[count:],
            )
        return Split(
            column=column.name,
            threshold=threshold,
            levels=left,
            missing="left" if side == LEFT or (side == UNSEEN and unseen_go_left) else "right",
            loss=float(loss),
            kind=column.kind,
            right_levels=right,
            between=between,
            saw_missing=bool(side != UNSEEN),
            upper_takes_equal=self.upper_takes_equal,
        )


def split_at(data: Dataset, forest: Forest, node: int) -> Split | None:
    if (rule := int(forest.nodes.rule[node])) == NONE:
        return None
    at = np.array(node)
    unseen_go_left, loss = bool(forest.unseen_go_left(at)), float(forest.split_loss(at))
    return Describer.of(data, forest).split(rule, unseen_go_left, loss)

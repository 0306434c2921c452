"""Splits in the data's own terms."""

from dataclasses import dataclass, fields, replace

import numpy as np

from treestab.arrays import Floats
from treestab.data.dataset import Column, Dataset, Kind
from treestab.tree.forest import Forest
from treestab.tree.rules import LEFT, NONE, RIGHT, STAYS, UNSEEN, LevelOrders, Rules
lazy from treestab.render import reprs

Value = float | dict[str, float]  # a prediction: a number, or each class's share
Levels = tuple[str | None, ...]  # None is the missing level
SIDES = {LEFT: "left", RIGHT: "right", STAYS: "stays"}


@dataclass(frozen=True)
class Split:
    """A numeric split with no threshold sends present values left and missing ones right."""

    column: str
    threshold: float | None  # for a date, seconds since 1970
    levels: Levels | None  # those going left
    missing: str  # "left" or "right"; under surrogates also "stays", at the node
    loss: float
    kind: Kind
    right_levels: Levels = ()
    between: tuple[float, float] | None = None  # the node's values on each side of the threshold
    saw_missing: bool = False
    upper_takes_equal: bool = False
    unseen: str = "right"  # where a new row goes that neither this rule nor a surrogate can place
    surrogates: tuple[Surrogate, ...] = ()  # in the order in which they are tried

    def __repr__(self) -> str:
        return reprs.of_split(self)


@dataclass(frozen=True)
class Surrogate:
    """A rule on another column, for the rows that a split cannot place."""

    split: Split
    is_reversed: bool  # whether the rows that meet it go right
    agreement: float  # the share of the weight that it sends the split's way


@dataclass(frozen=True, repr=False)
class Other(Split):
    """A candidate that did not win."""

    margin: float = 0.0
    moved: int = 0

    @classmethod
    def of(cls, split: Split, margin: float, moved: int) -> Other:
        own = {field.name: getattr(split, field.name) for field in fields(Split)}
        return cls(**own, margin=margin, moved=moved)


def value_of(response: Column, components: Floats) -> Value:
    if response.levels:
        return dict(zip(response.levels, components.tolist(), strict=True))
    return float(components[0])


@dataclass(frozen=True, eq=False)
class Describer:
    """Puts rules in the terms of a table's columns."""

    data: Dataset
    rules: Rules
    orders: LevelOrders
    upper_takes_equal: bool

    @classmethod
    def of(cls, data: Dataset, forest: Forest) -> Describer:
        return cls(data, forest.rules, forest.orders, forest.upper_takes_equal)

    def split(self, rule: int, unseen_go_left: bool, loss: float) -> Split:
        """One rule in terms of the columns' names, values and levels."""
        rules, unseen = self.rules, LEFT if unseen_go_left else RIGHT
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
            threshold = None
            between = None
            left = column.levels[:count]
            right = column.levels[count:]
        return Split(
            column=column.name,
            threshold=threshold,
            levels=left,
            missing=SIDES[unseen if side == UNSEEN else int(side)],
            loss=float(loss),
            kind=column.kind,
            right_levels=right,
            between=between,
            saw_missing=bool(side != UNSEEN),
            upper_takes_equal=self.upper_takes_equal,
            unseen=SIDES[unseen],
        )


def split_at(data: Dataset, forest: Forest, node: int) -> Split | None:
    """A node's split with its surrogates, or None at a leaf."""
    if (rule := int(forest.nodes.rule[node])) == NONE:
        return None
    unseen, loss = int(forest.unseen_side(np.array(node))), float(forest.split_loss(np.array(node)))
    describer = Describer.of(data, forest)
    split = describer.split(rule, unseen == LEFT, loss)
    if (found := forest.surrogates) is None:
        return split
    describer = replace(describer, rules=found.rules)
    surrogates = tuple(
        Surrogate(
            describer.split(each, False, loss),
            bool(found.is_reversed[each]),
            float(found.agreement[each]),
        )
        for each in range(*found.of(np.array(rule)))
    )
    return replace(split, missing=SIDES[unseen], unseen=SIDES[unseen], surrogates=surrogates)

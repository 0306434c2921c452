"""A split's rule by the names of its column and levels, so that it suits any table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from treestab.analysis.splits import Split
from treestab.data.dataset import Column
from treestab.tree.rules import LEFT, NONE, RIGHT, LevelOrders, Rules

Side = Literal["left", "right"]
SIDES: dict[Side, int] = {"left": LEFT, "right": RIGHT}


@dataclass(frozen=True)
class Rule:
    """With neither a threshold nor levels, every value that is present goes left."""

    column: str
    unseen: Side  # for a row that the rest of the rule does not place
    threshold: float | None = None  # for a date, seconds since 1970
    levels: tuple[str, ...] | None = None  # those going left
    right_levels: tuple[str, ...] = ()
    missing: Side | None = None  # None if the node had no gaps

    @classmethod
    def of(cls, split: Split, unseen: Side) -> "Rule":
        def named(levels: Sequence[str | None]) -> tuple[str, ...]:
            return tuple(level for level in levels if level is not None)

        missing: Side = "left" if split.missing == "left" else "right"
        return cls(
            column=split.column,
            unseen=unseen,
            threshold=split.threshold,
            levels=None if split.levels is None else named(split.levels),
            right_levels=named(split.right_levels),
            missing=missing if split.saw_missing else None,
        )


def encoded(rules: Sequence[Rule], predictors: Sequence[Column], orders: LevelOrders) -> Rules:
    """The rules in the router's form, for rows with these predictors' levels."""
    position = {column.name: index for index, column in enumerate(predictors)}
    threshold, order = np.full(len(rules), np.inf), np.full(len(rules), NONE)
    for index, rule in enumerate(rules):
        column = predictors[position[rule.column]]
        if column.kind == "categorical":
            sides = dict.fromkeys(rule.levels or (), "left") | dict.fromkeys(
                rule.right_levels, "right"
            )
            each = [sides.get(level, rule.unseen) for level in column.levels]
            each = [rule.unseen, *each, rule.missing or rule.unseen]
            places = np.array([[1 if side == "left" else 2 for side in each]])
            threshold[index], order[index] = 1, orders.add(places)[0]
        elif rule.levels is not None:
            threshold[index] = len(rule.levels) - 0.5
        elif rule.threshold is not None:
            threshold[index] = rule.threshold
    return Rules(
        column=np.array([position[rule.column] for rule in rules], dtype=np.intp),
        threshold=threshold,
        below=threshold,
        above=threshold,
        missing=np.array([SIDES[rule.missing or rule.unseen] for rule in rules], dtype=np.int8),
        unseen=np.array([SIDES[rule.unseen] for rule in rules], dtype=np.int8),
        order=order,
        moved=np.full(len(rules), NONE),
        lost=np.full(len(rules), NONE),
    )

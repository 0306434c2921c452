"""A split's rules by the names of columns and levels, so that they suit any table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treestab.analysis.splits import SIDES, Split
from treestab.data.dataset import Column
from treestab.tree.rules import BY_SIZE, NONE, UNSEEN, LevelOrders, Rules, Surrogates

CODES = {name: code for code, name in SIDES.items()}
LEFT_PLACE, RIGHT_PLACE = 1, 2  # in an order of levels, where 0 is a level that is not placed


@dataclass(frozen=True)
class Condition:
    """On one column. With neither a threshold nor levels, every value that is present meets it."""

    column: str
    threshold: float | None = None  # for a date, seconds since 1970
    levels: tuple[str, ...] | None = None  # those that meet it
    right_levels: tuple[str, ...] = ()  # those that do not
    missing: str | None = None  # "left" or "right"; None if it does not place a gap

    @classmethod
    def of(cls, split: Split) -> Condition:
        def named(levels: Sequence[str | None]) -> tuple[str, ...]:
            return tuple(level for level in levels if level is not None)

        return cls(
            column=split.column,
            threshold=split.threshold,
            levels=None if split.levels is None else named(split.levels),
            right_levels=named(split.right_levels),
            missing=split.missing if split.saw_missing else None,
        )


@dataclass(frozen=True)
class StandIn:
    """A surrogate: a condition for the rows that those before it do not place."""

    condition: Condition
    is_reversed: bool  # whether the rows that meet it go right
    agreement: float


@dataclass(frozen=True)
class Rule:
    """Where a split sends any row: left if it meets the condition."""

    condition: Condition
    unseen: str  # for a row that nothing else places: "left", "right" or, as in rpart, "stays"
    surrogates: tuple[StandIn, ...] = ()
    unseen_in_fit: str | None = None  # rpart may send such a row otherwise while it fits


def encoded(
    rules: Sequence[Rule], predictors: Sequence[Column], orders: LevelOrders
) -> tuple[Rules, Surrogates]:
    """The rules in the router's form, for rows with these predictors' levels."""
    conditions, unseen = [rule.condition for rule in rules], [CODES[rule.unseen] for rule in rules]
    stand_ins = [each for rule in rules for each in rule.surrogates]
    surrogates = Surrogates(
        rules=_encoded(
            [each.condition for each in stand_ins], [BY_SIZE] * len(stand_ins), predictors, orders
        ),
        of_rule=np.repeat(np.arange(len(rules)), [len(rule.surrogates) for rule in rules]),
        is_reversed=np.array([each.is_reversed for each in stand_ins], dtype=bool),
        agreement=np.array([each.agreement for each in stand_ins]),
        majority=np.array([CODES[rule.unseen_in_fit or rule.unseen] for rule in rules], dtype=int),
    )
    return _encoded(conditions, unseen, predictors, orders), surrogates


def _encoded(
    conditions: list[Condition],
    unseen: list[int],
    predictors: Sequence[Column],
    orders: LevelOrders,
) -> Rules:
    position = {column.name: index for index, column in enumerate(predictors)}
    threshold, order = np.full(len(conditions), np.inf), np.full(len(conditions), NONE)
    for index, condition in enumerate(conditions):
        column = predictors[position[condition.column]]
        if column.kind == "categorical":
            threshold[index] = LEFT_PLACE
            order[index] = orders.add(np.array([_places(condition, column)]))[0]
        elif condition.levels is not None:
            threshold[index] = len(condition.levels) - 0.5
        elif condition.threshold is not None:
            threshold[index] = condition.threshold
    missing = [CODES[each.missing] if each.missing else UNSEEN for each in conditions]
    return Rules(
        column=np.array([position[each.column] for each in conditions], dtype=np.intp),
        threshold=threshold,
        below=threshold.copy(),
        above=threshold.copy(),
        missing=np.array(missing, dtype=np.int8),
        unseen=np.array(unseen, dtype=np.int8),
        order=order,
        moved=np.full(len(conditions), NONE),
        lost=np.full(len(conditions), NONE),
    )


def _places(condition: Condition, column: Column) -> list[int]:
    """By code: a level that the column does not have, each of its own, and then a gap."""
    place = dict.fromkeys(condition.levels or (), LEFT_PLACE)
    place |= dict.fromkeys(condition.right_levels, RIGHT_PLACE)
    gap = {"left": LEFT_PLACE, "right": RIGHT_PLACE, None: 0}[condition.missing]
    return [0, *(place.get(level, 0) for level in column.levels), gap]

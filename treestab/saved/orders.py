"""Giving a saved tree's ordered columns the levels that they have gained since."""

from collections.abc import Mapping
from dataclasses import replace

from treestab.data.dataset import Column
from treestab.data.table import find_name
from treestab.errors import InputError
from treestab.saved.rules import Condition, Rule
from treestab.saved.tree import SavedTree

Levels = tuple[str, ...]


def with_orders(tree: SavedTree, orders: Mapping[str, Levels]) -> SavedTree:
    """Every row that the tree could place before goes where it did."""
    columns = {column.name: column for column in tree.columns.predictors}
    longer = {find_name(name, list(columns), "--ordered"): each for name, each in orders.items()}
    for name, levels in longer.items():
        _check(columns[name], levels)
        columns[name] = replace(columns[name], levels=levels)
    nodes = tuple(replace(node, rule=node.rule and _rule(node.rule, longer)) for node in tree.nodes)
    predictors = tuple(columns.values())
    return replace(tree, columns=replace(tree.columns, predictors=predictors), nodes=nodes)


def _check(column: Column, levels: Levels) -> None:
    if column.kind != "ordered":
        raise InputError(
            f"{column.name!r} is {column.kind} in the saved tree. To order it, fit a new tree."
        )
    if tuple(level for level in levels if level in column.levels) != column.levels:
        raise InputError(
            f"--ordered may only add levels to {column.name!r}. Keep the saved tree's levels, in "
            f"their order: {','.join(column.levels)!r}."
        )


def _rule(rule: Rule, orders: Mapping[str, Levels]) -> Rule:
    def extended(condition: Condition, is_reversed: bool = False) -> Condition:
        """A new level that falls on the very cut goes the way of any other unseen one."""
        if condition.column not in orders or not (condition.levels and condition.right_levels):
            return condition
        levels = orders[condition.column]
        if (rule.unseen == "left") != is_reversed:
            cut = levels.index(condition.right_levels[0])
        else:
            cut = levels.index(condition.levels[-1]) + 1
        return replace(condition, levels=levels[:cut], right_levels=levels[cut:])

    surrogates = tuple(
        replace(each, condition=extended(each.condition, each.is_reversed))
        for each in rule.surrogates
    )
    return replace(rule, condition=extended(rule.condition), surrogates=surrogates)

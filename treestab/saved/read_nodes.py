"""Reading the nodes of a tree file, and checking that their rules suit the predictors."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from treestab.analysis.splits import Value
from treestab.data.dataset import Column, Dataset
from treestab.errors import InputError, suggest
from treestab.options.model import DEPTH_LIMIT, Model
from treestab.saved.entries import Entry, is_number, repeated
from treestab.saved.rules import Condition, Rule, StandIn
from treestab.saved.tree import SavedNode
from treestab.saved.write import seconds_of
from treestab.tree.tree import ROOT

NODE_KEYS = ("path", "split", "rows", "weight", "value", "loss")
CONDITION_KEYS = ("column", "threshold", "levels", "right_levels")
SIDES = ("left", "right")


def read_nodes(stored: list[Any], columns: Dataset, model: Model) -> tuple[SavedNode, ...]:
    """Depth first, in whatever order they were stored."""
    return _in_order([_node(each, columns, model) for each in stored])


def _node(content: object, columns: Dataset, model: Model) -> SavedNode:
    unnamed = Entry(content, "a node")
    path = unnamed.text("path")
    if path != ROOT and not (0 < len(path) <= DEPTH_LIMIT and set(path) <= set("LR")):
        raise unnamed.wrong("path", f'"root", or up to {DEPTH_LIMIT} steps such as "LR"')
    entry, rule = Entry(content, f"node {path}", NODE_KEYS), None
    if entry.has("split"):
        rule = _rule(entry.content["split"], f"the split of node {path}", columns, model)
    return SavedNode(
        path=path,
        rule=rule,
        rows=entry.count("rows", 1 if path == ROOT else 0),
        weight=entry.number("weight", 0),
        value=_value(entry, columns.response.levels),
        loss=entry.number("loss", 0),
    )


def _value(node: Entry, classes: tuple[str, ...]) -> Value:
    if not classes:
        return node.number("value")
    entry = Entry(node.content.get("value"), f"the value of {node.where}", classes)
    shares = {name: entry.number(name, 0) for name in classes}
    if abs(sum(shares.values()) - 1) > 0.01:
        raise entry.error(f"the shares add up to {sum(shares.values()):g}, and not to 1.")
    return shares


def _rule(content: object, where: str, columns: Dataset, model: Model) -> Rule:
    if not model.uses_surrogates:
        entry = Entry(content, where, (*CONDITION_KEYS, "missing", "unseen"))
        return Rule(_condition(entry, columns), entry.choice("unseen", SIDES))

    entry = Entry(content, where, (*CONDITION_KEYS, "unseen", "unseen_in_fit", "surrogates"))
    surrogates = [
        Entry(each, f"surrogate {number} of {where}", (*CONDITION_KEYS, "reversed", "agreement"))
        for number, each in enumerate(
            entry.items("surrogates") if entry.has("surrogates") else [], 1
        )
    ]
    ends = (*SIDES, "stays")
    return Rule(
        condition=_condition(entry, columns),
        unseen=entry.choice("unseen", ends),
        surrogates=tuple(
            StandIn(_condition(each, columns), each.switch("reversed"), each.number("agreement", 0))
            for each in surrogates
        ),
        unseen_in_fit=entry.choice("unseen_in_fit", ends) if entry.has("unseen_in_fit") else None,
    )


def _condition(entry: Entry, columns: Dataset) -> Condition:
    predictors = {column.name: column for column in columns.predictors}
    if (name := entry.text("column")) not in predictors:
        raise entry.error(f"{name!r} is not one of the predictors. {suggest(name, predictors)}")
    column = predictors[name]
    missing = entry.choice("missing", SIDES) if entry.has("missing") else None
    condition = Condition(name, missing=missing)

    if column.kind == "categorical" or (column.kind == "ordered" and entry.has("levels")):
        return _with_levels(condition, entry, column)
    if entry.has("levels") or entry.has("right_levels"):
        raise entry.error(f"{name!r} is {column.kind}, so it takes a 'threshold' and no levels.")
    if not entry.has("threshold"):
        if "threshold" not in entry.content or missing != "right":
            raise entry.error(
                f"{name!r} needs a 'threshold'. To part present values from gaps, give "
                '"threshold": null and "missing": "right".'
            )
        return condition
    if column.kind == "ordered":
        raise entry.error(f"{name!r} is ordered, so it takes 'levels' and no 'threshold'.")
    if (threshold := read_cell(column, entry.content["threshold"])) is None:
        is_date = column.kind == "date"
        raise entry.wrong("threshold", 'a date such as "2025-12-31"' if is_date else "a number")
    return replace(condition, threshold=threshold)


def _with_levels(condition: Condition, entry: Entry, column: Column) -> Condition:
    if entry.has("threshold"):
        raise entry.error(f"{column.name!r} is {column.kind}, so it takes no 'threshold'.")
    left, right, known = entry.names("levels"), entry.names("right_levels"), set(column.levels)
    for level in (*left, *right):
        if level not in known:
            raise entry.error(
                f"{level!r} is not among the levels of the predictor {column.name!r}. "
                f"{suggest(level, column.levels)}"
            )
    if (both := repeated((*left, *right))) is not None:
        raise entry.error(f"{both!r} is in both 'levels' and 'right_levels'.")
    if column.kind == "ordered":
        lower, upper = column.levels[: len(left)], column.levels[len(left) :]
        if not (left and right and set(left) == set(lower) and set(right) == set(upper)):
            raise entry.error(
                f"{column.name!r} is ordered, so 'levels' must be its lowest levels and "
                "'right_levels' all the others."
            )
    return replace(condition, levels=left, right_levels=right)


def read_cell(column: Column, stored: Any) -> float | None:
    """A number, or a date's seconds; None if it is neither."""
    if column.kind != "date":
        return float(stored) if is_number(stored) else None
    try:
        if isinstance(stored, str):
            return seconds_of(datetime.fromisoformat(stored))
        if isinstance(stored, dict) and list(stored) == ["seconds"]:
            is_a_date = seconds_of(datetime.min) <= stored["seconds"] < seconds_of(datetime.max)
            return float(stored["seconds"]) if is_a_date else None
    except ValueError, TypeError:  # no date, or one with a time zone
        return None
    return None


def _in_order(nodes: list[SavedNode]) -> tuple[SavedNode, ...]:
    """They must make one tree."""
    if (path := repeated(node.path for node in nodes)) is not None:
        raise InputError(f"node {path} is listed twice.")
    unreached = {node.path: node for node in nodes}
    ordered, pending = [], [ROOT]
    while pending:
        if (path := pending.pop()) not in unreached:
            raise InputError(f"node {path} is missing. A tree has a root, and a split two sides.")
        ordered.append(node := unreached.pop(path))
        pending += reversed(node.children) if node.rule else []
    if unreached:
        raise InputError(
            f"no split leads to node {min(unreached, key=len)}. Delete the nodes below a split "
            "that was removed."
        )
    return tuple(ordered)

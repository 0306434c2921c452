"""Reading the tree file, which may have been edited by hand."""

import hashlib
import json
import os
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from treestab.analysis.inputs import Profile
from treestab.analysis.splits import Value
from treestab.data.dataset import Column, Dataset, Kind, Origin
from treestab.errors import InputError, suggest
from treestab.options.declare import declarations
from treestab.options.model import DEPTH_LIMIT, Model
from treestab.options.reading import Reading
from treestab.saved.entries import Entry, is_number, repeated, without_repeats
from treestab.saved.rules import SIDES, Rule
from treestab.saved.tree import SavedNode, SavedTree
from treestab.saved.write import FILE_OPTIONS, FORMAT, VERSION, seconds_of
from treestab.tree.losses import loss_for
from treestab.tree.tree import ROOT

SECTIONS = (
    "format",
    "version",
    "roles",
    "reading",
    "spellings",
    "preprocessed",
    "settings",
    "predictors",
    "nodes",
)
ROLES = ("target", "classes", "weight", "exposure", "id", "label", "set_aside")
SPELLINGS = ("decimal", "date_orders", "first_years", "missing_words")
PREDICTOR_KEYS = ("name", "kind", "gaps", "range", "lone_levels", "levels")
NODE_KEYS = ("path", "split", "rows", "weight", "value", "loss")
RULE_KEYS = ("column", "threshold", "levels", "right_levels", "missing", "unseen")
KINDS = ("numeric", "date", "ordered", "categorical")
NO_ROWS = np.zeros(0)


def read_tree(path: str | os.PathLike[str]) -> SavedTree:
    name = os.fspath(path)
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the tree file {name}: {error.strerror}.") from error
    try:
        return _tree(_parsed(content), Origin(name, hashlib.sha256(content).hexdigest()))
    except InputError as error:
        raise InputError(f"Cannot use the tree file {name}: {error}") from error


def _parsed(content: bytes) -> Entry:
    mend = "Write one with `treestab fit DATA --save FILE`."
    try:
        stored = json.loads(content, object_pairs_hook=without_repeats)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        if not content.lstrip().startswith(b"{"):
            raise InputError(f"it is not JSON. {mend}") from error
        raise InputError(f"its JSON is damaged ({error}). Mend it, or restore it.") from error
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise InputError(f'it lacks "format": "{FORMAT}", so it is not a saved tree. {mend}')
    if (version := Entry(stored, "the file").count("version", 1)) > VERSION:
        raise InputError(
            f"it has version {version}, and this treestab reads version {VERSION}. "
            "Upgrade treestab."
        )
    return Entry(stored, "the file", SECTIONS)


def _tree(file: Entry, origin: Origin) -> SavedTree:
    roles = file.entry("roles", ROLES)
    described = [
        Entry(each, f"predictor {number}", PREDICTOR_KEYS)
        for number, each in enumerate(file.items("predictors"), 1)
    ]
    origin = _with_spellings(origin, file.entry("spellings", SPELLINGS), roles.entry("set_aside"))
    columns = _columns(roles, tuple(map(_predictor, described)), origin)
    model = _model(file.entry("settings", dict(declarations(Model))), columns)
    nodes = _in_order([_node(each, columns) for each in file.items("nodes")])
    profiles = tuple(
        _profile(entry, column, nodes[0].rows)
        for entry, column in zip(described, columns.predictors, strict=True)
    )
    reading = _reading(file.entry("reading", FILE_OPTIONS), roles, columns)
    return SavedTree(
        columns, profiles, reading, model, nodes, file.switch("preprocessed"), origin.name
    )


def _with_spellings(origin: Origin, spellings: Entry, set_aside: Entry) -> Origin:
    orders, years = spellings.entry("date_orders"), spellings.entry("first_years")
    return replace(
        origin,
        columns_set_aside={name: set_aside.text(name) for name in set_aside.content},
        decimal=spellings.choice("decimal", (".", ",")) if spellings.has("decimal") else None,
        date_orders={name: orders.text(name) for name in orders.content},
        first_years={name: years.count(name, 1, 9900) for name in years.content},
        missing_words=spellings.texts("missing_words") if spellings.has("missing_words") else (),
    )


def _columns(roles: Entry, predictors: tuple[Column, ...], origin: Origin) -> Dataset:
    def column(role: str, kind: Kind = "numeric") -> Column | None:
        return Column(roles.text(role), kind, NO_ROWS) if roles.has(role) else None

    classes = roles.names("classes") if roles.has("classes") else ()
    columns = Dataset(
        origin=origin,
        predictors=predictors,
        rows=np.arange(0),
        lines=None,
        labels=column("id", "categorical") or column("label", "categorical"),
        response=Column(
            roles.text("target"), "categorical" if classes else "numeric", NO_ROWS, classes
        ),
        weight=column("weight"),
        exposure=column("exposure"),
    )
    if (name := repeated(each.name for each in predictors)) is not None:
        raise InputError(f"the predictor {name!r} is listed twice.")
    if columns.response.name in {each.name for each in predictors}:
        raise InputError(f"{columns.response.name!r} is both the target and a predictor.")
    return columns


def _predictor(entry: Entry) -> Column:
    kind = entry.choice("kind", KINDS)
    levels = entry.names("levels") if kind in ("ordered", "categorical") else ()
    return Column(entry.text("name"), kind, NO_ROWS, levels)


def _profile(entry: Entry, column: Column, rows: int) -> Profile:
    gaps = entry.count("gaps", 0, rows)
    if column.kind == "categorical":
        lone_levels = entry.count("lone_levels", 0, rows)
        return Profile(rows, gaps, levels=column.levels, lone_levels=lone_levels)
    if not entry.has("range"):
        return Profile(rows, gaps)
    match [_cell(column, end) for end in entry.items("range")]:
        case [float(low), float(high)] if low <= high:
            return Profile(rows, gaps, range=(low, high))
    raise entry.wrong("range", "the lowest value and then the highest")


def _model(settings: Entry, columns: Dataset) -> Model:
    name = settings.text("loss")
    for key, value in settings.content.items():
        if not (isinstance(value, str | bool) or is_number(value)):
            raise settings.wrong(key, "a number or text")
    try:
        model = Model(**settings.content)
    except InputError as error:
        raise settings.error(str(error)) from error
    if loss_for(model).predicts_classes != bool(columns.response.levels):
        response = "classes" if columns.response.levels else "numbers"
        raise settings.error(f"the loss {name!r} does not suit a response of {response}.")
    return model


def _reading(stored: Entry, roles: Entry, columns: Dataset) -> Reading:
    options: dict[str, Any] = {}
    for name in filter(stored.has, FILE_OPTIONS):
        if FILE_OPTIONS[name].repeatable:
            options[name] = stored.texts(name)
        else:
            options[name] = stored.text(name) if FILE_OPTIONS[name].value else stored.switch(name)
    return Reading(
        target=columns.response.name,
        id=roles.optional_text("id"),
        weight=roles.optional_text("weight"),
        exposure=roles.optional_text("exposure"),
        **options,
    )


def _node(content: object, columns: Dataset) -> SavedNode:
    unnamed = Entry(content, "a node")
    path = unnamed.text("path")
    if path != ROOT and not (0 < len(path) <= DEPTH_LIMIT and set(path) <= set("LR")):
        raise unnamed.wrong("path", f'"root", or up to {DEPTH_LIMIT} steps such as "LR"')
    entry, rule = Entry(content, f"node {path}", NODE_KEYS), None
    if entry.has("split"):
        rule = _rule(Entry(entry.content["split"], f"the split of node {path}", RULE_KEYS), columns)
    return SavedNode(
        path=path,
        rule=rule,
        rows=entry.count("rows", 1),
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


def _rule(entry: Entry, columns: Dataset) -> Rule:
    predictors = {column.name: column for column in columns.predictors}
    if (name := entry.text("column")) not in predictors:
        raise entry.error(f"{name!r} is not one of the predictors. {suggest(name, predictors)}")
    column, sides = predictors[name], tuple(SIDES)
    missing = entry.choice("missing", sides) if entry.has("missing") else None
    rule = Rule(name, entry.choice("unseen", sides), missing=missing)

    if column.kind == "categorical" or (column.kind == "ordered" and entry.has("levels")):
        return _with_levels(rule, entry, column)
    if entry.has("levels") or entry.has("right_levels"):
        raise entry.error(f"{name!r} is {column.kind}, so it takes a 'threshold' and no levels.")
    if not entry.has("threshold"):
        if "threshold" not in entry.content or missing != "right":
            raise entry.error(
                f"{name!r} needs a 'threshold'. To part present values from gaps, give "
                '"threshold": null and "missing": "right".'
            )
        return rule
    if column.kind == "ordered":
        raise entry.error(f"{name!r} is ordered, so it takes 'levels' and no 'threshold'.")
    if (threshold := _cell(column, entry.content["threshold"])) is None:
        is_date = column.kind == "date"
        raise entry.wrong("threshold", 'a date such as "2025-12-31"' if is_date else "a number")
    return replace(rule, threshold=threshold)


def _with_levels(rule: Rule, entry: Entry, column: Column) -> Rule:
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
    return replace(rule, levels=left, right_levels=right)


def _cell(column: Column, stored: Any) -> float | None:
    """A number, or a date's seconds; None if it is neither."""
    if column.kind != "date":
        return float(stored) if is_number(stored) else None
    try:
        if isinstance(stored, str):
            return seconds_of(datetime.fromisoformat(stored))
        if isinstance(stored, dict) and list(stored) == ["seconds"]:
            is_a_date = seconds_of(datetime.min) <= stored["seconds"] < seconds_of(datetime.max)
            return float(stored["seconds"]) if is_a_date else None
    except (ValueError, TypeError):  # no date, or one with a time zone
        return None
    return None


def _in_order(nodes: list[SavedNode]) -> tuple[SavedNode, ...]:
    """Depth first, once it is sure that they make one tree."""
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

"""Reading the tree file, which may have been edited by hand."""

import hashlib
import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from treestab.analysis.inputs import Profile
from treestab.data.dataset import Column, Dataset, Kind, Origin
from treestab.errors import InputError
from treestab.options.model import Model
from treestab.options.reading import FILE_OPTIONS, Reading
from treestab.saved.entries import Entry, is_number, repeated, without_repeats
from treestab.saved.read_nodes import read_cell, read_nodes
from treestab.saved.tree import SavedTree
from treestab.saved.write import FORMAT, SETTINGS, VERSION
from treestab.tree.losses import loss_for

SECTIONS = (
    "format",
    "version",
    "roles",
    "reading",
    "spellings",
    "pipeline",
    "settings",
    "predictors",
    "nodes",
)
ROLES = ("target", "classes", "weight", "exposure", "id", "label", "set_aside")
SPELLINGS = ("decimal", "date_orders", "first_years", "missing_words")
PREDICTOR_KEYS = ("name", "kind", "gaps", "range", "lone_levels", "levels")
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
    model = _model(file.entry("settings", SETTINGS), columns)
    nodes = read_nodes(file.items("nodes"), columns, model)
    profiles = tuple(
        _profile(entry, column, nodes[0].rows)
        for entry, column in zip(described, columns.predictors, strict=True)
    )
    reading = _reading(file.entry("reading", FILE_OPTIONS), roles, columns)
    return SavedTree(
        columns, profiles, reading, model, nodes, file.optional_text("pipeline"), origin.name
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
    match [read_cell(column, end) for end in entry.items("range")]:
        case [float(low), float(high)] if low <= high:
            return Profile(rows, gaps, range=(low, high))
    raise entry.wrong("range", "the lowest value and then the highest")


def _model(settings: Entry, columns: Dataset) -> Model:
    name = settings.text("loss")
    given = dict(settings.content)
    for key, value in settings.content.items():
        if key == "class_weights":
            weights = settings.entry(key, columns.response.levels)
            given[key] = tuple((each, weights.number(each, 0)) for each in weights.content)
        elif not (isinstance(value, str | bool) or is_number(value)):
            raise settings.wrong(key, "a number or text")
    try:
        model = Model(**given)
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

"""Writing the tree file. `docs/update.md` gives its format."""

import json
import os
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from treestab.analysis.inputs import Profile
from treestab.data.dataset import Column
from treestab.errors import InputError
from treestab.files import TREE_FORMAT, holds_a_tree, start_of, write_atomically
from treestab.options.declare import declarations
from treestab.options.model import Model
from treestab.options.reading import FILE_OPTIONS
from treestab.saved.rules import Condition, Rule
from treestab.saved.tree import SavedTree

FORMAT, VERSION = TREE_FORMAT, 1
EPOCH = datetime(1970, 1, 1)
SETTINGS = (*dict(declarations(Model)), "float32", "class_weights")

Json = dict[str, Any]


def write_tree(tree: SavedTree, path: str | os.PathLike[str]) -> None:
    """It holds no time and no file's name, so the same tree always gives the same bytes."""
    if _holds_something_else(Path(path)):
        raise InputError(
            f"Saving the tree would destroy {path}, which is not a tree file. Choose another "
            "name, such as tree.json."
        )
    text = json.dumps(_document(tree), indent=2, ensure_ascii=False, allow_nan=False)
    write_atomically(Path(path), [text.encode(errors="backslashreplace"), b"\n"])


def _holds_something_else(path: Path) -> bool:
    """A slip such as `fit 2025.csv --save 2026.csv` names a table that the run never read."""
    return path.suffix.lower() != ".json" and bool(start_of(path)) and not holds_a_tree(path)


def seconds_of(moment: datetime) -> float:
    return (moment - EPOCH).total_seconds()


def _document(tree: SavedTree) -> Json:
    columns, origin = tree.columns, tree.columns.origin
    by_name = {column.name: column for column in columns.predictors}
    label = columns.labels.name if columns.labels else None
    roles = {
        "target": columns.response.name,
        "classes": columns.response.levels,
        "weight": columns.weight and columns.weight.name,
        "exposure": columns.exposure and columns.exposure.name,
        "id" if tree.reading.id else "label": label,
        "set_aside": dict(origin.columns_set_aside),
    }
    spellings = {
        "decimal": origin.decimal,
        "date_orders": dict(origin.date_orders),
        "first_years": dict(origin.first_years),
        "missing_words": origin.missing_words,
    }
    settings = {name: getattr(tree.model, name) for name in SETTINGS}
    settings["class_weights"] = dict(tree.model.class_weights or ()) or None
    return {
        "format": FORMAT,
        "version": VERSION,
        "roles": _filled(roles),
        "reading": _filled({name: getattr(tree.reading, name) for name in FILE_OPTIONS}),
        "spellings": _filled(spellings),
        "pipeline": tree.pipeline,
        "settings": {name: value for name, value in settings.items() if value is not None},
        "predictors": [*map(_predictor, columns.predictors, tree.profiles, strict=True)],
        "nodes": [
            {
                "path": node.path,
                "split": node.rule and _rule(node.rule, by_name),
                "rows": node.rows,
                "weight": node.weight,
                "value": node.value,
                "loss": node.loss,
            }
            for node in tree.nodes
        ],
    }


def _filled(entries: Json) -> Json:
    return {name: value for name, value in entries.items() if value}


def _predictor(column: Column, profile: Profile) -> Json:
    entry: Json = {"name": column.name, "kind": column.kind, "gaps": profile.gaps}
    if profile.range:
        entry["range"] = [_cell(column, value) for value in profile.range]
    if column.kind == "categorical":
        entry["lone_levels"] = profile.lone_levels
    if column.kind in ("categorical", "ordered"):
        entry["levels"] = column.levels
    return entry


def _rule(rule: Rule, columns: dict[str, Column]) -> Json:
    entry = _condition(rule.condition, columns) | {"unseen": rule.unseen}
    surrogates = [
        _condition(each.condition, columns)
        | {"reversed": each.is_reversed, "agreement": each.agreement}
        for each in rule.surrogates
    ]
    return entry | _filled({"unseen_in_fit": rule.unseen_in_fit, "surrogates": surrogates})


def _condition(condition: Condition, columns: dict[str, Column]) -> Json:
    entry: Json = {"column": condition.column}
    if condition.levels is not None:
        entry |= {"levels": condition.levels, "right_levels": condition.right_levels}
    elif condition.threshold is not None:
        entry["threshold"] = _cell(columns[condition.column], condition.threshold)
    else:
        entry["threshold"] = None
    return entry | _filled({"missing": condition.missing})


def _cell(column: Column, value: float) -> float | str | Json:
    """A date is written as one, unless that would round it."""
    if column.kind != "date":
        return value
    moment = EPOCH + timedelta(seconds=value)
    if seconds_of(moment) != value:
        return {"seconds": value}
    return moment.isoformat(" ").removesuffix(" 00:00:00")

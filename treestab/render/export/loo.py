"""`loo` as JSON and CSV."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from treestab.analysis.splits import Split
from treestab.arrays import Array
from treestab.commands.loo.at import NewRows
from treestab.commands.loo.outcomes import Outcomes
from treestab.commands.loo.result import FIRST_SPLIT, LooResult
from treestab.comparison.compare import CHANGES
from treestab.render.export.columns import Columns, identify, paths, texts, value_columns
from treestab.render.export.parts import Json, json_values, objects, row_objects
from treestab.render.export.tree import split_json, tree_json
from treestab.render.views.loo import error_unit
from treestab.render.wording import rule

MOST_LEVELS = 5_000_000  # in all the rows' first splits together


def _is_listed(result: LooResult, split: Split | None) -> bool:
    """Whether its levels are. Postcodes, listed for every row, would grow as the rows squared."""
    return split is None or len(split.levels or ()) * len(result.data) <= MOST_LEVELS


def _first_split_json(result: LooResult, split: Split | None) -> Json | None:
    if split is None or _is_listed(result, split):
        return split_json(split)
    return {**(split_json(replace(split, levels=())) or {}), "rule": rule(split)}


def _figures(outcomes: Outcomes) -> Columns:
    return {
        "max_shift": outcomes.max_shift,
        "rms_shift": outcomes.rms_shift,
        "moved": outcomes.moved,
        "column_changed": outcomes.column_changed,
        "broke_tie": outcomes.broke_tie,
        "for_want_of_rows": outcomes.for_want_of_rows,
    }


def body(result: LooResult) -> Json:
    outcomes = result.outcomes
    examples, which = result.distinct_splits(np.arange(len(outcomes)))
    splits = [_first_split_json(result, split) for split in map(result.split_without, examples)]
    columns = {
        "change": texts(CHANGES, outcomes.change),
        "node": paths(result.tree, outcomes.node),
        "first_split": which,
        "loss": outcomes.split_loss[:, FIRST_SPLIT],
        **_figures(outcomes),
    }

    def with_splits(objects: Iterator[Json]) -> Iterator[Json]:
        for each in objects:
            split, loss = splits[each["first_split"]], each.pop("loss")
            each["first_split"] = split and {**split, "loss": loss}
            yield each

    body: Json = {
        "tree": tree_json(result.tree),
        "counts": result.counts,
        "counts_by_node": result.counts_by_node,
        "training_error": result.training_error,
        "loo_error": result.loo_error,
        "single_leaf_error": result.single_leaf_error,
        "error_unit": error_unit(result),
        "verified": result.verified,
    }
    if result.groups:
        columns = {"group": np.array(result.groups, dtype=object), **columns}
        body["groups"] = with_splits(
            objects(columns | {"rows": np.bincount(result.omission_of_row)})
        )
        columns = {name: column[result.omission_of_row] for name, column in columns.items()}
    rows = row_objects(result.data, **columns, held_out=json_values(result, result.held_out))
    return body | {"rows": with_splits(rows), "at": result.at and _new_rows(result, result.at)}


def _new_rows(result: LooResult, at: NewRows) -> Json:
    rows = row_objects(
        at.records,
        leaf=paths(result.tree, at.leaves),
        prediction=json_values(result, at.predictions),
        low=json_values(result, at.low),
        high=json_values(result, at.high),
        max_shift=at.max_shift,
        omitted=_omitted(result, at),
    )
    return {"max_shift": float(at.max_shift.max(initial=0)), "rows": rows}


def _omitted(result: LooResult, at: NewRows) -> Array:
    """The row's number, or the group's name, that moves each new row most; None if none does."""
    every = np.array(result.groups or result.data.rows.tolist(), dtype=object)
    names: Array = every[at.moved_most_by]
    names[at.max_shift == 0] = None
    return names


def table(result: LooResult) -> Columns:
    if at := result.at:
        return {
            **identify(at.records),
            "leaf": paths(result.tree, at.leaves),
            **value_columns(result, "prediction", at.predictions),
            **value_columns(result, "low", at.low),
            **value_columns(result, "high", at.high),
            "max_shift": at.max_shift,
            "omitted": _omitted(result, at),
        }
    outcomes, omission = result.outcomes, result.omission_of_row
    examples, which = result.distinct_splits(np.arange(len(outcomes)))
    splits = map(result.split_without, examples)
    rules = [rule(split, full=_is_listed(result, split)) for split in splits]
    return {
        **identify(result.data),
        **({"group": texts(result.groups, omission)} if result.groups else {}),
        "change": texts(CHANGES, outcomes.change[omission]),
        "node": paths(result.tree, outcomes.node[omission]),
        "first_split": texts(rules, which[omission]),
        **value_columns(result, "held_out", result.held_out),
        **{name: figures[omission] for name, figures in _figures(outcomes).items()},
    }

"""Each result as JSON-ready values. Long lists are iterators, so that they can be streamed."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import singledispatch
from itertools import repeat
from typing import Any

import numpy as np

from treestab.analysis.compare import CHANGES
from treestab.analysis.fit import FitResult, LeafResult, PredictResult
from treestab.analysis.loo.result import FIRST_SPLIT, LooResult
from treestab.analysis.perturb import PerturbResult
from treestab.analysis.refresh.result import DiffResult
from treestab.analysis.report import ReportResult
from treestab.analysis.resample import ResampleResult
from treestab.analysis.result import Check, Result
from treestab.analysis.splits import Other, Split
from treestab.analysis.tipping.points import Tip
from treestab.analysis.tipping.result import TippingResult
from treestab.analysis.treediff import Predictions, TreeDiff
from treestab.analysis.view import TreeView
from treestab.arrays import Array, Floats
from treestab.data.dataset import Records
from treestab.render.columns import LOO_FIGURES, identify, paths, texts
from treestab.render.views.check import describe
from treestab.render.views.intake import notices, second_table
from treestab.render.views.resample import thresholds_by_column
from treestab.render.wording import rule
from treestab.tree.rules import NONE
from treestab.version import __version__

SCHEMA = 1
ROWS_AT_ONCE = 10_000
Json = dict[str, Any]


def payload(result: Result) -> Json:
    return {
        "schema": SCHEMA,
        "command": result.command,
        "version": __version__,
        "input": _input(result),
        **_body(result),
        "check": result.check and _check(result, result.check),
    }


def _unicode(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8, which JSON cannot."""
    return text.encode(errors="backslashreplace").decode()


def _table(records: Records) -> Json:
    origin = records.origin
    return {
        "file": _unicode(origin.name),
        "sha256": origin.sha256,
        "rows": len(records),
        "rows_set_aside": {reason: len(rows) for reason, rows in origin.rows_set_aside.items()},
        "columns_set_aside": dict(origin.columns_set_aside),
    }


def _input(result: Result) -> Json:
    data, other = result.data, second_table(result)
    return _table(data) | {
        "response": data.response.name,
        "weight": data.weight and data.weight.name,
        "exposure": data.exposure and data.exposure.name,
        "predictors": {column.name: column.kind for column in data.predictors},
        "settings": asdict(result.model),
        "second": None if other is None else _table(other),
        "notices": [*map(_unicode, notices(result))],
    }


def _check(result: Result, check: Check) -> Json:
    return {
        "passed": check.passed,
        "rules": check.gates.rules,
        "levels": check.gates.levels,
        "breaches": [
            {
                "rule": finding.rule,
                "node": finding.node,
                "size": finding.size,
                "rows": result.data.rows[list(finding.positions)].tolist(),
                "message": _unicode(describe(result, finding)),
            }
            for finding in check.breaches
        ],
        "accepted": check.accepted,
        "gone": [
            {"rule": each.rule, "node": each.node, "subject": each.subject} for each in check.gone
        ],
    }


def _split(split: Split | None) -> Json | None:
    if split is None:
        return None
    keys = ["column", "threshold", "levels", "missing", "loss"]
    keys += ["margin", "moved"] if isinstance(split, Other) else []
    return {key: getattr(split, key) for key in keys} | {"rule": rule(split, full=True)}


def _tree(tree: TreeView) -> Json:
    return {
        "nodes": [
            vars(node)
            | {name: _split(getattr(node, name)) for name in ("split", "runner_up", "rival")}
            | {"aliases": [*map(_split, node.aliases)]}
            for node in tree.nodes
        ]
    }


def _rows(records: Records, **columns: Array) -> Iterator[Json]:
    return _objects(identify(records) | columns)


def _objects(columns: dict[str, Array]) -> Iterator[Json]:
    names = list(columns)
    for start in range(0, len(columns[names[0]]), ROWS_AT_ONCE):
        cells = (column[start : start + ROWS_AT_ONCE].tolist() for column in columns.values())
        yield from map(dict, map(zip, repeat(names), zip(*cells, strict=True)))


def _values(result: Result, values: Floats) -> Array:
    if not (classes := result.data.response.levels):
        return values[:, 0]
    return np.array([dict(zip(classes, shares, strict=True)) for shares in values.tolist()])


@singledispatch
def _body(result: Result) -> Json:
    raise NotImplementedError(type(result))


@_body.register
def _(result: FitResult) -> Json:
    table = result.candidates
    listed = [
        {"split": _split(each.split), "left_loss": each.left_loss, "right_loss": each.right_loss}
        for each in (table.candidates if table else ())
    ]
    candidates = table and {"node": table.node, "whole": table.is_whole, "splits": listed}
    return {"tree": _tree(result.tree), "candidates": candidates}


@_body.register
def _(result: LeafResult) -> Json:
    figures = {name: getattr(result, name) for name in ("node", "rows", "weight", "value", "loss")}
    return figures | {"against": result.against and asdict(result.against)}


@_body.register
def _(result: PredictResult) -> Json:
    leaves = paths(result.tree, result.leaves)
    return {"rows": _rows(result.new, leaf=leaves, prediction=_values(result, result.predictions))}


def _trees(result: TreeDiff) -> Json:
    def shifts(rows: Predictions) -> Json:
        parts = {
            "all": rows.shift,
            "leaf_values": rows.leaf_value_shift,
            "structure": rows.structure_shift,
        }
        return {name: asdict(shift) for name, shift in parts.items()}

    at, step, after = result.at, result.parting, result.after.structure.paths
    keys = ("change", "moved", "column_changed", "broke_tie", "for_want_of_rows")
    return {
        "before": _tree(result.before),
        "after": _tree(result.after),
        "change": result.change,
        "node": result.node,
        "max_shift": result.max_shift,
        "shift": shifts(result.judged),
        "changes": [
            {"node": each.path, "node_after": after[each.after]}
            | {key: getattr(each, key) for key in keys}
            for each in result.steps
            if each.change != "same"
        ],
        "changed_sides": result.data.rows[result.changed_sides_at(step)].tolist() if step else [],
        "regrouped": int(result.regrouped.sum()),
        "at": at
        and {
            "shift": shifts(at),
            "rows": list(
                _rows(
                    at.records, before=_values(result, at.before), after=_values(result, at.after)
                )
            ),
        },
    }


@_body.register
def _(result: PerturbResult) -> Json:
    def cell(value: float | None) -> float | str | None:
        return (
            classes[int(value)]
            if (classes := result.data.response.levels) and value is not None
            else value
        )

    edits = [
        {"row": int(result.data.rows[each.position]), "from": cell(each.old), "to": cell(each.new)}
        for each in result.changes
    ]
    return _trees(result) | {"edits": edits}


@_body.register
def _(result: DiffResult) -> Json:
    def changed(change: int) -> Json:
        tables = zip(
            ("old_row", "new_row"),
            (result.data, result.new),
            result.changes[:, change],
            strict=True,
        )
        return {name: None if row == NONE else int(data.rows[row]) for name, data, row in tables}

    cause, scores = result.cause, None
    if result.parting and result.scores is not None:
        old, new = (
            dict(zip(("old_table", "new_table"), row, strict=True))
            for row in result.scores.tolist()
        )
        scores = {"node": result.parting.path, "old_split": old, "new_split": new}
    return _trees(result) | {
        **{name: getattr(result, name) for name in ("added", "removed", "revised", "p_value")},
        "unusual": result.is_unusual,
        "seed": result.seed,
        "scores": scores,
        "cause": cause
        and {
            "rows": [*map(changed, cause.changes.tolist())],
            "each_alone": cause.each_alone,
            "untried": cause.untried,
        },
    }


@_body.register
def _(result: LooResult) -> Json:
    outcomes = result.outcomes
    examples, which = result.distinct_first_splits()
    splits = [_split(result.split_without(omission)) for omission in examples.tolist()]
    columns = {
        "change": texts(CHANGES, outcomes.change),
        "node": paths(result.tree, outcomes.node),
        "first_split": which,
        "loss": outcomes.split_loss[:, FIRST_SPLIT],
        **{name: getattr(outcomes, name) for name in LOO_FIGURES},
    }

    def with_splits(objects: Iterator[Json]) -> Iterator[Json]:
        for each in objects:
            split, loss = splits[each["first_split"]], each.pop("loss")
            each["first_split"] = split and {**split, "loss": loss}
            yield each

    body: Json = {
        "tree": _tree(result.tree),
        "counts": result.counts,
        "counts_by_node": result.counts_by_node(),
        "training_error": result.training_error,
        "loo_error": result.loo_error,
        "verified": result.verified,
    }
    if result.groups:
        columns = {"group": np.array(result.groups, dtype=object), **columns}
        body["groups"] = with_splits(
            _objects(columns | {"rows": np.bincount(result.omission_of_row)})
        )
        columns = {name: column[result.omission_of_row] for name, column in columns.items()}
    rows = _rows(result.data, **columns, held_out=_values(result, result.held_out))
    return body | {"rows": with_splits(rows)}


@_body.register
def _(result: TippingResult) -> Json:
    def tip(tip: Tip | None) -> Json | None:
        return vars(tip) | {"split": _split(tip.split)} if tip else None

    omit = result.omit
    return {
        "node": result.node,
        "to": result.asked.to,
        "split": _split(result.tree[result.node].split),
        "deviation": result.deviation,
        "tried": result.tried,
        "rows": [
            {
                "row": row.row,
                "label": result.data.label(row.position),
                "value": row.value,
                "down": tip(row.down),
                "up": tip(row.up),
            }
            for row in result.rows
        ],
        "omit": omit and {"rows": omit.rows, "minimal": omit.minimal, "split": _split(omit.split)},
        "guarantee": result.guarantee and asdict(result.guarantee),
    }


@_body.register
def _(result: ResampleResult) -> Json:
    how, errors, shares = (
        asdict(result.resampling),
        result.survival_error,
        (0, 0.025, 0.25, 0.5, 0.75, 0.975, 1),
    )
    thresholds = {
        name: dict(zip(map(str, shares), np.quantile(values, shares).tolist(), strict=True))
        for name, values in thresholds_by_column(result).items()
    }
    return {
        **{name: how[name] for name in ("replicates", "method", "seed", "fraction", "noise")},
        "tree": _tree(result.tree),
        "first_split": {
            "kept": result.kept,
            "columns": result.first_columns,
            "thresholds": thresholds,
        },
        "splits": [
            {
                "node": result.tree.structure.paths[node],
                "survival": float(result.survival[node]),
                "error": float(errors[node]),
            }
            for node in result.tree.structure.splits
        ],
        "used_anywhere": result.used_anywhere,
        "mean_abs_shift": result.mean_abs_shift,
        "agreement": result.agreement,
        "rows": _rows(
            result.data,
            prediction=result.predictions,
            mean_abs_shift=result.row_shifts,
            low=result.band[0],
            high=result.band[1],
        ),
    }


@_body.register
def _(result: ReportResult) -> Json:
    parts = {
        "fit": result.fit,
        "loo": result.loo,
        "tipping": result.tipping,
        "resample": result.resample,
    }
    return {name: part and _body(part) for name, part in parts.items()}

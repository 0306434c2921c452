"""Each result's table, mostly one line for each row: what CSV and `to_frame` give."""

from functools import singledispatch

import numpy as np

from treestab.analysis.compare import CHANGES
from treestab.analysis.fit import FitResult, LeafResult, PredictResult
from treestab.analysis.loo.result import LooResult
from treestab.analysis.report import ReportResult
from treestab.analysis.resample import ResampleResult
from treestab.analysis.result import Result
from treestab.analysis.tipping.result import TippingResult
from treestab.analysis.treediff import TreeDiff
from treestab.arrays import Array, Floats
from treestab.render.columns import LOO_FIGURES, cells, identify, paths, texts
from treestab.render.wording import rule

Columns = dict[str, Array]


def _values(result: Result, name: str, values: Floats) -> Columns:
    """One column, or for classes one for each class's share."""
    names = [f"{name}_{level}" for level in result.data.response.levels] or [name]
    return dict(zip(names, values.T, strict=True))


def _from_records(records: list[dict[str, object]], names: list[str], text: set[str]) -> Columns:
    return {
        name: np.array(
            [record.get(name) for record in records], dtype=object if name in text else float
        )
        for name in names
    }


@singledispatch
def table(result: Result) -> Columns:
    raise NotImplementedError(type(result))


@table.register
def _(result: FitResult) -> Columns:
    """One line for each node."""
    records: list[dict[str, object]] = []
    for node in result.tree.nodes:
        splits = {"split": node.split, "runner_up": node.runner_up, "rival": node.rival}
        records.append(
            {name: split and rule(split, full=True) for name, split in splits.items()}
            | {
                "margin": node.runner_up and node.runner_up.margin,
                "strength": node.strength,
                "verdict": node.verdict,
            }
        )
    nodes, names = (
        result.tree.structure.nodes,
        ["split", "runner_up", "margin", "rival", "strength", "verdict"],
    )
    return {
        "path": paths(result.tree, np.arange(len(nodes))),
        "rows": nodes.rows,
        **_values(result, "value", nodes.value),
        "loss": nodes.loss,
        **_from_records(records, names, set(names) - {"margin", "strength"}),
    }


@table.register
def _(result: LeafResult) -> Columns:
    response = cells(result.data.response)[result.positions]
    figures = {"response": response, "residual": result.residuals, "loss": result.losses}
    return identify(result.data, result.positions) | figures


@table.register
def _(result: PredictResult) -> Columns:
    predictions = _values(result, "prediction", result.predictions)
    return identify(result.new) | {"leaf": paths(result.tree, result.leaves)} | predictions


@table.register
def _(result: TreeDiff) -> Columns:
    rows = result.at or result.judged
    return {
        **identify(rows.records, rows.positions),
        "leaf_before": paths(result.before, rows.leaves_before),
        "leaf_after": paths(result.after, rows.leaves_after),
        **_values(result, "before", rows.before),
        **_values(result, "partition_kept", rows.partition_kept),
        **_values(result, "after", rows.after),
        "shift": rows.shifts,
        **({} if result.at else {"regrouped": result.regrouped}),
    }


@table.register
def _(result: LooResult) -> Columns:
    outcomes, omission = result.outcomes, result.omission_of_row
    examples, which = result.distinct_first_splits()
    rules = [rule(result.split_without(example), full=True) for example in examples.tolist()]
    return {
        **identify(result.data),
        **({"group": texts(result.groups, omission)} if result.groups else {}),
        "change": texts(CHANGES, outcomes.change[omission]),
        "node": paths(result.tree, outcomes.node[omission]),
        "first_split": texts(rules, which[omission]),
        **_values(result, "held_out", result.held_out),
        **{name: getattr(outcomes, name)[omission] for name in LOO_FIGURES},
    }


@table.register
def _(result: TippingResult) -> Columns:
    records: list[dict[str, object]] = []
    for row in result.rows:
        records.append({"value": row.value})
        for name, tip in (("down", row.down), ("up", row.up)):
            records[-1] |= (
                {name: tip.at, f"{name}_split": rule(tip.split, full=True)} if tip else {}
            )
    positions = np.array([row.position for row in result.rows], dtype=np.intp)
    names = ["value", "down", "down_split", "up", "up_split"]
    return identify(result.data, positions) | _from_records(
        records, names, {"down_split", "up_split"}
    )


@table.register
def _(result: ResampleResult) -> Columns:
    figures = {"prediction": result.predictions, "mean_abs_shift": result.row_shifts}
    return identify(result.data) | figures | {"low": result.band[0], "high": result.band[1]}


@table.register
def _(result: ReportResult) -> Columns:
    return (table(result.loo) if result.loo else {}) | table(result.resample)

"""`fit` as JSON and CSV."""

import numpy as np

from treestab.analysis.splits import Split, Value
from treestab.arrays import Array
from treestab.commands.fit import FitResult
from treestab.render.export.columns import Columns, value_columns
from treestab.render.export.parts import Json
from treestab.render.export.tree import segments_json, split_json, tree_json
from treestab.render.wording import rule


def body(result: FitResult) -> Json:
    table = result.candidates
    listed = [
        {
            "split": split_json(each.split),
            "left_loss": each.left_loss,
            "right_loss": each.right_loss,
        }
        for each in (table.candidates if table else ())
    ]
    candidates = table and {"node": table.node, "whole": table.is_whole, "splits": listed}
    return {
        "tree": tree_json(result.tree),
        "candidates": candidates,
        "segments": segments_json(result.tree),
        "leaks": [{"column": leak.column, "only_zeros": leak.only_zeros} for leak in result.leaks],
    }


def table(result: FitResult) -> Columns:
    """One line for each node. A leaf's has its segment's figures."""
    nodes, arrays = result.tree.nodes, result.tree.structure.nodes

    def of_leaves(name: str, figures: list[Value | None]) -> Columns:
        cells = np.full(arrays.value.shape, np.nan)
        for leaf, figure in zip(result.tree.structure.leaves, figures, strict=True):
            cells[leaf] = [*figure.values()] if isinstance(figure, dict) else figure
        return value_columns(result, name, cells)

    return {
        "path": np.array([node.path for node in nodes], dtype=object),
        "rows": arrays.rows,
        **value_columns(result, "value", arrays.value),
        "loss": arrays.loss,
        "split": _rules([node.split for node in nodes]),
        "runner_up": _rules([node.runner_up for node in nodes]),
        "margin": np.array([node.runner_up and node.runner_up.margin for node in nodes], float),
        "rival": _rules([node.rival for node in nodes]),
        "strength": np.array([node.strength for node in nodes], dtype=float),
        "verdict": np.array([node.verdict for node in nodes], dtype=object),
        "effect": np.array([node.effect for node in nodes], dtype=object),
        "effect_p": np.array([node.effect_p for node in nodes], dtype=float),
        "gain": np.array([node.gain for node in nodes], dtype=float),
        "weight": arrays.weight,
        **of_leaves("total", [each.total for each in result.segments]),
        **of_leaves("relativity", [each.relativity for each in result.segments]),
        **of_leaves("low", [each.low for each in result.segments]),
        **of_leaves("high", [each.high for each in result.segments]),
    }


def _rules(splits: list[Split | None]) -> Array:
    return np.array([split and rule(split, full=True) for split in splits], dtype=object)

"""`fit` as JSON and CSV."""

import numpy as np

from treestab.commands.fit import FitResult
from treestab.render.export.columns import (
    Columns,
    from_records,
    paths,
    value_columns,
)
from treestab.render.export.parts import Json
from treestab.render.export.tree import split_json, tree_json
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
    return {"tree": tree_json(result.tree), "candidates": candidates}


def table(result: FitResult) -> Columns:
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
        **value_columns(result, "value", nodes.value),
        "loss": nodes.loss,
        **from_records(records, names, set(names) - {"margin", "strength"}),
    }

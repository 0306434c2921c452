"""What `perturb`, `diff` and `update` share in JSON and CSV."""

from treestab.analysis.treediff import Predictions, TreeDiff
from treestab.render.export.columns import Columns, identify, paths, value_columns
from treestab.render.export.parts import Json, json_values, row_objects
from treestab.render.export.tree import tree_json


def trees_json(result: TreeDiff) -> Json:
    def shifts(rows: Predictions) -> Json:
        parts = {
            "all": rows.shift,
            "leaf_values": rows.leaf_value_shift,
            "structure": rows.structure_shift,
        }
        return {name: {"max": shift.max, "rms": shift.rms} for name, shift in parts.items()}

    at, step, after = result.at, result.parting, result.after.structure.paths
    return {
        "before": tree_json(result.before),
        "after": tree_json(result.after),
        "change": result.change,
        "node": result.node,
        "max_shift": result.max_shift,
        "shift": shifts(result.judged),
        "new_rows_shift": result.new_rows and shifts(result.new_rows),
        "changes": [
            {
                "node": each.path,
                "node_after": after[each.after],
                "change": each.change,
                "moved": each.moved,
                "column_changed": each.column_changed,
                "broke_tie": each.broke_tie,
                "for_want_of_rows": each.for_want_of_rows,
            }
            for each in result.steps
            if each.change != "same"
        ],
        "changed_sides": result.data.rows[result.changed_sides_at(step)].tolist() if step else [],
        "regrouped": int(result.regrouped.sum()),
        "at": at
        and {
            "shift": shifts(at),
            "rows": list(
                row_objects(
                    at.records,
                    before=json_values(result, at.before),
                    after=json_values(result, at.after),
                )
            ),
        },
    }


def trees_table(result: TreeDiff) -> Columns:
    rows = result.at or result.judged
    return {
        **identify(rows.records, rows.positions),
        "leaf_before": paths(result.before, rows.leaves_before),
        "leaf_after": paths(result.after, rows.leaves_after),
        **value_columns(result, "before", rows.before),
        **value_columns(result, "partition_kept", rows.partition_kept),
        **value_columns(result, "after", rows.after),
        "shift": rows.shifts,
        **({} if result.at else {"regrouped": result.regrouped}),
    }

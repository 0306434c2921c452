"""Changes in the predictors as JSON: what `diff` and `update` share."""

from collections.abc import Sequence

from treestab.analysis.inputs import InputChange
from treestab.data.dataset import Records
from treestab.render.export.parts import Json


def inputs_json(changes: Sequence[InputChange], new: Records) -> list[Json]:
    return [
        {
            "column": change.column.name,
            "kind": change.kind,
            "alarming": change.is_alarming,
            "count": len(change.positions),
            "examined": change.examined,
            "first_row": int(new.rows[change.positions].min()),
            "new_levels": change.new_levels,
            "range": [change.values.min(), change.values.max()] if change.kind == "range" else None,
            "old_range": change.old.range,
            "old_gap_share": change.old.gaps / change.old.rows,
        }
        for change in changes
    ]

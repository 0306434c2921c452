"""`diff` as JSON and CSV."""

from treestab.commands.diff.result import DiffResult
from treestab.render.export.parts import Json
from treestab.render.export.treediff import trees_json, trees_table
from treestab.tree.rules import NONE


def body(result: DiffResult) -> Json:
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
    return trees_json(result) | {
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


table = trees_table

"""`perturb` as JSON and CSV."""

from treestab.commands.perturb import PerturbResult
from treestab.render.export.parts import Json
from treestab.render.export.treediff import trees_json, trees_table


def body(result: PerturbResult) -> Json:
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
    return trees_json(result) | {"edits": edits}


table = trees_table

"""`diff` as JSON and CSV."""

from treestab.commands.diff.cause import Cause, Explanation
from treestab.commands.diff.result import DiffResult
from treestab.render.export.inputs import inputs_json
from treestab.render.export.parts import Json
from treestab.render.export.treediff import trees_json, trees_table
from treestab.tree.rules import NONE


def body(result: DiffResult) -> Json:
    explanations = [_explanation(result, each) for each in result.explanations]
    return trees_json(result) | {
        "added": result.added,
        "removed": result.removed,
        "revised": result.revised,
        "p_value": result.p_value,
        "leaf_shift": result.leaf_shift,
        "unusual": result.is_unusual,
        "seed": result.seed,
        **(explanations[0] if explanations else {"scores": None, "cause": None}),
        "explanations": explanations,
        "inputs": inputs_json(result.inputs, result.new),
    }


def _explanation(result: DiffResult, explanation: Explanation) -> Json:
    old, new = ({"old_table": old, "new_table": new} for old, new in explanation.scores.tolist())
    return {
        "scores": {"node": explanation.step.path, "old_split": old, "new_split": new},
        "cause": explanation.cause and _cause(result, explanation.cause),
    }


def _cause(result: DiffResult, cause: Cause) -> Json:
    rows = [
        {
            "old_row": None if old == NONE else int(result.data.rows[old]),
            "new_row": None if new == NONE else int(result.new.rows[new]),
        }
        for old, new in result.changes[:, cause.changes].T.tolist()
    ]
    return {"rows": rows, "each_alone": cause.each_alone, "untried": cause.untried}


table = trees_table

"""`update` as JSON and CSV."""

from treestab.commands.update.experience import LeafExperience
from treestab.commands.update.result import ApprovedSplit, Disturbance, UpdateResult
from treestab.render.export.inputs import inputs_json
from treestab.render.export.parts import Json
from treestab.render.export.tree import split_json
from treestab.render.export.treediff import trees_json, trees_table


def body(result: UpdateResult) -> Json:
    return trees_json(result) | {
        "keep": result.keep,
        "splits": [*map(_split, result.splits)],
        "grown": [
            {"node": path, "challenger": split_json(challenger), "lead": lead}
            for path, (challenger, lead) in result.grown.items()
        ],
        "leaves": [*map(_leaf, result.leaves)],
        "updated": _disturbance(result.updated),
        "plain_refit": _disturbance(result.plain_refit),
        "inputs": inputs_json(result.inputs, result.data),
    }


def _split(each: ApprovedSplit) -> Json:
    return {
        "node": each.path,
        "split": split_json(each.split),
        "outcome": each.outcome,
        "challenger": split_json(each.challenger),
        "lead": each.lead,
        "sides": each.today.sides,
        "thin": each.today.is_thin,
        "effect": each.today.effect,
        "effect_p": each.today.effect_p,
        "effect_gone": each.today.effect_has_gone,
    }


def _leaf(leaf: LeafExperience) -> Json:
    return {
        "node": leaf.path,
        "rows": leaf.rows,
        "weight": leaf.weight,
        "expected": leaf.expected,
        "actual": leaf.actual,
        "low": leaf.low,
        "high": leaf.high,
        "ratio": leaf.ratio,
        "off": leaf.is_off,
    }


def _disturbance(disturbance: Disturbance) -> Json:
    return {
        "changed_splits": disturbance.changed_splits,
        "new_splits": disturbance.new_splits,
        "moved_share": disturbance.moved_share,
    }


table = trees_table

"""Trees and splits as JSON."""

from treestab.analysis.segments import Segment
from treestab.analysis.splits import Other, Split, Surrogate
from treestab.analysis.view import Node, TreeView
from treestab.render.export.parts import Json
from treestab.render.wording import rule

MOST_INDENTED_NODES = 2_000


def split_json(split: Split | None) -> Json | None:
    if split is None:
        return None
    figures = {
        "column": split.column,
        "threshold": split.threshold,
        "levels": split.levels,
        "missing": split.missing,
        "loss": split.loss,
    }
    if isinstance(split, Other):
        figures |= {"margin": split.margin, "moved": split.moved}
    return figures | {"rule": rule(split, full=True)}


def tree_json(tree: TreeView) -> Json:
    """A large tree's nodes are made one at a time, to be streamed."""
    nodes = (_node_json(tree.node(index)) for index in range(len(tree)))
    return {"nodes": nodes if len(tree) > MOST_INDENTED_NODES else list(nodes)}


def _node_json(node: Node) -> Json:
    return {
        "path": node.path,
        "rows": node.rows,
        "weight": node.weight,
        "value": node.value,
        "loss": node.loss,
        "split": split_json(node.split),
        "runner_up": split_json(node.runner_up),
        "rival": split_json(node.rival),
        "aliases": [*map(split_json, node.aliases)],
        "strength": node.strength,
        "verdict": node.verdict,
        "near_pruning": node.near_pruning,
        "gain": node.gain,
        "effect": node.effect,
        "effect_p": node.effect_p,
        "unsearched": node.unsearched,
        "surrogates": [*map(_surrogate_json, node.split.surrogates if node.split else ())],
    }


def _surrogate_json(surrogate: Surrogate) -> Json:
    split = surrogate.split
    return {
        "column": split.column,
        "threshold": split.threshold,
        "levels": split.levels,
        "reversed": surrogate.is_reversed,
        "agreement": surrogate.agreement,
        "rule": rule(split, not surrogate.is_reversed, full=True),
    }


def segments_json(tree: TreeView) -> list[Json]:
    return [*map(_segment_json, tree.segments)]


def _segment_json(segment: Segment) -> Json:
    return {
        "path": segment.path,
        "rows": segment.rows,
        "weight": segment.weight,
        "total": segment.total,
        "value": segment.value,
        "relativity": segment.relativity,
        "low": segment.low,
        "high": segment.high,
    }

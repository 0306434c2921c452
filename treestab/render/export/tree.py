"""Trees and splits as JSON."""

from treestab.analysis.splits import Other, Split
from treestab.analysis.view import TreeView
from treestab.render.export.parts import Json
from treestab.render.wording import rule


def split_json(split: Split | None) -> Json | None:
    if split is None:
        return None
    keys = ["column", "threshold", "levels", "missing", "loss"]
    keys += ["margin", "moved"] if isinstance(split, Other) else []
    return {key: getattr(split, key) for key in keys} | {"rule": rule(split, full=True)}


def tree_json(tree: TreeView) -> Json:
    return {
        "nodes": [
            vars(node)
            | {name: split_json(getattr(node, name)) for name in ("split", "runner_up", "rival")}
            | {"aliases": [*map(split_json, node.aliases)]}
            for node in tree.nodes
        ]
    }

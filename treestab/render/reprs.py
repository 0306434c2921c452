"""What trees, nodes, splits and segments show at a Python prompt."""

from treestab.analysis.segments import Segment
from treestab.analysis.splits import Other, Split, Value
from treestab.analysis.view import Node, TreeView
from treestab.render.wording import count, interval, number, rule, shares


def of_tree(tree: TreeView) -> str:
    root, structure = tree.root, tree.structure
    if root.split is None:
        return f"<Tree of one leaf, {count(root.rows, 'row')}: predicts {_value(root.value)}>"
    return (
        f"<Tree of {len(structure.leaves):,} leaves, depth {structure.nodes.depth.max()}, "
        f"{count(root.rows, 'row')}: first split {rule(root.split)}>"
    )


def of_node(node: Node) -> str:
    what = rule(node.split) if node.split else f"predicts {_value(node.value)}"
    judged = f", {node.verdict}, {node.effect}" if node.verdict else ""
    return f"<Node {node.path}, {count(node.rows, 'row')}: {what}{judged}>"


def of_split(split: Split) -> str:
    if not isinstance(split, Other):
        return f"<Split {rule(split)}>"
    return (
        f"<Split {rule(split)}: margin {number(split.margin)}, moves {count(split.moved, 'row')}>"
    )


def of_segment(segment: Segment) -> str:
    text = f"Segment {segment.path}, {count(segment.rows, 'row')}: predicts {_value(segment.value)}"
    if isinstance(segment.low, float) and isinstance(segment.high, float):
        text += f" ({interval(segment.low, segment.high)})"
    return f"<{text}>"


def _value(value: Value) -> str:
    return shares(value) if isinstance(value, dict) else number(value)

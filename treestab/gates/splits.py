"""The gates that look at each split of one tree."""

from collections.abc import Iterator

from treestab.analysis import subjects
from treestab.analysis.result import Finding
from treestab.analysis.view import TreeView

SPLIT_RULES = ("fragile",)


def findings(tree: TreeView, rule: str, levels: int) -> Iterator[Finding]:
    """The splits in the top `levels` that breach one of SPLIT_RULES, shallowest first."""
    depth = tree.structure.nodes.depth
    for index, verdict in sorted(tree.verdicts().items(), key=lambda item: depth[item[0]]):
        if verdict != "clear" and depth[index] < levels:
            node = tree.node(index)
            yield Finding(rule, node.path, subjects.of_split(node), node.strength)

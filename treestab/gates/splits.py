"""The gates that look at each split of one tree."""

from collections.abc import Iterator

from treestab.analysis import subjects
from treestab.analysis.result import Finding
from treestab.analysis.view import TreeView

SPLIT_RULES = ("fragile", "unproven")


def findings(tree: TreeView, rule: str, levels: int) -> Iterator[Finding]:
    """The splits in the top `levels` that breach one of SPLIT_RULES, shallowest first."""
    if rule == "unproven":
        breaching = [index for index, effect in tree.effects().items() if effect != "real"]
    else:
        breaching = [index for index, verdict in tree.verdicts().items() if verdict != "clear"]
    depth = tree.structure.nodes.depth
    for index in sorted(breaching, key=lambda index: depth[index]):
        if depth[index] < levels:
            node = tree.node(index)
            size = node.effect_p if rule == "unproven" else node.strength
            yield Finding(rule, node.path, subjects.of_split(node), size)

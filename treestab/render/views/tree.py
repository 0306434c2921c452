"""The parts of a tree that several commands show."""

from collections.abc import Iterator

import numpy as np

from treestab.analysis.margins import CLEAR_STRENGTH
from treestab.analysis.result import Finding, Result
from treestab.analysis.splits import Other, Split
from treestab.analysis.treediff import TreeDiff
from treestab.analysis.view import Node, TreeView
from treestab.render import wording
from treestab.render.document import TONES, Line, Span, Tone
from treestab.render.wording import Values, count, listing, number, percent, rule, short

MOST_SPLITS = 15
DEEPEST_INDENT = 36


def levels_to_show(tree: TreeView, full: bool, most: int = MOST_SPLITS) -> int:
    """How many levels of splits fit in a short output."""
    depths = np.sort(tree.structure.nodes.depth[tree.structure.splits])
    return int(depths[most]) if len(depths) > most and not full else int(depths.max(initial=0)) + 1


def path_to(tree: TreeView, index: int) -> list[tuple[Split, bool]]:
    """The splits above a node, and whether it lies on the left of each."""
    steps, node = [], 0
    while node != index:
        right, split = int(tree.structure.nodes.right[node]), tree.split(node)
        assert split
        steps.append((split, index < right))
        node = node + 1 if index < right else right
    return steps


def place(path: str) -> str:
    return "the first split" if path == "root" else f"the split at {path}"


def subject(path: str, split: Split | None, named: bool) -> str:
    """A split as part of a sentence, with its rule unless that has just been given."""
    return f"{place(path)}, {rule(split)}," if named else place(path)


def splits_below(tree: TreeView, index: int) -> int:
    """Including the node's own."""
    return int(tree.structure.ends[index] - index) // 2


def share_of_gain(node: Node, other: Other) -> str:
    """How much of what the node's split saves would be lost by taking the other."""
    return percent(other.margin / node.gain) if node.gain and node.gain > 0 else "-"


def challenger(node: Node, other: Other, full: bool = False) -> str:
    return (
        f"{rule(other, full=full)} (margin {number(other.margin)}, "
        f"{share_of_gain(node, other)} of gain; moves {count(other.moved, 'row')})"
    )


def reading(node: Node) -> str:
    """What a split's effect and its verdict mean together."""
    assert node.split
    column, rival = short(node.split.column), node.rival
    cut = "grouping" if node.split.kind == "categorical" else "cut"
    if node.effect != "real":
        return "this split could be noise"
    if node.verdict == "clear":
        return f"{column} matters, and the {cut} is firm"
    if is_only_unsearched(node):
        return f"{column} matters; an untried grouping of levels might serve as well"
    if rival is None:
        return f"{column} matters"
    if rival.column == node.split.column:
        return f"{column} matters; the exact {cut} is uncertain"
    if node.gain and rival.margin > node.gain / 2:
        return f"{column} matters, but its lead over {short(rival.column)} could be chance"
    return f"{short(rival.column)} would serve as well as {column}"


def is_only_unsearched(node: Node) -> bool:
    """Whether the split would be clear, had every subset of levels been tried."""
    is_strong = node.strength is None or node.strength >= CLEAR_STRENGTH
    return node.unsearched and is_strong and node.verdict == "fragile"


def tone_of(node: Node) -> Tone:
    """For a split: good if it is real and clear, and bad if it could be noise."""
    if node.effect != "real":
        return "bad"
    return "good" if node.verdict == "clear" else "warn"


def evidence(node: Node) -> str:
    assert node.effect_p is not None
    return f"{node.effect}, {wording.p_value(node.effect_p)}"


def standing(node: Node) -> Span:
    assert node.verdict
    return f"{node.verdict}, strength {wording.strength(node.strength)}", TONES[node.verdict]


def outline(tree: TreeView, values: Values, full: bool) -> Iterator[Line]:
    levels, structure = levels_to_show(tree, full), tree.structure

    def lines(index: int, lead: str, indent: str) -> Iterator[Line]:
        node, depth = tree.node(index), structure.nodes.depth[index]
        name: Span = (node.path + "  ", "strong")
        rows = f"  {count(node.rows, 'row')}"
        lead, indent = lead[-DEEPEST_INDENT:], indent[-DEEPEST_INDENT:]
        if node.split is None or depth >= levels:
            below = count(splits_below(tree, index), "more split")
            text = below if node.split else f"predicts {values(node.value)}"
            yield Line(lead, indent + "   ", [name, (text, "plain"), (rows, "quiet")])
            return
        title: Span = (rule(node.split, full=full) + "  ", "strong")
        yield Line(lead, indent + "│    ", [name, title, standing(node), (rows, "quiet")])
        for text, tone in _details(node, full):
            yield Line(indent + "│  ", indent + "│    ", [(text, tone)])
        yield from lines(index + 1, indent + "├─ ", indent + "│  ")
        yield from lines(int(structure.nodes.right[index]), indent + "└─ ", indent + "   ")

    return lines(0, "", "")


def _details(node: Node, full: bool) -> Iterator[Span]:
    yield f"{reading(node)} ({evidence(node)})", tone_of(node)
    if node.runner_up:
        role = "runner-up and rival" if node.rival == node.runner_up else "runner-up"
        yield f"{role}: {challenger(node, node.runner_up, full)}", "quiet"
    if node.rival is None:
        yield "no rival: it is measured against not splitting", "quiet"
    elif node.rival != node.runner_up:
        yield f"rival: {challenger(node, node.rival, full)}", "quiet"
    if aliases := [rule(alias, full=full) for alias in node.aliases]:
        yield f"same rows as: {listing(aliases, len(aliases) if full else 2)}", "quiet"
    if node.unsearched:
        yield "a column has too many levels for every grouping to be tried", "quiet"
    if node.split and node.split.surrogates:
        yield _surrogates(node.split, full), "quiet"
    if node.near_pruning:
        yield "close to being pruned", "warn"


def _surrogates(split: Split, full: bool) -> str:
    """Each is worded as the condition for going left, like the split's own rule."""
    shown = [
        f"{rule(each.split, not each.is_reversed, full)} ({percent(each.agreement)} agree)"
        for each in split.surrogates
    ]
    return f"surrogates: {listing(shown, len(shown) if full else 2)}"


def describe_split(result: Result, finding: Finding) -> str:
    """A finding under a gate that looks at single splits."""
    node = result.judged_tree[finding.node or ""]
    whose = " of the new tree" if isinstance(result, TreeDiff) else ""
    name = f"{place(node.path)}{whose}, {rule(node.split)},"
    if finding.rule == "unproven":
        return f"{name} could be noise ({evidence(node)})."
    if is_only_unsearched(node):
        return f"{name} is fragile: an untried grouping of levels might serve as well."
    return f"{name} is {node.verdict} (strength {wording.strength(node.strength)})."

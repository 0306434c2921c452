"""Trees as nested boxes, which wrap on a phone, and the flow of rows between two trees' leaves."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from markupsafe import Markup

from treestab.analysis.treediff import TreeDiff
from treestab.analysis.view import Node, TreeView
from treestab.arrays import Floats, Ints
from treestab.render.document import TONES, Picture
from treestab.render.html.svg import WIDTH, element, picture, text
from treestab.render.views.tree import evidence, levels_to_show, splits_below, standing, tone_of
from treestab.render.wording import Values, count, percent, rule, short

MOST_SPLITS = 31
LEVELS_ACROSS = 3  # a deeper tree is drawn downwards, as an outline
MOST_LEAVES = 12
OTHERS = -1


def tree_picture(tree: TreeView, values: Values, survival: Floats | None = None) -> Picture:
    boxes = _Boxes(tree, values, judged=True, survival=survival)
    style = "tree across" if boxes.levels <= LEVELS_ACROSS else "tree"
    caption = "The tree. Rows that meet a rule follow the upper branch."
    return Picture(caption, element("div", boxes.branch(0), class_=style), wide=True)


def side_by_side(result: TreeDiff, captions: tuple[str, str], judged: bool) -> Iterator[Picture]:
    """`judged` says whether each split has its effect and verdict, as one that was grown does."""
    values, changed = Values(result.data), [step for step in result.steps if step.change != "same"]
    for caption, tree, changes in (
        (captions[0], result.before, {step.before: step.change for step in changed}),
        (captions[1], result.after, {step.after: step.change for step in changed}),
    ):
        boxes = _Boxes(tree, values, judged, changes=changes)
        yield Picture(caption, element("div", boxes.branch(0), class_="tree"))


@dataclass(frozen=True, eq=False)
class _Boxes:
    """A tree's upper levels, with a box for each node."""

    tree: TreeView
    values: Values
    judged: bool
    survival: Floats | None = None  # by node
    changes: Mapping[int, str] = field(default_factory=dict)  # by node

    @cached_property
    def levels(self) -> int:
        return levels_to_show(self.tree, False, MOST_SPLITS)

    def branch(self, index: int) -> Markup:
        node, nodes = self.tree.node(index), self.tree.structure.nodes
        heading = element(
            "span", f"{short(node.path, 20)}, {count(node.rows, 'row')}", class_="quiet"
        )
        if change := self.changes.get(index):
            heading += " " + element("span", change, class_=f"badge {TONES[change]}")

        def box(label: str, style: str, remarks: Iterable[Markup] = ()) -> Markup:
            lines = [element("div", heading), element("div", label, class_="rule"), *remarks]
            return element("div", Markup().join(lines), class_=f"node {style}")

        if node.split is None:
            content = box(f"predicts {self.values(node.value)}", "leaf")
        elif nodes.depth[index] >= self.levels:
            content = box(count(splits_below(self.tree, index), "more split"), "leaf")
        else:
            if self.judged:
                content = box(rule(node.split), f"is-{tone_of(node)}", self._remarks(index, node))
            else:
                content = box(rule(node.split), "is-plain")
            children = self.branch(index + 1) + self.branch(int(nodes.right[index]))
            content += element("div", children, class_="children")
        return element("div", content, class_="branch")

    def _remarks(self, index: int, node: Node) -> Iterator[Markup]:
        yield element("div", evidence(node), class_="good" if node.effect == "real" else "bad")
        verdict, tone = standing(node)
        yield element("div", verdict, class_=tone)
        if node.near_pruning:
            yield element("div", "close to being pruned", class_="warn")
        if self.survival is not None:
            filled = element("span", style=f"width:{self.survival[index]:.0%}")
            meter = element("span", filled, class_="meter")
            yield element("div", meter + f" survives {percent(self.survival[index])}")


def flow(result: TreeDiff) -> Picture:
    flows, values = result.flows, Values(result.data)
    old, new = (_largest(leaves, flows.count) for leaves in (flows.leaf, flows.set))
    (old, new), which = np.unique([old, new], axis=1, return_inverse=True)
    counts = np.bincount(which, flows.count)
    unit, gap, left, right = 220 / counts.sum(), 15.0, 140.0, WIDTH - 140.0
    parts = [text(left, 12, "Before", "end", "title"), text(right, 12, "After", "start", "title")]

    def stack(tree: TreeView, leaves: Ints, across: Ints, x: float, anchor: str) -> Floats:
        """Draw one side's leaves, and return the top of each flow there."""
        tops, y = np.empty(len(leaves)), 28.0
        for leaf in sorted(set(leaves.tolist()), key=lambda leaf: (leaf == OTHERS, leaf)):
            own = np.flatnonzero(leaves == leaf)
            own, start = own[np.lexsort([across[own], across[own] == OTHERS])], y
            tops[own] = y + unit * (np.cumsum(counts[own]) - counts[own])
            y = y + unit * counts[own].sum()
            node = None if leaf == OTHERS else tree.node(leaf)
            label = (
                f"{short(node.path, 8)}: {short(values(node.value), 13)}"
                if node
                else "other leaves"
            )
            parts.append(
                element(
                    "rect", x=x - 3, y=start, width=6, height=max(y - start, 1.0), class_="stop"
                )
            )
            parts.append(
                text(x + (8 if anchor == "start" else -8), (start + y) / 2 + 4, label, anchor)
            )
            y += gap
        return tops

    starts = stack(result.before, old, new, left, "end")
    ends = stack(result.after, new, old, right, "start")
    is_main = (counts == [counts[old == leaf].max() for leaf in old]) & (
        counts == [counts[new == leaf].max() for leaf in new]
    )
    for start, end, rows, main in zip(starts, ends, counts, is_main, strict=True):
        size, middle = max(rows * unit, 1.0), WIDTH / 2
        outline = (
            f"M{left} {start:.1f}C{middle} {start:.1f} {middle} {end:.1f} {right} "
            f"{end:.1f}v{size:.1f}C{middle} {end + size:.1f} {middle} {start + size:.1f} {left} "
            f"{start + size:.1f}z"
        )
        ribbon = element(
            "path",
            element("title", count(int(rows), "row")),
            d=outline,
            class_="flow" if main else "flow moved",
        )
        parts.insert(0 if main else len(parts), ribbon)
    caption = (
        "The flow of rows between leaves, with each leaf's prediction. Outlined bands leave "
        "their leaf's main body."
    )
    return Picture(
        caption,
        picture(parts, float(np.max(np.maximum(starts, ends) + counts * unit)) + 14, caption),
    )


def _largest(leaves: Ints, counts: Ints) -> Ints:
    """The leaves, with all but the largest merged into one."""
    kept = np.argsort(-np.bincount(leaves, counts), kind="stable")[:MOST_LEAVES]
    return np.where(np.isin(leaves, kept), leaves, OTHERS)

"""Trees as nested boxes, which wrap on a phone, and the flow of rows between two trees' leaves."""

from collections.abc import Iterator, Mapping

import numpy as np
from markupsafe import Markup

from treestab.analysis.treediff import TreeDiff
from treestab.analysis.view import TreeView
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
    levels = levels_to_show(tree, False, MOST_SPLITS)
    caption = "The tree. Rows that meet a rule follow the upper branch."
    style = "tree across" if levels <= LEVELS_ACROSS else "tree"
    return Picture(
        caption,
        element("div", _branch(tree, 0, values, levels, survival, {}), class_=style),
        wide=True,
    )


def side_by_side(result: TreeDiff) -> Iterator[Picture]:
    values, changed = Values(result.data), [step for step in result.steps if step.change != "same"]
    for caption, tree, changes in (
        ("Before", result.before, {step.before: step.change for step in changed}),
        ("After", result.after, {step.after: step.change for step in changed}),
    ):
        branch = _branch(tree, 0, values, levels_to_show(tree, False, MOST_SPLITS), None, changes)
        yield Picture(caption, element("div", branch, class_="tree"))


def _branch(
    tree: TreeView,
    index: int,
    values: Values,
    levels: int,
    survival: Floats | None,
    changes: Mapping[int, str],
) -> Markup:
    node, is_cut = tree.node(index), tree.structure.nodes.depth[index] >= levels
    heading = [
        element("span", f"{short(node.path, 20)}, {count(node.rows, 'row')}", class_="quiet")
    ]
    if index in changes:
        heading.append(element("span", changes[index], class_=f"badge {TONES[changes[index]]}"))
    lines = [element("div", Markup(" ").join(heading))]
    if node.split is None or is_cut:
        label = (
            count(splits_below(tree, index), "more split")
            if node.split
            else f"predicts {values(node.value)}"
        )
        lines.append(element("div", label, class_="rule"))
        return element(
            "div", element("div", Markup().join(lines), class_="node leaf"), class_="branch"
        )

    verdict, _ = standing(node)
    lines += [
        element("div", rule(node.split), class_="rule"),
        element("div", evidence(node), class_="good" if node.effect == "real" else "bad"),
        element("div", verdict, class_="good" if node.verdict == "clear" else "warn"),
    ]
    lines += [element("div", "close to being pruned", class_="warn")] * node.near_pruning
    if survival is not None:
        meter = element(
            "span", element("span", style=f"width:{survival[index]:.0%}"), class_="meter"
        )
        lines.append(element("div", meter + f" survives {percent(survival[index])}"))
    children = (
        _branch(tree, child, values, levels, survival, changes)
        for child in (index + 1, int(tree.structure.nodes.right[index]))
    )
    box = element("div", Markup().join(lines), class_=f"node is-{tone_of(node)}")
    return element(
        "div", box + element("div", Markup().join(children), class_="children"), class_="branch"
    )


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
            tops[own], y = (
                y + unit * (np.cumsum(counts[own]) - counts[own]),
                y + unit * counts[own].sum(),
            )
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

    starts, ends = (
        stack(result.before, old, new, left, "end"),
        stack(result.after, new, old, right, "start"),
    )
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

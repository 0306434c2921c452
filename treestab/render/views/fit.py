"""`fit`."""

from collections.abc import Iterator

from treestab.analysis.candidates import Candidate, CandidateTable
from treestab.analysis.view import Node, TreeView
from treestab.commands.fit import FitResult
from treestab.render import wording
from treestab.render.document import TONES, Block, Grid, Heading, Outline, Paragraph, Verdict
from treestab.render.views.tree import levels_to_show, outline, path_to, place
from treestab.render.wording import Values, conditions, count, number, rule, verb

MOST_LEAVES = 16


def body(result: FitResult, full: bool) -> Iterator[Block]:
    tree, values = result.tree, Values(result.data)
    yield verdict(result)
    if result.candidates is None:
        return
    yield Heading("Tree (rows that meet a rule go left)")
    yield Outline(list(outline(tree, values, full)))
    if levels_to_show(tree, full) < levels_to_show(tree, True):
        yield Paragraph(f"--full shows all {len(tree.structure.splits):,} splits.", "quiet")
    yield Heading("Leaves")
    yield leaves(tree, values, full)
    yield Heading(f"Candidates for {place(result.candidates.node)}")
    yield candidates(result, result.candidates, full)


def verdict(result: FitResult) -> Verdict:
    root = result.tree.root
    if root.split is None:
        reason = "no split meets the settings" if root.loss else "the response is constant"
        reason = reason if result.data.predictors else "there are no predictors"
        prediction = Values(result.data)(root.value)
        return Verdict(f"The tree is a single leaf that predicts {prediction}: {reason}.", "plain")
    assert root.verdict
    text = f"The first split, {rule(root.split)}, is {root.verdict}{_because(result.tree, root)}"
    below = [verdict for node, verdict in result.tree.verdicts().items() if node]
    kinds = " or ".join(sorted(set(below) - {"clear"}))
    if (unsure := len(below) - below.count("clear")) == len(below) > 0:
        text += f"; {'every' if unsure > 1 else 'the'} split below it is {kinds}"
    elif unsure:
        text += (
            f"; {unsure:,} of the {count(len(below), 'split')} below it {verb(unsure, 'are')} "
            f"{kinds}"
        )
    return Verdict(text + ".", TONES[root.verdict])


def _because(tree: TreeView, root: Node) -> str:
    if root.verdict == "clear":
        return f" (strength {wording.strength(root.strength)})"
    if root.verdict == "tied":
        return f": {rule(root.rival)} fits exactly as well"
    if min(tree["L"].rows, tree["R"].rows) == 1:
        return ": one side rests on a single row"
    if root.rival is None:
        return ": it is barely better than not splitting"
    return (
        f": its lead over {rule(root.rival)}, which would move {count(root.rival.moved, 'row')}, "
        "is within the noise"
    )


def leaves(tree: TreeView, values: Values, full: bool) -> Grid:
    every, rows = tree.structure.leaves.tolist(), tree.structure.nodes.rows
    shown = every if full else sorted(sorted(every, key=lambda leaf: -rows[leaf])[:MOST_LEAVES])
    cells = [
        [node.path, conditions(path_to(tree, leaf), full), f"{node.rows:,}", values(node.value)]
        for leaf, node in zip(shown, map(tree.node, shown), strict=True)
    ]
    note = f"The {len(shown)} largest of {len(every):,} leaves." if len(shown) < len(every) else ""
    align = "wlrl" if isinstance(tree.root.value, dict) else "wlrr"
    return Grid(["Leaf", "Rule", "Rows", "Prediction"], align, cells, note=note)


def candidates(result: FitResult, table: CandidateTable, full: bool) -> Grid:
    node, loss = result.tree[table.node], result.words.total

    def role(candidate: Candidate) -> str:
        if not candidate.split.moved:
            return "winner" if candidate.is_winner else "alias"
        others = {"runner-up": node.runner_up, "rival": node.rival}
        same = rule(candidate.split, full=True)
        return ", ".join(name for name, other in others.items() if same == rule(other, full=True))

    cells = [
        [
            rule(each.split, full=full),
            *map(number, (each.left_loss, each.right_loss, each.left_loss + each.right_loss)),
            number(each.split.margin),
            role(each),
        ]
        for each in table.candidates
    ]
    return Grid(
        ["Split", f"Left {loss}", f"Right {loss}", "Total", "Margin", ""],
        "lrrrrl",
        cells,
        ["strong" if each.is_winner else "plain" for each in table.candidates],
        "" if table.is_whole else "The best few, and the best of each column.",
    )

"""`fit`."""

from collections.abc import Iterator

import numpy as np

from treestab.analysis.candidates import Candidate, CandidateTable
from treestab.analysis.view import TreeView
from treestab.commands.fit import FitResult
from treestab.render import wording
from treestab.render.document import Block, Grid, Heading, Outline, Paragraph, Verdict
from treestab.render.views import segments
from treestab.render.views.tree import (
    is_only_unsearched,
    levels_to_show,
    outline,
    place,
    reading,
    share_of_gain,
    tone_of,
)
from treestab.render.wording import Values, count, number, rule, short, verb


def body(result: FitResult, full: bool) -> Iterator[Block]:
    tree, values = result.tree, Values(result.data)
    yield verdict(result)
    if result.candidates is None:
        yield segments.table(tree, result.data, full)
        return
    yield Paragraph(f"{_lead(tree)} {_splits_below(tree)}".rstrip())
    yield Heading("Tree (rows that meet a rule go left)")
    yield Outline(list(outline(tree, values, full)))
    if levels_to_show(tree, full) < levels_to_show(tree, True):
        yield Paragraph(f"--full shows all {len(tree.structure.splits):,} splits.", "quiet")
    yield Heading("Leaves")
    yield segments.table(tree, result.data, full)
    yield Heading(f"Candidates for {place(result.candidates.node)}")
    yield candidates(result, result.candidates, full)


def verdict(result: FitResult) -> Verdict:
    root = result.tree.root
    if root.split is None:
        reason = "no split meets the settings" if root.loss else "the response is constant"
        reason = reason if result.data.predictors else "there are no predictors"
        prediction = Values(result.data)(root.value)
        return Verdict(f"The tree is a single leaf that predicts {prediction}: {reason}.", "plain")
    but = "and" if (root.verdict == "clear") == (root.effect == "real") else "but"
    text = f"The first split, {rule(root.split)}, is {root.verdict} {but} {root.effect}"
    if any(leak.column == root.split.column for leak in result.leaks):
        return Verdict(f"{text}. However, {short(root.split.column)} is a likely leak.", "warn")
    return Verdict(f"{text}: {reading(root)}.", tone_of(root))


def _lead(tree: TreeView) -> str:
    """The reason for the first split's verdict."""
    root, rival = tree.root, tree.root.rival
    if rival and root.verdict == "tied":
        return f"{rule(rival)} fits exactly as well."
    if min(tree["L"].rows, tree["R"].rows) == 1:
        return "One side rests on a single row."
    other = f"{rule(rival)}, which would move {count(rival.moved, 'row')}," if rival else "no split"
    if root.verdict == "clear" or is_only_unsearched(root):
        return f"Its lead over {other} has strength {wording.strength(root.strength)}."
    return f"Its lead over {other} is within the noise."


def _splits_below(tree: TreeView) -> str:
    real = [*tree.effects().values()][1:].count("real")
    verdicts = [*tree.verdicts().values()][1:]
    if not verdicts:
        return ""
    if len(verdicts) == 1:
        return f"The split below it is {verdicts[0]} and {'real' if real else 'unproven'}."

    def some(amount: int) -> str:
        return f"{amount:,} {verb(amount, 'are')}" if amount else "none is"

    return (
        f"Of the {len(verdicts):,} splits below it, {some(real)} real and "
        f"{some(verdicts.count('clear'))} clear."
    )


def candidates(result: FitResult, table: CandidateTable, full: bool) -> Grid:
    node, loss = result.tree[table.node], result.words.total

    def role(candidate: Candidate) -> str:
        if not candidate.split.moved:
            return "winner" if candidate.is_winner else "alias"
        others = {"runner-up": node.runner_up, "rival": node.rival}
        same = rule(candidate.split, full=True)
        return ", ".join(name for name, other in others.items() if same == rule(other, full=True))

    # Among many candidates the losses all begin with the same digits, and the gain says more.
    # Where gaps are skipped, the losses of two columns are sums over different rows.
    skips_gaps = result.model.uses_surrogates and any(
        np.isnan(column.values).any() for column in result.data.predictors
    )
    shows_losses = (table.is_whole or full) and not skips_gaps
    notes = [] if table.is_whole else ["The best few, and the best of each column."]
    notes += ["Each is scored on the rows that have its column."] if skips_gaps else []
    digits = wording.EXACT_DIGITS if len(result.data) <= wording.WORKED_BY_HAND else wording.DIGITS

    def figures(each: Candidate) -> list[float]:
        if shows_losses:
            return [each.left_loss, each.right_loss, each.left_loss + each.right_loss]
        return [(node.gain or 0) - each.split.margin]

    headers = [f"Left {loss}", f"Right {loss}", "Total"] if shows_losses else ["Gain"]
    cells = [
        [
            rule(each.split, full=full),
            *(number(figure, digits) for figure in [*figures(each), each.split.margin]),
            share_of_gain(node, each.split),
            role(each),
        ]
        for each in table.candidates
    ]
    return Grid(
        ["Split", *headers, "Margin", "Of gain", ""],
        f"l{'r' * len(headers)}rrw",
        cells,
        ["strong" if each.is_winner else "plain" for each in table.candidates],
        " ".join(notes),
    )

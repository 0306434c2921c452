"""Two trees as a diff: what `perturb` and `diff` share."""

from collections.abc import Iterator

import numpy as np

from treestab.analysis.result import Finding
from treestab.analysis.treediff import Shifted, Step, TreeDiff
from treestab.analysis.view import Node, TreeView
from treestab.data.dataset import Records
from treestab.options.gates import MAX_SHIFT
from treestab.render.document import (
    TONES,
    Block,
    Grid,
    Heading,
    Line,
    Outline,
    Paragraph,
    Span,
    Tone,
    Verdict,
)
from treestab.render.views import shifts
from treestab.render.views.findings import effect
from treestab.render.views.tree import DEEPEST_INDENT, place, splits_below
from treestab.render.wording import (
    FEW,
    Values,
    count,
    number,
    rows_named,
    rule,
    sentence,
    verb,
)

LEVELS_BELOW_A_FLIP = 3
MOST_LINES = 48
SIGNS: dict[str, Tone] = {"-": "removed", "+": "added", " ": "plain"}
PAST = {"relabel": "is relabelled", "nudge": "is nudged", "flip": "flips"}


def remarks(column_changed: bool, broke_tie: bool, for_want_of_rows: bool) -> list[str]:
    flags = {
        "another column": column_changed,
        "only broke a tie": broke_tie,
        "too few rows remain": for_want_of_rows,
    }
    return [remark for remark, applies in flags.items() if applies]


def verdict(result: TreeDiff) -> Verdict:
    """It leads with the first split: the lowest splits of a small tree nearly always flip."""
    root, worst = result.steps[0], result.worst
    if root.change != "same":
        text = _in_words(result, root)
    elif split := result.before.root.split:
        text = f"the first split, {rule(split)}, holds"
    else:
        text = "the tree is still a single leaf"
    if worst is None and result.before.root.split:
        text += ", and so does every other"
    elif worst and worst is not root:
        text += f"; {_in_words(result, worst)}"
    tone = TONES[root.change] if root.change == "flip" or result.change != "flip" else "warn"
    return Verdict(sentence(text) + ".", tone)


def _in_words(result: TreeDiff, step: Step) -> str:
    old, new = result.before.split(step.before), result.after.split(step.after)
    if old is None:
        return (
            f"{'the tree' if step.path == 'root' else 'leaf ' + step.path} gains a split, "
            f"{rule(new)}"
        )
    if new is None:
        return (
            f"{place(step.path)}, {rule(old)}, vanishes"
            + " because too few rows remain" * step.for_want_of_rows
        )
    text = f"{place(step.path)} {PAST[step.change]} from {rule(old)} to {rule(new)}"
    moved = (
        f"moving {count(step.moved, 'row')}" if step.moved else "with the same rows on each side"
    )
    return f"{text}, {moved}" + " (that only broke a tie)" * step.broke_tie


def structure(result: TreeDiff, full: bool) -> Iterator[Block]:
    yield Heading("First split")
    yield first_splits(result)
    yield from outline(result, full)


def outline(result: TreeDiff, full: bool) -> Iterator[Block]:
    yield Heading("Tree")
    lines = list(_Diff(result, full).lines(result.steps[0], 0))
    if not full and len(lines) > MOST_LINES:
        rest = f"... {len(lines) - MOST_LINES:,} more lines; --full shows them"
        lines[MOST_LINES:] = [Line("  ", "  ", [(rest, "quiet")])]
    yield Outline(lines, is_diff=True)


def first_splits(result: TreeDiff) -> Grid:
    def cells(name: str, root: Node) -> list[str]:
        if root.split is None:
            return [name, rule(None), number(root.loss), "", "", ""]
        runner_up = (
            [rule(root.runner_up), number(root.runner_up.margin)]
            if root.runner_up
            else ["none", ""]
        )
        return [name, rule(root.split), number(root.split.loss), *runner_up, root.verdict or ""]

    loss = result.words.total
    headers = ["", "Split", sentence(loss), "Runner-up", "Margin", "Verdict"]
    return Grid(
        headers, "wlrlrw", [cells("Before", result.before.root), cells("After", result.after.root)]
    )


class _Diff:
    def __init__(self, result: TreeDiff, full: bool) -> None:
        self._result, self._full, self._values = result, full, Values(result.data)
        self._steps = {step.before: step for step in result.steps}
        rows, size = result.judged, len(result.before)
        noticeable = rows.shifts > shifts.NOTICEABLE * np.abs(rows.before).max(axis=1)
        touched = np.bincount(rows.leaves_before[noticeable], minlength=size) > 0
        touched[[step.before for step in result.steps if step.change != "same"]] = True
        running = np.append([0], np.cumsum(touched))
        self._touched = running[result.before.structure.ends] > running[:-1]

    def _line(self, sign: str, depth: int, node: Node, note: str = "", value: str = "") -> Line:
        tone = SIGNS[sign]
        what = (
            rule(node.split, full=self._full)
            if node.split
            else f"predicts {value or self._values(node.value)}"
        )
        lead = sign + " " + " " * min(2 * depth, DEEPEST_INDENT)
        spans: list[Span] = [
            (f"{node.path}  {what}", tone),
            (f"  {count(node.rows, 'row')}{note}", "quiet"),
        ]
        return Line(lead, lead + "    ", spans, tone)

    def lines(self, step: Step, depth: int) -> Iterator[Line]:
        before, after = self._result.before, self._result.after
        old, new = before.node(step.before), after.node(step.after)
        if step.change != "same":
            notes = [f"{count(step.moved, 'row')} {verb(step.moved, 'change')} sides"] * bool(
                step.moved
            )
            notes += remarks(step.column_changed, step.broke_tie, step.for_want_of_rows)
            text = f"{step.change} at {step.path}" + (": " + ", ".join(notes) if notes else "")
            yield Line("@@ ", "   ", [(text + " @@", "strong")])
        if step.change == "flip":
            yield from self._subtree("-", before, step.before, depth, LEVELS_BELOW_A_FLIP)
            yield from self._subtree("+", after, step.after, depth, LEVELS_BELOW_A_FLIP)
            return
        if not self._touched[step.before] and not self._full and depth:
            yield self._line(" ", depth, new, ", all unchanged" if new.split else "")
            return
        was, now = ("", "") if old.split else shifts.printed(self._values, old.value, new.value)
        if step.change != "same" or was != now:
            yield self._line("-", depth, old, value=was)
            yield self._line("+", depth, new, value=now)
        else:
            yield self._line(" ", depth, new)
        if old.split:
            for child in (step.before + 1, int(before.structure.nodes.right[step.before])):
                yield from self.lines(self._steps[child], depth + 1)

    def _subtree(
        self, sign: str, tree: TreeView, index: int, depth: int, levels: int
    ) -> Iterator[Line]:
        node, more = tree.node(index), splits_below(tree, index) - 1
        is_cut = levels <= 1 and more > 0 and not self._full
        yield self._line(sign, depth, node, f", {count(more, 'more split')}" if is_cut else "")
        if node.split and not is_cut:
            for child in (index + 1, int(tree.structure.nodes.right[index])):
                yield from self._subtree(sign, tree, child, depth + 1, levels - 1)


def rows_and_predictions(result: TreeDiff, full: bool) -> Iterator[Block]:
    if about_rows := list(_rows(result, full)):
        yield Heading("Rows")
        yield from about_rows
    yield from shifts.predictions(result, full)


def _rows(result: TreeDiff, full: bool) -> Iterator[Paragraph]:
    """Rows are named only if they all can be: the tree's diff has already counted them."""
    if (step := result.parting) and step.moved and (full or step.moved <= FEW):
        named = rows_named(result.data, result.changed_sides_at(step), step.moved)
        yield Paragraph(f"At {step.path}, {named} {verb(step.moved, 'change')} sides.")
    if result.worst and not result.regrouped.any():
        yield Paragraph("Every leaf holds the same rows as before.")


def effect_on_rows(result: TreeDiff, finding: Finding, which: str = "") -> str:
    """A finding's effect and the rows behind it, which are `which` rows, such as "old "."""
    if finding.positions:
        how = "over the limit" if finding.rule == MAX_SHIFT else "changing sides"
        return f"{effect(finding)} ({how}: {_few_rows(result.data, finding.positions, which)})"
    if isinstance(finding, Shifted):
        rows = _few_rows(finding.records, finding.beyond)
        return f"{effect(finding)} in {finding.records.origin.name} (over the limit: {rows})"
    return effect(finding)


def _few_rows(records: Records, positions: tuple[int, ...], which: str = "") -> str:
    if len(positions) > FEW:
        return count(len(positions), f"{which}row")
    return which + rows_named(records, positions)

"""Two trees as a diff: what `perturb` and `diff` share."""

from collections.abc import Iterator

import numpy as np

from treestab.analysis.result import Finding
from treestab.analysis.splits import value_of
from treestab.analysis.treediff import Predictions, Shift, Shifted, Step, TreeDiff
from treestab.analysis.view import Node, TreeView
from treestab.options.gates import MAX_SHIFT
from treestab.render import wording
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
from treestab.render.views.findings import effect
from treestab.render.views.tree import DEEPEST_INDENT, place, splits_below
from treestab.render.wording import (
    Values,
    count,
    number,
    row_name,
    rows_named,
    rule,
    sentence,
    verb,
)

LEVELS_BELOW_A_FLIP = 3
MOST_LINES = 48
MOST_ROWS = 10
SIGNS: dict[str, Tone] = {"-": "removed", "+": "added", " ": "plain"}
PAST = {"relabel": "is relabelled", "nudge": "is nudged", "flip": "flips"}


def remarks(column_changed: bool, broke_tie: bool, for_want_of_rows: bool) -> list[str]:
    flags = {
        "another column": column_changed,
        "only broke a tie": broke_tie,
        "for want of rows": for_want_of_rows,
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
            + " for want of rows" * step.for_want_of_rows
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
        # Shifts too small to print are not worth a line.
        noticeable = rows.shifts > 1e-7 * np.abs(rows.before).max(axis=1)
        touched = np.bincount(rows.leaves_before[noticeable], minlength=size) > 0
        touched[[step.before for step in result.steps if step.change != "same"]] = True
        running = np.append(0, np.cumsum(touched))
        self._touched = running[result.before.structure.ends] > running[:-1]

    def _line(self, sign: str, depth: int, node: Node, note: str = "") -> Line:
        tone = SIGNS[sign]
        what = (
            rule(node.split, full=self._full)
            if node.split
            else f"predicts {self._values(node.value)}"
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
        if step.change != "same" or (
            old.split is None and self._values(old.value) != self._values(new.value)
        ):
            yield from (self._line("-", depth, old), self._line("+", depth, new))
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
    data, rows = result.data, result.judged
    yield Heading("Rows")
    if (step := result.parting) and step.moved:
        moved = result.changed_sides_at(step)
        named = rows_named(data, moved, len(moved) if full else wording.FEW)
        yield Paragraph(f"At {step.path}, {named} {verb(len(moved), 'change')} sides.")
    if regrouped := int(result.regrouped.sum()):
        yield Paragraph(
            f"{regrouped:,} of {count(len(rows.positions), 'row')} {verb(regrouped, 'have')} "
            "different leaf-mates."
        )
    else:
        yield Paragraph("Every leaf holds the same rows as before.")

    yield Heading("Predictions")
    if not rows.shift.max:
        yield Paragraph(f"No prediction changes{' for the old rows' if result.new_rows else ''}.")
    else:
        yield _flows(result, full)
        yield _shifts(rows)
    if result.new_rows and result.new_rows.shift.max > rows.shift.max:
        yield Heading("Predictions for new rows")
        yield _at(result, result.new_rows, full)
    if result.at:
        yield Heading(f"Predictions at {result.at.records.origin.name}")
        yield _at(result, result.at, full)
        yield _shifts(result.at)


def _shifts(rows: Predictions) -> Grid:
    parts: dict[str, Shift] = {
        "In all": rows.shift,
        "From leaf values alone": rows.leaf_value_shift,
        "From structure": rows.structure_shift,
    }
    noise = 1e-13 * float(np.abs(rows.before).max(initial=0))
    cells = [
        [name, *(number(size * (size > noise), 6) for size in (shift.max, shift.rms))]
        for name, shift in parts.items()
    ]
    return Grid(["Shift", "Largest", "RMS"], "wrr", cells)


def _comparison(result: TreeDiff, rows: Predictions, index: int, values: Values) -> list[str]:
    response = result.data.response
    old = result.before.structure.paths[rows.leaves_before[index]]
    new = result.after.structure.paths[rows.leaves_after[index]]
    figures = (rows.before, rows.partition_kept, rows.after)
    return [
        old if old == new else f"{old} -> {new}",
        *(values(value_of(response, each[index])) for each in figures),
    ]


def _grid(result: TreeDiff, first: str, align: str, cells: list[list[str]], note: str) -> Grid:
    align += "llll" if result.data.response.levels else "lrrr"
    return Grid([first, "Leaf", "Before", "Old leaf refitted", "After"], align, cells, note=note)


def _flows(result: TreeDiff, full: bool) -> Grid:
    """Rows that share both leaves share a line."""
    rows, values = result.judged, Values(result.data)
    keys = rows.leaves_before * len(result.after) + rows.leaves_after
    _, first, sizes = np.unique(keys, return_index=True, return_counts=True)
    shifts = rows.shifts[first]
    shown = np.arange(len(first))
    if not full and len(first) > MOST_ROWS:
        shown = np.argsort(-shifts, kind="stable")[: min(MOST_ROWS, np.count_nonzero(shifts))]
    cells = [
        [f"{sizes[flow]:,}", *_comparison(result, rows, first[flow], values)] for flow in shown
    ]
    note = (
        f"The {count(len(shown), 'largest shift')}; --format csv lists every row."
        if len(shown) < len(first)
        else ""
    )
    return _grid(result, "Rows", "r", cells, note)


def _at(result: TreeDiff, rows: Predictions, full: bool) -> Grid:
    values, total = Values(result.data), len(rows.positions)
    shown, note = np.arange(total), ""
    if not full and total > MOST_ROWS:
        shown = np.argsort(-rows.shifts, kind="stable")[:MOST_ROWS]
        note = f"The {MOST_ROWS} largest shifts of {total:,}; --full shows them all."
    cells = [
        [row_name(rows.records, rows.positions[index]), *_comparison(result, rows, index, values)]
        for index in shown.tolist()
    ]
    return _grid(result, "Row", "l", cells, note)


def effect_on_rows(result: TreeDiff, finding: Finding, which: str = "") -> str:
    """A finding's effect and the rows behind it, which are `which` rows, such as "old "."""
    if finding.positions:
        how = "over the limit" if finding.rule == MAX_SHIFT else "changing sides"
        return f"{effect(finding)} ({how}: {which}{rows_named(result.data, finding.positions)})"
    if isinstance(finding, Shifted):
        rows = rows_named(finding.records, finding.beyond)
        return f"{effect(finding)} in {finding.records.origin.name} (over the limit: {rows})"
    return effect(finding)

"""`diff`."""

import math
from collections.abc import Iterator

from treestab.analysis.result import Finding
from treestab.commands.diff.cause import Cause, Explanation
from treestab.commands.diff.result import DiffResult
from treestab.commands.diff.unusual import UNUSUAL
from treestab.render import replay
from treestab.render.document import Block, Command, Grid, Heading, Paragraph
from treestab.render.views import inputs, treediff
from treestab.render.views.findings import EFFECTS, REPLAY
from treestab.render.wording import FEW, count, listing, number, row_name, rule, told_apart
from treestab.tree.rules import NONE

EXAMINED = "new row"


def body(result: DiffResult, full: bool) -> Iterator[Block]:
    yield treediff.verdict(result)
    yield from refresh(result)
    if result.new_rows:
        yield from inputs.section(result.inputs, EXAMINED, full)
    yield from treediff.structure(result, full)
    for explanation in result.explanations:
        yield from explained(result, explanation, full)
    yield from treediff.rows_and_predictions(result, full)


def refresh(result: DiffResult) -> Iterator[Block]:
    if not result.changes.size:
        yield Paragraph("The two tables hold the same rows, in the columns that the tree uses.")
        return
    matched = "id" if "id" in result.options else "content"
    yield Paragraph(
        f"{count(result.added, 'row')} added, {result.removed:,} removed and "
        f"{result.revised:,} revised (matched by {matched})."
    )
    yield _unusual(result)


def _evidence(result: DiffResult) -> str:
    """The p-value, and beside it the size of the shift."""
    size = f"by up to {number(result.leaf_shift, 2)} standard errors"
    if math.isinf(result.leaf_shift):
        size = "where they had no spread"
    return f"p = {number(result.p_value, 2)}; the old leaves move {size}"


def _unusual(result: DiffResult) -> Paragraph:
    evidence = _evidence(result)
    if result.is_unusual:
        why = "it moves the tree's values more than chance would"
        return Paragraph(f"The refresh is unusual ({evidence}): {why}.", "bad")
    if result.is_too_small_to_test:
        return Paragraph(
            f"So few revisions are never unusual ({evidence}), however large; --max-shift "
            "judges them."
        )
    why = "chance moves the tree's values as much"
    if result.p_value <= UNUSUAL:
        why = "the shift is more than chance, but too small to matter"
    return Paragraph(f"The refresh is not unusual ({evidence}): {why}.", "good")


def explained(result: DiffResult, explanation: Explanation, full: bool) -> Iterator[Block]:
    step, loss = explanation.step, result.words.total
    splits = {"Old": result.before.split(step.before), "New": result.after.split(step.after)}
    on_old, on_new = map(told_apart, explanation.scores.T.tolist())
    cells = [
        [name, rule(split, full=full), *scores]
        for (name, split), *scores in zip(splits.items(), on_old, on_new, strict=True)
    ]
    yield Heading(f"Where the trees part: {step.path}")
    yield Grid(["", "Split", f"Old table's {loss}", f"New table's {loss}"], "wlrr", cells)
    if explanation.cause:
        yield Paragraph(cause(result, explanation.cause, full))
    elif not result.changes.size:
        yield Paragraph("The tables' columns are in another order, and the first wins a tie.")
    elif step.change != "relabel":
        yield Paragraph("No cause was found short of the whole refresh.")


def cause(result: DiffResult, cause: Cause, full: bool = False) -> str:
    total = len(cause.changes)
    most = total if full else FEW
    named = listing([_change(result, change) for change in cause.changes[: most + 1]], most, total)
    restores = "brings the old split back (confirmed by refitting)"
    if total == 1:
        text = f"Cause: undoing {named} alone {restores}."
    elif cause.each_alone:
        text = f"Cause: undoing any one of these {restores}: {named}."
    else:
        return f"No single cause was found. Undoing these {total:,} together {restores}: {named}."
    untried = f" {count(cause.untried, 'less likely change')} went untried."
    return text + untried * bool(cause.untried)


def _change(result: DiffResult, change: int) -> str:
    old, new = result.changes[:, change]
    if new == NONE:
        return f"removed row {row_name(result.data, old)}"
    return f"{'added' if old == NONE else 'revised'} row {row_name(result.new, new)}"


def describe(result: DiffResult, finding: Finding) -> str:
    if finding.rule == "unusual":
        return f"the refresh moves the tree's values more than chance would ({_evidence(result)})."
    if finding.rule == "inputs":
        return inputs.describe(result.inputs, finding, EXAMINED)
    why = cause_of(result, finding)
    text = f"the refresh {treediff.effect_on_rows(result, finding, 'old ')}."
    return text + (f" {cause(result, why)}" if why else "")


def cause_of(result: DiffResult, finding: Finding) -> Cause | None:
    """A cause is sought only for the changes that the headline names."""
    causes = {each.step.path: each.cause for each in result.explanations}
    return causes.get(finding.node or "") if finding.rule in EFFECTS else None


def replay_of(result: DiffResult, finding: Finding) -> Command:
    files = [result.new.origin.name]
    return replay.command(REPLAY, result, "diff", files=files, seed=result.seed or None)

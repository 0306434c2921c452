"""`diff`."""

from collections.abc import Iterator

from treestab.analysis.result import Finding
from treestab.commands.diff.cause import Cause
from treestab.commands.diff.result import DiffResult
from treestab.render import replay
from treestab.render.document import Block, Command, Grid, Heading, Paragraph
from treestab.render.views import treediff
from treestab.render.views.findings import EFFECTS, REPLAY
from treestab.render.wording import FEW, count, listing, number, row_name, rule
from treestab.tree.rules import NONE


def body(result: DiffResult, full: bool) -> Iterator[Block]:
    yield treediff.verdict(result)
    yield from refresh(result)
    yield from treediff.structure(result, full)
    yield from parting(result, full)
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
    p = f"p = {number(result.p_value, 2)}"
    if result.is_unusual:
        yield Paragraph(
            f"The refresh is unusual ({p}): it moves the tree's values more than chance would.",
            "bad",
        )
    elif result.is_too_small_to_test:
        yield Paragraph(
            f"So few revisions are never unusual ({p}), however large; --max-shift judges them."
        )
    else:
        yield Paragraph(
            f"The refresh is not unusual ({p}): chance moves the tree's values as much.", "good"
        )


def parting(result: DiffResult, full: bool) -> Iterator[Block]:
    if (step := result.parting) is None or result.scores is None:
        return
    splits = {"Old": result.before.split(step.before), "New": result.after.split(step.after)}
    loss = result.words.total
    cells = [
        [name, rule(split, full=full), *map(number, scores)]
        for (name, split), scores in zip(splits.items(), result.scores.tolist(), strict=True)
    ]
    yield Heading(f"Where the trees part: {step.path}")
    yield Grid(["", "Split", f"Old table's {loss}", f"New table's {loss}"], "wlrr", cells)
    if result.cause:
        yield Paragraph(cause(result, result.cause, full))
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
        p_value = number(finding.size or 0, 4)
        return f"the refresh moves the tree's values more than chance would (p = {p_value})."
    why = cause_of(result, finding)
    text = f"the refresh {treediff.effect_on_rows(result, finding, 'old ')}."
    return text + (f" {cause(result, why)}" if why else "")


def cause_of(result: DiffResult, finding: Finding) -> Cause | None:
    """A cause is sought only where the trees first part."""
    is_there = result.parting is not None and finding.node == result.parting.path
    return result.cause if is_there and finding.rule in EFFECTS else None


def replay_of(result: DiffResult, finding: Finding) -> Command:
    seed = [replay.option("seed", result.seed)] if result.seed else []
    return replay.command(REPLAY, result, "diff", *seed, files=[result.new.origin.name])

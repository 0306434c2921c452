"""`perturb`."""

from collections.abc import Iterator

from treestab.analysis.result import Finding
from treestab.commands.perturb import PerturbResult
from treestab.render import replay
from treestab.render.document import Block, Command, Paragraph
from treestab.render.views import treediff
from treestab.render.views.findings import REPLAY
from treestab.render.wording import Values, listing, row_name, rows_named, short


def body(result: PerturbResult, full: bool) -> Iterator[Block]:
    yield treediff.verdict(result)
    yield changes(result)
    yield from treediff.structure(result, full)
    yield from treediff.rows_and_predictions(result, full)


def changes(result: PerturbResult) -> Paragraph:
    data, values = result.data, Values(result.data)
    revisions = [
        f"from {values.response(change.old)} to {values.response(change.new)} in row "
        + row_name(data, change.position)
        for change in result.changes
        if change.new is not None
    ]
    omitted = [change.position for change in result.changes if change.new is None]
    parts = [f"{short(data.response.name)} goes {listing(revisions)}"] if revisions else []
    parts += [f"{rows_named(data, omitted)} omitted"] if omitted else []
    return Paragraph(f"The change: {'; '.join(parts)}.")


def describe(result: PerturbResult, finding: Finding) -> str:
    return f"the change {treediff.effect_on_rows(result, finding)}."


def replay_of(result: PerturbResult, finding: Finding) -> Command:
    return replay.command(REPLAY, result, "perturb", *_perturbation(result))


def _perturbation(result: PerturbResult) -> Iterator[str]:
    levels = result.data.response.levels
    for change in result.changes:
        yield from replay.row_options(result, [change.position])
        if change.new is None:
            yield "--omit"
        else:
            yield replay.option("set", levels[int(change.new)] if levels else change.new)
    if result.at:
        yield replay.option("at", result.at.records.origin.name)

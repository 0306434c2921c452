"""`perturb`."""

from collections.abc import Iterator

from treestab.analysis.perturb import PerturbResult
from treestab.render.document import Block, Paragraph
from treestab.render.views import treediff
from treestab.render.wording import Values, listing, row_name, rows_named, short


def perturb(result: PerturbResult, full: bool) -> Iterator[Block]:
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

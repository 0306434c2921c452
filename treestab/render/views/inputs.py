"""Changes in the predictors: what `diff` and `update` share."""

from collections.abc import Iterator, Sequence

from treestab.analysis.inputs import InputChange
from treestab.analysis.result import Finding
from treestab.render.document import Block, Heading, Paragraph
from treestab.render.wording import FEW, count, date, exact, listing, percent, sentence, short


def section(changes: Sequence[InputChange], rows: str, full: bool) -> Iterator[Block]:
    """`rows` is what the examined rows are called, such as "new row"."""
    yield Heading("Predictors")
    if not changes:
        yield Paragraph("No predictor has new gaps, new levels or values far out of range.")
    shown = changes if full else changes[:FEW]
    for change in shown:
        text = sentence(in_words(change, rows))
        if change.is_alarming:
            yield Paragraph(text, "bad")
        else:
            yield Paragraph(f"{text} Chance could explain that.")
    if more := len(changes) - len(shown):
        yield Paragraph(f"--full shows {count(more, 'more change')}.", "quiet")


def in_words(change: InputChange, rows: str) -> str:
    name, old = f"column {short(change.column.name)}", change.old
    where = f"in {len(change.positions):,} of {count(change.examined, rows)}"
    if change.kind == "gaps":
        before = f"{percent(old.gaps / old.rows)} of the rows" if old.gaps else "none"
        return f"{name} is missing {where}, against {before} before."
    if change.kind == "levels":
        levels = change.new_levels
        named = listing([short(level, 30) for level in levels[: FEW + 1]], FEW, len(levels))
        return f"{name} has {count(len(levels), 'new level')} {where}: {named}."

    def span(low: float, high: float) -> str:
        ends = (date(end) if change.column.kind == "date" else exact(end, 4) for end in (low, high))
        return " to ".join(dict.fromkeys(ends))

    assert old.range
    found = span(float(change.values.min()), float(change.values.max()))
    return f"{name} is far out of range {where}: {found}, against {span(*old.range)} before."


def describe(changes: Sequence[InputChange], finding: Finding, rows: str) -> str:
    return in_words(next(each for each in changes if each.subject == finding.subject), rows)

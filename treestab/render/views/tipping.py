"""`tipping`."""

from collections.abc import Iterator

from treestab.commands.tipping.result import TippingResult
from treestab.render import replay
from treestab.render.document import TONES, Block, Grid, Heading, Paragraph, Verdict
from treestab.render.views.tree import subject
from treestab.render.wording import (
    Values,
    count,
    number,
    row_name,
    rows_named,
    rule,
    sentence,
    short,
    signed,
    verb,
)

TIPS = {"flip": "flips", "nudge": "moves", "column": "changes column"}


def body(result: TippingResult, full: bool) -> Iterator[Block]:
    yield verdict(result)
    if result.node != "root":
        yield Paragraph(
            "The node's rows are held fixed. On the whole table, a split above may change first.",
            "quiet",
        )
    yield Heading("Revising one response")
    yield from revisions(result)
    if result.rows and (tip := result.rows[0].nearest):
        row = replay.row_options(result, [result.rows[0].position])
        yield replay.command(
            "Go just past the nearest:", result, "perturb", *row, replay.option("set", tip.past)
        )
    yield Heading("Omitting rows")
    yield omission(result)
    if result.omit:
        yield from replay.omitting(
            "Omit them:" if len(result.omit.rows) > 1 else "Omit it:",
            result,
            list(result.omit.positions),
        )
    if result.tried:
        yield Heading("Revising every response")
        yield guarantee(result)


def verdict(result: TippingResult, named: bool = True) -> Verdict:
    node, values, ways = result.tree[result.node], Values(result.data), []
    if result.rows and (tip := (row := result.rows[0]).nearest):
        ways.append(
            f"if {short(result.data.response.name)} in row {row_name(result.data, row.position)} "
            f"goes from {values(row.value)} to {'above' if tip is row.up else 'below'} "
            f"{values(tip.at)} ({_deviations(result, tip.at - row.value)} sd)"
        )
    if omit := result.omit:
        rows = (
            rows_named(result.data, omit.positions)
            if len(omit.rows) <= 2
            else f"{len(omit.rows):,} chosen rows"
        )
        ways.append(f"if {rows} {verb(len(omit.rows), 'are')} omitted")
    which = sentence(subject(result.node, node.split, named))
    if not ways:
        return Verdict(
            f"{which} did not tip under any revision or omission that was tried.", "good"
        )
    return Verdict(
        f"{which} {TIPS[result.asked.to]} {', or '.join(ways)}.", TONES[node.verdict or "clear"]
    )


def _deviations(result: TippingResult, change: float) -> str:
    return number(abs(change) / result.deviation, 3) if result.deviation else "infinite"


def revisions(result: TippingResult) -> Iterator[Block]:
    if not result.tried:
        yield Paragraph("A class has no tipping point.")
        return
    if not any(row.nearest for row in result.rows):
        bounded = result.asked.min is not None or result.asked.max is not None
        rows = "this row" if result.rows else "any one row"
        yield Paragraph(
            f"No revision of {rows}{' within the bounds' * bounded} was found to do it."
        )
        return
    values, cells = Values(result.data), []
    for row in result.rows:
        tips = (
            [tip for tip in (row.down, row.up) if tip] if len(result.rows) == 1 else [row.nearest]
        )
        for tip in filter(None, tips):
            change = tip.at - row.value
            figures = [
                values(row.value),
                values(tip.at),
                signed(change),
                _deviations(result, change),
            ]
            cells.append([row_name(result.data, row.position), *figures, rule(tip.split)])
    note = ""
    if not all(tip.exact for row in result.rows for tip in (row.down, row.up) if tip):
        note = "Bracketed and confirmed by refits, since there is no closed form here."
    lowest = min(row.nearest.at for row in result.rows if row.nearest)
    if lowest < 0 <= result.data.response.values.min():
        note += " No response is negative: --min 0 rules out such revisions."
    if 1 < result.tried < result.tree[result.node].rows:
        note += (
            f" Only {result.tried} likely rows were tried, so nearer ones may exist; --row tries "
            "one."
        )
    yield Grid(
        ["Row", "Now", "Tips at", "Change", "In sd", "Takes over"],
        "lrrrrl",
        cells,
        note=note.strip(),
    )


def omission(result: TippingResult) -> Paragraph:
    omit = result.omit
    if omit is None:
        return Paragraph("No set of rows was found whose omission does it.")
    size = count(len(omit.rows), "row")
    claim = f"{size.capitalize()} (minimal)" if omit.minimal else f"At most {size}"
    outcome = f"{rule(omit.split)} takes over" if omit.split else "the split vanishes"
    return Paragraph(f"{claim}: without {rows_named(result.data, omit.positions)}, {outcome}.")


def guarantee(result: TippingResult) -> Paragraph:
    if result.guarantee is None:
        return Paragraph("A safe margin can be proved only under squared loss.", "quiet")
    if not (radius := result.guarantee.radius):
        reason = (
            "another partition ties with it" if result.guarantee.exact else "none could be proved"
        )
        return Paragraph(f"There is no safe margin: {reason}.")
    # Rounded down, so that the printed figure is itself safe.
    shown = number(radius * (1 - 5e-4), 4)
    kind = "the exact limit" if result.guarantee.exact else "a proved lower bound"
    return Paragraph(
        f"Revising every response by up to {shown} cannot change the partition ({kind})."
    )

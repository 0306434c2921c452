"""`tipping`."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from treestab.commands.tipping.points import Tip, TippingRow
from treestab.commands.tipping.result import TippingResult
from treestab.render import replay
from treestab.render.document import TONES, Block, Grid, Heading, Paragraph, Verdict
from treestab.render.views.tree import subject
from treestab.render.wording import (
    WORKED_BY_HAND,
    Values,
    count,
    number,
    row_name,
    rows_named,
    rule,
    sentence,
    short,
    signed,
    told_apart,
    verb,
)
from treestab.tree.losses import loss_for

TIPS = {"flip": "flips", "nudge": "moves", "column": "changes column"}
NO_PROOF = (
    "No safe margin is proved here. The proof does not cover rows that follow surrogates, a split "
    "that saves nothing, or a column with very many levels."
)


def body(result: TippingResult, full: bool) -> Iterator[Block]:
    yield verdict(result)
    if result.node != "root":
        yield Paragraph(
            "The node's rows are held fixed. On the whole table, a split above may change first.",
            "quiet",
        )
    yield Heading("Revising one response")
    yield from revisions(result, full)
    if result.rows and (tip := result.rows[0].nearest):
        row = replay.rows(result, [result.rows[0].position])
        yield replay.command("Go just past the nearest:", result, "perturb", row=row, set=tip.past)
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


def verdict(result: TippingResult) -> Verdict:
    node, ways, caveats = result.tree[result.node], [], []
    if result.rows and (tip := (row := result.rows[0]).nearest):
        now, at = _now_and_at(result, row, tip)
        ways.append(
            f"if {short(result.data.response.name)} in row {row_name(result.data, row.position)} "
            f"goes from {now} to {'above' if tip is row.up else 'below'} {at} "
            f"({'' if result.is_nearest else 'at most '}{_deviations(result, row, tip)} sd)"
        )
        if tip.is_far:
            caveats.append("That value lies far outside the data.")
    if not result.is_nearest:
        found = "a smaller one may exist" if ways else "one may have been missed"
        caveats.append(f"The search for a revision was cut short, so {found}.")
    if omit := result.omit:
        rows = (
            rows_named(result.data, omit.positions)
            if len(omit.rows) <= 2
            else f"{len(omit.rows):,} chosen rows"
        )
        ways.append(f"if {rows} {verb(len(omit.rows), 'are')} omitted")
    which = sentence(subject(result.node, node.split, True))
    if not ways:
        text = f"{which} did not tip under any revision or omission that was tried."
        return Verdict(" ".join([text, *caveats]), "good")
    text = f"{which} {TIPS[result.asked.to]} {', or '.join(ways)}."
    return Verdict(" ".join([text, *caveats]), TONES[node.verdict or "clear"])


def _now_and_at(result: TippingResult, row: TippingRow, tip: Tip) -> list[str]:
    """A row's response and its tipping point, which must not read alike."""
    values = Values(result.data)
    now, at = values(row.value), values(tip.at)
    return told_apart([row.value, tip.at]) if now == at else [now, at]


def _deviations(result: TippingResult, row: TippingRow, tip: Tip) -> str:
    return number(abs(tip.at - row.value) / result.deviation, 3) if result.deviation else "infinite"


class Revision(NamedTuple):
    """One line of the table."""

    row: TippingRow
    tip: Tip
    alike: int  # other rows that need the same change, and let the same split take over


def distinct_revisions(result: TippingResult, full: bool = False) -> list[Revision]:
    """Nearest first. A single row has a line for each direction."""
    lines: dict[object, Revision] = {}
    keeps_apart = full or len(result.data) <= WORKED_BY_HAND
    for row in result.rows:
        for tip in filter(None, [row.down, row.up] if len(result.rows) == 1 else [row.nearest]):
            change = tip.at - row.value
            key = (
                (row.position, change)
                if keeps_apart
                else (signed(change), rule(tip.split, full=True))
            )
            first = lines.get(key)
            lines[key] = first._replace(alike=first.alike + 1) if first else Revision(row, tip, 0)
    return list(lines.values())


def revisions(result: TippingResult, full: bool) -> Iterator[Block]:
    if not result.tried:
        yield Paragraph("A class has no tipping point.")
        return
    takes_negatives = loss_for(result.model).lowest_response < 0
    has_floor = takes_negatives and result.asked.min is None and result.lowest is not None
    floor = (
        "No response is negative, so none is revised below 0. A lower --min allows it." * has_floor
    )
    if not (lines := distinct_revisions(result, full)):
        is_bounded = result.asked.min not in (None, -math.inf) or result.asked.max is not None
        rows = "this row" if result.rows else "any one row"
        text = f"No revision of {rows}{' within the bounds' * is_bounded} was found to do it."
        yield Paragraph(f"{text} {floor}".rstrip())
        return

    notes, has_alike = [], any(line.alike for line in lines)
    if has_alike:
        notes.append(
            f"Alike: others of the nearest {len(result.rows):,} that need the same change."
        )
    if not all(line.tip.exact for line in lines):
        notes.append("A point with no closed form is found by a scan, and confirmed by a refit.")
    if not result.is_nearest:
        notes.append("Nearer rows may exist; --row tries one of your choice.")
    cells = [
        [
            row_name(result.data, row.position),
            *([f"{alike:,} more" if alike else ""] if has_alike else []),
            *_now_and_at(result, row, tip),
            signed(tip.at - row.value),
            _deviations(result, row, tip),
            rule(tip.split, full=full),
        ]
        for row, tip, alike in lines
    ]
    headers = ["Row", *["Alike"] * has_alike, "Now", "Tips at", "Change", "In sd", "Takes over"]
    align = "l" + "r" * (len(headers) - 2) + "l"
    yield Grid(headers, align, cells, note=" ".join([*notes, floor]).strip())


def omission(result: TippingResult) -> Paragraph:
    omit = result.omit
    if omit is None:
        return Paragraph("No set of rows was found whose omission does it.")
    size = count(len(omit.rows), "row")
    claim = f"{size.capitalize()} (minimal)" if omit.minimal else f"At most {size}"
    outcome = f"{rule(omit.split)} takes over" if omit.split else "the split vanishes"
    return Paragraph(f"{claim}: {outcome} without {rows_named(result.data, omit.positions)}.")


def guarantee(result: TippingResult) -> Paragraph:
    if result.guarantee is None and not loss_for(result.model).is_quadratic:
        return Paragraph("A safe margin can be proved only under squared loss.", "quiet")
    if result.guarantee is None:
        return Paragraph(NO_PROOF, "quiet")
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

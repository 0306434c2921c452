"""`loo`."""

from collections.abc import Iterator

import numpy as np

from treestab.analysis.result import Finding
from treestab.commands.loo.result import CHANGED_SPLIT, LooResult
from treestab.comparison.compare import CHANGES, FLIP, NUDGE
from treestab.render import replay
from treestab.render.document import Block, Command, Grid, Heading, Paragraph, Tone, Verdict
from treestab.render.views.findings import REPLAY, effect
from treestab.render.views.tree import subject
from treestab.render.views.treediff import remarks
from treestab.render.wording import count, number, row_name, rows_named, rule, short, verb
from treestab.tree.rules import NONE

MOST_NODES = 10


def body(result: LooResult, full: bool) -> Iterator[Block]:
    yield verdict(result)
    yield Heading(f"Changes when one {_unit(result)} is omitted")
    yield from changes(result, full)
    yield Heading(f"Most influential {_unit(result)}s")
    yield influential(result, full)
    yield errors(result)
    if result.verified:
        yield Paragraph(
            f"Verified: {count(result.verified, 'plain refit')} gave the same results.", "good"
        )
    worst = result.positions_of(result.influential[0]).tolist()
    yield from replay.omitting(f"Replay the most influential {_unit(result)}:", result, worst)


def _unit(result: LooResult) -> str:
    return "row" if result.groups is None else "group"


def name_of(result: LooResult, omission: int) -> str:
    return short(result.groups[omission], 30) if result.groups else row_name(result.data, omission)


def verdict(result: LooResult, named: bool = True) -> Verdict:
    first, unit, split = result.outcomes.first, _unit(result), result.tree.root.split
    flips, nudges = (int(np.count_nonzero(first[:, kind] == 0)) for kind in (FLIP, NUDGE))
    lower = int(np.count_nonzero(first[:, FLIP] > 0))
    everyone = count(len(first), unit) + (
        f" of {short(result.data.groups.name)}" if result.data.groups else ""
    )
    if split is None:
        return Verdict(
            f"The tree is a single leaf; omitting {flips:,} of the {everyone} gives it a split.",
            "warn" if flips else "good",
        )
    which = subject("root", split, named)
    if flips:
        text = f"{flips:,} of the {everyone} {verb(flips, 'flip')} {which} when omitted"
    else:
        text = f"No {unit} flips {which} when omitted"
    others = [f"{nudges:,} {verb(nudges, 'nudge')} it"] if nudges else []
    if lower:
        wanting = np.count_nonzero(result.outcomes.for_want_of_rows & (first[:, FLIP] > 0))
        reason = (
            ""
            if not wanting
            else f" ({'all' if wanting == lower else f'{wanting:,}'} for want of rows)"
        )
        others.append(f"{lower:,} {verb(lower, 'flip')} a lower split{reason}")
    tone: Tone = "bad" if flips else "good"
    return Verdict(text + ("; " + ", and ".join(others) if others else "") + ".", tone)


def changes(result: LooResult, full: bool) -> Iterator[Block]:
    totals = ", ".join(f"{amount:,} {change}" for change, amount in result.counts.items())
    yield Paragraph(f"By the worst change that each makes: {totals}.")
    by_node = result.counts_by_node()
    shown = list(by_node)[: len(by_node) if full else MOST_NODES]
    cells = [
        [
            path,
            rule(result.tree[path].split, full=full),
            *(f"{amount:,}" for amount in by_node[path].values()),
        ]
        for path in shown
    ]
    note = f"The highest {len(shown)} of {len(by_node):,} nodes; --full shows them all."
    if cells:
        headers = ["Node", "Split", *(change.capitalize() for change in CHANGES[1:])]
        yield Grid(headers, "wlrrr", cells, note=note if len(shown) < len(by_node) else "")


def influential(result: LooResult, full: bool) -> Grid:
    outcomes, cells = result.outcomes, []
    for omission in result.influential.tolist():
        change, taking_over = CHANGES[outcomes.change[omission]], ""
        if (node := outcomes.node[omission]) != NONE:
            change += f" at {result.tree.structure.paths[node]}"
            flags = (outcomes.column_changed, outcomes.broke_tie, outcomes.for_want_of_rows)
            notes = remarks(*(flag[omission] for flag in flags))
            taking_over = rule(result.split_without(omission, CHANGED_SPLIT), full=full)
            taking_over += f" ({', '.join(notes)})" if notes else ""
        shifts = (outcomes.max_shift[omission], outcomes.rms_shift[omission])
        cells.append(
            [
                name_of(result, omission),
                change,
                taking_over,
                *(number(shift, 4) for shift in shifts),
            ]
        )
    return Grid(
        [_unit(result).capitalize(), "Change", "Takes over", "Largest shift", "RMS shift"],
        "lwlrr",
        cells,
    )


def errors(result: LooResult) -> Paragraph:
    text = (
        f"{result.words.error}: {number(result.training_error, 6)} in "
        f"training, {number(result.loo_error, 6)} leave-one-out"
    )
    if np.isinf(result.loo_error):
        text += " (a row with a count was held out of a leaf that has no others)"
    return Paragraph(text + ".")


def describe(result: LooResult, finding: Finding) -> str:
    if result.groups:
        return f"omitting group {short(finding.subject)} {effect(finding)}."
    return f"omitting {rows_named(result.data, finding.positions)} {effect(finding)}."


def replay_of(result: LooResult, finding: Finding) -> Command:
    if commands := replay.omitting(REPLAY, result, list(finding.positions)):
        return commands[0]
    assert result.data.groups
    return replay.command(REPLAY, result, "loo", replay.option("group", result.data.groups.name))

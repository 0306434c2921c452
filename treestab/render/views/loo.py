"""`loo`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from treestab.analysis.conditions import Condition
from treestab.analysis.result import Finding
from treestab.analysis.splits import value_of
from treestab.analysis.treediff import Shifted
from treestab.arrays import Ints
from treestab.commands.loo.at import NewRows
from treestab.commands.loo.result import CHANGED_SPLIT, LooResult
from treestab.comparison.compare import CHANGES, FLIP, NUDGE
from treestab.render import replay
from treestab.render.document import Block, Command, Grid, Heading, Paragraph, Tone, Verdict
from treestab.render.views.findings import REPLAY, effect
from treestab.render.views.tree import subject
from treestab.render.views.treediff import remarks
from treestab.render.wording import (
    Values,
    count,
    number,
    row_name,
    rows_named,
    rule,
    short,
    told_apart,
    verb,
)
from treestab.tree.rules import NONE

MOST_NODES = 10
LONG_NAME = 26  # a longer one may take a line of its own
Column = tuple[str, str, list[str]]  # of a grid: its header, its alignment and its cells


def body(result: LooResult, full: bool) -> Iterator[Block]:
    yield verdict(result)
    yield Heading(f"Changes when one {_unit(result)} is omitted")
    yield from changes(result, full)
    yield Heading(f"Most influential {_unit(result)}s")
    yield influential(result, full)
    if result.at:
        yield Heading(f"Predictions at {result.at.records.origin.name}")
        yield new_rows(result, result.at, full)
    yield errors(result)
    if result.verified:
        yield Paragraph(
            f"Verified: {count(result.verified, 'plain refit')} gave the same results.", "good"
        )
    if "group" not in result.given:
        worst = result.positions_of(result.ranked[0])
        yield _omitting(f"Replay the most influential {_unit(result)}:", result, worst[0])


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
            else f" ({'all' if wanting == lower else f'{wanting:,}'} because too few rows remain)"
        )
        others.append(f"{lower:,} {verb(lower, 'flip')} a lower split{reason}")
    tone: Tone = "bad" if flips else "good"
    return Verdict(text + ("; " + ", and ".join(others) if others else "") + ".", tone)


def changes(result: LooResult, full: bool) -> Iterator[Block]:
    totals = ", ".join(f"{amount:,} {change}" for change, amount in result.counts.items())
    yield Paragraph(f"By the worst change that each makes: {totals}.")
    by_node = result.counts_by_node
    shown = list(by_node)[: len(by_node) if full else MOST_NODES]
    cells = [
        [
            path,
            rule(result.tree[path].split, full=full),
            *(f"{amount:,}" for amount in by_node[path].values()),
        ]
        for path in shown
    ]
    note = f"One {_unit(result)} may count at several nodes."
    if len(shown) < len(by_node):
        note += f" These are the highest {len(shown)} of {len(by_node):,}; --full shows them all."
    if cells:
        headers = ["Node", "Split", *(change.capitalize() for change in CHANGES[1:])]
        yield Grid(headers, "wlrrr", cells, note=note)


def influential(result: LooResult, full: bool) -> Grid:
    """Omissions with the same outcome share the line of the worst, unless `full`."""
    lines = result.influential[:, None] if full else result.alike
    worst = [int(line[0]) for line in lines]
    outcomes, unit = result.outcomes.take(np.array(worst)), _unit(result)
    paths = result.tree.structure.paths
    names = [name_of(result, omission) for omission in worst]
    columns = [
        (unit.capitalize(), "l" if max(map(len, names)) > LONG_NAME else "w", names),
        ("Alike", "r", [_others(result, line[1:]) for line in lines]),
        *_about_omissions(result, worst),
        (
            "Change",
            "w",
            [
                CHANGES[change] + ("" if node == NONE else f" at {paths[node]}")
                for change, node in zip(outcomes.change, outcomes.node, strict=True)
            ],
        ),
        ("Largest shift", "r", [number(shift, 4) for shift in outcomes.max_shift]),
        ("RMS shift", "r", [number(shift, 4) if full else "" for shift in outcomes.rms_shift]),
        # Last, since the columns on the right are the first to give way on a narrow screen.
        ("Takes over", "l", [_taking_over(result, omission, full) for omission in worst]),
    ]
    headers, align, cells = zip(*(column for column in columns if any(column[2])), strict=True)
    note = f"Alike: the other {unit}s with that outcome. --format csv lists them all."
    rows = list(zip(*cells, strict=True))
    return Grid(headers, "".join(align), rows, note=note if "Alike" in headers else "")


def _others(result: LooResult, omissions: Ints) -> str:
    if len(omissions) == 1 and not result.groups:
        return f"row {result.data.numbered(omissions[0])}"
    return f"{len(omissions):,} more" if len(omissions) else ""


def _about_omissions(result: LooResult, omissions: list[int]) -> Iterator[Column]:
    data = result.data
    if result.groups:
        sizes = np.bincount(result.omission_of_row)[omissions]
        yield "Rows", "r", [f"{size:,}" for size in sizes]
        return
    values = Values(data)
    show = values.response if data.response.levels else values
    responses = [short(show(cell), 17) for cell in data.response.values[omissions].tolist()]
    yield short(data.response.name, 14), "w" if data.response.levels else "r", responses
    for header, column in (("Weight", data.weight), ("Exposure", data.exposure)):
        if column:
            yield header, "r", [number(cell, 3) for cell in column.values[omissions]]
    yield "Leaf", "w", [result.tree.structure.paths[leaf] for leaf in result.leaves[omissions]]


def _taking_over(result: LooResult, omission: int, full: bool) -> str:
    outcomes = result.outcomes
    if outcomes.node[omission] == NONE:
        return ""
    notes = remarks(False, outcomes.broke_tie[omission], outcomes.for_want_of_rows[omission])
    text = rule(result.split_without(omission, CHANGED_SPLIT), full=full)
    return text + (f" ({', '.join(notes)})" if notes else "")


def error_unit(result: LooResult) -> str:
    return result.words.error_unit.format(response=result.data.response.name)


def errors(result: LooResult) -> Paragraph:
    training, held_out, single_leaf = told_apart(
        [result.training_error, result.loo_error, result.single_leaf_error]
    )
    text = (
        f"{result.words.error}: {training} in training, {held_out} leave-one-out, and "
        f"{single_leaf} leave-one-out for a single leaf (all in {error_unit(result)})."
    )
    if np.isinf(result.loo_error):
        text += " It is infinite because a response above 0 was held out of a leaf of zeros."
    elif result.tree.root.split and result.loo_error >= result.single_leaf_error:
        text += " By this measure the tree is no better than no tree."
    return Paragraph(text)


def new_rows(result: LooResult, at: NewRows, full: bool) -> Grid:
    """The rows of `--at` whose predictions move most."""
    total, values = len(at.records), Values(result.data)
    shown, note = np.arange(total), ""
    if not full and total > result.top:
        shown = np.argsort(-at.max_shift, kind="stable")[: result.top]
        note = f"The {result.top} largest shifts of {total:,}; --format csv lists them all."
    cells = []
    for row in shown.tolist():
        prediction = value_of(result.data.response, at.predictions[row])
        if isinstance(prediction, dict):
            figures = [values(prediction)]
        else:
            figures = told_apart(
                [float(f"{each[row, 0]:.9g}") for each in (at.predictions, at.low, at.high)]
            )
        cause = name_of(result, at.moved_most_by[row]) if at.max_shift[row] else ""
        cells.append([row_name(at.records, row), *figures, number(at.max_shift[row], 4), cause])
    headers = [
        "New row",
        "Prediction",
        "Lowest",
        "Highest",
        "Largest shift",
        f"Without {_unit(result)}",
    ]
    if result.data.response.levels:
        return Grid([*headers[:2], *headers[4:]], "llrl", cells, note=note)
    return Grid(headers, "lrrrrl", cells, note=note)


def describe(result: LooResult, finding: Finding) -> str:
    omitted = rows_named(result.data, finding.positions)
    if result.groups:
        omitted = f"group {short(finding.subject)}"
    table = f" in {finding.records.origin.name}" if isinstance(finding, Shifted) else ""
    return f"omitting {omitted} {effect(finding)}{table}."


def replay_of(result: LooResult, finding: Finding) -> Command:
    if "group" in result.given:  # as an array, so in no column for `where` to look at
        return replay.command(REPLAY, result, "loo", group=result.given["group"])
    return _omitting(REPLAY, result, finding.positions[0])


def _omitting(purpose: str, result: LooResult, position: int) -> Command:
    """The command that omits this row, or else its group."""
    choice: dict[str, Any] = {"row": replay.rows(result, [position])}
    if result.groups:
        choice = {"where": str(Condition.of_group(result.data, position))}
    at = result.at and result.at.records.origin.name
    return replay.command(purpose, result, "perturb", **choice, omit=True, at=at)

"""The sections of the report for reviewers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from treestab.analysis.candidates import CandidateTable
from treestab.commands.loo.result import LooResult
from treestab.commands.report.result import ReportResult
from treestab.commands.resample.result import ResampleResult
from treestab.commands.tipping.result import TippingResult
from treestab.commands.tune.result import TuneResult
from treestab.options.report import Reporting
from treestab.render import replay
from treestab.render.document import Block, Facts, Heading, Paragraph
from treestab.render.html import charts, tables
from treestab.render.html.blocks import Cards, PageBlock, Steps
from treestab.render.html.sizes import size_curves
from treestab.render.html.trees import tree_picture
from treestab.render.views import choices, fit, loo, resample, tipping, tune
from treestab.render.views import report as summary
from treestab.render.views.intake import intake
from treestab.render.wording import Values, count, listing, short
from treestab.version import __version__

LIMIT = (
    "Unstable does not mean wrong: two splits may describe the data equally well. Nothing below is "
    "a reason to alter the data."
)
STRENGTH = (
    "A split is real if it saves more than a search of pure noise would, at the 5% level. It is "
    "clear if its strength, which is its lead over the best materially different split in standard "
    "errors, is at least 1.645, and otherwise it is fragile. It survives a bootstrap sample if "
    "neither it nor a split above it flips."
)
TOO_MANY_GROUPS = (
    "The groups are too many to refit without each, so this section omits single rows. "
    "treestab loo --group omits whole groups."
)
CHANGES = (
    "A flip moves at least a fifth as many rows as the split's smaller side holds, or adds or "
    "removes a split. A nudge moves fewer. A relabel changes the rule and moves none."
)


def report(result: ReportResult, full: bool) -> Iterator[PageBlock]:
    yield from _first_screen(result)
    yield Heading("The segments")
    yield tables.segment_table(result.fit.tree, result.data, full)
    yield from charts.steps(result.data, {"the fitted tree": result.fit.tree})
    if result.tune:
        yield from _sizes(result.tune, full)
    if result.fit.candidates:
        yield from _splits(result, result.fit.candidates, full)
    yield from _samples(result.resample, full)
    if result.loo:
        yield from _omissions(result, result.loo, full)
    if result.tipping:
        yield from _tipping(result.tipping, full)
    yield from _record(result, full)


def _first_screen(result: ReportResult) -> Iterator[PageBlock]:
    data, leaves = result.data, len(result.fit.tree.structure.leaves)
    per = f" per unit of {short(data.exposure.name)}" if data.exposure else ""
    size = "A single leaf" if leaves == 1 else f"A tree with {leaves:,} leaves"
    yield Paragraph(
        f"{size} for {short(data.response.name)}{per}, fitted to {count(len(data), 'row')} under "
        f"{result.words.name}.",
        "quiet",
    )
    yield summary.verdict(result)
    yield Cards(summary.answers(result))
    if steps := list(summary.next_steps(result)):
        yield Heading("What to do next")
        yield Steps(steps)


def _sizes(result: TuneResult, full: bool) -> Iterator[PageBlock]:
    yield Heading("Which size predicts best?")
    yield Paragraph(tune.verdict(result).text)
    yield from size_curves(result, full)
    yield tune.table(result, full)
    yield from tune.remarks(result)


def _splits(result: ReportResult, candidates: CandidateTable, full: bool) -> Iterator[PageBlock]:
    yield Heading("The evidence, split by split")
    yield Paragraph(LIMIT)
    yield tree_picture(result.fit.tree, Values(result.data), result.resample.node_survival)
    yield Paragraph(STRENGTH, "quiet")
    yield Heading("How close was the first split?")
    yield Paragraph(fit.verdict(result.fit).text)
    yield from charts.loss_curves(result.fit, result.curves)
    yield fit.candidates(result.fit, candidates, full)


def _samples(result: ResampleResult, full: bool) -> Iterator[PageBlock]:
    yield Heading("Would another sample give this tree?")
    yield Paragraph(f"{resample.verdict(result).text} {choices.sizes(result).text}")
    if result.tree.root.split:
        yield resample.survival(result, full)
    yield from charts.resampling(result)
    yield resample.predictions(result)
    if result.used_anywhere:
        yield Heading("Which columns matter?")
        yield Paragraph("A column's importance is its share of the loss that a tree's splits save.")
        yield tables.importance_table(result, full)
        yield Paragraph("What the samples' trees choose at each depth", "strong")
        yield choices.depths(result, full)


def _omissions(whole: ReportResult, result: LooResult, full: bool) -> Iterator[PageBlock]:
    yield Heading(f"Which {'groups' if result.groups else 'rows'} does it depend on?")
    yield Paragraph(loo.verdict(result).text)
    if whole.data.groups and not result.groups:
        yield Paragraph(TOO_MANY_GROUPS, "quiet")
    yield from loo.changes(result, full)
    yield Paragraph("The most influential", "strong")
    yield tables.influence_table(result, full)
    yield Paragraph(CHANGES, "quiet")
    yield loo.errors(result)


def _tipping(result: TippingResult, full: bool) -> Iterator[PageBlock]:
    yield Heading("What is the least that would flip it?")
    yield Paragraph(tipping.verdict(result).text)
    yield from tipping.revisions(result, full)
    yield tipping.omission(result)
    if result.guarantee:
        yield tipping.guarantee(result)


def _record(result: ReportResult, full: bool) -> Iterator[Block]:
    yield Heading("Record")
    origin = result.data.origin
    set_aside = [
        (
            f"Rows with {why}" if why != "total" else "Totals",
            listing([*map(str, rows[:21])], 20, len(rows)),
        )
        for why, rows in origin.rows_set_aside.items()
    ]
    facts = intake(replace(result, notices=())).pairs
    yield Facts(
        [*facts, *set_aside, ("SHA-256", origin.sha256), ("Version", f"treestab {__version__}")]
    )
    asked: dict[str, Any] = {
        **replay.changed(result.asked),
        **replay.changed(result.resample.resampling),
        **replay.changed(result.tuning),
        "group": result.data.groups.name if result.data.groups else None,
        "full": full,
    }
    yield replay.command(
        "To reproduce this page:", result, "report", **asked, output=Reporting.output
    )

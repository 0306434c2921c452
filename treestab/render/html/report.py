"""The sections of the report for reviewers."""

from collections.abc import Iterator
from dataclasses import replace

from treestab.commands.report import ReportResult
from treestab.options.tipping import Tipping
from treestab.render import replay
from treestab.render.document import Block, Facts, Heading, Paragraph
from treestab.render.html import charts
from treestab.render.html.trees import tree_picture
from treestab.render.views import fit, loo, resample, tipping
from treestab.render.views.intake import intake
from treestab.render.views.report import body as summary
from treestab.render.wording import Values, count, listing, short
from treestab.version import __version__

LIMIT = (
    "Unstable does not mean wrong: two splits may describe the data equally well. None of this "
    "measures accuracy on new data, and none of it is a reason to alter the data."
)
STRENGTH = (
    "A split's strength is its lead over its rival, the best materially different split, in "
    "standard errors. Below 1.645 the split is fragile. It is a diagnostic, not a significance "
    "test."
)
CHANGES = (
    "A flip moves at least a fifth as many rows as the split's smaller side holds, or adds or "
    "removes a split. A nudge moves fewer. A relabel changes the rule and moves none."
)


def report(result: ReportResult) -> Iterator[Block]:
    data, tree, values = result.data, result.fit.tree, Values(result.data)
    yield from summary(result)
    yield Paragraph(
        f"This rests on {count(len(data), 'row')} of {short(data.response.name)}: the tree's own "
        f"margins, the exact tree without each row in turn, a search for tipping points, and "
        f"{count(result.resample.replicates, 'refit')} to bootstrap samples.",
        "quiet",
    )
    yield Paragraph(LIMIT, "strong")

    yield Heading("The tree")
    yield tree_picture(tree, values, result.resample.survival)
    yield Paragraph(STRENGTH, "quiet")
    yield from charts.steps(data, {"the fitted tree": tree})
    yield fit.leaves(tree, values, False)

    if result.fit.candidates:
        yield Heading("How close was the first split?")
        yield from charts.loss_curves(result.fit, result.curves)
        yield fit.candidates(result.fit, result.fit.candidates, False)

    if result.loo:
        yield Heading("Which rows does it depend on?")
        yield Paragraph(CHANGES, "quiet")
        yield from loo.changes(result.loo, False)
        yield from charts.influence(result.loo)
        yield loo.influential(result.loo, False)
        yield loo.errors(result.loo)

    if result.tipping:
        yield Heading("What is the least that would flip it?")
        yield from charts.tipping_distances(result.tipping)
        yield from tipping.revisions(result.tipping)
        yield tipping.omission(result.tipping)
        yield from [tipping.guarantee(result.tipping)] if result.tipping.guarantee else []

    yield Heading("Would another sample give this tree?")
    yield resample.predictions(result.resample)
    yield from charts.resampling(result.resample)

    yield Heading("Record")
    yield from _record(result)


def _record(result: ReportResult) -> Iterator[Block]:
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
    asked = [
        replay.option(name, value)
        for name in ("top", "min", "max")
        if (value := getattr(result.asked, name)) != getattr(Tipping, name)
    ]
    words = [*asked, *replay.resampling(result.resample.resampling), "-o report.html"]
    yield replay.command("To reproduce this page:", result, "report", *words)

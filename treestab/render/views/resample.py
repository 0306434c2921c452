"""`resample`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from treestab.analysis.result import Finding
from treestab.analysis.treediff import Shifted
from treestab.arrays import Floats, Groups, Ints
from treestab.commands.resample.bands import RowBands
from treestab.commands.resample.result import ResampleResult
from treestab.options.gates import MIN_SURVIVAL
from treestab.render import replay
from treestab.render.document import (
    Block,
    Command,
    Grid,
    Heading,
    Line,
    Outline,
    Paragraph,
    Tone,
    Verdict,
)
from treestab.render.views import choices
from treestab.render.views.findings import REPLAY, shift
from treestab.render.views.tree import levels_to_show, subject
from treestab.render.wording import (
    Values,
    count,
    number,
    percent,
    row_name,
    rows_named,
    rule,
    sentence,
    short,
    verb,
)
from treestab.tree.tree import ROOT

MOST_ROWS = 5
BINS = 8
BAR = 30
COMMON = 0.1  # a column that takes this share of first splits gets a histogram


def body(result: ResampleResult, full: bool) -> Iterator[Block]:
    yield verdict(result)
    yield method(result)
    if result.tree.root.split:
        yield Heading("Survival (no flip at or above the split)")
        yield survival(result, full)
    if result.used_anywhere:
        yield Heading("What the samples' trees choose")
        yield choices.depths(result, full)
        yield from _drawn_histograms(result) if full else ()
        yield Heading("Importance (a column's share of the loss that a tree saves)")
        yield choices.columns(result, full)
    yield choices.sizes(result)
    yield Heading("Predictions")
    yield predictions(result)
    yield _least_steady(result, result.at or result.rows)


def verdict(result: ResampleResult, named: bool = True) -> Verdict:
    which, kept = sentence(_named(result, ROOT, named)), result.kept
    kind = {"bootstrap": "bootstrap sample", "subsample": "subsample", "noise": "jittered sample"}
    tone: Tone = "good" if kept >= 0.9 else "warn" if kept >= 0.5 else "bad"
    samples = count(result.replicates, kind[result.resampling.method])
    return Verdict(f"{which} survives in {percent(kept)} of {samples}.", tone)


def method(result: ResampleResult) -> Paragraph:
    how, groups = result.resampling, result.data.groups
    units = f"the groups of {short(groups.name)}" if groups else "the rows"
    text = {
        "bootstrap": f"draws {units} with replacement",
        "subsample": f"draws {percent(how.fraction or 0)} of {units}",
        "noise": f"adds noise of standard deviation {number(how.noise or 0, 4)} to the response",
    }[how.method]
    return Paragraph(f"Each {text} (seed {how.seed}).", "quiet")


def survival(result: ResampleResult, full: bool) -> Grid:
    tree, levels = result.tree.structure, levels_to_show(result.tree, full)
    shown = {tree.paths[node]: node for node in tree.splits if tree.nodes.depth[node] < levels}
    cells = [
        [
            path,
            rule(result.tree.split(node), full=full),
            percent(result.node_survival[node]),
            choices.interval(result, result.cuts[path]),
            f"{result.cuts[path].count:,}",
        ]
        for path, node in shown.items()
    ]
    error = max(result.survival_error[path] for path in shown)
    notes = [
        "An interval rests on the samples whose tree reaches the node and cuts the same column.",
        f"Survival has a Monte Carlo error of up to {number(100 * error, 2)} points.",
    ]
    if len(shown) < len(tree.splits):
        notes.append(f"The highest {len(shown)} of {len(tree.splits):,} splits; --full shows all.")
    headers = ["Node", "Split", "Survives", "Cut, 95% interval", "Samples"]
    return Grid(headers, "wlrwr", cells, note=" ".join(notes))


def thresholds_by_column(result: ResampleResult) -> dict[str, Floats]:
    """The first split's thresholds on each numeric or date column that took it, commonest first."""
    found, splits = {}, result.sample_splits
    are_first = (splits.places.depth == 0) & np.isfinite(splits.threshold)
    for index, column in enumerate(result.data.predictors):
        thresholds = splits.threshold[are_first & (splits.column == index)]
        if not column.levels and len(thresholds):
            found[column.name] = thresholds
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def common_thresholds(result: ResampleResult) -> dict[str, Floats]:
    commonest = list(thresholds_by_column(result).items())[:2]
    return {name: each for name, each in commonest if len(each) >= COMMON * result.replicates}


def histograms(result: ResampleResult) -> Iterator[tuple[str, list[str], Ints]]:
    dates = {column.name for column in result.data.predictors if column.kind == "date"}
    for name, thresholds in common_thresholds(result).items():
        values, counts = np.unique(thresholds, return_counts=True)
        if len(values) > BINS:
            values = np.linspace(values[0], values[-1], BINS + 1)
            counts = np.bincount(
                np.searchsorted(values[1:-1], thresholds, side="right"), minlength=BINS
            )
        labels = choices.cut_labels(values.tolist(), name in dates)
        if len(labels) > len(counts):
            labels = [f"{low} to {high}" for low, high in pairwise(labels)]
        yield name, labels, counts


def _drawn_histograms(result: ResampleResult) -> Iterator[Block]:
    for name, labels, counts in histograms(result):
        yield Heading(f"First-split thresholds on {short(name)}")
        width, unit = max(map(len, labels)), counts.max() / BAR
        lines = []
        for label, amount in zip(labels, counts, strict=True):
            bar = f"{'█' * int(np.ceil(amount / unit))} {amount:,}" if amount else ""
            lines.append(Line(f"{label:>{width}}  ", "", [(bar, "plain")], "plain"))
        yield Outline(lines)


def predictions(result: ResampleResult) -> Paragraph:
    shift = f"A prediction shifts by {number(result.mean_abs_shift, 4)} on average"
    if result.at and len(result.at.shifts):
        name = short(result.at.records.origin.name)
        shift += f", and by {number(result.at.shifts.mean(), 4)} for the rows of {name}"
    return Paragraph(
        f"{shift}. The leaf partitions agree at {result.agreement:.2f} (adjusted Rand index: 1 is "
        "identical, 0 is chance)."
    )


def _least_steady(result: ResampleResult, rows: RowBands) -> Grid:
    """Rows with the same figures share a line."""
    values, cells = Values(result.data), []
    order = np.lexsort([*rows.band, rows.predictions, -rows.shifts])
    runs = Groups.of_equal(rows.shifts[order], rows.predictions[order], *rows.band[:, order])
    for row, alike in zip(order[runs.starts][:MOST_ROWS], runs.counts, strict=False):
        name = row_name(rows.records, row) + (f" and {alike - 1:,} more" if alike > 1 else "")
        figures = [values(rows.predictions[row]), number(rows.shifts[row], 4)]
        cells.append([name, *figures, *map(values, rows.band[:, row])])
    headers = [
        "New row" if rows is result.at else "Row",
        "Share of likeliest class" if result.data.response.levels else "Prediction",
        "Mean shift",
        "95% band from",
        "to",
    ]
    return Grid(headers, "lrrrr", cells, note="The least steady rows; --format csv lists them all.")


def describe(result: ResampleResult, finding: Finding) -> str:
    if finding.rule == MIN_SURVIVAL:
        which = _named(result, finding.node or ROOT, named=True)
        return f"{which} survives in only {number(100 * (finding.size or 0), 3)}% of the samples."
    if isinstance(finding, Shifted):
        table = short(finding.records.origin.name)
        rows = f"{rows_named(finding.records, finding.beyond[:1])} of {table}"
        others = len(finding.beyond) - 1
        more = (
            f", and {count(others, 'other row')} {verb(others, 'are')} over the limit"
            if others
            else ""
        )
        return f"the prediction for {rows} shifts {shift(finding)} on average{more}."
    rows = rows_named(result.data, finding.positions)
    return f"the prediction for {rows} shifts {shift(finding)} on average."


def replay_of(result: ResampleResult, finding: Finding) -> Command:
    at = finding.records.origin.name if isinstance(finding, Shifted) else None
    return replay.command(REPLAY, result, "resample", **drawn_as(result), at=at)


def drawn_as(result: ResampleResult) -> dict[str, Any]:
    """The keywords that draw the same samples again."""
    group = result.data.groups and result.data.groups.name
    return replay.changed(replace(result.resampling, scheduler=None)) | {"group": group}


def _named(result: ResampleResult, path: str, named: bool) -> str:
    split = result.tree.split(result.tree.structure.find(path))
    return subject(path, split, named) if split else "the single leaf"

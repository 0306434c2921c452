"""`resample`."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from treestab.analysis.result import Finding
from treestab.arrays import Floats, Ints
from treestab.commands.resample.result import ResampleResult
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
from treestab.render.views.findings import REPLAY
from treestab.render.views.tree import levels_to_show, subject
from treestab.render.wording import (
    Values,
    count,
    date,
    number,
    percent,
    row_name,
    rows_named,
    rule,
    sentence,
    short,
)

MOST_COLUMNS = 8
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
        yield Heading("Columns")
        yield columns(result, full)
    for name, labels, counts in histograms(result):
        yield Heading(f"First-split thresholds on {short(name)}")
        width, unit = max(map(len, labels)), counts.max() / BAR
        bars = [
            f"{'█' * int(np.ceil(amount / unit))} {amount:,}" if amount else "" for amount in counts
        ]
        yield Outline(
            [
                Line(f"{label:>{width}}  ", "", [(bar, "plain")], "plain")
                for label, bar in zip(labels, bars, strict=True)
            ]
        )
    yield Heading("Predictions")
    yield predictions(result)
    yield _least_steady(result)


def verdict(result: ResampleResult, named: bool = True) -> Verdict:
    split, kept = result.tree.root.split, result.kept
    which = sentence(subject("root", split, named)) if split else "The single leaf"
    kind = {"bootstrap": "bootstrap sample", "subsample": "subsample", "noise": "jittered sample"}
    tone: Tone = "good" if kept >= 0.9 else "warn" if kept >= 0.5 else "bad"
    samples = count(result.replicates, kind[result.resampling.method])
    return Verdict(f"{which} survives in {percent(kept)} of {samples}.", tone)


def method(result: ResampleResult) -> Paragraph:
    how = result.resampling
    text = {
        "bootstrap": "draws the rows with replacement",
        "subsample": f"draws {percent(how.fraction or 0)} of the rows",
        "noise": (
            f"adds normal noise of standard deviation {number(how.noise or 0, 4)} to the response"
        ),
    }[how.method]
    return Paragraph(f"Each {text} (seed {how.seed}).", "quiet")


def survival(result: ResampleResult, full: bool) -> Grid:
    tree, verdicts, errors = result.tree, result.tree.verdicts(), result.survival_error
    levels = levels_to_show(tree, full)
    shown = [node for node in verdicts if tree.structure.nodes.depth[node] < levels]
    cells = [
        [
            tree.structure.paths[node],
            rule(tree.split(node), full=full),
            verdicts[node],
            f"{result.survival[node]:.1%}",
            f"{errors[node]:.1%}",
        ]
        for node in shown
    ]
    note = f"The highest {len(shown)} of {len(verdicts):,} splits; --full shows them all."
    headers = ["Node", "Split", "Verdict", "Survives", "Monte Carlo error"]
    return Grid(headers, "wlwrr", cells, note=note if len(shown) < len(verdicts) else "")


def columns(result: ResampleResult, full: bool) -> Grid:
    first, names = result.first_columns, list({**result.first_columns, **result.used_anywhere})
    shown = names if full else names[:MOST_COLUMNS]
    cells = [
        [short(name), percent(first.get(name, 0)), percent(result.used_anywhere[name])]
        for name in shown
    ]
    note = (
        f"{len(shown)} of the {len(names)} columns that were used."
        if len(shown) < len(names)
        else ""
    )
    return Grid(["Column", "First split", "Used anywhere"], "lrr", cells, note=note)


def thresholds_by_column(result: ResampleResult) -> dict[str, Floats]:
    """The first split's thresholds on each numeric or date column that took it, commonest first."""
    found = {}
    for index, column in enumerate(result.data.predictors):
        thresholds = result.first_threshold[result.first_column == index]
        if not column.levels and len(thresholds := thresholds[~np.isnan(thresholds)]):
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
        labels = _told_apart(values, name in dates)
        if len(labels) > len(counts):
            labels = [f"{low} to {high}" for low, high in pairwise(labels)]
        yield name, labels, counts


def _told_apart(values: Floats, are_dates: bool) -> list[str]:
    if are_dates:
        return [
            date(round(value))[: 10 if np.ptp(values) > BINS * 86400 else None] for value in values
        ]
    for digits in range(4, 18):
        if len(set(labels := [number(value, digits) for value in values])) == len(values):
            break
    return labels


def predictions(result: ResampleResult) -> Paragraph:
    return Paragraph(
        f"A prediction shifts by {number(result.mean_abs_shift, 4)} on average. The leaf "
        f"partitions agree at {result.agreement:.2f} (adjusted Rand index: 1 is identical, 0 is "
        "chance)."
    )


def _least_steady(result: ResampleResult) -> Grid:
    values = Values(result.data)
    cells = [
        [
            row_name(result.data, row),
            values(result.predictions[row]),
            number(result.row_shifts[row], 4),
            *map(values, result.band[:, row]),
        ]
        for row in np.argsort(-result.row_shifts, kind="stable")[:MOST_ROWS]
    ]
    prediction = "Share of likeliest class" if result.data.response.levels else "Prediction"
    headers = ["Row", prediction, "Mean shift", "95% band from", "to"]
    return Grid(headers, "lrrrr", cells, note="The least steady rows; --format csv lists them all.")


def describe(result: ResampleResult, finding: Finding) -> str:
    rows, size = rows_named(result.data, finding.positions), number(finding.size or 0, 4)
    return f"the prediction for {rows} shifts by {size} on average."


def replay_of(result: ResampleResult, finding: Finding) -> Command:
    return replay.command(REPLAY, result, "resample", *replay.resampling(result.resampling))

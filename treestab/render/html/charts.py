"""The pictures of single analyses. Each has a bounded size, however many rows there are."""

from collections.abc import Iterator

import numpy as np

from treestab.analysis.candidates import LossCurve
from treestab.analysis.splits import Split
from treestab.analysis.view import TreeView
from treestab.arrays import Ints
from treestab.commands.fit import FitResult
from treestab.commands.resample.result import ResampleResult
from treestab.commands.tipping.result import TippingResult
from treestab.data.dataset import Column, Dataset
from treestab.render.document import Picture
from treestab.render.html.svg import Axis, Chart, bars
from treestab.render.views import resample, tipping
from treestab.render.wording import number, percent, row_name, rule, short, signed
from treestab.tree.rules import NONE

FEWEST_BARS, MOST_BARS = 3, 15
MOST_POINTS = 1500
MOST_BANDS = 200
ROLES = (("circle", "winner"), ("square", "runner-up"), ("triangle", "rival"))


def _evenly(order: Ints, most: int) -> Ints:
    return np.asarray(
        order[np.linspace(0, len(order) - 1, min(most, len(order))).round().astype(int)]
    )


def _column(data: Dataset, name: str) -> Column:
    return next(column for column in data.predictors if column.name == name)


def _cut(split: Split) -> float | None:
    """Where a split lies on its column's curve."""
    if split.kind == "categorical":
        return len(split.levels or ())
    return len(split.levels) - 0.5 if split.levels else split.threshold


def loss_curves(result: FitResult, curves: tuple[LossCurve, ...]) -> Iterator[Picture]:
    root, loss = result.tree.root, result.words.total
    contest = [
        (split, *role)
        for split, role in zip((root.split, root.runner_up, root.rival), ROLES, strict=True)
        if split
    ]
    if not (curves := tuple(curve for curve in curves if len(curve.cuts))) or root.split is None:
        return
    # One scale for all, so that the columns can be compared.
    y = Axis.over(
        f"Total {loss} (lower is better)",
        np.concatenate([*(curve.losses for curve in curves), [root.split.loss]]),
    )
    for curve in curves:
        column = _column(result.data, curve.column)
        title = (
            f"Levels of {short(column.name, 30)} on the left"
            if column.levels
            else f"Threshold on {column.name}"
        )
        shift = 0.5 if column.kind == "ordered" else 0
        marked = [
            (cut, *entry)
            for entry in contest
            if entry[0].column == curve.column and (cut := _cut(entry[0])) is not None
        ]
        x = Axis.over(
            title,
            np.append(curve.cuts, [cut for cut, *_ in marked]) + shift,
            column.kind == "date",
            bool(column.levels),
        )
        chart = Chart(x, y)
        chart.path([x.low, x.high], [root.split.loss] * 2, "reference")
        chart.path(curve.cuts + shift, curve.losses, "curve")
        if len(curve.cuts) <= 30:
            chart.strokes(curve.cuts + shift, curve.losses, curve.losses, "dots")
        for cut, split, shape, role in reversed(marked):
            chart.mark(cut + shift, split.loss, shape, role)
        legend = [(shape, role, f"{role}: {rule(split)}") for _, split, shape, role in marked]
        caption = (
            f"The first split's {loss} at each cut of {short(column.name)}. The dashed line is "
            "the winner's."
        )
        yield Picture(caption, chart.finish(caption, legend))


def steps(data: Dataset, trees: dict[str, TreeView]) -> Iterator[Picture]:
    """With one predictor: the data, under each tree's step function."""
    if len(data.predictors) != 1 or data.predictors[0].levels or data.response.levels:
        return
    column = data.predictors[0]
    present = np.flatnonzero(~np.isnan(column.values))
    if not len(present):
        return
    shown = _evenly(present[np.argsort(column.values[present], kind="stable")], MOST_POINTS)
    response = (data.response.values / (data.exposure.values if data.exposure else 1))[shown]
    x = Axis.over(column.name, column.values[shown], column.kind == "date")
    places = np.linspace(x.low, x.high, 800)
    heights = {name: tree.along(column, places) for name, tree in trees.items()}
    title = data.response.name + (f" per {data.exposure.name}" if data.exposure else "")
    chart = Chart(x, Axis.over(title, np.concatenate([response, *heights.values()])))
    chart.strokes(
        column.values[shown], response, response, "dots" if len(shown) < 100 else "dots faint"
    )
    legend = []
    for (name, height), style in zip(heights.items(), ("curve", "curve other"), strict=False):
        corners = np.flatnonzero(np.diff(height, prepend=np.nan, append=np.nan))
        chart.path(
            places[np.minimum(corners, len(places) - 1)].repeat(2)[1:-1],
            height[corners[:-1]].repeat(2),
            style,
        )
        legend += [("line", style, name)] if len(trees) > 1 else []
    caption = "The data, under the fitted step function" + "s" * (len(trees) > 1) + "."
    caption += f" {len(shown):,} evenly spaced rows are drawn." if len(shown) < len(present) else ""
    yield Picture(caption, chart.finish(caption, legend))


def tipping_distances(result: TippingResult) -> Iterator[Picture]:
    """Rows that need the same revision share a bar, and a few bars say no more than the table."""
    rows = [
        (
            row_name(result.data, row.position),
            abs(tip.at - row.value) / result.deviation,
            signed(tip.at - row.value) + (f" ({alike:,} more alike)" if alike else ""),
        )
        for row, tip, alike in tipping.distinct_revisions(result)[:MOST_BARS]
        if result.deviation
    ]
    if len(rows) >= FEWEST_BARS:
        caption = (
            "The nearest tipping points. Each bar ends with the revision in the response's units."
        )
        yield Picture(caption, bars(rows, "Revision, in standard deviations", caption))


def resampling(result: ResampleResult) -> Iterator[Picture]:
    shares = list(result.first_columns.items())[:MOST_BARS]
    if unsplit := float(np.mean(result.first_column == NONE)):
        shares.append(("(no split)", unsplit))
    caption = "The columns that take the first split under resampling."
    rows = [(name, 100 * share, percent(share)) for name, share in shares]
    yield Picture(caption, bars(rows, "Replicates (%)", caption, highest=100))

    original = result.tree.root.split
    for name, thresholds in resample.common_thresholds(result).items():
        own = (
            [original.threshold]
            if original and original.column == name and original.threshold is not None
            else []
        )
        x = Axis.over(
            f"Threshold on {name}",
            np.append(thresholds, own),
            _column(result.data, name).kind == "date",
        )
        edges = np.linspace(x.low, x.high, 36)
        counts = np.bincount(np.searchsorted(edges[1:-1], thresholds), minlength=len(edges) - 1)
        chart = Chart(x, Axis("Replicates", 0, 1.1 * counts.max(), whole=True), 210)
        middles = (edges[1:] + edges[:-1])[counts > 0] / 2
        chart.strokes(middles, 0 * middles, counts[counts > 0], "columns")
        for threshold in own:
            chart.path([threshold] * 2, [0, 1.1 * counts.max()], "reference strong")
        caption = f"Where the first split falls on {short(name)}, when that column takes it."
        legend = [("line", "reference strong", f"the fitted tree: {rule(original)}")] if own else []
        yield Picture(caption, chart.finish(caption, legend))

    order = _evenly(np.lexsort([result.band.sum(axis=0), result.predictions]), MOST_BANDS)
    places = np.linspace(0, 100, len(order))
    predictions = result.predictions[order]
    band = result.band[:, order]
    data = result.data
    per = f" per unit of {data.exposure.name}" if data.exposure else ""
    title = (
        "Share of the likeliest class"
        if data.response.levels
        else f"Predicted {data.response.name}{per}"
    )
    chart = Chart(
        Axis.over("Rows in order of prediction (%)", [0, 100]),
        Axis.over(title, np.append(band, predictions)),
    )
    chart.strokes(places, band[0], band[1], "band" if len(order) > 40 else "band broad")
    chart.strokes(places, predictions, predictions, "dots" if len(order) <= 40 else "dots small")
    caption = "Each prediction (dot) against its 95% band under resampling (bar)."
    caption += (
        f" {number(len(order))} evenly spaced rows are drawn."
        if len(order) < len(result.data)
        else ""
    )
    yield Picture(caption, chart.finish(caption))

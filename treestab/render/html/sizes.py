"""The size curve: held-out error and skill against the number of leaves."""

from collections.abc import Iterator

import numpy as np

from treestab.arrays import Floats
from treestab.commands.tune.result import TuneResult
from treestab.render.document import Picture
from treestab.render.html.svg import Axis, Chart
from treestab.render.views import tune

DRAWN_PAST_THE_BEST = 10


def size_curves(result: TuneResult, full: bool = False) -> Iterator[Picture]:
    shown = tune.lines_to_show(result, full, DRAWN_PAST_THE_BEST)
    lines, best = [result.candidates[each] for each in shown], result.candidates[result.best]
    if len(lines) < 2:
        return
    figures = np.array([(each.error, each.se, each.skill, each.skill_se) for each in lines]).T
    yield _curve(
        result,
        shown,
        "Held-out error by size. The dashed line is one standard error above the best.",
        result.words.error,
        figures[:2],
        best.error + best.se,
    )
    yield _curve(
        result,
        shown,
        "Skill by size. A tree above the dashed line does better than a single leaf.",
        "Error saved against a single leaf (%)",
        100 * figures[2:],
        0,
    )


def _curve(
    result: TuneResult,
    shown: list[int],
    caption: str,
    title: str,
    estimates: Floats,
    reference: float,
) -> Picture:
    """`estimates` has the shape (2, shown): each figure, and its standard error."""
    heights, errors = estimates
    leaves = np.array([result.candidates[each].leaves for each in shown], dtype=float)
    x = Axis.over("Leaves", leaves, whole=True)
    chart = Chart(x, Axis.over(title, [*heights - errors, *heights + errors, reference]))
    chart.strokes(leaves, heights - errors, heights + errors, "band")
    chart.path([x.low, x.high], [reference] * 2, "reference")
    if result.walk_depth is not None:
        is_step = np.array([result.is_step(each) for each in shown])
        chart.path(leaves[is_step], heights[is_step], "curve")
    chart.strokes(leaves, heights, heights, "dots")
    marks = [
        (result.own, "triangle", "rival", "your tree"),
        (result.recommended, "circle", "winner", "the smallest within one standard error"),
        (result.recommended_paired, "square", "runner-up", "the smallest that matches the best"),
    ]
    legend = []
    for position, shape, style, meaning in marks:
        if position is not None:
            chart.mark(leaves[shown.index(position)], heights[shown.index(position)], shape, style)
            legend.append((shape, style, f"{meaning}: {tune.size(result.candidates[position])}"))
    return Picture(caption, chart.finish(caption, legend))

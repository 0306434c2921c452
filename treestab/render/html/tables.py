"""Tables whose rows each have a drawing beside their figures."""

from collections.abc import Sequence

from markupsafe import Markup

from treestab.analysis.segments import Segment
from treestab.analysis.view import TreeView
from treestab.commands.loo.result import LooResult
from treestab.commands.resample.result import ResampleResult
from treestab.commands.update.experience import LeafExperience
from treestab.commands.update.result import UpdateResult
from treestab.comparison.compare import CHANGES
from treestab.data.dataset import Dataset
from treestab.render.html.blocks import DrawnGrid
from treestab.render.html.svg import Axis, element
from treestab.render.views import choices, loo, segments, update

MOST_TICKS = 4
HIGHEST_RATIO = 3  # of actual to expected, that is drawn
FURTHEST = 2  # times the range of the predictions: an interval is not drawn further beyond them


class Scale:
    """Places boxes by their share of a column's width. What lies beyond it stops at the edge."""

    def __init__(self, axis: Axis) -> None:
        self._axis = axis

    def _place(self, value: float) -> float:
        share = (value - self._axis.low) / (self._axis.high - self._axis.low)
        return 100 * min(max(share, 0), 1)

    def at(self, value: float, style: str, content: str = "") -> Markup:
        return element("span", content, class_=style, style=f"left:{self._place(value):.1f}%")

    def between(self, low: float, high: float, style: str) -> Markup:
        left, width = self._place(low), self._place(high) - self._place(low)
        return element("span", class_=style, style=f"left:{left:.1f}%;width:{width:.1f}%")

    def ticks(self, unit: str = "") -> Markup:
        ticks = self._axis.ticks()
        is_crowded = len(ticks) > MOST_TICKS or any(len(label) > 5 for _, label in ticks)
        shown = ticks[::2] if is_crowded else ticks
        return Markup().join(self.at(value, "tick", label + unit) for value, label in shown)


def segment_table(tree: TreeView, data: Dataset, full: bool) -> DrawnGrid:
    """Each leaf's prediction and its interval, from the highest prediction to the lowest."""
    shown = segments.largest(tree, full)
    names = [segments.shown_class(each) for each in shown]
    values = [segments.part(each.value, name) for each, name in zip(shown, names, strict=True)]
    # The leaves of three or more classes show different classes, which share no overall figure.
    overall = [segments.part(tree.root.value, names[0])] if len(set(names)) == 1 else []
    intervals = [_interval(each) for each in shown]
    scale = Scale(_axis([*values, *overall], [end for ends in intervals if ends for end in ends]))
    line = Markup().join(scale.at(each, "overall") for each in overall)
    return DrawnGrid(
        segments.table(tree, data, full),
        scale.ticks(),
        [
            line + (scale.between(*ends, "span") if ends else "") + scale.at(value, "point")
            for value, ends in zip(values, intervals, strict=True)
        ],
        "The dashed line is the prediction for all the rows." if overall else "",
        sorted(range(len(shown)), key=lambda row: -values[row]),
    )


def _interval(segment: Segment) -> tuple[float, float] | None:
    if segment.low is None or segment.high is None:
        return None
    name = segments.shown_class(segment)
    return segments.part(segment.low, name), segments.part(segment.high, name)


def _axis(values: Sequence[float], ends: Sequence[float]) -> Axis:
    """One very wide interval runs off the edge, and does not squeeze the others into dots."""
    low, high = min(values), max(values)
    if room := FURTHEST * (high - low):
        ends = [min(max(end, low - room), high + room) for end in ends]
    return Axis.over("", [*values, *ends])


def influence_table(result: LooResult, full: bool) -> DrawnGrid:
    """A bar for each line, where omissions with the same outcome share one."""
    worst = result.influential.tolist() if full else [int(line[0]) for line in result.alike]
    shifts, changes = result.outcomes.max_shift[worst], result.outcomes.change[worst]
    scale = Scale(Axis("", 0, float(shifts.max()) or 1))
    bars = [
        scale.between(0, shift, f"bar {CHANGES[change]}")
        for shift, change in zip(shifts, changes, strict=True)
    ]
    return DrawnGrid(loo.influential(result, full), Markup(), bars, "Bars show the largest shift.")


def importance_table(result: ResampleResult, full: bool) -> DrawnGrid:
    grid = choices.columns(result, full)
    shown = [each for each in result.importance.values() if each.mean or each.fitted]
    scale = Scale(Axis("", 0, 100))
    drawings = [
        scale.between(100 * each.low, 100 * each.high, "span")
        + scale.at(100 * each.fitted, "point")
        for each in shown[: len(grid.rows)]
    ]
    key = "The dot is this tree, and the bar holds 95% of the samples."
    return DrawnGrid(grid, scale.ticks("%"), drawings, key)


def experience_table(result: UpdateResult, full: bool) -> DrawnGrid | None:
    """Each approved leaf's actual over its expected value. Classes have no such ratio."""
    ratios = [_ratios(leaf) for leaf in update.shown_leaves(result, full)]
    if not any(ratios):
        return None
    ends = [ratio for each in ratios for ratio in each]
    scale = Scale(Axis.over("", [1, *(min(max(end, 0), HIGHEST_RATIO) for end in ends)]))

    def drawing(figures: list[float]) -> Markup:
        span = scale.between(figures[1], figures[2], "span") if len(figures) == 3 else Markup()
        point = scale.at(figures[0], "point") if figures else Markup()
        return scale.at(1, "overall") + span + point

    key = "A/E is drawn with its interval, and the dashed line is at 1."
    return DrawnGrid(update.leaves_table(result, full), scale.ticks(), [*map(drawing, ratios)], key)


def _ratios(leaf: LeafExperience) -> list[float]:
    """The actual value and then the ends of its interval, where known, over the expected value."""
    if leaf.ratio is None or not isinstance(leaf.expected, float):
        return []
    figures = (leaf.actual, leaf.low, leaf.high)
    return [each / leaf.expected for each in figures if isinstance(each, float)]

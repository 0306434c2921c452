"""The leaves as a segment table."""

from treestab.analysis.segments import Segment
from treestab.analysis.splits import Value
from treestab.analysis.view import TreeView
from treestab.data.dataset import Dataset
from treestab.render.document import Grid
from treestab.render.views.tree import path_to
from treestab.render.wording import (
    DIGITS,
    Values,
    conditions,
    count,
    interval,
    number,
    percent,
    short,
)

MOST_LEAVES = 16
GIVEN_THE_PARTITION = "Intervals are given the partition: they ignore the search that chose it."


def table(tree: TreeView, data: Dataset, full: bool) -> Grid:
    shown, every, values = largest(tree, full), len(tree.segments), Values(data)
    index_of = {path: index for index, path in enumerate(tree.structure.paths)}
    rules = [conditions(path_to(tree, index_of[each.path]), full) for each in shown]
    figures = [_figures(each, data, values) for each in shown]
    rows = [
        [each.path, rule, *cells.values()]
        for each, rule, cells in zip(shown, rules, figures, strict=True)
    ]
    note = f"The {len(shown)} largest of {every:,} leaves. " if len(shown) < every else ""
    if stopped := tree.root.rows - sum(each.rows for each in tree.segments):
        note += f"No surrogate could place {count(stopped, 'row')} in a leaf. "
    align = "wl" + "".join("w" if heading == "Class" else "r" for heading in figures[0])
    return Grid(["Leaf", "Rule", *figures[0]], align, rows, note=note + GIVEN_THE_PARTITION)


def largest(tree: TreeView, full: bool) -> list[Segment]:
    """As many segments as a short output holds, from left to right."""
    by_size = sorted(tree.segments, key=lambda each: -each.rows)
    return sorted(by_size if full else by_size[:MOST_LEAVES], key=lambda each: each.path)


def shown_class(segment: Segment) -> str | None:
    """The class whose share stands for a leaf: the second of two, or else the likeliest."""
    if not isinstance(shares := segment.value, dict):
        return None
    return list(shares)[1] if len(shares) == 2 else max(shares, key=shares.__getitem__)


def part(value: Value, name: str | None) -> float:
    """The number itself, or the entry of the class with that name."""
    return value[name or ""] if isinstance(value, dict) else value


def _figures(segment: Segment, data: Dataset, values: Values) -> dict[str, str]:
    """A leaf's cells, by heading."""
    name = shown_class(segment)

    cells = {"Rows": f"{segment.rows:,}"}
    if data.exposure or data.weight:
        cells["Exposure" if data.exposure else "Weight"] = number(segment.weight, DIGITS)
    if name is not None:
        cells["Class"] = short(name, 20)
    cells["Total"] = values(part(segment.total, name))
    if name is None:
        cells["Prediction"] = values(segment.value)
    else:
        cells["Share"] = percent(part(segment.value, name), places=1)
    cells["Relativity"] = (
        "-" if segment.relativity is None else f"{part(segment.relativity, name):z,.2f}"
    )
    if segment.low is None or segment.high is None:
        return cells | {"95% interval": "too few rows"}
    low, high = part(segment.low, name), part(segment.high, name)
    if name is not None:
        return cells | {"95% interval": f"{percent(low, places=1)} to {percent(high, places=1)}"}
    return cells | {"95% interval": interval(low, high)}

"""What the trees of `resample` choose: columns, cuts and sizes."""

from collections.abc import Sequence

import numpy as np

from treestab.commands.resample.bands import BAND
from treestab.commands.resample.choices import Cut, Cuts
from treestab.commands.resample.result import ResampleResult
from treestab.render.document import Grid, Paragraph
from treestab.render.wording import date, exact, level_name, listing, percent, short

MOST_DEPTHS = 4
MOST_CHOICES = 3  # at one depth
MOST_COLUMNS = 6
DAY = 86400


def depths(result: ResampleResult, full: bool) -> Grid:
    """The commonest columns at each depth, with their cuts."""
    cells = []
    for depth, choices in enumerate(result.depths[: None if full else MOST_DEPTHS]):
        for name, choice in list(choices.items())[: None if full else MOST_CHOICES]:
            cuts = choice.cuts
            spread = "" if cuts.low is None else interval(result, cuts)
            cells.append(
                [str(depth), short(name), percent(choice.share), _usual(result, cuts), spread]
            )
    is_whole = len(cells) == sum(map(len, result.depths))
    note = "The first split has depth 0."
    note += "" if is_whole else " These are the commonest choices; --full shows all."
    if full and not result.has_every_split:
        note += " The trees are so large that deeper splits are kept only with --splits."
    return Grid(["Depth", "Column", "Trees", "Usual cut", "95% of cuts"], "rlrlw", cells, note=note)


def interval(result: ResampleResult, cuts: Cuts) -> str:
    """Where 95% of the cuts lie. Categories have no order, and so no interval."""
    if cuts.levels is not None:
        return "(categories)"
    if cuts.low is None or cuts.high is None:
        return "too few samples"
    low, high = cut_labels([cuts.low, cuts.high], _kind(result, cuts) == "date")
    return f"{low} to {high}"


def _usual(result: ResampleResult, cuts: Cuts) -> str:
    if cuts.levels is not None:
        names = [level_name(level, 20) for level in cuts.levels]
        return f"{{{listing(names, 2)}}} in {percent(cuts.levels_share or 0)}"
    if cuts.median is None:
        return "present or missing"
    beside = [cut for cut in (cuts.low, cuts.high) if cut is not None]
    return cut_labels([cuts.median, *beside], _kind(result, cuts) == "date")[0]


def _kind(result: ResampleResult, cuts: Cuts) -> str:
    return next(column.kind for column in result.data.predictors if column.name == cuts.column)


def cut_labels(cuts: Sequence[Cut], are_dates: bool) -> list[str]:
    """Cuts on one column, with the digits that it takes to tell them apart."""
    numbers = [cut for cut in cuts if not isinstance(cut, str)]
    if not numbers:
        return [short(str(cut), 20) for cut in cuts]
    if are_dates:
        days = [date(cut // DAY * DAY) for cut in numbers]
        return (
            days if len(set(days)) == len(set(numbers)) else [date(round(cut)) for cut in numbers]
        )
    if all((2 * cut).is_integer() for cut in numbers):  # 2019.5 must not become 2020
        return [exact(cut) for cut in numbers]
    for digits in range(4, 18):
        if len(set(labels := [exact(cut, digits) for cut in numbers])) == len(set(numbers)):
            break
    return labels


def columns(result: ResampleResult, full: bool) -> Grid:
    """Each column's importance in the fitted tree, and in the samples' trees."""
    used, importance = result.used_anywhere, result.importance
    names = [name for name, its in importance.items() if name in used or its.fitted]
    shown = names if full or len(names) == MOST_COLUMNS + 1 else names[:MOST_COLUMNS]
    cells = []
    for name in shown:
        its = importance[name]
        spread = f"{percent(its.low)} to {percent(its.high)}"
        cells.append(
            [
                short(name),
                percent(its.fitted),
                percent(its.mean),
                spread,
                percent(used.get(name, 0)),
            ]
        )
    note = f"{len(shown)} of the {len(names)} columns that were used." if shown != names else ""
    headers = ["Column", "This tree", "Mean of samples", "95% of samples", "Trees that use it"]
    return Grid(headers, "lrrrr", cells, note=note)


def sizes(result: ResampleResult) -> Paragraph:
    own, counts = len(result.tree.structure.leaves), np.sort(result.leaf_counts)
    fitted = f"This tree has {own:,} {'leaf' if own == 1 else 'leaves'}"
    if counts[0] == counts[-1] == own:
        return Paragraph(f"{fitted}, and so has every sample's.")
    outside = int(BAND[0] * (len(counts) - 1))
    low, median, high = counts[[outside, (len(counts) - 1) // 2, -1 - outside]].tolist()
    if low == high:
        return Paragraph(f"{fitted}. At least 95% of the samples' trees have {low:,}.")
    return Paragraph(
        f"{fitted}. The samples' trees have a median of {median:,}, and 95% of them have from "
        f"{low:,} to {high:,}."
    )

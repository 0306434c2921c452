"""A result as a page, or as a fragment for a notebook."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby, takewhile
from pathlib import PurePath
from typing import cast

import jinja2
from markupsafe import Markup

from treestab.analysis.result import Result
from treestab.analysis.treediff import TreeDiff
from treestab.commands.fit import FitResult
from treestab.commands.loo.result import LooResult
from treestab.commands.report.result import ReportResult
from treestab.commands.resample.result import ResampleResult
from treestab.commands.tipping.result import TippingResult
from treestab.commands.tune.result import TuneResult
from treestab.commands.update.result import UpdateResult
from treestab.plain import visible
from treestab.render.document import Block, Grid, Heading, Picture
from treestab.render.formats import document
from treestab.render.html import charts, tables, trees
from treestab.render.html.blocks import DrawnGrid, PageBlock
from treestab.render.html.report import report
from treestab.render.html.sizes import size_curves
from treestab.render.spelling import spelled_for
from treestab.render.wording import Values


def to_html(result: Result, full: bool = False, whole_page: bool = True) -> str:
    if isinstance(result, ReportResult):
        blocks: Iterable[PageBlock] = spelled_for(
            result, cast("Iterable[Block]", report(result, full))
        )
    else:
        blocks = _illustrated(result, full)
    # Pictures that follow each other share a row.
    runs = [
        (are_pictures, list(run))
        for are_pictures, run in groupby(blocks, lambda block: isinstance(block, Picture))
    ]
    name = PurePath(result.data.origin.name).name
    title = "Tree review" if isinstance(result, ReportResult) else f"treestab {result.command}"
    title += f": {name}" if name != "-" else ""
    return (
        _templates().get_template("page.html").render(runs=runs, title=title, whole_page=whole_page)
    )


def _illustrated(result: Result, full: bool) -> Iterator[PageBlock]:
    """The command's own document, with pictures before its first heading, and in its tables."""
    blocks = document(result, full)
    opening = list(takewhile(lambda block: not isinstance(block, Heading), blocks))
    yield from opening
    yield from _pictures(result, full)
    drawn = _drawn_table(result, full)
    for block in blocks[len(opening) :]:
        if drawn and isinstance(block, Grid) and block.rows == drawn.grid.rows:
            yield replace(drawn, grid=block)
        else:
            yield block


def _pictures(result: Result, full: bool) -> Iterator[Picture]:
    match result:
        case UpdateResult():
            yield from trees.side_by_side(result, ("Approved", "Updated"), judged=False)
            if result.worst:
                yield trees.flow(result)
        case TreeDiff():
            yield from trees.side_by_side(result, ("Before", "After"), judged=True)
            yield trees.flow(result)
            yield from charts.steps(result.data, {"before": result.before, "after": result.after})
        case FitResult():
            yield trees.tree_picture(result.tree, Values(result.data))
        case TuneResult():
            yield from size_curves(result, full)
        case TippingResult():
            yield from charts.tipping_distances(result)
        case ResampleResult():
            yield from charts.resampling(result)


def _drawn_table(result: Result, full: bool) -> DrawnGrid | None:
    match result:
        case FitResult():
            return tables.segment_table(result.tree, result.data, full)
        case LooResult():
            return tables.influence_table(result, full)
        case ResampleResult():
            return tables.importance_table(result, full)
        case UpdateResult():
            return tables.experience_table(result, full)
    return None


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else visible(str(value)),
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment

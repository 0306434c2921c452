"""`predict`."""

from collections.abc import Iterator

import numpy as np

from treestab.analysis.splits import value_of
from treestab.commands.predict import PredictResult
from treestab.render.document import Block, Grid, Paragraph, Verdict
from treestab.render.wording import Values, count, row_name

MOST_ROWS = 20


def body(result: PredictResult, full: bool) -> Iterator[Block]:
    new, values, paths = result.new, Values(result.data), result.tree.structure.paths
    reached, leaves = len(np.unique(result.leaves)), len(result.tree.structure.leaves)
    yield Verdict(
        f"{count(len(new), 'new row')} {'reaches' if len(new) == 1 else 'reach'} {reached:,} of "
        f"the tree's {leaves:,} {'leaf' if leaves == 1 else 'leaves'}.",
        "plain",
    )
    if unseen := [
        column.name for column in new.predictors if column.levels and (column.values < 0).any()
    ]:
        yield Paragraph(
            f"New levels of {', '.join(unseen)} go to the child with more rows.", "warn"
        )
    shown = range(len(new) if full else min(len(new), MOST_ROWS))
    cells = [
        [
            row_name(new, row),
            paths[result.leaves[row]],
            values(value_of(result.data.response, result.predictions[row])),
        ]
        for row in shown
    ]
    note = f"The first {len(shown)} of {len(new):,}; --format csv lists them all."
    align = "lwl" if result.data.response.levels else "lwr"
    yield Grid(
        ["Row", "Leaf", "Prediction"], align, cells, note=note if len(shown) < len(new) else ""
    )

"""`predict`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from treestab.analysis.splits import value_of
from treestab.commands.predict import PredictResult
from treestab.render.document import Block, Grid, Verdict
from treestab.render.wording import Values, count, row_name

MOST_ROWS = 20


def body(result: PredictResult, full: bool) -> Iterator[Block]:
    new, structure = result.new, result.tree.structure
    # A saved tree has no responses by which to choose the digits, so its own values do.
    response = replace(result.data.response, values=structure.nodes.value[:, 0])
    values = Values(replace(result.data, response=response) if result.saved else result.data)
    paths, predictions = structure.paths, result.predictions
    reached, leaves = len(np.unique(result.leaves)), len(structure.leaves)
    yield Verdict(
        f"{count(len(new), 'new row')} {'reaches' if len(new) == 1 else 'reach'} {reached:,} of "
        f"the tree's {leaves:,} {'leaf' if leaves == 1 else 'leaves'}.",
        "plain",
    )
    shown = range(len(new) if full else min(len(new), MOST_ROWS))
    cells = [
        [
            row_name(new, row),
            paths[result.leaves[row]],
            values(value_of(result.data.response, predictions[row])),
        ]
        for row in shown
    ]
    note = f"The first {len(shown)} of {len(new):,}; --format csv lists them all."
    align = "lwl" if result.data.response.levels else "lwr"
    yield Grid(
        ["Row", "Leaf", "Prediction"], align, cells, note=note if len(shown) < len(new) else ""
    )

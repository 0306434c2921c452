"""`leaf`."""

from collections.abc import Iterator

import numpy as np

from treestab.commands.leaf import Against, LeafResult
from treestab.render.document import Block, Grid, Heading, Paragraph, Verdict
from treestab.render.views.tree import path_to
from treestab.render.wording import (
    EXACT_DIGITS,
    Values,
    conditions,
    count,
    number,
    row_name,
    told_apart,
)

MOST_ROWS = 20


def body(result: LeafResult, full: bool) -> Iterator[Block]:
    data, values, words = result.data, Values(result.data), result.words
    weighted = "weighted " if data.weight else ""
    yield Verdict(
        f"Node {result.node} predicts {values(result.value)}, the {weighted}{words.value} of its "
        f"{count(result.rows, 'row')}, with {words.total} {number(result.loss)}.",
        "plain",
    )
    if path := path_to(result.tree, result.tree.structure.find(result.node)):
        yield Paragraph(f"It holds the rows with {conditions(path, full)}.")
    yield Paragraph(words.why_best.format(size="total weight" if data.weight else "number of rows"))
    if result.against:
        yield Heading("Against another prediction")
        yield Paragraph(_cost(result, result.against, values))

    is_short = full or result.rows <= MOST_ROWS
    shown = np.arange(result.rows) if is_short else np.argsort(-result.losses, kind="stable")[:10]
    sizes = [column for column in (data.weight, data.exposure) if column]
    cells = [
        [
            row_name(data, position),
            values.response(data.response.values[position]),
            *(number(column.values[position]) for column in sizes),
            number(result.residuals[index]),
            number(result.losses[index]),
        ]
        for index, position in zip(shown, result.positions[shown], strict=True)
    ]
    headers = [
        "Row",
        data.response.name,
        *(column.name for column in sizes),
        words.residual,
        f"Part of {words.total}",
    ]
    note = "" if is_short else f"The 10 largest of {result.rows:,}; --format csv lists them all."
    yield Heading("Residuals")
    yield Grid(headers, "l" + "r" * (len(headers) - 1), cells, note=note)


def _cost(result: LeafResult, against: Against, values: Values) -> str:
    other = against.value if isinstance(against.value, str) else values(against.value)
    if np.isinf(against.loss):
        return (
            f"Predicting {other} has infinite {result.words.total}, since it rules out responses "
            "that were seen."
        )
    text = f"Predicting {other} has {result.words.total} {number(against.loss)}"
    text += f", which is {number(abs(against.extra))} {'less' if against.extra < 0 else 'more'}"
    if formula := result.words.extra_cost:
        assert isinstance(result.value, float) and isinstance(against.value, float)
        # The sum needs more digits than a prediction shows.
        other, value = told_apart([against.value, result.value], EXACT_DIGITS)
        terms = formula.format(size=number(result.weight), other=other, value=value)
        text += ": " + terms.replace("- -", "+ ")
    return text + "."

"""`leaf` and `predict`."""

from collections.abc import Iterator

import numpy as np

from treestab.analysis.fit import Against, LeafResult, PredictResult
from treestab.analysis.splits import value_of
from treestab.render.document import Block, Grid, Heading, Paragraph, Verdict
from treestab.render.views.tree import path_to
from treestab.render.wording import Values, conditions, count, loss_name, number, row_name

MOST_ROWS = 20
WHY = {
    "squared": "The mean is the best constant under squared loss: the residuals sum to 0, and any "
    "other value c costs n (c - mean)^2 more, where n is the {size}.",
    "absolute": "The median is the best constant under absolute loss: half of the {size} lies on "
    "each side, so a move either way adds at least as much as it saves.",
    "poisson": "The best constant under Poisson deviance is the rate that makes the expected count "
    "equal the observed one: the total count over the total exposure.",
    "gini": "The class shares are the best constant under Gini impurity, which is the squared "
    "error of predicting each row's class by them.",
}
SHRUNK = (
    "Like rpart, the node draws that rate towards the overall one: it predicts "
    "(count + 1) / (exposure + 1 / overall rate)."
)


def leaf(result: LeafResult, full: bool) -> Iterator[Block]:
    data, values, model = result.data, Values(result.data), result.model
    loss, name = model.loss or "squared", loss_name(model.loss)
    what = {"squared": "mean", "absolute": "median", "poisson": "rate", "gini": "class shares"}[
        loss
    ]
    weighted = "weighted " if data.weight else ""
    yield Verdict(
        f"Node {result.node} predicts {values(result.value)}, the {weighted}{what} of its "
        f"{count(result.rows, 'row')}, with {name} {number(result.loss)}.",
        "plain",
    )
    if path := path_to(result.tree, result.tree.structure.find(result.node)):
        yield Paragraph(f"It holds the rows with {conditions(path, full)}.")
    yield Paragraph(WHY[loss].format(size="total weight" if data.weight else "number of rows"))
    if loss == "poisson" and model.like == "rpart":
        yield Paragraph(SHRUNK)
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
            *(number(column.values[position], 6) for column in sizes),
            number(result.residuals[index], 6),
            number(result.losses[index]),
        ]
        for index, position in zip(shown, result.positions[shown], strict=True)
    ]
    residual = {"poisson": "Rate residual", "gini": "1 - own share"}.get(loss, "Residual")
    headers = [
        "Row",
        data.response.name,
        *(column.name for column in sizes),
        residual,
        f"Part of {name}",
    ]
    note = "" if is_short else f"The 10 largest of {result.rows:,}; --format csv lists them all."
    yield Heading("Residuals")
    yield Grid(headers, "l" + "r" * (len(headers) - 1), cells, note=note)


def _cost(result: LeafResult, against: Against, values: Values) -> str:
    other = against.value if isinstance(against.value, str) else values(against.value)
    text = f"Predicting {other} has {loss_name(result.model.loss)} {number(against.loss)}"
    if np.isinf(against.loss):
        return f"{text}, since a rate of 0 rules out the counts that were seen."
    text += f", which is {number(abs(against.extra))} {'less' if against.extra < 0 else 'more'}"
    if result.model.loss == "squared":
        text += f": {number(result.weight)} x ({other} - {values(result.value)})^2".replace(
            "- -", "+ "
        )
    return text + "."


def predict(result: PredictResult, full: bool) -> Iterator[Block]:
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

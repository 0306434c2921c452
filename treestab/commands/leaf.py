"""`leaf`: why a node predicts what it does."""

from dataclasses import dataclass

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.responses import response_value
from treestab.analysis.result import NoneUnlessAsked, Result
from treestab.analysis.splits import Value, value_of
from treestab.analysis.view import TreeView
from treestab.arrays import Floats, Ints


@dataclass(frozen=True)
class Against:
    value: float | str
    loss: float  # infinite if the prediction rules out a response, as a rate of 0 does a claim
    extra: float


@dataclass(frozen=True, eq=False)
class LeafResult(Result):
    command = "leaf"

    tree: TreeView
    node: str
    rows: int
    weight: float
    value: Value
    loss: float
    against: Against | NoneUnlessAsked
    positions: Ints  # of the node's rows in `data`
    residuals: Floats  # for classes, 1 less the share of the row's own
    losses: Floats  # each row's part of the loss


def leaf(fitted: Fitted, path: str, against: float | str | None) -> LeafResult:
    data, nodes, loss = fitted.data, fitted.tree.nodes, fitted.training.loss
    node = fitted.tree.find(path)
    positions = np.sort(fitted.placement.rows_of(np.array([node])).rows)
    cases, value = fitted.training.cases.take(positions), nodes.value[node, :, None]

    def losses_at(prediction: Floats) -> Floats:
        return cases.weights() * loss.row_loss(cases.target, prediction)

    losses, alternative = losses_at(value), None
    if against is not None:
        constant = response_value(fitted, against, "against")
        levels = data.response.levels
        prediction = np.eye(len(levels))[int(constant)] if levels else np.array([constant])
        total = float(losses_at(prediction[:, None]).sum())
        shown = levels[int(constant)] if levels else constant
        alternative = Against(shown, total, total - float(losses.sum()))
    residuals = cases.target - value
    return LeafResult(
        tree=TreeView(fitted),
        node=fitted.tree.paths[node],
        rows=len(positions),
        weight=float(nodes.weight[node]),
        value=value_of(data.response, nodes.value[node]),
        loss=float(losses.sum()),
        against=alternative,
        positions=positions,
        residuals=residuals.max(axis=0),
        losses=losses,
        data=data,
        model=fitted.model,
    )

"""`fit`, `leaf` and `predict`: the tree as it stands."""

from dataclasses import dataclass

import numpy as np

from treestab.analysis.candidates import CandidateTable, candidate_table
from treestab.analysis.fitting import Fitted
from treestab.analysis.result import Result
from treestab.analysis.splits import Value, value_of
from treestab.analysis.view import TreeView
from treestab.arrays import Floats, Ints
from treestab.data.dataset import Column, Records
from treestab.errors import InputError, suggest
from treestab.options.model import check_number
from treestab.tree.forest import Predictors


@dataclass(frozen=True, eq=False)
class FitResult(Result):
    command = "fit"

    tree: TreeView
    candidates: CandidateTable | None  # None for a tree with no split


@dataclass(frozen=True)
class Against:
    value: float | str
    loss: float  # infinite for a rate of 0 where there are claims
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
    against: Against | None
    positions: Ints  # of the node's rows in `data`
    residuals: Floats  # for classes, 1 less the share of the row's own
    losses: Floats  # each row's part of the loss


@dataclass(frozen=True, eq=False)
class PredictResult(Result):
    command = "predict"

    tree: TreeView
    new: Records
    leaves: Ints  # positions in `tree.nodes`
    predictions: Floats  # (rows, components)


def fit(fitted: Fitted, node: str | None) -> FitResult:
    table = None
    if node is not None or len(fitted.tree) > 1:
        table = candidate_table(fitted, fitted.tree.find(node or "root"))
    return FitResult(TreeView(fitted), table, data=fitted.data, model=fitted.model)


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


def predict(fitted: Fitted, new: Records) -> PredictResult:
    leaves = fitted.tree.leaves_of(Predictors.of(new))
    predictions = fitted.tree.nodes.value[leaves]
    return PredictResult(
        TreeView(fitted), new, leaves, predictions, data=fitted.data, model=fitted.model
    )


def response_value(fitted: Fitted, given: float | str, option: str) -> float:
    """A value for the response that a user gave, as the response's column holds it."""
    response = fitted.data.response
    if response.levels:
        return _class_code(response, given, option)
    number = as_number(given, option)
    check_number(option, number, 0 if fitted.model.loss == "poisson" else -np.inf)
    return number


def as_number(given: float | str, option: str) -> float:
    try:
        number = float(given)
    except (TypeError, ValueError):
        raise InputError(f"--{option} must be a number, such as 1234.5, not {given!r}.") from None
    check_number(option, number)
    return number


def _class_code(response: Column, given: float | str, option: str) -> int:
    name = given if isinstance(given, str) else str(given).removesuffix(".0")
    if name not in response.levels:
        raise InputError(
            f"--{option} must be a class of {response.name!r}, not {name!r}. "
            f"{suggest(name, response.levels)}"
        )
    return response.levels.index(name)

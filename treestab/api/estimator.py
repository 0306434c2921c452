"""`like=` a scikit-learn tree: its settings, and a check that our tree is the one it fitted."""

from numbers import Integral
from typing import Any

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.arrays import Bools, Floats, Ints
from treestab.errors import InputError
from treestab.options.model import DEPTH_LIMIT, Model
from treestab.tree.losses.base import TIE
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier

LOSSES = {
    "squared_error": "squared",
    "friedman_mse": "squared",  # it ranks splits as squared error does
    "absolute_error": "absolute",
    "poisson": "poisson",
    "gini": "gini",
}
MUST_BE = {
    "splitter": "best",
    "max_features": None,
    "min_weight_fraction_leaf": 0,
    "min_impurity_decrease": 0,
    "class_weight": None,
    "monotonic_cst": None,
}
SMALLEST_STEP = np.float32(1e-7)  # scikit-learn does not split between values this close
PURE = np.finfo(float).eps  # nor a node whose impurity is this low


def settings_of(estimator: Any) -> dict[str, Any]:
    if isinstance(estimator, type):
        raise InputError(f"like takes an estimator, not a class: try {estimator.__name__}().")
    given = estimator.get_params() if hasattr(estimator, "get_params") else {}
    if "splitter" not in given:
        raise InputError(
            f"like takes 'rpart', 'sklearn' or a scikit-learn tree, not {type(estimator).__name__}."
        )
    refused = [
        name for name, needed in MUST_BE.items() if np.any(given.get(name, needed) != needed)
    ]
    refused += ["criterion"] * (given["criterion"] not in LOSSES)
    refused += [
        name
        for name in ("min_samples_split", "min_samples_leaf")
        if not isinstance(given[name], Integral)
    ]
    refused += ["max_depth"] * ((given["max_depth"] or 0) > DEPTH_LIMIT)
    if refused:
        named = ", ".join(f"{name}={given[name]!r}" for name in refused)
        raise InputError(
            f"treestab cannot honour the estimator's {named}, so it would analyse another tree."
        )
    settings = {
        "like": "sklearn",
        "loss": LOSSES[given["criterion"]],
        "max_depth": given["max_depth"],
        "min_split": given["min_samples_split"],
        "min_leaf": given["min_samples_leaf"],
        "max_leaves": given["max_leaf_nodes"],
        "ccp_alpha": given["ccp_alpha"],
    }
    return {name: value for name, value in settings.items() if value}


def check_reproduced(estimator: Any, fitted: Fitted) -> None:
    """Walk both trees on the data, and refuse at the first node where their rows part."""
    if not hasattr(estimator, "tree_"):
        return
    theirs, ours, cells = estimator.tree_, fitted.tree, _their_columns(estimator, fitted)
    pending = [(0, 0, np.arange(len(fitted.data)))]
    for node, their_node, rows in pending:
        left, right = theirs.children_left[their_node], theirs.children_right[their_node]
        reason = _other_data(theirs, their_node, fitted, node)
        their_sides = our_sides = None
        if left >= 0:
            values = cells[theirs.feature[their_node], rows].astype(np.float32)
            their_sides = np.where(
                np.isnan(values),
                theirs.missing_go_to_left[their_node] == 1,
                values <= theirs.threshold[their_node],
            )
        if ours.nodes.is_split[node]:
            our_sides = fitted.placement.leaves[rows] < ours.nodes.right[node]
        if not reason and their_sides is not None and our_sides is not None:
            is_swapped = their_sides[0] != our_sides[0]
            if np.array_equal(their_sides ^ is_swapped, our_sides):
                left, right = (right, left) if is_swapped else (left, right)
                pending += [
                    (node + 1, left, rows[our_sides]),
                    (ours.nodes.right[node], right, rows[~our_sides]),
                ]
                continue
        if reason or their_sides is not None or our_sides is not None:
            reason = reason or _why_they_part(
                estimator, their_node, fitted, node, rows, their_sides
            )
            raise InputError(
                f"treestab's tree parts from the fitted estimator's at node {ours.paths[node]}: "
                f"{reason}. To analyse the tree that its settings give here, pass "
                "sklearn.base.clone(estimator)."
            )


def _their_columns(estimator: Any, fitted: Fitted) -> Floats:
    names = [column.name for column in fitted.data.predictors]
    wanted = list(getattr(estimator, "feature_names_in_", names))
    if sorted(wanted) != sorted(names) or estimator.n_features_in_ != len(names):
        listed = f" ({', '.join(wanted[:8])})" if wanted != names else ""
        raise InputError(
            f"The estimator was fitted to {estimator.n_features_in_} columns{listed}, which are "
            f"not these {len(names)} predictors. List its columns with features=."
        )
    for column in fitted.data.predictors:
        if column.kind != "numeric":
            raise InputError(
                f"{column.name!r} is {column.kind} here, but the estimator saw numbers. Pass those."
            )
    return fitted.predictors.cells[[names.index(name) for name in wanted]]


def _other_data(theirs: Any, their_node: int, fitted: Fitted, node: int) -> str | None:
    nodes = fitted.tree.nodes
    if (rows := theirs.n_node_samples[their_node]) != nodes.rows[node]:
        return (
            f"it was fitted to {rows:,} rows there and we have {nodes.rows[node]:,}, so the data "
            "differ"
        )
    value, ours = theirs.value[their_node].ravel(), nodes.value[node]
    scale = 1e-9 * np.abs(fitted.training.cases.target).max()
    # Classes may be in another order: ours are sorted as text.
    if value.shape != ours.shape or not np.allclose(np.sort(value), np.sort(ours), 1e-6, scale):
        return (
            f"it predicts {value.tolist()} and we {ours.tolist()}, so the response or the weights "
            "differ"
        )
    return None


def _why_they_part(
    estimator: Any,
    their_node: int,
    fitted: Fitted,
    node: int,
    rows: Ints,
    their_sides: Bools | None,
) -> str:
    model, forest, nodes = fitted.model, fitted.tree.forest, fitted.tree.nodes
    own = Model.from_options(**settings_of(estimator))
    if changed := [name for name, value in vars(own).items() if value != getattr(model, name)]:
        return f"the options given override its settings ({', '.join(changed)})"
    is_split = nodes.is_split[node]
    if their_sides is not None and 0 < their_sides.sum() < len(rows):
        sides = Frontier(fitted.training, RowSets.single(rows).divide(their_sides))
        ours = forest.split_loss(np.array(node)) if is_split else nodes.loss[node]
        if abs(sides.summary.loss.sum() - ours) <= TIE * nodes.loss[node]:
            return (
                "two splits tie, and scikit-learn breaks ties at random"
                if is_split
                else "scikit-learn makes a split of zero gain"
            )
    if is_split:
        rule = nodes.rule[node]
        below, above = np.float32(forest.rules.below[rule]), np.float32(forest.rules.above[rule])
        if above <= below + SMALLEST_STEP:
            name = fitted.data.predictors[forest.rules.column[rule]].name
            return (
                f"scikit-learn's float32 cannot tell apart the values of {name!r} on either side "
                "of our split"
            )
    if nodes.depth[node] == DEPTH_LIMIT:
        return f"the estimator grows beyond our limit of {DEPTH_LIMIT} levels"
    if is_split and their_sides is None and estimator.tree_.impurity[their_node] <= PURE:
        return "scikit-learn takes so small a loss for zero; rescale the response"
    if model.prunes and is_split == (their_sides is None):
        return "only one of them keeps a split there, as when a tie elsewhere decides the pruning"
    return "its split is not the best for these rows, so the predictors or the response differ"

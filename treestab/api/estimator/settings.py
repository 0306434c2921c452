"""A scikit-learn tree's parameters as settings of ours."""

from inspect import signature
from math import ceil, log2, sqrt
from numbers import Integral
from typing import Any

import numpy as np

from treestab.arrays import Ints
from treestab.data.dataset import Column, Dataset
from treestab.errors import InputError
from treestab.options.model import DEPTH_LIMIT

LOSSES = {
    "squared_error": "squared",
    "friedman_mse": "squared",  # it ranks splits as squared error does
    "absolute_error": "absolute",
    "poisson": "poisson",
    "gini": "gini",
    "entropy": "entropy",
    "log_loss": "entropy",
}
ROW_LIMITS = {"min_split": "min_samples_split", "min_leaf": "min_samples_leaf"}
# The parameters that this module translates or refuses, and the seed, which only breaks ties.
UNDERSTOOD = {
    *ROW_LIMITS.values(),
    "categorical_features",
    "ccp_alpha",
    "class_weight",
    "criterion",
    "max_depth",
    "max_features",
    "max_leaf_nodes",
    "min_impurity_decrease",
    "min_weight_fraction_leaf",
    "monotonic_cst",
    "random_state",
    "splitter",
}


def plain_settings(tree: Any) -> dict[str, Any]:
    """The options that the tree's parameters give without a look at the data."""
    _refuse_other_searches(tree)
    settings = {
        "like": "sklearn",
        "loss": LOSSES[tree.criterion],
        "max_depth": min(int(tree.max_depth or DEPTH_LIMIT), DEPTH_LIMIT),
        "max_leaves": int(tree.max_leaf_nodes or 0),
        "ccp_alpha": float(tree.ccp_alpha),
    }
    for ours, theirs in ROW_LIMITS.items():
        if isinstance(limit := getattr(tree, theirs), Integral):
            settings[ours] = int(limit)
    return {name: value for name, value in settings.items() if value}


def settings_for(tree: Any, data: Dataset) -> dict[str, Any]:
    """The settings that scikit-learn works out from the training rows."""
    if _columns_searched(tree.max_features, len(data.predictors)) < len(data.predictors):
        raise _refusal(tree, "max_features")
    # Rows of weight 0 take no part in the search, but they do count in these figures.
    assert data.whole
    responses = data.whole.data.response.values
    responses = responses[~np.isnan(responses)]
    settings: dict[str, Any] = {}
    for (ours, theirs), fewest in zip(ROW_LIMITS.items(), (2, 1), strict=True):
        if not isinstance(share := getattr(tree, theirs), Integral):
            settings[ours] = max(ceil(share * len(responses)), fewest)

    weights = np.ones(len(data))
    for column in filter(None, (data.weight, data.exposure)):
        weights *= column.values
    if factors := _class_weights(tree, data.whole.data.response):
        settings["class_weights"] = tuple(factors.items())
        by_code = np.array([factors.get(level, 1.0) for level in data.response.levels])
        weights *= by_code[data.response.values.astype(np.intp)]
    if tree.min_weight_fraction_leaf:
        least = float(tree.min_weight_fraction_leaf * weights.sum())
        # 0.07 * 100 is a hair above 7, and scikit-learn then asks for 8. We would forgive that.
        settings["min_weight"] = float(ceil(least)) if (weights % 1 == 0).all() else least
    if tree.min_impurity_decrease:
        settings["min_decrease"] = float(tree.min_impurity_decrease)
    return settings


def class_codes(classes: Any, response: Column) -> Ints:
    """Where each of scikit-learn's classes is among the response's levels."""
    codes = [_class_code(each, response) for each in classes]
    if None in codes:
        raise InputError(
            f"The estimator has the class {str(list(classes)[codes.index(None)])!r}, which the "
            f"response {response.name!r} never takes. Pass the response that it was fitted to."
        )
    return np.array(codes, dtype=np.intp)


def _class_code(name: object, response: Column) -> int | None:
    if str(name) in response.levels:
        return response.levels.index(str(name))
    by_meaning = {_meaning(level): code for code, level in enumerate(response.levels)}
    return by_meaning.get(_meaning(name))


def _meaning(name: object) -> float | str:
    """The same for 1, 1.0 and True, which are one class to scikit-learn."""
    text = str(name).strip()
    try:
        return float({"True": "1", "False": "0"}.get(text, text))
    except ValueError:
        return text


def _class_weights(tree: Any, response: Column) -> dict[str, float]:
    given = getattr(tree, "class_weight", None)
    if given is None:
        return {}
    codes: Ints
    if given == "balanced":
        known = response.values[~np.isnan(response.values)].astype(np.intp)
        codes, counts = np.unique(known, return_counts=True)
        factors = counts.sum() / (len(counts) * counts)
    elif isinstance(given, dict) and all(factor > 0 for factor in given.values()):
        present = {name: given[name] for name in given if _class_code(name, response) is not None}
        if len(present) == len(response.levels):  # scikit-learn then overlooks other classes
            given = present
        codes, factors = class_codes(given, response), np.array(list(given.values()))
    else:
        raise _refusal(tree, "class_weight")
    pairs = zip(codes, factors, strict=True)
    return {response.levels[code]: float(factor) for code, factor in pairs}


def _columns_searched(max_features: Any, columns: int) -> int:
    if max_features is None:
        return columns
    if isinstance(max_features, Integral):
        return int(max_features)
    if isinstance(max_features, str):
        return max(int(sqrt(columns) if max_features == "sqrt" else log2(columns)), 1)
    return max(int(max_features * columns), 1)


def _refuse_other_searches(tree: Any) -> None:
    """Refuse a tree that looks for its splits in a way that treestab does not."""
    if tree.splitter != "best":
        raise _refusal(tree, "splitter")
    if tree.criterion not in LOSSES:
        raise _refusal(tree, "criterion")
    if np.any(tree.monotonic_cst):
        raise _refusal(tree, "monotonic_cst")
    if getattr(tree, "n_outputs_", 1) > 1:
        raise InputError(f"The estimator has {tree.n_outputs_} responses, and treestab takes one.")
    # A fitted tree knows whether the setting picked any column.
    if getattr(tree, "is_categorical_", getattr(tree, "categorical_features", None)) is not None:
        raise InputError(
            f"{_refusal(tree, 'categorical_features')} For treestab's own splits of categories, "
            "pass like='sklearn' with the tree's limits, and name the columns in categorical=."
        )
    # A later version may add a parameter. A subclass's own are not scikit-learn's business.
    theirs = (kind for kind in type(tree).__mro__ if kind.__module__.startswith("sklearn.tree"))
    for name, parameter in signature(next(theirs, type(tree))).parameters.items():
        if name not in UNDERSTOOD and not np.array_equal(getattr(tree, name), parameter.default):
            raise _refusal(tree, name)


def _refusal(tree: Any, parameter: str) -> InputError:
    return InputError(
        f"treestab cannot honour the estimator's {parameter}={getattr(tree, parameter)!r}, so it "
        "would analyse another tree."
    )

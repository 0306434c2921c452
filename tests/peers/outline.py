"""Any program's tree, reduced to where rows end and what nodes predict."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from treestab.analysis.splits import split_at
from treestab.api.request import Request
from treestab.tree.forest import Predictors

CRITERIA = {"squared": "squared_error", "absolute": "absolute_error", "poisson": "poisson"}


class Outline(NamedTuple):
    """Nodes are named by their paths, the root by the empty one."""

    ends: np.ndarray  # the node of each training row, then of each new one
    columns: dict  # of the nodes that are split
    values: dict
    surrogates: dict | None = None  # of each split: the columns and their agreement, best first

    def reaches(self, path, rows):
        return np.strings.startswith(self.ends[rows], path)

    def predictions(self):
        return np.array([self.values[path] for path in self.ends])


def treestab_outline(trial, **overrides):
    request = Request("fit", trial.options | {"features": trial.features} | overrides)
    fitted = request.fit(trial.train)
    new = Predictors.of(request.read_rows(trial.new, fitted.data))
    paths = [path.removeprefix("root") for path in fitted.tree.paths]
    values, columns, surrogates = dict(zip(paths, fitted.tree.nodes.value, strict=True)), {}, {}
    for node in fitted.tree.splits:
        split = split_at(fitted.data, fitted.tree.forest, node)
        columns[paths[node]] = split.column
        surrogates[paths[node]] = [(each.split.column, each.agreement) for each in split.surrogates]
    ends = np.append(fitted.placement.leaves, fitted.tree.leaves_of(new))
    return Outline(np.array(paths)[ends], columns, values, surrogates)


def rpart_limits(options):
    """rpart's documented limits on growth, spelt out."""
    min_split = options["min_split"] or (3 * options["min_leaf"] if options["min_leaf"] else 20)
    return {
        "min_split": min_split,
        "min_leaf": options["min_leaf"] or round(min_split / 3),
        "max_depth": options["max_depth"] or 30,
    }


def sklearn_estimator(trial, **overrides):
    options, train = trial.options | overrides, trial.train
    settings = {
        "max_depth": options["max_depth"],
        "min_samples_leaf": options["min_leaf"] or 1,
        "min_samples_split": options["min_split"] or 2,
        "max_leaf_nodes": options.get("max_leaves"),
        "ccp_alpha": options.get("ccp_alpha") or 0.0,
        "random_state": 0,
    }
    response, weight = train["y"], train.get("w")
    if "years" in train:
        response, weight = response / train["years"], train["years"] * train.get("w", 1)
    if options["loss"] == "gini":
        estimator = DecisionTreeClassifier(**settings)
    else:
        estimator = DecisionTreeRegressor(criterion=CRITERIA[options["loss"]], **settings)
    return estimator.fit(train[trial.features], response, sample_weight=weight)


def sklearn_outline(trial, **overrides):
    estimator = sklearn_estimator(trial, **overrides)
    tree, paths, columns = estimator.tree_, {0: ""}, {}
    for node in np.flatnonzero(tree.children_left >= 0):
        paths[tree.children_left[node]] = paths[node] + "L"
        paths[tree.children_right[node]] = paths[node] + "R"
        columns[paths[node]] = trial.features[tree.feature[node]]
    leaves = estimator.apply(pd.concat([trial.train[trial.features], trial.new]))
    values = {path: tree.value[node].ravel() for node, path in paths.items()}
    return Outline(np.array([paths[leaf] for leaf in leaves]), columns, values)

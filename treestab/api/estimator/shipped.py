"""A fitted scikit-learn tree, and the proof that a fit of ours is the very same tree."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.api.estimator.following import (
    TheirThresholds,
    followed_tree,
    pruned_branch,
    with_branch,
)
from treestab.api.estimator.settings import class_codes
from treestab.arrays import Bools, Floats, Ints, stable_order
from treestab.data.dataset import Dataset
from treestab.data.table import matching_names
from treestab.errors import InputError
from treestab.options.model import DEPTH_LIMIT
from treestab.tree.followed import Followed
from treestab.tree.losses.base import TIE
from treestab.tree.rules import LEFT, NONE, UNSEEN
from treestab.tree.sets import RowSets
from treestab.tree.thresholds import is_too_close, last_that_rounds_to_at_most
from treestab.tree.training import Frontier, Training

PURE = np.finfo(float).eps  # scikit-learn does not split a node whose impurity is this low


class Shipped:
    """`names` are the estimator's columns in its own order; none means the data's order."""

    def __init__(self, estimator: Any, names: Sequence[str], data: Dataset) -> None:
        self._estimator, self._data = estimator, data
        self._tree = tree = estimator.tree_
        positions = np.array(_positions(names, tree.n_features, data))
        self._columns = [data.predictors[position] for position in positions]
        self.followed = followed_tree(tree, positions)

    def other_data(self, training: Training, *, totals_only: bool = False) -> str | None:
        """What shows that the estimator was fitted to other data than this, if anything does.

        `totals_only` leaves the predictors out of it, by taking the root for the only leaf.
        """
        tree = self._tree
        if tree.n_node_samples[0] != len(training):
            return (
                f"it was fitted to {tree.n_node_samples[0]:,} rows, and these are {len(training):,}"
            )
        leaf_of_row, leaves = np.zeros(len(training), dtype=np.intp), np.zeros(1, dtype=np.intp)
        if not totals_only:
            cells = np.stack([each.values.astype(np.float32) for each in self._columns], axis=1)
            leaf_of_row, leaves = tree.apply(cells), np.flatnonzero(tree.children_left == NONE)
        rows = np.bincount(leaf_of_row, minlength=tree.node_count)[leaves]
        if (rows != tree.n_node_samples[leaves]).any():
            return "the rows do not fall into its leaves as they did, so the predictors differ"
        ours = Frontier(training, RowSets(stable_order(leaf_of_row), rows)).summary
        if not np.allclose(ours.weight, tree.weighted_n_node_samples[leaves], 1e-6, 0):
            return "its leaves have other weights. Pass its sample_weight as weight="
        theirs, rounding = self._values(leaves), 1e-9 * np.abs(training.cases.target).max()
        is_same = np.isclose(ours.value, theirs, 1e-6, rounding).all(axis=1)
        if not is_same.all():
            leaf = is_same.argmin()
            return (
                f"one of its leaves predicts {_figures(theirs[leaf])} where these rows give "
                f"{_figures(ours.value[leaf])}, so the response differs"
            )
        return None

    def fit(self, training: Training) -> Fitted:
        """Our fit, as near to the estimator's as the breaking of ties can bring it."""
        fitted = Fitted(self._data, training)
        while followed := self._followed_further(fitted):
            guide = TheirThresholds(followed) if followed.joins_close_values else None
            fitted = Fitted(self._data, Training.prepare(self._data, fitted.model, followed), guide)
        return fitted

    def _followed_further(self, fitted: Fitted) -> Followed | None:
        """A new way to follow the estimator, if the first difference suggests one."""
        followed, difference = fitted.training.followed, self.first_difference(fitted)
        if not (followed and difference and fitted.tree.nodes.is_split[difference[0]]):
            return None
        node, counterpart = difference
        rules, rule = fitted.tree.forest.rules, fitted.tree.nodes.rule[node]
        # Joining values blurs thresholds a little, so it is done only where it matters.
        if is_too_close(rules.below[rule], rules.above[rule]) and not followed.joins_close_values:
            return replace(followed, joins_close_values=True)
        if self._estimator.ccp_alpha and followed.column[counterpart] == NONE:
            branch = pruned_branch(self._estimator, fitted, node)
            if branch and branch.column[0] != NONE:
                return with_branch(followed, counterpart, branch)
        return None

    def first_difference(self, fitted: Fitted) -> tuple[int, int] | None:
        """The highest node of ours that does not do what its counterpart does, and that one.

        Rounding can make scikit-learn split rows that all have one response. That is no difference.
        """
        nodes, rules, theirs = fitted.tree.nodes, fitted.tree.forest.rules, self.followed
        counterpart = theirs.counterparts(nodes, np.zeros(1, dtype=np.intp))
        is_same = nodes.is_split == (theirs.column[counterpart] != NONE)
        is_same |= nodes.loss == 0

        splits = np.flatnonzero(nodes.is_split & is_same)
        rule, other = nodes.rule[splits], counterpart[splits]
        missing_left = np.where(
            rules.missing[rule] == UNSEEN,
            nodes.rows[nodes.left[splits]] > nodes.rows[nodes.right[splits]],
            rules.missing[rule] == LEFT,
        )
        is_same[splits] = (
            (rules.column[rule] == theirs.column[other])
            & (rules.threshold[rule] == last_that_rounds_to_at_most(theirs.threshold[other]))
            & (nodes.rows[nodes.left[splits]] == self._tree.n_node_samples[theirs.left[other]])
            & (missing_left == theirs.missing_left[other])
        )
        if is_same.all():
            return None
        node = int(np.where(is_same, DEPTH_LIMIT + 1, nodes.depth).argmin())
        return node, int(counterpart[node])

    def why_they_part(self, fitted: Fitted, node: int, counterpart: int) -> str:
        nodes, splits_there = fitted.tree.nodes, self.followed.column[counterpart] != NONE
        if nodes.depth[node] == DEPTH_LIMIT:
            return f"the estimator grows beyond our limit of {DEPTH_LIMIT} levels"
        if not splits_there and self._tree.impurity[counterpart] <= PURE:
            return "scikit-learn takes so small a loss for zero. Rescale the response"
        if fitted.training.followed and fitted.training.followed.joins_close_values:
            return (
                "scikit-learn does not cut between values less than 1e-7 apart, and a predictor "
                "has many such. Rescale it"
            )
        if not splits_there and nodes.gain[node] <= TIE * nodes.loss[node]:
            return (
                "the best split there saves nothing, and scikit-learn left it out only by "
                "rounding. Fit it again with a tiny min_impurity_decrease"
            )
        if splits_there != nodes.is_split[node]:
            return (
                f"its settings give {'no' if splits_there else 'a'} split there, so they or the "
                "data have changed since it was fitted"
            )
        return "its split is not the best for these rows, so the data or its settings have changed"

    def _values(self, nodes: Ints) -> Floats:
        """What its nodes predict, with classes in our order: (nodes, components)."""
        values, response = self._tree.value[nodes, 0], self._data.response
        if not hasattr(self._estimator, "classes_"):
            return np.asarray(values)
        shares = np.zeros((len(nodes), len(response.levels)))
        shares[:, self.classes()] = values[:, self._has_weight] / values.sum(axis=1, keepdims=True)
        return shares

    def classes(self) -> Ints:
        """Where its classes are among the response's levels, less any whose rows weigh nothing."""
        return class_codes(self._estimator.classes_[self._has_weight], self._data.response)

    @property
    def _has_weight(self) -> Bools:
        return np.asarray(self._tree.value[0, 0] > 0)


def _positions(names: Sequence[str], count: int, data: Dataset) -> list[int]:
    """Where the estimator's `count` columns are among the predictors."""
    known = [column.name for column in data.predictors]
    found = [match for name in names or known for match in matching_names(name, known)]
    if len(found) != count:
        raise InputError(
            f"The estimator was fitted to {count} columns, and this table gives it {len(found)}. "
            "List its columns, in its order, with features=."
        )
    for column in data.predictors:
        if column.kind != "numeric":
            raise InputError(
                f"{column.name!r} is {column.kind} here, but the estimator saw numbers. Pass those."
            )
    return [known.index(name) for name in found]


def _figures(values: Floats) -> str:
    return ", ".join(f"{value:.6g}" for value in values)

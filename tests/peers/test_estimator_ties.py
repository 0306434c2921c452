"""A fitted scikit-learn tree is followed wherever its choice ties with ours."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treestab
from tests.peers.shipped import assert_predicts_alike, hard_rows

ORDINARY = [
    {"max_depth": 3},
    {"max_depth": 5, "min_samples_leaf": 5},
    {},
    {"max_leaf_nodes": 12},
    {"ccp_alpha": 0.01},
    {"min_samples_leaf": 0.02, "min_samples_split": 0.1},
    {"min_weight_fraction_leaf": 0.05, "min_impurity_decrease": 0.004},
]
# Its two columns tie at the root, and then its two halves tie for the last leaf.
SQUARE = pd.DataFrame(
    [(a, b, a + b + noise) for a, b, noise in product((0, 8), (0, 8), (-1, 0, 1))],
    columns=["a", "b", "y"],
)


@cache
def table(name):
    return getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)


def assert_followed(estimator, X, y, weight=None):
    result = treestab.fit(X, y, weight=weight, like=estimator.fit(X, y, sample_weight=weight))
    assert len(result.tree) == estimator.tree_.node_count
    assert_predicts_alike(result, estimator, hard_rows(estimator, X))
    return result


@pytest.mark.parametrize("settings", ORDINARY)
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes"])
def test_ordinary_trees_are_followed(name, settings):
    kind = DecisionTreeRegressor if name == "diabetes" else DecisionTreeClassifier
    assert_followed(kind(random_state=0, **settings), *table(name))


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 2.5, 2: 0.5}])
@pytest.mark.parametrize("criterion", ["gini", "log_loss"])
def test_class_weights_multiply_the_weights_of_rows(criterion, class_weight):
    X, y = table("wine")
    settings = {"class_weight": class_weight, "min_weight_fraction_leaf": 0.021, "random_state": 0}
    assert_followed(DecisionTreeClassifier(criterion=criterion, **settings), X, y, X.index % 4)


@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error", "poisson"])
def test_gaps_go_where_the_estimator_sends_them(criterion):
    X, y = table("diabetes")
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    assert_followed(DecisionTreeRegressor(criterion=criterion, max_depth=7, random_state=0), X, y)


def test_every_tree_on_the_pruning_path_is_followed():
    estimator = DecisionTreeClassifier(random_state=0)
    for alpha in estimator.cost_complexity_pruning_path(*table("iris")).ccp_alphas:
        assert_followed(estimator.set_params(ccp_alpha=alpha), *table("iris"))


@pytest.mark.parametrize(
    ("x", "y", "settings"),
    [
        ([0, 0, 2**24, 2**24 + 1], [50, 50, 0, 1], {}),  # one value as float32
        ([0, 0, 1, 1], [0, 1, 0, 1], {}),  # a split that gains nothing
        ([0, 1, 2, 3], [0, 0, 1, 1], {"min_impurity_decrease": 0.25}),  # just enough
        (range(100), [9] * 7 + [0] * 93, {"min_weight_fraction_leaf": 0.07}),  # above 7
    ],
)
def test_habits_of_scikit_learn_are_followed(x, y, settings):
    assert_followed(DecisionTreeRegressor(**settings), pd.DataFrame({"x": x}), y)


@pytest.mark.parametrize("seed", range(12))
def test_ties_over_the_size_of_the_tree_are_followed(seed):
    random = np.random.default_rng(seed)
    X, y = random.integers(0, 6, (80, 4)), random.integers(0, 3, 80)
    estimator = DecisionTreeClassifier(random_state=seed)
    alpha = random.choice(estimator.cost_complexity_pruning_path(X, y).ccp_alphas)
    assert_followed(clone(estimator).set_params(ccp_alpha=alpha), X, y)
    assert_followed(estimator.set_params(max_leaf_nodes=random.integers(5, 35)), X, y)


def test_values_too_close_for_scikit_learn_are_not_parted():
    X = pd.DataFrame({"x": [0.0, 0.01, 0.02, 0.02 + 5e-8, 0.03, 0.04, 0.05]})
    assert_followed(DecisionTreeRegressor(), X, [0, 1, 2, 20, 22, 25, 29])


def test_splits_of_rows_that_all_have_one_response_are_left_out():
    X, y = np.arange(60.0)[:, None], np.repeat([100.1, 700.7], 30)
    estimator = DecisionTreeRegressor(random_state=0).fit(X, y)
    result = treestab.fit(X, y, like=estimator)
    assert len(result.tree) == 3 < estimator.tree_.node_count
    assert_predicts_alike(result, estimator, hard_rows(estimator, X))


@pytest.fixture(params=["a", "b"])
def tied(request):
    """A tree of the square that takes this column first, and has one leaf too few."""
    trees = (DecisionTreeRegressor(max_leaf_nodes=3, random_state=seed) for seed in range(20))
    fits = (tree.fit(SQUARE[["a", "b"]], SQUARE["y"]) for tree in trees)
    return next(tree for tree in fits if "ab"[tree.tree_.feature[0]] == request.param)


def test_a_followed_tie_is_still_called_tied(tied):
    root = assert_followed(tied, SQUARE[["a", "b"]], SQUARE["y"]).tree.root
    assert (root.split.column, root.verdict) == ("ab"[tied.tree_.feature[0]], "tied")
    assert treestab.fit(SQUARE, like=clone(tied)).tree.root.split.column == "a"


def test_the_saved_tree_is_the_one_that_is_shipped(tied, tmp_path):
    treestab.fit(SQUARE, like=tied, save=tmp_path / "tree.json")
    rows = hard_rows(tied, SQUARE[["a", "b"]])
    predicted = treestab.predict(tmp_path / "tree.json", rows).predictions
    np.testing.assert_allclose(predicted.ravel(), tied.predict(rows))


def test_a_refit_that_meets_the_same_ties_is_no_change(tied):
    for result in (
        treestab.perturb(SQUARE, like=tied, row=range(1, 13), add=1),
        treestab.diff(SQUARE, SQUARE.assign(y=SQUARE["y"] + 1), like=tied),
    ):
        assert result.change == "same"
        assert result.after.root.split.column == "ab"[tied.tree_.feature[0]]


def test_leaving_out_a_row_elsewhere_does_not_undo_a_followed_tie():
    far = pd.DataFrame({"a": 99, "b": 99, "y": [1000] * 4})
    frame = pd.concat([SQUARE, far], ignore_index=True)
    for seed in range(4):
        tree = DecisionTreeRegressor(max_leaf_nodes=4, random_state=seed)
        result = treestab.loo(frame, like=tree.fit(frame[["a", "b"]], frame["y"]))
        assert set(result.to_frame().set_index("row").loc[13:, "change"]) == {"same"}

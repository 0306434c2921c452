"""`like=` a scikit-learn tree."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeRegressor

import treestab
from tests.peers.outline import sklearn_estimator
from tests.peers.referee import ALIAS, ties_with_sklearn
from tests.peers.trials import sklearn_trial
from treestab.options.model import Model

STEPS = pd.DataFrame(
    {"x": range(8), "z": [3, 7, 0, 4, 6, 1, 5, 2], "y": [0, 1, 4, 6, 20, 23, 30, 34]}
)


def fitted(frame, **settings):
    tree = DecisionTreeRegressor(random_state=0, **settings)
    return tree.fit(frame.drop(columns="y"), frame["y"])


def fit_like(trial, estimator):
    roles = {name: trial.options.get(name) for name in ("target", "weight", "exposure")}
    return treestab.fit(trial.train, like=estimator, features=trial.features, **roles)


def test_settings_are_taken():
    estimator = DecisionTreeRegressor(
        criterion="absolute_error",
        max_depth=5,
        min_samples_split=6,
        min_samples_leaf=2,
        max_leaf_nodes=9,
        ccp_alpha=0.25,
    )
    assert treestab.fit(STEPS, like=estimator).model == Model(
        "absolute", 5, 6, 2, min_gain=0, max_leaves=9, ccp_alpha=0.25, like="sklearn"
    )


def test_options_override_an_unfitted_estimator():
    model = treestab.fit(STEPS, like=DecisionTreeRegressor(max_depth=5), max_depth=1).model
    assert model.max_depth == 1


def test_a_classifier_takes_numbers_for_classes():
    frame = STEPS.assign(y=[2, 2, 10, 10, 10, 1, 1, 1])
    estimator = DecisionTreeClassifier(max_depth=1).fit(frame[["x", "z"]], frame["y"])
    root = treestab.fit(frame, like=estimator).tree.root
    assert root.value == pytest.approx({"1": 3 / 8, "2": 2 / 8, "10": 3 / 8})


@pytest.mark.parametrize(
    ("estimator", "named"),
    [
        (DecisionTreeRegressor(splitter="random"), "splitter='random'"),
        (ExtraTreeRegressor(), "splitter='random'"),
        (DecisionTreeRegressor(max_features=1), "max_features=1"),
        (DecisionTreeRegressor(min_weight_fraction_leaf=0.1), "min_weight_fraction_leaf=0.1"),
        (DecisionTreeRegressor(min_impurity_decrease=0.5), "min_impurity_decrease=0.5"),
        (DecisionTreeRegressor(monotonic_cst=np.array([1, 0])), "monotonic_cst="),
        (DecisionTreeRegressor(min_samples_leaf=0.1), "min_samples_leaf=0.1"),
        (DecisionTreeRegressor(min_samples_split=np.float32(0.5)), "min_samples_split="),
        (DecisionTreeRegressor(max_depth=65), "max_depth=65"),
        (DecisionTreeClassifier(criterion="entropy"), "criterion='entropy'"),
        (DecisionTreeClassifier(class_weight="balanced"), "class_weight='balanced'"),
        (RandomForestRegressor(), "not RandomForestRegressor"),
        (DecisionTreeRegressor, "not a class"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(estimator, named):
    with pytest.raises(treestab.InputError, match=named):
        treestab.fit(STEPS, like=estimator)


@pytest.mark.parametrize("seed", [*range(48), 134, 265, 385])
def test_a_fitted_estimator_is_accepted_just_when_its_training_rows_fall_as_ours(seed):
    trial = sklearn_trial(seed)
    estimator = sklearn_estimator(trial)
    if ties_with_sklearn(trial) - {ALIAS}:
        with pytest.raises(treestab.InputError, match=r"two splits tie|zero gain"):
            fit_like(trial, estimator)
    else:
        assert len(fit_like(trial, estimator).tree) == estimator.tree_.node_count


def test_columns_are_matched_by_name():
    tree = treestab.fit(STEPS[["z", "x", "y"]], like=fitted(STEPS, max_depth=2)).tree
    assert (tree.root.split.column, tree.root.split.threshold) == ("x", 3.5)


def test_other_columns_are_refused():
    with pytest.raises(treestab.InputError, match=r"2 columns \(x, z\).*features="):
        treestab.fit(STEPS, like=fitted(STEPS), ignore="z")
    with pytest.raises(treestab.InputError, match="'z' is categorical here"):
        treestab.fit(STEPS, like=fitted(STEPS), categorical="z")


def test_a_tie_is_named():
    frame = pd.DataFrame(
        {"a": [0, 0, 1, 1, 5, 5], "b": [0, 1, 0, 1, 5, 5], "y": [0, 1, 1, 2, 9, 9]}
    )
    trees = (DecisionTreeRegressor(max_depth=2, random_state=seed) for seed in range(20))
    estimator = next(t for t in trees if t.fit(frame[["a", "b"]], frame["y"]).tree_.feature[1] == 1)
    with pytest.raises(treestab.InputError, match=r"node L: two splits tie.*clone"):
        treestab.fit(frame, like=estimator)
    assert treestab.fit(frame, like=clone(estimator)).tree["L"].verdict == "tied"


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        (
            {"x": [0, 0, 2**24, 2**24 + 1], "y": [50, 50, 0, 1]},
            "node R: scikit-learn's float32 cannot tell apart the values of 'x'",
        ),
        ({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1]}, "node root: scikit-learn makes a split of zero"),
        ({"x": [0, 0, 1, 1], "y": [0, 0, 1e-9, 1e-9]}, "node root: .* so small a loss for zero"),
    ],
)
def test_sklearns_own_habits_are_named(columns, said):
    frame = pd.DataFrame(columns)
    with pytest.raises(treestab.InputError, match=said):
        treestab.fit(frame, like=fitted(frame))


@pytest.mark.parametrize("settings", [{}, {"max_leaf_nodes": 3}])
@pytest.mark.parametrize(
    ("other", "said"),
    [
        (STEPS[1:], "node root: it was fitted to 8 rows there and we have 7"),
        (STEPS.assign(y=STEPS["y"] + 1), "node root: .* the response or the weights differ"),
        (STEPS.assign(x=STEPS["x"] * 2), "node root: .* the predictors or the response differ"),
    ],
)
def test_other_data_is_named(other, said, settings):
    with pytest.raises(treestab.InputError, match=said):
        treestab.fit(other, like=fitted(STEPS, **settings))


def test_an_option_that_changes_a_fitted_tree_is_named():
    with pytest.raises(treestab.InputError, match=r"node L: .* override its settings \(max_depth"):
        treestab.fit(STEPS, like=fitted(STEPS, max_depth=2), max_depth=1)


def test_a_tie_that_decides_the_pruning_is_named():
    trial = sklearn_trial(2422)
    with pytest.raises(treestab.InputError, match=r"node LLRL: .* decides the pruning"):
        fit_like(trial, sklearn_estimator(trial))

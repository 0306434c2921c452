"""`like=` a scikit-learn tree: its settings, and what is refused."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeRegressor

import treestab
from treestab.options.model import DEPTH_LIMIT, Model

STEPS = pd.DataFrame(
    {"x": range(8), "z": [3, 7, 0, 4, 6, 1, 5, 2], "y": [0, 1, 4, 6, 20, 23, 30, 34]}
)
X = STEPS[["x", "z"]]


def fitted(frame, **settings):
    tree = DecisionTreeRegressor(random_state=0, **settings)
    return tree.fit(frame.drop(columns="y"), frame["y"])


def test_settings_are_taken():
    estimator = DecisionTreeRegressor(
        criterion="absolute_error",
        max_depth=np.int64(5),
        min_samples_split=np.int32(6),
        min_samples_leaf=2,
        min_weight_fraction_leaf=0.25,
        min_impurity_decrease=0.125,
        max_leaf_nodes=np.int64(9),
        ccp_alpha=np.float32(0.25),
    )
    assert treestab.fit(STEPS, like=estimator).model == Model(
        loss="absolute",
        max_depth=5,
        min_split=6,
        min_leaf=2,
        min_weight=2,
        min_gain=0,
        min_decrease=0.125,
        max_leaves=9,
        ccp_alpha=0.25,
        like="sklearn",
    )


def test_fractions_of_the_rows_are_rounded_up_and_count_rows_of_weight_0():
    estimator = DecisionTreeRegressor(min_samples_leaf=0.26, min_samples_split=0.9)
    result = treestab.fit(X, STEPS["y"], weight=[0, 1, 1, 1, 1, 1, 1, 1], like=estimator)
    assert (result.model.min_leaf, result.model.min_split) == (3, 8)
    assert "stay the same in every refit" in " ".join(str(result).split())


@pytest.mark.parametrize("max_depth", [None, 100])
def test_no_depth_or_a_great_one_is_our_deepest(max_depth):
    result = treestab.fit(STEPS, like=fitted(STEPS, max_depth=max_depth))
    assert (result.model.max_depth, len(result.tree)) == (DEPTH_LIMIT, 15)


def test_options_override_an_unfitted_estimator():
    estimator = DecisionTreeRegressor(max_depth=5, min_samples_leaf=0.5)
    model = treestab.fit(STEPS, like=estimator, max_depth=1, min_leaf=2).model
    assert (model.max_depth, model.min_leaf) == (1, 2)


@pytest.mark.parametrize("max_features", [None, 1.0, 2, np.int64(2)])
def test_a_max_features_that_means_all_is_taken(max_features):
    assert len(treestab.fit(STEPS, like=fitted(STEPS, max_features=max_features)).tree) == 15


@pytest.mark.parametrize(
    ("estimator", "named"),
    [
        (DecisionTreeRegressor(splitter="random"), "splitter='random'"),
        (ExtraTreeRegressor(), "splitter='random'"),
        (DecisionTreeRegressor(max_features=1), "max_features=1"),
        (DecisionTreeRegressor(max_features=0.9), "max_features=0.9"),
        (DecisionTreeRegressor(max_features="sqrt"), "max_features='sqrt'"),
        (DecisionTreeClassifier(class_weight={0: 0}), "class_weight={0: 0}"),
        (DecisionTreeRegressor(monotonic_cst=np.array([1, 0])), "monotonic_cst="),
        (DecisionTreeRegressor().fit(X, X), "2 responses"),
        (GridSearchCV(DecisionTreeRegressor(), {}), "Fit it first"),
        (RandomForestRegressor(), "not RandomForestRegressor"),
        (DecisionTreeRegressor, "not a class"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(estimator, named):
    with pytest.raises(treestab.InputError) as refusal:
        treestab.fit(STEPS, like=estimator)
    assert named in str(refusal.value)


LEVELS = pd.DataFrame({"c": np.arange(40) % 4, "y": np.arange(40) % 2 * 5.0})


@pytest.mark.parametrize("chosen", [[0], ["c"], [True], "from_dtype"])
def test_native_categories_are_refused_and_the_advice_gives_their_split(chosen):
    table = LEVELS.astype({"c": "category"}) if chosen == "from_dtype" else LEVELS
    estimator = fitted(table, max_depth=1, categorical_features=chosen)
    for like in (estimator, clone(estimator)):
        with pytest.raises(treestab.InputError, match=r"categorical_features=.* categorical="):
            treestab.fit(table, like=like)
    advised = treestab.fit(table, like="sklearn", max_depth=1, categorical="c")
    np.testing.assert_allclose(advised.predict(table), estimator.predict(table[["c"]]))


def test_a_tree_that_found_no_categories_is_followed():
    estimator = fitted(STEPS, categorical_features="from_dtype")
    assert len(treestab.fit(STEPS, like=estimator).tree) == estimator.tree_.node_count


def test_a_parameter_from_a_later_version_is_refused_unless_it_is_at_its_default():
    class Later(DecisionTreeRegressor):
        def __init__(self, smoothing=0.0):
            super().__init__(max_depth=1)
            self.smoothing = smoothing

    assert len(treestab.fit(STEPS, like=Later(smoothing=0.5)).tree) == 3  # a user's own subclass
    Later.__module__ = "sklearn.tree._classes"
    assert len(treestab.fit(STEPS, like=Later()).tree) == 3
    with pytest.raises(treestab.InputError, match=r"smoothing=0\.5"):
        treestab.fit(STEPS, like=Later(smoothing=0.5))


def test_too_old_a_version_is_refused(monkeypatch):
    estimator = fitted(STEPS)
    monkeypatch.setattr("sklearn.__version__", "1.8.0")
    with pytest.raises(treestab.InputError, match=r"scikit-learn 1\.9 or later"):
        treestab.fit(STEPS, like=estimator)


@pytest.mark.parametrize(
    "y",
    [
        [2, 2, 10, 10, 10, 1, 1, 1],
        [2.0, 2.0, 10.0, 10.0, 10.0, 1.0, 1.0, 1.0],
        [True, True, True, False, False, True, False, False],
        ["b", "b", "B", "B", "B", "a", "a", "a"],
    ],
)
def test_classes_of_any_type_are_matched_with_ours(y):
    estimator = DecisionTreeClassifier(max_depth=1, class_weight={y[0]: 3}).fit(X, y)
    shares = treestab.fit(X, y, like=estimator).tree.root.value
    assert sorted(shares.values()) == pytest.approx(
        sorted(estimator.tree_.value[0, 0] / estimator.tree_.value[0].sum())
    )


def test_a_weight_for_an_absent_class_is_overlooked_if_the_others_all_have_one():
    y = [0, 0, 0, 0, 0, 0, 1, 1]
    estimator = DecisionTreeClassifier(class_weight={0: 1, 1: 3, 2: 5})
    result = treestab.fit(X, y, like=estimator)
    assert result.tree.root.value == {"0": 0.5, "1": 0.5}
    assert "totals and shares are weighted" in " ".join(str(result).split())
    with pytest.raises(treestab.InputError, match="the class '2', which the response"):
        treestab.fit(X, y, like=DecisionTreeClassifier(class_weight={0: 1, 2: 5}))


def test_swapped_classes_are_refused():
    y = np.array([0, 0, 0, 0, 1, 1, 1, 1])
    with pytest.raises(treestab.InputError, match=r"predicts 1, 0 .* give 0, 1, so the response"):
        treestab.fit(X, 1 - y, like=DecisionTreeClassifier().fit(X, y))


def test_columns_are_matched_by_name_and_others_are_left_out():
    table = STEPS.assign(copy=STEPS["y"])[["z", "copy", "x", "y"]]
    tree = treestab.fit(table, like=fitted(STEPS, max_depth=2)).tree
    assert tree.root.split.column == "x"


def test_a_file_is_matched_by_name_too(tmp_path):
    STEPS[["z", "x", "y"]].to_csv(tmp_path / "steps.csv", index=False)
    assert treestab.fit(tmp_path / "steps.csv", like=fitted(STEPS)).tree.root.split.column == "x"


def test_other_columns_are_refused():
    with pytest.raises(treestab.InputError, match="the column 'z', which this table lacks"):
        treestab.fit(STEPS.drop(columns="z"), like=fitted(STEPS))
    with pytest.raises(treestab.InputError, match="'z' is categorical here"):
        treestab.fit(STEPS, like=fitted(STEPS), categorical="z")
    with pytest.raises(treestab.InputError, match="takes numbers"):
        treestab.fit(STEPS.assign(z=list("abcdefgh")), like=fitted(STEPS))
    with pytest.raises(
        treestab.InputError, match=r"2 columns, and this table gives it 1.*features="
    ):
        treestab.fit(
            X[["x"]], STEPS["y"], like=DecisionTreeRegressor().fit(X.to_numpy(), STEPS["y"])
        )


@pytest.mark.parametrize(
    ("other", "options", "said"),
    [
        (STEPS[1:], {}, "it was fitted to 8 rows, and these are 7"),
        (STEPS.assign(y=STEPS["y"] + 1), {}, "the response differs"),
        (STEPS.assign(x=STEPS["x"] * 2), {}, "the predictors differ"),
        (STEPS, {"weight": [2] * 8}, "Pass its sample_weight as weight="),
    ],
)
def test_other_data_is_named(other, options, said):
    with pytest.raises(treestab.InputError, match=said):
        treestab.fit(other, like=fitted(STEPS, max_depth=2), **options)


def test_a_split_that_is_really_worse_is_refused():
    table = STEPS.assign(x=[0, 0, 0, 0, 0, 0, 1, 1], z=0)
    estimator = fitted(table, max_depth=1)
    with pytest.raises(treestab.InputError, match=r"node root: its split is not the best.*clone"):
        treestab.fit(table.assign(z=range(8)), like=estimator)
    assert (
        treestab.fit(table.assign(z=range(8)), like=clone(estimator)).tree.root.split.column == "z"
    )


def test_options_override_a_fitted_estimator_with_a_note():
    result = treestab.fit(STEPS, like=fitted(STEPS, max_depth=2), max_depth=1)
    assert len(result.tree) == 3
    assert "override the estimator's settings (max_depth)" in " ".join(str(result).split())
    with pytest.raises(treestab.InputError, match=r"fitted under loss=.squared"):
        treestab.fit(STEPS, like=fitted(STEPS), loss="gini")


def test_settings_changed_since_the_fit_are_named():
    with pytest.raises(treestab.InputError, match="node L: its settings give a split there"):
        treestab.fit(STEPS, like=fitted(STEPS, max_depth=1).set_params(max_depth=2))


def test_a_loss_too_small_for_scikit_learn_is_named():
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "y": [0, 0, 1e-9, 1e-9]})
    with pytest.raises(treestab.InputError, match=r"node root: .* so small a loss for zero"):
        treestab.fit(frame, like=fitted(frame))


def test_a_split_without_gain_that_was_left_out_is_named():
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1]})
    estimator = fitted(frame, min_impurity_decrease=1e-9)
    assert len(treestab.fit(frame, like=estimator).tree) == 1
    with pytest.raises(treestab.InputError, match="the best split there saves nothing"):
        treestab.fit(frame, like=estimator.set_params(min_impurity_decrease=0))

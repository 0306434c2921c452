"""`like=` a Pipeline or a search, and the kinds of table that scikit-learn's users have."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treestab
from tests.peers.shipped import assert_predicts_alike

SAMPLES = Path(__file__).parents[2] / "sample_data"
PENGUINS = pd.read_csv(SAMPLES / "penguins.csv").dropna(subset="body_mass_g").iloc[::-3]
X, Y = PENGUINS[["species", "island", "bill_length_mm"]], PENGUINS["body_mass_g"]
NUMBERS = PENGUINS[["bill_length_mm", "bill_depth_mm", "flipper_length_mm"]]


def tree():
    return DecisionTreeRegressor(max_depth=2, random_state=0)


@pytest.fixture(scope="module")
def pipeline():
    columns = make_column_transformer(
        (OneHotEncoder(), ["species", "island"]),
        (make_pipeline(SimpleImputer(), StandardScaler()), ["bill_length_mm"]),
        sparse_threshold=1,
    )
    return make_pipeline(columns, tree()).fit(X, Y)


def test_a_pipeline_is_applied_once_and_names_the_rules(pipeline):
    result = treestab.fit(X, Y, like=pipeline)
    assert result.tree.root.split.column == "onehotencoder__species_Gentoo"
    text = " ".join(str(result).split())
    assert "preprocessing (ColumnTransformer) was held fixed" in text
    assert "species, island, bill_length_mm (input to the pipeline)" in text
    assert_predicts_alike(result, pipeline, X.assign(bill_length_mm=[np.nan, *X.iloc[:-1, 2]]))


def test_every_function_takes_a_pipeline(pipeline):
    whole, at = X.assign(mass=Y), X[:5]
    assert list(treestab.loo(X, Y, like=pipeline).to_frame().index) == list(X.index)
    assert len(treestab.loo(X, Y, like=pipeline, at=at).to_frame()) == len(at)
    assert treestab.loo(X, Y, like=pipeline, group="island").to_frame()["group"].nunique() == 3
    assert treestab.perturb(X, Y, like=pipeline, where="island == Dream", add=0).change == "same"
    assert treestab.diff(whole, whole, like=pipeline).change == "same"
    predicted = treestab.predict(whole, at, like=pipeline).predictions
    np.testing.assert_allclose(predicted.ravel(), pipeline.predict(at))
    for result in (
        treestab.leaf(X, Y, like=pipeline),
        treestab.tipping(X, Y, like=pipeline),
        treestab.resample(X, Y, like=pipeline, replicates=5, at=at),
        treestab.tune(X, Y, like=pipeline, folds=2),
        treestab.report(X, Y, like=pipeline, replicates=5),
    ):
        assert "held fixed" in " ".join(str(result).split())


def test_an_update_through_a_pipeline_notices_a_response_in_another_order(pipeline):
    approved = treestab.fit(X, Y, like=pipeline)
    assert treestab.update(approved, X, Y).change == "same"
    with pytest.raises(treestab.InputError, match="The index of y differs"):
        treestab.update(approved, X, Y.sort_index())


def test_a_search_stands_for_its_best_estimator():
    steps = [("skip", "passthrough"), ("scale", StandardScaler()), ("tree", tree())]
    search = GridSearchCV(Pipeline(steps), {"tree__max_depth": np.arange(1, 3)}, cv=2)
    result = treestab.fit(NUMBERS, Y, like=search.fit(NUMBERS, Y))
    assert result.model.max_depth == search.best_params_["tree__max_depth"]
    assert result.tree.root.split.column == "flipper_length_mm"
    assert_predicts_alike(result, search, NUMBERS + 1)


def test_columns_that_a_step_does_not_name_are_numbered():
    model = make_pipeline(FunctionTransformer(np.log), tree()).fit(NUMBERS.to_numpy(), Y)
    result = treestab.fit(NUMBERS.to_numpy(), Y.to_numpy(), like=model)
    assert result.tree.root.split.column == "x2"
    assert_predicts_alike(result, model, NUMBERS.to_numpy() + 1)


@pytest.mark.parametrize("fitted_to", [NUMBERS, NUMBERS.to_numpy()], ids=["frame", "array"])
@pytest.mark.parametrize("kind", ["pandas", "array", "polars", "pyarrow"])
def test_any_kind_of_table_will_do(kind, fitted_to):
    table = NUMBERS.to_numpy() if kind == "array" else NUMBERS
    if kind in ("polars", "pyarrow"):
        library = pytest.importorskip(kind)
        table = (library.DataFrame if kind == "polars" else library.table)(NUMBERS.to_dict("list"))
    estimator = tree().fit(fitted_to, Y)
    result = treestab.fit(table, Y.to_numpy(), like=estimator)
    np.testing.assert_allclose(result.predict(table), estimator.predict(fitted_to))


def test_dummies_a_boolean_response_and_columns_that_say_nothing():
    table = pd.get_dummies(X).assign(id=range(len(X)), constant=1, year=pd.Categorical(X.index % 3))
    for kind in (DecisionTreeClassifier, DecisionTreeRegressor):
        estimator = kind(random_state=0).fit(table, Y > 4000)
        assert_predicts_alike(treestab.fit(table, Y > 4000, like=estimator), estimator, table)


def test_what_a_pipeline_cannot_do_is_named(pipeline):
    with pytest.raises(treestab.InputError, match="cannot transform a file"):
        treestab.fit(SAMPLES / "penguins.csv", like=pipeline)
    with pytest.raises(treestab.InputError, match="ColumnTransformer cannot transform this table"):
        treestab.fit(X.assign(island="Atlantis"), Y, like=pipeline)
    with pytest.raises(treestab.InputError, match="not fitted"):
        treestab.fit(NUMBERS, Y, like=make_pipeline(StandardScaler(), tree()))


def test_other_rows_than_a_pipeline_was_fitted_to_are_refused(pipeline):
    with pytest.raises(treestab.InputError, match=r"and these are 50\. To analyse"):
        treestab.fit(X[:50], Y[:50], like=pipeline)


@pytest.mark.parametrize("steps", [[], [StandardScaler()]], ids=["tree", "pipeline"])
@pytest.mark.parametrize("table", [NUMBERS, NUMBERS.to_numpy()], ids=["frame", "array"])
def test_a_forgotten_response_is_named(table, steps):
    with pytest.raises(treestab.InputError, match=r"response is missing.*Pass y"):
        treestab.fit(table, like=make_pipeline(*steps, tree()).fit(table, Y))


def test_a_predictor_may_be_the_weight_too_if_its_values_are_passed():
    weight = NUMBERS["bill_depth_mm"]
    estimator = tree().fit(NUMBERS, Y, sample_weight=weight)
    assert_predicts_alike(
        treestab.fit(NUMBERS, Y, like=estimator, weight=weight), estimator, NUMBERS
    )
    with pytest.raises(treestab.InputError, match="pass its values in place of its name"):
        treestab.fit(NUMBERS, Y, like=estimator, weight="bill_depth_mm")


@pytest.mark.parametrize("kind", [int, str])
def test_shares_are_in_the_order_of_predict_proba(kind):
    y = (Y // 500).astype(int).astype(kind)  # from 5 to 12, which sort otherwise as text
    model = DecisionTreeClassifier(max_depth=3, random_state=0).fit(NUMBERS, y)
    result = treestab.fit(NUMBERS, y, like=model)
    assert_predicts_alike(result, model, NUMBERS)
    assert treestab.update(result, NUMBERS, y).classes == result.classes


@pytest.mark.parametrize("steps", [[], [StandardScaler()]], ids=["tree", "pipeline"])
@pytest.mark.parametrize("fitted_to", [NUMBERS, NUMBERS.to_numpy()], ids=["frame", "array"])
@pytest.mark.parametrize("as_array", [False, True])
def test_a_tree_file_takes_raw_rows_beside_its_model(as_array, fitted_to, steps, tmp_path):
    model, file = make_pipeline(*steps, tree()).fit(fitted_to, Y), tmp_path / "tree.json"
    treestab.fit(fitted_to, Y, like=model, save=file)
    rows = NUMBERS.to_numpy() if as_array else fitted_to
    predicted = treestab.predict(file, rows, like=model).predictions
    np.testing.assert_allclose(predicted.ravel(), model.predict(fitted_to))
    updated = treestab.update(file, rows, Y, like=model)
    assert updated.change == "same"
    np.testing.assert_allclose(updated.predict(rows), model.predict(fitted_to))

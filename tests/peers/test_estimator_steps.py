"""A Pipeline's steps: no row reaches its tree without them, and they get what they expect."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, TargetEncoder
from sklearn.tree import DecisionTreeClassifier

import treestab
from tests.peers.shipped import assert_predicts_alike
from tests.peers.test_estimator_tables import NUMBERS, X, Y, tree


@pytest.fixture
def scaler(folder):
    """Its tree is in tree.json, with rules on columns that have the raw ones' names."""
    model = make_pipeline(StandardScaler(), tree()).fit(NUMBERS, Y)
    treestab.fit(NUMBERS, Y, like=model, save="tree.json")
    return model


def scaled(model):
    return pd.DataFrame(model[0].transform(NUMBERS), NUMBERS.index, NUMBERS.columns)


def test_a_pipelines_tree_refuses_raw_rows(scaler):
    without_steps = treestab.update("tree.json", scaled(scaler), Y, preprocessed=True)
    without_steps.save("next.json")
    for saved in ("tree.json", "next.json", without_steps):
        for like in (None, scaler[-1]):
            with pytest.raises(treestab.InputError, match=r"as like= .* give preprocessed=True"):
                treestab.predict(saved, NUMBERS, like=like)
            with pytest.raises(treestab.InputError, match="wrong on raw columns"):
                treestab.update(saved, NUMBERS, Y, like=like)


def test_rows_may_be_declared_preprocessed(scaler):
    for saved in ("tree.json", treestab.fit(NUMBERS, Y, like=scaler)):
        result = treestab.predict(saved, scaled(scaler), preprocessed=True)
        np.testing.assert_allclose(result.predictions.ravel(), scaler.predict(NUMBERS))
    with pytest.raises(treestab.InputError, match="Give one of them"):
        treestab.predict("tree.json", NUMBERS, like=scaler, preprocessed=True)


def test_the_command_line_needs_the_declaration_and_replays_it(scaler, cli):
    scaled(scaler).assign(body_mass_g=Y).to_csv("same.csv", index=False)
    for line in ("predict", "update", "update --format sql"):
        ran = cli(f"{line} tree.json same.csv")
        assert ran.code == 2 and not ran.out and "give --preprocessed" in ran.said
        assert cli(f"{line} tree.json same.csv --preprocessed").code == 0
    scaled(scaler).assign(body_mass_g=2 * Y).to_csv("heavy.csv", index=False)
    ran = cli("update tree.json heavy.csv --preprocessed --max-shift 1")
    assert ran.code == 1 and "treestab update tree.json heavy.csv --preprocessed" in ran.said


def test_only_the_pipeline_that_was_saved_will_do(scaler):
    refitted = make_pipeline(StandardScaler(), tree()).fit(NUMBERS[:60], Y[:60])
    with pytest.raises(treestab.InputError, match="not the fitted Pipeline"):
        treestab.predict("tree.json", NUMBERS, like=refitted)
    treestab.fit(NUMBERS, Y, like=tree().fit(NUMBERS, Y), save="bare.json")
    with pytest.raises(treestab.InputError, match="not saved from a Pipeline"):
        treestab.predict("bare.json", NUMBERS, like=scaler)


def test_sql_is_given_only_for_a_preprocessed_table(scaler):
    result = treestab.fit(NUMBERS, Y, like=scaler)
    with pytest.raises(treestab.InputError, match=r"to_sql\(preprocessed=True\)"):
        result.to_sql()
    database = sqlite3.connect(":memory:")
    scaled(scaler).to_sql("scaled", database, index=False)
    found = database.execute(f"SELECT {result.to_sql(preprocessed=True)} FROM scaled").fetchall()
    database.close()
    np.testing.assert_allclose(np.ravel(found), scaler.predict(NUMBERS))


def encoding(seed, last, **settings):
    encoder = TargetEncoder(**settings, cv=KFold(5, shuffle=True, random_state=seed))
    columns = make_column_transformer((encoder, ["species", "island"]), remainder="passthrough")
    return make_pipeline(columns, StandardScaler(), last)


@pytest.mark.parametrize("classes", [False, True])
def test_a_seeded_target_encoder_gives_the_fitted_tree(classes, folder):
    y = Y > 4000 if classes else Y
    last = DecisionTreeClassifier(max_depth=3, random_state=0) if classes else tree()
    model = encoding(7, last, target_type="binary" if classes else "continuous").fit(X, y)
    before = model.predict(X)
    result = treestab.fit(X, y, like=model, save="tree.json")
    assert [node.rows for node in result.tree] == list(last.tree_.n_node_samples)
    assert_predicts_alike(result, model, X)
    assert treestab.fit(X.assign(mass=y), like=model).tree.root == result.tree.root
    saved = treestab.predict("tree.json", X, like=model)
    np.testing.assert_array_equal(saved.predictions.ravel(), result.predict(X).ravel())
    np.testing.assert_array_equal(model.predict(X), before)
    with pytest.raises(treestab.InputError, match="training rows in their first order"):
        treestab.fit(X[::-1], y[::-1], like=model)
    with pytest.raises(treestab.InputError, match="Use `update`"):
        treestab.diff(X.assign(mass=y), X.assign(mass=y), like=model)


def test_an_unseeded_target_encoder_is_analysed_but_not_shipped(folder):
    model = encoding(None, tree(), target_type="continuous").fit(X, Y)
    state = repr(np.random.get_state())  # noqa: NPY002
    text = str(treestab.loo(X, Y, like=model))
    assert repr(np.random.get_state()) == state  # noqa: NPY002
    assert "another deal of the folds, not the fitted one" in " ".join(text.split())
    assert text == str(treestab.loo(X, Y, like=model))
    result = treestab.fit(X, Y, like=model)
    for ship in (
        lambda: result.predict(X),
        lambda: result.save("tree.json"),
        lambda: treestab.update(result, X, Y),
        lambda: treestab.predict(X, X, y=Y, like=model),
    ):
        with pytest.raises(treestab.InputError, match="Seed its folds"):
            ship()
    with pytest.raises(treestab.InputError, match="the response differs"):
        treestab.fit(X, Y + 1, like=model)


class Calling(TransformerMixin, BaseEstimator):
    """A step of one's own, which does not record what it was fitted to."""

    def __init__(self, function):
        self.function = function

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return self.function(X)


@pytest.mark.parametrize("kind", [FunctionTransformer, Calling])
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_step_gets_the_callers_own_kind_of_frame(kind, library):
    module = pytest.importorskip(library)
    table, y = module.DataFrame(NUMBERS.to_dict("list")), Y.to_numpy()

    def with_ratio(frame):
        ratio = frame["flipper_length_mm"] / frame["bill_depth_mm"]
        return frame.assign(ratio=ratio) if library == "pandas" else frame.with_columns(ratio=ratio)

    model = make_pipeline(kind(with_ratio), tree()).fit(table, y)
    result = treestab.fit(table, y, like=model)
    assert [column.name for column in result.data.predictors] == [*NUMBERS, "ratio"]
    assert_predicts_alike(result, model, table[:9])
    assert treestab.update(result, table, y).change == "same"


@pytest.mark.parametrize(
    ("step", "column"),
    [(CountVectorizer(), "species"), (FunctionTransformer(pd.Series.to_frame), "bill_length_mm")],
)
def test_a_series_reaches_the_step_that_was_fitted_to_one(step, column):
    model = make_pipeline(step, tree()).fit(X[column], Y)
    result = treestab.fit(X[column], Y, like=model)
    assert_predicts_alike(result, model, X[column][:9])
    assert treestab.update(result, X[column], Y).change == "same"


@pytest.mark.parametrize("name", ["bill_length_mm", None])
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_series_is_a_table_of_one_column(library, name):
    frame, y = NUMBERS[["bill_length_mm"]], Y.to_numpy()
    series = pytest.importorskip(library).Series(frame["bill_length_mm"].tolist())
    series = series.rename(name) if name else series
    expected = treestab.fit(frame, y).predict(frame)
    np.testing.assert_array_equal(treestab.fit(series, y).predict(series), expected)
    model = make_pipeline(StandardScaler(), tree()).fit(frame, y)
    np.testing.assert_allclose(
        treestab.fit(series, y, like=model).predict(series), model.predict(frame)
    )


def test_a_step_gets_numbered_columns_as_they_are():
    table = NUMBERS.set_axis([0, 1, 2], axis=1)
    model = make_pipeline(FunctionTransformer(lambda frame: frame[[2]] * 2), tree()).fit(table, Y)
    assert_predicts_alike(treestab.fit(table, Y, like=model), model, table[:9])

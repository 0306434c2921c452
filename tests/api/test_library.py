"""What only the library has."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import treestab


def test_a_frame_gives_what_its_file_gives_and_is_left_alone(folder):
    frame = pd.read_csv("penguins.csv")
    copy = frame.copy()
    from_frame, from_file = (
        treestab.loo(data, target="body_mass_g").to_dict() for data in (frame, "penguins.csv")
    )
    assert from_frame["rows"] == from_file["rows"]
    treestab.perturb(frame, target="body_mass_g", row=1, set=0)
    assert frame.equals(copy)


def test_the_library_prints_and_writes_nothing(folder, capsys):
    before = set(folder.iterdir())
    result = treestab.fit("data.csv")
    assert capsys.readouterr() == ("", "")
    assert set(folder.iterdir()) == before
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.tree = None


def test_an_unknown_option_gets_a_suggestion(folder):
    with pytest.raises(treestab.InputError, match="Did you mean 'max_depth'"):
        treestab.fit("data.csv", maxdepth=2)


def test_ordered_levels_may_be_a_mapping():
    frame = pd.DataFrame({"size": ["a,b", "c", "d"] * 2, "y": [5, 0, 9] * 2})
    split = treestab.fit(frame, ordered={"size": ["d", "c", "a,b"]}).tree.root.split
    assert split.levels == ("d",)


def test_a_notebook_gets_a_fragment_with_scoped_styles(folder):
    fragment = treestab.perturb("data.csv", row=6, set=0.1)._repr_html_()
    assert "The first split flips from x &lt;= 4.5" in fragment
    assert "<html" not in fragment


@pytest.mark.parametrize(
    ("command", "name"), [("loo", "top"), ("resample", "seed"), ("tipping", "to"), ("leaf", "node")]
)
def test_none_is_refused_where_it_is_no_default(folder, command, name):
    with pytest.raises(treestab.InputError, match="None"):
        getattr(treestab, command)("data.csv", **{name: None})


def test_a_large_number_can_name_a_class():
    frame = pd.DataFrame({"x": range(4), "y": [1000001, 1000001, 1000002, 1000002]})
    assert treestab.perturb(frame, loss="gini", row=2, set=1000002).change == "flip"


@pytest.mark.parametrize("unit", [1e308, 1e-320])
def test_a_page_for_a_predictor_of_any_size(unit):
    frame = pd.DataFrame({"x": [-1.5 * unit, 0, unit, 1.5 * unit], "y": [0, 0, 1, 1]})
    assert "<svg" in treestab.report(frame, replicates=5).to_html()


def test_diff_checks_a_fitted_estimator_against_the_old_table(folder):
    frame = pd.read_csv("data.csv")
    estimator = DecisionTreeRegressor(max_depth=1).fit(frame[["x"]], -frame["y"])
    with pytest.raises(treestab.InputError, match="the response differs"):
        treestab.diff(frame, frame, like=estimator)


def test_numpy_scalars_are_numbers(folder):
    result = treestab.resample(
        "data.csv", max_depth=np.int64(2), min_gain=np.float64(0.01), replicates=np.int64(5)
    )
    assert (result.to_dict()["replicates"], result.to_dict()["input"]["settings"]["max_depth"]) == (
        5,
        2,
    )
    assert treestab.perturb("data.csv", row=np.int64(5), omit=np.True_).change == "flip"


def test_other_kinds_of_data_are_refused():
    with pytest.raises(treestab.InputError, match="Data must be"):
        treestab.fit(np.ones(3))


def test_arrays_beside_the_data_are_its_columns(folder):
    frame = pd.read_csv("diabetes.csv")[:50].assign(w=np.arange(50) % 3 + 1.0, g=np.arange(50) // 5)
    X = frame[["bmi", "s5"]]
    named = treestab.loo(frame, target="target", features=["bmi", "s5"], exposure="w", group="g")
    arrays = treestab.loo(
        X.to_numpy(), frame["target"], exposure=list(frame["w"]), group=frame["g"]
    )
    assert arrays.model.loss == "poisson"
    np.testing.assert_array_equal(arrays.held_out, named.held_out)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda frame: treestab.fit(frame, "y"), "Name a column with target="),
        (lambda frame: treestab.fit(frame, frame["y"], target="x"), "both give the response"),
        (lambda frame: treestab.diff(frame, frame, weight=frame["x"]), "name of a column in both"),
    ],
)
def test_an_array_is_never_passed_over(folder, call, message):
    with pytest.raises(treestab.InputError, match=message):
        call(pd.read_csv("data.csv"))


def test_to_frame_keeps_the_index_of_the_callers_rows(folder):
    frame = pd.read_csv("penguins.csv")[["bill_length_mm", "body_mass_g"]][:40]
    frame = frame.sample(frac=1, random_state=0)
    used = frame.dropna().index
    results = [
        treestab.loo(frame),
        treestab.leaf(frame),
        treestab.resample(frame, replicates=3),
        treestab.tipping(frame),
        treestab.perturb(frame, row=1, set=0),
    ]
    for result in results:
        table = result.to_frame()
        assert len(table) and set(table.index) <= set(used), result.command
        assert list(frame.index[table["row"] - 1]) == list(table.index), result.command
        assert result.to_dict()
    new = frame[:3].set_axis(pd.MultiIndex.from_product([["a"], [7, 8, 9]]))
    assert treestab.predict(frame, new).to_frame().index.equals(new.index)


def test_the_levels_of_a_grouped_frame_are_predictors(folder):
    means = pd.read_csv("penguins.csv").groupby(["species", "year"])[["body_mass_g"]].mean()
    assert treestab.fit(means).to_dict()["input"]["predictors"] == {
        "species": "categorical",
        "year": "numeric",
    }

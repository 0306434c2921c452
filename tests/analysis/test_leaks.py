"""Predictors that give the response away."""

import numpy as np
import pandas as pd
import pytest

import treestab


def leaks(frame, **options):
    found = treestab.fit(frame, max_depth=1, **options).leaks
    return {leak.column: leak.only_zeros for leak in found}


@pytest.fixture
def policies():
    rng = np.random.default_rng(0)
    claims = rng.poisson(0.005, 20_000) * rng.integers(1, 4, 20_000)
    cost = claims * rng.lognormal(7, 1.5, len(claims))
    age = rng.integers(18, 80, len(claims))
    return pd.DataFrame({"age": age, "claimed": claims > 0, "cost": cost, "claims": claims})


def test_whatever_marks_the_claims_is_a_leak(policies):
    assert leaks(policies, loss="poisson") == {"claimed": True, "cost": True}
    assert leaks(policies, target="cost") == {"claimed": True, "claims": True}
    assert leaks(policies, target="claimed", loss="gini") == {"cost": False, "claims": False}


def test_a_transformed_copy_is_a_leak_and_a_strong_predictor_is_not():
    rng = np.random.default_rng(0)
    y = rng.lognormal(0, 2, 500)
    frame = pd.DataFrame({"log": -np.log(y), "strong": np.log(y) + rng.normal(0, 0.5, 500), "y": y})
    assert leaks(frame) == {"log": False}


def test_a_file_that_is_sorted_by_its_response_has_no_leak():
    assert not leaks(pd.DataFrame({"x": np.arange(300) % 2, "y": np.arange(300)}))


@pytest.mark.parametrize("name", ["diabetes", "penguins", "data"])
def test_the_samples_have_none(folder, name):
    assert not leaks(f"{name}.csv")


def test_the_output_says_so(cli, policies):
    policies.to_csv("policies.csv", index=False)
    said = cli("fit policies.csv").said
    assert "A likely leak: claimed and cost each all but determine whether claims is 0." in said
    assert "However, claimed is a likely leak." in said

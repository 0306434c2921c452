"""Routing a shallow tree by whole columns, against routing each row down its own path."""

import numpy as np
import pytest

import treestab
from tests.awkward import awkward
from treestab.tree import forest


@pytest.mark.parametrize("like", [None, "rpart"])
@pytest.mark.parametrize("seed", range(25))
def test_whole_columns_reach_the_same_leaves(seed, like, monkeypatch):
    frame, options = awkward(seed, "squared", 80)
    roles = {"weight": options.get("weight"), "min_leaf": 2, "max_depth": 3, "like": like}
    fitted = treestab.fit(frame, **roles)
    rng, new = np.random.default_rng(seed), frame.copy()
    for column in fitted.data.predictors:
        cells = new[column.name].sample(frac=1, random_state=rng).to_numpy()
        new[column.name] = cells
        if column.kind == "categorical":
            new[column.name] = (
                new[column.name].astype(object).mask(rng.random(len(new)) < 0.2, "?!")
            )
        new[column.name] = new[column.name].mask(rng.random(len(new)) < 0.2)

    def figures():
        return fitted.predict(new), treestab.resample(frame, replicates=8, **roles).rows.shifts

    by_rows = figures()
    monkeypatch.setattr(forest, "MANY_ROWS", 0)
    for by_columns, expected in zip(figures(), by_rows, strict=True):
        assert np.array_equal(by_columns, expected)

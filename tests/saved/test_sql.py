"""`--format sql`, run by sqlite3, against `predict`."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treestab
from tests.saved.tables import cases, mixed


def in_sqlite(expression, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index=False)
        return [value for (value,) in database.execute(f"SELECT {expression} FROM t")]


def assert_agrees(result, frame, stored=None):
    found = in_sqlite(result.to_sql(), frame if stored is None else stored)
    if result.classes:
        assert found == [result.classes[code] for code in result.predict(frame).argmax(axis=1)]
    else:
        assert found == pytest.approx(result.predict(frame), rel=1e-14)


def test_gaps_unseen_levels_dates_and_quotes():
    new = mixed(99, rows=400, unseen=True)[0]
    for frame, options in cases():
        assert_agrees(treestab.fit(frame, **options), pd.concat([frame, new]))


@pytest.mark.parametrize("like", [None, "rpart"])
@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%Y-%m-%d %H:%M:%S"])
def test_a_date_on_the_threshold(like, spelling):
    days = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=3)})
    frame = days.loc[[0, 2] * 10].assign(y=[0, 1] * 10)
    result = treestab.fit(frame, like=like)
    assert result.predict(days).tolist() == [0, like == "rpart", 1]
    assert_agrees(result, days, days.assign(day=days["day"].dt.strftime(spelling)))


@pytest.mark.parametrize(
    "cells", [[True, False], [7, 8], ["a\x1b[0m", "b\x1b"], [1.5, None], [1e-300, 3e-300]]
)
def test_odd_columns(cells):
    frame = pd.DataFrame({"x": cells * 3, "y": [0, 1] * 3})
    result = treestab.fit(frame, categorical="x" if cells[0] == 7 else None)
    assert in_sqlite(result.to_sql(), frame) == [0, 1] * 3
    assert "\x1b" not in result.to_sql()


@pytest.mark.parametrize("depth", [0, 50])
def test_a_single_leaf_and_a_very_deep_tree(depth):
    frame = pd.DataFrame({"x": range(51), "y": 10.0 ** np.arange(51)})
    result = treestab.fit(frame, max_depth=depth, min_gain=0)
    assert result.tree.structure.nodes.depth.max() == depth
    assert_agrees(result, frame)


def test_the_command_prints_nothing_else(cli):
    ran = cli("fit data.csv --format sql --fail-on fragile")
    assert ran.out == treestab.fit("data.csv").to_sql() and "Check" in ran.err
    cli("fit data.csv -o tree.sql")
    assert Path("tree.sql").read_text() == ran.out

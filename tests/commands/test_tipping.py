"""Tipping points, omissions and the guarantee, each checked by refits."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import treestab
from benchmarks.shapes import table
from tests import reference
from tests.awkward import awkward

TIPS = ("flip", "nudge", "column")


def splitting(seed, loss="squared", most_rows=24):
    """An awkward table whose tree has a split, and whose responses are of ordinary size."""
    for attempt in range(seed, seed + 100_000, 1000):
        frame, options = awkward(attempt, loss, most_rows)
        options |= {"max_depth": 1}
        if loss not in ("gini", "entropy"):
            frame["y"] = frame["y"].clip(upper=300)
        if "w" in frame:
            frame["w"] = frame["w"].clip(upper=8)
        if treestab.fit(frame, **options).tree.root.split:
            return frame, options
    raise AssertionError("no table splits")


def tips(frame, options, to, **edit):
    result = treestab.perturb(frame, **edit, **options)
    root = result.steps[0]
    if to == "column":
        return root.column_changed or result.after.root.split is None
    return root.change in {"flip": ["flip"], "nudge": ["flip", "nudge"]}[to]


@pytest.mark.parametrize("seed", range(60))
def test_refits_agree_just_inside_and_just_outside(seed):
    (frame, options), to = splitting(seed), TIPS[seed % 3]
    result = treestab.tipping(frame, to=to, top=3, min=-1e12, **options)
    for row in result.rows:
        for tip, direction in ((row.down, -1), (row.up, 1)):
            distance = abs(tip.at - row.value) if tip else 1000 * result.deviation
            for share in (0.317, 0.731, 0.9997) if distance else ():
                assert not tips(
                    frame, options, to, row=row.row, set=row.value + direction * distance * share
                )
            if tip:
                assert tip.exact
                assert 0 <= direction * (tip.past - tip.at) < 2e-3 * (distance + result.deviation)
                assert tips(frame, options, to, row=row.row, set=tip.past)
                assert (
                    treestab.perturb(frame, row=row.row, set=tip.past, **options).after.root.split
                    == tip.split
                )


@pytest.mark.parametrize("seed", range(30))
def test_the_nearest_rows_are_the_nearest_of_all(seed):
    (frame, options), to = splitting(seed, most_rows=60), TIPS[seed % 3]
    if seed < 6:
        frame, options = table(["smooth", "missing"][seed % 2], 150, 5, seed), {"max_depth": 1}
    everyone = treestab.tipping(frame, to=to, top=len(frame), **options).rows
    nearest = treestab.tipping(frame, to=to, top=4, **options).rows
    assert [row.distance for row in nearest] == pytest.approx(
        [row.distance for row in everyone[:4]]
    )


@pytest.mark.parametrize("seed", range(24))
def test_the_fewest_omissions_against_exhaustive_search(seed):
    loss = "squared" if seed < 15 else ("absolute", "poisson", "gini")[seed % 3]
    frame, options = splitting(seed, loss, 14 if seed < 4 else 9)
    if loss == "gini":
        frame["y"] = np.where(frame["y"] == "p", "p", "q")
    slow = reference.Reference(frame, options)
    original = slow.grow(slow.rows)

    def flips(omitted):
        others = [row for row in slow.rows if row.number not in omitted]
        return reference.worst_change(original, slow.grow(others), others)[0] == "flip"

    numbers = range(1, len(frame) + 1)
    fewest = next(size for size in numbers if any(map(flips, combinations(numbers, size))))
    omit = treestab.tipping(frame, top=1, **options).omit
    assert (len(omit.rows), omit.minimal) == (fewest, True)
    assert flips(omit.rows)


@pytest.mark.parametrize("to", TIPS)
def test_a_set_from_larger_data_tips_and_is_not_called_minimal(to):
    frame = table("smooth", 3000, 5, seed=3)
    omit = treestab.tipping(frame, to=to, top=1).omit
    assert tips(frame, {}, to, omit=omit.rows)
    assert omit.minimal == (len(omit.rows) <= 2)
    assert len(omit.rows) < 200


@pytest.mark.parametrize("seed", range(30))
def test_the_guarantee_against_every_corner(seed):
    frame, options = splitting(seed, most_rows=6)
    guarantee = treestab.tipping(frame, top=1, **options).guarantee
    slow = reference.Reference(frame, options)
    winner = slow.grow(slow.rows).split

    def some_corner_changes(radius):
        for signs in product([-radius, radius], repeat=len(frame)):
            revised = reference.Reference(frame.assign(y=frame["y"] + np.array(signs)), options)
            split = revised.grow(revised.rows).split
            sides = (
                [{row.number for row in side} for side in (split.left, split.right)]
                if split
                else []
            )
            if {row.number for row in winner.left} not in sides:
                return True
        return False

    assert not some_corner_changes(0.999 * guarantee.radius)
    if guarantee.exact:
        assert some_corner_changes(1.001 * guarantee.radius + 1e-6)


def test_the_guarantee_holds_for_many_levels():
    rng = np.random.default_rng(0)
    level = np.arange(200) % 20
    frame = pd.DataFrame({"g": [f"g{each}" for each in level], "y": level + 30.0 * (level > 9)})
    guarantee = treestab.tipping(frame, top=1).guarantee
    assert guarantee.radius > 0
    assert not guarantee.exact
    for _ in range(20):
        revisions = dict(enumerate((rng.choice([-1, 1], 20) * guarantee.radius)[level], start=1))
        assert not tips(frame, {"max_depth": 1}, "nudge", add=revisions)


@pytest.mark.parametrize(
    "options", [{"loss": "poisson"}, {"loss": "absolute"}, {"cp": 0.25, "max_depth": 1}]
)
def test_points_with_no_closed_form_are_bracketed(options):
    frame = pd.DataFrame({"x": range(8), "y": [1, 0, 2, 7, 5, 6, 2, 3]})
    rows = treestab.tipping(frame, top=8, **options).rows
    bracketed = [(row, tip) for row in rows for tip in (row.down, row.up) if tip and not tip.exact]
    assert bracketed
    for row, tip in bracketed:
        assert tips(frame, options, "flip", row=row.row, set=tip.past)
        assert not tips(
            frame, options, "flip", row=row.row, set=tip.at - 1e-4 * (tip.at - row.value)
        )


def test_bounds_rule_out_points_beyond_them(folder):
    rows = treestab.tipping("data.csv", min=0, max=10).rows
    assert [row.row for row in rows[:2]] == [5, 6]
    assert all(0 <= tip.past <= 10 for row in rows for tip in (row.down, row.up) if tip)


def test_a_response_outside_the_bounds_gets_no_point_outside_them(folder):
    assert treestab.tipping("data.csv", min=5, max=6).rows == ()


@pytest.mark.parametrize("seed", range(3))
def test_the_nearest_poisson_rows_are_the_nearest_of_all(seed):
    frame = table("counts", 40, 5, seed).assign(x4=lambda frame: (frame["x4"] * 4).astype(int))
    frame["y"] += np.random.default_rng(seed).poisson(frame["years"] * 8 * frame["x0"])
    options = {"exposure": "years", "categorical": "x4", "min_leaf": 3}
    everyone, nearest = (treestab.tipping(frame, top=top, **options).rows for top in (40, 3))
    assert [row.distance for row in nearest] == pytest.approx(
        [row.distance for row in everyone[:3]], 1e-4
    )


def test_a_lower_node_is_judged_on_its_own_rows(folder):
    frame = pd.read_csv("diabetes.csv")
    lower = treestab.tipping(frame, node="R")
    rows = frame[frame["s5"] > lower.tree.root.split.threshold]
    alone = treestab.tipping(rows, min_gain=0)
    assert [row.nearest.at for row in lower.rows] == pytest.approx(
        [row.nearest.at for row in alone.rows]
    )
    assert [row.row for row in lower.rows] == [rows.index[row.row - 1] + 1 for row in alone.rows]


def test_classes_have_omissions_but_no_points(cli):
    found = cli("tipping penguins.csv --format json").json
    assert found["rows"] == []
    omitted = ",".join(map(str, found["omit"]["rows"]))
    assert cli(f"perturb penguins.csv --row {omitted} --omit --fail-on flip").code == 1
    assert cli("tipping penguins.csv --row 1").code == 2


def test_a_lower_node_of_a_fitted_model_keeps_the_model_s_choice_at_a_tie():
    frame = table("smooth", 200, 5).assign(twin=lambda frame: frame["x0"])
    x, y = frame.drop(columns="y"), frame["y"]
    models = (DecisionTreeRegressor(max_depth=2, random_state=seed).fit(x, y) for seed in range(20))
    model = next(model for model in models if 5 in model.tree_.feature[1:])
    nodes = treestab.fit(x, y, like=model).tree.nodes
    path = next(node.path for node in nodes if node.split and node.split.column == "twin")
    tip = treestab.tipping(x, y, like=model, node=path, to="nudge", top=1).rows[0].nearest
    assert tip.split.column == "twin"

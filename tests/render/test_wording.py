"""Numbers and rules in words."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import treestab
from treestab.analysis.splits import Split
from treestab.render.wording import EPOCH, exact, number, rule, threshold, told_apart


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (100.005, "100.005"),
        (101.0075 - 100.005, "1.0025"),
        (200 / 3, "66.67"),
        (0.09947051234, "0.09947"),
        (25440.31234, "25,440"),
        (-2401676.123, "-2,401,676"),
        (49687926.0, "49.69 million"),
        (999_999_999.0, "1 billion"),
        (336221030941.0, "336.2 billion"),
        (1.23456789e20, "1.235e+20"),
        (1.0000123456e-9, "1e-09"),
        (-0.0, "0"),
        (np.inf, "infinite"),
    ],
)
def test_figures_read_well(value, text):
    assert number(value) == text


def test_an_exact_number_reads_back():
    rng = np.random.default_rng(0)
    for value in (rng.normal(size=500) * 10.0 ** rng.integers(-20, 20, 500)).tolist():
        assert float(exact(value)) == value
    assert (exact(2024.0), exact(0.0001), exact(2 / 3, 3)) == ("2024", "0.0001", "0.667")


def test_figures_that_differ_are_told_apart():
    assert told_apart([0.155412, 0.155438, 0.155412]) == ["0.15541", "0.15544", "0.15541"]


@pytest.mark.parametrize("upper_takes_equal", [False, True])
@pytest.mark.parametrize("kind", ["numeric", "date"])
def test_a_row_with_the_printed_value_goes_where_the_rule_says(kind, upper_takes_equal):
    rng = np.random.default_rng(0)

    def goes_left(value, cut):
        return value < cut if upper_takes_equal else value <= cut

    for _ in range(1500):
        if kind == "date":
            below = round(rng.uniform(-2e9, 2e9), rng.choice([-2, 0, 3]))
            above = below + rng.uniform(1, 9) * 10.0 ** rng.integers(-3, 7)
        else:
            scale, places = 10.0 ** rng.integers(-18, 19), rng.integers(1, 16)
            below = round(rng.normal(), places) * scale
            above = below + rng.integers(1, 9) * 10.0**-places * scale * 2
        cut = float(below / 2 + above / 2)
        details = {"between": (below, above), "upper_takes_equal": upper_takes_equal}
        text = threshold(Split("x", cut, None, "left", 0, kind, **details))
        printed = (pd.Timestamp(text) - EPOCH).value / 10**9 if kind == "date" else float(text)
        for value in (below, printed, above):
            assert goes_left(value, printed) == goes_left(value, cut), (text, cut)


@pytest.mark.parametrize("like", [None, "sklearn", "rpart"])
@pytest.mark.parametrize("pair", [(0.1, 0.7), (0.1, 0.2), (1 / 7, 2 / 3)])
def test_predict_agrees_with_the_printed_rule(like, pair):
    frame = pd.DataFrame({"x": np.repeat(pair, 20), "y": np.repeat([0.0, 1.0], 20)})
    root = treestab.fit(frame, like=like).to_dict()["tree"]["nodes"][0]
    _, sign, printed = root["split"]["rule"].split()
    new = pd.DataFrame({"x": [float(printed)]})
    (row,) = treestab.predict(frame, new, like=like).to_dict()["rows"]
    assert row["leaf"] == {"<=": "L", "<": "R"}[sign]


@pytest.mark.parametrize("like", ["sklearn", "rpart", DecisionTreeRegressor(max_depth=1)])
def test_a_midpoint_of_short_decimals_is_printed_as_one(like):
    signs = set()
    for hundredths in (*range(200, 225), -101, -1, 3, 99_998):
        low, high, y = hundredths / 100, (hundredths + 1) / 100, np.repeat([0.0, 1.0], 20)
        frame = pd.DataFrame({"x": np.repeat([low, high], 20)})
        result = treestab.fit(frame, y, like=like if isinstance(like, str) else like.fit(frame, y))
        _, sign, printed = rule(result.tree.root.split).split()
        assert printed == f"{(hundredths + 0.5) / 100:.3f}"
        assert result.predict([[float(printed)]]) == {"<=": 0, "<": 1}[sign]
        assert rule(result.tree.root.split, False) == f"x {'>' if sign == '<=' else '>='} {printed}"
        signs.add(sign)
    assert signs == {"<", "<="}


@pytest.mark.parametrize(
    ("levels", "rules"),
    [
        (["<25", "25-29", "30-35", ">35"], ["Age in {<25}", "Age in {25-29, 30-35}"]),
        (["child", "young adult", "adult", "old"], ["Age <= child", "child < Age <= adult"]),
    ],
)
def test_ordered_levels_that_hold_signs_are_listed(levels, rules):
    frame = pd.DataFrame({"Age": pd.Categorical(levels, levels, ordered=True), "y": [0, 9, 9, 12]})
    text = repr(treestab.fit(frame))
    assert all(rule in text for rule in rules)

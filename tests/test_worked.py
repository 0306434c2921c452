"""Textbook examples, and the small cases on which tree fitters go wrong."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

import treestab

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())
CLOSE_CALL = [0, 0, 10, 10, 0, -0.1]


def table(responses):
    return pd.DataFrame({"x": range(1, len(responses) + 1), "y": responses})


def four_decimals(expected):
    return pytest.approx(expected, abs=5e-5)


def leaf_values(tree):
    return [node.value for node in tree.nodes if not node.split]


@pytest.mark.parametrize(
    ("responses", "losses", "winner", "margin", "verdict"),
    [
        (CLOSE_CALL, [120.808, 101.0075, 134.0067, 100.005, 120], 4.5, 1.0025, "fragile"),
        (
            [0, 0, 10, 10, 0, 0.1],
            [119.208, 99.0075, 132.6733, 100.005, 120],
            2.5,
            0.9975,
            "fragile",
        ),
        ([0, 0, 10, 10, 0], [100, 66.6667, 116.6667, 100], 2.5, 33.3333, "fragile"),
        ([1, 2, 8, 9], [28.6667, 1, 28.6667], 2.5, 27.6667, "clear"),
        ([1, 2.2, 8, 9], [26.96, 1.22, 28.0267], 2.5, 25.74, "clear"),
        ([0, 0, 6, 6], [24, 0, 24], 2.5, 24, "clear"),
        ([1, 3, 7, 9], [18.6667, 4, 18.6667], 2.5, 14.6667, "fragile"),
        ([1, 3.2, 7, 9], [17.36, 4.42, 18.4267], 2.5, 12.94, "fragile"),
        ([0, 0, 9, 9, 0], [81, 54, 94.5, 81], 2.5, 27, "fragile"),
    ],
)
def test_first_splits(responses, losses, winner, margin, verdict):
    result = treestab.fit(table(responses))
    candidates, root = result.candidates.candidates, result.tree.root
    assert [each.left_loss + each.right_loss for each in candidates] == four_decimals(losses)
    assert [each.split.loss for each in candidates] == four_decimals(losses)
    assert (root.split.threshold, root.runner_up.margin, root.verdict) == (
        winner,
        four_decimals(margin),
        verdict,
    )


def test_a_correction_flips_the_root_and_keeps_the_leaves():
    result = treestab.perturb(table(CLOSE_CALL), row=6, set=0.1)
    assert (result.change, result.node, result.after.root.split.threshold) == ("flip", "root", 2.5)
    assert result.to_dict()["changed_sides"] == [3, 4]
    assert not result.regrouped.any()
    assert leaf_values(result.before) == four_decimals([0, 10, -0.05])
    assert leaf_values(result.after) == four_decimals([0, 10, 0.05])


def test_an_omission_moves_a_prediction():
    result = treestab.perturb(table(CLOSE_CALL), row=6, omit=True, max_depth=1)
    assert (result.change, result.after.root.split.threshold) == ("flip", 2.5)
    assert list(result.to_frame().loc[4, ["before", "after"]]) == four_decimals([-0.05, 6.6667])


def test_loo_of_the_close_call():
    rows = treestab.loo(table(CLOSE_CALL), max_depth=1).to_dict()["rows"]
    assert [row["change"] for row in rows] == ["same", "same", "same", "relabel", "flip", "flip"]
    assert rows[3]["first_split"]["threshold"] == 4


def test_row_6_tips_at_exactly_0():
    (row,) = treestab.tipping(table(CLOSE_CALL), row=6).rows
    assert (row.up.at, row.up.split.threshold) == (0, 2.5)


def test_leaf_values_alone():
    result = treestab.perturb(table([1, 2, 8, 9]), row=2, set=2.2, max_depth=1)
    assert result.change == "same"
    assert leaf_values(result.before) + leaf_values(result.after) == four_decimals(
        [1.5, 8.5, 1.6, 8.5]
    )
    rows = treestab.perturb(table([2, 4, 8, 10]), row=2, set=6, max_depth=1).to_frame()
    assert (list(rows["before"]), list(rows["partition_kept"])) == ([3, 3, 9, 9], [4, 4, 9, 9])


def test_splits_that_vanish_for_want_of_rows_do_not_lead_the_verdict():
    result = treestab.loo(table([1, 2, 8, 9]))
    assert result.outcomes.for_want_of_rows.all()
    assert "No row flips the first split" in repr(result)


@pytest.mark.parametrize(
    ("responses", "mean", "sse", "other", "its_sse"),
    [
        ([180, 240, 300, 360], 270, 18_000, 250, 19_600),
        ([2, 4, 4, 10], 5, 36, 4, 40),
        ([1, 5, 8, 10], 6, 46, 8, 62),
    ],
)
def test_leaves(responses, mean, sse, other, its_sse):
    result = treestab.leaf(pd.DataFrame({"y": responses}), against=other)
    assert (result.value, result.loss, result.against.loss) == (mean, sse, its_sse)
    assert result.against.extra == len(responses) * (other - mean) ** 2


def test_the_best_constant_of_each_loss():
    frame = pd.DataFrame({"w": [1, 1, 1, 5], "y": [2, 4, 4, 10]})
    assert treestab.leaf(frame, weight="w").value == 7.5
    assert treestab.leaf(frame[["y"]], loss="absolute").value == 4
    assert treestab.leaf(frame, weight="w", loss="absolute").value == 10
    assert treestab.leaf(frame, exposure="w").value == pytest.approx(20 / 8)
    assert treestab.leaf(frame[["y"]], loss="gini").value == {"10": 0.25, "2": 0.25, "4": 0.5}


def test_a_new_row_gets_its_leaf_s_mean():
    result = treestab.predict(
        table([12, 18, 21, 29, 40]), pd.DataFrame({"x": [0, 4.2]}), max_depth=1
    )
    assert result.to_dict()["rows"] == [
        {"row": 1, "leaf": "L", "prediction": 17},
        {"row": 2, "leaf": "R", "prediction": 34.5},
    ]


def assert_matches(actual, expected):
    for key, value in expected.items():
        if isinstance(value, dict):
            assert_matches(actual[key], value)
        else:
            assert actual[key] == (
                pytest.approx(value, rel=1e-14) if key in ("value", "held_out") else value
            )


@pytest.mark.parametrize("name", EXPECTED)
def test_case(cli, name):
    expected = EXPECTED[name]
    arguments = f"'{CASES / name}' {expected['options']} --format json"
    ran = cli(f"fit {arguments}")
    if "error" in expected:
        assert ran.code == 2
        assert "row 3" in ran.said.lower()
        return
    nodes = ran.json["tree"]["nodes"]
    assert_matches(nodes[0], {"split": expected["split"], "verdict": expected.get("verdict")})
    for leaf, wanted in zip(
        (node for node in nodes if not node["split"]), expected["leaves"], strict=True
    ):
        assert_matches(leaf, wanted)
    if "loo" in expected:
        for row, wanted in zip(cli(f"loo {arguments}").json["rows"], expected["loo"], strict=True):
            assert_matches(row, wanted)


@pytest.mark.parametrize(
    "name", ["printed-threshold", "adjacent-floats-round-up", "timestamp-seconds", "tiny-predictor"]
)
def test_the_printed_rule_gives_the_same_partition(cli, name):
    printed = re.search(r"root  \w+ <= (\S+)", cli(f"fit '{CASES / name}.csv'").out)[1]
    cells = [float(line.split(",")[0]) for line in (CASES / f"{name}.csv").read_text().split()[1:]]
    assert [cell <= float(printed) for cell in cells] == [True] * 3 + [False] * 3

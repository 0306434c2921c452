"""What `fit` says of its splits, and what its parts show at a prompt."""

import numpy as np
import pandas as pd
import pytest

import treestab

X = np.arange(400)
NOISE = np.random.default_rng(1).normal(size=(2, 400))


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"age": X, "y": NOISE[0]}, "is fragile and unproven: this split could be noise."),
        ({"age": X, "y": NOISE[0] + 9 * (X > 99)}, "age matters, and the cut is firm."),
        ({"age": X, "y": NOISE[0] + X / 200}, "but real: age matters; the exact cut is uncertain."),
        (
            {
                "age": X < 200,
                "term": (X + 40) % 400 < 200,
                "y": NOISE[0] + 1.5 * (X < 180) + (X >= 380),
            },
            "but real: term would serve as well as age.",
        ),
    ],
)
def test_the_verdict_leads_with_effect_and_firmness(columns, words):
    assert words in " ".join(repr(treestab.fit(pd.DataFrame(columns), max_depth=1)).split())


def test_each_margin_has_its_share_of_the_gain(cli):
    assert "x <= 2.5 (margin 1.0025, 3% of gain; moves 2 rows)" in cli("fit data.csv").out


def test_surrogates_are_worded_as_conditions_for_going_left():
    frame = pd.DataFrame({"age": np.where(X % 40, X, np.nan), "left": -X + 30 * NOISE[1]})
    result = treestab.fit(frame.assign(y=1.0 * (X > 150)), like="rpart", max_depth=1)
    (surrogate,) = result.to_dict()["tree"]["nodes"][0]["surrogates"]
    assert surrogate["reversed"] and surrogate["rule"].startswith("left >= ")
    known = frame.dropna()
    agrees = (known["left"] >= surrogate["threshold"]) == (known["age"] <= 150)
    assert surrogate["agreement"] == pytest.approx(agrees.mean())
    assert f"surrogates: {surrogate['rule']} ({agrees.mean():.0%} agree)" in repr(result)
    whole = result.to_text(full=True)
    assert "Left SSE" not in whole and "on the rows that have its column" in " ".join(whole.split())


@pytest.mark.parametrize(("rows", "is_stopped"), [(65, False), (66, True)])
@pytest.mark.parametrize("command", [treestab.fit, treestab.leaf])
def test_the_depth_limit_is_noted_when_it_bites(command, rows, is_stopped):
    frame = pd.DataFrame({"x": range(rows), "y": np.arange(rows) % 2})
    notices = command(frame, like="sklearn").to_dict()["input"]["notices"]
    assert any("limit of 64 levels" in notice for notice in notices) == is_stopped


def test_reprs(folder):
    tree = treestab.fit("data.csv").tree
    assert [*map(repr, [tree, tree.root, tree.leaves[1], tree.segments[1]])] == [
        "<Tree of 3 leaves, depth 2, 6 rows: first split x <= 4.5>",
        "<Node root, 6 rows: x <= 4.5, fragile, unproven>",
        "<Node LR, 2 rows: predicts 10>",
        "<Segment LR, 2 rows: predicts 10 (9.91 to 10.1)>",
    ]
    assert repr(tree.root.rival) == "<Split x <= 2.5: margin 1.0025, moves 2 rows>"
    assert [node.path for node in tree] == ["root", "L", "LL", "LR", "R"]


def test_a_streamed_tree_is_the_same_json(folder, monkeypatch):
    whole = treestab.fit("penguins.csv").to_dict()
    monkeypatch.setattr("treestab.render.export.tree.MOST_INDENTED_NODES", 0)
    assert treestab.fit("penguins.csv").to_dict() == whole

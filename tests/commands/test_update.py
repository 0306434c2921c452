"""`update`, against a slow walk down the tree and against plain refits."""

import json
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import treestab
from tests.awkward import awkward
from tests.saved.tables import mixed
from tests.saved.test_sql import assert_agrees
from treestab.options.model import LOSSES


def sample(seed, rows=200, shift=0.0, cut=0.5):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.random((rows, 3)), columns=["a", "b", "c"])
    signal = 2 * (frame["a"] > cut) + frame["b"] + shift * (frame["c"] > 0.5)
    return frame.assign(y=signal + rng.normal(size=rows) / 2)


def goes_left(split, frame):
    if split is None:
        return pd.Series(True, frame.index)
    return frame[split.column] <= split.threshold


def slow_lead(frame, challenger, incumbent):
    y = frame["y"]
    sides = y.groupby(goes_left(challenger, frame))
    new, old = sides.transform("mean"), y.groupby(goes_left(incumbent, frame)).transform("mean")
    held_out = (sides.transform("sum") - y) / (sides.transform("size") - 1)
    own = ((2 * (y - held_out) * (new - old)) ** 2).sum()
    pooled = ((2 * (y - new)) ** 2).mean() * ((new - old) ** 2).sum()
    saving = ((y - old) ** 2).sum() - ((y - new) ** 2).sum()
    return saving / np.sqrt(max(own, pooled)) if saving > 1e-9 else 0


def slow_update(approved, frame, keep, leads, judged, path="", depth=0):
    """The nodes, depth first, as (column, threshold, rows).

    `path` is the incumbent's, or None, and `judged` has the approved tree's rows there.
    """
    best = treestab.fit(frame, max_depth=1, min_leaf=10, min_gain=0).tree.root.split
    split = best = best if depth < 3 else None
    children = None, None
    if path is not None:
        incumbent = approved[path or "root"].split
        was_left = goes_left(incumbent, frame)
        sides = {
            "L": judged[goes_left(incumbent, judged)],
            "R": judged[~goes_left(incumbent, judged)],
        }
        lead = leads[path or "root"] = slow_lead(frame, best, incumbent) if best else None
        if incumbent is None or was_left.nunique() == 2:
            if lead is None or lead <= keep:
                split, children = incumbent, (path + "L", path + "R")
            else:
                differs = (goes_left(best, frame) != was_left)[frame.index.isin(judged.index)]
                if 5 * min(differs.sum(), (~differs).sum()) < min(map(len, sides.values())):
                    children = (path + "L", path + "R")[:: 1 if differs.mean() <= 0.5 else -1]
    if split is None:
        return [(None, None, len(frame))]
    left = goes_left(split, frame)
    nodes = [(split.column, split.threshold, len(frame))]
    for side, child in zip((left, ~left), children, strict=True):
        below = child and sides[child[-1]]
        nodes += slow_update(approved, frame[side], keep, leads, below, child, depth + 1)
    return nodes


def outline(tree):
    return [
        (node.split and node.split.column, node.split and node.split.threshold, node.rows)
        for node in tree.nodes
    ]


def test_it_agrees_with_a_slow_walk():
    outcomes, grown = set(), 0
    for seed, change in enumerate([{}, {"shift": 1.5}, {"shift": 4}, {"cut": 0.56}] * 2):
        approved = treestab.fit(sample(seed, 60 + 140 * (seed < 4)), min_leaf=10, min_gain=0)
        today, keep, leads = sample(100 + seed, 300, **change), 1 + seed % 2, {}
        result = treestab.update(approved, today, keep=keep)
        assert outline(result.after) == slow_update(approved.tree, today, keep, leads, today), seed
        for each in result.splits:
            assert each.lead == pytest.approx(leads.get(each.path))
        outcomes |= {each.outcome for each in result.splits}
        grown += len(result.grown)
    assert outcomes == {"kept", "nudged", "replaced", "dropped"} and grown


@pytest.mark.parametrize("loss", LOSSES)
def test_the_same_data_changes_nothing(loss):
    tables = [awkward(seed, loss, sizes=True) for seed in (LOSSES.index(loss), 9)]
    gappy, its_options = mixed(0, loss)
    for frame, options in [*tables, (gappy, its_options | {"like": "rpart", "max_depth": 3})]:
        approved = treestab.fit(frame, **options)
        for keep in (0, 2):
            result = treestab.update(approved, frame, keep=keep, max_shift=0)
            assert result.change == "same" and result.check.passed
            assert [node.rule for node in result.saved.nodes] == [
                node.rule for node in approved.saved.nodes
            ]


@pytest.mark.parametrize(
    ("loss", "size"), [*zip(LOSSES, cycle([{"min_leaf": 8}, {"cp": 0.02}, {"max_leaves": 5}]))]
)
def test_keep_0_is_a_plain_refit(loss, size):
    (old, options), (new, _) = mixed(1, loss), mixed(2, loss, unseen=True)
    new["w"] *= np.random.default_rng(0).uniform(1, 2, len(new))  # so that nothing ties
    options |= {"max_depth": 3} | size
    result = treestab.update(treestab.fit(old, **options), new, keep=0)
    assert result.predict(new) == pytest.approx(treestab.fit(new, **options).predict(new))
    assert result.updated == result.plain_refit


def test_the_incumbent_wins_a_tie():
    old = pd.DataFrame({"a": [0, 1, 0, 1], "b": [0, 0, 1, 1], "y": [0, 0, 5, 5]})
    new = old.assign(y=[0, 5, 5, 10])
    assert treestab.fit(new).tree.root.split.column == "a"
    assert treestab.update(treestab.fit(old), new, keep=0).after.root.split.column == "b"


def test_keep_inf_refits_only_the_values_even_if_a_side_is_empty(folder):
    approved = treestab.fit(sample(0), max_depth=2)
    today = sample(1, shift=9).query("a > 0.6")
    result = treestab.update(approved, today, keep=np.inf, save="next.json")
    assert result.change == "same" and "left side is empty" in repr(result)
    leaves = treestab.predict(approved, today).to_frame()["leaf"].to_numpy()
    assert result.predict(today) == pytest.approx(today["y"].groupby(leaves).transform("mean"))
    others = sample(0).query("a < 0.4")
    kept = treestab.predict("next.json", others).predictions[:, 0]
    assert kept.tolist() == approved.predict(others).tolist()
    assert treestab.update(approved, today).splits[0].outcome == "replaced"


def test_a_side_with_no_claims_is_not_taken_for_certain():
    x = np.arange(400)
    old = pd.DataFrame({"x": x, "y": 1 * (x % 20 == 10)})
    today = old.assign(y=old["y"] * (x > 40))  # two claims fewer than expected
    assert treestab.fit(today, loss="poisson", min_leaf=40).tree.root.split.threshold == 49.5
    approved = treestab.fit(old, loss="poisson", min_leaf=40, min_gain=0.01)
    assert len(approved.tree) == 1 and treestab.update(approved, today).change == "same"


def test_a_kept_rule_places_gaps_and_levels_as_it_did():
    old = pd.DataFrame({"g": [*"aaaabbc"] * 5, "y": [0, 0, 0, 0, 9, 9, 9] * 5})
    today = pd.DataFrame({"g": [*"abbbb"] * 5, "y": [1, 8, 8, 8, 8] * 5})
    result = treestab.update(treestab.fit(old), today)
    odd = pd.DataFrame({"g": ["c", "new", None]})
    assert result.predict(odd).tolist() == [8, 1, 1]
    assert_agrees(result, odd)


def test_the_figures_agree_with_arithmetic():
    old, today = sample(0), sample(1).assign(y=lambda frame: frame["y"] * 1.06 + 0.1)
    approved = treestab.fit(old, max_depth=2, min_leaf=20)
    result, plain = treestab.update(approved, today), treestab.fit(today, max_depth=2, min_leaf=20)
    before = approved.predict(today)
    for later, figures in ((result, result.updated), (plain, result.plain_refit)):
        moves = np.abs(later.predict(today) / before - 1) > 0.05
        assert figures.moved_share == pytest.approx(moves.mean())
    by_leaf = today["y"].groupby(treestab.predict(approved, today).to_frame()["leaf"])
    for leaf in result.leaves:
        assert leaf.expected == approved.tree[leaf.path].value
        assert leaf.low < leaf.actual == pytest.approx(by_leaf.mean()[leaf.path])
        assert leaf.is_off == (not leaf.low <= leaf.expected <= leaf.high)
    stored = [(node["rows"], node["value"]) for node in result.to_dict()["before"]["nodes"]]
    assert stored == [(node.rows, node.value) for node in approved.tree.nodes]


def test_a_thin_side_and_a_lost_effect_are_pointed_out():
    approved = treestab.fit(sample(0), max_depth=1, min_leaf=30)

    def today(frame):
        experience = treestab.update(approved, frame).splits[0].today
        return experience.is_thin, experience.effect_has_gone

    assert today(sample(1)) == (False, False)
    assert today(sample(1).query("a > 0.45")) == (True, False)
    assert today(sample(1, cut=2)) == (False, True)
    assert today(sample(1).assign(y=lambda frame: -frame["y"])) == (False, True)


def test_a_scikit_learn_pipeline_is_saved_and_updated_as_it_is_shipped(folder):
    x, new = sample(0).drop(columns="y"), sample(1).drop(columns="y")
    y = np.where(sample(0)["y"] > 2, "high", "low")
    tree = DecisionTreeClassifier(max_depth=4, class_weight="balanced", random_state=0)
    pipeline = make_pipeline(StandardScaler(), tree).fit(x, y)
    approved, expected = (
        treestab.fit(x, y, like=pipeline, save="tree.json"),
        pipeline.predict_proba(new),
    )
    assert approved.predict(new) == pytest.approx(expected)
    assert treestab.update(approved, x, y).predict(new) == pytest.approx(expected)

    scaled, scaled_new = (
        pd.DataFrame(pipeline[0].transform(each), columns=x.columns) for each in (x, new)
    )
    from_file = treestab.update("tree.json", scaled, y, preprocessed=True)
    assert from_file.predict(scaled_new) == pytest.approx(expected)


@pytest.fixture
def approved(cli):
    for name, frame in {"old": sample(0), "new": sample(1), "drifted": sample(1, shift=5)}.items():
        frame.to_csv(f"{name}.csv", index=False)
    cli("fit old.csv --min-leaf 20 --save tree.json")
    return Path("tree.json")


def test_the_check(cli, approved, folder):
    files = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    ran = cli("update tree.json new.csv --fail-on flip --fail-on inputs")
    assert ran.code == 0 and "approved splits stand." in ran.said
    ran = cli("update tree.json drifted.csv --fail-on flip")
    assert ran.code == 1 and "treestab update tree.json drifted.csv" in ran.said
    assert files == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    cli("update tree.json drifted.csv --save tree.json")
    assert cli("update tree.json drifted.csv --fail-on nudge --levels 3").code == 0
    sample(1).assign(b=np.nan).to_csv("blank.csv", index=False)
    assert cli("update tree.json blank.csv --fail-on inputs").code == 1
    for words in ("--save new.csv", "-o tree.json", "--keep -1", "--keep nan"):
        assert cli(f"update tree.json new.csv {words}").code == 2


def test_an_edited_rule_is_the_incumbent(cli, approved):
    stored = json.loads(approved.read_text())
    stored["nodes"][0]["split"]["threshold"] = 0.5
    approved.write_text(json.dumps(stored))
    found = cli("update tree.json old.csv --format json").json
    assert found["after"]["nodes"][0]["split"]["rule"] == "a <= 0.5" and found["change"] == "same"


def test_a_baseline_accepts_one_replacement_and_not_another(cli, approved):
    gate = "--fail-on flip --baseline known.json"
    cli(f"update tree.json drifted.csv {gate} --update-baseline")
    assert cli(f"update tree.json drifted.csv {gate}").code == 0
    sample(1).assign(y=lambda frame: 9 * (frame["b"] > 0.5)).to_csv("other.csv", index=False)
    assert cli(f"update tree.json other.csv {gate}").code == 1


@pytest.mark.parametrize("form", ["text", "json", "csv", "markdown", "github", "html", "sql"])
def test_every_format_with_a_class_in_only_one_table(cli, form):
    frame = pd.read_csv("penguins.csv")
    frame.query("species != 'Gentoo'").to_csv("old.csv", index=False)
    frame.query("species != 'Adelie'").to_csv("new.csv", index=False)
    cli("fit old.csv --target species --save tree.json")
    ran = cli(f"update tree.json new.csv --format {form} --fail-on flip --junit report.xml")
    assert ran.code == 1 and ran.out


def test_refitting_the_values_on_the_same_rows_leaves_the_file_as_it_was(folder):
    treestab.fit(sample(0), save="approved.json")
    treestab.update("approved.json", sample(0), keep=np.inf, save="next.json")
    assert Path("next.json").read_text() == Path("approved.json").read_text()


def test_the_verdict_says_when_a_split_stands_with_no_effect():
    approved = treestab.fit(sample(0), max_depth=1, min_leaf=20)
    noise = sample(1).assign(y=sample(2)["y"])
    said = " ".join(treestab.update(approved, noise).to_text().split())
    assert "split stands" in said and "However, the first split has lost its effect." in said
    assert "However" not in treestab.update(approved, sample(1)).to_text()


def test_a_gate_that_cannot_fail_is_pointed_out():
    approved, gates = treestab.fit(sample(0)), ["flip", "inputs"]
    assert treestab.update(approved, sample(1), keep=np.inf, fail_on=gates).notices == (
        "Under --keep inf no split can change, so --fail-on flip cannot fail.",
    )
    assert not treestab.update(approved, sample(1), fail_on=gates).notices


@pytest.mark.parametrize("limit", ["max_depth", "max_leaves"])
def test_an_edited_limit_that_the_kept_splits_pass_is_pointed_out(folder, limit):
    treestab.fit(sample(0), save="approved.json")
    stored = json.loads(Path("approved.json").read_text())
    stored["settings"][limit] = 2
    Path("approved.json").write_text(json.dumps(stored))
    (notice,) = treestab.update("approved.json", sample(0)).notices
    assert f"larger than --{limit.replace('_', '-')} 2 allows" in notice
    assert not treestab.update("approved.json", sample(0), keep=0).notices


@pytest.fixture
def graded(cli):
    """Its tree, in tree.json, has ids and one split: low | high."""
    frame = pd.DataFrame({"policy": [f"{n:03}" for n in range(12)], "grade": ["low", "high"] * 6})
    frame["y"] = 5 * (frame["grade"] == "high")
    frame.to_csv("old.csv", index=False)
    cli("fit old.csv --id policy --ordered grade=low,high --save tree.json")
    return frame


def test_todays_table_need_not_have_the_ids(cli, graded):
    graded.drop(columns="policy").to_csv("new.csv", index=False)
    assert cli("update tree.json new.csv --fail-on nudge").code == 0
    assert "no column 'policy' for --id" in cli("update tree.json new.csv --id policy").said
    result = treestab.update("tree.json", "old.csv", save="next.json")
    assert result.data.label(7) == "007" and "Set aside" not in str(result)
    assert json.loads(Path("next.json").read_text())["roles"]["id"] == "policy"


def test_a_new_ordered_level_is_refused_until_ordered_places_it(cli, graded):
    new = graded.assign(grade=["none", "top", "mid", *graded["grade"][3:]])
    new.to_csv("new.csv", index=False)
    ran = cli("update tree.json new.csv")
    assert ran.code == 2 and "Add it to --ordered" in ran.said

    order = "--ordered grade=none,low,mid,high,top"
    rows = cli(f"predict tree.json new.csv {order} --format json").json["rows"]
    assert [row["leaf"] for row in rows[:5]] == list("LRRRL")
    assert cli(f"update tree.json new.csv {order} --keep inf --save next.json").code == 0
    assert cli("predict next.json new.csv").code == 0
    assert "may only add" in cli("update tree.json old.csv --ordered grade=high,low").said


def test_a_tree_file_in_place_of_a_table_is_named(cli, graded):
    for line in ("loo tree.json", "diff old.csv tree.json", "predict tree.json tree.json"):
        ran = cli(line)
        assert ran.code == 2 and "tree.json is a saved tree, where a table is needed" in ran.said


def test_an_approved_tree_says_why_it_has_no_segments(graded):
    result = treestab.update("tree.json", "old.csv")
    assert [segment.rows for segment in result.after.segments] == [6, 6]
    with pytest.raises(treestab.InputError, match="A saved tree has no segments"):
        _ = result.before.segments

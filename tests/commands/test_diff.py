"""What `diff` claims, against plain refits of the tables that it speaks of."""

import numpy as np
import pandas as pd
import pytest

import treestab
from tests.awkward import awkward
from tests.saved.tables import KIND, mixed


def refreshed(seed, loss):
    """Two versions of an awkward table, indexed by row number, and the options to fit them."""
    frame, options = awkward(seed, loss, most_rows=30, sizes=seed % 4 == 0)
    frame = pd.concat([frame, frame[:3]], ignore_index=True)
    rng = np.random.default_rng(seed)
    old, new = (frame.drop(rng.choice(len(frame) - 3, 2, replace=False) + 3) for _ in "on")
    new.iloc[-1, -1] = new.iloc[1, -1]
    tables = (each.set_axis(range(1, len(each) + 1)) for each in (old, new))
    return *tables, options


def undone(old, new, changes):
    def rows(name):
        return [change[name] for change in changes if change[name]]

    return pd.concat([new.drop(rows("new_row")), old.loc[rows("old_row")]])


def partition(training, judged, depth, path, options):
    """The groups into which a refit parts the rows of `judged` that were at a node."""
    leaves = treestab.predict(training, judged, **options).to_frame()["leaf"]
    sides = leaves.replace("root", "").str[: depth + 1]
    return {frozenset(rows) for rows in sides[path].groupby(sides).groups.values()}


def outline(nodes):
    """Not the sides: with three classes they depend on levels that only one table has."""
    return sorted(
        (
            len(node["path"]),
            node["rows"],
            (node["split"] or {}).get("column", ""),
            f"{node['loss']:.6g}",
        )
        for node in nodes
    )


@pytest.mark.parametrize("loss", ["squared", "absolute", "poisson", "gini"])
def test_trees_and_causes_agree_with_refits(loss):
    causes = 0
    for seed in range(12):
        old, new, options = refreshed(seed, loss)
        found = treestab.diff(old, new, **options).to_dict()
        for name, table in (("before", old), ("after", new)):
            fitted = treestab.fit(table, **options).to_dict()["tree"]
            assert outline(found[name]["nodes"]) == outline(fitted["nodes"])
        if not (cause := found["cause"]):
            continue
        node = found["scores"]["node"].removeprefix("root")
        leaves = treestab.predict(old, old, **options).to_frame()["leaf"]
        where = old, len(node), leaves.str.startswith(node), options
        for changes in (
            [[each] for each in cause["rows"]] if cause["each_alone"] else [cause["rows"]]
        ):
            assert partition(undone(old, new, changes), *where) == partition(old, *where), seed
        causes += 1
    assert causes >= 4


def test_every_single_cause_is_named(folder):
    old = pd.read_csv("data.csv")
    new = pd.concat([old, pd.DataFrame({"x": [1, 1, 6], "y": 0})], ignore_index=True)

    def threshold(table):
        return treestab.fit(table).tree.root.split.threshold

    expected = {row + 1 for row in (6, 7, 8) if threshold(new.drop(row)) == threshold(old)}
    cause = treestab.diff(old, new).to_dict()["cause"]
    assert cause["each_alone"] and {each["new_row"] for each in cause["rows"]} == expected == {7, 8}


def test_a_typing_error_is_found_among_harmless_changes(cli):
    frame = pd.read_csv("diabetes.csv")
    frame[:400].to_csv("old.csv", index=False)
    frame.loc[76, "target"] *= 100
    frame.to_csv("new.csv", index=False)
    assert "undoing revised row 77 alone" in cli("diff old.csv new.csv").said


def test_scores_and_shifts_agree_with_arithmetic(steps):
    new = steps.assign(y=steps["y"] + 500 * (steps["b"] > 30))[5:]
    found = treestab.diff(steps, new, max_depth=1).to_dict()

    def sides(table, tree):
        split = found[tree]["nodes"][0]["split"]
        return table[split["column"]] <= split["threshold"]

    def predictions(table, tree):
        return sides(steps, tree).map(table["y"].groupby(sides(table, tree)).mean())

    for split, tree in (("old_split", "before"), ("new_split", "after")):
        for name, table in (("old_table", steps), ("new_table", new)):
            residuals = table["y"] - table["y"].groupby(sides(table, tree)).transform("mean")
            assert found["scores"][split][name] == pytest.approx((residuals**2).sum())
    before, kept = predictions(steps, "before"), predictions(new, "before")
    after = predictions(new, "after")
    parts = {"all": after - before, "leaf_values": kept - before, "structure": after - kept}
    for name, gaps in parts.items():
        expected = {"max": gaps.abs().max(), "rms": np.sqrt((gaps**2).mean())}
        assert found["shift"][name] == pytest.approx(expected)


def test_one_revision_gives_the_tree_diff_of_perturb(cli, files):
    diff = cli("diff data.csv revised.csv --format json").json
    perturb = cli("perturb data.csv --row 6 --set 0.1 --format json").json
    for key in ("before", "after", "change", "node", "max_shift", "changes"):
        assert diff[key] == perturb[key]
    assert diff["change"] == "flip"


def test_a_cause_that_takes_the_whole_refresh_is_not_listed(cli):
    flat = pd.DataFrame({"x": range(10), "y": 0})
    flat.to_csv("old.csv", index=False)
    flat.assign(y=flat["x"] + 1).to_csv("new.csv", index=False)
    assert "No cause was found short of the whole refresh" in cli("diff old.csv new.csv").said


def test_added_rows_count_under_max_shift():
    old = pd.DataFrame({"x": range(100), "y": [0] * 50 + [10] * 50})
    new = pd.concat([old, pd.DataFrame({"x": [100], "y": [1000]})])
    result = treestab.diff(old, new, max_shift=1)
    assert not result.check.passed and result.max_shift == 990


@pytest.mark.parametrize("nudges_root", [False, True])
def test_the_change_in_the_headline_is_explained(nudges_root):
    x = np.arange(200)
    old = pd.DataFrame({"x": x, "z": x % 2, "y": 1000.0 * (x >= 100) + 10 * (x % 100 >= 50)})
    new = old.copy()
    new.loc[49, "y"] = 10  # nudges L
    new.loc[190, "y"] = 1500  # flips R
    if nudges_root:
        new.loc[99, "y"] = 1000
    result = treestab.diff(old, new, max_depth=2)
    assert (result.change, result.node) == ("flip", "R")
    found = result.to_dict()
    causes = {each["scores"]["node"]: each["cause"]["rows"] for each in found["explanations"]}
    expected = {"root": 100, "R": 191} if nudges_root else {"R": 191}
    assert causes == {node: [{"old_row": row, "new_row": row}] for node, row in expected.items()}
    assert found["scores"]["node"] == next(iter(expected))


@pytest.mark.parametrize("loss", ["squared", "gini"])
def test_each_tree_is_its_tables_own_whatever_the_other_holds(loss):
    def rules(tree):
        splits = [(node["split"] or {}) | {"loss": None} for node in tree["nodes"]]
        return [(node["path"], node["rows"]) for node in tree["nodes"]], splits

    for seed in range(3):
        frame, options = mixed(seed, loss, rows=40, unseen=True)
        old = frame[frame[KIND] != "never seen"]
        new = frame[frame["y"] != frame["y"].min()]
        new = new[[*new.columns[-2::-1], "y"]] if seed % 2 else new
        found = treestab.diff(old, new, **options).to_dict()
        for name, table in (("before", old), ("after", new)):
            assert rules(found[name]) == rules(treestab.fit(table, **options).to_dict()["tree"])


def test_reordered_columns_break_a_tie_as_fit_would():
    old = pd.DataFrame({"a": [0, 1, 0, 1], "b": [0, 0, 1, 1], "y": [0, 5, 5, 10]})
    result = treestab.diff(old, old[["b", "a", "y"]], max_depth=1)
    assert result.after.root.split.column == "b" and "another order" in repr(result)

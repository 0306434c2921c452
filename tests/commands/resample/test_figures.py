"""Resampling, against a plain loop over the same samples."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import treestab
from benchmarks.shapes import table
from tests.awkward import awkward
from treestab.commands.resample import replicates
from treestab.commands.resample import result as command
from treestab.options.model import LOSSES

SAMPLES = 10


def resample_and_samples(monkeypatch, frame, **options):
    """The result, and the positions of each sample's rows."""
    samples, grow = [], replicates.grow

    def recording(training, sets):
        copies = np.ones_like(sets.rows) if sets.copies is None else sets.copies.astype(int)
        samples.extend(
            map(
                np.repeat,
                *(np.split(each, sets.ends[:-1]) for each in (sets.rows, copies)),
                strict=True,
            )
        )
        return grow(training, sets)

    monkeypatch.setattr(replicates, "grow", recording)
    return treestab.resample(frame, jobs=1, **{"replicates": SAMPLES} | options), samples


def gains_by_column(tree):
    gains = Counter()
    for node in tree.nodes:
        if node.split:
            gains[node.split.column] += node.loss - node.split.loss
    return gains


@pytest.mark.parametrize("method", ["bootstrap", "subsample"])
@pytest.mark.parametrize("seed", range(4))
def test_every_figure_against_a_loop_of_diffs(method, seed, monkeypatch):
    frame, options = awkward(seed + 40, "squared", 40, sizes=seed % 2 == 0)
    result, samples = resample_and_samples(monkeypatch, frame, method=method, **options)
    size = round(len(frame) * (1 if method == "bootstrap" else 0.632))
    assert [len(sample) for sample in samples] == [size] * SAMPLES

    diffs = [treestab.diff(frame, frame.iloc[sample], **options) for sample in samples]
    predictions = np.array([diff.judged.after[:, 0] for diff in diffs])
    shifts = np.mean([diff.judged.shifts for diff in diffs], axis=0)
    assert result.row_shifts == pytest.approx(shifts, 1e-9, 1e-9)
    assert result.band == pytest.approx(
        np.quantile(predictions, [0.025, 0.975], axis=0), 1e-9, 1e-9
    )
    for node in result.tree.structure.splits:
        kept = [
            any(step.before == node and step.change != "flip" for step in diff.steps)
            for diff in diffs
        ]
        assert result.survival[result.tree.structure.paths[node]] == pytest.approx(np.mean(kept))
    agreement = [
        adjusted_rand_score(diff.judged.leaves_before, diff.judged.leaves_after) for diff in diffs
    ]
    assert result.agreement == pytest.approx(np.mean(agreement))


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("seed", range(2))
def test_every_choice_against_a_loop_of_fits(loss, seed, monkeypatch):
    frame, options = awkward(seed + 7, loss, 60, sizes=seed == 1)
    result, samples = resample_and_samples(monkeypatch, frame, **options)
    trees = [treestab.fit(frame.iloc[sample], **options).tree for sample in samples]

    def shares(counted):
        return {key: count / SAMPLES for key, count in Counter(counted).items()}

    expected = [
        (
            number,
            node.path,
            split.column,
            split.threshold,
            split.missing,
            node.rows,
            split.levels and [*split.levels],
        )
        for number, tree in enumerate(trees, start=1)
        for node in sorted(tree.nodes, key=lambda node: (len(node.path.strip("rot")), node.path))
        if (split := node.split)
    ]
    keys = ["replicate", "node", "column", "threshold", "missing", "rows", "levels"]
    listed = result.to_dict()["replicate_splits"]
    assert [tuple(split[key] for key in keys) for split in listed] == expected
    assert list(result.splits_frame()["node"]) == [split["node"] for split in listed]

    assert result.sizes == shares(len(tree.structure.leaves) for tree in trees)
    gains = [gains_by_column(tree) for tree in trees]
    assert result.used_anywhere == shares(name for each in gains for name in each)
    assert result.first_columns == shares(split[2] for split in expected if split[1] == "root")
    for depth, choices in enumerate(result.depths):
        uses = {(each["replicate"], each["column"]) for each in listed if each["depth"] == depth}
        assert {name: choice.share for name, choice in choices.items()} == shares(
            name for _, name in uses
        )
    for name, its in result.importance.items():
        own, *others = [
            each[name] / (each.total() or 1) for each in [gains_by_column(result.tree), *gains]
        ]
        figures = [own, np.mean(others), np.std(others), *np.quantile(others, [0.025, 0.975])]
        assert [its.fitted, its.mean, its.sd, its.low, its.high] == pytest.approx(figures, abs=1e-6)


def test_a_cut_interval_holds_95_percent_of_the_cuts_at_its_node():
    result = treestab.resample(table("smooth", 400, 5), max_depth=3, replicates=150)
    splits, counts = result.splits_frame(), []
    for path, cuts in result.cuts.items():
        here = splits[(splits["original"] == path) & (splits["column"] == cuts.column)]
        assert cuts.column == result.tree[path].split.column
        assert cuts.count == len(here)
        counts.append(cuts.count)
        if cuts.count < 20:
            assert cuts.low is cuts.high is None
        else:
            assert cuts.low == np.quantile(here["threshold"], 0.025, method="lower")
            assert cuts.high == np.quantile(here["threshold"], 0.975, method="higher")
    assert min(counts) < 20 < max(counts)


def test_cuts_are_in_the_terms_of_their_column():
    step = np.arange(120) // 10
    y = (step > 5) + np.random.default_rng(0).normal(0, 0.01, 120)
    names = [f"band {letter}" for letter in "lkjihgfedcba"]

    def root(cells):
        result = treestab.resample(pd.DataFrame({"x": cells, "y": y}), max_depth=1, replicates=30)
        return result.cuts["root"], repr(result)

    cuts, text = root(pd.Categorical.from_codes(step, names, ordered=True))
    assert (cuts.low, cuts.high) == ("band g", "band g")
    assert "band g to band g" in text
    assert "2020-01-06 to 2020-01-06" in root(pd.Timestamp("2020") + pd.to_timedelta(step, "D"))[1]
    assert "2019.5 to 2019.5" in root(2014 + step)[1]
    cuts, _ = root(np.array(names)[step])
    assert (cuts.levels, cuts.levels_share) == (tuple(sorted(names[:6])), 1)
    assert "present or missing" in root(np.where(step > 5, np.nan, 1))[1]


def test_new_rows_against_a_loop_of_predictions(monkeypatch):
    frame, new = table("missing", 200, 5), table("missing", 30, 5, seed=1).drop(columns="y")
    result, samples = resample_and_samples(monkeypatch, frame, at=new)
    original, *others = (
        treestab.predict(rows, new).predictions[:, 0]
        for rows in [frame, *(frame.iloc[sample] for sample in samples)]
    )
    listed = result.to_frame()
    assert listed["prediction"].to_numpy() == pytest.approx(original)
    assert listed["mean_abs_shift"].to_numpy() == pytest.approx(abs(others - original).mean(axis=0))
    band = np.quantile(others, [0.025, 0.975], axis=0)
    assert pytest.approx(band) == listed[["low", "high"]].to_numpy().T
    assert [len(result.to_dict()[key]) for key in ("rows", "at")] == [200, 30]


@pytest.mark.parametrize(("method", "drawn"), [("bootstrap", 10), ("subsample", 6)])
def test_groups_are_drawn_whole(method, drawn, monkeypatch):
    sizes = np.arange(1, 11)
    frame = table("smooth", sizes.sum(), 5)
    frame.insert(0, "site", np.repeat(list("abcdefghij"), sizes))
    _, samples = resample_and_samples(monkeypatch, frame, group="site", method=method)
    for sample in samples:
        copies = pd.Series(np.bincount(sample, minlength=len(frame))).groupby(frame["site"])
        assert (copies.nunique() == 1).all()
        assert copies.first().sum() == drawn


def test_only_the_upper_splits_of_large_trees_are_kept(monkeypatch):
    monkeypatch.setattr(command, "MOST_SPLITS_KEPT", 200)
    options = {"max_depth": 7, "replicates": 10}
    some, every = (
        treestab.resample(table("smooth", 300, 5), splits=splits, **options)
        for splits in (False, True)
    )
    assert (len(some.depths), len(every.depths)) == (4, 7)
    assert some.depths == every.depths[:4]
    assert (some.importance, some.sizes) == (every.importance, every.sizes)
    assert some.to_dict()["replicate_splits"] is None
    assert len(every.to_frame()) == (every.leaf_counts - 1).sum()
    with pytest.raises(treestab.InputError, match="splits=True"):
        some.splits_frame()

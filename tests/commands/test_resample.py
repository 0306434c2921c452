"""Resampling, against a plain loop over the same samples."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import treestab
from benchmarks.shapes import table
from tests.awkward import awkward
from treestab.commands.resample import replicates
from treestab.options.resample import METHODS


@pytest.mark.parametrize("method", ["bootstrap", "subsample"])
@pytest.mark.parametrize("seed", range(6))
def test_every_figure_against_a_loop_of_diffs(method, seed, monkeypatch):
    frame, options = awkward(seed + 40, "squared", 40, sizes=seed % 2 == 0)
    samples, grow = [], replicates.grow

    def recording(training, sets):
        samples.extend(np.split(sets.rows, sets.ends[:-1]))
        return grow(training, sets)

    monkeypatch.setattr(replicates, "grow", recording)
    result = treestab.resample(frame, method=method, replicates=45, jobs=1, **options)
    assert [len(sample) for sample in samples] == [
        round(len(frame) * (1 if method == "bootstrap" else 0.632))
    ] * 45

    diffs = [treestab.diff(frame, frame.iloc[sample], **options) for sample in samples]
    predictions = np.array([diff.judged.after[:, 0] for diff in diffs])
    assert result.row_shifts == pytest.approx(
        np.mean([diff.judged.shifts for diff in diffs], axis=0), abs=1e-9
    )
    assert result.band == pytest.approx(np.quantile(predictions, [0.025, 0.975], axis=0), abs=1e-9)
    for node in result.tree.structure.splits:
        kept = [
            any(step.before == node and step.change != "flip" for step in diff.steps)
            for diff in diffs
        ]
        assert result.survival[node] == pytest.approx(np.mean(kept))
    firsts = [diff.after.root.split.column for diff in diffs if diff.after.root.split]
    assert result.first_columns == {name: firsts.count(name) / 45 for name in firsts}
    used = [
        name
        for diff in diffs
        for name in {node.split.column for node in diff.after.nodes if node.split}
    ]
    assert result.used_anywhere == {name: used.count(name) / 45 for name in used}
    agreement = [
        adjusted_rand_score(diff.judged.leaves_before, diff.judged.leaves_after) for diff in diffs
    ]
    assert result.agreement == pytest.approx(np.mean(agreement))


@pytest.mark.parametrize("method", METHODS)
def test_the_seed_alone_decides(method):
    frame = table("smooth", 3000, 5)

    def run(rows=frame, **options):
        return treestab.resample(rows, method=method, replicates=60, **{"seed": 1} | options)

    first = run(jobs=1)
    assert run(jobs=3).to_dict() == first.to_dict()
    assert run(frame[::-1]).row_shifts[::-1] == pytest.approx(first.row_shifts)
    assert run(seed=2).mean_abs_shift != first.mean_abs_shift


def test_noise_has_the_stated_size(folder):
    result = treestab.resample("data.csv", method="noise", noise=0.5, replicates=2000, max_depth=0)
    assert result.band[1, 0] - result.band[0, 0] == pytest.approx(2 * 1.96 * 0.5 / 6**0.5, rel=0.1)
    assert treestab.resample("data.csv", method="noise", noise=0.001).kept == 1


def test_a_cluster_gives_the_same_answer(monkeypatch):
    from distributed import Client, LocalCluster

    frame, scattered, scatter = table("levels", 4000, 6), [], Client.scatter

    def counting(client, data, **options):
        scattered.append(data)
        return scatter(client, data, **options)

    monkeypatch.setattr(Client, "scatter", counting)
    local = treestab.resample(frame, replicates=50)
    settings = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster:
        remote = treestab.resample(frame, replicates=50, scheduler=cluster.scheduler_address)
    assert remote.to_dict() == local.to_dict()
    assert len(scattered) == 1

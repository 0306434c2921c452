"""What decides the samples, and what noise does to a response."""

import numpy as np
import pandas as pd
import pytest

import treestab
from benchmarks.shapes import table
from tests.work.helpers import eager_workers
from treestab.commands.resample import replicates
from treestab.options.resample import METHODS


@pytest.mark.parametrize(
    "drawing", [*({"method": method} for method in METHODS), {"group": "x5", "at": True}]
)
def test_the_seed_alone_decides(drawing):
    frame = table("levels", 1500, 6)
    drawing = drawing | {"at": frame[:9] if "at" in drawing else None}

    def run(rows=frame, **options):
        return treestab.resample(rows, replicates=30, **drawing, **{"seed": 1} | options)

    first = run()
    assert run(frame[::-1]).row_shifts[::-1] == pytest.approx(first.row_shifts)
    assert run(seed=2).mean_abs_shift != first.mean_abs_shift


def test_processes_give_the_same_answer(monkeypatch):
    monkeypatch.setattr(replicates, "ROWS_IN_A_PART", 1)
    frame = table("levels", 20_000, 6)
    alone = treestab.resample(frame, replicates=30, max_depth=2, jobs=1)
    with eager_workers():
        shared = treestab.resample(frame, replicates=30, max_depth=2, jobs=2)
    assert shared.to_dict() == alone.to_dict()


@pytest.mark.parametrize(
    ("method", "kept", "shift"),
    [("bootstrap", 0.4, 23.6133730), ("subsample", 0.42, 22.5952140), ("noise", 0.98, 3.6746016)],
)
def test_a_seed_keeps_its_draws_from_release_to_release(folder, method, kept, shift):
    result = treestab.resample("diabetes.csv", method=method, replicates=100, seed=3)
    assert (result.kept, result.mean_abs_shift) == pytest.approx((kept, shift), rel=1e-3)


def test_noise_has_the_stated_size(folder):
    result = treestab.resample("data.csv", method="noise", noise=0.5, replicates=2000, max_depth=0)
    assert result.band[1, 0] - result.band[0, 0] == pytest.approx(2 * 1.96 * 0.5 / 6**0.5, rel=0.1)
    assert treestab.resample("data.csv", method="noise", noise=0.001).kept == 1


@pytest.mark.parametrize("loss", ["poisson", "tweedie", "gamma"])
def test_noise_leaves_responses_that_the_loss_accepts(loss):
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": [0.01, 0.1, 5, 9]})
    result = treestab.resample(frame, loss=loss, method="noise", noise=3, replicates=200)
    assert np.isfinite(result.gains).all()
    assert result.band.min() > 0 if loss == "gamma" else result.band.min() == 0


def test_noise_has_no_groups():
    with pytest.raises(treestab.InputError, match="no groups to draw"):
        treestab.resample(table("levels", 50, 6), method="noise", group="x5")

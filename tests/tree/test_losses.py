"""What each loss accepts, and second opinions on the ones that scikit-learn also has."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, mean_tweedie_deviance

import treestab
from treestab.options.model import LOSSES, Model
from treestab.tree.losses import loss_for

CLAIMS = pd.DataFrame({"x": [1, 2, 3, 4], "years": [1, 0.5, 2, 1], "y": [0, 30, 100, 250]})


def test_every_name_in_the_registry_is_a_loss_of_its_own():
    assert len({type(loss_for(Model(loss=name))) for name in LOSSES}) == len(LOSSES)


@pytest.mark.parametrize(("loss", "power"), [("poisson", 1), ("tweedie", 1.3), ("gamma", 2)])
def test_a_deviance_is_scikit_learn_s(loss, power):
    y, w = CLAIMS["y"] + (loss == "gamma"), CLAIMS["years"]
    options = {"loss": loss, "weight": "years", "power": power if loss == "tweedie" else None}
    root = treestab.fit(CLAIMS.assign(y=y), **options).tree.root
    theirs = mean_tweedie_deviance(y, [np.average(y, weights=w)] * 4, sample_weight=w, power=power)
    assert root.loss == pytest.approx(theirs * w.sum())


def test_entropy_is_the_log_loss_in_bits():
    root = treestab.fit(CLAIMS.assign(y=list("aabc")), loss="entropy").tree.root
    assert root.loss == pytest.approx(
        4 * log_loss(list("aabc"), [[0.5, 0.25, 0.25]] * 4) / np.log(2)
    )


def test_tweedie_takes_exposure_and_has_a_default_power():
    result = treestab.fit(CLAIMS, loss="tweedie", exposure="years")
    assert (result.model.power, result.tree.root.value) == (1.5, pytest.approx(380 / 4.5))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (0, {"loss": "gamma"}, r"row 1 \(index 0\): the response is 0.*above 0"),
        (-1, {"loss": "poisson"}, r"row 1 \(index 0\): the response is negative"),
        (-1, {"loss": "tweedie"}, r"row 1 \(index 0\): the response is negative"),
        (1, {"loss": "gamma", "exposure": "years"}, "exposure.* goes with .*tweedie"),
        (0, {"power": 1.5}, "power.* goes with .*tweedie"),
        (0, {"loss": "tweedie", "power": 2}, "between 1 and 2"),
        (0, {"min_weight": -1}, "at least 0"),
    ],
)
def test_what_a_loss_cannot_fit_is_refused(change, options, message):
    with pytest.raises(treestab.InputError, match=message):
        treestab.fit(CLAIMS.assign(y=CLAIMS["y"] + change), **options)


def test_min_weight_counts_exposure_and_forgives_its_rounding():
    frame = pd.DataFrame({"x": range(30), "years": 0.1, "y": [9] + [0] * 29})
    assert treestab.fit(frame, exposure="years", min_weight=1).tree["L"].rows == 10

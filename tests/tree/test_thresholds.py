from pathlib import Path

import numpy as np
import pandas as pd

import treestab
from treestab.options.model import Model
from treestab.tree.thresholds import threshold_between

FAULTS = Path(__file__).with_name("faults")


def test_the_midpoint_of_two_decimals_is_the_decimal_between_them():
    rng = np.random.default_rng(0)
    below = rng.integers(-5000, 5000, 2000)
    above = below + rng.integers(1, 900, 2000)
    assert (threshold_between(below / 100, above / 100, Model()) == (below + above) / 200).all()


def test_a_row_on_the_printed_threshold_goes_left():
    fit = treestab.fit(FAULTS / "on-threshold.csv")
    assert fit.tree.root.split.threshold == 0.4
    assert fit.predict(pd.DataFrame({"x": [0.4]})) == fit.tree["L"].value


def test_a_single_precision_threshold_routes_doubles_as_rounding_them_would():
    rng = np.random.default_rng(0)
    below = rng.normal(size=500).astype(np.float32)
    above = np.where(np.arange(500) % 2, np.nextafter(below, np.float32(9)), below + np.float32(1))
    below, above = below.astype(float), above.astype(float)
    threshold = threshold_between(below, above, Model(float32=True))
    for x in (threshold, np.nextafter(threshold, 9), below, above):
        assert ((x <= threshold) == (x.astype(np.float32) <= below / 2 + above / 2)).all()


def test_like_sklearn_makes_a_split_that_gains_nothing():
    assert len(treestab.fit(FAULTS / "xor.csv", like="sklearn").tree.leaves) == 4
    assert len(treestab.fit(FAULTS / "xor.csv").tree.leaves) == 1

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def steps():
    """A clear first split on `a`, and nothing but noise below it."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": np.arange(60) % 2, "b": rng.permutation(60), "c": rng.random(60)})
    return frame.assign(y=100 * frame["a"] + rng.normal(size=60))


@pytest.fixture
def files(folder, steps):
    """Beside `data.csv`, whose first split rows 5 and 6 decide: a firm table, and refreshes."""
    steps.to_csv("firm.csv", index=False)
    steps.assign(y=steps["y"] + 5).to_csv("drifted.csv", index=False)
    steps.assign(y=steps["y"] + 500 * (steps["b"] > 30)).to_csv("moved.csv", index=False)
    data = pd.read_csv("data.csv")
    data.assign(y=data["y"].mask(data.index == 5, 0.1)).to_csv("revised.csv", index=False)
    return folder

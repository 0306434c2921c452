"""Records what rpart makes of each trial: `python -m tests.peers.record_rpart`. This needs R."""

import json
import lzma
import subprocess
import tempfile
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from tests.peers.outline import Outline
from tests.peers.trials import rpart_trial

# The later seeds meet what is rare: ties of each kind, and an ordered level on a threshold.
SEEDS = [*range(300), 380, 492, 562, 692, 832, 1454, 2902]
RECORD = Path(__file__).with_name("rpart.json.xz")
METHODS = {"squared": "anova", "poisson": "poisson", "gini": "class"}


def checksum(trial):
    numbers = trial.train.select_dtypes("number").to_numpy("<f8").tobytes()
    rest = [trial.options, trial.train.select_dtypes(exclude="number").to_numpy().tolist()]
    return zlib.crc32(numbers + json.dumps([*rest, trial.new.to_numpy().tolist()]).encode())


def run_rpart(trials):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number, trial in enumerate(trials):
            pd.concat([trial.train, trial.new]).to_csv(folder / f"{number}.csv", index=False)
        settings = pd.DataFrame(map(_in_rparts_terms, trials))
        settings.to_csv(folder / "trials.csv", index_label="name")
        script = Path(__file__).with_suffix(".R")
        version = subprocess.check_output(["Rscript", script, folder], text=True)
        fits = [
            {
                "checksum": checksum(trial),
                "lines": (folder / f"{number}.txt").read_text().splitlines(),
            }
            for number, trial in enumerate(trials)
        ]
    return {"rpart": version, "fits": fits}


@cache
def recorded_fits():
    fits = json.loads(lzma.decompress(RECORD.read_bytes()))["fits"]
    return dict(zip(SEEDS, fits, strict=True))


def outlines(fit):
    """rpart's tree without surrogate splits, the same before pruning, and with surrogates."""
    lines = fit["lines"]
    return [_outline(*lines[start : start + 2]) for start in (0, 2, 4)]


def _outline(ends, nodes):
    columns, values = {}, {}
    for number, column, *value in map(str.split, nodes.split(";")):
        values[_path(number)] = np.array(value, dtype=float)
        if column != "<leaf>":
            columns[_path(number)] = column
    return Outline(np.array([_path(number) for number in ends.split()]), columns, values)


def _path(number):
    """The children of rpart's node k are 2k and 2k + 1."""
    return f"{int(number):b}"[1:].replace("0", "L").replace("1", "R")


def _in_rparts_terms(trial):
    options = trial.options
    categories = trial.new.select_dtypes("category")
    return {
        "features": " + ".join(trial.features),
        "ordered": " ".join(name for name in categories if categories[name].cat.ordered),
        "method": METHODS[options["loss"]],
        "minsplit": options.get("min_split"),
        "minbucket": options.get("min_leaf"),
        "cp": options.get("cp"),
        "maxdepth": options.get("max_depth"),
    }


if __name__ == "__main__":
    results = run_rpart([rpart_trial(seed) for seed in SEEDS])
    RECORD.write_bytes(lzma.compress(json.dumps(results).encode()))

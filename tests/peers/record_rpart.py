"""Records what rpart makes of each trial: `python -m tests.peers.record_rpart`. This needs R."""

import json
import lzma
import subprocess
import tempfile
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from tests.peers.outline import Outline
from tests.peers.trials import rpart_trial, rpart_trial_with_gaps

FAMILIES = {"complete": rpart_trial, "gaps": rpart_trial_with_gaps}
# The later seeds meet what is rare: ties of each kind, and an ordered level on a threshold.
SEEDS = {
    "complete": [*range(60), 380, 492, 562, 692, 832, 1454, 2902],
    "gaps": [*range(300), 340],
}
RECORD = Path(__file__).with_name("rpart.json.xz")
METHODS = {"squared": "anova", "poisson": "poisson", "gini": "class"}
SET_ASIDE = "0"


class Recording(NamedTuple):
    used: np.ndarray  # whether rpart kept each training row
    tree: Outline
    unpruned: Outline  # of the training rows alone


def checksum(trial):
    numbers = trial.train.select_dtypes("number").fillna(-1).to_numpy("<f8").tobytes()
    rest = [trial.options, trial.train.select_dtypes(exclude="number").to_numpy().tolist()]
    return zlib.crc32(numbers + json.dumps([*rest, trial.new.to_numpy().tolist()]).encode())


def run_rpart(trials):
    """The lines that record_rpart.R writes for each trial, with rpart's version."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number, trial in enumerate(trials):
            pd.concat([trial.train, trial.new]).to_csv(folder / f"{number}.csv", index=False)
        settings = pd.DataFrame(map(_in_rparts_terms, trials))
        settings.to_csv(folder / "trials.csv", index_label="name")
        script = Path(__file__).with_suffix(".R")
        version = subprocess.check_output(["Rscript", script, folder], text=True)
        return [
            {
                "rpart": version,
                "checksum": checksum(trial),
                "lines": (folder / f"{number}.txt").read_text().splitlines(),
            }
            for number, trial in enumerate(trials)
        ]


def recorded(family, seed):
    trial, fit = FAMILIES[family](seed), _recorded_fits()[family][str(seed)]
    assert checksum(trial) == fit["checksum"], "run python -m tests.peers.record_rpart"
    return trial, read(fit)


def read(fit):
    nodes, rules, homes, ends, all_nodes, all_rules, all_homes = fit["lines"]
    return Recording(
        used=np.array(homes.split()) != SET_ASIDE,
        tree=_outline(nodes, rules, f"{homes} {ends}"),
        unpruned=_outline(all_nodes, all_rules, all_homes),
    )


@cache
def _recorded_fits():
    return json.loads(lzma.decompress(RECORD.read_bytes()))


def _outline(nodes, rules, ends):
    columns, values, surrogates = {}, {}, {}
    for number, *value in map(str.split, nodes.split(";")):
        values[_path(number)] = np.array(value, dtype=float)
    for number, column, agreement in map(str.split, filter(None, rules.split(";"))):
        path = _path(number)
        if path in columns:
            surrogates[path].append((column, float(agreement)))
        else:
            columns[path], surrogates[path] = column, []
    paths = [_path(number) for number in ends.split() if number != SET_ASIDE]
    return Outline(np.array(paths), columns, values, surrogates)


def _path(number):
    """The children of rpart's node k are 2k and 2k + 1."""
    return f"{int(number):b}"[1:].replace("0", "L").replace("1", "R")


def _in_rparts_terms(trial):
    options = trial.options
    return {
        "features": " + ".join(trial.features),
        "levels": ";".join(
            "|".join([name, str(cells.cat.ordered), *cells.cat.categories])
            for name, cells in trial.new.select_dtypes("category").items()
        ),
        "method": METHODS[options["loss"]],
        "minsplit": options.get("min_split"),
        "minbucket": options.get("min_leaf"),
        "cp": options.get("cp"),
        "maxdepth": options.get("max_depth"),
    }


if __name__ == "__main__":
    fits = {
        family: dict(zip(seeds, run_rpart([*map(FAMILIES[family], seeds)]), strict=True))
        for family, seeds in SEEDS.items()
    }
    RECORD.write_bytes(lzma.compress(json.dumps(fits).encode()))

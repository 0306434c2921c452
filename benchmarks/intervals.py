"""How often a leaf's 95% interval holds the true value, on a partition that was given.

`python -m benchmarks.intervals` draws tables of equal leaves that all have one true value.
"""

import numpy as np
import pandas as pd

import treestab
from benchmarks.effects import KINDS, Kind
from treestab.analysis.segments import intervals
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier, Training

LEAVES = 1000
ROWS = (8, 50, 1000)


def coverage(kind: Kind, loss: str, rows: int) -> float:
    """The value of all the leaves together stands for the true one."""
    drawn = kind.draw(np.random.default_rng(0), np.ones(LEAVES * rows))
    roles = {name: name for name in drawn if name != "y"}
    whole = treestab.fit(pd.DataFrame(drawn), target="y", loss=loss, **roles)
    training = Training.prepare(whole.data, whole.model)
    leaves = RowSets(np.arange(LEAVES * rows), np.full(LEAVES, rows))
    low, high, known = intervals(Frontier(training, leaves))
    truth = whole.tree.structure.nodes.value[0]
    return float(((low <= truth) & (truth <= high))[known].mean())


def main() -> None:
    print("| Response | Loss | " + " | ".join(f"{rows:,} rows" for rows in ROWS) + " |")
    print("|---|---|" + "--:|" * len(ROWS))
    for kind in KINDS:
        for loss in kind.losses:
            shares = " | ".join(f"{coverage(kind, loss, rows):.0%}" for rows in ROWS)
            print(f"| {kind.name} | {loss} | {shares} |", flush=True)


if __name__ == "__main__":
    main()

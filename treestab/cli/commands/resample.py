"""`treestab resample`."""

import treestab
from treestab.cli.options import declared
from treestab.cli.runner import Command
from treestab.options.resample import Resampling, Scope

COMMAND = Command(
    "resample",
    "DATA",
    "Count how often the tree comes back from other samples.",
    [
        "data.csv",
        "data.csv --method noise --noise 0.5 --seed 7",
        "claims.csv --group policy --min-survival 0.8",
        "data.csv --splits -o splits.csv",
    ],
    [*declared(Resampling), *declared(Scope)],
    function=lambda: treestab.resample,
)

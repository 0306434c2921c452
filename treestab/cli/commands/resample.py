"""`treestab resample`."""

from treestab.cli.options import declared
from treestab.cli.runner import Command
from treestab.options.resample import Resampling

COMMAND = Command(
    "resample",
    "DATA",
    "Count how often the tree comes back from other samples.",
    ["data.csv", "data.csv --method noise --noise 0.5 --seed 7"],
    declared(Resampling),
)

"""`treestab leaf`."""

import treestab
from treestab.cli.options import declared
from treestab.cli.runner import Command
from treestab.options.leaf import Leaf

COMMAND = Command(
    "leaf",
    "DATA",
    "Explain a node's prediction, and the cost of another.",
    ["data.csv --node L --against 4"],
    declared(Leaf),
    function=lambda: treestab.leaf,
)

"""`treestab leaf`."""

from treestab.cli.options import own
from treestab.cli.runner import Command

COMMAND = Command(
    "leaf",
    "DATA",
    "Explain a node's prediction, and the cost of another.",
    ["data.csv --node L --against 4"],
    [
        own("--node", "PATH", "root, L, R, LR... Default: root."),
        own("--against", "VALUE", "Another prediction to price."),
    ],
)

"""`treestab loo`."""

from treestab.cli.options import declared, own
from treestab.cli.runner import Command
from treestab.options.tipping import Tipping

COMMAND = Command(
    "loo",
    "DATA",
    "Find the single rows that the tree depends on.\n\nThe results are those of refitting "
    "without each row in turn, with no sampling and no approximation.",
    ["data.csv", "data.csv --fail-on flip --baseline baseline.json"],
    [
        *declared(Tipping, "top"),
        own("--group", "COLUMN", "Omit a whole policy, site or year at a time."),
        own("--verify", int, "Also refit this many rows the slow way."),
    ],
)

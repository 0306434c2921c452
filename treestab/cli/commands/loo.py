"""`treestab loo`."""

import treestab
from treestab.cli.options import declared
from treestab.cli.runner import Command
from treestab.options.loo import Omitting

COMMAND = Command(
    "loo",
    "DATA",
    "Find the single rows that the tree depends on.\n\nThe results are those of refitting "
    "without each row in turn, with no sampling and no approximation.",
    [
        "data.csv",
        "claims.csv --group year --at quotes.csv",
        "data.csv --fail-on flip --baseline baseline.json",
    ],
    declared(Omitting),
    function=lambda: treestab.loo,
)

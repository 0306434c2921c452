"""`treestab diff`."""

import treestab
from treestab.cli.options import declared
from treestab.cli.runner import Command
from treestab.options.diff import Diffing

COMMAND = Command(
    "diff",
    "OLD NEW",
    "Explain a data refresh, and say if it is unusual.\n\nRows are matched by --id, or else by "
    "content. Either file may be - for standard input.",
    ["2025.csv 2026.csv --id policy_id", "- data.csv --fail-on unusual < last-year.csv"],
    declared(Diffing),
    function=lambda: treestab.diff,
)

"""`treestab tipping`."""

import treestab
from treestab.cli.options import declared
from treestab.cli.runner import Command
from treestab.options.tipping import Tipping

COMMAND = Command(
    "tipping",
    "DATA",
    "Find the least that would flip a split.\n\nIt gives the smallest revisions of one "
    "response, the fewest rows to omit, and how far every response may be revised with no "
    "effect.",
    ["data.csv", "salaries.csv --node R --min 0 --to column"],
    declared(Tipping),
    function=lambda: treestab.tipping,
)

"""`treestab update`."""

import treestab
from treestab.cli.options import BESIDE_A_TREE, declared
from treestab.cli.runner import Command
from treestab.options.predict import Feeding
from treestab.options.update import Updating

COMMAND = Command(
    "update",
    "TREE DATA",
    "Check an approved tree on today's data.\n\nTREE is a file that --save wrote, which also "
    "holds the roles and the settings. An approved split stays unless another beats it by more "
    "than chance, and the leaf values are refitted. Nothing is written without --save.",
    ["approved.json 2026.csv --fail-on flip", "approved.json 2026.csv --save next.json"],
    [*declared(Updating), *declared(Feeding)],
    function=lambda: treestab.update,
    shared=BESIDE_A_TREE,
    more_formats=("sql",),
)

"""`treestab fit`."""

import treestab
from treestab.cli import console, memory
from treestab.cli.options import declared
from treestab.cli.runner import Command
from treestab.options.fit import Fitting
from treestab.options.running import Printing
lazy from treestab.analysis.result import Result


class Fit(Command):
    def show(self, result: Result, printing: Printing) -> None:
        if not memory.remember(result.data.origin.name, result.options):
            console.tell(
                "This folder cannot be written to, so `perturb` will need the file's name."
            )
        super().show(result, printing)


COMMAND = Fit(
    "fit",
    "DATA",
    "Fit the tree, and show how firm each split is.\n\nDATA is a CSV, TSV, xlsx or Parquet "
    "file, or - for standard input. The file's name and the options are remembered for "
    "`perturb`.",
    [
        "data.csv",
        "claims.csv --target amount --min-leaf 50 --node LR",
        "2025.csv --min-leaf 500 --save approved.json",
    ],
    declared(Fitting),
    function=lambda: treestab.fit,
    more_formats=("sql",),
)

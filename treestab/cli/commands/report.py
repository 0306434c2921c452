"""`treestab report`."""

from dataclasses import replace

import treestab
from treestab.cli import console
from treestab.cli.options import declared
from treestab.cli.runner import Command, Values
from treestab.options.report import Reporting
from treestab.options.resample import Resampling
from treestab.options.running import Printing
from treestab.options.tipping import Tipping
from treestab.options.tune import Tuning
lazy from treestab.analysis.result import Result


class Report(Command):
    def prepare(self, settings: Values, flags: Values, notices: list[str]) -> Values:
        return {"output": Reporting.output} | settings | flags

    def show(self, result: Result, printing: Printing) -> None:
        super().show(result, replace(printing, format="html"))
        if printing.output != "-":
            super().show(result, replace(printing, format="text", output=None, full=False))
            console.tell(f"Wrote {printing.output}.")


COMMAND = Report(
    "report",
    "DATA",
    "Write one self-contained page for a model review.",
    ["data.csv -o report.html", "claims.csv --exposure years --min-leaf 500 --group policy"],
    [
        *declared(Reporting),
        *declared(Tipping, "top", "min", "max"),
        *declared(Resampling, "replicates"),
        *declared(Tuning, "folds"),
        *declared(Resampling, "seed"),
        *declared(Printing, "full"),
    ],
    function=lambda: treestab.report,
    printing=False,
)

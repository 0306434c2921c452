"""`treestab report`."""

from dataclasses import replace
from typing import TYPE_CHECKING

from treestab.cli import console
from treestab.cli.options import declared, own
from treestab.cli.runner import Command, Printing, Values
from treestab.options.resample import Resampling
from treestab.options.tipping import Tipping

if TYPE_CHECKING:
    from treestab.analysis.result import Result


class Report(Command):
    def prepare(self, settings: Values, flags: Values, notices: list[str]) -> Values:
        return {"output": "report.html"} | settings | flags

    def show(self, result: "Result", printing: Printing) -> None:
        super().show(result, replace(printing, format="html"))
        if printing.output != "-":
            super().show(result, replace(printing, format="text", output=None))
            console.tell(f"Wrote {printing.output}.")


COMMAND = Report(
    "report",
    "DATA",
    "Write one self-contained page for a model review.",
    ["data.csv -o report.html"],
    [
        own("-o --output", "FILE", "Default: report.html."),
        *declared(Tipping, "top", "min", "max"),
        *declared(Resampling, "replicates", "seed"),
    ],
    printing=False,
)

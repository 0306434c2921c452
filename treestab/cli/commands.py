"""The commands: their help, their own options, and what little they do for themselves."""

from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from treestab.cli import console, memory
from treestab.cli.command import Command, Printing, Values
from treestab.cli.options import DATA, own
from treestab.errors import InputError
from treestab.options.resampling import METHODS
from treestab.options.tipping import TIPS

if TYPE_CHECKING:
    from treestab.analysis.result import Result

ACTIONS = ("set", "add", "omit")


class Fit(Command):
    def show(self, result: "Result", printing: Printing) -> None:
        if not memory.remember(result.data.origin.name, result.options):
            console.tell(
                "This folder cannot be written to, so `perturb` will need the file's name."
            )
        super().show(result, printing)


class Perturb(Command):
    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        # click keeps each option's values apart, but here their order among each other matters.
        self._order = [param.name for param in self.make_parser(context).parse_args(list(args))[2]]
        return super().parse_args(context, args)

    def prepare(self, settings: Values, flags: Values, notices: list[str]) -> Values:
        if "data" not in flags:
            flags["data"], remembered, notice = memory.recall()
            known = {option.name for option in DATA}
            remembered = {name: value for name, value in remembered.items() if name in known}
            settings = memory.giving_way(settings | remembered, flags)
            notices.append(notice)
        edits = {name: flags.pop(name, ()) for name in ("row", *ACTIONS)}
        return settings | flags | self._edits(**edits)

    def _edits(self, row: tuple[str, ...], **actions: Any) -> Values:
        rows = [_row_names(text) for text in row]
        order = [name for name in self._order if name == "row" or name in ACTIONS]
        runs = [list(run) for _, run in groupby(order, lambda name: name == "row")]
        takes_turns = (
            order[:1] == ["row"] and len(runs) % 2 == 0 and all(len(run) == 1 for run in runs[1::2])
        )
        if len(runs) <= 2 or not takes_turns:
            given = {name: value for name, value in actions.items() if value}
            return {"row": [name for names in rows for name in names], **given}

        # Each action applies to the rows named since the one before.
        edits: Values = {"set": {}, "add": {}, "omit": []}
        waiting, amounts = iter(rows), {name: iter(actions[name]) for name in ("set", "add")}
        for named, (action,) in zip(runs[::2], runs[1::2], strict=True):
            names = [name for _ in named for name in next(waiting)]
            if action == "omit":
                edits["omit"] += names
                continue
            if twice := edits[action].keys() & names:
                raise InputError(f"Row {min(twice)} is named twice. Change each row once.")
            edits[action] |= dict.fromkeys(names, next(amounts[action]))
        return edits


def _row_names(text: str) -> list[str]:
    """`3,4` is two rows, but a label may hold a comma."""
    parts = text.split(",")
    return parts if all(part.strip().removeprefix("row:").isdigit() for part in parts) else [text]


class Report(Command):
    def prepare(self, settings: Values, flags: Values, notices: list[str]) -> Values:
        return {"output": "report.html"} | settings | flags

    def show(self, result: "Result", printing: Printing) -> None:
        super().show(result, replace(printing, format="html"))
        if printing.output != "-":
            super().show(result, replace(printing, format="text", output=None))
            console.tell(f"Wrote {printing.output}.")


_TOP = own("--top", int, "How many rows to list. Default: 10.")
_SEED = own("--seed", int, "Default: 0.")
_REPLICATES = own("--replicates", int, "How many samples. Default: 500.")
_BOUNDS = [
    own("--min", float, "The lowest that a response may be."),
    own("--max", float, "The highest."),
]

COMMANDS = [
    Fit(
        "fit",
        "DATA",
        "Fit the tree, and show how firm each split is.\n\nDATA is a CSV, TSV, xlsx or Parquet "
        "file, or - for standard input. The file's name and the options are remembered for "
        "`perturb`.",
        ["data.csv", "claims.csv --target amount --min-leaf 50 --node LR"],
        [own("--node", "PATH", "Whose candidates to list: root, L, LR...")],
    ),
    Command(
        "leaf",
        "DATA",
        "Explain a node's prediction, and the cost of another.",
        ["data.csv --node L --against 4"],
        [
            own("--node", "PATH", "root, L, R, LR... Default: root."),
            own("--against", "VALUE", "Another prediction to price."),
        ],
    ),
    Command(
        "predict",
        "DATA NEW",
        "Give each new row its leaf and prediction.",
        ["data.csv new.csv --format csv"],
        [],
    ),
    Perturb(
        "perturb",
        "[DATA]",
        "Change or omit rows, refit, and show the difference.\n\nWithout DATA, it uses the file "
        "and options of the last fit in this folder, or else ./data.csv. The file is never "
        "written to.",
        [
            "--row 6 --set 0.1",
            "data.csv --row 5,6 --omit",
            "data.csv --row 1 --add 2 --row 6 --omit",
        ],
        [
            own("--row", "ROW", "A number from 1, a list, or a label. Repeatable.", multiple=True),
            own("--set", "VALUE", "Give the rows just named this response.", multiple=True),
            own("--add", "AMOUNT", "Add this to their responses.", multiple=True),
            own("--omit", None, "Leave them out."),
            own("--at", "FILE", "Also compare predictions for these rows."),
        ],
    ),
    Command(
        "loo",
        "DATA",
        "Find the single rows that the tree depends on.\n\nThe results are those of refitting "
        "without each row in turn, with no sampling and no approximation.",
        ["data.csv", "data.csv --fail-on flip --baseline baseline.json"],
        [
            _TOP,
            own("--group", "COLUMN", "Omit a whole policy, site or year at a time."),
            own("--verify", int, "Also refit this many rows the slow way."),
        ],
    ),
    Command(
        "tipping",
        "DATA",
        "Find the least that would flip a split.\n\nIt gives the smallest revisions of one "
        "response, the fewest rows to omit, and how far every response may be revised with no "
        "effect.",
        ["data.csv", "salaries.csv --node R --min 0 --to column"],
        [
            own("--node", "PATH", "The split in question. Default: root."),
            own("--row", "ROW", "Only this row, by number or label."),
            own("--to", TIPS, "The change that counts. Default: flip."),
            _TOP,
            *_BOUNDS,
        ],
    ),
    Command(
        "resample",
        "DATA",
        "Count how often the tree comes back from other samples.",
        ["data.csv", "data.csv --method noise --noise 0.5 --seed 7"],
        [
            own("--method", METHODS, "Default: bootstrap."),
            _REPLICATES,
            _SEED,
            own("--fraction", float, "Of the rows, for subsample. Default: 0.632."),
            own("--noise", float, "Its sd. Default: a tenth of the response's."),
            own("--scheduler", "ADDRESS", "Run on this Dask cluster."),
        ],
    ),
    Command(
        "diff",
        "OLD NEW",
        "Explain a data refresh, and say if it is unusual.\n\nRows are matched by --id, or else by "
        "content. Either file may be - for standard input.",
        ["2025.csv 2026.csv --id policy_id", "- data.csv --fail-on unusual < last-year.csv"],
        [_SEED],
    ),
    Report(
        "report",
        "DATA",
        "Write one self-contained page for a model review.",
        ["data.csv -o report.html"],
        [own("-o --output", "FILE", "Default: report.html."), _TOP, _REPLICATES, _SEED, *_BOUNDS],
        printing=False,
    ),
]

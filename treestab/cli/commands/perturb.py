"""`treestab perturb`."""

from itertools import groupby
from typing import Any

import click

from treestab.cli import memory
from treestab.cli.options import DATA, own
from treestab.cli.runner import Command, Values
from treestab.errors import InputError

ACTIONS = ("set", "add", "omit")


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


COMMAND = Perturb(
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
)

"""`treestab perturb`."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import click

import treestab
from treestab.cli.options import declared
from treestab.cli.runner import Command, Values
from treestab.errors import InputError
from treestab.options.perturb import ACTIONS, NEED_ROWS, Perturbing

CHOICES, DEEDS = ("row", "where"), (*ACTIONS, "omit")
SWITCHES = ("omit", "then")
EDITING = (*CHOICES, *DEEDS, "column", "then")


class Flag(NamedTuple):
    name: str
    value: Any


class Perturb(Command):
    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        # click keeps each option's values apart, but here their order among each other matters.
        self._order = [param.name for param in self.make_parser(context).parse_args(list(args))[2]]
        return super().parse_args(context, args)

    def prepare(self, settings: Values, flags: Values, notices: list[str]) -> Values:
        waiting = {name: iter(flags.get(name, ())) for name in EDITING if name not in SWITCHES}
        typed = [
            Flag(name, name in SWITCHES or next(waiting[name]))
            for name in self._order
            if name in EDITING
        ]
        parts = groupby(typed, lambda flag: flag.name == "then")
        edits = [edit for is_then, part in parts if not is_then for edit in _edits(list(part))]
        others = {name: value for name, value in flags.items() if name not in EDITING}
        return settings | others | {"then": edits}


def _edits(flags: list[Flag]) -> Iterator[Values]:
    """The library's keywords for each edit.

    Where choices and actions take turns, an action applies to the rows and the column that were
    last chosen. In any other order the flags make one edit.
    """
    if flags[0].name in NEED_ROWS or flags[-1].name not in DEEDS:
        yield _keywords(flags)
        return
    rows: list[Flag] = []
    column: list[Flag] = []
    for are_deeds, group in groupby(flags, lambda flag: flag.name in DEEDS):
        run = list(group)
        if are_deeds:
            only_omits = all(flag.name == "omit" for flag in run)
            yield _keywords([*rows, *([] if only_omits else column), *run])
        else:
            rows = [flag for flag in run if flag.name in CHOICES] or rows
            column = [flag for flag in run if flag.name == "column"] or column


def _keywords(flags: list[Flag]) -> Values:
    keywords: Values = {}
    for name, value in flags:
        if name == "column" and name in keywords:
            raise InputError("Give each --column its own action, as in --column age --add 1.")
        is_single = name in ("column", "omit")
        keywords[name] = value if is_single else [*keywords.get(name, ()), value]
    return keywords


COMMAND = Perturb(
    "perturb",
    "[DATA]",
    "Change or omit rows, refit, and show the difference.\n\nChoose rows by --row or --where, and "
    "then say what to do with them. Actions apply in this order: --set, --scale, --add, --floor, "
    "--cap. With no rows chosen, --scale, --floor and --cap apply to every row.\n\nWithout DATA, "
    "it uses the file and options of the last fit in this folder, or else ./data.csv. The file "
    "is never written to.",
    [
        "--row 6 --set 0.1",
        "data.csv --row 1 --add 2 --row 5,6 --omit",
        'claims.csv --where "year == 2024" --scale 1.05 --cap 15000',
        "claims.csv --column age --add 1",
        "claims.csv --id policy --edits corrections.csv",
    ],
    declared(Perturbing),
    function=lambda: treestab.perturb,
)

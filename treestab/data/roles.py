"""Which column plays which part, as far as the options say."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

from treestab.data.names import find_name, matching_names
from treestab.data.table import Table
from treestab.data.text import clean, quote
from treestab.errors import InputError
from treestab.options.reading import Reading


@dataclass(frozen=True)
class Roles:
    """The options of a Reading, with each column named as it is in the table."""

    target: str
    weight: str | None
    exposure: str | None
    id: str | None
    features: frozenset[str]
    ignore: frozenset[str]
    categorical: frozenset[str]
    ordered: Mapping[str, tuple[str, ...]]  # column -> levels, lowest first


def assign_roles(table: Table, reading: Reading) -> Roles:
    def one(option: str, name: str | None) -> list[str]:
        return [] if name is None else [find_name(name, table.columns, option)]

    def several(option: str, names: Iterable[str]) -> list[str]:
        return [find_name(name, table.columns, option) for name in _split(names, table)]

    ordered = {
        find_name(name, table.columns, "--ordered"): levels
        for name, levels in reading.orders.items()
    }
    parts = {
        "--target": one("--target", reading.target),
        "--weight": one("--weight", reading.weight),
        "--exposure": one("--exposure", reading.exposure),
        "--id": one("--id", reading.id),
        "--ignore": several("--ignore", reading.ignore),
        "--features": several("--features", reading.features),
    }
    types = {
        "--categorical": several("--categorical", reading.categorical),
        "--ordered": [*ordered],
    }
    _refuse_overlap(parts)
    _refuse_overlap(types | {option: parts[option] for option in ("--weight", "--exposure")})
    return Roles(
        target=next(iter(parts["--target"]), None) or _default_target(table, parts),
        weight=next(iter(parts["--weight"]), None),
        exposure=next(iter(parts["--exposure"]), None),
        id=next(iter(parts["--id"]), None),
        features=frozenset(parts["--features"]),
        ignore=frozenset(parts["--ignore"]),
        categorical=frozenset(types["--categorical"]),
        ordered=ordered,
    )


def parse_ordered(option: str) -> tuple[str, tuple[str, ...]]:
    """The column and the levels in `cut=Fair,Good,Ideal`. A level with a comma is quoted."""
    name, _, listed = option.partition("=")
    cells = next(csv.reader([" ".join(listed.splitlines())], skipinitialspace=True), [])
    levels = tuple(map(clean, cells))
    if len(levels) < 2 or not all(levels) or len(set(levels)) < len(levels):
        raise InputError(
            f"--ordered {quote(option)} must list a column's levels once each, lowest first, "
            "as in --ordered cut=Fair,Good,Ideal."
        )
    return name, levels


def _split(names: Iterable[str], table: Table) -> list[str]:
    """Each of `a,b`, unless a column has that very name."""
    return [
        part
        for name in names
        for part in ([name] if matching_names(name, table.columns) else name.split(","))
    ]


def _refuse_overlap(options: Mapping[str, list[str]]) -> None:
    for first, second in combinations(options, 2):
        for name in sorted(set(options[first]) & set(options[second])):
            raise InputError(
                f"Column {quote(name)} is given to both {first} and {second}. Choose one of them."
            )


def _default_target(table: Table, parts: Mapping[str, list[str]]) -> str:
    taken = {name for option, names in parts.items() if option != "--features" for name in names}
    free = [name for name in table.columns if name not in taken and name not in table.unnamed]
    if not free:
        raise InputError("No column is left to be the response. Name one with --target.")
    if free[-1] in parts["--features"]:
        raise InputError(
            f"Column {quote(free[-1])} is in --features, but as the last column it is the "
            "response. Take it out, or name another response with --target."
        )
    return free[-1]

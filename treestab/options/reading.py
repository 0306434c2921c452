"""How to read a table, and which column plays which part."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypedDict

from treestab.errors import InputError
from treestab.options.declare import Number, Whole, declarations, option

Names = str | Iterable[str]
_column, _file = partial(option, group="Columns"), partial(option, group="Reading")
_columns = partial(_column, repeatable=True)


class ReadingOptions(TypedDict, total=False):
    """The library's keywords for `Reading`."""

    target: str | None
    features: Names | None
    ignore: Names | None
    categorical: Names | None
    ordered: Names | Mapping[str, Iterable[str]] | None
    id: str | None
    weight: str | Iterable[Number] | None
    exposure: str | Iterable[Number] | None
    sheet: str | Whole | None
    encoding: str | None
    separator: str | None
    decimal: str | None
    na: Names | None
    date_format: str | None
    no_header: bool
    keep_na: bool
    keep_rows: bool
    drop_total: bool


@dataclass(frozen=True)
class Reading:
    """Each field is the command-line option of the same name."""

    target: str | None = _column(None, "COLUMN", "The response. Default: the last column.")
    features: tuple[str, ...] = _columns((), "A,B", "The predictors. Default: every other column.")
    ignore: tuple[str, ...] = _columns((), "COLUMN", "Not a predictor.")
    categorical: tuple[str, ...] = _columns((), "COLUMN", "Treat as categories.")
    ordered: tuple[str, ...] | Mapping[str, Iterable[object]] = _columns(
        (), "COLUMN=A,B", "Levels from lowest to highest."
    )
    id: str | None = _column(None, "COLUMN", "Names each row, uniquely.")
    weight: str | None = _column(None, "COLUMN", "Case weights.")
    exposure: str | None = _column(None, "COLUMN", "Exposure; implies --loss poisson.")
    sheet: str | None = _file(None, "NAME", "A workbook's sheet, by name or number.")
    encoding: str | None = _file(None, "NAME", "If not UTF-8, UTF-16 or cp1252.")
    separator: str | None = _file(None, "CHAR", "If not a comma, semicolon, tab or bar.")
    decimal: str | None = _file(
        None, (".", ","), "The decimal mark, where the file leaves it open."
    )
    na: tuple[str, ...] = _file((), "TEXT", "Also means missing.", repeatable=True)
    date_format: str | None = _file(None, "FORMAT", "Such as '%d/%m/%Y'.")
    no_header: bool = _file(False, None, "The first row is data. Columns are named 'column 1'...")
    keep_na: bool = _file(False, None, "NA in a text column is a class or level, not a gap.")
    keep_rows: bool = _file(False, None, "Set no row aside as a total or a note.")
    drop_total: bool = _file(False, None, "A last row that may be a total is one.")

    def __post_init__(self) -> None:
        if self.keep_rows and self.drop_total:
            raise InputError("--keep-rows and --drop-total contradict each other. Give one.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes . or , and not {self.decimal!r}.")
        if self.date_format is not None and "%" not in self.date_format:
            raise InputError(
                f"--date-format takes codes such as '%d/%m/%Y', and not {self.date_format!r}."
            )

    @property
    def orders(self) -> dict[str, tuple[str, ...]]:
        """For each ordered column its levels, lowest first, however they were given."""
        given = self.ordered
        pairs = given.items() if isinstance(given, Mapping) else map(_parse_order, given)
        orders = {str(name): tuple(str(level).strip() for level in each) for name, each in pairs}
        for name, levels in orders.items():
            if len(levels) < 2 or not all(levels) or len(set(levels)) < len(levels):
                raise InputError(
                    f"--ordered must list the levels of {name!r} once each, lowest first, "
                    "as in --ordered cut=Fair,Good,Ideal."
                )
        return orders


# The options that say how a file is written. The others give columns their roles.
FILE_OPTIONS = {name: each for name, each in declarations(Reading) if each.group == "Reading"}


def _parse_order(text: str) -> tuple[str, list[str]]:
    """The column and the levels in `cut=Fair,Good,Ideal`. A level with a comma is quoted."""
    name, _, listed = text.partition("=")
    return name, next(csv.reader([" ".join(listed.splitlines())], skipinitialspace=True), [])

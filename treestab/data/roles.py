"""Give each column its part, such as the response or a label, and choose the rows to fit."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from treestab.arrays import Bools
from treestab.data.cells import Cells
from treestab.data.dataset import Column, Dataset
from treestab.data.spelling import quote, spell
from treestab.data.table import Table, matching_names
from treestab.data.types import Columns
from treestab.errors import InputError

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=ID)(?=[a-z])|[\W_]+")
_THING = "(?:policy|pol|claim|contract|customer|client|member|account|case|record|row|serial|user)"
_ID_HEADER = re.compile(
    rf"(?:.* )?(?:id|uuid|guid|identifier)|id .*|{_THING} ?(?:id|no|nr|num|number|key|ref)"
    r"|row ?names?|unnamed \d+"
)
_COUNTER_HEADERS = ("index", "row", "obs", "no", "nr")  # these may also name a measurement
_CODE = re.compile(r"(?![a-z]+\.? )[^\W\d].*\d|\d+-?[A-Za-z]+-?\d\d+")  # PC 175, not "about 5"
_ONE_COLUMN = ("target", "weight", "exposure", "id")

Roles = dict[str, list[str]]  # option -> the columns given to it, as the table names them


def read_dataset(columns: Columns, group: str | None = None) -> Dataset:
    """The table by its own types, with the roles that the options give."""
    roles = _assign_roles(columns, group)
    orders = dict(zip(roles["ordered"], columns.reading.orders.values(), strict=True))
    labels, response = columns.ids(), _read_response(columns, roles)
    weight = columns.numbers(roles["weight"][0]) if roles["weight"] else None
    exposure = columns.numbers(roles["exposure"][0]) if roles["exposure"] else None
    are_codes = bool(set(roles["group"]) & {*roles["categorical"], *orders, *roles["id"]})
    groups = columns.labels(roles["group"][0], are_codes) if roles["group"] else None
    predictors, set_aside = [], {}
    for name in columns.names:
        if any(name in roles[option] for option in _ONE_COLUMN):
            continue
        if reason := _reason_to_set_aside(columns, roles, name):
            set_aside[name] = reason
            labels = labels or (columns.labels(name) if reason == "label" else None)
        elif name in orders:
            predictors.append(columns.ordered(name, orders[name]))
        elif name in roles["categorical"]:
            predictors.append(columns.categories(name))
        else:
            predictors.append(columns.natural(name))
    records = columns.records(predictors, labels, set_aside)
    return usable_rows(Dataset.of(records, response, weight, exposure, groups), columns)


def split_names(given: Iterable[str], names: Sequence[str]) -> list[str]:
    """Each of `a,b`, unless a column has that very name."""
    return [part for g in given for part in ([g] if matching_names(g, names) else g.split(","))]


def _assign_roles(columns: Columns, group: str | None) -> Roles:
    reading = columns.reading
    given = {option: [getattr(reading, option)] for option in _ONE_COLUMN}
    for option in ("ignore", "features", "categorical"):
        given[option] = split_names(getattr(reading, option), columns.names)
    given |= {"ordered": [*reading.orders], "group": [columns.table.joined.get("group", group)]}
    roles: Roles = {}
    for option, names in given.items():
        roles[option] = [columns.find(name, f"--{option}") for name in names if name is not None]
    for rivals in (
        (*_ONE_COLUMN, "ignore", "features"),
        ("categorical", "ordered", "weight", "exposure"),
    ):
        for one, other in combinations(rivals, 2):
            for name in sorted(set(roles[one]) & set(roles[other])):
                raise InputError(f"{quote(name)} is given to both --{one} and --{other}. Pick one.")
    roles["target"] = roles["target"] or [_default_target(columns.table, roles)]
    return roles


def _default_target(table: Table, roles: Roles) -> str:
    taken = table.unnamed.union(*(roles[option] for option in (*_ONE_COLUMN, "ignore", "group")))
    if not (free := [name for name in table.columns if name not in taken]):
        raise InputError("No column is left to be the response. Name one with --target.")
    if free[-1] in roles["features"]:
        raise InputError(
            f"Column {quote(free[-1])} is in --features, but as the last column it is the "
            "response. Take it out, or name another response with --target."
        )
    return free[-1]


def _read_response(columns: Columns, roles: Roles) -> Column:
    """Numbers or classes, as the loss needs. With no loss given, the column decides."""
    name, needs = roles["target"][0], columns.needs
    is_declared = name in roles["categorical"] + roles["ordered"]
    if needs.response == "classes" or (needs.response is None and is_declared):
        return columns.classes(name)
    cells, content = columns.table.columns[name], columns.content(name)
    if_classes = " If the response is classes, use --loss gini."
    unfit, mend = f"The response {quote(name)}", "Name another with --target."
    if content == "date":
        raise InputError(f"{unfit} holds dates. {mend}")
    if columns.reading.target is None and _is_identifier(columns.table, name):
        raise InputError(f"{unfit} names the rows. {mend}")
    if (
        content in ("numeric", "codes", "empty")
        or (content == "logical" and (needs.response or needs.like == "rpart"))
        or (cells.holds_numbers and needs.response)  # padded with zeros
    ):
        return columns.numbers(name, if_classes)
    example = quote(cells.levels[0])
    if content == "text" and _has_too_many_levels(cells):
        raise InputError(f"{unfit} is text that names the rows, such as {example}. {mend}")
    if needs.response:
        problem = f"is text, such as {example}, and the {needs.loss} loss needs numbers"
        raise InputError(f"{unfit} {problem}. {mend}{if_classes}")
    return columns.classes(name)


def _reason_to_set_aside(columns: Columns, roles: Roles, name: str) -> str | None:
    table, cells = columns.table, columns.table.columns[name]
    is_listed, has_y = name in roles["features"], "target" in table.joined
    is_declared = name in roles["categorical"] + roles["ordered"]
    unlisted = "not in --features" if roles["features"] and not is_listed else None
    if name in roles["ignore"] or name == table.joined.get("group"):
        return "ignored"
    if has_y and name in table.from_index and not is_listed:  # X's own columns are the predictors
        return "label" if _all_different(cells) else "index"
    if columns.needs.like == "sklearn" and cells.kind == "numeric" and (has_y or is_listed):
        return unlisted  # the model saw it, whatever it holds
    content = columns.content(name)
    if content == "empty" and (not is_declared or cells.blank.all()):
        return "empty"
    if is_listed or (is_declared and not unlisted):
        return None
    is_label = (
        _is_identifier(table, name)
        or (content == "text" and _has_too_many_levels(cells))
        or (content == "numeric" and _mixes_numbers_and_codes(cells))
    )
    return "label" if is_label else unlisted


def _is_identifier(table: Table, name: str) -> bool:
    """Whether the values are all different, under a blank header or one such as `policy_id`."""
    words, cells = _WORD_BREAK.sub(" ", name).strip().lower(), table.columns[name]
    if words in _COUNTER_HEADERS and cells.values is not None:
        return bool((np.diff(cells.values) == 1).all())
    return bool(name in table.unnamed or _ID_HEADER.fullmatch(words)) and _all_different(cells)


def _all_different(cells: Cells) -> bool:
    """Among the filled cells. A flag that is set on a few rows does not count."""
    filled = cells.filled
    return cells.distinct == filled and (filled >= 5 or 2 * filled > len(cells.given))


def _has_too_many_levels(cells: Cells) -> bool:
    return _all_different(cells) or (cells.distinct >= 20 and 2 * cells.distinct > cells.filled)


def _mixes_numbers_and_codes(cells: Cells) -> bool:
    """As ticket numbers do. A typo or two among amounts is no such mixture."""
    if not cells.strays or cells.marks:
        return False
    codes = sum(bool(_CODE.match(stray)) for stray in cells.strays)
    return codes >= max(3, cells.distinct / 20) and 2 * cells.distinct > cells.filled


def usable_rows(every_row: Dataset, columns: Columns) -> Dataset:
    whole = Whole(every_row, columns)
    return replace(whole.usable(every_row), whole=whole)


@dataclass(frozen=True, eq=False)
class Whole:
    """A table with nothing set aside but its totals, for choosing rows and editing them."""

    data: Dataset  # every row, so a response may be missing and a weight 0
    columns: Columns

    def column(self, name: str, purpose: str) -> Column:
        """Any column of the table: as it is modelled, or else by its natural type."""
        name = self.columns.find(name, purpose)
        for column in self.data.modelled():
            if column.name == name:
                return column
        cells = self.columns.table.columns[name]
        if cells.holds_numbers and cells.strays:
            return self.columns.categories(name)  # a label such as a ticket number
        return self.columns.natural(name)

    def values(self, given: Sequence[object], like: Column) -> Column:
        """Values that a user typed, as cells of that column. New levels join those of `like`."""
        texts = ["" if value is None else spell(value) for value in given]
        table = Table({like.name: Cells(pd.Series(texts))}, np.arange(len(texts)))
        hints = replace(self.columns.origin_with({}), decimal=None)
        reading = replace(self.columns.reading, decimal=None, keep_na=True)
        try:
            column = Columns(table, reading, first=hints).like(like.name, like)
        except InputError as error:
            kinds = {"numeric": "a number", "date": "a date, such as 2024-01-31"}
            wanted = kinds.get(like.kind, f"one of {quote(','.join(like.levels))}")
            problem = f"{quote(like.name)} takes {wanted}, not {quote(', '.join(texts))}."
            raise InputError(problem) from error
        return column.with_levels_of(like)

    def usable(self, data: Dataset) -> Dataset:
        """These rows, less those to set aside. A row that must be wrong is an error."""
        if not (reasons := _unusable_rows(data, self.columns)):
            return data
        unusable = np.any(list(reasons.values()), axis=0)
        if unusable.all():
            raise InputError(
                f"No row can be used for the response {quote(data.response.name)}: each has "
                f"{' or '.join(reasons)}. Check the data, or name another response with --target."
            )
        set_aside = {why: data.rows[rows] for why, rows in reasons.items()}
        set_aside.update(data.origin.rows_set_aside)
        origin = replace(data.origin, rows_set_aside=set_aside)
        data = data.take(np.flatnonzero(~unusable))
        *predictors, response = map(Column.without_unused_levels, (*data.predictors, data.response))
        return replace(data, origin=origin, predictors=tuple(predictors), response=response)


def _unusable_rows(data: Dataset, columns: Columns) -> dict[str, Bools]:
    """The rows to set aside, each under one reason."""

    def refuse(column: Column, bad: Bools, problem: str) -> None:
        columns.table.refuse(column.name, np.isin(columns.table.rows, data.rows[bad]), problem)

    usable = ~np.isnan(data.response.values)
    reasons = {"no response": ~usable}
    if weight := data.weight:
        refuse(weight, weight.values < 0, "the weight is negative. Correct it.")
        refuse(
            weight,
            np.isnan(weight.values) & usable,
            "the weight is missing. Give it, or 0 to omit it.",
        )
        reasons["weight 0"] = usable & (weight.values == 0)
        usable = usable & ~reasons["weight 0"]
    if exposure := data.exposure:
        refuse(exposure, exposure.values < 0, "the exposure is negative. Correct it.")
        reasons["no exposure"] = usable & ~(exposure.values > 0)
        problem = "the exposure is zero or missing, but the response is not zero. Correct one."
        refuse(exposure, reasons["no exposure"] & (data.response.values != 0), problem)
        usable = usable & ~reasons["no exposure"]
    if columns.needs.like == "rpart" and data.predictors and not weight:  # as rpart does
        gaps = [np.isnan(column.values) for column in data.predictors]
        reasons["no predictors"] = usable & np.all(gaps, axis=0)
    return {reason: rows for reason, rows in reasons.items() if rows.any()}

"""Which rows can be fitted, and the whole table for those who need the other rows too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from treestab.arrays import Bools
from treestab.data.dataset import Column, Dataset
from treestab.data.table import Table, Text, blank, quote, spell
from treestab.data.types import Columns
from treestab.errors import InputError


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
        if isinstance(cells, Text) and cells.holds_numbers and cells.strays:
            return self.columns.categories(name)  # a label such as a ticket number
        return self.columns.natural(name)

    def values(self, given: Sequence[object], like: Column) -> Column:
        """Values that a user typed, as cells of that column. New levels join those of `like`."""
        texts = ["" if value is None else spell(value) for value in given]
        table = Table({like.name: Text.of(texts)}, np.arange(len(texts)))
        hints = replace(self.columns.origin_with({}), decimal=None)
        reading = replace(self.columns.reading, decimal=None, keep_na=True)
        try:
            column = Columns(table, hints, reading, first=hints).like(like.name, like)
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

    usable = ~blank(data.response)
    reasons = {"no response": ~usable}
    if weight := data.weight:
        refuse(weight, weight.values < 0, "the weight is negative. Correct it.")
        refuse(weight, blank(weight) & usable, "the weight is missing. Give it, or 0 to omit it.")
        reasons["weight 0"] = usable & (weight.values == 0)
        usable = usable & ~reasons["weight 0"]
    if exposure := data.exposure:
        refuse(exposure, exposure.values < 0, "the exposure is negative. Correct it.")
        reasons["no exposure"] = usable & ~(exposure.values > 0)
        problem = "the exposure is zero or missing, but the response is not zero. Correct one."
        refuse(exposure, reasons["no exposure"] & (data.response.values != 0), problem)
        usable = usable & ~reasons["no exposure"]
    if columns.needs.like == "rpart" and data.predictors and not weight:  # as rpart does
        reasons["no predictors"] = usable & np.all(list(map(blank, data.predictors)), axis=0)
    return {reason: rows for reason, rows in reasons.items() if rows.any()}

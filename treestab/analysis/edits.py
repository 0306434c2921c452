"""Editing a copy of a table, as a user would by hand."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from treestab.analysis.conditions import Condition
from treestab.analysis.responses import as_number
from treestab.analysis.rows import RowFinder
from treestab.arrays import Bools, Floats, Ints, same_cells
from treestab.data.dataset import Column, Dataset
from treestab.data.roles import Whole
from treestab.errors import InputError, suggest
from treestab.options.perturb import Amount, Edit

DAY = 86_400  # seconds; `--add` moves a date by days
ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "set": lambda old, amounts: amounts,
    "scale": np.multiply,
    "add": np.add,
    "floor": np.maximum,
    "cap": np.minimum,
}
ACTIONS_FOR = {
    "numeric": ("set", "scale", "add", "floor", "cap"),
    "date": ("set", "add", "floor", "cap"),
    "ordered": ("set", "floor", "cap"),
    "categorical": ("set",),
}


@dataclass(frozen=True, eq=False)
class Change:
    """What one edit did to one column. `old` and `new` have a cell for each of `positions`."""

    edit: Edit | None  # None for a table of corrections
    positions: Ints  # the chosen rows, in the whole table
    old: Column
    new: Column | None  # None if the rows were omitted

    @property
    def is_by_name(self) -> bool:
        return self.edit is None or self.edit.is_by_name

    @property
    def differs(self) -> Bools:
        if self.new is None:
            return np.ones(len(self.positions), dtype=bool)
        return cells_differ(self.old, self.new)


def cells_differ(old: Column, new: Column) -> Bools:
    return ~same_cells(old.recode(new.levels).values, new.values)


class Editor:
    """Edits every row of a table, so that one that was set aside can come back in."""

    def __init__(self, table: Whole, has_id: bool) -> None:
        self.table, self.finder = table, RowFinder(table.data, has_id)
        self.changes: list[Change] = []
        self._edited: dict[str, Column] = {}
        self._is_omitted = np.zeros(len(table.data), dtype=bool)

    def data(self) -> Dataset:
        """The rows of the edited table that a tree can be fitted to."""
        if self._is_omitted.all():
            raise InputError("That omits every row. Leave at least one to fit.")
        data = self.table.data
        edited = replace(
            data,
            predictors=tuple(map(self._current, data.predictors)),
            response=self._current(data.response),
            weight=data.weight and self._current(data.weight),
            exposure=data.exposure and self._current(data.exposure),
        )
        return self.table.usable(edited.take(np.flatnonzero(~self._is_omitted)))

    def _is_modelled(self, column: Column) -> bool:
        return any(each.name == column.name for each in self.table.data.modelled())

    def apply(self, edits: list[Edit]) -> None:
        """Rows are chosen before any of these edits is made."""
        choices = [self._choose(edit) for edit in edits]
        self._refuse_repeats(edits, [named for named, _ in choices])
        for edit, (named, is_met) in zip(edits, choices, strict=True):
            positions = named[is_met]
            if edit.omits:
                self._is_omitted[positions] = True
                old = self._current(self.table.data.response).take(positions)
                self.changes.append(Change(edit, positions, old, None))
            else:
                column = self._column_for(edit)
                self.put(edit, positions, self._revised(edit, column.take(named)).take(is_met))

    def put(self, edit: Edit | None, positions: Ints, cells: Column) -> None:
        """Write cells into the column of their name. They may have levels that it lacks."""
        old = self._current(self.table.column(cells.name, "--column"))
        cells = cells.with_levels_of(old)
        values = old.recode(cells.levels).values.copy()
        values[positions] = cells.values
        self._edited[cells.name] = replace(cells, values=values)
        if self._is_modelled(cells):
            self.changes.append(Change(edit, positions, old.take(positions), cells))

    def _current(self, column: Column) -> Column:
        return self._edited.get(column.name, column)

    def _choose(self, edit: Edit) -> tuple[Ints, Ints]:
        """The rows that an edit names, or else all, and which of those meet its conditions."""
        found = [position for name in edit.rows for position in self.finder.find_all(name)]
        named = np.array(found) if edit.rows else np.arange(len(self.table.data))
        is_met = np.ones(len(named), dtype=bool)
        for text in edit.where:
            condition = Condition.parse(text, self.table)
            column = self._current(self.table.column(condition.column, "--where"))
            is_met &= condition.met_by(column, self.table)[named]
        if not is_met.any():
            among = " among those of --row" if edit.rows else ""
            conditions = " and ".join(map(repr, edit.where))
            raise InputError(f"No row{among} meets {conditions}. Check --where against the table.")
        return named, np.flatnonzero(is_met)

    def _refuse_repeats(self, edits: list[Edit], choices: list[Ints]) -> None:
        """A named row may have each action once in each column, or else be omitted."""
        done: dict[int, set[str]] = {}
        for edit, named in zip(edits, choices, strict=True):
            deeds = {f"{action} {edit.column}" for action, _ in edit.actions} or {"omit"}
            for position in named.tolist() if edit.is_by_name else ():
                earlier = done.setdefault(position, set())
                if earlier & deeds or (earlier and "omit" in earlier | deeds):
                    row = self.table.data.rows[position]
                    raise InputError(f"Row {row} is named twice. Change each row once.")
                earlier |= deeds

    def _column_for(self, edit: Edit) -> Column:
        """The column that an edit revises, as earlier edits have left it."""
        if edit.column is None:
            return self._current(self.table.data.response)
        column = self.table.column(edit.column, "--column")
        if not self._is_modelled(column):
            raise InputError(
                f"The tree does not use {column.name!r}, so editing it would change nothing. Give "
                "--column a predictor, the weight or the exposure."
            )
        return self._current(column)

    def _revised(self, edit: Edit, cells: Column) -> Column:
        """The cells after each of the edit's actions. Only `set` fills a gap."""
        for action, given in edit.actions:
            if len(given) not in (1, len(cells.values)):
                raise InputError(
                    f"There are {len(given)} values for --{action} and {len(cells.values)} for "
                    "--row. Give one value, or one for each row."
                )
            amounts = self._amounts(cells, action, given)
            with np.errstate(over="ignore"):
                values = ARITHMETIC[action](
                    cells.values, np.resize(amounts.values, len(cells.values))
                )
            if np.isinf(values).any():
                raise InputError(f"--{action} makes {cells.name!r} too large to hold.")
            cells = replace(amounts, values=values)
        return cells

    def _amounts(self, column: Column, action: str, given: tuple[Amount, ...]) -> Column:
        """What a user gave for an action, as cells like the column's."""
        is_response = column.name == self.table.data.response.name
        if action not in ACTIONS_FOR[column.kind]:
            raise InputError(
                f"--{action} needs a numeric {'response' if is_response else 'column'}, and "
                f"{column.name!r} is not one. Use --set to give rows another value."
            )
        may_be_gap = action == "set" and not is_response
        if column.kind == "numeric" or action == "add":
            unit = DAY if column.kind == "date" else 1
            numbers = [
                np.nan if may_be_gap and _is_gap(each) else as_number(str(each), action)
                for each in given
            ]
            return replace(column, values=unit * np.array(numbers))
        cells = self.table.values(list(given), like=column)
        if not may_be_gap and np.isnan(cells.values).any():
            raise InputError(f"--{action} needs a value of {column.name!r}, and not a gap.")
        for level in set(cells.levels) - set(column.levels) if is_response else ():
            raise InputError(
                f"--set must be a class of {column.name!r}, not {level!r}. "
                f"{suggest(level, column.levels)}"
            )
        return cells


def _is_gap(given: Amount | None) -> bool:
    return given.strip() in ("", "NA") if isinstance(given, str) else bool(pd.isna(given))

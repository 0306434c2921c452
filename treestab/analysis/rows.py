"""Finding the rows that a user means."""

from collections import defaultdict
from functools import cached_property
from numbers import Integral

import numpy as np

from treestab.data.dataset import Dataset
from treestab.errors import InputError, suggest
from treestab.options.perturb import Row

NUMBER_PREFIX, LABEL_PREFIX = "row:", "id:"
MOST_SUGGESTIONS = 2000  # labels searched for a near miss


class RowFinder:
    """Finds rows in a whole table, so that one that was set aside is found too."""

    def __init__(self, table: Dataset, has_id: bool) -> None:
        self._table, self._has_id = table, has_id

    def find_all(self, name: Row) -> list[int]:
        """Text may list several rows with commas between them, unless it is one row's label."""
        parts = name.split(",") if isinstance(name, str) else []
        if len(parts) > 1 and (_lists_numbers(parts) or not self._by_prefixed_label(str(name))):
            return [self.find(part) for part in parts]
        return [self.find(name)]

    def find(self, name: Row) -> int:
        """The position of a row. An int is a row number; text is a number or a label."""
        if isinstance(name, Integral) and not isinstance(name, bool):
            return self.by_number(int(name))
        text = str(name).strip()
        number = _number(text.removeprefix(NUMBER_PREFIX))
        if number is None:
            return self._only(self._by_prefixed_label(text), text)
        if text.startswith(NUMBER_PREFIX) or not (self._has_id and text in self._labelled):
            return self.by_number(number)
        position = self.by_label(text)
        if _is_ambiguous(self._table, number, position):
            raise InputError(
                f"--row {text} could be row {number}, or row {self._table.numbered(position)}, "
                f"whose id is {text}. Write --row {NUMBER_PREFIX}{number} or "
                f"--row {LABEL_PREFIX}{text}."
            )
        return position

    def by_label(self, label: str) -> int:
        return self._only(self._labelled.get(label, []), label)

    def by_number(self, number: int) -> int:
        """A number that the table lacks may be that of a total, which is never read as a row."""
        rows = self._table.rows
        position = int(np.searchsorted(rows, number))
        if position < len(rows) and rows[position] == number:
            return position
        refuse_if_set_aside(self._table, number)
        raise InputError(
            f"There is no row {number}. Rows count from 1 to {rows[-1]}, without the header."
        )

    @cached_property
    def _labelled(self) -> dict[str, list[int]]:
        """The positions of the rows that have each label."""
        positions = defaultdict(list)
        if labels := self._table.labels:
            filled = np.flatnonzero(~np.isnan(labels.values))
            codes = labels.values[filled].astype(np.intp)
            for position, code in zip(filled.tolist(), codes.tolist(), strict=True):
                positions[labels.levels[code]].append(position)
        return dict(positions)

    def _by_prefixed_label(self, text: str) -> list[int]:
        text = text.strip()
        return self._labelled.get(text) or self._labelled.get(text.removeprefix(LABEL_PREFIX), [])

    def _only(self, positions: list[int], label: str) -> int:
        """The one row that has a label; none, or several, is an error."""
        if len(positions) == 1:
            return positions[0]
        if positions:
            raise InputError(f"{len(positions)} rows are labelled {label!r}. Give a row number.")
        if (labels := self._table.labels) is None:
            raise InputError(f"{label!r} is not a row number. To name rows by label, give --id.")
        hint = suggest(label, labels.levels[:MOST_SUGGESTIONS])
        raise InputError(f"No row has {label!r} in {labels.name!r}. {hint}")


def find_row(data: Dataset, name: Row, has_id: bool) -> int:
    """The position of a row among those that the tree is fitted to."""
    table = whole_of(data)
    position = RowFinder(table, has_id).find(name)
    refuse_if_set_aside(data, int(table.rows[position]), table.label(position))
    return int(np.searchsorted(data.rows, table.rows[position]))


def refuse_if_set_aside(data: Dataset, number: int, label: str | None = None) -> None:
    """Say why the row with this number is in no fit, if it is in none."""
    for reason, rows in data.origin.rows_set_aside.items():
        if number in rows:
            raise InputError(
                f"Row {number}{f' ({label!r})' if label else ''} is set aside ({reason}), so the "
                "tree does not depend on it. Choose another row."
            )


def name_for_replay(data: Dataset, position: int, has_id: bool) -> int | str:
    """What `--row` needs in order to find this row again: its id, or else its number."""
    row = int(data.rows[position])
    if not (has_id and (label := data.label(position))):
        return row
    number = _number(label)
    is_plain = (
        number == row or number not in whole_of(data).rows
        if number is not None
        else not (_lists_numbers(label.split(",")) or label.startswith(LABEL_PREFIX))
    )
    return label if is_plain else LABEL_PREFIX + label


def whole_of(data: Dataset) -> Dataset:
    return data.whole.data if data.whole else data


def _is_ambiguous(table: Dataset, number: int, position: int) -> bool:
    return bool(table.rows[position] != number and number in table.rows)


def _lists_numbers(parts: list[str]) -> bool:
    return all(_number(part.strip().removeprefix(NUMBER_PREFIX)) is not None for part in parts)


def _number(text: str) -> int | None:
    is_whole = text.isascii() and text.removeprefix("-").isdigit() and len(text) < 19
    return int(text) if is_whole else None

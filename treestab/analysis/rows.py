"""Finding the row that a user means."""

from numbers import Integral

import numpy as np

from treestab.data.dataset import Dataset
from treestab.errors import InputError, suggest

RowName = int | str
NUMBER_PREFIX, LABEL_PREFIX = "row:", "id:"


def find_row(data: Dataset, name: RowName, has_id: bool) -> int:
    """The position of a row. An int is a row number; text is a number or a label."""
    if isinstance(name, Integral) and not isinstance(name, bool):
        return _by_number(data, int(name))
    text = str(name).strip()
    if (
        text.startswith(NUMBER_PREFIX)
        and (number := _number(text[len(NUMBER_PREFIX) :])) is not None
    ):
        return _by_number(data, number)
    number = _number(text)
    labelled = _labelled(data, text) if has_id or number is None else []
    if not labelled and text.startswith(LABEL_PREFIX):
        labelled = _labelled(data, text[len(LABEL_PREFIX) :])
    if len(labelled) > 1:
        raise InputError(f"{len(labelled)} rows are labelled {text!r}. Give --row a row number.")
    if labelled and number is not None and is_ambiguous(data, number, labelled[0]):
        raise InputError(
            f"--row {text} could be row {number}, or row {data.rows[labelled[0]]}, whose id is "
            f"{text}. Write --row {NUMBER_PREFIX}{number} or --row {LABEL_PREFIX}{text}."
        )
    if labelled:
        return labelled[0]
    if number is not None:
        return _by_number(data, number)
    if data.labels is None:
        raise InputError(f"--row {text!r} is not a row number. To name rows by label, give --id.")
    hint = suggest(text, data.labels.levels[:2000])
    raise InputError(f"No usable row has {text!r} in {data.labels.name!r}. {hint}")


def is_ambiguous(data: Dataset, number: int, position: int) -> bool:
    return bool(data.rows[position] != number and number in data.rows)


def name_for_replay(data: Dataset, position: int, has_id: bool) -> str:
    """What `--row` needs in order to find this row again."""
    number = str(data.rows[position])
    clashes = has_id and _labelled(data, number) not in ([], [position])
    return NUMBER_PREFIX + number if clashes else number


def _number(text: str) -> int | None:
    return (
        int(text)
        if text.isascii() and text.removeprefix("-").isdigit() and len(text) < 19
        else None
    )


def _labelled(data: Dataset, label: str) -> list[int]:
    if data.labels is None or label not in data.labels.levels:
        return []
    return list(np.flatnonzero(data.labels.values == data.labels.levels.index(label)).tolist())


def _by_number(data: Dataset, number: int) -> int:
    if len(found := np.flatnonzero(data.rows == number)):
        return int(found[0])
    set_aside = data.origin.rows_set_aside
    for reason, rows in set_aside.items():
        if number in rows:
            raise InputError(
                f"Row {number} is set aside ({reason}), so the tree does not depend on it. "
                "Choose another row."
            )
    last = max(int(rows.max()) for rows in (data.rows, *set_aside.values()) if len(rows))
    raise InputError(f"There is no row {number}. Rows count from 1 to {last}, without the header.")

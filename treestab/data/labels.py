"""Columns that name rows and must not become predictors."""

import re

import numpy as np
import pandas as pd

from treestab.data.levels import as_text
from treestab.data.table import Cells, Table, blank, length
from treestab.data.text import Text, quote

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=ID)(?=[a-z])|[\W_]+")
_THING = "(?:policy|pol|claim|contract|customer|client|member|account|case|record|row|serial|user)"
_ID_HEADER = re.compile(
    rf"(?:.* )?(?:id|uuid|guid|identifier)|id .*|{_THING} ?(?:id|no|nr|num|number|key|ref)"
    r"|row ?names?|unnamed \d+"
)
_COUNTER_HEADERS = ("index", "row", "obs", "no", "nr")  # these may also name a measurement
_MANY_LEVELS = 20


def is_identifier(table: Table, name: str) -> bool:
    """Whether the values are all different, under a blank header or one such as `policy_id`."""
    words = _WORD_BREAK.sub(" ", name).strip().lower()
    cells = table.columns[name]
    if words in _COUNTER_HEADERS and not isinstance(cells, Text):
        return bool((np.diff(cells.values) == 1).all())
    if name not in table.unnamed and not _ID_HEADER.fullmatch(words):
        return False
    return _all_different(cells)


def is_label_text(text: Text) -> bool:
    """Whether the levels are too many to be categories."""
    levels = len(text.levels)
    return _all_different(text) or (levels >= _MANY_LEVELS and 2 * levels > len(text.codes))


def check_ids(table: Table, name: str) -> None:
    """Raise an error unless the `--id` column gives each row a name of its own."""
    cells = table.columns[name]
    table.refuse(name, blank(cells), "the id is empty. Fill it in, or choose another --id.")
    if not _all_different(cells):
        text = as_text(cells)
        first = text.first_of(text.counts > 1)
        second = int(np.flatnonzero(text.codes == text.codes[first])[1])
        raise table.error(
            name,
            second,
            f"the id {quote(text.cell(first))} is a duplicate of {table.place(first)}. "
            "--id needs a column whose values are all different.",
        )


def _all_different(cells: Cells) -> bool:
    distinct = len(cells.levels) if isinstance(cells, Text) else pd.Series(cells.values).nunique()
    # A flag that is set on one or two rows is no label.
    filled = length(cells) - int(blank(cells).sum())
    return distinct == filled and 2 * filled > length(cells)

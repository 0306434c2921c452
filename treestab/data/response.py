"""The response, and the rows that can be fitted."""

from collections.abc import Mapping

import numpy as np

from treestab.arrays import Bools
from treestab.data.convert import Converter
from treestab.data.dataset import Column
from treestab.data.infer import content_of
from treestab.data.labels import is_identifier, is_label_text
from treestab.data.levels import as_text, categories
from treestab.data.needs import Needs
from treestab.data.roles import Roles
from treestab.data.table import Table
from treestab.data.text import Text, quote
from treestab.errors import InputError

_IF_CLASSES = " If the response is classes, use --loss gini."


def read_response(converter: Converter, roles: Roles, needs: Needs) -> Column:
    """Numbers, or classes under the gini loss. With no loss given, the column decides."""
    table, name = converter.table, roles.target
    cells = table.columns[name]
    loss = needs.loss
    if needs.response == "classes" or (
        needs.response is None and (name in roles.categorical or name in roles.ordered)
    ):
        return read_classes(converter, name)
    content = content_of(cells, converter.reading.date_format)
    if content == "date":
        raise _unfit(table, name, "holds dates")
    if converter.reading.target is None and is_identifier(table, name):
        raise _unfit(table, name, "names the rows")
    if isinstance(cells, Text) and not cells.filled.any():
        content = "numeric"
    is_padded = isinstance(cells, Text) and cells.is_mostly(cells.numeric)
    if content in ("numeric", "codes") or (is_padded and loss):
        return converter.numbers(name, _IF_CLASSES)
    text = as_text(cells)
    if content == "text" and is_label_text(text):
        raise _unfit(table, name, f"is text that names the rows, such as {quote(text.levels[0])}")
    if loss:
        example = f", such as {quote(text.levels[0])}" if text.levels else ""
        raise _unfit(
            table, name, f"is text{example}, and the {loss} loss needs numbers", _IF_CLASSES
        )
    return categories(name, cells)


def read_classes(converter: Converter, name: str) -> Column:
    cells = converter.table.columns[name]
    all_numbers = isinstance(cells, Column) or (cells.numeric == cells.filled).all()
    if all_numbers and content_of(cells, None) == "numeric":
        return categories(name, converter.numbers(name))  # so that NA is missing, not a class
    return categories(name, cells)


def unusable_rows(
    table: Table, response: Column, weight: Column | None, exposure: Column | None
) -> Mapping[str, Bools]:
    """The rows to set aside, each under one reason. A row that must be wrong is an error."""
    usable = ~np.isnan(response.values)
    reasons = {"no response": ~usable}
    if weight is not None:
        table.refuse(weight.name, weight.values < 0, "the weight is negative. Correct it.")
        unknown = np.isnan(weight.values) & usable
        table.refuse(
            weight.name, unknown, "the weight is missing. Give it one, or 0 to leave it out."
        )
        reasons["weight 0"] = usable & (weight.values == 0)
        usable = usable & ~reasons["weight 0"]
    if exposure is not None:
        table.refuse(exposure.name, exposure.values < 0, "the exposure is negative. Correct it.")
        reasons["no exposure"] = usable & ~(exposure.values > 0)
        table.refuse(
            exposure.name,
            reasons["no exposure"] & (response.values != 0),
            "the exposure is zero or missing, but the response is not zero. Correct one of them.",
        )
        usable = usable & ~reasons["no exposure"]
    reasons = {reason: rows for reason, rows in reasons.items() if rows.any()}
    if not usable.any():
        raise InputError(
            f"No row can be used for the response {quote(response.name)}: each has "
            f"{' or '.join(reasons)}. Check the data, or name another response with --target."
        )
    return reasons


def _unfit(table: Table, name: str, problem: str, other_mend: str = "") -> InputError:
    if len(table.columns) == 1 and table.separator:
        other_mend += " Only one column was found; if there are more, pass --separator."
    return InputError(
        f"The response {quote(name)} {problem}. Name a numeric column with --target.{other_mend}"
    )

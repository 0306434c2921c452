"""Sort the remaining columns into predictors, labels and columns set aside."""

from dataclasses import dataclass, field, replace

from treestab.data.convert import Converter
from treestab.data.dataset import Column
from treestab.data.infer import content_of, predictor
from treestab.data.labels import is_identifier, is_label_text
from treestab.data.levels import as_text, categories, respell
from treestab.data.numbers import MISSING
from treestab.data.roles import Roles
from treestab.data.table import is_empty
from treestab.data.text import Text


@dataclass(frozen=True)
class Selection:
    predictors: list[Column] = field(default_factory=list)
    set_aside: dict[str, str] = field(default_factory=dict)  # name -> reason

    @property
    def first_label(self) -> str | None:
        return next((name for name, reason in self.set_aside.items() if reason == "label"), None)


def select_predictors(converter: Converter, roles: Roles) -> Selection:
    """The predictors in file order. A column that is set aside raises no error."""
    selection = Selection()
    taken = (roles.target, roles.weight, roles.exposure, roles.id)
    for name in converter.table.columns:
        if name not in taken:
            outcome = _predictor_or_reason(converter, roles, name)
            if isinstance(outcome, Column):
                selection.predictors.append(outcome)
            else:
                selection.set_aside[name] = outcome
    return selection


def column_like(converter: Converter, name: str, like: Column) -> Column:
    """Column `name` with the name and type of `like`. New categories keep levels of their own."""
    if like.kind == "numeric":
        column = converter.numbers(name)
    elif like.kind == "date":
        column = converter.dates(name)
    elif like.kind == "ordered":
        column = converter.ordered(name, like.levels)
    else:
        column = categories(name, respell(as_text(converter.table.columns[name]), like.levels))
    return replace(column, name=like.name)


def _predictor_or_reason(converter: Converter, roles: Roles, name: str) -> Column | str:
    table = converter.table
    cells = table.columns[name]
    if name in roles.ignore:
        return "ignored"
    if is_empty(cells):
        return "empty"
    unlisted = bool(roles.features) and name not in roles.features
    if name in roles.ordered and not unlisted:
        return converter.ordered(name, roles.ordered[name])
    if name in roles.categorical and not unlisted:
        return categories(name, cells)
    if isinstance(cells, Text) and len(cells.levels) <= len(MISSING) and not cells.filled.any():
        return "empty"
    if name not in roles.features and is_identifier(table, name):
        return "label"
    content = content_of(cells, converter.reading.date_format)
    if name not in roles.features and content == "text" and is_label_text(as_text(cells)):
        return "label"
    return "not in --features" if unlisted else predictor(converter, name, content)

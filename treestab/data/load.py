"""Turn a file or a DataFrame into a Dataset."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import pandas as pd

from treestab.data.assemble import Assembler
from treestab.data.convert import Converter
from treestab.data.dataset import Column, Dataset, Records
from treestab.data.labels import check_ids
from treestab.data.levels import as_text, respell
from treestab.data.names import find_name, loose
from treestab.data.needs import ANYTHING, Needs
from treestab.data.predictors import Selection, select_predictors
from treestab.data.response import read_classes, read_response
from treestab.data.roles import assign_roles
from treestab.data.sources import Source, open_source, source_name
from treestab.errors import InputError
from treestab.options.reading import Reading

__all__ = ["Source", "load", "load_pair", "load_records"]


def load(
    source: Source, reading: Reading, needs: Needs = ANYTHING, group: str | None = None
) -> Dataset:
    """Read the rows that a tree can be fitted to.

    Under the gini loss the response is classes, and under any other it is numbers. With no loss,
    a text response is classes.
    """
    with _open(source, reading) as file:
        converter = file.converter
        roles = assign_roles(converter.table, reading)
        if roles.id:
            check_ids(converter.table, roles.id)
        response = read_response(converter, roles, needs)
        weight = converter.numbers(roles.weight) if roles.weight else None
        exposure = converter.numbers(roles.exposure) if roles.exposure else None
        selection = select_predictors(converter, roles)
        records = file.records(selection, file.labels(roles.id or selection.first_label))
        groups = file.labels(group and find_name(group, converter.table.columns, "--group"))
        return file.dataset(records, response, weight, exposure, groups)


def load_records(source: Source, like: Dataset, reading: Reading) -> Records:
    """Read every record of a second table with the types and levels of `like`.

    The response is not needed. A category that `like` never saw gets the code -1.
    """
    with _open(source, reading, like) as file:
        predictors = [file.column_like(known).recode(known.levels) for known in like.predictors]
        return file.records(Selection(predictors), file.labels_like(like))


def load_pair(
    old: Source, new: Source, reading: Reading, needs: Needs = ANYTHING
) -> tuple[Dataset, Dataset]:
    """Read two versions of a table, to the same columns, types and levels."""
    first = load(old, reading, needs)
    second = _load_like(new, first, reading, needs)
    return _with_levels_of_both(first, second, first), _with_levels_of_both(first, second, second)


def _load_like(source: Source, like: Dataset, reading: Reading, needs: Needs) -> Dataset:
    with _open(source, reading, like) as file:
        converter = file.converter
        if reading.id:
            check_ids(converter.table, find_name(reading.id, converter.table.columns, "--id"))
        if like.response.kind == "categorical":
            classes = read_classes(converter, file.find(like.response))
            text = respell(as_text(classes), like.response.levels)
            response = text.as_categories(like.response.name)
        else:
            response = file.column_like(like.response)
        weight = file.column_like(like.weight) if like.weight else None
        exposure = file.column_like(like.exposure) if like.exposure else None
        selection = Selection([*map(file.column_like, like.predictors)], file.unused_columns(like))
        records = file.records(selection, file.labels_like(like))
        return file.dataset(records, response, weight, exposure)


def _with_levels_of_both(first: Dataset, second: Dataset, data: Dataset) -> Dataset:
    def shared(column: Column, one: Column, other: Column) -> Column:
        if column.kind != "categorical":
            return column
        return column.recode(tuple(sorted({*one.levels, *other.levels})))

    labels = data.labels
    if labels is not None and first.labels is not None and second.labels is not None:
        labels = labels.recode(tuple(dict.fromkeys(first.labels.levels + second.labels.levels)))
    return replace(
        data,
        predictors=tuple(map(shared, data.predictors, first.predictors, second.predictors)),
        response=shared(data.response, first.response, second.response),
        labels=labels,
    )


@contextmanager
def _open(source: Source, reading: Reading, like: Dataset | None = None) -> Iterator[Assembler]:
    """Open a source, and put its name in front of any error about it."""
    name = source_name(source)
    as_written = {loose(column) for column in _columns_of_codes(reading, like)}
    # 1.234 may have to follow the first file's decimal commas.
    all_as_written = like is not None and like.origin.decimal == ","
    try:
        opened = open_source(
            source, reading, lambda column: all_as_written or loose(column) in as_written
        )
        yield Assembler(
            name, opened, Converter(opened.table, reading, like.origin if like else None)
        )
    except InputError as error:
        if isinstance(source, pd.DataFrame):
            raise
        raise InputError(f"{'Standard input' if name == '-' else name}: {error}") from error


def _columns_of_codes(reading: Reading, like: Dataset | None) -> Iterable[str]:
    """The columns in which 1.1 and 1.10 may differ."""
    if reading.id:
        yield reading.id
    for option in reading.categorical:
        yield from (option, *option.split(","))
    yield from reading.orders
    if like is not None:
        yield from (column.name for column in like.predictors if column.levels)

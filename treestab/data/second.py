"""Read a second table with the columns, types and levels of a first."""

from dataclasses import replace

import numpy as np

from treestab.data import roles
from treestab.data.dataset import ANYTHING, Column, Dataset, Needs, Records
from treestab.data.layout import with_skipped_rows
from treestab.data.load import Source, opened
from treestab.data.spelling import quote
from treestab.data.table import find_name, matching_names
from treestab.data.types import Columns
from treestab.errors import InputError
from treestab.options.reading import Reading


def load_records(
    source: Source, like: Dataset, reading: Reading, needs: Needs = ANYTHING, aligned: bool = False
) -> Records:
    """Read every row with the types and levels of `like`, which needs no rows.

    The response is not needed. A category that `like` never saw gets the code -1. If `aligned`,
    blank rows and totals among the data stay, as rows with no values.
    """
    with opened(source, reading, needs, like) as columns:
        if aligned:
            columns = replace(columns, table=with_skipped_rows(columns.table))
        predictors = [columns.like(_find(columns, k), k).recode(k.levels) for k in like.predictors]
        return columns.records(predictors, _labels(columns, like), {})


def load_like(source: Source, like: Dataset, reading: Reading, needs: Needs = ANYTHING) -> Dataset:
    """Read the rows that can be fitted, with the columns and types of `like`."""
    with opened(source, reading, needs, like) as columns:
        return _read_like(columns, like)


def load_columns(source: Source, like: Dataset, reading: Reading) -> Columns:
    """Open a table of corrections to `like`, whose columns the caller picks. Every row is kept."""
    reading = replace(reading, no_header=False, keep_rows=True, drop_total=False, sheet=None)
    with opened(source, replace(reading, separator=None), ANYTHING, like) as columns:
        return columns


def load_pair(
    old: Source, new: Source, reading: Reading, needs: Needs = ANYTHING
) -> tuple[Dataset, Dataset]:
    """Read two versions of a table, to the same columns, types and levels.

    It is an error if the new one, read alone, would have other predictors or another response.
    """
    with opened(old, reading, needs) as columns:
        first = _read_alone(columns)
    with opened(new, reading, needs, first) as columns:
        only_old = [n for n in first.origin.columns if not matching_names(n, columns.names)]
        for name in roles.split_names(reading.ignore, columns.names + only_old):
            find_name(name, columns.names + only_old, "--ignore")
        second, alone = _read_like(columns, first), _read_alone(columns)
        _check_same_reading(first, second, alone)
    spelt = {_find(columns, column): column.name for column in first.modelled()}
    order, set_aside = tuple(spelt.get(n, n) for n in columns.names), alone.origin.columns_set_aside
    origin = replace(second.origin, columns=order, columns_set_aside=set_aside)
    return with_shared_levels(first, replace(second, origin=origin))


def _read_like(columns: Columns, like: Dataset) -> Dataset:
    """Categories keep levels of their own, spelt like the known ones."""
    ids = columns.ids()
    used = {ids.name} if ids else set()

    def read(known: Column) -> Column:
        used.add(name := _find(columns, known))
        if known is like.response and known.kind == "categorical":
            return replace(columns.classes(name, known.levels), name=known.name)
        return columns.like(name, known)

    response = read(like.response)
    weight, exposure = like.weight and read(like.weight), like.exposure and read(like.exposure)
    predictors = list(map(read, like.predictors))
    set_aside = {name: "not in the first table" for name in columns.names if name not in used}
    for known, reason in like.origin.columns_set_aside.items():
        set_aside |= dict.fromkeys(matching_names(known, set_aside), reason)
    records = columns.records(predictors, ids or _labels(columns, like), set_aside)
    return roles.usable_rows(Dataset.of(records, response, weight, exposure), columns)


def _read_alone(columns: Columns) -> Dataset:
    """One table of a pair, by its own types. `--ignore` may name a column of the other."""
    given = roles.split_names(columns.reading.ignore, columns.names)
    ignore = tuple(name for name in given if matching_names(name, columns.names))
    reading, hints = replace(columns.reading, ignore=ignore), replace(columns.first, first_years={})
    return roles.read_dataset(replace(columns, reading=reading, first=hints))


def with_shared_levels(first: Dataset, second: Dataset) -> tuple[Dataset, Dataset]:
    def shared(data: Dataset, other: Dataset) -> Dataset:
        labels = data.labels
        if labels and first.labels and second.labels:
            labels = labels.recode(tuple(dict.fromkeys(first.labels.levels + second.labels.levels)))
        return replace(data.with_levels_of(other), labels=labels, whole=None)

    return shared(first, second), shared(second, first)


def _check_same_reading(first: Dataset, second: Dataset, alone: Dataset) -> None:
    """Refuse a table that gives another tree when read `alone` than when read like the `first`."""
    if not matching_names(first.response.name, [alone.response.name]):
        raise InputError(
            f"Its last column, {quote(alone.response.name)}, would be its response, but the first "
            f"table's is {quote(first.response.name)}. Name the response with --target."
        )
    own = {column.name: column for column in (*alone.predictors, alone.response)}
    for column in (*second.predictors, second.response):
        name = matching_names(column.name, alone.origin.columns)[0]
        other = own.pop(name, None)
        if not (_splits_alike(column, other) if other else np.isnan(column.values).all()):
            here = other.kind if other else f"set aside ({alone.origin.columns_set_aside[name]})"
            there: str = "written otherwise" if here == column.kind else column.kind
            raise InputError(
                f"Read alone, {quote(name)} is {here} here, but it is {there} in the first table. "
                "Write it alike in both, or settle it with --categorical, --features or --ignore."
            )
    for name in own:
        known = matching_names(name, first.origin.columns_set_aside)
        there = f"sets aside ({first.origin.columns_set_aside[known[0]]})" if known else "lacks"
        raise InputError(
            f"{quote(name)} would be a predictor here, which the first table {there}. "
            f"Leave it out with --ignore {quote(name)}, or make it a predictor in both."
        )


def _splits_alike(one: Column, other: Column) -> bool:
    if one.kind != other.kind or one.kind == "categorical":
        return one.kind == other.kind and len(one.levels) == len(other.levels)
    if np.array_equal(one.values, other.values, equal_nan=True):
        return True
    return np.array_equal(one.values.argsort(kind="stable"), other.values.argsort(kind="stable"))


def _find(columns: Columns, known: Column) -> str:
    if not matching_names(known.name, columns.names):
        raise InputError(
            f"There is no column {quote(known.name)}, which the first table has. "
            "Add it, rename the one that holds it, or fit again with --ignore."
        )
    return columns.find(known.name, "the first table")


def _labels(columns: Columns, like: Dataset) -> Column | None:
    wanted = columns.reading.id or (like.labels.name if like.labels else "")
    found = matching_names(wanted, columns.names)
    return columns.labels(found[0], as_written=bool(columns.reading.id)) if found else None

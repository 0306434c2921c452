"""Read a second table with the columns, types and levels of a first."""

from dataclasses import replace

import numpy as np

from treestab.data import roles
from treestab.data.dataset import Column, Dataset, Records
from treestab.data.table import blank, matching_names, quote
from treestab.data.types import Columns
from treestab.errors import InputError


def read_records(columns: Columns, like: Dataset) -> Records:
    predictors = [columns.like(_find(columns, k), k).recode(k.levels) for k in like.predictors]
    return roles.records(columns, predictors, _labels(columns, like), {})


def read_dataset(columns: Columns, like: Dataset) -> Dataset:
    """Categories keep the levels of their own, spelt like the known ones."""
    joined, used = columns.table.joined, set()

    def find(known: Column, role: str = "") -> str:
        used.add(name := joined.get(role) or _find(columns, known))
        return name

    roles.read_ids(columns)
    target = find(like.response, "target")
    if like.response.kind == "categorical":
        response = roles.read_classes(columns, target, like.response.levels)
    else:
        response = columns.numbers(target)
    weight = like.weight and columns.like(find(like.weight, "weight"), like.weight)
    exposure = like.exposure and columns.like(find(like.exposure, "exposure"), like.exposure)
    predictors = [columns.like(find(known), known) for known in like.predictors]
    used.update(matching_names(columns.reading.id or "", columns.names))
    set_aside = {name: "not in the first table" for name in columns.names if name not in used}
    for known, reason in like.origin.columns_set_aside.items():
        set_aside |= dict.fromkeys(matching_names(known, set_aside), reason)
    records = roles.records(columns, predictors, _labels(columns, like), set_aside)
    response = replace(response, name=like.response.name)
    return roles.dataset(columns, records, response, weight, exposure)


def check_same_reading(alone: Dataset, as_first: Dataset, first: Dataset) -> None:
    """Refuse a table that gives another tree when read alone than when read as `first`."""
    if not matching_names(first.response.name, [alone.response.name]):
        raise InputError(
            f"Its last column, {quote(alone.response.name)}, would be its response, but the first "
            f"table's is {quote(first.response.name)}. Name the response with --target."
        )
    own = {column.name: column for column in (*alone.predictors, alone.response)}
    for column in (*as_first.predictors, as_first.response):
        name = matching_names(column.name, alone.origin.columns)[0]
        if (other := own.pop(name, None)) is None and blank(column).all():
            continue  # an empty column never splits
        if other is None or not _splits_alike(column, other):
            kind = (
                other.kind if other else f"set aside ({alone.origin.columns_set_aside.get(name)})"
            )
            how = "spelt otherwise" if kind == column.kind else column.kind
            raise InputError(
                f"Read alone, {quote(name)} is {kind} here, but it is {how} in the first table. "
                "Write it alike in both, or settle it with --categorical, --features or --ignore."
            )
    for name in own:
        known = matching_names(name, first.origin.columns_set_aside)
        there = f"sets aside ({first.origin.columns_set_aside[known[0]]})" if known else "lacks"
        raise InputError(
            f"{quote(name)} would be a predictor here, which the first table {there}. "
            f"Leave it out with --ignore {quote(name)}, or make it a predictor in both."
        )


def with_shared_levels(first: Dataset, second: Dataset) -> tuple[Dataset, Dataset]:
    def shared(data: Dataset, other: Dataset) -> Dataset:
        labels = data.labels
        if labels and first.labels and second.labels:
            labels = labels.recode(tuple(dict.fromkeys(first.labels.levels + second.labels.levels)))
        predictors = tuple(map(roles.with_levels_of, data.predictors, other.predictors))
        response = roles.with_levels_of(data.response, other.response)
        return replace(data, predictors=predictors, response=response, labels=labels, whole=None)

    return shared(first, second), shared(second, first)


def _splits_alike(one: Column, other: Column) -> bool:
    if one.kind != other.kind or one.kind == "categorical":
        return one.kind == other.kind and len(one.levels) == len(other.levels)
    return np.array_equal(one.values, other.values, equal_nan=True) or np.array_equal(
        one.values.argsort(kind="stable"), other.values.argsort(kind="stable")
    )


def _find(columns: Columns, known: Column) -> str:
    if not matching_names(known.name, columns.names):
        raise InputError(
            f"There is no column {quote(known.name)}, which the first table has. "
            "Add it, rename the one that holds it, or fit again with --ignore."
        )
    return columns.find(known.name, "the tree")


def _labels(columns: Columns, like: Dataset) -> Column | None:
    wanted = columns.reading.id or (like.labels.name if like.labels else "")
    names = matching_names(wanted, columns.names)
    name = like.labels.name if like.labels and not columns.reading.id else ""
    return replace(columns.labels(names[0]), name=name or names[0]) if names else None

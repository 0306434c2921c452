"""Turn a file or a DataFrame into a Dataset."""

import os
import sys
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from treestab.data.dataset import Column, Dataset, Origin, Records
from treestab.errors import InputError, suggest
from treestab.options.reading import Reading

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame


def load(source: Source, reading: Reading, loss: str | None = None) -> Dataset:
    """Read the rows that a tree can be fitted to."""
    name, frame = _frame(source)
    roles = [reading.weight, reading.exposure, reading.id, *reading.ignore]
    for wanted in filter(None, [reading.target, *roles, *reading.features]):
        if wanted not in frame:
            raise InputError(f"No column {wanted!r}. {suggest(wanted, frame.columns)}")
    target = reading.target or [c for c in frame.columns if c not in roles][-1]
    classes = [*reading.categorical, reading.id, *([target] if loss == "gini" else [])]
    columns = {c: _column(c, frame[c], c in classes) for c in frame.columns}
    names = list(reading.features) or [c for c in columns if c not in (*roles, target)]
    labels = [c for c in names if len(columns[c].levels) == len(frame) and not reading.features]
    absent = np.isnan(columns[target].values)
    weightless = (columns[reading.weight].values == 0) if reading.weight else absent & False
    used = np.flatnonzero(~absent & ~weightless)
    aside = {"no response": absent, "weight 0": weightless & ~absent}
    kept = {c: column.take(used) for c, column in columns.items()}
    return Dataset(
        origin=Origin(
            name,
            "",
            {why: np.flatnonzero(rows) + 1 for why, rows in aside.items() if rows.any()},
            dict.fromkeys(labels, "label"),
        ),
        predictors=tuple(kept[c] for c in names if c not in labels),
        rows=used + 1,
        lines=None,
        labels=kept.get(reading.id or next(iter(labels), "")),
        response=kept[target],
        weight=kept.get(reading.weight or ""),
        exposure=kept.get(reading.exposure or ""),
    )


def load_records(source: Source, like: Dataset, reading: Reading) -> Records:
    """Read every record of a second table with the column types of `like`."""
    name, frame = _frame(source)
    predictors = tuple(
        _column(c.name, frame[c.name], bool(c.levels)).recode(c.levels) for c in like.predictors
    )
    return Records(Origin(name, ""), predictors, np.arange(len(frame)) + 1, None, None)


def load_pair(
    old: Source, new: Source, reading: Reading, loss: str | None = None
) -> tuple[Dataset, Dataset]:
    """Read two versions of a table with the same columns, types and levels."""
    first = load(old, reading, loss)
    return first, load(new, replace(reading, target=first.response.name), loss)


def _frame(source: Source) -> tuple[str, pd.DataFrame]:
    if isinstance(source, pd.DataFrame):
        return "DataFrame", source.rename(columns=str)
    try:
        return str(source), pd.read_csv(sys.stdin if source == "-" else source)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {source}: {error}") from error


def _column(name: str, cells: pd.Series, categorical: bool) -> Column:
    if pd.api.types.is_numeric_dtype(cells) and not categorical:
        return Column(name, "numeric", np.ascontiguousarray(cells, dtype=float))
    codes, levels = pd.factorize(cells.astype("str"), sort=True)
    return Column(name, "categorical", np.where(codes < 0, np.nan, codes), tuple(levels))

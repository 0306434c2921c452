"""Changes in the predictors: new gaps, new levels, and values far out of range.

The old table enters only as a `Profile` of each column, which a tree file can hold.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from treestab.analysis.result import Finding
from treestab.arrays import Bools, Floats, Ints
from treestab.data.dataset import Column

FAR = 3  # widths of the old range, beyond which a value is far out
WILD = 30  # widths beyond which a single value is enough to fail the gate
SHRUNK = 100  # in a positive column, a value this many times below the lowest is far out too
YEAR = 365.25 * 86400  # the least width of a range of dates, since time moves on
FALSE_ALARMS = 0.01  # the chance, shared among the predictors, that sampling alone fails the gate
ODDS_RATIO = 2  # a rise smaller than this is harmless, however many rows prove it

Kind = Literal["gaps", "levels", "range"]


@dataclass(frozen=True)
class Profile:
    """What a predictor held."""

    rows: int
    gaps: int
    range: tuple[float, float] | None = None  # of numbers or dates, if it had any
    levels: tuple[str, ...] = ()  # of a category
    lone_levels: int = 0  # levels with one row, which say how often to expect a new one

    @classmethod
    def of(cls, column: Column) -> Profile:
        """What a later table's column is held against."""
        rows, filled = len(column.values), column.values[~np.isnan(column.values)]
        gaps = rows - len(filled)
        if column.kind == "categorical":
            counts = np.bincount(filled.astype(np.intp), minlength=len(column.levels))
            levels = tuple(column.levels[code] for code in np.flatnonzero(counts))
            return cls(rows, gaps, levels=levels, lone_levels=int((counts == 1).sum()))
        if column.kind == "ordered" or not len(filled):
            return cls(rows, gaps)
        return cls(rows, gaps, range=(float(filled.min()), float(filled.max())))


@dataclass(frozen=True, eq=False)
class InputChange:
    """One kind of novelty in one predictor."""

    column: Column  # of the new table
    kind: Kind
    old: Profile
    positions: Ints  # of the new table's rows that show it
    examined: int  # how many of its rows were looked at
    is_alarming: bool  # more than sampling explains, so that it fails `--fail-on inputs`

    @property
    def values(self) -> Floats:
        return self.column.values[self.positions]

    @property
    def new_levels(self) -> list[str]:
        """The commonest first."""
        if self.kind != "levels":
            return []
        codes, counts = np.unique(self.values.astype(np.intp), return_counts=True)
        return [self.column.levels[code] for code in codes[np.argsort(-counts, kind="stable")]]

    @property
    def subject(self) -> str:
        """What a baseline knows it by."""
        return f"{self.column.name.casefold()}: {self.kind}"


def input_changes(
    profiles: Sequence[Profile], columns: Sequence[Column], examined: Ints
) -> tuple[InputChange, ...]:
    """What is new in the `examined` rows of each column, with what is alarming first."""
    chance = FALSE_ALARMS / max(len(columns), 1)
    changes = [
        change
        for old, column in zip(profiles, columns, strict=True)
        for change in _changes_in(column, old, examined, chance)
    ]
    return tuple(sorted(changes, key=lambda change: not change.is_alarming))


def input_findings(changes: Sequence[InputChange]) -> Iterator[Finding]:
    """The size of each is the share of the examined rows that show it."""
    for change in changes:
        if change.is_alarming:
            share = len(change.positions) / change.examined
            yield Finding("inputs", subject=change.subject, size=share)


def _changes_in(
    column: Column, old: Profile, examined: Ints, chance: float
) -> Iterator[InputChange]:
    """The new gaps, levels and far values among the `examined` rows of one column."""
    values = column.values[examined]

    def change(kind: Kind, is_novel: Bools, old_count: int, is_wild: bool = False) -> InputChange:
        has_risen = _has_risen(old_count, old.rows, int(is_novel.sum()), len(values), chance)
        return InputChange(column, kind, old, examined[is_novel], len(values), is_wild or has_risen)

    if (is_gap := np.isnan(values)).any():
        gaps = change("gaps", is_gap, old.gaps)
        if gaps.is_alarming or not old.gaps:
            yield gaps
    if column.kind == "categorical":
        known = set(old.levels)
        new_codes = [code for code, level in enumerate(column.levels) if level not in known]
        if (is_new := np.isin(values, new_codes)).any():
            # Each old row that was alone in its level would have been new to the others.
            yield change("levels", is_new, old.lone_levels)
    elif old.range:
        low, high = old.range
        width = max(high - low, YEAR) if column.kind == "date" else high - low or abs(low) or 1
        is_far = (values < low - FAR * width) | (values > high + FAR * width)
        if column.kind == "numeric" and low > 0:
            is_far |= (values > 0) & (values < low / SHRUNK)
        if is_far.any():
            is_wild = (values < low - WILD * width) | (values > high + WILD * width)
            yield change("range", is_far, 0, bool(is_wild.any()))


def _has_risen(old: int, old_rows: int, new: int, new_rows: int, chance: float) -> bool:
    """Whether `new` in `new_rows` is well above `old` in `old_rows`, by Fisher's exact test."""
    if new * (old_rows - old) <= ODDS_RATIO * old * (new_rows - new):
        return False
    log_factorial = np.append([0], np.cumsum(np.log(np.arange(1, old_rows + new_rows + 1))))

    def log_choose(n: int, k: Ints | int) -> Floats:
        return np.asarray(log_factorial[n] - log_factorial[k] - log_factorial[n - k])

    both = old + new
    as_many = np.arange(new, min(both, new_rows) + 1)
    log_ways = log_choose(new_rows, as_many) + log_choose(old_rows, both - as_many)
    return bool(np.exp(log_ways - log_choose(old_rows + new_rows, both)).sum() < chance)

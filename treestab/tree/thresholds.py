"""The threshold that parts two neighbouring values."""

from dataclasses import replace

import numpy as np

from treestab.arrays import Bools, Floats
from treestab.data.dataset import Column
from treestab.options.model import Model

DECIMAL_DIGITS = 15  # that a double always holds
EXACT_POWERS = 22  # of ten, that a double holds exactly
SMALLEST_STEP = np.float32(1e-7)


def threshold_between(below: Floats, above: Floats, model: Model) -> Floats:
    """The midpoint, or as near it as still parts the values. Infinite if `above` is."""
    middle = below / 2 + above / 2
    if model.float32:
        return last_that_rounds_to_at_most(middle)
    if model.like is None:  # a preset keeps its program's own rounding
        short = _as_decimal(middle, np.maximum(np.abs(below), np.abs(above)))
        middle = np.where((below < short) & (short < above), short, middle)
    if model.upper_takes_equal:
        return np.where(middle > below, middle, above)
    return np.where((middle < above) | np.isinf(above), np.maximum(middle, below), below)


def in_single_precision(column: Column) -> Column:
    """The column as a fitted scikit-learn tree saw it."""
    return replace(column, values=column.values.astype(np.float32).astype(float))


def is_too_close(below: Floats, above: Floats) -> Bools:
    """Whether scikit-learn will not cut between these values."""
    return np.asarray(above.astype(np.float32) <= below.astype(np.float32) + SMALLEST_STEP)


def with_close_values_joined(column: Column) -> Column:
    """Each run of values that scikit-learn will not cut between, as the one in its middle."""
    values, position = np.unique(column.values, return_inverse=True)
    starts_a_run = np.append(True, ~is_too_close(values[:-1], values[1:]))
    first = np.flatnonzero(starts_a_run)
    middle = (first + np.append(first[1:], len(values))) // 2
    run = np.cumsum(starts_a_run) - 1
    return replace(column, values=values[middle[run[position]]])


def _as_decimal(values: Floats, size: Floats) -> Floats:
    """0.4 for 0.39999999999999997, the midpoint of 0.1 and 0.7. Other values stay as they are."""
    with np.errstate(divide="ignore"):
        decimals = DECIMAL_DIGITS - 2 - np.floor(np.log10(size))
    usable = np.flatnonzero((decimals >= 0) & (decimals <= EXACT_POWERS))
    scale, short = 10.0 ** decimals[usable], values.copy()
    rounded = np.rint(values[usable] * scale) / scale
    is_rounding_error = np.abs(rounded - values[usable]) <= np.spacing(size[usable])
    short[usable[is_rounding_error]] = rounded[is_rounding_error]
    return short


def last_that_rounds_to_at_most(limit: Floats) -> Floats:
    """The double t for which `x <= t` is the same as `float32(x) <= limit`."""
    low = limit.astype(np.float32)
    low = np.where(low > limit, np.nextafter(low, np.float32(-np.inf)), low)
    halfway = low.astype(float) / 2 + np.nextafter(low, np.float32(np.inf)).astype(float) / 2
    rounds_down = halfway.astype(np.float32) == low
    return np.asarray(np.where(rounds_down, halfway, np.nextafter(halfway, -np.inf)))


def rounding_error(threshold: float, size: float) -> float:
    """How far a threshold can lie from the midpoint of two decimals, of at most that size.

    Only a fitted scikit-learn tree's lies at the very edge between two float32s.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        is_single = last_that_rounds_to_at_most(np.array(threshold)) == threshold
        return float(np.spacing(np.float32(size) if is_single else size))

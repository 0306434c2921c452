"""Predictors that all but determine the response, and so were probably made from it."""

from dataclasses import dataclass

import numpy as np

from treestab.arrays import Bools, Floats, Ints
from treestab.data.dataset import Column, Dataset

DETERMINED = 0.97  # the share of the response's variation that a leak accounts for
FEWEST_ROWS = 30
SAMPLE = 600  # rows whose response is 0, and as many of the others


@dataclass(frozen=True)
class Leak:
    column: str
    only_zeros: bool  # it tells where the response is 0, though not how large it is elsewhere


def likely_leaks(data: Dataset) -> tuple[Leak, ...]:
    """Sorted by a leak, neighbouring rows have nearly the same response, whatever the relation.

    Half the mean square difference between neighbours estimates the variance that the predictor
    leaves unexplained, as in von Neumann's ratio.
    """
    if len(data) < FEWEST_ROWS or not data.predictors:
        return ()
    rows = _sample(data.response)
    values = data.response.values[rows]
    orders = np.argsort([column.values[rows] for column in data.predictors], axis=1)
    if data.response.levels:
        is_leak, only_zeros = _tells_classes(orders, values), np.zeros(len(orders), dtype=bool)
    else:
        ranks = np.searchsorted(np.sort(values), values).astype(float)
        tells_value = _tells_numbers(orders, values)
        only_zeros = _tells_numbers(orders, (values == 0).astype(float)) & ~tells_value
        is_leak = tells_value | only_zeros | _tells_numbers(orders, ranks)
    return tuple(
        Leak(data.predictors[index].name, bool(only_zeros[index]))
        for index in np.flatnonzero(is_leak)
    )


def _tells_numbers(orders: Ints, values: Floats) -> Bools:
    """For each order of the rows (predictors, rows), whether the values run smoothly along it."""
    left_over = np.square(np.diff(values[orders])).mean(axis=1) / 2
    return np.asarray(left_over < (1 - DETERMINED) * values.var())


def _tells_classes(orders: Ints, classes: Floats) -> Bools:
    """The same, where Gini impurity stands for the variance."""
    shares = np.bincount(classes.astype(np.intp)) / len(classes)
    left_over = (np.diff(classes[orders]) != 0).mean(axis=1)
    return np.asarray(left_over < (1 - DETERMINED) * (1 - shares @ shares))


def _sample(response: Column) -> Ints:
    """Shuffled, since a file may be sorted by its response. Rare claims are all kept."""
    rng, is_zero = np.random.default_rng(0), response.values == 0
    kinds = np.flatnonzero(is_zero), np.flatnonzero(~is_zero)
    drawn = [rng.choice(rows, min(len(rows), SAMPLE), replace=False) for rows in kinds]
    return np.asarray(rng.permutation(np.concatenate(drawn)))

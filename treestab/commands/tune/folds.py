"""Dealing the rows into folds."""

from typing import NamedTuple

import numpy as np

from treestab.analysis.grouping import units_of_rows
from treestab.arrays import Ints
from treestab.data.dataset import Dataset
from treestab.errors import InputError
from treestab.options.tune import Tuning
from treestab.tree.training import Training

MOST_WATCHED = 5000


class Folds(NamedTuple):
    """A *unit* is what is held out whole: a row, or with `--group` a group of rows."""

    number: int
    fold_of_row: Ints
    unit_of_row: Ints
    watched: Ints  # the rows on which the folds' predictions are compared with each other


def deal(data: Dataset, training: Training, tuning: Tuning) -> Folds:
    """Folds that are alike in size and in response, whatever the order of the rows in the file.

    The units are put in order of size and then of response, and each run of as many units as
    there are folds is dealt out at random. So rare claims and rare classes are spread evenly.
    """
    by_content = training.rows_by_content()
    unit_of_row = units_of_rows(data, by_content)
    sizes = np.bincount(unit_of_row)
    units, noun = len(sizes), "groups" if data.groups else "rows"
    if units < 2:
        raise InputError("Cross-validation needs at least two rows, and there is one.")
    if tuning.folds > units and tuning.folds != Tuning.folds:
        raise InputError(
            f"--folds {tuning.folds} is more than the {units:,} {noun}. Give at most {units}."
        )
    number, random = min(tuning.folds, units), np.random.default_rng(tuning.seed)

    # For classes, this numbers each row's class. Summing by content keeps the rounding the same.
    target = training.cases.target
    response = np.arange(1, len(target) + 1) @ target
    totals = np.bincount(unit_of_row[by_content], response[by_content])
    in_order = np.lexsort([random.permutation(units), totals, sizes])
    hands = np.tile(np.arange(number), (-(-units // number), 1))
    fold_of_unit = np.empty(units, dtype=np.intp)
    fold_of_unit[in_order] = random.permuted(hands, axis=1).ravel()[:units]
    watched = by_content[:: -(-len(data) // MOST_WATCHED)]
    return Folds(number, fold_of_unit[unit_of_row], unit_of_row, watched)

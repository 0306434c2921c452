"""Rows with equal predictors reach the same leaf of every tree, so each kind is routed once."""

from typing import NamedTuple

import numpy as np

from treestab.arrays import Groups, Ints, fingerprints
from treestab.data.dataset import Records
from treestab.tree.forest import Predictors
from treestab.tree.tree import Tree


class Profiles(NamedTuple):
    """A *profile* is one combination of the predictors' values."""

    predictors: Predictors
    rows: Ints  # how many have each profile
    leaves: Ints  # each profile's leaf in the original tree


def merge_rows(records: Records, tree: Tree) -> tuple[Profiles, Ints]:
    """The profiles of some rows, and which of them each row has."""
    columns = [column.values for column in records.predictors]
    hashes = fingerprints(columns, len(records))
    order = np.argsort(hashes)
    # The hash only brings equal rows together. Their bits decide, so that gaps are equal too.
    runs = Groups.of_equal(hashes[order], *(cells[order].view(np.int64) for cells in columns))
    profile_of_row = np.empty(len(records), dtype=np.intp)
    profile_of_row[order] = runs.owners()
    predictors = Predictors.of(records).take(order[runs.starts])
    return Profiles(predictors, runs.counts, tree.leaves_of(predictors)), profile_of_row

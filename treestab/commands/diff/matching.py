"""Which rows of two versions of a table are the same, revised, removed or added."""

from dataclasses import dataclass

import numpy as np

from treestab.arrays import Groups, Ints, fingerprints, same_cells
from treestab.data.dataset import Dataset
from treestab.tree.rules import NONE


@dataclass(frozen=True, eq=False)
class Matching:
    """Positions in the old and the new data. Pairs have the shape (2, pairs): old, then new."""

    kept: Ints
    revised: Ints
    removed: Ints
    added: Ints

    @property
    def changes(self) -> Ints:
        """Every change as a pair, with NONE for the table that lacks the row."""
        removed = np.array([self.removed, np.full_like(self.removed, NONE)])
        added = np.array([np.full_like(self.added, NONE), self.added])
        return np.concatenate([self.revised, removed, added], axis=1)


def match_rows(old: Dataset, new: Dataset, by_id: bool) -> Matching:
    """Without ids, equal rows match first, and then rows with equal predictors are revisions."""
    predictors, whole = (
        [
            fingerprints([column.values for column in columns(data)], len(data))
            for data in (old, new)
        ]
        for columns in (lambda data: data.predictors, Dataset.modelled)
    )
    left = [np.arange(len(old)), np.arange(len(new))]

    def pair_off(keys: list[Ints]) -> Ints:
        # Among equal keys, the order of content decides, so that the files' order does not.
        left[:] = [
            rows[np.argsort(content[rows], kind="stable")]
            for rows, content in zip(left, whole, strict=True)
        ]
        mine, theirs = _equal_keys(keys[0][left[0]], keys[1][left[1]])
        pairs = np.array([left[0][mine], left[1][theirs]])
        left[:] = np.delete(left[0], mine), np.delete(left[1], theirs)
        return pairs[:, np.argsort(pairs[0])]

    if by_id and old.labels and new.labels:
        pairs = pair_off([data.labels.values.astype(np.intp) for data in (old, new) if data.labels])
    else:
        pairs = np.concatenate([pair_off(whole), pair_off(predictors)], axis=1)
    # Fingerprints only propose: the cells decide whether a row is unchanged.
    is_kept = np.ones(pairs.shape[1], dtype=bool)
    for before, after in zip(old.modelled(), new.modelled(), strict=True):
        is_kept &= same_cells(before.values[pairs[0]], after.values[pairs[1]])
    return Matching(pairs[:, is_kept], pairs[:, ~is_kept], np.sort(left[0]), np.sort(left[1]))


def _equal_keys(one: Ints, other: Ints) -> tuple[Ints, Ints]:
    """Pair the nth entry with a key in one array with the nth that has it in the other."""
    first, second = np.argsort(one, kind="stable"), np.argsort(other, kind="stable")
    ordered, runs = other[second], Groups.of_equal(one[first])
    keys = one[first][runs.starts]
    partner = runs.counting_from(np.searchsorted(ordered, keys))
    has_partner = partner < runs.spread(np.searchsorted(ordered, keys, side="right"))
    return first[has_partner], second[partner[has_partner]]

"""Two versions of a table as one, so that any mixture of them is a set of its rows."""

from dataclasses import dataclass, replace

import numpy as np

from treestab.arrays import Ints, same_cells
from treestab.commands.diff.matching import Matching, match_rows
from treestab.data.dataset import Column, Dataset


@dataclass(frozen=True, eq=False)
class Refresh:
    pool: Dataset  # the old rows, followed by the new versions and the added rows
    new_rows: Ints  # where each row of the new table is in the pool
    in_tables: Matching
    in_pool: Matching

    @property
    def arrived(self) -> Ints:
        """The new table's rows whose predictors are new: the added, and some of the revised."""
        old, new = self.in_pool.revised
        is_altered = np.zeros(len(old), dtype=bool)
        for column in self.pool.predictors:
            is_altered |= ~same_cells(column.values[old], column.values[new])
        return np.union1d(self.in_tables.added, self.in_tables.revised[1, is_altered])

    @classmethod
    def of(cls, old: Dataset, new: Dataset, by_id: bool) -> Refresh:
        """Match the two tables' rows, and pool them so that each version of a row is there once."""
        match = match_rows(old, new, by_id)
        extra = np.append(match.revised[1], match.added)
        new_rows = np.empty(len(new), dtype=np.intp)
        new_rows[match.kept[1]], new_rows[extra] = match.kept[0], len(old) + np.arange(len(extra))
        kept, revised = (
            np.array([pairs[0], new_rows[pairs[1]]]) for pairs in (match.kept, match.revised)
        )
        in_pool = Matching(kept, revised, match.removed, new_rows[match.added])
        return cls(_pooled(old, new, extra), new_rows, match, in_pool)


def _pooled(old: Dataset, new: Dataset, extra: Ints) -> Dataset:
    """The old rows, and then the `extra` rows of the new table."""

    def joined(first: Column, second: Column) -> Column:
        return replace(first, values=np.concatenate([first.values, second.values[extra]]))

    return Dataset(
        origin=old.origin,
        predictors=tuple(map(joined, old.predictors, new.predictors, strict=True)),
        rows=np.concatenate([old.rows, new.rows[extra]]),
        lines=None,
        labels=None,
        response=joined(old.response, new.response),
        weight=old.weight and new.weight and joined(old.weight, new.weight),
        exposure=old.exposure and new.exposure and joined(old.exposure, new.exposure),
    )

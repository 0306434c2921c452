"""Omitting a whole group of rows at a time. Each group costs a refit."""

from typing import NamedTuple

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.arrays import Floats, Ints, portions
from treestab.commands.loo.outcomes import Judged, judge
from treestab.data.dataset import Column
from treestab.errors import InputError
from treestab.tree.grow import grow
from treestab.tree.sets import RowSets
from treestab.work import in_parallel, report_progress

ROWS_AT_ONCE = 1 << 17


class GroupOutcomes(NamedTuple):
    judged: Judged
    group_of_row: Ints
    names: tuple[str, ...]
    held_out: Floats


def omit_each_group(fitted: Fitted, column: Column) -> GroupOutcomes:
    data = fitted.data
    if len(gaps := np.flatnonzero(np.isnan(column.values))):
        raise InputError(
            f"Row {data.rows[gaps[0]]} has no {column.name!r}, and --group needs one in every row."
        )
    codes, group_of_row = np.unique(column.values.astype(np.intp), return_inverse=True)
    if len(codes) < 2:
        raise InputError(f"--group needs at least two groups, and {column.name!r} has one.")
    held_out = np.empty_like(fitted.predictions)

    def omit(groups: Ints) -> Judged:
        is_kept = group_of_row != groups[:, None]
        forest = grow(fitted.training, RowSets.where(is_kept)).pruned()
        leaves, overlap = fitted.judge_on_all_rows(forest)
        held_out[np.nonzero(~is_kept)[1]] = forest.nodes.value[leaves[~is_kept]]
        return judge(fitted, forest, overlap, np.zeros((len(groups), 0)), len(data))

    parts: list[Judged] = []
    chunks = list(portions(np.full(len(codes), len(data)), ROWS_AT_ONCE))
    for found in in_parallel(omit, chunks):
        parts.append(found)
        report_progress("Leaving out each group", len(parts) / len(chunks))
    names = tuple(column.levels[code] for code in codes)
    return GroupOutcomes(Judged.concat(parts), group_of_row, names, held_out)

"""What omitting each group does."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.grouping import Grouping
from treestab.arrays import Floats, Ints
from treestab.commands.loo.groups.sharing import may_share, visit_nodes
from treestab.commands.loo.groups.trees import Grower, Shared
from treestab.commands.loo.outcomes import Judged, held_out_predictors, judge
from treestab.data.dataset import Column
from treestab.tree.forest import Forest
from treestab.tree.tree import Placement, Tree
from treestab.work import in_processes


class GroupOutcomes(NamedTuple):
    """What omitting each group does. A group's position is its omission's."""

    judged: Judged
    group_of_row: Ints
    names: tuple[str, ...]
    held_out: Floats  # (rows, components): each row's prediction without its group


def omit_each_group(
    fitted: Fitted, column: Column, watch: Callable[[Forest, Ints], None] | None = None
) -> GroupOutcomes:
    """`watch` is shown each batch of finished trees, and the group that each one omits."""
    names, group_of_row = Grouping.of(fitted.data, column)
    shared = _shared(fitted, group_of_row) if may_share(fitted.training, len(names)) else None
    grower = Grower(
        fitted.training,
        fitted.predictors,
        fitted.tree,
        fitted.placement.leaves,
        group_of_row,
        shared,
    )
    batches, held_out = grower.batches(), np.empty_like(fitted.predictions)
    parts = []
    grown = in_processes(grower.trees, batches, "Leaving out each group")
    for (groups, _), (forest, overlap) in zip(batches, grown, strict=True):
        if watch:
            watch(forest, groups)
        rows = np.flatnonzero(np.isin(group_of_row, groups))
        roots = forest.roots[np.searchsorted(groups, group_of_row[rows])]
        ends = forest.descend(roots, held_out_predictors(fitted, rows), np.arange(len(rows)))
        held_out[rows] = forest.nodes.value[ends]
        parts.append(judge(fitted, forest, overlap, np.zeros((len(groups), 0)), len(group_of_row)))
    judged = Judged.concat(parts)
    in_order = np.argsort(np.concatenate([batch.groups for batch in batches]))
    judged = judged._replace(outcomes=judged.outcomes.take(in_order))
    return GroupOutcomes(judged, group_of_row, names, held_out)


def _shared(fitted: Fitted, group_of_row: Ints) -> Shared:
    """Try each group against the tree as it was grown, since pruning may then differ."""
    growth, root = fitted.growth, np.zeros(1, dtype=np.intp)
    grown = Tree(replace(fitted.tree.forest, nodes=growth.nodes, roots=root, rules=growth.rules))
    placement = Placement(grown, grown.leaves_of(fitted.predictors))
    visits = visit_nodes(fitted.training, grown, placement, fitted.predictors, group_of_row)
    return Shared(grown, placement, visits)

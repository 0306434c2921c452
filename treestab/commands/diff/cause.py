"""Which changed rows made the trees part: those whose undoing brings the old split back."""

from dataclasses import dataclass, replace

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.treediff import Step
from treestab.arrays import Bools, Floats, Ints, portions
from treestab.commands.diff.pool import Refresh
from treestab.comparison.compare import FLIP, NUDGE, compare
from treestab.tree.grow import grow
from treestab.tree.rules import NONE
from treestab.tree.sets import RowSets
from treestab.work import in_parallel

REFITTED_ROWS = 400_000  # the budget for single changes, as rows summed over refits
FEWEST_TRIED = 6
ROWS_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False)
class Cause:
    """Changes are positions among all the changes, likeliest first."""

    changes: Ints
    each_alone: bool  # undoing any one is enough; otherwise they must all be undone
    untried: int  # changes that were not tried alone


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why the trees differ at one step."""

    step: Step
    scores: Floats  # the loss of [old split, new split] on [old table, new table]
    cause: Cause | None  # None for a relabel, which moves no row, or if none was found


def explain(
    before: Fitted, after: Fitted, pool: Fitted, refresh: Refresh, step: Step
) -> Explanation:
    """Score the old and the new split on both tables, and look for the rows that turned it."""
    sides = [(before, np.array([step.before])), (after, np.array([step.after]))]
    scores = [
        [table.loss_under(rows_of, split.tree.forest, node)[0] for table, rows_of in sides]
        for split, node in sides
    ]
    is_sought = step.change != "relabel" and refresh.in_pool.changes.size > 0
    cause = _cause(before, after, pool, refresh, step) if is_sought else None
    return Explanation(step, np.array(scores), cause)


def _cause(
    before: Fitted, after: Fitted, pool: Fitted, refresh: Refresh, step: Step
) -> Cause | None:
    """None if nothing short of undoing a whole long refresh was found to work."""
    new_rows, changes = refresh.new_rows, refresh.in_pool.changes
    model, depth = before.model, int(before.tree.nodes.depth[step.before])
    training = replace(
        pool.training, model=model if model.prunes else replace(model, max_depth=depth + 1)
    )
    nodes = np.arange(len(before.tree))
    is_above = (nodes < step.before) & (step.before < before.tree.ends)

    def restores(undone: list[Ints]) -> Bools:
        """For each set of changes, whether the refit without them has the step's old split.

        The splits above it may be nudged, as they may be between the two trees themselves.
        """
        rows = [
            np.append(new_rows[~np.isin(new_rows, new)], old[old != NONE])
            for old, new in (changes[:, each] for each in undone)
        ]
        # Nothing can be fitted to no rows. The new table stands in, and restores nothing.
        rows = [each if len(each) else new_rows for each in rows]
        forest = grow(training, RowSets.concat([*map(RowSets.single, rows)])).pruned()
        pairs = compare(before.tree, forest, before.judge_on_all_rows(forest)[1]).pairs
        is_lost = is_above[pairs.original] & (pairs.change == FLIP)
        differs = (pairs.original == step.before) & (pairs.change >= NUDGE)
        parted = pairs.node[is_lost | differs]
        return np.asarray(np.bincount(forest.nodes.tree[parted], minlength=len(undone)) == 0)

    favour = np.append(_favour_for_new_split(before, after, pool, step), 0)  # 0 for NONE
    ranked = np.argsort(favour[changes[0]] - favour[changes[1]], kind="stable")
    tried = ranked[: max(REFITTED_ROWS // len(new_rows), FEWEST_TRIED)]
    chunks = portions(np.full(len(tried), len(new_rows)), ROWS_AT_ONCE)
    alone = np.concatenate(
        list(in_parallel(lambda chunk: restores(list(tried[chunk, None])), chunks))
    )
    if alone.any():
        return Cause(tried[alone], True, len(ranked) - len(tried))

    # Undoing every change restores the old tree. Look for a short run of the likeliest that does.
    too_few, enough = 1, len(ranked)
    while enough - too_few > max(1, too_few // 16):
        middle = min(4 * too_few, (too_few + enough) // 2)
        too_few, enough = (too_few, middle) if restores([ranked[:middle]])[0] else (middle, enough)
    if enough == len(ranked) > FEWEST_TRIED:
        return None
    return Cause(ranked[:enough], False, len(ranked) - len(tried))


def _favour_for_new_split(before: Fitted, after: Fitted, pool: Fitted, step: Step) -> Floats:
    """For each pooled row, its loss under the old split less that under the new, to first order."""
    cases, loss = pool.training.cases, pool.training.loss
    favour, reaches_both = np.zeros(len(pool.data)), np.ones(len(pool.data), dtype=bool)
    for fitted, node, sign in ((before, step.before, 1), (after, step.after, -1)):
        tree = fitted.tree
        leaves = tree.leaves_of(pool.predictors)
        reaches_both &= (node <= leaves) & (leaves < tree.ends[node])
        child = np.full(len(favour), node)
        if tree.nodes.is_split[node]:
            right = tree.nodes.right[node]
            child = np.where(leaves < right, node + 1, right)
        losses = loss.row_loss(cases.target, tree.nodes.value[child].T)
        favour += sign * np.minimum(losses * cases.weights(), 1e300)
    return favour * reaches_both

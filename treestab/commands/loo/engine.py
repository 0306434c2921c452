"""The outcome of omitting each row: with shared work, and by plain refits."""

from dataclasses import replace

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.arrays import Bools, Ints, even_portions
from treestab.commands.loo.branching import Branching
from treestab.commands.loo.outcomes import Outcomes, judge_rows
from treestab.commands.loo.sites import Visitor
from treestab.commands.loo.unfold import Unfolding
from treestab.tree.grow import grow
from treestab.tree.prune import Bars, best_first
from treestab.tree.rules import Rules, renumber
from treestab.tree.training import Frontier
from treestab.work import in_parallel

# With --max-leaves, shares of the original's weakest split below which growth is first stopped.
GROWTH_FLOORS = (0.7, 0.1, 0.0)


def omit_each_row(fitted: Fitted) -> tuple[Outcomes, Rules]:
    """The outcomes in the data's order, and the rules that they refer to."""
    # In the order of the original's leaves, every set of rows lists each leaf's rows together.
    order = fitted.placement.by_leaf
    training = replace(fitted.training.take(order), orders=fitted.training.orders)
    everyone = np.arange(len(order))
    roots = Frontier(training, training.everything()).without(everyone, np.zeros_like(everyone))
    bars = Bars.set_by(training, roots)
    leaf_of_row = fitted.placement.leaves[order].astype(np.int32)

    pending, rules = everyone, list[Rules]()
    outcomes: Outcomes | None = None
    for share in GROWTH_FLOORS:
        floor = share * _weakest_gain_if_full(fitted)
        raised = replace(bars, gain=np.maximum(bars.gain, floor))
        visitor = Visitor(training, leaf_of_row, raised, np.empty(len(order), dtype=np.int32))
        branching = Branching(visitor, pending)
        unfolding = Unfolding(fitted.tree, visitor, branching)

        def finish(rows: Ints, unfolding: Unfolding = unfolding) -> tuple[Outcomes, Bools]:
            forest, overlap, is_full = unfolding.trees_without(rows)
            return judge_rows(fitted, forest, overlap, order[rows]), is_full

        chunks = [
            pending[part] for part in even_portions(np.ones_like(pending), unfolding.rows_at_once)
        ]
        unfinished = []
        for rows, (found, is_full) in zip(chunks, in_parallel(finish, chunks), strict=True):
            renumber(found.rule, sum(map(len, rules)))
            outcomes = outcomes or found.blank(len(order))
            outcomes.put(order[rows], found)
            # A tree that the floor left short of leaves might have taken a weaker split.
            unfinished.append(rows[~is_full & (bars.gain[rows] < floor)])
        rules.append(branching.rules)
        if not len(pending := np.concatenate(unfinished)):
            break
    assert outcomes
    return outcomes, Rules.concat(rules)


def refit_without(fitted: Fitted, rows: Ints) -> tuple[Outcomes, Rules]:
    """The same for some rows, the slow way: a whole tree is grown without each."""
    sets = fitted.training.everything().take(np.zeros_like(rows)).without(rows)
    forest = grow(fitted.training, sets).pruned()
    overlap = fitted.judge_on_own_rows(forest, sets)
    return judge_rows(fitted, forest, overlap, rows), forest.rules


def _weakest_gain_if_full(fitted: Fitted) -> float:
    """The least gain that best-first growth took, if it ran out of leaves; otherwise 0."""
    nodes, max_leaves = fitted.growth.nodes, fitted.training.model.max_leaves
    if not max_leaves:
        return 0.0
    gains = nodes.gain[best_first(nodes, np.zeros(1, dtype=np.intp), max_leaves)]
    return float(gains.min()) if len(gains) == max_leaves - 1 else 0.0

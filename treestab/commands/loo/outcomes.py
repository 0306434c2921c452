"""What omitting each row does, read from a forest that has a tree for each of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.arrays import Array, Bools, Columnar, Floats, Ints
from treestab.comparison.compare import SAME, compare, shifts
from treestab.comparison.overlap import Overlap
from treestab.tree.forest import Forest, Predictors
from treestab.tree.rules import NONE, LevelOrders, Rules, renumber


@dataclass(frozen=True, eq=False)
class Outcomes(Columnar):
    """One entry for each omitted row. Nodes are the original tree's; NONE means that none is."""

    change: Ints
    node: Ints
    moved: Ints
    column_changed: Bools
    broke_tie: Bools
    for_want_of_rows: Bools
    held_out: Floats  # (rows, components)
    max_shift: Floats
    max_relative_shift: Floats
    rms_shift: Floats
    first: Ints  # (rows, 4): Comparison.first_nodes
    # The new tree's split at its root, and at `node`: (rows, 2).
    rule: Ints
    unseen_go_left: Bools
    split_loss: Floats


class Judged(NamedTuple):
    """Some trees, compared with the original. It holds nothing of theirs that it does not need."""

    outcomes: Outcomes
    changes_by_node: Ints  # (original nodes, CHANGES): how many trees make each change there
    rules: Rules  # those that the outcomes refer to
    orders: LevelOrders

    @classmethod
    def concat(cls, parts: Sequence[Judged]) -> Judged:
        """The parts are renumbered in place."""
        orders, rule_count = LevelOrders(), 0
        for part in parts:
            renumber(part.outcomes.rule, rule_count)
            renumber(part.rules.order, orders.extend(part.orders))
            rule_count += len(part.rules)
        return cls(
            Outcomes.concat([part.outcomes for part in parts]),
            np.sum([part.changes_by_node for part in parts], axis=0),
            Rules.concat([part.rules for part in parts]),
            orders,
        )


def judge(
    fitted: Fitted, forest: Forest, overlap: Overlap, held_out: Floats, judged: int
) -> Judged:
    """`judged` counts the rows on which each tree is judged."""
    comparison = compare(fitted.tree, forest, overlap)
    changed = np.flatnonzero(comparison.worst != NONE)
    worst = comparison.pairs.take(comparison.worst[changed])

    def per_tree(of_changed: Array, otherwise: int = 0) -> Array:
        """Spread figures about the trees that changed over all the trees."""
        values = np.full(len(forest.roots), otherwise, dtype=of_changed.dtype)
        values[changed] = of_changed
        return values

    broke_tie = fitted.close_calls[worst.original]
    broke_tie[broke_tie] = fitted.only_broke_a_tie(forest, worst.take(broke_tie))
    nodes = np.stack([forest.roots, forest.roots], axis=1)
    nodes[changed, 1] = worst.node
    is_split = forest.nodes.is_split[nodes]
    moves = shifts(fitted.tree, forest, overlap)
    rule, rules, orders = _own_copy(fitted, forest, forest.nodes.rule[nodes])
    outcomes = Outcomes(
        change=per_tree(worst.change, SAME),
        node=per_tree(worst.original, NONE),
        moved=per_tree(worst.moved),
        column_changed=per_tree(worst.column_changed),
        broke_tie=per_tree(broke_tie),
        for_want_of_rows=per_tree(fitted.vanished_for_want_of_rows(forest, worst)),
        held_out=held_out,
        max_shift=moves.largest,
        max_relative_shift=moves.largest_relative,
        rms_shift=np.sqrt(moves.squares / judged),
        first=comparison.first_nodes.T,
        rule=rule,
        unseen_go_left=forest.unseen_go_left(nodes) & is_split,
        split_loss=forest.split_loss(nodes) * is_split,
    )
    return Judged(outcomes, comparison.changes_by_node(len(fitted.tree)), rules, orders)


def judge_rows(fitted: Fitted, forest: Forest, overlap: Overlap, rows: Ints) -> Judged:
    """For trees that each omit one of `rows`."""
    ends = forest.descend(forest.roots, held_out_predictors(fitted, rows), np.arange(len(rows)))
    return judge(fitted, forest, overlap, forest.nodes.value[ends], len(fitted.data) - 1)


def held_out_predictors(fitted: Fitted, rows: Ints) -> Predictors:
    """The predictors of the omitted rows, to send each down its own tree."""
    return Predictors([column.take(rows) for column in fitted.data.predictors], len(rows))


def _own_copy(fitted: Fitted, forest: Forest, rule: Ints) -> tuple[Ints, Rules, LevelOrders]:
    """Just these rules of a forest, which may be NONE, and where each is among them."""
    is_used = np.zeros(len(forest.rules) + 1, dtype=bool)
    is_used[rule] = True
    is_used[NONE] = False
    rules, orders = forest.own_copy(np.flatnonzero(is_used), fitted.training.orderings)
    return np.where(rule == NONE, NONE, np.cumsum(is_used)[rule] - 1), rules, orders

"""What omitting each row does, read from a forest that has a tree for each of them."""

from dataclasses import dataclass

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.arrays import Array, Bools, Columnar, Floats, Ints
from treestab.comparison.compare import SAME, compare, shifts
from treestab.comparison.overlap import Overlap
from treestab.tree.forest import Forest, Predictors
from treestab.tree.rules import NONE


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
    rms_shift: Floats
    first: Ints  # (rows, 4): Comparison.first_nodes
    # The new tree's split at its root, and at `node`: (rows, 2).
    rule: Ints
    unseen_go_left: Bools
    split_loss: Floats


def judge(
    fitted: Fitted, forest: Forest, overlap: Overlap, held_out: Floats, judged: int
) -> Outcomes:
    """`judged` counts the rows on which each tree is judged."""
    comparison = compare(fitted.tree, forest, overlap)
    changed = np.flatnonzero(comparison.worst != NONE)
    worst = comparison.pairs.take(comparison.worst[changed])

    def per_tree(of_changed: Array, otherwise: int = 0) -> Array:
        values = np.full(len(forest.roots), otherwise, dtype=of_changed.dtype)
        values[changed] = of_changed
        return values

    broke_tie = fitted.close_calls[worst.original]
    broke_tie[broke_tie] = fitted.only_broke_a_tie(forest, worst.take(broke_tie))
    nodes = np.stack([forest.roots, forest.roots], axis=1)
    nodes[changed, 1] = worst.node
    is_split = forest.nodes.is_split[nodes]
    largest, squares = shifts(fitted.tree, forest, overlap)
    return Outcomes(
        change=per_tree(worst.change, SAME),
        node=per_tree(worst.original, NONE),
        moved=per_tree(worst.moved),
        column_changed=per_tree(worst.column_changed),
        broke_tie=per_tree(broke_tie),
        for_want_of_rows=per_tree(fitted.vanished_for_want_of_rows(forest, worst)),
        held_out=held_out,
        max_shift=largest,
        rms_shift=np.sqrt(squares / judged),
        first=comparison.first_nodes.T,
        rule=forest.nodes.rule[nodes],
        unseen_go_left=forest.unseen_go_left(nodes) & is_split,
        split_loss=forest.split_loss(nodes) * is_split,
    )


def judge_rows(fitted: Fitted, forest: Forest, overlap: Overlap, rows: Ints) -> Outcomes:
    """For trees that each omit one of `rows`."""
    omitted = Predictors([column.take(rows) for column in fitted.data.predictors], len(rows))
    held_out = forest.nodes.value[forest.descend(forest.roots, omitted, np.arange(len(rows)))]
    return judge(fitted, forest, overlap, held_out, len(fitted.data) - 1)

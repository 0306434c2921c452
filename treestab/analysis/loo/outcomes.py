"""What omitting each row does, read from a forest that has a tree for each of them."""

from dataclasses import dataclass

import numpy as np

from treestab.analysis.compare import FLIP, NUDGE, SAME, compare, shifts
from treestab.analysis.fitting import Fitted
from treestab.analysis.overlap import Overlap
from treestab.arrays import Bools, Floats, Ints, Table
from treestab.tree.forest import Forest
from treestab.tree.rules import NONE


@dataclass(frozen=True, eq=False)
class Outcomes(Table):
    """One entry for each omitted row. Nodes are the original tree's; NONE means that none is."""

    change: Ints
    node: Ints
    moved: Ints
    column_changed: Bools
    for_want_of_rows: Bools
    held_out: Floats  # (rows, components)
    max_shift: Floats
    rms_shift: Floats
    # The shallowest node with each kind of change, whatever the worst is.
    first_nudge: Ints
    first_flip: Ints
    first_column_change: Ints
    # The new tree's split at its root, and at `node`: (rows, 2).
    rule: Ints
    unseen_go_left: Bools
    split_loss: Floats


def judge(fitted: Fitted, forest: Forest, overlap: Overlap, rows: Ints) -> Outcomes:
    comparison = compare(fitted.tree, forest, overlap)
    pairs, worst = comparison.pairs, comparison.worst
    largest, squares = shifts(fitted.tree, forest, overlap)
    nodes = np.stack([forest.roots, comparison.field(pairs.node, worst)], axis=1)
    nodes[worst == NONE, 1] = forest.roots[worst == NONE]
    rule = forest.nodes.rule[nodes]
    changed = worst != NONE
    return Outcomes(
        change=comparison.field(pairs.change, worst, SAME),
        node=comparison.field(pairs.original, worst),
        moved=pairs.moved[worst] * changed,
        column_changed=pairs.column_changed[worst] & changed,
        for_want_of_rows=fitted.vanished_for_want_of_rows(forest, pairs.take(worst)) & changed,
        held_out=forest.nodes.value[forest.descend(forest.roots, fitted.predictors, rows)],
        max_shift=largest,
        rms_shift=np.sqrt(squares / (len(fitted.data) - 1)),
        first_nudge=comparison.field(pairs.original, comparison.first[NUDGE]),
        first_flip=comparison.field(pairs.original, comparison.first[FLIP]),
        first_column_change=comparison.field(pairs.original, comparison.first_column_change),
        rule=rule,
        unseen_go_left=forest.unseen_go_left(nodes) & (rule != NONE),
        split_loss=forest.split_loss(nodes) * (rule != NONE),
    )

"""Any number of fitted trees in one table of nodes, and the routing of rows through them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treestab.arrays import Bools, Floats, Ints
from treestab.tree.losses.base import Summary
from treestab.tree.orderings import Orderings
from treestab.tree.rules import (
    BY_SIZE,
    LEFT,
    NONE,
    RIGHT,
    STAYS,
    UNSEEN,
    LevelOrders,
    Rules,
    Surrogates,
)
from treestab.tree.rules import Predictors as Predictors

MANY_ROWS, SHALLOW = 10_000, 3  # where routing by whole columns takes half the time


@dataclass(frozen=True, eq=False)
class Nodes(Summary):
    """A leaf has NONE for its rule and its children."""

    tree: Ints
    depth: Ints
    gain: Floats  # of the best candidate, whether or not the node kept it; -inf if it has none
    rule: Ints
    left: Ints
    right: Ints

    @classmethod
    def leaves(cls, summary: Summary, tree: Ints, depth: Ints | int) -> Nodes:
        """Unsplit nodes with these figures. `tree` has each one's tree."""
        rule, left, right = np.full((3, len(tree)), NONE, dtype=np.int32)
        return cls(
            rows=summary.rows.astype(np.int32),
            weight=summary.weight,
            value=summary.value,
            loss=summary.loss,
            tree=tree.astype(np.int32),
            depth=np.full(len(tree), depth, dtype=np.int8),
            gain=np.full(len(tree), -np.inf),
            rule=rule,
            left=left,
            right=right,
        )

    @property
    def is_split(self) -> Bools:
        return self.rule >= 0

    def link(self, parents: Ints, first_rule: int, first_child: int) -> None:
        """Give these nodes consecutive rules, and children laid out lefts first."""
        self.rule[parents] = first_rule + np.arange(len(parents))
        self.left[parents] = first_child + np.arange(len(parents))
        self.right[parents] = self.left[parents] + len(parents)

    def unlink(self, nodes: Ints | Bools) -> None:
        """Make these nodes leaves. Their children stay in the table, out of reach."""
        self.rule[nodes] = self.left[nodes] = self.right[nodes] = NONE

    def splits_from_the_bottom(self) -> Sequence[Ints]:
        """The split nodes, a level at a time, so that children come before their parents."""
        splits = np.flatnonzero(self.is_split)
        depths = self.depth[splits]
        order = splits[np.argsort(depths, kind="stable")]
        return np.split(order, np.cumsum(np.bincount(depths))[:-1])[::-1]


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees may share subtrees, and the table may hold nodes that no root reaches."""

    nodes: Nodes
    roots: Ints
    rules: Rules
    orders: LevelOrders
    upper_takes_equal: bool  # whether a value equal to a threshold goes right
    surrogates: Surrogates | None = None

    def unseen_side(self, nodes: Ints) -> Ints:
        """Where each of these splits sends a new row that none of its rules can place."""
        left, right = (self.nodes.rows[side[nodes]] for side in (self.nodes.left, self.nodes.right))
        if_equal = RIGHT if self.surrogates is None else STAYS
        by_size = np.where(left == right, if_equal, np.where(left > right, LEFT, RIGHT))
        fixed = np.append(self.rules.unseen, [BY_SIZE])[self.nodes.rule[nodes]]
        return np.where(fixed == BY_SIZE, by_size, fixed)

    def unseen_go_left(self, nodes: Ints) -> Bools:
        """Whether `unseen_side` is the left."""
        return np.asarray(self.unseen_side(nodes) == LEFT)

    def own_copy(self, rule: Ints, orderings: Orderings) -> tuple[Rules, LevelOrders]:
        """These rules with just their own orders of levels, so that the forest need not be kept."""
        rules, orders = self.rules.take(rule), LevelOrders()
        for column in np.unique(rules.column[rules.order != NONE]):
            own, codes = rules.column == column, len(orderings.values[column]) + 2
            rules.order[own] = orders.copy_from(self.orders, rules.order[own], codes)
        return rules, orders

    def split_loss(self, nodes: Ints) -> Floats:
        """The loss of each of these splits: that of its two children together."""
        loss = self.nodes.loss
        return loss[self.nodes.left[nodes]] + loss[self.nodes.right[nodes]]

    def send(self, nodes: Ints, predictors: Predictors, rows: Ints) -> tuple[Bools, Ints]:
        """For pairs of a split and a row: whether each goes left, and the pairs that stay put."""
        rules, rule = self.rules, self.nodes.rule.take(nodes).astype(np.intp)
        cells = predictors.cells.take(rules.column.take(rule) * predictors.rows + rows)
        goes_left, undecided = rules.send(rule, cells, self.orders, self.upper_takes_equal)
        if not len(undecided):
            return goes_left, undecided
        sides = self.unseen_side(nodes[undecided])
        if surrogates := self.surrogates:
            if predictors.for_fitting:
                sides = surrogates.majority[rule[undecided]]
            placed = surrogates.sides(rule[undecided], predictors, rows[undecided], self.orders)
            sides = np.where(placed == UNSEEN, sides, placed)
        goes_left[undecided] = sides == LEFT
        return goes_left, undecided[sides == STAYS]

    def goes_left(self, nodes: Ints, predictors: Predictors, rows: Ints) -> Bools:
        """The side that each row takes at its node, which must be split."""
        return self.send(nodes, predictors, rows)[0]

    def descend(self, starts: Ints, predictors: Predictors, rows: Ints) -> Ints:
        """The node at which each row ends from its own start: a leaf, unless it stays above."""
        ends, is_split = starts.copy(), self.nodes.is_split
        children = np.stack([self.nodes.right, self.nodes.left], axis=1, dtype=np.intp)
        moving = np.flatnonzero(is_split.take(starts))
        nodes, rows = starts[moving], rows[moving]
        while len(moving):
            goes_left, staying = self.send(nodes, predictors, rows)
            parents, nodes = nodes, children.take(2 * nodes + goes_left)
            going_on = is_split.take(nodes)
            nodes[staying], going_on[staying] = parents[staying], False
            if not going_on.all():
                ends[moving] = nodes
                rest = np.flatnonzero(going_on)
                moving, nodes, rows = moving.take(rest), nodes.take(rest), rows.take(rest)
        return ends

    def leaves_of(self, predictors: Predictors) -> Ints:
        """The leaf of every row in every tree: (trees, rows)."""
        if predictors.rows >= MANY_ROWS and self.nodes.depth.max() <= SHALLOW:
            ends = [self._ends_below(root, predictors) for root in self.roots]
            return np.array(ends, dtype=np.intp).reshape(len(self.roots), predictors.rows)
        rows = np.tile(np.arange(predictors.rows), len(self.roots))
        leaves = self.descend(self.roots.repeat(predictors.rows), predictors, rows)
        return leaves.reshape(len(self.roots), predictors.rows)

    def _ends_below(self, node: int, predictors: Predictors) -> Ints:
        """Where every row would end from one node.

        In a shallow tree, it is quicker to ask each split about a whole column than to look up
        each row's own split.
        """
        if self.nodes.rule[node] == NONE:
            return np.broadcast_to(np.int32(node), predictors.rows)
        rules = self.rules.take(self.nodes.rule[[node]])
        cells, only = predictors.cells[rules.column[0]], np.zeros(1, dtype=np.intp)
        goes_left, undecided = rules.send(only, cells, self.orders, self.upper_takes_equal)
        left = self._ends_below(self.nodes.left[node], predictors)
        right = self._ends_below(self.nodes.right[node], predictors)
        ends = right + goes_left * (left - right)  # `where` is slow on a mask with no pattern
        if len(undecided):
            ends[undecided] = self.descend(np.full(len(undecided), node), predictors, undecided)
        return np.asarray(ends)

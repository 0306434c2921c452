"""Any number of fitted trees in one table of nodes, and the routing of rows through them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treestab.arrays import Bools, Floats, Ints
from treestab.data.dataset import Column, Records
from treestab.tree.losses.base import Summary
from treestab.tree.rules import LEFT, NONE, UNSEEN, LevelOrders, Rules


@dataclass(frozen=True, eq=False)
class Nodes(Summary):
    """A leaf has NONE for its rule and its children."""

    tree: Ints
    depth: Ints
    gain: Floats  # of the best candidate, whether or not the node kept it
    rule: Ints
    left: Ints
    right: Ints

    @classmethod
    def leaves(cls, summary: Summary, tree: Ints, depth: Ints | int) -> "Nodes":
        rule, left, right = np.full((3, len(tree)), NONE, dtype=np.int32)
        return cls(
            rows=summary.rows.astype(np.int32),
            weight=summary.weight,
            value=summary.value,
            loss=summary.loss,
            tree=tree.astype(np.int32),
            depth=np.full(len(tree), depth, dtype=np.int8),
            gain=np.zeros(len(tree)),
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
        self.rule[nodes] = self.left[nodes] = self.right[nodes] = NONE

    def splits_from_the_bottom(self) -> Sequence[Ints]:
        """The split nodes, a level at a time, so that children come before their parents."""
        splits = np.flatnonzero(self.is_split)
        depths = self.depth[splits]
        order = splits[np.argsort(depths, kind="stable")]
        return np.split(order, np.cumsum(np.bincount(depths))[:-1])[::-1]


class Predictors:
    """The predictors of some rows as one matrix, with each level as its code."""

    def __init__(self, columns: Sequence[Column], rows: int) -> None:
        self.rows = rows
        self.cells = np.empty((len(columns), rows))
        for cells, column in zip(self.cells, columns, strict=True):
            cells[:] = column.values
            if column.kind == "categorical":
                cells[np.isnan(cells)] = len(column.levels)
                cells += 1

    @classmethod
    def of(cls, records: Records) -> "Predictors":
        return cls(records.predictors, len(records))


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees may share subtrees, and the table may hold nodes that no root reaches."""

    nodes: Nodes
    roots: Ints
    rules: Rules
    orders: LevelOrders
    upper_takes_equal: bool  # whether a value equal to a threshold goes right

    def unseen_go_left(self, nodes: Ints) -> Bools:
        rows = self.nodes.rows
        return rows[self.nodes.left[nodes]] > rows[self.nodes.right[nodes]]

    def split_loss(self, nodes: Ints) -> Floats:
        loss = self.nodes.loss
        return loss[self.nodes.left[nodes]] + loss[self.nodes.right[nodes]]

    def goes_left(self, nodes: Ints, predictors: Predictors, rows: Ints) -> Bools:
        """The side that each row takes at its node, which must be split."""
        rules, rule = self.rules, self.nodes.rule.take(nodes)
        cells = predictors.cells.take(rules.column.take(rule) * predictors.rows + rows)
        threshold = rules.threshold.take(rule)
        goes_left = cells < threshold if self.upper_takes_equal else cells <= threshold

        def settle(entries: Ints, sides: Ints) -> None:
            unseen = self.unseen_go_left(nodes[entries])
            goes_left[entries] = (sides == LEFT) | (sides == UNSEEN) & unseen

        if len(gaps := np.flatnonzero(np.isnan(cells))):
            settle(gaps, rules.missing[rule[gaps]])
        if (rules.order != NONE).any():
            levels = np.flatnonzero(rules.order.take(rule) != NONE)
            codes = cells[levels].astype(np.intp)
            settle(levels, rules.side_of_levels(self.orders, rule[levels], codes))
        return goes_left

    def descend(self, starts: Ints, predictors: Predictors, rows: Ints) -> Ints:
        """The leaf that each row reaches from its own starting node."""
        leaves, is_split = starts.copy(), self.nodes.is_split
        children = np.stack([self.nodes.right, self.nodes.left], axis=1)
        moving = np.flatnonzero(is_split.take(starts))
        nodes, rows = starts[moving], rows[moving]
        while len(moving):
            nodes = children.take(2 * nodes + self.goes_left(nodes, predictors, rows))
            if not (going_on := is_split.take(nodes)).all():
                leaves[moving] = nodes
                moving, nodes, rows = moving[going_on], nodes[going_on], rows[going_on]
        return leaves

    def leaves_of(self, predictors: Predictors) -> Ints:
        """The leaf of every row in every tree: (trees, rows)."""
        rows = np.tile(np.arange(predictors.rows), len(self.roots))
        leaves = self.descend(self.roots.repeat(predictors.rows), predictors, rows)
        return leaves.reshape(len(self.roots), predictors.rows)

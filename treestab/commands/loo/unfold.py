"""From shared and own nodes to an ordinary forest, with one finished tree for each omitted row.

A tree points into the shared nodes wherever it can. It gets its own copy of a subtree when its
limits, which follow from its root and so differ from tree to tree, would stop or prune that subtree
differently.
"""

from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Floats, Ints
from treestab.commands.loo.shared import Trees
from treestab.commands.loo.visit import highest_pruning_loss
from treestab.commands.loo.waves import Waves
from treestab.comparison.overlap import Overlap
from treestab.tree.forest import Forest, Nodes
from treestab.tree.grow import finish
from treestab.tree.losses.base import TIE
from treestab.tree.prune import clears
from treestab.tree.rules import NONE
from treestab.tree.tree import Tree

NODES_AT_ONCE = 1 << 18
OWN = NONE  # in place of a shared node: the tree's own node at that depth


class Unfolded(NamedTuple):
    """Some finished trees, ready to be compared with the original."""

    forest: Forest
    overlap: Overlap
    is_full: Bools  # whether each tree had --max-leaves leaves before pruning


class _Level(NamedTuple):
    """The nodes that some trees need for themselves at one depth."""

    nodes: Nodes
    asked_by: Ints  # by node: its position among those that were asked for
    shared: Ints  # by node: the shared node that has its rows,
    omitted_leaf: Ints  # and the original leaf of the one that it lacks, or NONE


class Unfolding:
    """Works out once what all the trees can share. `forest_of` then gives any of them."""

    def __init__(self, original: Tree, trees: Trees, waves: Waves) -> None:
        self._trees, self._waves, self._grown = trees, waves, waves.nodes
        self._overlap = Overlap(original, waves.cells, len(waves.nodes))
        nodes_per_tree = len(waves.own)
        if trees.training.model.prunes:  # pruning is done in place, so nothing can be shared
            self._drop_what_no_tree_keeps()
            self._common = self._grown.take(np.arange(0))
            self._copy_below = np.full(len(self._grown), np.inf)
            nodes_per_tree = 2 * nodes_per_tree + 2 * len(original)
        else:
            self._common, self._copy_below = self._stopped_for_all()
        self.trees_at_once = max(max(NODES_AT_ONCE, len(self._common)) // nodes_per_tree, 1)

    def _stopped_for_all(self) -> tuple[Nodes, Floats]:
        """The shared nodes under the strictest tree's --min-gain, and by node the --min-gain
        below which a tree would grow its subtree further, and so needs a copy.
        """
        nodes = self._grown.copy()
        strictest = self._trees.stopping.min_gain.max()
        is_stopped = nodes.is_split & ~clears(nodes.gain, nodes.loss, strictest)
        copy_below = np.where(is_stopped, nodes.gain - TIE * nodes.loss, -np.inf)
        nodes.unlink(is_stopped)
        for level in nodes.splits_from_the_bottom():
            left, right = nodes.left[level], nodes.right[level]
            copy_below[level] = np.maximum(copy_below[left], copy_below[right])
        return nodes, copy_below

    def _drop_what_no_tree_keeps(self) -> None:
        """Remove subtrees that cannot pay for themselves at the lowest price asked of them."""
        if self._trees.training.model.max_leaves:
            return
        nodes, price = self._grown, self._waves.leaf_prices
        highest = highest_pruning_loss(self._trees, nodes)
        least_cost = np.minimum(nodes.loss, highest)
        for level in nodes.splits_from_the_bottom():
            cost = price[level] + least_cost[nodes.left[level]] + least_cost[nodes.right[level]]
            least_cost[level] = np.minimum(least_cost[level], cost)
            nodes.unlink(level[highest[level] <= cost])

    def forest_of(self, trees: Ints) -> Unfolded:
        """Walk down these trees together, and give each the nodes that it cannot share."""
        training, stopping = self._trees.training, self._trees.stopping.take(trees)
        count = len(self._common)
        levels = [_Level(self._common, trees[:0], np.arange(count), np.full(count, NONE))]
        # What is asked for at each depth: pairs of a position in `trees` and a shared node or OWN.
        tree, shared = np.arange(len(trees)), np.full(len(trees), OWN)
        roots = parents = tree
        while len(tree):
            level = self._level(len(levels) - 1, trees, tree, shared, stopping.min_gain)
            in_forest = shared  # where no node is made, the common one serves
            in_forest[level.asked_by] = count + np.arange(len(level.nodes))
            if len(levels) == 1:
                roots = in_forest
            else:
                above = levels[-1].nodes
                above.left[parents], above.right[parents] = in_forest.reshape(2, -1)
            levels.append(level)
            nodes, count = level.nodes, count + len(level.nodes)
            parents = np.flatnonzero(nodes.is_split)
            tree = np.tile(nodes.tree[parents].astype(np.intp), 2)
            shared = np.append(nodes.left[parents], nodes.right[parents]).astype(np.intp)

        nodes, is_full = Nodes.concat([level.nodes for level in levels]), np.zeros(len(trees), bool)
        if max_leaves := training.model.max_leaves:
            is_full = np.bincount(nodes.tree[~nodes.is_split]) >= max_leaves
        overlap = self._overlap.for_nodes(
            np.concatenate([level.shared for level in levels]),
            np.concatenate([level.omitted_leaf for level in levels]),
        )
        return Unfolded(
            finish(training, nodes, roots, stopping, self._waves.rules), overlap, is_full
        )

    def _level(self, depth: int, trees: Ints, tree: Ints, shared: Ints, min_gain: Floats) -> _Level:
        """The own nodes, and then the copies. An own node's refit is written into `shared`."""
        wants_own = np.flatnonzero(shared == OWN)
        at_depth = self._waves.own[depth if len(wants_own) else 0]
        shared[wants_own] = at_depth.refit[trees[tree[wants_own]]]
        wants_own = wants_own[shared[wants_own] == OWN]
        wants_copy = np.flatnonzero((shared != OWN) & (self._copy_below[shared] > min_gain[tree]))

        owners = trees[tree[wants_own]]
        own, copies = at_depth.take(owners), self._grown.take(shared[wants_copy])
        copies.unlink(~clears(copies.gain, copies.loss, min_gain[tree[wants_copy]]))
        nodes, asked_by = Nodes.concat([own, copies]), np.append(wants_own, wants_copy)
        nodes.tree[:] = tree[asked_by]
        omitted_leaf = self._trees.leaf_of_row[self._trees.omitted[owners]]
        return _Level(
            nodes,
            asked_by,
            np.append(own.shared, shared[wants_copy]),
            np.append(omitted_leaf, np.full(len(copies), NONE)),
        )

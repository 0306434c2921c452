"""From shared sites and each row's steps to a forest with one finished tree for each row.

A tree points into the shared nodes wherever it can. It gets its own copy of a subtree when its
bars, which differ from row to row, would stop or prune that subtree differently.
"""

from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Ints
from treestab.commands.loo.branching import Branching
from treestab.commands.loo.sites import Visitor
from treestab.comparison.overlap import Overlap
from treestab.tree.forest import Forest, Nodes
from treestab.tree.grow import finish
from treestab.tree.losses.base import TIE
from treestab.tree.prune import clears
from treestab.tree.rules import NONE
from treestab.tree.tree import Tree

NODES_AT_ONCE = 1 << 18


class Unfolded(NamedTuple):
    forest: Forest
    overlap: Overlap
    is_full: Bools  # whether each tree had --max-leaves leaves before pruning


class Unfolding:
    def __init__(self, original: Tree, visitor: Visitor, branching: Branching) -> None:
        self._visitor, self._branching = visitor, branching
        self._overlap = Overlap(original, branching.cells, len(branching.nodes))
        self._grown = nodes = branching.nodes
        own_nodes = len(branching.steps)
        if visitor.training.model.prunes:
            self._drop_what_no_tree_keeps()
            self._shared, self._wakes_below = nodes.take(np.arange(0)), np.full(len(nodes), np.inf)
            own_nodes = 2 * own_nodes + 2 * len(original)
        else:
            self._share_at_the_highest_bar()
        self.rows_at_once = max(max(NODES_AT_ONCE, len(self._shared)) // own_nodes, 1)

    def _share_at_the_highest_bar(self) -> None:
        """Stop the shared subtrees there, and note the bar below which each would grow on."""
        self._shared = nodes = self._grown.take(np.arange(len(self._grown)))
        asleep = nodes.is_split & ~clears(nodes.gain, nodes.loss, self._visitor.bars.gain.max())
        self._wakes_below = wakes = np.where(asleep, nodes.gain - TIE * nodes.loss, -np.inf)
        nodes.unlink(asleep)
        for level in nodes.splits_from_the_bottom():
            wakes[level] = np.maximum(wakes[nodes.left[level]], wakes[nodes.right[level]])

    def _drop_what_no_tree_keeps(self) -> None:
        """Remove subtrees that cannot pay for themselves at the lowest price asked of them."""
        if self._visitor.training.model.max_leaves:
            return
        nodes, price = self._grown, self._branching.prices
        highest = self._visitor.highest_pruning_loss(nodes)
        least_cost = np.minimum(nodes.loss, highest)
        for level in nodes.splits_from_the_bottom():
            cost = price[level] + least_cost[nodes.left[level]] + least_cost[nodes.right[level]]
            least_cost[level] = np.minimum(least_cost[level], cost)
            nodes.unlink(level[highest[level] <= cost])

    def trees_without(self, rows: Ints) -> Unfolded:
        training, bars = self._visitor.training, self._visitor.bars.take(rows)
        levels, total = [self._shared], len(self._shared)
        sets, omitted = [np.arange(total)], [np.full(total, NONE)]
        # The nodes wanted at this depth: each is its tree's next step (NONE) or a site.
        tree, site = np.arange(len(rows)), np.full(len(rows), NONE)
        roots = parents = tree
        depth = 0
        while len(tree):
            on_path = np.flatnonzero(site == NONE)
            steps = self._branching.steps[depth if len(on_path) else 0]
            site[on_path] = steps.refit[rows[tree[on_path]]]
            on_path = on_path[site[on_path] == NONE]
            copied = np.flatnonzero((site != NONE) & (self._wakes_below[site] > bars.gain[tree]))

            own_rows = rows[tree[on_path]]
            own, copies = steps.take(own_rows), self._grown.take(site[copied])
            copies.unlink(~clears(copies.gain, copies.loss, bars.gain[tree[copied]]))
            level = Nodes.concat([own, copies])
            new = np.append(on_path, copied)
            level.tree[:] = tree[new]
            sets += [own.site, site[copied]]
            omitted += [self._visitor.leaf_of_row[own_rows], np.full(len(copied), NONE)]

            site[new] = total + np.arange(len(new))
            if depth:
                levels[-1].left[parents], levels[-1].right[parents] = site.reshape(2, -1)
            else:
                roots = site
            levels.append(level)
            total, depth, parents = total + len(new), depth + 1, np.flatnonzero(level.is_split)
            tree = np.tile(level.tree[parents].astype(np.intp), 2)
            site = np.append(level.left[parents], level.right[parents]).astype(np.intp)

        nodes = Nodes.concat(levels)
        is_full = np.zeros(len(rows), dtype=bool)
        if max_leaves := training.model.max_leaves:
            is_full = np.bincount(nodes.tree[~nodes.is_split]) >= max_leaves
        forest = finish(training, nodes, roots, bars, self._branching.rules)
        overlap = self._overlap.for_nodes(np.concatenate(sets), np.concatenate(omitted))
        return Unfolded(forest, overlap, is_full)

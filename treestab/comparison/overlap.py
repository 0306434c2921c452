"""How the rows in other trees' nodes fall among the original tree's leaves.

That is all that a comparison needs to know about rows, and there are far fewer cells than rows.
"""

import copy
from dataclasses import dataclass

import numpy as np

from treestab.arrays import Columnar, Groups, Ints, distinct
from treestab.tree.forest import Forest
from treestab.tree.rules import NONE
from treestab.tree.sets import RowSets
from treestab.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Cells(Columnar):
    """Counts of the rows that are both in a set and in one leaf of the original tree."""

    set: Ints
    leaf: Ints
    count: Ints

    @classmethod
    def of_sets(cls, sets: RowSets, ids: Ints, leaf_of_row: Ints) -> Cells:
        """For sets whose rows are in the order of their leaves."""
        leaves = leaf_of_row.take(sets.rows)
        is_start = np.concatenate([[True], leaves[1:] != leaves[:-1]])
        is_start[sets.starts] = True
        starts = np.flatnonzero(is_start)
        owner = np.searchsorted(sets.ends, starts, side="right")
        return cls(ids[owner], leaves[starts], np.diff(starts, append=len(leaves)))

    def merged(self, leaves: int) -> Cells:
        """In order of set and leaf, each pair once."""
        first, which = distinct(self.set.astype(np.int64) * leaves + self.leaf)
        return Cells(self.set[first], self.leaf[first], np.bincount(which, self.count).astype(int))


class Overlap:
    """Each node of a forest holds one set of judged rows, perhaps less one omitted row."""

    def __init__(self, original: Tree, cells: Cells, sets: int) -> None:
        self._ends, self._cells = original.ends, cells.merged(len(original))
        self._keys = self._cells.set.astype(np.int64) * len(original) + self._cells.leaf
        self._running = np.concatenate([[0], np.cumsum(self._cells.count)])
        self._by_set = Groups(np.bincount(self._cells.set, minlength=sets))
        self._set_of_node: Ints = np.arange(sets)
        self._omitted_leaf: Ints = np.full(sets, NONE)
        self.stayed = cells.take(np.arange(0))  # the rows that end at a split, under surrogates

    @classmethod
    def of_leaves(
        cls, original: Tree, forest: Forest, before: Ints, after: Ints, rows: Ints | None = None
    ) -> Overlap:
        """From each judged row's leaf before and after. The forest's trees must share no nodes.

        `rows` says how many rows each entry stands for, if not one.
        """
        nodes = forest.nodes
        parent, splits = np.full(len(nodes), NONE), np.flatnonzero(nodes.is_split)
        parent[nodes.left[splits]] = parent[nodes.right[splits]] = splits
        node, leaf = after.ravel(), np.broadcast_to(before, after.shape).ravel()
        copies = None if rows is None else np.broadcast_to(rows, after.shape).ravel()
        if len(nodes) * len(original) < 4 * len(node):
            counts = np.bincount(node.astype(np.intp) * len(original) + leaf, copies).astype(
                np.intp
            )
            keys = np.flatnonzero(counts)
            levels = [Cells(keys // len(original), keys % len(original), counts[keys])]
        else:
            levels = [
                Cells(node, leaf, np.ones_like(node) if copies is None else copies).merged(
                    len(original)
                )
            ]
        stayed = levels[0].take(nodes.is_split[levels[0].set])
        while len(levels[-1]):
            up = Cells(parent[levels[-1].set], levels[-1].leaf, levels[-1].count)
            levels.append(up.take(up.set != NONE))
        overlap = cls(original, Cells.concat(levels), len(nodes))
        overlap.stayed = stayed
        return overlap

    def for_nodes(self, set_of_node: Ints, omitted_leaf: Ints) -> Overlap:
        """For nodes that hold these sets, less a row of the given original leaf (or NONE)."""
        view = copy.copy(self)
        view._set_of_node, view._omitted_leaf = set_of_node, omitted_leaf
        return view

    def divided(self, nodes: Ints, splits: Ints, rights: Ints) -> tuple[Ints, Ints]:
        """How many of each node's rows are on the left, and the right, of an original split."""
        sets = self._set_of_node.take(nodes)
        runs = Groups.of_equal(sets, splits)  # neighbouring trees mostly ask the same question
        edges = np.array([splits + 1, rights, self._ends.take(splits)])
        keys = sets[runs.starts].astype(np.int64) * len(self._ends) + edges[:, runs.starts]
        before = runs.spread(self._running[np.searchsorted(self._keys, keys)])
        omitted = self._omitted_leaf.take(nodes)
        before -= (omitted != NONE) & (omitted < edges)
        return before[1] - before[0], before[2] - before[1]

    def cell_counts(self, nodes: Ints) -> Ints:
        """How many cells each of these nodes has."""
        return self._by_set.counts[self._set_of_node[nodes]]

    def cells(self, nodes: Ints) -> Cells:
        """The cells of these nodes, with `set` as a position in `nodes`. A count may be 0."""
        groups = Groups(self.cell_counts(nodes))
        cells = self._cells.take(
            groups.counting_from(self._by_set.starts[self._set_of_node[nodes]])
        )
        is_omitted = cells.leaf == groups.spread(self._omitted_leaf[nodes])
        return Cells(groups.owners(), cells.leaf, cells.count - is_omitted)

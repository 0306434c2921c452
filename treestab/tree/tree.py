"""One fitted tree, with its nodes numbered depth first and named by their paths."""

from dataclasses import replace

import numpy as np

from treestab.arrays import Ints, stable_order
from treestab.errors import InputError
from treestab.tree.forest import Forest, Predictors
from treestab.tree.rules import NONE
from treestab.tree.sets import RowSets

ROOT = "root"


class Tree:
    """The subtree of node `i` is the nodes `i:ends[i]`, so its left child is `i + 1`."""

    def __init__(self, forest: Forest, tree: int = 0) -> None:
        left, right = forest.nodes.left.tolist(), forest.nodes.right.tolist()
        kept: list[int] = []
        self.paths: list[str] = []
        pending = [(int(forest.roots[tree]), "")]
        while pending:
            node, path = pending.pop()
            kept.append(node)
            self.paths.append(path or ROOT)
            if left[node] != NONE:
                pending += [(right[node], path + "R"), (left[node], path + "L")]

        self.in_forest = np.array(kept)
        renumbered = np.full(len(left) + 1, NONE)  # the spare entry maps NONE to itself
        renumbered[self.in_forest] = np.arange(len(kept))
        nodes = forest.nodes.take(self.in_forest)
        self.nodes = replace(nodes, left=renumbered[nodes.left], right=renumbered[nodes.right])
        self.forest = replace(forest, nodes=self.nodes, roots=np.zeros(1, dtype=np.intp))
        self.ends = np.arange(1, len(kept) + 1)
        for level in self.nodes.splits_from_the_bottom():
            self.ends[level] = self.ends[self.nodes.right[level]]

    def __len__(self) -> int:
        return len(self.paths)

    @property
    def splits(self) -> Ints:
        return np.flatnonzero(self.nodes.is_split)

    @property
    def leaves(self) -> Ints:
        return np.flatnonzero(~self.nodes.is_split)

    def find(self, path: str) -> int:
        """The node at a path such as "LR", in either letter case."""
        name = ROOT if str(path).lower() == ROOT else str(path).upper()
        if name not in self.paths:
            known = sorted(self.paths[1:], key=len)[:6]
            raise InputError(
                f"The tree has no node {path!r}. Its nodes are {', '.join([ROOT, *known])}"
                f"{', ...' if len(self) > 7 else '.'}"
            )
        return self.paths.index(name)

    def leaves_of(self, predictors: Predictors) -> Ints:
        """The node at which each row ends."""
        return np.asarray(self.forest.leaves_of(predictors)[0])


class Placement:
    """Where some rows fall in a tree. `by_leaf` lists them so that each node's are consecutive."""

    def __init__(self, tree: Tree, leaves: Ints) -> None:
        self.leaves = leaves
        self.by_leaf = stable_order(leaves)
        running = np.concatenate([[0], np.cumsum(np.bincount(leaves, minlength=len(tree)))])
        self._starts = running[:-1]
        self.counts = running[tree.ends] - self._starts

    def rows_of(self, nodes: Ints) -> RowSets:
        """The rows that reach each of these nodes, in the order of their leaves."""
        return RowSets.slices(self.by_leaf, self._starts[nodes], self.counts[nodes])

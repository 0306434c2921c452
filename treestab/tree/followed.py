"""A tree fitted elsewhere, whose choices break our ties."""

from dataclasses import dataclass, replace

import numpy as np

from treestab.arrays import Array, Bools, Floats, Ints
from treestab.tree.forest import Nodes
from treestab.tree.orderings import Orderings
from treestab.tree.rules import NONE

OTHER_COLUMNS = 1 << 62  # added to a cut's precedence, to put it after the followed column's
NEVER = 1 << 62


@dataclass(frozen=True, eq=False)
class Followed:
    """Its nodes, with the root first. A leaf has a negative column, and NONE for its children.

    A node of ours has the *counterpart* at the same path, or NONE. Among tied candidates, the
    counterpart's column wins, and then the cut nearest to its threshold. Every refit does the same,
    so that a tie that was there all along does not look like a change.
    """

    column: Ints
    threshold: Floats
    missing_left: Bools
    left: Ints
    right: Ints
    turn: Ints  # rises in the order in which nodes were split; NEVER if no split was kept
    joins_close_values: bool = False  # see `with_close_values_joined`

    def from_node(self, node: int) -> Followed:
        """The subtree of a node, or a single leaf for NONE. The other nodes stay, unreached."""

        def first(per_node: Array, leaf: float) -> Array:
            return np.append(np.append(per_node, [leaf])[node], per_node[1:]).astype(per_node.dtype)

        return replace(
            self,
            column=first(self.column, NONE),
            threshold=first(self.threshold, 0),
            missing_left=first(self.missing_left, 0),
            left=first(self.left, NONE),
            right=first(self.right, NONE),
            turn=first(self.turn, NEVER),
        )

    def columns_of(self, counterparts: Ints) -> Ints:
        """The column on which each counterpart splits, or NONE."""
        return np.asarray(np.append(self.column, [NONE])[counterparts])

    def children_of(self, counterparts: Ints) -> Ints:
        """The counterparts of the left children, and then of the right ones."""
        sides = [np.append(side, [NONE])[counterparts] for side in (self.left, self.right)]
        return np.concatenate(sides)

    def counterparts(self, nodes: Nodes, roots: Ints) -> Ints:
        """Of all the nodes of some trees, which must share none."""
        found, level = np.full(len(nodes), NONE), roots
        found[roots] = 0
        while len(parents := level[nodes.is_split[level]]):
            level = np.append(nodes.left[parents], nodes.right[parents])
            found[level] = self.children_of(found[parents])
        return found

    def turns(self, nodes: Nodes, roots: Ints) -> Ints:
        """The `turn` of each node's counterpart."""
        return np.asarray(np.append(self.turn, [NEVER])[self.counterparts(nodes, roots)])

    def precedence(self, every: Orderings, counterparts: Ints, ordering: Ints, low: Ints) -> Ints:
        """`Orderings.precedence`, for cuts in nodes with these counterparts."""
        key, column = every.precedence(ordering, low) + OTHER_COLUMNS, every.column[ordering]
        is_followed = self.columns_of(counterparts) == column
        for index in np.unique(column[is_followed]):
            cuts = np.flatnonzero(is_followed & (column == index))
            theirs = counterparts[cuts]
            offset = low[cuts] - every.values[index].code_below(self.threshold[theirs])
            # Their own cut is the highest that is not above their threshold.
            distance = np.where(offset > 0, (1 << 32) + offset, -offset)
            other_side = every.missing_first[ordering[cuts]] != self.missing_left[theirs]
            key[cuts] = 2 * distance + other_side
        return key

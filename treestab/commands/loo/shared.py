"""The tables in which leave-one-out trees are kept while they grow."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treestab.arrays import Columnar, Floats, Ints
from treestab.tree.forest import Nodes
from treestab.tree.prune import Stopping
from treestab.tree.sets import RowSets
from treestab.tree.training import Training


@dataclass(frozen=True, eq=False)
class Trees:
    """The trees being grown. Tree `i` omits the training row `omitted[i]`."""

    training: Training  # with its rows in the order of the original tree's leaves
    leaf_of_row: Ints  # in the original tree
    omitted: Ints
    stopping: Stopping  # by tree


@dataclass(frozen=True, eq=False)
class Demands(Columnar):
    """What is asked of some shared nodes.

    A tree *uses* a shared node whole if its omitted row lies elsewhere. The limits are the loosest
    among those trees, and infinite if there are none.
    """

    depth: Ints
    min_gain: Floats
    leaf_price: Floats
    counterpart: Ints  # see Followed

    @classmethod
    def of_unused(cls, depth: Ints, counterpart: Ints) -> Demands:
        """For nodes that no tree uses yet."""
        min_gain, leaf_price = np.full((2, len(depth)), np.inf)
        return cls(depth, min_gain, leaf_price, counterpart)

    def use(self, nodes: Ints, min_gain: Floats, leaf_price: Floats) -> None:
        """Note that trees with these limits use these nodes, which may repeat."""
        np.minimum.at(self.min_gain, nodes, min_gain)
        np.minimum.at(self.leaf_price, nodes, leaf_price)


class Wave(NamedTuple):
    """Shared nodes that have yet to be searched."""

    ids: Ints  # consecutive numbers among all the shared nodes
    demands: Demands
    sets: RowSets

    def take(self, run: Ints) -> Wave:
        """Some consecutive nodes."""
        return Wave(self.ids[run], self.demands.take(run), self.sets.consecutive(run))


@dataclass(frozen=True, eq=False)
class OwnNodes(Nodes):
    """Each tree's own node at one depth: a shared node less the tree's omitted row.

    One child is a shared node. The other would hold that row, so it is the tree's next own node,
    and is NONE here.
    """

    shared: Ints  # the shared node that has these rows and the omitted one
    refit: Ints  # a shared node of just these rows that takes this node's place, or NONE

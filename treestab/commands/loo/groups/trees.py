"""The tree without each group: grown from its root, or only below the nodes that do not stand."""

import copy
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Ints, portions
from treestab.commands.loo.groups.sharing import Visits, may_keep_a_split
from treestab.comparison.overlap import Overlap
from treestab.tree.forest import Forest, Nodes, Predictors
from treestab.tree.grow import Growth, finish, grow
from treestab.tree.prune import Stopping, clears
from treestab.tree.rules import LevelOrders, Rules, renumber
from treestab.tree.sets import RowSets
from treestab.tree.training import Training
from treestab.tree.tree import Placement, Tree

ROWS_AT_ONCE = 1 << 18
NODE_COST = 8  # in rows: what one node of one tree costs to prune and compare


class Shared(NamedTuple):
    """The original tree before pruning, and what is known of its nodes without each group."""

    grown: Tree
    placement: Placement
    visits: Visits


class Batch(NamedTuple):
    """Groups whose trees are grown together."""

    groups: Ints
    shares: bool  # whether the original's root stands without each of them


class Trees(NamedTuple):
    """One for each group of a batch. Their rules point into orders of their own."""

    forest: Forest
    overlap: Overlap  # with the original, on all the rows


@dataclass(frozen=True, eq=False)
class Grower:
    """All that a batch needs, and so all that is sent to a worker."""

    training: Training
    predictors: Predictors
    original: Tree
    leaves: Ints  # of each row, in the original
    group_of_row: Ints
    shared: Shared | None

    def batches(self) -> list[Batch]:
        """Every group once, in batches of about equal work."""
        work = np.full(self.group_of_row.max() + 1, len(self.group_of_row))
        shares = np.zeros(len(work), dtype=bool)
        if self.shared:
            grown, _, visits = self.shared
            shares[visits.group[visits.stands & (visits.node == 0)]] = True
            regrown = np.bincount(visits.group, visits.rows * ~visits.stands).astype(np.intp)
            work = np.where(shares, regrown + NODE_COST * len(grown), work)
        return [
            Batch(groups[part], kind)
            for kind in (False, True)
            if len(groups := np.flatnonzero(shares == kind))
            for part in portions(work[groups], ROWS_AT_ONCE)
        ]

    def trees(self, batch: Batch) -> Trees:
        """The finished trees, in the order of the batch's groups."""
        if self.shared and batch.shares:
            return _Graft(self, self.shared, batch.groups).trees()
        training = replace(self.training, orders=LevelOrders())
        forest = grow(training, RowSets.where(self.group_of_row != batch.groups[:, None])).pruned()
        leaves = forest.leaves_of(self.predictors)
        return Trees(forest, Overlap.of_leaves(self.original, forest, self.leaves, leaves))


class _Graft:
    """A copy of the grown tree for each group, with new subtrees where its nodes do not stand.

    The copy of node `i` for the batch's group `j` is node `i * groups + j`, so roots come first.
    """

    def __init__(self, grower: Grower, shared: Shared, groups: Ints) -> None:
        self._grower, self._shared, self._groups = grower, shared, groups
        self._training = replace(grower.training, orders=copy.deepcopy(shared.grown.forest.orders))
        self._source, tree = np.divmod(np.arange(len(shared.grown) * len(groups)), len(groups))
        self._roots = np.arange(len(groups))
        self._copies = copies = replace(shared.grown.nodes.take(self._source), tree=tree)
        for children in (copies.left, copies.right):
            children[copies.is_split] = (children * len(groups) + tree)[copies.is_split]

        visits = shared.visits.take(np.isin(shared.visits.group, groups))
        visited = visits.node * len(groups) + np.searchsorted(groups, visits.group)
        for name in ("rows", "weight", "value", "loss", "gain"):
            getattr(copies, name)[visited] = getattr(visits, name)
        self._stopping = Stopping.set_by(self._training, copies.take(self._roots))
        self._is_regrown = self._may_now_split()
        self._is_regrown[visited] = ~visits.stands

    def _may_now_split(self) -> Bools:
        """The leaves that might split with the same rows, since their tree asks less of a split."""
        training, copies, grown = self._training, self._copies, self._shared.grown.nodes
        at_first = Stopping.set_by(training, grown.take(np.zeros(len(grown), dtype=np.intp)))
        was_searched = may_keep_a_split(training, grown, grown.depth, at_first)[self._source]
        asked = self._stopping.take(copies.tree)
        is_open = ~copies.is_split & may_keep_a_split(training, copies, copies.depth, asked)
        return is_open & (~was_searched | clears(copies.gain, copies.loss, asked.min_gain))

    def trees(self) -> Trees:
        """Grow the new subtrees, count the rows in every node, and then prune."""
        copies, is_reached = self._copies, np.ones(len(self._copies), dtype=bool)
        for splits in reversed(copies.splits_from_the_bottom()):
            goes_on = is_reached[splits] & ~self._is_regrown[splits]
            is_reached[copies.left[splits]] = is_reached[copies.right[splits]] = goes_on
        regrown = np.flatnonzero(is_reached & self._is_regrown)
        kept_leaves = np.flatnonzero(is_reached & ~self._is_regrown & ~copies.is_split)

        forest = self._with_subtrees(regrown)
        overlap, nodes = self._overlap(forest, regrown, kept_leaves), forest.nodes
        nodes.unlink(~clears(nodes.gain, nodes.loss, self._stopping.min_gain[nodes.tree]))
        return Trees(
            finish(self._training, nodes, self._roots, self._stopping, forest.rules), overlap
        )

    def _with_subtrees(self, regrown: Ints) -> Forest:
        """The trees before pruning."""
        copies, grown = self._copies, self._shared.grown.forest
        nodes, rules = [copies], [grown.rules]
        for depth in np.unique(copies.depth[regrown]).tolist():
            tops = regrown[copies.depth[regrown] == depth]
            growth = self._grow_below(tops, depth)
            new = growth.nodes
            new = replace(new, tree=copies.tree[tops][new.tree], depth=new.depth + depth)
            renumber(new.rule, sum(map(len, rules)))
            for children in (new.left, new.right):
                renumber(children, sum(map(len, nodes)))
            # Each subtree's root takes the place of a copy, and hands over its children.
            copies.put(tops, new.take(np.arange(len(tops))))
            new.unlink(np.arange(len(tops)))
            nodes.append(new)
            rules.append(growth.rules)
        orders = self._training.orders
        return Forest(
            Nodes.concat(nodes), self._roots, Rules.concat(rules), orders, grown.upper_takes_equal
        )

    def _grow_below(self, tops: Ints, depth: int) -> Growth:
        """A subtree for each of these copies, all at one depth, without its group's rows."""
        tree, model = self._copies.tree[tops], self._training.model
        sets = self._shared.placement.rows_of(self._source[tops])
        sets = sets.keeping(self._grower.group_of_row[sets.rows] != sets.spread(self._groups[tree]))
        training = replace(self._training, model=replace(model, max_depth=model.max_depth - depth))
        return grow(training, sets, stopping=self._stopping.take(tree))

    def _overlap(self, forest: Forest, regrown: Ints, kept_leaves: Ints) -> Overlap:
        """Only the rows of new subtrees are routed. A leaf that is kept counts for all its rows."""
        grower, placement = self._grower, self._shared.placement
        sets = placement.rows_of(self._source[regrown])
        reached = forest.descend(sets.spread(regrown), grower.predictors, sets.rows)
        in_original = np.zeros(len(self._shared.grown), dtype=np.intp)
        in_original[placement.leaves] = grower.leaves
        kept = self._source[kept_leaves]
        return Overlap.of_leaves(
            grower.original,
            forest,
            before=np.concatenate([grower.leaves[sets.rows], in_original[kept]]),
            after=np.concatenate([reached, kept_leaves]),
            rows=np.concatenate([np.ones_like(reached), placement.counts[kept]]),
        )

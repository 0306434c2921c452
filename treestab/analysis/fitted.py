"""A tree fitted to a data set, with what every analysis needs of the two."""

from functools import cached_property

import numpy as np

from treestab.analysis.margins import Challenge, Margins, find_margins
from treestab.arrays import Bools, Floats, Ints, distinct, even_portions, portions
from treestab.comparison.compare import Pairs
from treestab.comparison.overlap import Overlap
from treestab.data.dataset import Dataset
from treestab.options.model import DEPTH_LIMIT, Model
from treestab.tree.followed import Followed
from treestab.tree.forest import Forest, Predictors
from treestab.tree.grow import Guide, grow
from treestab.tree.losses.base import TIE
from treestab.tree.rules import NONE
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier, Training, may_split
from treestab.tree.tree import Placement, Tree
from treestab.work import in_parallel

ROWS_AT_ONCE = 1 << 18


class Fitted:
    """`guide` may overrule the search; see `grow`."""

    def __init__(self, data: Dataset, training: Training, guide: Guide | None = None) -> None:
        self.data, self.training = data, training
        self.growth = grow(training, training.everything(), guide)
        self.tree = Tree(self.growth.pruned())
        self.placement = Placement(self.tree, self._leaves())

    def _leaves(self) -> Ints:
        """Each row's leaf: the last node on its way down that pruning has left."""
        grown, tree, last_node = self.growth.nodes, self.tree, self.growth.last_node
        assert last_node is not None
        kept_as = np.full(len(grown), NONE)
        kept_as[tree.in_forest] = np.arange(len(tree))
        for level in reversed(grown.splits_from_the_bottom()):
            for children in (grown.left[level], grown.right[level]):
                is_cut = kept_as[children] == NONE
                kept_as[children[is_cut]] = kept_as[level[is_cut]]
        return np.asarray(kept_as.take(last_node))

    @classmethod
    def of(cls, data: Dataset, model: Model, followed: Followed | None = None) -> Fitted:
        return cls(data, Training.prepare(data, model, followed))

    @property
    def model(self) -> Model:
        return self.training.model

    @property
    def stopped_at_depth_limit(self) -> bool:
        """Whether some leaf was left unsplit only because no tree may be any deeper."""
        deepest = self.tree.nodes.take(self.tree.nodes.depth == DEPTH_LIMIT)
        return bool(may_split(self.model, deepest, 0).any())

    @cached_property
    def predictors(self) -> Predictors:
        """A copy of them all, so kept only for analyses that route every row again."""
        return Predictors.of(self.data)

    @property
    def predictions(self) -> Floats:
        return self.tree.nodes.value[self.placement.leaves]

    @cached_property
    def margins(self) -> Margins:
        """One entry for each of `tree.splits`."""
        splits, nodes = self.tree.splits, self.tree.nodes

        def of_some(part: Ints) -> Margins:
            ordering_gains = self.growth.ordering_gains[nodes.rule[splits[part]]]
            return find_margins(self.challenge(splits[part]), ordering_gains)

        parts = list(even_portions(nodes.rows[splits], ROWS_AT_ONCE)) or [splits]
        return Margins.concat(list(in_parallel(of_some, parts)))

    @cached_property
    def close_calls(self) -> Bools:
        """For each node, whether another partition tied with its split."""
        margins, splits = self.margins, self.tree.splits
        margin = np.append(margins.standing.margin, np.inf)[margins.runner_up]
        tied = np.zeros(len(self.tree), dtype=bool)
        tied[splits] = np.abs(margin) <= TIE * self.tree.nodes.loss[splits]
        return tied

    def challenge(self, splits: Ints) -> Challenge:
        """These splits of the tree, ready to have other cuts set against them."""
        nodes, sets = self.tree.nodes, self.placement.rows_of(splits)
        leaves = self.placement.leaves.take(sets.rows)
        goes_left = (leaves > sets.spread(splits)) & (leaves < sets.spread(nodes.right[splits]))
        return Challenge(
            Frontier(self.training, sets),
            goes_left,
            nodes.gain[splits],
            leaves == sets.spread(splits),
        )

    def judge_on_own_rows(self, forest: Forest, sets: RowSets) -> Overlap:
        """The overlap of trees that are each judged on the rows that they were grown on."""
        after = forest.descend(sets.spread(forest.roots), self.predictors, sets.rows)
        return Overlap.of_leaves(self.tree, forest, self.placement.leaves[sets.rows], after)

    def judge_on_all_rows(self, forest: Forest) -> tuple[Ints, Overlap]:
        """Each original row's leaf in each of other trees (trees, rows), and their overlap."""
        leaves = forest.leaves_of(self.predictors)
        return leaves, Overlap.of_leaves(self.tree, forest, self.placement.leaves, leaves)

    def vanished_for_want_of_rows(self, forest: Forest, pairs: Pairs) -> Bools:
        """Where a split became a leaf that has too few rows for it."""
        vanished = self.tree.nodes.is_split[pairs.original] & ~forest.nodes.is_split[pairs.node]
        too_small = forest.nodes.rows[pairs.node] < self.model.fewest_rows_to_split
        too_small |= forest.nodes.weight[pairs.node] < 2 * (self.model.min_weight or 0)
        return vanished & (too_small | (pairs.smaller_side < self.model.min_leaf))

    def loss_under(self, own_nodes: Ints, forest: Forest, nodes: Ints) -> Floats:
        """The loss of each of this tree's nodes if it were split as the forest's node is."""
        loss = self.tree.nodes.loss[own_nodes]
        splits = np.flatnonzero(forest.nodes.is_split[nodes])
        for portion in portions(self.placement.counts[own_nodes[splits]], ROWS_AT_ONCE):
            asked = splits[portion]
            sets = self.placement.rows_of(own_nodes[asked])
            sides = sets.divide(
                forest.goes_left(sets.spread(nodes[asked]), self.predictors, sets.rows)
            )
            filled, losses = sides.counts > 0, np.zeros(len(sides))
            losses[filled] = Frontier(
                self.training, RowSets(sides.rows, sides.counts[filled])
            ).summary.loss
            loss[asked] = losses.reshape(2, -1).sum(axis=0)
        return loss

    def only_broke_a_tie(self, forest: Forest, pairs: Pairs) -> Bools:
        """Where the new split was, on the original rows, tied with the one that it replaced."""
        nodes, rule = self.tree.nodes, forest.nodes.rule[pairs.node]
        changed = np.flatnonzero((pairs.moved > 0) & (rule != NONE))
        first, which = distinct(
            rule[changed].astype(np.int64) * len(nodes) + pairs.original[changed]
        )
        old, new = pairs.original[changed[first]], pairs.node[changed[first]]
        excess = self.loss_under(old, forest, new) - self.tree.forest.split_loss(old)
        tied = np.zeros(len(pairs), dtype=bool)
        tied[changed] = (np.abs(excess) <= TIE * nodes.loss[old])[which]
        return tied

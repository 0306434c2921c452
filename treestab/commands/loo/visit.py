"""One visit to some shared nodes: their own splits, and their splits without each row."""

from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Floats, Ints, portions
from treestab.commands.loo.contest import choose
from treestab.commands.loo.forks import Forks, fork
from treestab.commands.loo.scoring import Omissions
from treestab.commands.loo.shared import Demands, OwnNodes, Trees, Wave
from treestab.comparison.overlap import Cells
from treestab.tree.cuts import Cuts
from treestab.tree.forest import Nodes
from treestab.tree.losses.base import Summary
from treestab.tree.prune import clears, may_pay, pruning_loss
from treestab.tree.rules import NONE, Rules
from treestab.tree.search import Survey
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier, may_split

ROWS_AT_ONCE = 1 << 20


class Waiting(NamedTuple):
    """By training row: the tree that omits it, and the shared node that holds its next own node."""

    tree: Ints
    shared: Ints  # NONE once the tree is finished, or if there is no such tree


class Visit(NamedTuple):
    """What a visit found. Rules count from 0 in `rules`, and children in `child_sets`."""

    nodes: Nodes  # the shared nodes, whole
    cells: Cells  # their rows, counted by original leaf
    own: OwnNodes
    next_shared: Ints  # by own node: the child that holds its omitted row, or NONE
    rules: Rules
    child_demands: Demands
    child_sets: RowSets


class _Own(NamedTuple):
    """The own nodes of the trees that wait at a wave's nodes."""

    nodes: OwnNodes  # all leaves so far
    row: Ints  # by own node: the one that it lacks
    contested: Ints  # those of them that may split,
    omissions: Omissions  # and the same as questions for the contest
    must_refit: Bools  # by own node


def visit(trees: Trees, waiting: Waiting, wave: Wave) -> Visit:
    """Search the wave's nodes, settle each waiting tree's split there, and make the children."""
    demands = wave.demands
    frontier = Frontier(trees.training, wave.sets, demands.counterpart)
    nodes = Nodes.leaves(frontier.summary, np.zeros_like(wave.ids), demands.depth)
    own = _own_nodes(trees, waiting, wave, frontier)

    # Search each node once, whether trees use it whole or less a row.
    is_used = _may_split_whole(trees, nodes, demands)
    is_contested = np.bincount(own.omissions.node, minlength=len(nodes)) > 0
    survey = Survey(frontier)
    survey.scan(np.flatnonzero(is_used & ~is_contested))
    if len(own.omissions):
        extremes = own.omissions.extremes(frontier)
        survey.scan(np.flatnonzero(is_contested), extremes)
    nodes.gain[:] = survey.best
    splits_whole = is_used & clears(nodes.gain, nodes.loss, demands.min_gain)
    has_winner = splits_whole | is_contested & clears(nodes.gain, nodes.loss, np.zeros(1))

    choices = choose(survey, survey.winners(np.flatnonzero(has_winner)), own.omissions)
    own.nodes.gain[own.contested] = choices.gain
    own.must_refit[own.contested[choices.must_refit]] = True
    splitting = np.flatnonzero((choices.cut != NONE) & ~choices.must_refit)
    forks = fork(frontier, choices, splitting, own.omissions)
    nodes.rule[splits_whole] = choices.winner_of[splits_whole]
    own.nodes.rule[own.contested[splitting]] = forks.rule

    children = _Children(frontier, wave, nodes, choices.cuts, forks, own)
    children.link_whole(nodes, demands)
    next_shared = children.link_own(own.nodes, forks, trees)
    cells = Cells.of_sets(wave.sets, wave.ids, trees.leaf_of_row)
    return Visit(nodes, cells, own.nodes, next_shared, forks.rules, children.demands, children.sets)


def highest_pruning_loss(trees: Trees, nodes: Summary) -> Floats:
    """The most that the nodes' pruning loss can be, in any of the trees."""
    values = trees.stopping.root_value
    lowest, highest = values[[values[:, 0].argmin(), values[:, 0].argmax()], None]
    return np.maximum(*(pruning_loss(trees.training, nodes, value) for value in (lowest, highest)))


def _may_split_whole(trees: Trees, nodes: Nodes, demands: Demands) -> Bools:
    """By shared node: whether some tree uses it whole, and its limits could let it split."""
    training = trees.training
    may = may_split(training.model, nodes, demands.depth) & np.isfinite(demands.min_gain)
    if training.model.prunes:
        may &= may_pay(training, highest_pruning_loss(trees, nodes), demands.leaf_price)
    return may


def _own_nodes(trees: Trees, waiting: Waiting, wave: Wave, frontier: Frontier) -> _Own:
    """The node without each row whose tree is waiting there."""
    training, sets, stopping = trees.training, wave.sets, trees.stopping
    entry = np.flatnonzero(waiting.shared.take(sets.rows) == sets.spread(wave.ids))
    node = np.arange(len(sets)).repeat(np.diff(np.searchsorted(entry, sets.ends), prepend=0))
    row, depth = sets.rows.take(entry).astype(np.intp), wave.demands.depth.take(node)
    tree, rest = waiting.tree.take(row), frontier.without(entry, node)
    leaves = Nodes.leaves(rest, tree, depth)
    no_refit = np.full(len(row), NONE, dtype=np.int32)
    own = OwnNodes(*[*leaves.columns(), wave.ids.take(node), no_refit])

    is_open = may_split(training.model, rest, depth)
    if training.model.prunes:
        loss = pruning_loss(training, rest, stopping.root_value[tree])
        is_open &= may_pay(training, loss, stopping.leaf_price[tree])
    must_refit = is_open & frontier.is_dominated(node, rest)
    contested = np.flatnonzero(is_open & ~must_refit)
    omissions = Omissions(entry, node, row, rest.loss, stopping.min_gain.take(tree))
    return _Own(own, row, contested, omissions.take(contested), must_refit)


class _Children:
    """The next shared nodes: the left of every cut in use, the right of each, then the refits."""

    def __init__(
        self, frontier: Frontier, wave: Wave, nodes: Nodes, cuts: Cuts, forks: Forks, own: _Own
    ) -> None:
        is_in_use = np.zeros(len(cuts), dtype=bool)
        is_in_use[nodes.rule[nodes.is_split]] = is_in_use[forks.division] = True
        used = cuts.take(is_in_use)
        self._left_of_cut, self._used = np.cumsum(is_in_use) - 1, len(used)
        self._refits = np.flatnonzero(own.must_refit)
        refit_node = own.nodes.shared[self._refits] - wave.ids[0]
        omitted = own.row[self._refits]
        self.sets = RowSets.concat(
            [*_divided(frontier, used), wave.sets.take(refit_node).without(omitted)]
        )

        parent = np.concatenate([used.node, used.node, refit_node])
        is_child = np.arange(len(parent)) < 2 * len(used)
        counterpart = wave.demands.counterpart[parent]
        if followed := frontier.training.followed:
            counterpart[is_child] = followed.children_of(wave.demands.counterpart[used.node])
        self.demands = Demands.of_unused(wave.demands.depth[parent] + is_child, counterpart)

    def _child(self, cut: Ints, is_left: Bools | bool) -> Ints:
        """The position, among the children, of one side of each cut."""
        return np.asarray(self._left_of_cut[cut] + np.where(is_left, 0, self._used))

    def link_whole(self, nodes: Nodes, demands: Demands) -> None:
        """A tree that uses a node whole uses both of its children whole."""
        parents = np.flatnonzero(nodes.is_split)
        for links, is_left in ((nodes.left, True), (nodes.right, False)):
            links[parents] = child = self._child(nodes.rule[parents], is_left)
            self.demands.use(child, demands.min_gain[parents], demands.leaf_price[parents])

    def link_own(self, own: OwnNodes, forks: Forks, trees: Trees) -> Ints:
        """Each tree uses its sibling, or its refit, whole. Returns the child that holds its row."""
        splits = np.flatnonzero(own.is_split)
        sibling = self._child(forks.division, ~forks.goes_left)
        own.left[splits] = np.where(forks.goes_left, NONE, sibling)
        own.right[splits] = np.where(forks.goes_left, sibling, NONE)
        own.refit[self._refits] = refit = 2 * self._used + np.arange(len(self._refits))
        for child, users in ((sibling, own.tree[splits]), (refit, own.tree[self._refits])):
            stopping = trees.stopping
            self.demands.use(child, stopping.min_gain[users], stopping.leaf_price[users])
        next_shared = np.full(len(own), NONE)
        next_shared[splits] = self._child(forks.division, forks.goes_left)
        return next_shared


def _divided(frontier: Frontier, cuts: Cuts) -> list[RowSets]:
    """All the left children, then all the right ones, made a bounded number of rows at a time."""
    lefts, rights = [], []
    for portion in portions(frontier.sets.counts[cuts.node], ROWS_AT_ONCE):
        some = cuts.take(portion)
        parents = frontier.sets.some(some.node)
        goes_left = some.locate(frontier.training, parents.rows, parents.spread)[1]
        lefts.append(parents.keeping(goes_left))
        rights.append(parents.keeping(~goes_left))
    return lefts + rights

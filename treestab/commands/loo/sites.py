"""The nodes that leave-one-out trees share, and one visit to some of them.

A *site* is a set of rows at some depth. A row whose tree reaches the site is either in it, and
needs the node fitted without itself, or passes by on a sibling and needs the plain subtree.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Columnar, Floats, Ints, portions
from treestab.commands.loo.contest import choose
from treestab.commands.loo.forks import Forks, fork
from treestab.commands.loo.scoring import Omissions
from treestab.comparison.overlap import Cells
from treestab.tree.cuts import Cuts
from treestab.tree.forest import Nodes
from treestab.tree.losses.base import Summary
from treestab.tree.prune import Bars, clears, may_pay, pruning_loss
from treestab.tree.rules import NONE, Rules
from treestab.tree.screen import is_strong
from treestab.tree.search import Survey
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier, Training, may_split

ROWS_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class Sites(Columnar):
    """The bars are the lowest among the rows that pass by: infinite if none does."""

    depth: Ints
    gain_bar: Floats
    price: Floats
    promising: Bools  # worth screening


@dataclass(frozen=True, eq=False)
class Steps(Nodes):
    """A row's own node at one depth: a site without that row, which is its `tree`.

    The child that holds the row is the row's next step, and is NONE here.
    """

    site: Ints
    refit: Ints  # a site of the other rows, to be used in place of this step; or NONE


class Visit(NamedTuple):
    """Links count from 0 in this visit's own `rules` and `children`."""

    nodes: Nodes
    cells: Cells
    steps: Steps
    next_site: Ints  # for each step, or NONE
    rules: Rules
    children: Sites
    child_sets: RowSets


@dataclass(frozen=True, eq=False)
class Visitor:
    training: Training
    leaf_of_row: Ints  # in the original tree
    bars: Bars  # of the tree without each row
    site_of_row: Ints  # the site at which each row is in question now

    def highest_pruning_loss(self, nodes: Summary) -> Floats:
        """The most that the nodes' pruning loss can be, in any row's tree."""
        first = self.bars.root_value[:, 0]
        ends = self.bars.root_value[[first.argmin(), first.argmax()]]
        return np.maximum(*(pruning_loss(self.training, nodes, value[None]) for value in ends))

    def visit(self, ids: Ints, sites: Sites, sets: RowSets) -> Visit:
        training = self.training
        frontier = Frontier(training, sets)
        nodes = Nodes.leaves(frontier.summary, np.zeros_like(ids), sites.depth)
        is_open = may_split(training.model, nodes, sites.depth) & np.isfinite(sites.gain_bar)
        if training.model.prunes:
            is_open &= may_pay(training, self.highest_pruning_loss(nodes), sites.price)
        steps, omissions, asked, refit = self._omit(frontier, ids, sites)

        is_contested = np.bincount(omissions.node, minlength=len(ids)) > 0
        survey = Survey(frontier)
        survey.scan(np.flatnonzero(is_open & ~is_contested), sites.promising)
        if len(omissions):
            survey.scan(np.flatnonzero(is_contested), sites.promising, omissions.extremes(frontier))
        nodes.gain[:] = survey.best
        is_open &= clears(nodes.gain, nodes.loss, sites.gain_bar)
        has_winner = is_open | is_contested & clears(nodes.gain, nodes.loss, np.zeros(1))
        plain = survey.winners(np.flatnonzero(has_winner))

        choices = choose(frontier, survey, plain, omissions)
        steps.gain[asked] = choices.gain
        refit[asked[choices.refit]] = True
        splits = np.flatnonzero((choices.cut != NONE) & ~choices.refit)
        forks = fork(
            frontier, choices.cuts, choices.winner_of, choices.cut[splits], omissions.take(splits)
        )
        nodes.rule[is_open] = choices.winner_of[is_open]
        steps.rule[asked[splits]] = forks.rule

        in_use = np.zeros(len(choices.cuts), dtype=bool)
        in_use[nodes.rule[is_open]] = in_use[forks.division] = True
        divisions, refits = choices.cuts.take(in_use), np.flatnonzero(refit)
        refit_nodes = np.searchsorted(ids, steps.site[refits])
        # The children: the left of every cut in use, the right of each, then the sets to refit.
        child_sets = [
            *_divided(frontier, divisions),
            sets.take(refit_nodes).without(steps.tree[refits]),
        ]
        source = np.concatenate([divisions.node, divisions.node, refit_nodes])
        depth = sites.depth[source] + (np.arange(len(source)) < 2 * len(divisions))
        children = unvisited(depth, is_strong(nodes.gain, nodes.loss, nodes.rows)[source])
        steps.refit[refits] = 2 * len(divisions) + np.arange(len(refits))
        child_of = np.cumsum(in_use) - 1 + np.array([[0], [len(divisions)]])  # by side and cut
        _link_plain(nodes, sites, children, child_of)
        next_site = self._link_steps(steps, forks, children, child_of)

        cells = Cells.of_sets(sets, ids, self.leaf_of_row)
        return Visit(
            nodes, cells, steps, next_site, forks.rules, children, RowSets.concat(child_sets)
        )

    def _link_steps(self, steps: Steps, forks: Forks, children: Sites, child_of: Ints) -> Ints:
        """Each row passes by its sibling, or the set to refit. Returns the child that holds it."""
        splits, next_site = np.flatnonzero(steps.is_split), np.full(len(steps), NONE)
        own_side = 1 - forks.goes_left
        next_site[splits] = child_of[own_side, forks.division]
        sibling = child_of[1 - own_side, forks.division]
        steps.left[splits] = np.where(forks.goes_left, NONE, sibling)
        steps.right[splits] = np.where(forks.goes_left, sibling, NONE)
        refits = np.flatnonzero(steps.refit != NONE)
        for child, rows in (
            (sibling, steps.tree[splits]),
            (steps.refit[refits], steps.tree[refits]),
        ):
            pass_by(children, child, self.bars.gain[rows], self.bars.price[rows])
        return next_site

    def _omit(
        self, frontier: Frontier, ids: Ints, sites: Sites
    ) -> tuple[Steps, Omissions, Ints, Bools]:
        """Each row's step as a leaf; the ones that may split, and which steps; those to refit."""
        training, sets = self.training, frontier.sets
        entry = np.flatnonzero(self.site_of_row.take(sets.rows) == sets.spread(ids))
        node = np.arange(len(ids)).repeat(np.diff(np.searchsorted(entry, sets.ends), prepend=0))
        row, depth = sets.rows.take(entry).astype(np.intp), sites.depth.take(node)
        rest = frontier.without(entry, node)
        steps = Steps(
            **vars(Nodes.leaves(rest, row, depth)),
            site=ids.take(node),
            refit=np.full(len(row), NONE, dtype=np.int32),
        )
        is_open = may_split(training.model, rest, depth)
        if training.model.prunes:
            loss = pruning_loss(training, rest, self.bars.root_value[row])
            is_open &= may_pay(training, loss, self.bars.price[row])
        refit = is_open & frontier.is_dominated(node, rest)
        asked = np.flatnonzero(is_open & ~refit)
        omissions = Omissions(entry, node, row, rest.loss, self.bars.gain.take(row)).take(asked)
        return steps, omissions, asked, refit


def _link_plain(nodes: Nodes, sites: Sites, children: Sites, child_of: Ints) -> None:
    """Rows that pass by a site pass by both of its plain children."""
    parents = np.flatnonzero(nodes.is_split)
    for links, child in zip(
        (nodes.left, nodes.right), child_of[:, nodes.rule[parents]], strict=True
    ):
        links[parents] = child
        pass_by(children, child, sites.gain_bar[parents], sites.price[parents])


def unvisited(depth: Ints, promising: Bools) -> Sites:
    return Sites(depth, np.full(len(depth), np.inf), np.full(len(depth), np.inf), promising)


def pass_by(sites: Sites, site: Ints, gain_bar: Floats, price: Floats) -> None:
    np.minimum.at(sites.gain_bar, site, gain_bar)
    np.minimum.at(sites.price, site, price)


def _divided(frontier: Frontier, cuts: Cuts) -> list[RowSets]:
    """All the left children, then all the right ones, made a bounded number of rows at a time."""
    lefts, rights = [], []
    for portion in portions(frontier.sets.counts[cuts.node], ROWS_AT_ONCE):
        children = cuts.take(portion).divide(frontier.training, frontier.sets)
        middle = children.starts[len(portion)]
        lefts.append(RowSets(children.rows[:middle], children.counts[: len(portion)]))
        rights.append(RowSets(children.rows[middle:], children.counts[len(portion) :]))
    return lefts + rights

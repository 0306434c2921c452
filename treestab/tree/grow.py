"""Greedy growth, a level at a time, of one tree or of many."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from treestab.arrays import Bools, Floats, Ints
from treestab.options.model import Model
from treestab.tree.forest import Forest, Nodes
from treestab.tree.prune import Stopping, best_first, clears, may_pay, prune, pruning_loss
from treestab.tree.rules import Rules, Surrogates
from treestab.tree.search import Survey
from treestab.tree.sets import RowSets
from treestab.tree.surrogates import with_surrogates
from treestab.tree.training import Frontier, Training, may_split
from treestab.work import report_progress


class Splits(NamedTuple):
    """How some nodes of a frontier are split. The next frontier is their lefts, then rights."""

    nodes: Ints  # rising
    rules: Rules  # one for each of those nodes
    goes_left: Bools  # for the entries of `frontier.sets.take(nodes)`
    gain: Floats  # by split
    protected: Bools  # by split: whether it is safe from --min-gain and pruning
    stays: Bools | None = None  # by entry: under surrogates, the rows that go to neither child
    surrogates: Surrogates | None = None

    def take(self, frontier: Frontier, chosen: Bools) -> Splits:
        """Some of the splits, before surrogates are found for them."""
        is_chosen = chosen.repeat(frontier.sets.counts[self.nodes])
        return Splits(
            self.nodes[chosen],
            self.rules.take(chosen),
            self.goes_left[is_chosen],
            self.gain[chosen],
            self.protected[chosen],
        )


class Guide(Protocol):
    """Lets a caller overrule the search."""

    def decide(self, frontier: Frontier, depth: int, best: Splits, is_enough: Bools) -> Splits:
        """The splits to make at this level. Each must leave a row on both sides.

        `best` has the winner of each node that the limits let split, and `is_enough` marks those
        that clear --min-gain, so `best.take(frontier, is_enough)` is plain growth. Surrogates are
        found afterwards, for a model that uses them, unless the splits bring their own.
        """


@dataclass(frozen=True, eq=False)
class Growth:
    """Trees before pruning, with what the search learned on the way."""

    training: Training
    nodes: Nodes  # a level at a time, so the roots come first
    stopping: Stopping
    rules: Rules
    surrogates: Surrogates | None
    protected: Bools  # by rule
    ordering_gains: Floats  # (rules, orderings): the most that each gains in the rule's node
    last_node: Ints | None  # of each row, if there is one tree

    def pruned(self, strictness: float = 1) -> Forest:
        """The finished trees, with what they ask of a split multiplied by `strictness`."""
        asked = self.stopping
        stricter = Stopping(
            asked.min_gain * strictness, asked.leaf_price * strictness, asked.root_value
        )
        return self._finished(self.training, self.nodes.copy(), stricter)

    def pruned_as(self, model: Model) -> Forest:
        """The trees that a stricter model, with the same limits on a leaf, would have grown.

        The nodes keep their numbers.
        """
        training, nodes = replace(self.training, model=model), self.nodes.copy()
        nodes.unlink(~may_split(model, nodes, nodes.depth))
        roots = nodes.take(np.arange(len(self.stopping)))
        return self._finished(training, nodes, Stopping.set_by(training, roots))

    def _finished(self, training: Training, nodes: Nodes, stopping: Stopping) -> Forest:
        """Undo the splits that fall short of --min-gain, and then prune. `nodes` is changed."""
        protected = np.append(self.protected, False)[nodes.rule]
        nodes.unlink(~(protected | clears(nodes.gain, nodes.loss, stopping.min_gain[nodes.tree])))
        forest = finish(training, nodes, np.arange(len(stopping)), stopping, self.rules, protected)
        return replace(forest, surrogates=self.surrogates)


def finish(
    training: Training,
    nodes: Nodes,
    roots: Ints,
    stopping: Stopping,
    rules: Rules,
    protected: Bools | None = None,
) -> Forest:
    """Prune grown trees, in place, and give their nodes the values that they predict."""
    prune(training, nodes, roots, stopping, protected)
    value = training.loss.reported_value(nodes, stopping.root_value[nodes.tree])
    nodes = replace(nodes, value=value)
    return Forest(nodes, roots, rules, training.orders, training.model.upper_takes_equal)


def grow(
    training: Training, sets: RowSets, guide: Guide | None = None, stopping: Stopping | None = None
) -> Growth:
    """Grow a tree on each set of rows. `stopping` is for subtrees, whose roots are elsewhere."""
    model, followed, tree = training.model, training.followed, np.arange(len(sets))
    frontier = Frontier(training, sets, np.zeros_like(tree) if followed else None)
    if stopping is None:
        stopping = Stopping.set_by(training, frontier.summary)
    last_node = np.zeros(len(training), dtype=np.intp) if len(sets) == 1 else None
    levels: list[Nodes] = []
    made: list[Splits] = []
    ordering_gains: list[Floats] = []
    while True:
        depth, first_node = len(levels), sum(map(len, levels))
        nodes = Nodes.leaves(frontier.summary, tree, depth)
        levels.append(nodes)
        if last_node is not None:
            last_node[frontier.sets.rows] = frontier.sets.spread(first_node + np.arange(len(nodes)))

        is_open = may_split(model, nodes, depth)
        if guide is None:
            is_open &= _may_outlast_pruning(training, levels, stopping)
        survey = Survey(frontier)
        survey.scan(np.flatnonzero(is_open))
        nodes.gain[:] = survey.best
        is_enough = clears(nodes.gain, nodes.loss, stopping.min_gain[tree])
        if guide is None:
            splits = _winning_splits(survey, is_enough)
        else:
            best = _winning_splits(survey, is_enough | clears(nodes.gain, nodes.loss, np.zeros(1)))
            splits = guide.decide(frontier, depth, best, is_enough[best.nodes])
            nodes.gain[splits.nodes] = splits.gain
        parents = frontier.sets.some(splits.nodes)
        if training.predictors is not None and splits.surrogates is None:
            goes_left, stays, surrogates = with_surrogates(training, parents, splits.rules)
            splits = splits._replace(goes_left=goes_left, stays=stays, surrogates=surrogates)

        nodes.link(splits.nodes, sum(len(each.nodes) for each in made), first_node + len(nodes))
        made.append(splits._replace(goes_left=splits.goes_left[:0], stays=None))
        ordering_gains.append(survey.gain[splits.nodes])
        if not len(splits.nodes):
            break
        frontier = _children(frontier, parents, splits)
        tree = np.tile(tree[splits.nodes], 2)
        if len(stopping) == 1:
            report_progress("Growing the tree", min((depth + 1) / max(model.max_depth, 1), 1))

    found = [each.surrogates for each in made if each.surrogates]
    return Growth(
        training=training,
        nodes=Nodes.concat(levels),
        stopping=stopping,
        rules=Rules.concat([each.rules for each in made]),
        surrogates=Surrogates.concat(found) if found else None,
        protected=np.concatenate([each.protected for each in made]),
        ordering_gains=np.concatenate(ordering_gains),
        last_node=last_node,
    )


def _may_outlast_pruning(training: Training, levels: list[Nodes], stopping: Stopping) -> Bools:
    """Which nodes of the last level could keep a split, so that looking for one is of use."""
    nodes, max_leaves = levels[-1], training.model.max_leaves
    loss = pruning_loss(training, nodes, stopping.root_value[nodes.tree])
    may = may_pay(training, loss, stopping.leaf_price[nodes.tree])
    if max_leaves and len(levels) > 1:
        # A split that best-first growth passes over now will never be taken up.
        chosen = best_first(training, Nodes.concat(levels), np.arange(len(stopping)))
        parents = levels[-2]
        may &= np.tile(chosen[: -len(nodes)][-len(parents) :][parents.is_split], 2)
    return may


def _winning_splits(survey: Survey, is_wanted: Bools) -> Splits:
    """The search's own choice in each node that is marked."""
    training, nodes = survey.frontier.training, np.flatnonzero(is_wanted)
    cuts, parents = survey.winners(nodes), survey.frontier.sets.some(nodes)
    goes_left = cuts.locate(training, parents.rows, parents.spread)[1]
    unprotected = np.zeros(len(nodes), dtype=bool)
    return Splits(nodes, cuts.rules(training), goes_left, survey.best[nodes], unprotected)


def _children(frontier: Frontier, parents: RowSets, splits: Splits) -> Frontier:
    """The next frontier. `parents` are the sets of the nodes that split."""
    training, goes_left, counterparts = frontier.training, splits.goes_left, frontier.counterparts
    if splits.stays is not None and splits.stays.any():
        parents, goes_left = parents.keeping(~splits.stays), goes_left[~splits.stays]
    if training.followed and counterparts is not None:
        counterparts = training.followed.children_of(counterparts[splits.nodes])
    return Frontier(training, parents.divide(goes_left), counterparts)

"""Greedy growth, a level at a time, of one tree or of many."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from treestab.arrays import Floats, Ints
from treestab.tree.cuts import Cuts
from treestab.tree.forest import Forest, Nodes
from treestab.tree.prune import Bars, best_first, clears, may_pay, prune, pruning_loss
from treestab.tree.rules import Rules
from treestab.tree.screen import is_strong
from treestab.tree.search import Survey
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier, Training, may_split
from treestab.work import report_progress


class Growth(NamedTuple):
    """Trees before pruning, with what the search learned on the way."""

    training: Training
    nodes: Nodes  # the roots come first
    bars: Bars
    cuts: Cuts  # by rule
    ordering_gains: Floats  # (rules, orderings): the best gain in each ordering of the rule's node

    def pruned(self, strictness: float = 1) -> Forest:
        """The finished trees, with their bars multiplied by `strictness`."""
        training, bars = self.training, self.bars
        bars = replace(bars, gain=bars.gain * strictness, price=bars.price * strictness)
        nodes, roots = self.nodes.take(np.arange(len(self.nodes))), np.arange(len(bars))
        nodes.unlink(~clears(nodes.gain, nodes.loss, bars.gain[nodes.tree]))
        return finish(training, nodes, roots, bars, self.cuts.rules(training))


def finish(training: Training, nodes: Nodes, roots: Ints, bars: Bars, rules: Rules) -> Forest:
    """Prune grown trees, in place, and give their nodes the values that they predict."""
    prune(training, nodes, roots, bars)
    nodes = replace(nodes, value=training.loss.reported_value(nodes, bars.root_value[nodes.tree]))
    return Forest(nodes, roots, rules, training.orders, training.model.upper_takes_equal)


def grow(training: Training, sets: RowSets) -> Growth:
    """Grow a tree on each set of rows."""
    model, tree, depth = training.model, np.arange(len(sets)), 0
    frontier = Frontier(training, sets)
    bars = Bars.set_by(training, frontier.summary)
    promising = np.ones(len(sets), dtype=bool)
    levels: list[Nodes] = []
    cuts: list[Cuts] = []
    ordering_gains: list[Floats] = []
    while True:
        nodes = Nodes.leaves(frontier.summary, tree, depth)
        levels.append(nodes)
        loss = pruning_loss(training, nodes, bars.root_value[tree])
        is_open = may_split(model, nodes, depth) & may_pay(training, loss, bars.price[tree])
        if model.max_leaves and len(levels) > 1:
            # A split that best-first growth passes over now will never be taken up.
            chosen = best_first(Nodes.concat(levels), np.arange(len(bars)), model.max_leaves)
            above = chosen[: -len(nodes)][-len(levels[-2]) :]
            is_open &= np.tile(above[levels[-2].is_split], 2)

        survey = Survey(frontier)
        survey.scan(np.flatnonzero(is_open), promising)
        nodes.gain[:] = survey.best
        parents = np.flatnonzero(is_open & clears(nodes.gain, nodes.loss, bars.gain[tree]))
        nodes.link(parents, sum(map(len, cuts)), sum(map(len, levels)))
        cuts.append(survey.winners(parents))
        ordering_gains.append(survey.gain[parents])
        if not len(parents):
            return Growth(
                training,
                Nodes.concat(levels),
                bars,
                Cuts.concat(cuts),
                np.concatenate(ordering_gains),
            )
        frontier = Frontier(training, cuts[-1].divide(training, frontier.sets))
        promising = np.tile(is_strong(nodes.gain, nodes.loss, nodes.rows)[parents], 2)
        tree, depth = np.tile(tree[parents], 2), depth + 1
        if len(bars) == 1:
            report_progress("Growing the tree", depth / model.max_depth)

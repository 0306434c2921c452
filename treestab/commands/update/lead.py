"""By how many standard errors one way of splitting a node beats another."""

from itertools import product

import numpy as np

from treestab.analysis.margins import lead_error
from treestab.arrays import Bools, Floats, Ints, ratio
from treestab.tree.losses.base import TIE
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier


class Partition:
    """A way to split each node of a frontier. A node that it does not split has every row left.

    Figures by side have the shape (2, nodes): the left sides, then the right. A row that stays at
    its node, as rpart's may, is in the figures of the right side, but not in `smaller_side`.
    """

    def __init__(self, frontier: Frontier, nodes: Ints, goes_left: Bools, stays: Bools) -> None:
        """`goes_left` and `stays` are for the entries of those nodes only."""
        sets = frontier.sets
        self.has_rule = np.isin(np.arange(len(sets)), nodes)
        entries = np.flatnonzero(sets.spread(self.has_rule))
        self.goes_left = np.ones(len(sets.rows), dtype=bool)
        self.stays = np.zeros(len(sets.rows), dtype=bool)
        self.goes_left[entries], self.stays[entries] = goes_left, stays

        sides = sets.divide(self.goes_left)
        filled = np.flatnonzero(sides.counts)
        fits = Frontier(frontier.training, RowSets(sides.rows, sides.counts[filled])).summary
        every = fits.blank(len(sides))
        every.put(filled, fits)
        self.rows, self.weight = every.rows.reshape(2, -1), every.weight.reshape(2, -1)
        self.value = every.value.reshape(2, len(sets), -1)  # (2, nodes, components)
        self.loss: Floats = every.loss.reshape(2, -1).sum(axis=0)
        self.smaller_side: Ints = np.minimum(self.rows[0], self.rows[1] - sets.sum(1 * self.stays))


def saving_of(frontier: Frontier, challenger: Partition, incumbent: Partition) -> Floats:
    """By node, and exactly 0 for a tie."""
    saving = incumbent.loss - challenger.loss
    return np.where(np.abs(saving) <= TIE * frontier.summary.loss, 0, saving)


def lead_of(frontier: Frontier, challenger: Partition, incumbent: Partition) -> Floats:
    """The saving over its standard error. As in strength, a side of one row is no evidence."""
    saving = saving_of(frontier, challenger, incumbent)
    own = lead_error(frontier, challenger.goes_left, incumbent.goes_left)
    error = np.maximum(own, _pooled_error(frontier, challenger, incumbent))
    lead = np.divide(saving, error, out=np.copysign(np.inf, saving), where=error > 0)
    return np.where((saving == 0) | (challenger.smaller_side <= 1), 0, lead)


def _pooled_error(frontier: Frontier, challenger: Partition, incumbent: Partition) -> Floats:
    """The standard error if every row of the node were as noisy as any other of its weight.

    `lead_error` takes each row's noise from that row alone. So a side with no claims, or of one
    class, seems to it to have no noise, however easily chance could have made it.
    """
    sets, cases, goes_left = frontier.sets, frontier.cases, challenger.goes_left
    weights, node = cases.weights(), frontier.summary
    slopes = frontier.training.loss.slope(cases.target, sets.spread(node.value.T))
    noise = slopes.copy()  # (components, entries): each slope less the mean on its side
    for is_on_side, weight in zip((goes_left, ~goes_left), challenger.weight, strict=True):
        noise -= is_on_side * sets.spread(ratio(sets.sum(slopes * weights * is_on_side), weight))

    # In units of the node's loss, so that squaring cannot overflow.
    unit, variance = np.where(node.loss > 0, node.loss, 1), np.zeros(len(sets))
    for side, other_side in product(range(2), repeat=2):
        is_in_both = (goes_left != side) & (incumbent.goes_left != other_side)
        gap = (challenger.value[side] - incumbent.value[other_side]).T / unit
        per_weight = sets.sum(weights * (noise * sets.spread(gap)).sum(axis=0) ** 2) / sets.counts
        variance += per_weight * sets.sum(weights * is_in_both)
    return np.asarray(unit * np.sqrt(variance))

"""The exact gain of a cut once a row is omitted, for many pairs of cut and row."""

from dataclasses import dataclass

import numpy as np

from treestab.arrays import Array, Bools, Columnar, Floats, Groups, Ints, distinct, portions, ratio
from treestab.tree.cuts import Cuts
from treestab.tree.losses.base import Extremes
from treestab.tree.rules import NONE
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier

ROWS_AT_ONCE = 1 << 18


@dataclass(frozen=True, eq=False)
class Omissions(Columnar):
    """Rows whose omission from their node is in question, in the order of their nodes."""

    entry: Ints  # in the frontier
    node: Ints  # in the frontier
    row: Ints  # in the training data
    loss: Floats  # of the node without the row
    min_gain: Floats  # in the tree without the row

    def by_node(self, frontier: Frontier) -> Groups:
        """The run of omissions in each of the frontier's nodes, which may be empty."""
        return Groups(np.diff(np.searchsorted(self.node, np.arange(len(frontier) + 1))))

    def extremes(self, frontier: Frontier) -> Extremes:
        """The most that any of these omissions takes from each node."""
        loss, nodes = frontier.training.loss, len(frontier)
        (weights, terms), runs = frontier.statistics, Groups.of_equal(self.node)
        weight, *own = frontier.statistics.sums(self.entry)
        heaviest, residuals = np.zeros((nodes, 1)), np.zeros((2, nodes, 1))
        heaviest[self.node[runs.starts], 0] = runs.max(weight)
        residuals[:, self.node[runs.starts], 0] = loss.furthest(np.array(own), runs)
        lightest = np.ones(nodes) if weights is None else frontier.sets.min(weights)
        per_weight = terms if weights is None else ratio(terms, weights)
        deviations = loss.furthest(per_weight, frontier.sets)
        return Extremes(heaviest, lightest[:, None], residuals, deviations[..., None])


@dataclass(frozen=True, eq=False)
class Scores(Columnar):
    """By pair of a cut and an omission."""

    gain: Floats
    is_precise: Bools  # otherwise the gain is unknown
    place: Ints  # the row's, in the cut's ordering
    is_allowed: Bools  # whether both sides may still be children
    is_redundant: Bools  # whether the cut before this one now gives the same partition


class Scorer:
    """A cut's *sides* are numbered: all the left ones, then all the right ones."""

    def __init__(self, frontier: Frontier, cuts: Cuts) -> None:
        self.frontier, self.cuts, self._loss = frontier, cuts, frontier.training.loss.by_sums
        min_leaf = frontier.training.model.min_leaf
        self.rows = np.append(cuts.rows_left, frontier.sets.counts[cuts.node] - cuts.rows_left)
        self.sums = np.concatenate([cuts.left.T, cuts.right.T], axis=1)  # (sums, sides)
        self._least_weight = np.tile(frontier.least_weight[cuts.node], 2)
        may_be_child = (self.rows >= min_leaf) & (self.sums[0] >= self._least_weight)
        if self._loss:
            self.scores = self._loss.score(self.sums)
            self._opposite_scores = self._opposite(self.scores)
            self._node_sums = cuts.left.T + cuts.right.T
            if (admitted := self._loss.admits(self.sums)) is not None:
                may_be_child &= admitted
        self.can_spare_a_row = (self.rows > min_leaf) & self._opposite(may_be_child)
        self._lone_low = np.where(cuts.before != cuts.low, cuts.low, NONE)

    def _opposite(self, per_side: Array) -> Array:
        """For each side, the figure of the other side of its cut."""
        return np.roll(per_side, len(self.cuts))

    def score(self, cut: Ints, omissions: Omissions, omission: Ints) -> Scores:
        """Score each `cut` without the row of the `omission` beside it."""
        training, loss = self.frontier.training, self._loss
        place, goes_left = self.cuts.locate_at(training, omissions.row.take(omission), cut)
        side = cut + len(self.cuts) * ~goes_left
        is_allowed = self.can_spare_a_row.take(side)
        row = self.frontier.statistics.sums(omissions.entry.take(omission))
        if training.model.min_weight:
            is_allowed &= self.sums[0].take(side) - row[0] >= self._least_weight.take(side)
        if loss:
            rest, is_precise = loss.less(self.sums.take(side, axis=1), row)
            node = self._node_sums.take(cut, axis=1) - row
            with np.errstate(invalid="ignore"):  # sums that have cancelled may score anything
                gain = self._opposite_scores.take(side) + loss.score(rest) - loss.score(node)
            if (admitted := loss.admits(rest)) is not None:
                is_allowed &= admitted
        else:
            gain, is_precise = np.zeros(len(cut)), np.ones(len(cut), dtype=bool)
            pairs = np.flatnonzero(self.rows.take(side) > 1)
            omitted = omissions.take(omission[pairs])
            gain[pairs] = omitted.loss - self._refitted_loss(cut[pairs], goes_left[pairs], omitted)
        gain[~is_precise] = 0
        return Scores(gain, is_precise, place, is_allowed, place == self._lone_low.take(cut))

    def _refitted_loss(self, cut: Ints, goes_left: Bools, omitted: Omissions) -> Floats:
        """With no sums to subtract from: divide the node by each cut, and ask the loss."""
        training, sets = self.frontier.training, self.frontier.sets
        first, which = distinct(cut)
        used, loss = self.cuts.take(cut[first]), np.empty(len(cut))
        for portion in portions(sets.counts[used.node], ROWS_AT_ONCE):
            children = Frontier(training, used.take(portion).divide(training, sets))
            pairs = np.flatnonzero((which >= portion[0]) & (which <= portion[-1]))
            left, on_right = which[pairs] - portion[0], ~goes_left[pairs]
            own, other = left + len(portion) * on_right, left + len(portion) * ~on_right
            entries = _entries_of(children.sets, own, omitted.row[pairs], len(training))
            loss[pairs] = children.without(entries, own).loss + children.summary.loss[other]
        return loss


def _entries_of(sets: RowSets, owners: Ints, rows: Ints, stride: int) -> Ints:
    """Where each row stands in its set. The rows of a set rise."""
    return np.searchsorted(sets.owners() * stride + sets.rows, owners * stride + rows)

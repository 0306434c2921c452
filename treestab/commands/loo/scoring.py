"""The exact gain of a cut once a row is omitted, for many pairs of cut and row."""

from dataclasses import dataclass

import numpy as np

from treestab.arrays import Array, Bools, Columnar, Floats, Groups, Ints, distinct, portions, ratio
from treestab.tree.cuts import Cuts
from treestab.tree.losses.base import CANCELLATION, AdditiveLoss, Extremes
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier

ROWS_AT_ONCE = 1 << 18


@dataclass(frozen=True, eq=False)
class Omissions(Columnar):
    """Rows whose omission from their node is in question, in the order of their nodes."""

    entry: Ints
    node: Ints
    row: Ints
    loss: Floats  # of the node without the row
    bar: Floats  # the gain that a split must clear in the tree without the row

    def by_node(self, frontier: Frontier) -> Groups:
        return Groups(np.diff(np.searchsorted(self.node, np.arange(len(frontier) + 1))))

    def extremes(self, frontier: Frontier) -> Extremes:
        runs = Groups.of_equal(self.node)
        weights, residuals = frontier.statistics
        weight, *own = frontier.statistics.sums(self.entry)
        heaviest, pulls = np.zeros((len(frontier), 1)), np.zeros((2, len(frontier), 1))
        heaviest[self.node[runs.starts], 0] = runs.max(weight)
        pulls[:, self.node[runs.starts], 0] = _furthest(runs, np.array(own))
        lightest = np.ones(len(frontier)) if weights is None else frontier.sets.min(weights)
        spans = _furthest(
            frontier.sets, residuals if weights is None else ratio(residuals, weights)
        )
        return Extremes(heaviest, lightest[:, None], pulls, spans[..., None])


def _furthest(groups: Groups, residuals: Floats) -> Floats:
    """How far each group's residuals go upwards, and downwards."""
    if len(residuals) > 1:
        return np.tile(np.sqrt(groups.max(np.square(residuals).sum(axis=0))), (2, 1))
    return np.maximum([groups.max(residuals[0]), -groups.min(residuals[0])], 0)


@dataclass(frozen=True, eq=False)
class Scores(Columnar):
    gain: Floats  # NaN where it cannot be worked out precisely
    place: Ints
    goes_left: Bools
    allowed: Bools  # whether both sides may still be children
    redundant: Bools  # whether the cut before this one now gives the same partition


class Scorer:
    """A cut's *sides* are numbered: all the left ones, then all the right ones."""

    def __init__(self, frontier: Frontier, cuts: Cuts) -> None:
        self.frontier, self.cuts = frontier, cuts
        loss, min_leaf = frontier.training.loss, frontier.training.model.min_leaf
        self.rows = np.append(cuts.count, frontier.sets.counts[cuts.node] - cuts.count)
        self.can_spare_a_row = (self.rows > min_leaf) & (self._opposite(self.rows) >= min_leaf)
        self._lone_low = np.where(cuts.before != cuts.low, cuts.low, -1)
        if isinstance(loss, AdditiveLoss):
            self.sums = np.concatenate([cuts.left.T, cuts.right.T], axis=1)
            self.scores = loss.score(self.sums)
            self._opposite_scores = self._opposite(self.scores)
            if (admitted := loss.admits(self.sums)) is not None:
                self.can_spare_a_row &= self._opposite(admitted)

    def _opposite(self, per_side: Array) -> Array:
        return np.roll(per_side, len(self.cuts))

    def score(self, cut: Ints, omissions: Omissions, omission: Ints) -> Scores:
        training = self.frontier.training
        place, goes_left = self.cuts.locate_at(training, omissions.row.take(omission), cut)
        side = cut + len(self.cuts) * ~goes_left
        allowed = self.can_spare_a_row.take(side)
        if isinstance(loss := training.loss, AdditiveLoss):
            row = self.frontier.statistics.sums(omissions.entry.take(omission))
            sums = self.sums.take(side, axis=1)
            rest = [whole - part for whole, part in zip(sums, row, strict=True)]
            # The node's residuals summed to 0, and now sum to minus the row's.
            node_weight = (self.cuts.left[:, 0] + self.cuts.right[:, 0]).take(cut)
            node = [node_weight - row[0], *(-residual for residual in row[1:])]
            gain = self._opposite_scores.take(side) + loss.score(rest) - loss.score(node)
            if (admitted := loss.admits(rest)) is not None:
                allowed &= admitted
            if self.frontier.statistics.weight is not None:
                gain[allowed & (rest[0] < CANCELLATION * sums[0])] = np.nan
        else:
            gain, rows = np.zeros(len(cut)), np.flatnonzero(self.rows.take(side) > 1)
            omitted = omissions.take(omission[rows])
            gain[rows] = omitted.loss - self._refitted_loss(cut[rows], goes_left[rows], omitted)
        return Scores(gain, place, goes_left, allowed, place == self._lone_low.take(cut))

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

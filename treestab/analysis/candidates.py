"""One node's candidate splits, as a table or a curve."""

from dataclasses import dataclass
from itertools import chain, compress

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.margins import Challenge
from treestab.analysis.splits import Other, split_at
from treestab.analysis.view import Others
from treestab.arrays import Floats, Groups, distinct
from treestab.errors import InputError
from treestab.tree.cuts import Cuts
from treestab.tree.rules import NONE
from treestab.tree.search import Candidates, each_scan
from treestab.tree.training import Frontier
from treestab.work import in_parallel

WHOLE_TABLE = 20  # candidates that are listed in full
BEST_FEW = 3
BEST_COLUMNS = 20


@dataclass(frozen=True)
class Candidate:
    split: Other
    left_loss: float
    right_loss: float
    is_winner: bool


@dataclass(frozen=True)
class CandidateTable:
    node: str
    candidates: tuple[Candidate, ...]  # all in the order of the data, or the best first
    is_whole: bool


@dataclass(frozen=True, eq=False)
class LossCurve:
    """A node's loss at the cuts of one column: thresholds, or counts of levels."""

    column: str
    cuts: Floats
    losses: Floats


def candidate_table(fitted: Fitted, node: int) -> CandidateTable:
    """Every candidate if there are few; otherwise the best few, and the best of each column."""
    tree, training = fitted.tree, fitted.training
    if not tree.nodes.is_split[node]:
        raise InputError(
            f"Node {tree.paths[node]} is a leaf, so it has no candidate splits. "
            f"`treestab leaf --node {tree.paths[node]}` explains its prediction."
        )
    challenge, rule = fitted.challenge(np.array([node])), tree.nodes.rule[node]
    cuts, is_whole = _leading_cuts(fitted, challenge)
    sets, margin = challenge.frontier.sets, challenge.margin(cuts)
    winner = split_at(fitted.data, tree.forest, node)
    assert winner

    def describe(index: int) -> Candidate:
        """One cut, with the loss of each side worked out from its rows."""
        chosen = np.array([index])
        goes_left = cuts.locate_at(training, sets.rows, chosen)[1]
        left, right = Frontier(training, sets.divide(goes_left)).summary.loss.tolist()
        crossed = np.count_nonzero(goes_left != challenge.goes_left)
        moved = np.array([min(crossed, len(goes_left) - crossed)])
        is_rounding = (moved == 0) & (np.abs(margin[chosen]) <= challenge.tolerance)
        others = Others(fitted, cuts.take(chosen), np.where(is_rounding, 0, margin[chosen]), moved)
        return Candidate(others.describe(0, len(goes_left), winner.loss), left, right, False)

    # The winner is listed as the tree has it, in the place of the cut with its partition.
    column = training.orderings.column[cuts.ordering]
    is_own = column == tree.forest.rules.column[rule]
    in_order = np.argsort(cuts.precedence(challenge.frontier))
    own = next((cut for cut in in_order if is_own[cut] and margin[cut] == 0), NONE)
    if not is_whole:
        ranked = in_order[np.lexsort([margin[in_order], in_order != own])]
        best_of_columns = np.sort(distinct(column[ranked])[0])[:BEST_COLUMNS]
        in_order = ranked[np.union1d(np.arange(min(BEST_FEW, len(ranked))), best_of_columns)]
    listed = list(in_parallel(describe, [cut for cut in in_order.tolist() if cut != own]))
    left, right = tree.nodes.loss[[node + 1, tree.nodes.right[node]]].tolist()
    place = 0 if own == NONE else in_order.tolist().index(own)
    listed.insert(place, Candidate(Other.of(winner, 0.0, 0), left, right, is_winner=True))
    return CandidateTable(tree.paths[node], tuple(listed), is_whole)


def _leading_cuts(fitted: Fitted, challenge: Challenge) -> tuple[Cuts, bool]:
    """All of a node's cuts, if that is few, or else the best few along each ordering."""
    orderings = fitted.training.orderings

    def best_cuts(candidates: Candidates) -> list[tuple[int, Cuts, int]]:
        """For each scan: its ordering, its best few cuts, and how many it has in all."""
        found = []
        for scan, (ordering, valid) in enumerate(
            zip(candidates.ordering.tolist(), candidates.valid, strict=True)
        ):
            if (count := int(np.count_nonzero(valid))) <= WHOLE_TABLE:
                slots = np.flatnonzero(valid)
            else:
                gain, slots = np.where(valid, candidates.gain[scan], -1), np.arange(BEST_FEW)
                for rank in range(BEST_FEW):
                    slots[rank] = gain.argmax()
                    gain[slots[rank]] = -1
            found.append((ordering, candidates.cuts_at(np.full_like(slots, scan), slots), count))
        return found

    scanned = each_scan(challenge.frontier, np.ones(len(orderings), dtype=bool), best_cuts)
    found = [each[1:] for each in sorted(chain.from_iterable(scanned), key=lambda each: each[0])]
    # Where every subset of a column's levels was tried, its other orderings only repeat some.
    is_exhausted = np.zeros(len(fitted.data.predictors), dtype=bool)
    is_exhausted[orderings.column[orderings.is_subsets & [count > 0 for _, count in found]]] = True
    is_new = orderings.is_subsets | ~is_exhausted[orderings.column]
    cuts, counts = zip(*compress(found, is_new), strict=True)
    return Cuts.concat(cuts), sum(counts) <= WHOLE_TABLE


def loss_curve(fitted: Fitted, name: str, points: int) -> LossCurve:
    """The first split's loss along one column: the best in each of at most `points` stretches."""
    training, frontier = fitted.training, fitted.challenge(np.zeros(1, dtype=np.intp)).frontier
    column = [each.name for each in fitted.data.predictors].index(name)
    is_own = training.orderings.column == column
    cuts = Cuts.concat(each_scan(frontier, is_own, lambda found: found.cuts(found.valid)))
    threshold = cuts.rules(training).threshold
    order = np.flatnonzero(np.isfinite(threshold))
    order = order[np.argsort(threshold[order], kind="stable")]
    equal = Groups.of_equal(threshold[order])
    stretch = equal.spread(np.arange(len(equal)) * min(points, len(equal)) // max(len(equal), 1))
    ranked = np.lexsort([-cuts.gain[order], stretch])
    best = order[ranked[Groups.of_equal(stretch[ranked]).starts]]
    return LossCurve(name, threshold[best], fitted.tree.nodes.loss[0] - cuts.gain[best])

"""rpart's surrogate splits: cuts that mimic a split, for the rows that it cannot place.

The rules here were worked out from rpart's documentation and behaviour; see docs/comparison.md.
"""

from dataclasses import dataclass

import numpy as np

from treestab.arrays import Bools, Columnar, Floats, Groups, Ints
from treestab.tree.rules import BY_SIZE, LEFT, NONE, RIGHT, STAYS, UNSEEN, Rules, Surrogates
from treestab.tree.search import Candidates, each_scan
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier, Training

MOST = 5  # for one split
FEWEST_ROWS = 2  # on each side of a numeric surrogate, and sent the wrong way by a categorical one
ROUNDING = 1e-12  # of a node's weight


@dataclass(frozen=True, eq=False)
class _Mimics(Columnar):
    """The best surrogate that each of some columns offers to each of some nodes."""

    node: Ints
    agreement: Floats  # the weight that it sends the way that the split does
    is_reversed: Bools


def with_surrogates(
    training: Training, sets: RowSets, rules: Rules
) -> tuple[Bools, Bools, Surrogates]:
    """For sets with a rule each: whether each entry goes left, whether it stays, and why."""
    predictors, rule = training.predictors, sets.owners()
    assert predictors is not None
    assert training.case_weight is not None
    cells = predictors.cells[rules.column[rule], sets.rows]
    goes_left, undecided = rules.send(rule, cells, training.orders, True)
    # A row's vote is its weight: positive on the left, negative on the right, and 0 if undecided.
    votes = np.where(goes_left, 1, -1) * training.case_weight[sets.rows]
    votes[undecided] = 0
    surrogates = _best_few(training, sets, rules, votes)

    sides = surrogates.sides(rule[undecided], predictors, sets.rows[undecided], training.orders)
    sides = np.where(sides == UNSEEN, surrogates.majority[rule[undecided]], sides)
    stays = np.zeros(len(goes_left), dtype=bool)
    goes_left[undecided], stays[undecided] = sides == LEFT, sides == STAYS
    return goes_left, stays, surrogates


def _best_few(training: Training, sets: RowSets, rules: Rules, votes: Floats) -> Surrogates:
    """Each split's surrogates: the other columns that agree with it more than its majority does."""
    if not len(sets):
        nothing = np.zeros(0, dtype=np.intp)
        return Surrogates(rules, nothing, nothing > 0, np.zeros(0), nothing)
    lead, weight = sets.sum(votes), sets.sum(np.abs(votes))
    majority = np.where(np.abs(lead) <= ROUNDING * weight, STAYS, np.where(lead > 0, LEFT, RIGHT))

    frontier, orderings = Frontier(training, sets), training.orderings
    firsts = np.flatnonzero(np.diff(orderings.column, prepend=NONE))  # one for each column
    found = _numeric(frontier, votes)
    for ordering in firsts[orderings.is_categorical[firsts]].tolist():
        found.append(_categorical(frontier, ordering, votes))
    mimics = _Mimics.concat([mimics for mimics, _ in found])
    offered = Rules.concat([offered for _, offered in found])

    node = mimics.node
    share = mimics.agreement / weight[node]
    beats_majority = share > (1 + np.abs(lead) / weight)[node] / 2 + ROUNDING
    useful = np.flatnonzero(beats_majority & (offered.column != rules.column[node]))
    ranked = useful[np.lexsort([offered.column[useful], -share[useful].round(12), node[useful]])]
    by_node = Groups.of_equal(node[ranked])
    kept = ranked[by_node.counting_from(np.zeros(len(by_node), dtype=np.intp)) < MOST]
    return Surrogates(
        offered.take(kept), node[kept], mimics.is_reversed[kept], share[kept], majority
    )


def _numeric(frontier: Frontier, votes: Floats) -> list[tuple[_Mimics, Rules]]:
    """Each column's lowest cut among those that agree most, in either direction."""
    training = frontier.training

    def best_cuts(candidates: Candidates) -> tuple[_Mimics, Rules]:
        left, right = candidates.sums(votes)
        voters = np.minimum(*candidates.sums(1.0 * (votes != 0)))
        weight = candidates.sums(np.abs(votes))[0][:, -1]
        lead = np.where(candidates.parts_values & (voters >= FEWEST_ROWS), np.abs(left - right), -1)
        most = lead.max(axis=1)
        scan = np.flatnonzero(most >= 0)
        slot = (lead >= (most - ROUNDING * weight)[:, None]).argmax(axis=1)[scan]
        cuts = candidates.cuts_at(scan, slot)
        mimics = _Mimics(cuts.node, (weight + most)[scan] / 2, left[scan, slot] < right[scan, slot])
        return mimics, cuts.rules(training)

    return each_scan(frontier, ~training.orderings.is_categorical, best_cuts)


def _categorical(frontier: Frontier, ordering: int, votes: Floats) -> tuple[_Mimics, Rules]:
    """Each level goes where most of its weight went."""
    training, sets, orderings = frontier.training, frontier.sets, frontier.training.orderings
    codes, size = orderings.codes[orderings.source[ordering], sets.rows], orderings.size[ordering]
    own_votes = votes * (codes <= size)
    shape, level = (len(sets), size + 3), sets.owners() * (size + 3) + codes

    def by_level(per_entry: Floats) -> Floats:
        return np.bincount(level, per_entry, shape[0] * shape[1]).reshape(shape)

    lead, weight = by_level(own_votes), by_level(np.abs(own_votes))
    # A tied level goes to the heavier side or, failing that, to the side with the higher values.
    overall, tolerance = lead.sum(axis=1), ROUNDING * weight.sum(axis=1)
    if_tied = np.where(np.abs(overall) > tolerance, overall > 0, _left_is_higher(frontier, votes))
    goes_left = np.where(np.abs(lead) > tolerance[:, None], lead > 0, if_tied[:, None])
    wrong = sets.sum(1 * ((own_votes != 0) & (goes_left.take(level) != (own_votes > 0))))
    agreement = (weight + np.abs(lead)).sum(axis=1) / 2

    node = np.flatnonzero(wrong >= FEWEST_ROWS)
    places = np.where(goes_left, 1, 2) * (weight > 0)
    none, ones = np.full(len(node), NONE), np.ones(len(node))
    rules = Rules(
        column=np.full(len(node), orderings.column[ordering]),
        threshold=ones,
        below=ones,
        above=ones,
        missing=np.full(len(node), UNSEEN, dtype=np.int8),
        unseen=np.full(len(node), BY_SIZE, dtype=np.int8),
        order=training.orders.add(places[node]),
        moved=none,
        lost=none,
    )
    return _Mimics(node, agreement[node], np.zeros(len(node), dtype=bool)), rules


def _left_is_higher(frontier: Frontier, votes: Floats) -> Bools:
    """By node: whether the rows that the split sends left have the higher mean, or mean class."""
    cases, sets = frontier.cases, frontier.sets
    response = np.arange(1.0, len(cases.target) + 1) @ cases.target
    left, right = (
        sets.sum(response * cases.weights() * side) / sets.sum(cases.weights() * side)
        for side in (votes > 0, votes < 0)
    )
    return np.asarray(left >= right)

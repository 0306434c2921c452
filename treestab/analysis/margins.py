"""How close each split's contest was: aliases, runner-up, rival and strength."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treestab.arrays import Bools, Columnar, Floats, Ints
from treestab.comparison.compare import is_material
from treestab.tree.cuts import Cuts
from treestab.tree.losses.base import TIE
from treestab.tree.orderings import EXHAUSTIVE_LEVELS
from treestab.tree.rules import NONE, renumber
from treestab.tree.search import Candidates, each_scan
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier

CLEAR_STRENGTH = 1.645
ROUNDING = 1e-14  # of a node's loss: a margin below this is exactly 0
ALIAS, RUNNER_UP, RIVAL = range(3)


@dataclass(frozen=True, eq=False)
class Standing(Columnar):
    """How some cuts stand against their nodes' winners."""

    role: Ints
    margin: Floats
    moved: Ints


@dataclass(frozen=True, eq=False)
class Margins:
    """`standing` is by cut in `others`, and the rest are by split."""

    others: Cuts
    standing: Standing
    runner_up: Ints  # a position in `others`, or NONE
    rival: Ints
    strength: Floats  # infinite when unbounded
    tied: Bools  # with the rival
    unsearched: Bools  # whether a subset of levels that was not tried could be the rival

    @classmethod
    def concat(cls, parts: Sequence[Margins]) -> Margins:
        """The parts are renumbered in place."""
        cuts = splits = 0
        for part in parts:
            renumber(part.others.node, splits)
            renumber(part.runner_up, cuts)
            renumber(part.rival, cuts)
            cuts, splits = cuts + len(part.others), splits + len(part.tied)
        return cls(
            others=Cuts.concat([part.others for part in parts]),
            standing=Standing.concat([part.standing for part in parts]),
            runner_up=np.concatenate([part.runner_up for part in parts]),
            rival=np.concatenate([part.rival for part in parts]),
            strength=np.concatenate([part.strength for part in parts]),
            tied=np.concatenate([part.tied for part in parts]),
            unsearched=np.concatenate([part.unsearched for part in parts]),
        )

    def verdict(self, split: int) -> str:
        if self.tied[split]:
            return "tied"
        is_clear = self.strength[split] >= CLEAR_STRENGTH and not self.unsearched[split]
        return "clear" if is_clear else "fragile"


class Challenge:
    """Sets other cuts against the split of each node in a frontier, which is called its winner.

    `goes_left` is by entry, and `gain` by node. `stays` marks any entries that go to neither side.
    """

    def __init__(
        self, frontier: Frontier, goes_left: Bools, gain: Floats, stays: Bools | None = None
    ) -> None:
        self.frontier, self.goes_left, self.gain, self.stays = frontier, goes_left, gain, stays
        sets = frontier.sets
        rows_left = sets.sum(goes_left.astype(np.intp))
        self.smaller_child = np.minimum(rows_left, sets.counts - rows_left)
        self.tolerance = TIE * frontier.summary.loss
        # What each row adds to the rows that disagree, as a cut passes it from left to right.
        self._crossing = 1.0 - 2 * goes_left

    def moved(self, candidates: Candidates) -> Floats:
        """For every cut, the rows that it and the winner put on different sides."""
        crossed, rows = candidates.sum_left(self._crossing), candidates.rows[:, None]
        # Before any cut, the rows that disagree are those on the winner's left.
        crossed += (rows - candidates.totals(self._crossing)[:, None]) / 2
        return np.asarray(np.minimum(crossed, rows - crossed))

    def margin(self, cuts: Cuts) -> Floats:
        """It is negative only where a split was kept although another is better."""
        margin, loss = self.gain[cuts.node] - cuts.gain, self.frontier.summary.loss[cuts.node]
        return np.where((margin > ROUNDING * loss) | (margin < -TIE * loss), margin, 0)

    def best_in_each_role(self, candidates: Candidates) -> tuple[Cuts, Standing]:
        """Each scan's best alias, best other partition, and best materially different one."""
        moved, gain, node = self.moved(candidates), candidates.gain, candidates.node
        by_role = {
            ALIAS: moved == 0,
            RUNNER_UP: moved > 0,
            RIVAL: is_material(moved, self.smaller_child[node, None]),
        }
        found = []
        for role, is_eligible in by_role.items():
            is_eligible &= candidates.valid
            floor = (gain * is_eligible).max(axis=-1) - self.tolerance[node]
            is_eligible &= gain >= floor[:, None]
            scans = np.flatnonzero(is_eligible.any(axis=-1))
            found.append([scans, is_eligible.argmax(axis=-1)[scans], np.full(len(scans), role)])
        scans, slots, roles = np.concatenate(found, axis=1)
        cuts = candidates.cuts_at(scans, slots)
        return cuts, Standing(roles, self.margin(cuts), moved[scans, slots].astype(np.intp))

    def best_of(self, cuts: Cuts, is_eligible: Bools) -> Ints:
        """For each node, the eligible cut that would win among them, or NONE."""
        best = np.full(len(self.frontier), -np.inf)
        np.maximum.at(best, cuts.node[is_eligible], cuts.gain[is_eligible])
        tied = np.flatnonzero(is_eligible & (cuts.gain >= (best - self.tolerance)[cuts.node]))
        first = tied[cuts.take(tied).first_of_each_node(self.frontier)]
        chosen = np.full(len(self.frontier), NONE)
        chosen[cuts.node[first]] = first
        return chosen


def find_margins(challenge: Challenge, ordering_gains: Floats) -> Margins:
    """Scan each node's best ordering, and then every one that could hold a better rival.

    `ordering_gains` (nodes, orderings) is the most that each can gain.
    """
    frontier, tolerance = challenge.frontier, challenge.tolerance
    nothing = np.zeros(0, dtype=np.intp)
    found = [(Cuts.joined(frontier, []), Standing(nothing, np.zeros(0), nothing))]
    is_unscanned = np.ones(ordering_gains.shape, dtype=bool)
    floor = ordering_gains.max(axis=1, initial=0)
    for _ in range(2):
        is_hopeful = is_unscanned & (ordering_gains >= (floor - tolerance)[:, None])
        is_unscanned &= ~is_hopeful
        found += each_scan(frontier, is_hopeful, challenge.best_in_each_role)
        others = Cuts.concat([cuts for cuts, _ in found])
        standing = Standing.concat([standing for _, standing in found])
        rival = challenge.best_of(others, standing.role == RIVAL)
        floor = np.append(others.gain, [0])[rival]

    has_rival = rival != NONE
    margin = challenge.gain.copy()  # with no rival, the split is set against not splitting at all
    margin[has_rival] = standing.margin[rival[has_rival]]
    placed, goes_left = frontier, challenge.goes_left
    if challenge.stays is not None and challenge.stays.any():
        placed = Frontier(frontier.training, frontier.sets.keeping(~challenge.stays))
        goes_left = goes_left[~challenge.stays]
    error = lead_error(placed, goes_left, _sides_of(placed, others, rival))
    strength = np.divide(margin, error, out=np.where(margin < 0, -np.inf, np.inf), where=error > 0)
    return Margins(
        others=others,
        standing=standing,
        runner_up=challenge.best_of(others, standing.role == RUNNER_UP),
        rival=rival,
        strength=np.where(challenge.smaller_child == 1, 0, strength),
        tied=has_rival & (np.abs(margin) <= tolerance),
        unsearched=_most_that_untried_subsets_gain(frontier) > floor + tolerance,
    )


def lead_error(frontier: Frontier, goes_left: Bools, other_goes_left: Bools) -> Floats:
    """By node, the standard error of what one partition saves over another, both given by entry.

    It comes from each row's slope at the prediction of the other rows on its side of the first
    partition. A partition with every row on one side is no split.
    """
    sides, order = _sides(frontier, goes_left)
    others, other_order = _sides(frontier, other_goes_left)
    other_value = np.empty_like(frontier.cases.target)
    other_value[:, other_order] = others.sets.spread(others.summary.value.T)
    sets, cases = sides.sets, sides.cases
    gap = sets.spread(sides.summary.value.T) - other_value.take(order, axis=1)

    # A row that is alone on its side has no such prediction, and stands in for it.
    entries, held_out = np.flatnonzero(sets.spread(sets.counts > 1)), cases.target.copy()
    held_out[:, entries] = sides.without(entries, sets.owners().take(entries)).value.T
    slope = frontier.training.loss.slope(cases.target, held_out)
    slope[gap == 0] = 0  # even an infinite one
    terms = np.empty(len(order))
    terms[order] = (slope * gap).sum(axis=0) * cases.weights()
    # In units of the node's loss, so that squaring cannot overflow.
    unit = np.where(frontier.summary.loss > 0, frontier.summary.loss, 1)
    return np.asarray(unit * np.sqrt(frontier.sets.sum((terms / frontier.sets.spread(unit)) ** 2)))


def _sides(frontier: Frontier, goes_left: Bools) -> tuple[Frontier, Ints]:
    """The sides that have rows, and where each of their entries is in `frontier`."""
    entries = RowSets(np.arange(len(goes_left)), frontier.sets.counts).divide(goes_left)
    sets = RowSets(frontier.sets.rows.take(entries.rows), entries.counts[entries.counts > 0])
    return Frontier(frontier.training, sets), entries.rows


def _sides_of(frontier: Frontier, cuts: Cuts, chosen: Ints) -> Bools:
    """By entry, whether it goes left of its node's chosen cut. All do where that is NONE."""
    sets, has_cut = frontier.sets, chosen != NONE
    if not has_cut.any():
        return np.ones(len(sets.rows), dtype=bool)
    own = cuts.take(np.where(has_cut, chosen, chosen.max()))
    return own.locate(frontier.training, sets.rows, sets.spread)[1] | sets.spread(~has_cut)


def _most_that_untried_subsets_gain(frontier: Frontier) -> Floats:
    """By node: a bound, from the columns with too many levels there to try every subset."""
    orderings, loss = frontier.training.orderings, frontier.training.loss.by_sums
    most = np.zeros(len(frontier))

    def bounds(candidates: Candidates) -> Floats:
        """By node of the frontier, from these scans."""
        assert loss
        order, found = candidates.level_order(), np.zeros(len(frontier))
        sums = candidates.level_sums(order)[:, 0]
        for scan, is_present in enumerate(order.counts[0] > 0):
            if is_present.sum() > EXHAUSTIVE_LEVELS:
                node = candidates.node[scan]
                found[node] = max(found[node], loss.best_subset_bound(sums[:, scan, is_present]))
        return found

    has_many = orderings.is_subsets & (orderings.size >= EXHAUSTIVE_LEVELS)
    is_wanted = (frontier.sets.counts > EXHAUSTIVE_LEVELS)[:, None] & has_many
    return np.asarray(np.max([most, *each_scan(frontier, is_wanted, bounds)], axis=0))

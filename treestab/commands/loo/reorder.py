"""Omissions that move a level through its node's order, and the new cuts that they bring.

A level that moves from one place to another undoes the cuts in between. Each is replaced by a cut
of the old order with that one level put on the other side.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Columnar, Floats, Groups, Ints, stable_order
from treestab.commands.loo.scoring import Omissions
from treestab.tree.cuts import Cuts
from treestab.tree.losses.base import Extremes
from treestab.tree.orderings import EXHAUSTIVE_LEVELS
from treestab.tree.rules import NONE
from treestab.tree.search import Candidates, LevelOrder, each_scan
from treestab.tree.training import Frontier


@dataclass(frozen=True, eq=False)
class LevelMoves(Columnar):
    """Each says that an omission takes its row's level from one place to another."""

    omission: Ints
    ordering: Ints
    old: Ints
    new: Ints

    def cross(self, omission: Ints, ordering: Ints, low: Ints) -> Bools:
        """Whether each omission moves its level across the cut after `low` in the ordering."""
        crosses = np.zeros(len(omission), dtype=bool)
        if not len(self):
            return crosses
        stride = int(max(ordering.max(initial=0), self.ordering.max())) + 1
        keys = self.omission * stride + self.ordering
        by_key = stable_order(keys)
        asked = np.flatnonzero(np.isin(omission, self.omission, kind="table"))
        wanted, low = omission[asked] * stride + ordering[asked], low[asked]
        move = by_key.take(np.searchsorted(keys[by_key], wanted), mode="clip")
        crosses[asked] = (keys[move] == wanted) & (
            (self.old[move] <= low) != (self.new[move] <= low)
        )
        return crosses


class Reordering(NamedTuple):
    """What changes when omitted rows move their levels through a node's order."""

    moves: LevelMoves
    cuts: Cuts  # the new ones that are worth scoring
    cut: Ints  # pairs of a new cut and an omission that brings it about
    omission: Ints
    unsure: Ints  # omissions whose move, or one of whose cuts, cannot be worked out precisely


def reorderings(
    frontier: Frontier, omissions: Omissions, extremes: Extremes, floor: Floats
) -> Reordering | None:
    """None if no level moves. `floor` is by node: the least gain of a cut worth scoring."""
    every, by_node = frontier.training.orderings, omissions.by_node(frontier)

    def visit(candidates: Candidates) -> Reordering | None:
        """The moves and new cuts in one batch of scans."""
        scan, omission = _omissions_by_scan(candidates, by_node)
        order = candidates.level_order(scan, omissions.entry[omission])
        found = order.moves()
        if not len(found.level):
            return None
        sure = np.flatnonzero(found.is_precise)
        sure = sure[stable_order(found.level[sure])]
        moved = found.omission[sure]
        moves = LevelMoves(
            omission[moved], candidates.ordering[scan[moved]], found.old[sure], found.new[sure]
        )
        new = _NewCuts(frontier, candidates, order, moves, found.level[sure])
        cuts, cut, move, is_precise = new.worth_scoring(extremes, floor)
        unsure = [omission[found.omission[~found.is_precise]], moves.omission[move[~is_precise]]]
        return Reordering(moves, cuts, cut, moves.omission[move], np.concatenate(unsure))

    is_wanted = (by_node.counts > 0)[:, None] & every.is_categorical & ~every.is_subsets
    if not (parts := [part for part in each_scan(frontier, is_wanted, visit) if part]):
        return None
    first_cuts = np.cumsum([0, *(len(part.cuts) for part in parts[:-1])])
    return Reordering(
        moves=LevelMoves.concat([part.moves for part in parts]),
        cuts=Cuts.concat([part.cuts for part in parts]),
        cut=np.concatenate([part.cut + at for part, at in zip(parts, first_cuts, strict=True)]),
        omission=np.concatenate([part.omission for part in parts]),
        unsure=np.concatenate([part.unsure for part in parts]),
    )


def alone_in_their_level(frontier: Frontier, omissions: Omissions) -> Bools:
    """The omissions that take a level away from a search of every subset, or bring one about."""
    by_node, is_alone = omissions.by_node(frontier), np.zeros(len(omissions), dtype=bool)

    def visit(candidates: Candidates) -> None:
        """Mark those of one batch of scans."""
        scan, omission = _omissions_by_scan(candidates, by_node)
        order = candidates.level_order(scan, omissions.entry[omission])
        levels = np.count_nonzero(order.counts, axis=-1).ravel()
        is_last = order.counts.take(order.omitted_levels) == 1
        is_alone[omission[is_last & (levels[scan] <= EXHAUSTIVE_LEVELS + 1)]] = True

    each_scan(
        frontier, (by_node.counts > 0)[:, None] & frontier.training.orderings.is_subsets, visit
    )
    return is_alone


def _omissions_by_scan(candidates: Candidates, by_node: Groups) -> tuple[Ints, Ints]:
    """Every pair of a scan and an omission from its node."""
    pairs = Groups(by_node.counts[candidates.node])
    return pairs.owners(), pairs.counting_from(by_node.starts[candidates.node])


class _NewCuts:
    """The moves of one level share the cuts that it passes, so they must be grouped by `level`."""

    def __init__(
        self,
        frontier: Frontier,
        candidates: Candidates,
        order: LevelOrder,
        moves: LevelMoves,
        level: Ints,
    ) -> None:
        self._frontier, self._candidates, self._order = frontier, candidates, order
        self._moves, self._by_level = moves, Groups.of_equal(level)
        first = self._by_level.starts
        lowest = np.minimum(self._by_level.min(moves.new), moves.old[first])
        highest = np.maximum(self._by_level.max(moves.new), moves.old[first])
        passed = Groups(highest - lowest)
        # By new cut: its group of moves, the level, and how many levels it leaves on its left.
        self._group, self._over = passed.owners(), passed.counting_from(lowest)
        self._level = level[first][self._group]

    def worth_scoring(self, extremes: Extremes, floor: Floats) -> tuple[Cuts, Ints, Ints, Bools]:
        """The cuts; then for each pair of one and a move that brings it about, which, and whether
        the cut's sums are precise.
        """
        order, loss = self._order, self._frontier.training.loss.by_sums
        scan = self._level // order.codes
        node = self._candidates.node[scan]
        passed = order.passing(self._candidates.level_sums(order), self._level, self._over)
        gain, bound = np.zeros(len(node)), np.full(len(node), np.inf)
        is_precise = np.ones(len(node), dtype=bool)
        left, right = passed.sides()
        if loss:
            is_precise = loss.less(passed.donor, passed.own)[1]
            sure = np.flatnonzero(is_precise)
            sides = left[:, sure], right[:, sure]
            gain[sure] = loss.gain(*sides)
            bound[sure] = loss.bound(gain[sure], *sides, extremes.per_cut(node[sure]))

        kept = np.flatnonzero(bound >= floor[node])
        over, low, none = self._over[kept], passed.low[kept], np.full(len(kept), NONE)
        rows = order.passing(order.counts[None].astype(float), self._level[kept], over).sides()[0]
        cuts = Cuts(
            node=node[kept],
            ordering=self._candidates.ordering[scan[kept]],
            position=over,
            rows_left=rows[0].astype(np.intp),
            gain=gain[kept],
            bound=bound[kept],
            before=low,
            low=low,
            high=none,
            after=none,
            missing_rows=np.zeros(len(kept), dtype=np.intp),
            order=order.keep(scan[kept]),
            moved=self._level[kept] % order.codes,
            left=left[:, kept].T,
            right=right[:, kept].T,
        )
        cut, move = self._pairs(kept)
        return cuts, cut, move, is_precise[kept][cut]

    def _pairs(self, kept: Ints) -> tuple[Ints, Ints]:
        """Each kept cut, with every move of its level that goes far enough to cross it."""
        group = self._group[kept]
        pairs = Groups(self._by_level.counts[group])
        move = pairs.counting_from(self._by_level.starts[group])
        over = pairs.spread(self._over[kept])
        crosses = (self._moves.old[move] <= over) != (self._moves.new[move] <= over)
        return pairs.owners()[crosses], move[crosses]

"""The split that a node chooses without each of its rows.

Each row has an *aim*: a gain that some cut is expected to reach once the row is gone, at first
that of the node's own winner. Every cut that might reach the aim is scored exactly. If the best
does reach it, no other cut can matter; if not, the row tries again with a lower aim. So guesses
decide only how long it takes.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Columnar, Floats, Groups, Ints
from treestab.commands.loo.reorder import Jumps, reorderings
from treestab.commands.loo.scoring import Omissions, Scorer, Scores
from treestab.commands.loo.tiers import Targets, pairs_to_score
from treestab.tree.batch import Batch
from treestab.tree.blocks import Block
from treestab.tree.cuts import Cuts
from treestab.tree.losses.base import TIE
from treestab.tree.prune import clears
from treestab.tree.rules import NONE
from treestab.tree.search import Survey, joined, scan_lines
from treestab.tree.training import Frontier

SECOND_BEST = 0.7  # of the winner's gain: a first aim for a row that the winner cannot spare
LOW_AIM = 0.25  # of the node's gain: an aim below this makes most cuts contenders
FEW_ROWS = 3  # refitting a node for this many rows beats scoring most of its cuts


@dataclass(frozen=True, eq=False)
class Scored(Columnar):
    """Pairs of an omission and a cut that is a candidate without that row."""

    omission: Ints
    cut: Ints
    gain: Floats
    goes_left: Bools


class Choices(NamedTuple):
    """`cuts` begins with the winners. From `cut` on, there is one entry for each omission."""

    cuts: Cuts
    winner_of: Ints  # by node, or NONE
    cut: Ints  # NONE for a leaf
    gain: Floats
    refit: Bools  # where the shortcut cannot vouch for its answer


def choose(frontier: Frontier, survey: Survey, winners: Cuts, omissions: Omissions) -> Choices:
    count = len(omissions)
    cut, gain, refit = np.full(count, NONE), np.zeros(count), np.zeros(count, dtype=bool)
    tables = [winners]
    contest = _Contest(frontier, survey, winners, omissions)
    pending, aim = np.arange(count), contest.first_aims()
    for lowering in (LOW_AIM, 0, 0):
        aim = np.maximum(aim, omissions.bar[pending])
        node = omissions.node[pending]
        is_low = aim < LOW_AIM * survey.best[node]
        alone = is_low & (np.bincount(node, is_low)[node] <= FEW_ROWS) | np.isnan(aim)
        refit[pending[alone]] = True
        pending, aim = pending[~alone], aim[~alone]
        if not len(pending):
            break

        cuts, chosen, best = contest.play(pending, aim)
        loss, bar = omissions.loss[pending], omissions.bar[pending]
        splits = clears(best, loss, bar)
        is_new = chosen >= len(winners)
        used, position = np.unique(chosen[is_new], return_inverse=True)
        chosen[is_new] = sum(map(len, tables)) + position
        tables.append(cuts.take(used))
        cut[pending], gain[pending] = np.where(splits, chosen, NONE), np.maximum(best, 0)
        refit[pending] = np.isnan(best)
        short = (best < aim - TIE * loss / 2) & (aim > bar)
        pending, aim = pending[short], np.where(splits, best, lowering * aim)[short]
    return Choices(Cuts.concat(tables), contest.winner_of, cut, gain, refit)


class _Contest:
    def __init__(
        self, frontier: Frontier, survey: Survey, winners: Cuts, omissions: Omissions
    ) -> None:
        self.frontier, self.survey, self.winners, self.all = frontier, survey, winners, omissions
        self.slack = 2 * TIE * frontier.summary.loss
        self.winner_of = np.full(len(frontier), NONE)
        self.winner_of[winners.node] = np.arange(len(winners))

        # How each node's own winner fares without each row.
        winner = self.winner_of[omissions.node]
        contested = np.flatnonzero(winner != NONE)
        self.held = Scorer(frontier, winners).score(winner[contested], omissions, contested)
        if len(contested) < len(winner):
            self.held, scores = self.held.blank(len(winner)), self.held
            self.held.put(contested, scores)

    def first_aims(self) -> Floats:
        return np.where(self.held.allowed, self.held.gain, SECOND_BEST * self.held.gain)

    def play(self, pending: Ints, aim: Floats) -> tuple[Cuts, Ints, Floats]:
        """The cuts scored, each row's choice among them, and its best gain (NaN if unsure)."""
        frontier, omissions = self.frontier, self.all.take(pending)
        held = self.held.take(pending)
        # A gain within the tie tolerance of nothing is no split, whatever the bar.
        floor = np.maximum(aim - self.slack[omissions.node], TIE * omissions.loss / 1000)
        runs = Groups.of_equal(omissions.node)
        least_reach = np.full(len(frontier), np.inf)
        least_reach[omissions.node[runs.starts]] = np.sqrt(runs.min(floor))
        extremes = omissions.extremes(frontier)

        def contenders_in(batch: Batch, orderings: Ints) -> Cuts:
            block = Block(batch, orderings)
            assert block.sides.reach is not None
            return block.cuts(block.valid() & (block.sides.reach >= least_reach[batch.nodes, None]))

        nodes, orderings = np.nonzero(self.survey.reach >= least_reach[:, None])
        contenders = self._less_winners(
            joined(frontier, scan_lines(frontier, nodes, orderings, contenders_in, extremes))
        )
        reordered = reorderings(frontier, omissions, extremes, least_reach)
        cuts = Cuts.concat([self.winners, contenders, *(part.cuts for part in reordered)])
        scorer = Scorer(frontier, cuts)

        winner, everyone = self.winner_of[omissions.node], np.arange(len(pending))
        found = [_reaching(everyone, winner, held, floor)]
        first_new = len(self.winners) + len(contenders)
        if len(contenders):
            anchor = np.where(held.allowed & (aim >= held.gain), winner, NONE)
            for cut, omission in pairs_to_score(
                scorer,
                np.arange(len(self.winners), first_new),
                omissions,
                Targets(floor, anchor, held.place),
                self.slack,
            ):
                found.append(
                    _reaching(omission, cut, scorer.score(cut, omissions, omission), floor)
                )

        scored, best = Scored.concat(found), np.full(len(pending), -np.inf)
        if reordered:
            jumps = Jumps.concat([part.jumps for part in reordered])
            best[jumps.omission[jumps.new == NONE]] = np.nan
            jumped = jumps.invalidate(
                scored.omission, cuts.ordering[scored.cut], cuts.low[scored.cut]
            )
            found = [scored.take(~jumped)]
            for part in reordered:
                cut, first_new = part.cut + first_new, first_new + len(part.cuts)
                scores = scorer.score(cut, omissions, part.omission)
                found.append(_reaching(part.omission, cut, scores, floor))
            scored = Scored.concat(found)
        with np.errstate(invalid="ignore"):  # NaN marks a row as unsure, and is meant to spread
            np.maximum.at(best, scored.omission, scored.gain)
        return cuts, self._break_ties(cuts, scored, best - TIE * omissions.loss), best

    def _less_winners(self, cuts: Cuts) -> Cuts:
        ordering, low = np.full((2, len(self.frontier)), NONE)
        ordering[self.winners.node], low[self.winners.node] = (
            self.winners.ordering,
            self.winners.low,
        )
        return cuts.take((cuts.ordering != ordering[cuts.node]) | (cuts.low != low[cuts.node]))

    def _break_ties(self, cuts: Cuts, scored: Scored, tied_from: Floats) -> Ints:
        tied = np.flatnonzero(scored.gain >= tied_from.take(scored.omission))
        omission, cut = scored.omission[tied], scored.cut[tied]
        # A level put on the other side changes how many levels are on the left.
        place = cuts.low[cut] + (cuts.moved != NONE)[cut] * (2 * scored.goes_left[tied] - 1)
        precedence = self.frontier.training.orderings.precedence(cuts.ordering[cut], place)
        first = np.full(len(tied_from), np.iinfo(np.int64).max)
        np.minimum.at(first, omission, precedence)
        wins = precedence == first[omission]
        chosen = np.full(len(tied_from), NONE)
        chosen[omission[wins]] = cut[wins]
        return chosen


def _reaching(omission: Ints, cut: Ints, scores: Scores, floor: Floats) -> Scored:
    falls_short = scores.gain < floor.take(omission)  # false for NaN, which must be kept
    kept = np.flatnonzero(scores.allowed & ~scores.redundant & ~falls_short)
    return Scored(omission[kept], cut[kept], scores.gain[kept], scores.goes_left[kept])

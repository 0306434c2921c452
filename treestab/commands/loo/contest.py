"""The split that a node chooses without each of its rows.

Each omission has an *aim*: a gain that some cut is expected to reach once the row is gone, at first
that of the node's own winner. Every cut that might reach the aim, a *contender*, is scored exactly.
If the best does reach it, no other cut can matter; if not, the row tries again with a lower aim. So
guesses decide only how long it takes.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Columnar, Floats, Groups, Ints
from treestab.commands.loo.reorder import Reordering, alone_in_their_level, reorderings
from treestab.commands.loo.scoring import Omissions, Scorer, Scores
from treestab.commands.loo.tiers import Targets, pairs_to_score
from treestab.tree.cuts import Cuts
from treestab.tree.losses.base import TIE, Extremes
from treestab.tree.prune import clears
from treestab.tree.rules import NONE
from treestab.tree.search import Candidates, Survey, each_scan

SECOND_BEST = 0.7  # of the winner's gain: a first aim for a row that the winner cannot spare
LOW_AIM = 0.5  # of the node's gain: an aim below this makes most cuts contenders
FEW_ROWS = 3  # refitting a node for this many rows beats scoring most of its cuts


class Choices(NamedTuple):
    """`cuts` begins with the nodes' own winners. From `cut` on, the fields are by omission."""

    cuts: Cuts
    winner_of: Ints  # by node, or NONE
    cut: Ints  # NONE for a leaf
    gain: Floats
    must_refit: Bools  # where the shortcut cannot vouch for its answer


class _Round(NamedTuple):
    """The cuts that were scored, and by omission what came of that."""

    cuts: Cuts
    chosen: Ints
    best: Floats  # -inf where nothing reached the aim
    is_unsure: Bools


@dataclass(frozen=True, eq=False)
class _Scored(Columnar):
    """Pairs of an omission and a cut that may be the best without that row."""

    omission: Ints
    cut: Ints
    gain: Floats
    is_precise: Bools


def choose(survey: Survey, winners: Cuts, omissions: Omissions) -> Choices:
    """Each omission's best cut, in up to three rounds of falling aims."""
    contest, kept = _Contest(survey, winners, omissions), [winners]
    cut, gain = np.full(len(omissions), NONE), np.zeros(len(omissions))
    must_refit = ~contest.held.is_precise & contest.held.is_allowed
    must_refit |= alone_in_their_level(survey.frontier, omissions)
    least = np.maximum(omissions.min_gain, 0)
    pending = np.flatnonzero(~must_refit)
    aim = contest.first_aims()[pending]
    for lowering in (LOW_AIM, 0, 0):  # the last round aims at the least that counts
        aim, node = np.maximum(aim, least[pending]), omissions.node[pending]
        is_low = aim < LOW_AIM * survey.best[node]
        is_rare = is_low & (np.bincount(node, is_low)[node] <= FEW_ROWS)
        must_refit[pending[is_rare]] = True
        pending, aim = pending[~is_rare], aim[~is_rare]
        if not len(pending):
            break

        cuts, chosen, best, is_unsure = contest.play(pending, aim)
        # Keep the cuts that were chosen. The winners are kept already.
        is_new = chosen >= len(winners)
        used, position = np.unique(chosen[is_new], return_inverse=True)
        chosen[is_new] = sum(map(len, kept)) + position
        kept.append(cuts.take(used))

        loss = omissions.loss[pending]
        splits = clears(best, loss, least[pending])
        cut[pending], gain[pending] = np.where(splits, chosen, NONE), np.maximum(best, 0)
        must_refit[pending] = is_unsure
        is_short = (best < aim - TIE * loss / 2) & (aim > least[pending]) & ~is_unsure
        pending, aim = pending[is_short], np.where(splits, best, lowering * aim)[is_short]

    # Where even a split that gains nothing is made, all candidates tie. That is rare enough.
    must_refit |= (cut == NONE) & (omissions.min_gain < 0) & (survey.best[omissions.node] >= 0)
    return Choices(Cuts.concat(kept), contest.winner_of, cut, gain, must_refit)


class _Contest:
    """The omissions of one visit, with how their nodes' winners fare without them."""

    def __init__(self, survey: Survey, winners: Cuts, omissions: Omissions) -> None:
        self.frontier = frontier = survey.frontier
        self._survey, self._winners, self._omissions = survey, winners, omissions
        self._slack = 2 * TIE * frontier.summary.loss  # by node, for rounding and ties
        self.winner_of = np.full(len(frontier), NONE)
        self.winner_of[winners.node] = np.arange(len(winners))

        # How each node's own winner holds up without each row.
        winner = self.winner_of[omissions.node]
        contested = np.flatnonzero(winner != NONE)
        self.held = Scorer(frontier, winners).score(winner[contested], omissions, contested)
        if len(contested) < len(winner):
            self.held, scores = self.held.blank(len(winner)), self.held
            self.held.put(contested, scores)

    def first_aims(self) -> Floats:
        """By omission: the winner's gain without the row, or less if it cannot spare that row."""
        return np.where(self.held.is_allowed, self.held.gain, SECOND_BEST * self.held.gain)

    def play(self, pending: Ints, aim: Floats) -> _Round:
        """Score every cut that may reach the aim of each of these omissions."""
        frontier, winners = self.frontier, self._winners
        omissions, held = self._omissions.take(pending), self.held.take(pending)
        # A gain within the tie tolerance of nothing is no split, whatever the aim.
        floor = np.maximum(aim - self._slack[omissions.node], TIE * omissions.loss / 1000)
        runs, node_floor = Groups.of_equal(omissions.node), np.full(len(frontier), np.inf)
        node_floor[omissions.node[runs.starts]] = runs.min(floor)

        extremes = omissions.extremes(frontier)
        contenders = self._contenders(node_floor, extremes)
        reordering = reorderings(frontier, omissions, extremes, node_floor)
        cuts = Cuts.concat([winners, contenders, *([reordering.cuts] if reordering else [])])
        scorer, first_moved = Scorer(frontier, cuts), len(winners) + len(contenders)

        winner = self.winner_of[omissions.node]
        found = [_reaching(np.arange(len(pending)), winner, held, floor)]
        if len(contenders):
            anchor = np.where(held.is_allowed & (aim >= held.gain), winner, NONE)
            targets = Targets(floor, anchor, held.place)
            which = np.arange(len(winners), first_moved)
            for cut, omission in pairs_to_score(scorer, which, omissions, targets, self._slack):
                scores = scorer.score(cut, omissions, omission)
                found.append(_reaching(omission, cut, scores, floor))
        scored, is_unsure = _Scored.concat(found), np.zeros(len(pending), dtype=bool)
        if reordering:
            scored = _after_moves(scored, reordering, scorer, omissions, floor)
            is_unsure[reordering.unsure] = True
        is_unsure[scored.omission[~scored.is_precise]] = True

        best = np.full(len(pending), -np.inf)
        np.maximum.at(best, scored.omission, scored.gain)
        chosen = _first_of_the_tied(scored, cuts.precedence(frontier), best - TIE * omissions.loss)
        return _Round(cuts, chosen, best, is_unsure)

    def _contenders(self, floor: Floats, extremes: Extremes) -> Cuts:
        """The cuts, winners apart, that some omission could lift to their node's floor."""

        def contenders_in(candidates: Candidates) -> Cuts:
            is_hopeful = candidates.bound >= floor[candidates.node, None]
            return candidates.cuts(is_hopeful & candidates.valid)

        is_wanted = self._survey.bound >= floor[:, None]
        cuts = Cuts.joined(
            self.frontier, each_scan(self.frontier, is_wanted, contenders_in, extremes)
        )
        winners = self._winners
        ordering, position = np.full((2, len(self.frontier)), NONE)
        ordering[winners.node], position[winners.node] = winners.ordering, winners.position
        return cuts.take(
            (cuts.ordering != ordering[cuts.node]) | (cuts.position != position[cuts.node])
        )


def _reaching(omission: Ints, cut: Ints, scores: Scores, floor: Floats) -> _Scored:
    """The pairs that are candidates, and whose gain reaches the floor or is unknown."""
    may_reach = (scores.gain >= floor.take(omission)) | ~scores.is_precise
    kept = np.flatnonzero(scores.is_allowed & ~scores.is_redundant & may_reach)
    return _Scored(omission[kept], cut[kept], scores.gain[kept], scores.is_precise[kept])


def _after_moves(
    scored: _Scored, reordering: Reordering, scorer: Scorer, omissions: Omissions, floor: Floats
) -> _Scored:
    """Drop the cuts that each row's level has moved across, and add those that replace them."""
    cuts = scorer.cuts
    is_gone = reordering.moves.cross(
        scored.omission, cuts.ordering[scored.cut], cuts.low[scored.cut]
    )
    cut, omission = reordering.cut + len(cuts) - len(reordering.cuts), reordering.omission
    added = _reaching(omission, cut, scorer.score(cut, omissions, omission), floor)
    return _Scored.concat([scored.take(~is_gone), added])


def _first_of_the_tied(scored: _Scored, precedence: Ints, tied_from: Floats) -> Ints:
    """By omission: of the cuts whose gain is at least `tied_from`, the one that wins, or NONE."""
    tied = scored.take(scored.gain >= tied_from.take(scored.omission))
    rank, first = precedence.take(tied.cut), np.full(len(tied_from), np.iinfo(np.int64).max)
    np.minimum.at(first, tied.omission, rank)
    wins, chosen = rank == first[tied.omission], np.full(len(tied_from), NONE)
    chosen[tied.omission[wins]] = tied.cut[wins]
    return chosen

"""Ruling out a contender for a whole tier of like rows at once.

Omitting a row with sums x changes a cut's gain, against the winner's, by

    [score(C - x) - score(C)] - [score(W - x) - score(W)]

where C and W are the sides that hold it. Scores are convex, so that is at most

    [score(C - x) - score(C)] + [score(W + x) - score(W)]

which is convex in x and 0 at x = 0. Over a tier it is therefore largest at one of two corners.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Floats, Groups, Ints, paired, portions, ratio, stable_order
from treestab.commands.loo.scoring import Omissions, Scorer
from treestab.tree.rules import NONE

PAIRS_AT_ONCE = 1 << 16
OCTAVES = 16
# Where a row stands in the winner's ordering, among the contenders in that ordering.
LEFT_OF_ALL, LEFT_OF_WINNER, RIGHT_OF_WINNER, RIGHT_OF_ALL, UNANCHORED = range(5)


class Targets(NamedTuple):
    """What each omitted row is looking for."""

    floor: Floats  # every cut whose gain reaches this must be scored
    winner: Ints  # the node's winner, if no cut that is behind it can reach the floor; or NONE
    place: Ints  # the row's place in the winner's ordering


def pairs_to_score(
    scorer: Scorer, contenders: Ints, omissions: Omissions, targets: Targets, slack: Floats
) -> Iterator[tuple[Ints, Ints]]:
    """Pairs of cut and omission that may reach the floor. `slack` allows for rounding, by node."""
    cuts = scorer.cuts
    keys = paired(cuts.node[contenders], -cuts.bound[contenders])
    order = np.argsort(keys)
    contenders, keys = contenders[order], keys[order]
    tiers = _Tiers(scorer, contenders, omissions, targets)
    first = np.searchsorted(cuts.node[contenders], tiers.node)
    reaching = np.searchsorted(keys, paired(tiers.node, -tiers.floor), side="right") - first
    for portion in portions(reaching, PAIRS_AT_ONCE):
        groups = Groups(reaching[portion])
        cut, tier = contenders.take(groups.counting_from(first[portion])), groups.spread(portion)
        unbounded = ~tiers.is_bounded.take(tier)
        if len(bounded := np.flatnonzero(~unbounded)):
            unbounded[bounded] = tiers.may_overtake(cut[bounded], tier[bounded], slack)
        cut, tier = cut[unbounded], tier[unbounded]
        for part in portions(tiers.groups.counts[tier], PAIRS_AT_ONCE):
            rows = Groups(tiers.groups.counts[tier[part]])
            members = tiers.members.take(rows.counting_from(tiers.groups.starts[tier[part]]))
            yield rows.spread(cut[part]), members


class _Tiers:
    """Rows of one node, grouped by zone, and by weight and residual to within a factor of two."""

    def __init__(
        self, scorer: Scorer, contenders: Ints, omissions: Omissions, targets: Targets
    ) -> None:
        self._scorer = scorer
        frontier, loss = scorer.frontier, scorer.frontier.training.loss.by_sums
        weight, *residuals = frontier.statistics.sums(omissions.entry)
        per_weight = np.array(residuals) / weight
        zone = _zones(scorer, contenders, targets)
        nodes = Groups.of_equal(omissions.node)
        if frontier.training.loss.predicts_classes:
            kind = frontier.training.classes.take(omissions.row)
        else:
            kind = 2 * _octave(np.abs(per_weight[0]), nodes) + (per_weight[0] > 0)
        key = (omissions.node * (UNANCHORED + 1) + zone) * (kind.max() + 1) + kind
        if frontier.statistics.weight is not None:
            key = key * OCTAVES + _octave(weight, nodes)

        self.members = stable_order(key)
        self.groups = groups = Groups.of_equal(key.take(self.members))
        leaders = self.members[groups.starts]
        self.node, self._zone = omissions.node[leaders], zone[leaders]
        self._winner = targets.winner[leaders]
        self.floor = groups.min(targets.floor.take(self.members))
        self.is_bounded = (self._zone != UNANCHORED) & (groups.counts > 2)
        if not loss or not self.is_bounded.any():
            self.is_bounded[:] = False
            return

        heaviest, per_weight = groups.max(weight[self.members]), per_weight[:, self.members]
        side = self._winner + len(scorer.cuts) * (self._zone >= RIGHT_OF_WINNER)
        self._corners = []
        for extreme in (groups.min(per_weight), groups.max(per_weight)):
            corner = np.vstack([heaviest, heaviest * extreme])
            rise = loss.score(scorer.sums[:, side] + corner) - scorer.scores[side]
            self._corners.append((corner, rise))

    def may_overtake(self, cut: Ints, tier: Ints, slack: Floats) -> Bools:
        """For pairs of a cut and a tier: whether omitting a row could put it before the winner."""
        scorer = self._scorer
        cuts = self._scorer.cuts
        loss = self._scorer.frontier.training.loss.by_sums
        assert loss
        winner, zone = self._winner.take(tier), self._zone.take(tier)
        margin = cuts.gain.take(winner) - cuts.gain.take(cut) - slack.take(cuts.node.take(cut))
        ordering = cuts.ordering.take(cut)
        same_ordering = ordering == cuts.ordering.take(winner)
        same_ordering &= ~scorer.frontier.training.orderings.is_subsets.take(ordering)
        corners = [(corner.take(tier, axis=1), rise.take(tier)) for corner, rise in self._corners]
        may = margin <= 0
        for side, barred in ((cut, RIGHT_OF_ALL), (cut + len(cuts), LEFT_OF_ALL)):
            possible = scorer.can_spare_a_row.take(side) & ~(same_ordering & (zone == barred))
            sums, needed = scorer.sums.take(side, axis=1), margin + scorer.scores.take(side)
            for corner, rise in corners:
                rest = sums - corner
                may |= possible & ((loss.score(rest) + rise >= needed) | ~loss.can_be(rest))
        return np.asarray(may)


def _zones(scorer: Scorer, contenders: Ints, targets: Targets) -> Ints:
    """By omission: where its row lies among the contenders in the winner's own ordering."""
    cuts, winner = scorer.cuts, targets.winner
    ordering = np.full(len(scorer.frontier), NONE)
    anchors = winner[Groups.of_equal(winner).starts]
    anchors = anchors[anchors != NONE]
    ordering[cuts.node[anchors]] = cuts.ordering[anchors]
    near = np.append(
        anchors, contenders[cuts.ordering[contenders] == ordering[cuts.node[contenders]]]
    )
    lowest = np.full(len(ordering), np.iinfo(np.int32).max)
    highest = np.zeros(len(ordering), dtype=int)
    np.minimum.at(lowest, cuts.node[near], cuts.low[near])
    np.maximum.at(highest, cuts.node[near], cuts.low[near])
    zone = np.zeros(len(winner), dtype=np.int8)
    for edge in (lowest[cuts.node], cuts.low, highest[cuts.node]):
        zone += targets.place > edge.take(winner)
    zone[winner == NONE] = UNANCHORED
    return zone


def _octave(sizes: Floats, nodes: Groups) -> Ints:
    """How many halvings each size lies below the largest in its node."""
    shares = sizes * nodes.spread(ratio(1.0, nodes.max(sizes)))
    return np.asarray(1 - np.frexp(np.clip(shares, 0.5 ** (OCTAVES - 1), 1))[1])

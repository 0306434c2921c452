"""How close each split's contest was: aliases, runner-up, rival and strength."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treestab.arrays import Bools, Columnar, Floats, Ints
from treestab.comparison.compare import is_material
from treestab.tree.batch import Batch
from treestab.tree.blocks import Block
from treestab.tree.cuts import Cuts
from treestab.tree.lines import Summand
from treestab.tree.losses.base import TIE
from treestab.tree.rules import NONE, renumber
from treestab.tree.search import joined, scan_lines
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
    """`runner_up` and `rival` have, for each split, a position in `others` or NONE."""

    others: Cuts
    standing: Standing
    runner_up: Ints
    rival: Ints
    strength: Floats  # infinite when unbounded
    tied: Bools  # with the rival

    @classmethod
    def concat(cls, parts: Sequence["Margins"]) -> "Margins":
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
        )

    def verdict(self, split: int) -> str:
        if self.tied[split]:
            return "tied"
        return "fragile" if self.strength[split] < CLEAR_STRENGTH else "clear"


class Challenge:
    """Sets other cuts against the winner of each node in a frontier."""

    def __init__(self, frontier: Frontier, winners: Cuts) -> None:
        self.frontier, self.winners = frontier, winners
        sets = frontier.sets
        self.goes_left = winners.locate(frontier.training, sets.rows, sets.spread)[1]
        # What each row adds to the rows that disagree, as a cut passes it from left to right.
        self._crossing = 1.0 - 2 * self.goes_left
        self.smaller_child = np.minimum(winners.count, sets.counts - winners.count)
        self.tolerance = TIE * frontier.summary.loss

    def moved(self, block: Block) -> Floats:
        """For every cut in a block, the rows that it and the winner put on different sides."""
        batch, lines = block.batch, block.lines
        crossed = lines.left_sums(Summand(batch.padded(self._crossing)))
        crossed += self.winners.count[batch.nodes, None]
        return np.asarray(np.minimum(crossed, batch.sizes[:, None] - crossed))

    def margin(self, cuts: Cuts) -> Floats:
        margin = self.winners.gain[cuts.node] - cuts.gain
        return np.where(margin > ROUNDING * self.frontier.summary.loss[cuts.node], margin, 0)

    def best_in_each_role(self, batch: Batch, orderings: Ints) -> tuple[Cuts, Standing]:
        block = Block(batch, orderings)
        moved, valid = self.moved(block)[0], block.valid()[0]
        material = is_material(moved, self.smaller_child[batch.nodes, None])
        gain = block.sides.gain[0]
        found = []
        for role, eligible in enumerate([moved == 0, moved > 0, material]):
            eligible = eligible & valid
            best = (gain * eligible).max(axis=-1) - self.tolerance[batch.nodes]
            eligible &= gain >= best[:, None]
            lines = np.flatnonzero(eligible.any(axis=-1))
            found.append([lines, eligible.argmax(axis=-1)[lines], np.full(len(lines), role)])
        lines, slots, roles = np.concatenate(found, axis=1)
        cuts = block.cuts_at((0 * lines, lines, slots))
        return cuts, Standing(roles, self.margin(cuts), moved[lines, slots].astype(np.intp))

    def best_of(self, cuts: Cuts, eligible: Bools) -> Ints:
        """For each node, the eligible cut that would win among them, or NONE."""
        best = np.full(len(self.frontier), -np.inf)
        np.maximum.at(best, cuts.node[eligible], cuts.gain[eligible])
        tied = np.flatnonzero(eligible & (cuts.gain >= (best - self.tolerance)[cuts.node]))
        first = tied[cuts.take(tied).first_of_each_node(self.frontier.training)]
        chosen = np.full(len(self.frontier), NONE)
        chosen[cuts.node[first]] = first
        return chosen


def find_margins(challenge: Challenge, ordering_gains: Floats) -> Margins:
    """Scan each node's best ordering, and then every ordering that could hold a better rival."""
    frontier = challenge.frontier
    found: list[tuple[Cuts, Standing]] = []
    unscanned = np.ones(ordering_gains.shape, dtype=bool)
    floor = ordering_gains.max(axis=1, initial=0)
    others = joined(frontier, [])
    rival: Ints = np.zeros(0, dtype=np.intp)
    standing = Standing(rival, np.zeros(0), rival)
    for _ in range(2):
        nodes, orderings = np.nonzero(
            unscanned & (ordering_gains >= (floor - challenge.tolerance)[:, None])
        )
        if not len(nodes):
            continue
        unscanned[nodes, orderings] = False
        found += scan_lines(frontier, nodes, orderings, challenge.best_in_each_role)
        others = Cuts.concat([cuts for cuts, _ in found])
        standing = Standing.concat([standing for _, standing in found])
        rival = challenge.best_of(others, standing.role == RIVAL)
        floor = np.where(rival != NONE, others.gain[rival], 0)

    margin = challenge.winners.gain.copy()  # with no rival, not splitting stands in for one
    margin[rival != NONE] = standing.margin[rival[rival != NONE]]
    return Margins(
        others=others,
        standing=standing,
        runner_up=challenge.best_of(others, standing.role == RUNNER_UP),
        rival=rival,
        strength=_strength(challenge, others.take(rival[rival != NONE]), margin),
        tied=(rival != NONE) & (margin <= challenge.tolerance),
    )


def _strength(challenge: Challenge, rivals: Cuts, margin: Floats) -> Floats:
    """The margin over its standard error, from each row's slope at its held-out prediction."""
    frontier, training = challenge.frontier, challenge.frontier.training
    splits = len(frontier)
    children = Frontier(training, frontier.sets.divide(challenge.goes_left))
    sets, is_lone = children.sets, challenge.smaller_child == 1

    # What the rival predicts on its left, then on its right; the node's value if there is none.
    alternative = np.tile(frontier.summary.value, (2, 1))
    side = sets.spread(np.tile(np.arange(splits), 2))
    if len(rivals):
        values = Frontier(training, rivals.divide(training, frontier.sets)).summary.value
        alternative[np.append(rivals.node, rivals.node + splits)] = values
        rival_of = np.zeros(splits, dtype=np.intp)
        rival_of[rivals.node] = np.arange(len(rivals))
        side += (
            splits * ~rivals.take(np.tile(rival_of, 2)).locate(training, sets.rows, sets.spread)[1]
        )
    gap = sets.spread(children.summary.value.T) - alternative.T.take(side, axis=1)

    # A lone row has no held-out prediction, but then its split has no strength either.
    entries, held_out = np.flatnonzero(sets.spread(sets.counts > 1)), children.cases.target.copy()
    held_out[:, entries] = children.without(entries, sets.owners().take(entries)).value.T
    slope = training.loss.slope(children.cases.target, held_out)
    slope[gap == 0] = 0  # even an infinite one
    # In units of the node's loss, so that squaring cannot overflow.
    unit = frontier.summary.loss
    terms = (slope * gap).sum(axis=0) * children.cases.weights() / sets.spread(np.tile(unit, 2))
    error = np.sqrt(sets.sum(terms**2).reshape(2, -1).sum(axis=0))
    strength = np.divide(margin / unit, error, out=np.full(splits, np.inf), where=error > 0)
    return np.where(is_lone, 0, strength)

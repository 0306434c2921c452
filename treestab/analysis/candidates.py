"""The table of one node's candidate splits."""

from dataclasses import dataclass

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.splits import Other
from treestab.analysis.view import Others
from treestab.arrays import distinct
from treestab.errors import InputError
from treestab.tree.batch import Batch
from treestab.tree.blocks import Block
from treestab.tree.cuts import Cuts
from treestab.tree.training import Frontier
from treestab.work import in_parallel

WHOLE_TABLE = 20  # candidates that are listed in full
WINNER = 0  # its place among the cuts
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


def candidate_table(fitted: Fitted, node: int) -> CandidateTable:
    """Every candidate if there are few; otherwise the best few, and the best of each column."""
    tree, training = fitted.tree, fitted.training
    if not tree.nodes.is_split[node]:
        raise InputError(
            f"Node {tree.paths[node]} is a leaf, so it has no candidate splits. "
            f"`treestab leaf --node {tree.paths[node]}` explains its prediction."
        )
    challenge = fitted.challenge(np.array([node]))
    frontier, winner = challenge.frontier, challenge.winners

    batch = Batch(frontier, np.zeros(1, dtype=np.intp))

    def best_cuts(ordering: int) -> tuple[Cuts, int]:
        block = Block(batch, np.array([[ordering]]))
        chosen = block.valid()
        if (count := int(np.count_nonzero(chosen))) > WHOLE_TABLE:
            gain, chosen = np.where(chosen, block.sides.gain, -1), np.zeros_like(chosen)
            for _ in range(BEST_FEW):
                best = 0, 0, gain.argmax()
                chosen[best] |= gain[best] >= 0
                gain[best] = -1
        return block.cuts(chosen), count

    found, counts = zip(*in_parallel(best_cuts, range(len(training.orderings))), strict=True)
    cuts = Cuts.concat(found)
    cuts = Cuts.concat(
        [winner, cuts.take((cuts.ordering != winner.ordering) | (cuts.low != winner.low))]
    )
    margin = challenge.margin(cuts)
    listed = np.argsort(training.orderings.precedence(cuts.ordering, cuts.low))
    if not (is_whole := sum(counts) <= WHOLE_TABLE):
        ranked = listed[np.lexsort([margin[listed], listed != WINNER])]
        best = np.sort(distinct(training.orderings.column[cuts.ordering[ranked]])[0])
        listed = ranked[np.union1d(np.arange(BEST_FEW), best[:BEST_COLUMNS])]
    sets, winning_loss = frontier.sets, float(tree.forest.split_loss(np.array(node)))

    def describe(index: int) -> Candidate:
        cut = cuts.take(np.array([index]))
        goes_left = cuts.locate_at(training, sets.rows, np.array([index]))[1]
        left, right = Frontier(training, sets.divide(goes_left)).summary.loss.tolist()
        crossed = np.count_nonzero(goes_left != challenge.goes_left)
        moved = np.array([min(crossed, len(goes_left) - crossed)])
        split = Others(fitted, cut, margin[[index]], moved).describe(
            0, len(goes_left), winning_loss
        )
        return Candidate(split, left, right, index == WINNER)

    return CandidateTable(tree.paths[node], tuple(in_parallel(describe, listed.tolist())), is_whole)

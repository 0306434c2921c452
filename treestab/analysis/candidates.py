"""The table of one node's candidate splits."""

from dataclasses import dataclass

import numpy as np

from treestab.analysis.fitting import Fitted
from treestab.analysis.margins import Standing
from treestab.analysis.splits import Other
from treestab.analysis.view import Others
from treestab.arrays import Groups, Ints
from treestab.errors import InputError
from treestab.tree.batch import Batch
from treestab.tree.blocks import Block
from treestab.tree.cuts import Cuts
from treestab.tree.search import scan_lines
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

    def best_cuts(batch: Batch, lanes: Ints) -> tuple[Cuts, Standing]:
        block = Block(batch, lanes)
        gain, chosen = block.sides.gain, block.valid()
        if gain.shape[-1] > WHOLE_TABLE:
            least = np.partition(gain, -WHOLE_TABLE - 1, axis=-1)[..., [-WHOLE_TABLE - 1]]
            chosen = chosen & (gain >= least)
        cuts = block.cuts(chosen)
        moved = challenge.moved(block)[chosen].astype(np.intp)
        return cuts, Standing(np.zeros_like(moved), challenge.margin(cuts), moved)

    lanes = np.arange(len(training.lanes))
    found = scan_lines(frontier, 0 * lanes, lanes, best_cuts)
    cuts = Cuts.concat([cuts for cuts, _ in found])
    standing = Standing.concat([standing for _, standing in found])
    is_winner = (cuts.lane == winner.lane) & (cuts.low == winner.low)
    listed = np.argsort(training.lanes.precedence(cuts.lane, cuts.low))
    if not (is_whole := len(cuts) <= WHOLE_TABLE):
        ranked = listed[np.lexsort([standing.margin[listed], ~is_winner[listed]])]
        column = training.lanes.column[cuts.lane[ranked]]
        by_column = np.argsort(column, kind="stable")
        best = np.sort(by_column[Groups.of_equal(column[by_column]).starts])
        listed = ranked[np.union1d(np.arange(BEST_FEW), best[:BEST_COLUMNS])]

    others = Others(fitted, cuts.take(listed), standing.take(listed))
    winning_loss = float(tree.forest.split_loss(np.array(node)))

    def describe(position: int) -> Candidate:
        children = cuts.take(listed[[position]]).divide(training, frontier.sets)
        left, right = Frontier(training, children).summary.loss.tolist()
        split = others.describe(position, int(tree.nodes.rows[node]), winning_loss)
        return Candidate(split, left, right, bool(is_winner[listed[position]]))

    candidates = tuple(in_parallel(describe, range(len(listed))))
    return CandidateTable(tree.paths[node], candidates, is_whole)

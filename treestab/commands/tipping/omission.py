"""The fewest rows whose omission tips the split."""

from dataclasses import dataclass
from itertools import combinations, islice
from math import comb

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.arrays import Bools, Floats, Ints
from treestab.commands.loo.engine import omit_each_row
from treestab.commands.tipping.probe import Probe
from treestab.comparison.compare import COLUMN, FLIP, NUDGE
from treestab.tree.cuts import Cuts
from treestab.tree.losses.base import TIE
from treestab.tree.rules import NONE
from treestab.tree.search import Candidates, each_scan
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier
from treestab.work import in_parallel, report_progress

EXHAUSTIVE_ROWS = 14  # a node this small is always searched in full
CELLS = 2e7  # rows times orderings that each part of the search may refit
SINGLE_ROWS_ALLOWANCE = 6  # times the usual refits, since this part settles the commonest answer
MOST_RIVALS = 24
ROUNDS = 12


@dataclass(frozen=True, eq=False)
class Omission:
    """Rows that tip the split when they are all left out."""

    positions: Ints
    minimal: bool  # proved; otherwise the fewest are at most these


def fewest_omissions(probe: Probe) -> Omission | None:
    """Positions are in the probe's data. Every set returned was confirmed by a refit."""
    rows, refits = len(probe), _affordable_refits(probe)
    # Under surrogates, leaving out each row in turn takes a refit for each.
    if probe.fitted.training.predictors is not None and rows > SINGLE_ROWS_ALLOWANCE * refits:
        best = _against_rivals(probe, refits)
        return None if best is None else Omission(np.sort(best), len(best) == 1)
    if len(single := _single_rows(probe)) and probe.omit(single[:1, None])[0]:
        return Omission(single[:1], True)
    best = _against_rivals(probe, refits)
    for size in range(2, rows if best is None else len(best)):
        refits -= comb(rows, size)
        if refits < 0 and rows > EXHAUSTIVE_ROWS:
            return None if best is None else Omission(np.sort(best), False)
        subsets = combinations(range(rows), size)
        while chunk := list(islice(subsets, 4096)):
            if (tips := probe.omit(np.array(chunk))).any():
                return Omission(np.array(chunk[tips.argmax()]), True)
    return None if best is None else Omission(np.sort(best), True)


def _affordable_refits(probe: Probe) -> int:
    """How many refits of the node each part of the search may make."""
    cells = len(probe) * (len(probe.fitted.training.orderings) + 10) * probe.cell_cost
    return int(CELLS / cells)


def _single_rows(probe: Probe) -> Ints:
    """The rows that tip the split alone, those that move predictions most coming first."""
    outcomes, fitted = omit_each_row(probe.fitted).outcomes, probe.fitted
    if fitted.model.prunes and (outcomes.rule[:, 0] == NONE).any():
        outcomes = omit_each_row(Fitted(fitted.data, probe.whole_tree)).outcomes
    at_root = outcomes.first == 0
    tips = {
        "flip": at_root[:, FLIP],
        "nudge": at_root[:, FLIP] | at_root[:, NUDGE],
        "column": at_root[:, COLUMN] | (outcomes.rule[:, 0] == NONE),
    }[probe.to]
    rows = np.flatnonzero(tips)
    return rows[np.argsort(-outcomes.rms_shift[rows], kind="stable")]


def rival_sides(probe: Probe) -> list[Bools]:
    """Partitions that could take over, best first, by the side that each row takes."""
    challenge, training = probe.challenge, probe.fitted.training

    def best_targets(candidates: Candidates) -> Cuts:
        """The best cuts of each scan that would count as tipping the split."""
        moved, chosen = challenge.moved(candidates), np.zeros(candidates.gain.shape, dtype=bool)
        # Omitting rows shrinks the difference, so some rivals need room to spare.
        for scan, ordering in enumerate(candidates.ordering.tolist()):
            for spare in (1, 1.25, 2):
                counts = candidates.valid[scan] & probe.is_target(
                    np.floor(moved[scan] / spare), ordering
                )
                chosen[scan, np.argmax((candidates.gain[scan] + 1e-300) * counts)] |= counts.any()
        return candidates.cuts(chosen)

    every = np.ones(len(training.orderings), dtype=bool)
    cuts = Cuts.concat(each_scan(challenge.frontier, every, best_targets))
    rows = np.arange(len(probe))
    return [
        cuts.locate_at(training, rows, np.array([cut]))[1]
        for cut in np.argsort(-cuts.gain, kind="stable")[:MOST_RIVALS]
    ]


def support_for_leader(probe: Probe, leader: Bools, rival: Bools, rows: Ints) -> Floats:
    """For each of these rows, its loss under the rival less that under the leader."""
    training, difference = probe.fitted.training, np.zeros(len(probe))
    for goes_left, sign in ((rival, 1), (leader, -1)):
        sides = RowSets.single(rows).divide(goes_left[rows])
        children = Frontier(training, RowSets(sides.rows, sides.counts[sides.counts > 0]))
        values = children.sets.spread(children.summary.value.T)
        losses = training.loss.row_loss(children.cases.target, values)
        difference[sides.rows] += sign * losses * children.cases.weights()
    return difference[rows]


def _against_rivals(probe: Probe, refits: int) -> Ints | None:
    """The smallest set found by favouring each likely rival in turn, or None."""
    everyone = np.arange(len(probe))
    rivals = [*rival_sides(probe), np.ones(len(everyone), dtype=bool)]  # the last is not splitting

    def estimate(rival: Bools) -> int:
        """About how many rows must go for this rival to lead."""
        return len(_enough_to_close(support_for_leader(probe, probe.goes_left, rival, everyone), 1))

    estimates = np.array(list(in_parallel(estimate, rivals)))
    chosen = [
        rivals[rival] for rival in np.argsort(estimates, kind="stable")[: max(refits // 8, 3)]
    ]
    smaller = np.flatnonzero(probe.goes_left == (2 * probe.goes_left.sum() < len(everyone)))
    found: list[Ints] = [smaller] if probe.omit(smaller[None])[0] else []
    for done, rows in enumerate(
        in_parallel(lambda rival: _favouring(probe, rival), chosen), start=1
    ):
        found += [] if rows is None else [rows]
        report_progress("Searching for rows to omit", done / len(chosen))
    found.sort(key=len)
    trimmed = (_trimmed(probe, rows, refits) for rows in found[: 1 + min(refits // 100, 4)])
    return min(trimmed, key=len, default=None)


def _enough_to_close(support: Floats, share: float) -> Ints:
    """The rows that most favour the leader, until that share of its margin is gone."""
    order = np.flatnonzero(support > 0)
    order = order[np.argsort(-support[order])]
    return order[: np.searchsorted(np.cumsum(support[order]), share * support.sum()) + 1]


def _favouring(probe: Probe, rival: Bools) -> Ints | None:
    """Omit the rows that most favour whichever split leads, until the rival or its like wins."""
    fitted, leader = probe.fitted, probe.goes_left
    rows, omitted = np.arange(len(leader)), np.zeros(0, dtype=np.intp)
    for _ in range(ROUNDS):
        for attempt in range(ROUNDS):
            support = support_for_leader(probe, leader, rival, rows)
            if attempt and support.sum() < -TIE * probe.challenge.frontier.summary.loss[0]:
                break
            dropped = _enough_to_close(support, 0.7)
            if not 0 < len(dropped) < len(rows):
                break
            omitted, rows = np.append(omitted, rows[dropped]), np.delete(rows, dropped)
        tips, forest = probe.refit(RowSets.single(rows))
        if tips[0]:
            return omitted
        following = forest.goes_left(
            np.zeros(len(leader), dtype=int), fitted.predictors, np.arange(len(leader))
        )
        if np.array_equal(following[rows], rival[rows]):
            break  # the rival leads, but too few of the rows that it moves are left
        leader = following
    return None


def _trimmed(probe: Probe, rows: Ints, refits: int) -> Ints:
    """Shorten a set that tips: cut its tail by halving, then drop single rows while that works."""
    too_few, enough = 0, len(rows)
    while enough - too_few > 1 + enough // 200:
        middle = (too_few + enough) // 2
        too_few, enough = (
            (too_few, middle) if probe.omit(rows[None, :middle])[0] else (middle, enough)
        )
    rows = rows[:enough]
    while len(rows) > 1 and (refits := refits - len(rows)) > -8:
        shorter = np.array([np.delete(rows, row) for row in range(len(rows))])
        if not (tips := probe.omit(shorter)).any():
            break
        rows = shorter[np.flatnonzero(tips)[-1]]
    return rows

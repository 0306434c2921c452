"""The best split of each node.

A survey scans every ordering for its best gain, and keeps the winners. Whoever needs other cuts
then scans again only the few orderings that can hold them.
"""

import numpy as np

from treestab.arrays import Bools, Ints
from treestab.tree.cuts import Cuts
from treestab.tree.losses.base import TIE, Extremes
from treestab.tree.search.batch import CACHE_CELLS, Batch, like_sized
from treestab.tree.search.candidates import SORTED, Candidates, kinds_of
from treestab.tree.search.plan import each_scan, least_width, scan_along, share_out
from treestab.tree.search.screen import Screen, screen_for
from treestab.tree.training import Frontier

FEW_SCANS = 3  # a node that has no more than this left to make simply makes them all


class Survey:
    """`gain` and `bound` have the shape (nodes, orderings), and are 0 where nothing was scanned.

    `gain` is each scan's best or, for one that cannot win, perhaps only a bound on it. `bound` is
    at least the best gain after any one omission, where extremes were given.
    """

    def __init__(self, frontier: Frontier) -> None:
        self.frontier = frontier
        self.gain, self.bound = np.zeros((2, len(frontier), len(frontier.training.orderings)))
        self.best = np.full(len(frontier), -np.inf)  # and so it stays where there is no candidate
        self._tolerance = TIE * frontier.summary.loss
        # The best cuts of each scan that led when it was made. Mostly, one is the winner.
        self._leaders: list[Cuts] = []
        self._leading_gain = self._tolerance.copy()

    def scan(self, nodes: Ints, extremes: Extremes | None = None) -> None:
        """Fill in these nodes."""
        frontier, training = self.frontier, self.frontier.training
        skips_gaps, counts = training.orderings.skips_gaps, frontier.sets.counts[nodes]
        if not (len(nodes) and len(skips_gaps)):
            return
        shared = np.flatnonzero(~skips_gaps)  # the orderings that can share a batch
        is_bounded = np.zeros(self.gain.shape, dtype=bool)  # scans that were only screened

        def scan_batch(chosen: Ints) -> None:
            batch = Batch(frontier, nodes[chosen], extremes)
            self._scan_batch(batch, shared, is_bounded)

        # Threads take whole batches, or share out the orderings of one that is most of the work.
        batches = list(like_sized(counts, max(len(shared), 1), least_width(training, shared)))
        if 3 * counts[batches[0]].sum() > 2 * counts.sum():
            scan_batch(batches.pop(0))
        share_out(scan_batch, batches, int(counts.sum()) * len(shared) > CACHE_CELLS // 2)
        is_due = self._still_hopeful(is_bounded, extremes)
        is_due[nodes] |= skips_gaps
        self._scan_each(is_due, extremes)

        self.best[nodes] = self.gain[nodes].max(axis=1)
        if training.model.splits_without_gain:
            idle = nodes[self.best[nodes] <= self._tolerance[nodes]]
            self.best[idle[~self._has_candidates(idle)]] = -np.inf

    def _scan_batch(self, batch: Batch, orderings: Ints, is_bounded: Bools) -> None:
        """Scan or screen these orderings. Those that are only screened are marked."""
        is_sorted = kinds_of(batch.training, orderings, batch.width) == SORTED
        screen = screen_for(batch, int(is_sorted.sum()))
        unscreened = orderings[~is_sorted] if screen else orderings
        scan_along(batch, unscreened, lambda found: self._note(found, batch.extremes))
        if screen:
            self._screen(batch, orderings[is_sorted], screen, is_bounded)

    def _screen(self, batch: Batch, orderings: Ints, screen: Screen, is_bounded: Bools) -> None:
        """Bound these orderings. Each node then scans its likeliest, while the batch is at hand."""
        nodes, scans = batch.nodes, (batch.nodes, orderings[:, None])
        self.gain[scans], self.bound[scans] = screen.bounds(orderings)
        is_bounded[scans] = True
        first = orderings[self.gain[scans].argmax(axis=0)]
        if (self.gain[nodes, first] >= self._leading_gain[nodes]).mean() >= 0.5:
            batch.extremes = None  # the screen has allowed for omissions already
            self._note(Candidates(batch, first[None]), None)
            is_bounded[nodes, first] = False

    def _still_hopeful(self, is_bounded: Bools, extremes: Extremes | None) -> Bools:
        """The screened scans that could still win.

        A bound can be far too high, as in a column that the node has only part of. So a node that
        has ruled out too few scans first tries its next likeliest.
        """
        is_due = self._could_win(is_bounded)
        while len(unsure := np.flatnonzero(is_due.sum(axis=1) > FEW_SCANS)):
            likeliest = np.zeros_like(is_due)
            likeliest[unsure, np.where(is_due, self.gain, -1)[unsure].argmax(axis=1)] = True
            self._scan_each(likeliest, extremes)
            before, is_due = is_due.sum(), self._could_win(is_due & ~likeliest)
            if before - is_due.sum() == len(unsure):  # that ruled out no others
                break
        return is_due

    def _could_win(self, is_bounded: Bools) -> Bools:
        """Those whose bound reaches the best gain that their node has found so far."""
        return is_bounded & (self.gain >= (self._leading_gain - 2 * self._tolerance)[:, None])

    def _scan_each(self, is_wanted: Bools, extremes: Extremes | None) -> None:
        """Make the scans that are marked (nodes, orderings), and note them."""
        each_scan(self.frontier, is_wanted, lambda found: self._note(found, extremes), extremes)

    def _note(self, candidates: Candidates, extremes: Extremes | None) -> None:
        """Record each scan's best, and keep the cuts of those that lead their node."""
        node, gain = candidates.node, candidates.gain
        self.gain[node, candidates.ordering] = best = gain.max(axis=1)
        if extremes:
            self.bound[node, candidates.ordering] = candidates.bound.max(axis=1)
        if len(ahead := np.flatnonzero(best > self._leading_gain[node])):
            np.maximum.at(self._leading_gain, node[ahead], best[ahead])
            ahead = ahead[best[ahead] == self._leading_gain[node[ahead]]]
            ahead = ahead[np.unique(node[ahead], return_index=True)[1]]
            floor = best[ahead] - self._tolerance[node[ahead]]
            scan, slot = np.divmod(np.flatnonzero(gain[ahead] >= floor[:, None]), gain.shape[1])
            self._leaders.append(candidates.cuts_at(ahead[scan], slot))

    def _has_candidates(self, nodes: Ints) -> Bools:
        """Whether each node has a valid cut, where a gain of 0 cannot tell."""
        is_asked = np.zeros(self.gain.shape, dtype=bool)
        found = np.zeros(len(self.gain), dtype=bool)
        is_asked[nodes] = True

        def note(candidates: Candidates) -> None:
            scans = np.flatnonzero(candidates.valid.any(axis=1))
            found[candidates.node[scans]] = True
            # Only an ordering with a valid cut may count as tied for the best.
            self.gain[candidates.node, candidates.ordering] = -np.inf
            self.gain[candidates.node[scans], candidates.ordering[scans]] = 0

        each_scan(self.frontier, is_asked, note)
        return found[nodes]

    def winners(self, nodes: Ints) -> Cuts:
        """The winning cut of each of these nodes, which must rise and have candidates."""
        frontier, floor = self.frontier, self.best - self._tolerance
        if not len(nodes):
            return Cuts.joined(frontier, [])
        is_wanted = np.zeros(self.gain.shape, dtype=bool)
        is_wanted[nodes] = self._in_winning_column(nodes, self.gain[nodes] >= floor[nodes, None])

        known = Cuts.joined(frontier, self._leaders)
        known = known.take(
            is_wanted[known.node, known.ordering] & (known.gain >= floor[known.node])
        )
        is_wanted[known.node, known.ordering] = False

        def tied_cuts(candidates: Candidates) -> Cuts:
            is_tied = candidates.gain >= floor[candidates.node, None]
            return candidates.cuts(is_tied & candidates.valid)

        cuts = Cuts.concat([known, *each_scan(frontier, is_wanted, tied_cuts)])
        return cuts.take(cuts.first_of_each_node(frontier))

    def _in_winning_column(self, nodes: Ints, is_tied: Bools) -> Bools:
        """Of each node's tied orderings, those of the first column, or of the followed one."""
        training, counterparts = self.frontier.training, self.frontier.counterparts
        column = training.orderings.column
        winning = column[is_tied.argmax(axis=1)]
        if training.followed and counterparts is not None:
            theirs = training.followed.columns_of(counterparts[nodes])
            winning = np.where((is_tied & (column == theirs[:, None])).any(axis=1), theirs, winning)
        return np.asarray(is_tied & (column == winning[:, None]))

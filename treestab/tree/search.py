"""The split search.

A survey scans the lines for their best gains and the winners. Whoever needs other cuts then scans
again only the few lines that can hold them.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from treestab.arrays import Bools, Floats, Ints
from treestab.tree.batch import BLOCK, Batch, like_sized
from treestab.tree.blocks import Block, is_tallied
from treestab.tree.cuts import Cuts
from treestab.tree.losses.base import TIE, AdditiveLoss, Extremes
from treestab.tree.screen import Screen, is_worth_screening
from treestab.tree.training import Frontier, Training
from treestab.work import in_parallel

Found = TypeVar("Found")
PAIRED_COST = 3  # a line that needs a batch of its own costs this many that share one
SORTED_NUMBERS = 0  # a kind of ordering


class Survey:
    """`gain` and `reach` have the shape (nodes, orderings), and are 0 where no cut was scanned.

    `gain` is the best of each line or, for a line that cannot win, perhaps only a bound on it.
    """

    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self.gain, self.reach = np.zeros((2, len(frontier), len(frontier.training.orderings)))
        self._tolerance = TIE * frontier.summary.loss
        # The best cut of each line that led when it was scanned. Mostly, one is the winner.
        self._leaders: list[Cuts] = []
        self._leading_gain = self._tolerance.copy()

    @property
    def best(self) -> Floats:
        return np.asarray(self.gain.max(axis=1, initial=0))

    def scan(self, nodes: Ints, promising: Bools, extremes: Extremes | None = None) -> None:
        """Fill in these nodes. `promising` marks those of the frontier that are worth screening."""
        training, counts = self._frontier.training, self._frontier.sets.counts[nodes]
        if not (orderings := len(training.orderings)):
            return

        def scan_batch(chosen: Ints) -> None:
            batch = Batch(self._frontier, nodes[chosen], extremes)
            self._scan_batch(batch, promising[batch.nodes].mean() >= 0.5)

        # Threads take whole batches, or share out the orderings of one that is most of the work.
        batches = list(like_sized(counts, orderings, _most_levels(training)))
        if batches and 3 * counts[batches[0]].sum() > 2 * counts.sum():
            scan_batch(batches.pop(0))
        _run(scan_batch, batches, worthwhile=counts.sum() * orderings > BLOCK // 2)

    def _scan_batch(self, batch: Batch, promising: bool) -> None:
        every = np.arange(len(batch.training.orderings))
        kinds = _kinds(batch.training, every, batch.width)
        screens = promising and is_worth_screening(batch, every[kinds == SORTED_NUMBERS])
        for kind in sorted(set(kinds.tolist()), reverse=True):
            if kind == SORTED_NUMBERS and screens:
                self._scan_if_hopeful(batch, every[kinds == kind])
            else:
                self._scan_orderings(batch, every[kinds == kind, None])

    def _scan_if_hopeful(self, batch: Batch, orderings: Ints) -> None:
        """Each node scans its orderings from the highest bound down, while one could hold the best."""
        best, lines = self.gain[batch.nodes].max(axis=1), (batch.nodes, orderings[:, None])
        bounds = _run(Screen(batch).root_gains, np.array_split(orderings, 2), batch.is_large)
        root_gain, self.reach[lines] = np.concatenate(bounds, axis=1)
        self.gain[lines] = root_gain**2
        ranked, done = orderings[np.argsort(-root_gain, axis=0)], 0
        bound = self.gain[batch.nodes, ranked] + self._tolerance[batch.nodes]
        while hopeful := int((bound[done:] >= best).any(axis=1).sum()):
            chosen = ranked[done : done + min(hopeful, max(done // 2, 1))]
            self._scan_orderings(batch, chosen)
            best = np.maximum(best, self.gain[batch.nodes, chosen].max(axis=0))
            done += len(chosen)

    def _scan_orderings(self, batch: Batch, orderings: Ints) -> None:
        def scan_block(orderings: Ints) -> None:
            block, lines = Block(batch, orderings), (batch.nodes, orderings)
            self.gain[lines] = gain = block.sides.gain.max(axis=-1)
            if block.sides.reach is not None:
                self.reach[lines] = block.sides.reach.max(axis=-1)
            best = gain.max(axis=0)
            if len(leads := np.flatnonzero(best > self._leading_gain[batch.nodes])):
                self._leading_gain[batch.nodes[leads]] = best[leads]
                floor = (best - self._tolerance[batch.nodes])[leads]
                self._leaders.append(
                    _first_reaching(block, gain.argmax(axis=0)[leads], leads, floor)
                )

        width = max(batch.width, _most_levels(batch.training, orderings))
        step = max(BLOCK // (width * len(batch.nodes)), 1)
        _run(
            scan_block,
            [orderings[at : at + step] for at in range(0, len(orderings), step)],
            batch.is_large,
        )

    def winners(self, nodes: Ints) -> Cuts:
        """The winning cut of each of these nodes. They must be in order, with gains above a tie."""
        frontier, every, best = self._frontier, self._frontier.training.orderings, self.best
        if not len(nodes):
            return joined(frontier, [])
        floor = best - self._tolerance
        tied = self.gain[nodes] >= floor[nodes, None]
        # The first tied ordering holds the winner, unless its twin has a tie at a lower threshold.
        first = tied.argmax(axis=1)
        twin = np.minimum(first + 1, len(every) - 1)
        both = (twin > first) & every.missing_first[twin] & tied[np.arange(len(nodes)), twin]
        wanted = np.zeros(self.gain.shape, dtype=bool)
        wanted[nodes, first] = wanted[nodes[both], twin[both]] = True

        known = joined(frontier, self._leaders)
        lines = known.node, known.ordering
        known = known.take(wanted[lines] & (self.gain[lines] == best[known.node]))
        wanted[known.node, known.ordering] = False

        def first_tied(batch: Batch, orderings: Ints) -> Cuts:
            each = np.arange(len(batch.nodes))
            return _first_reaching(Block(batch, orderings), 0 * each, each, floor[batch.nodes])

        nodes, orderings = np.nonzero(wanted)
        cuts = Cuts.concat([known, *scan_lines(frontier, nodes, orderings, first_tied)])
        return cuts.take(cuts.first_of_each_node(frontier.training))


def _first_reaching(block: Block, ordering: Ints, node: Ints, floor: Floats) -> Cuts:
    """The first cut on each of some lines whose gain reaches a floor, which is above 0."""
    return block.cuts_at(
        (ordering, node, (block.sides.gain[ordering, node] >= floor[:, None]).argmax(axis=-1))
    )


def scan_lines(
    frontier: Frontier,
    nodes: Ints,
    orderings: Ints,
    visit: Callable[[Batch, Ints], Found],
    extremes: Extremes | None = None,
) -> list[Found]:
    """Share out the lines that pair these nodes and orderings. `visit` gets what makes a Block."""
    training, sizes = frontier.training, frontier.sets.counts[nodes]
    kinds, plan = _kinds(training, orderings, sizes), []
    for kind in np.unique(kinds):
        lines = np.flatnonzero(kinds == kind)
        batches = like_sized(sizes[lines], PAIRED_COST, _most_levels(training, orderings[lines]))
        plan += [lines[batch] for batch in batches]

    def scan_batch(lines: Ints) -> Found:
        return visit(Batch(frontier, nodes[lines], extremes), orderings[None, lines])

    return _run(scan_batch, plan, worthwhile=sizes.sum() > BLOCK // 8)


def joined(frontier: Frontier, parts: Sequence[Cuts]) -> Cuts:
    if parts:
        return Cuts.concat(parts)
    additive = isinstance(frontier.training.loss, AdditiveLoss)
    return Cuts.none(1 + len(frontier.statistics.residuals) if additive else 0)


def _run(task: Callable[[Ints], Found], plan: Sequence[Ints], worthwhile: bool) -> list[Found]:
    return list(in_parallel(task, plan) if worthwhile else map(task, plan))


def _kinds(training: Training, orderings: Ints, widths: Ints | int) -> Ints:
    """Orderings of one kind can share a block."""
    return 2 * training.orderings.categorical[orderings] + is_tallied(training, orderings, widths)


def _most_levels(training: Training, orderings: Ints | slice = slice(None)) -> int:
    return int((training.orderings.size * training.orderings.categorical)[orderings].max(initial=0))

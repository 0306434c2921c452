"""The split search.

A survey scans every line for its best gain and keeps nothing else. Whoever needs particular cuts
then scans again only the few lines that can hold them.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from treestab.arrays import Floats, Ints
from treestab.tree.batch import BLOCK, Batch, like_sized
from treestab.tree.blocks import Block, is_tallied
from treestab.tree.cuts import Cuts
from treestab.tree.losses.base import TIE, AdditiveLoss, Extremes
from treestab.tree.training import Frontier, Training
from treestab.work import in_parallel

Found = TypeVar("Found")


class Survey(NamedTuple):
    """Both have the shape (nodes, lanes), and are 0 where nothing was scanned or is valid."""

    gain: Floats  # the best of each line
    reach: Floats  # see Sides.reach

    @classmethod
    def blank(cls, frontier: Frontier) -> "Survey":
        shape = (len(frontier), len(frontier.training.lanes))
        return cls(np.zeros(shape), np.zeros(shape))

    @property
    def best(self) -> Floats:
        return np.asarray(self.gain.max(axis=1, initial=0))

    def scan(self, frontier: Frontier, nodes: Ints, extremes: Extremes | None = None) -> "Survey":
        """Fill in these nodes."""
        training = frontier.training
        if not len(training.lanes):
            return self

        def scan_batch(batch_nodes: Ints) -> None:
            batch = Batch(frontier, batch_nodes, extremes)

            def scan_block(lanes: Ints) -> None:
                sides, lines = Block(batch, lanes[:, None]).sides, (batch_nodes, lanes[:, None])
                self.gain[lines] = sides.gain.max(axis=-1)
                if sides.reach is not None:
                    self.reach[lines] = sides.reach.max(axis=-1)

            _run(scan_block, list(_lane_blocks(batch)), worthwhile=batch.rows.size > BLOCK // 16)

        sizes = frontier.sets.counts[nodes]
        batches = like_sized(sizes, len(training.lanes), _most_levels(training))
        plan = [nodes[batch] for batch in batches]
        # Threads share out the lanes of a large batch, and take the small ones whole.
        small = [batch for batch in plan if frontier.sets.counts[batch].sum() <= BLOCK // 8]
        for batch in plan:
            if frontier.sets.counts[batch].sum() > BLOCK // 8:
                scan_batch(batch)
        _run(scan_batch, small, worthwhile=sizes.sum() * len(training.lanes) > BLOCK)
        return self


def scan_lines(
    frontier: Frontier,
    nodes: Ints,
    lanes: Ints,
    visit: Callable[[Batch, Ints], Found],
    extremes: Extremes | None = None,
) -> list[Found]:
    """Share out the lines that pair these nodes and lanes. `visit` gets what makes a Block."""
    training, sizes = frontier.training, frontier.sets.counts[nodes]
    kinds, plan = _kinds(training, lanes, sizes), []
    for kind in np.unique(kinds):
        lines = np.flatnonzero(kinds == kind)
        batches = like_sized(sizes[lines], 1, _most_levels(training, lanes[lines]))
        plan += [lines[batch] for batch in batches]

    def scan_batch(lines: Ints) -> Found:
        return visit(Batch(frontier, nodes[lines], extremes), lanes[None, lines])

    return _run(scan_batch, plan, worthwhile=sizes.sum() > BLOCK // 4)


def joined(frontier: Frontier, parts: Sequence[Cuts]) -> Cuts:
    if parts:
        return Cuts.concat(parts)
    additive = isinstance(frontier.training.loss, AdditiveLoss)
    return Cuts.none(1 + len(frontier.statistics.residuals) if additive else 0)


def winners(frontier: Frontier, survey: Survey, nodes: Ints) -> Cuts:
    """The winning cut of each of these nodes, which must be in order and have a positive gain."""
    every = frontier.training.lanes
    if not len(nodes):
        return joined(frontier, [])
    floor = survey.best - TIE * frontier.summary.loss
    tied = survey.gain[nodes] >= floor[nodes, None]
    # The first tied lane holds the winner, unless its twin has a tie at a lower threshold.
    first = tied.argmax(axis=1)
    twin = np.minimum(first + 1, len(every) - 1)
    both = (twin > first) & every.missing_first[twin] & tied[np.arange(len(nodes)), twin]

    def first_tied(batch: Batch, lanes: Ints) -> Cuts:
        block = Block(batch, lanes)
        reaches = block.valid() & (block.sides.gain >= floor[batch.nodes, None])
        lines = np.flatnonzero(reaches[0].any(axis=-1))
        return block.cuts_at((0 * lines, lines, reaches[0].argmax(axis=-1)[lines]))

    lines = np.append(nodes, nodes[both]), np.append(first, twin[both])
    cuts = joined(frontier, scan_lines(frontier, *lines, first_tied))
    return cuts.take(cuts.first_of_each_node(frontier.training))


def _run(task: Callable[[Ints], Found], plan: Sequence[Ints], worthwhile: bool) -> list[Found]:
    return list(in_parallel(task, plan) if worthwhile else map(task, plan))


def _kinds(training: Training, lanes: Ints, widths: Ints | int) -> Ints:
    """Lanes of one kind can share a block."""
    return 2 * training.lanes.categorical[lanes] + is_tallied(training, lanes, widths)


def _most_levels(training: Training, lanes: Ints | slice = slice(None)) -> int:
    return int((training.lanes.size * training.lanes.categorical)[lanes].max(initial=0))


def _lane_blocks(batch: Batch) -> Iterator[Ints]:
    every = np.arange(len(batch.training.lanes))
    kinds = _kinds(batch.training, every, batch.width)
    for kind in np.unique(kinds):
        lanes = every[kinds == kind]
        width = max(batch.width, _most_levels(batch.training, lanes))
        step = max(BLOCK // (width * len(batch.nodes)), 1)
        yield from (lanes[start : start + step] for start in range(0, len(lanes), step))

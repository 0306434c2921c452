"""A batch of nodes scanned along some orderings."""

import numpy as np

from treestab.arrays import Bools, Ints
from treestab.tree.batch import Batch
from treestab.tree.cuts import Cuts
from treestab.tree.levels import LevelOrder
from treestab.tree.lines import Lines, Slots, SortedLines, TalliedLines, Tally
from treestab.tree.losses.base import AdditiveLoss
from treestab.tree.orderings import MISSING_FIRST
from treestab.tree.rules import NONE
from treestab.tree.training import Training

# Counting beats sorting with this many rows to a distinct value, in a node at least this large.
ROWS_PER_TALLY, FEWEST_TALLIED = 6, 512


def is_tallied(training: Training, orderings: Ints, widths: Ints | int) -> Bools:
    few_values = (
        np.maximum(training.orderings.size[orderings] * ROWS_PER_TALLY, FEWEST_TALLIED) <= widths
    )
    return few_values & isinstance(training.loss, AdditiveLoss)


class Block:
    """Every cut of a batch along orderings of one kind, scored. `orderings` is as in `Batch.codes`."""

    def __init__(self, batch: Batch, orderings: Ints) -> None:
        self.batch, self.orderings = batch, orderings
        training, every = batch.training, batch.training.orderings
        self.levels = LevelOrder(batch, orderings) if every.categorical[orderings.flat[0]] else None
        highest = int(every.size[orderings].max()) + 2
        missing_first = every.missing_first[orderings][..., None]
        self.lines: Lines
        if is_tallied(training, orderings, batch.width).all():
            tally = self.levels.tally if self.levels else Tally(batch.codes(orderings), highest)
            in_order = self.levels.bins_by_place() if self.levels else None
            self.lines = TalliedLines(
                tally, in_order, batch.sizes, training.model.min_leaf, missing_first
            )
        else:
            codes = self.levels.places_of_rows() if self.levels else batch.codes(orderings)
            repeats = bool(every.repeats[orderings].any())
            self.lines = SortedLines(codes, highest, batch.spacing(), repeats, missing_first)
        self.sides = training.loss.sides(self.lines, batch.terms, batch.extremes)

    def valid(self) -> Bools:
        admitted = self.sides.admitted
        return self.lines.valid() if admitted is None else self.lines.valid() & admitted

    def slots(self, chosen: Bools) -> Slots:
        """The cuts marked in an array of the lines' shape."""
        ordering, node, slot = np.unravel_index(np.flatnonzero(chosen), self.lines.shape)
        return ordering, node, slot

    def cuts(self, chosen: Bools) -> Cuts:
        return self.cuts_at(self.slots(chosen))

    def cuts_at(self, slots: Slots) -> Cuts:
        lines, sides, training = self.lines, self.sides, self.batch.training
        ordering = lines.pick(self.orderings[..., None], slots)
        count = lines.pick(lines.spacing.left, slots).astype(np.intp)
        last = self.batch.sizes[slots[1]] - 1
        first = np.zeros_like(last)
        asked = np.array([count - 2, count - 1, count, count + 1, first, first + 1, last - 1, last])
        places = lines.code_at(slots, np.minimum(np.maximum(asked, 0), last))
        places[(asked < 0) | (asked > last)] = NONE
        is_missing = (places[4:6] == MISSING_FIRST) | (
            places[6:] > training.orderings.size[ordering]
        )

        line = slots[0] * lines.shape[1] + slots[1]
        gain = lines.pick(sides.gain, slots)
        left, right = sides.sums_at(lines, slots)
        return Cuts(
            node=self.batch.nodes[slots[1]],
            ordering=ordering,
            count=count,
            gain=gain,
            reach=np.sqrt(gain) if sides.reach is None else lines.pick(sides.reach, slots),
            before=places[0],
            low=places[1],
            high=places[2],
            after=places[3],
            missing=is_missing.sum(axis=0),
            order=self.levels.keep(line) if self.levels else np.full(len(ordering), NONE),
            moved=np.full(len(ordering), NONE, dtype=np.int32),
            left=left,
            right=right,
        )

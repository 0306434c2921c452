"""Every candidate split of some nodes along some orderings, scored."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from treestab.arrays import Array, Bools, Floats, Ints
from treestab.tree.cuts import Cuts
from treestab.tree.losses.base import Gains, PaddedStatistics
from treestab.tree.orderings import MISSING_FIRST
from treestab.tree.rules import NONE
from treestab.tree.scans import CountedScans, Scans, Slots, SortedScans
from treestab.tree.search.batch import Batch
from treestab.tree.search.levels import LevelOrder
from treestab.tree.search.subsets import SubsetScans
from treestab.tree.training import Training

# Counting beats sorting with this many rows to a distinct value, in a node at least this large.
ROWS_PER_VALUE, FEWEST_COUNTED = 6, 512
SORTED, COUNTED, SORTED_LEVELS, COUNTED_LEVELS, SUBSETS = range(5)


class Candidates:
    """The cuts of some scans. Arrays by cut have the shape (scans, slots); see `tree.scans`.

    Slots that are not `valid` are padding, or fall within a value, or break a limit on leaves.
    """

    def __init__(self, batch: Batch, orderings: Ints) -> None:
        """`orderings` are of one kind, and shaped as for `Batch.codes`."""
        self._batch, self._orderings = batch, orderings
        by_scan = np.empty((3, len(orderings), len(batch.nodes)), dtype=np.intp)
        by_scan[0], by_scan[1], by_scan[2] = batch.nodes, orderings, batch.sizes
        self.node, self.ordering, self.rows = by_scan.reshape(3, -1)  # `rows` that take part
        self._kind = int(kinds_of(batch.training, orderings, batch.width).min())

    @property
    def gain(self) -> Floats:
        """0 where the cut is not valid."""
        return self._by_scan(self._gains.gain)

    @property
    def bound(self) -> Floats:
        """The most that each cut can gain once any one row is omitted. It needs `extremes`."""
        assert self._gains.bound is not None
        return self._by_scan(self._gains.bound)

    @cached_property
    def valid(self) -> Bools:
        """Whether each cut parts two values, and leaves two sides that may be children."""
        admitted, valid = self._gains.admitted, self._scans.valid()
        return self._by_scan(valid if admitted is None else valid & admitted)

    @property
    def parts_values(self) -> Bools:
        """Whether each cut falls between two values, whatever the limits on leaves."""
        rows, is_boundary = self._scans.rows, self._scans.is_boundary
        is_inside = (rows.left > 0) & (rows.right > 0)
        return self._by_scan(is_inside if is_boundary is None else is_inside & is_boundary)

    def sum_left(self, per_entry: Floats) -> Floats:
        """The sum on each cut's left of a value for each entry of the frontier."""
        return self._by_scan(self._scans.left_sums(self._batch.term(per_entry)))

    def totals(self, per_entry: Floats) -> Floats:
        """The sum over each scan's rows."""
        return np.tile(self._batch.term(per_entry).values.sum(axis=-1), len(self._orderings))

    def sums(self, per_entry: Floats) -> tuple[Floats, Floats]:
        """The sums on each cut's left and right."""
        left, right = self._scans.both_sums(self._batch.term(per_entry))
        return self._by_scan(left), self._by_scan(right)

    def measure[Found](self, figure: Callable[[Scans, PaddedStatistics], Found]) -> Found:
        """Let a loss work out something of its own from these scans."""
        return figure(self._scans, self._batch.statistics)

    def level_order(self, scan: Ints | None = None, omitted: Ints | None = None) -> LevelOrder:
        """How categorical scans order their levels, and move them without these entries."""
        if scan is None or omitted is None:
            return self._levels
        batch = self._batch
        within = omitted - batch.starts[scan % len(batch.nodes)]
        return LevelOrder(batch, self._orderings, scan * batch.width + within)

    def level_sums(self, order: LevelOrder) -> Floats:
        """Each level's weight and terms: (sums, orderings, nodes, codes)."""
        weight, terms = self._batch.statistics
        per_row = [weight.values if weight else 1.0 * self._batch.is_filled]
        per_row += [term.values for term in terms if self._batch.training.loss.by_sums]
        return np.array([order.histogram.sums(values) for values in per_row])

    def last_place_on_left(self, scan: Ints, slot: Ints) -> Ints:
        """`Cuts.low` alone, which is far less work than the whole cuts."""
        slots = Slots(*np.divmod(scan, self._scans.shape[1]), slot)
        rows_left = self._scans.pick(self._scans.rows.left, slots).astype(np.intp)
        return self._scans.code_at(slots, rows_left - 1)

    def cuts(self, chosen: Bools) -> Cuts:
        """The cuts that are marked, in order."""
        return self.cuts_at(*np.divmod(np.flatnonzero(chosen), chosen.shape[1]))

    def cuts_at(self, scan: Ints, slot: Ints) -> Cuts:
        """The cuts at these slots of these scans."""
        scans, gains, ordering = self._scans, self._gains, self.ordering[scan]
        slots = Slots(*np.divmod(scan, scans.shape[1]), slot)
        rows_left, rows = scans.pick(scans.rows.left, slots).astype(np.intp), self.rows[scan]

        def places(ranks: Ints) -> Ints:
            """Of the rows at these ranks (any, cuts) in the scan, from 0; NONE beyond its ends."""
            found = scans.code_at(slots, np.minimum(np.maximum(ranks, 0), rows - 1))
            return np.where((ranks < 0) | (ranks >= rows), NONE, found)

        before, low, high, after = places(rows_left + np.arange(-2, 2)[:, None])
        order, missing_rows = np.full(len(scan), NONE), np.zeros(len(scan), dtype=np.intp)
        if isinstance(scans, SubsetScans):
            order, before, after = scans.keep(slots), low, high  # no row is alone in its place
        elif self._kind >= SORTED_LEVELS:
            order = self._levels.keep(scan)
        else:
            first_two, last_two = places(np.arange(-2, 2)[::-1, None] % rows).reshape(2, 2, -1)
            highest = self._batch.training.orderings.size[ordering]
            missing_rows = ((first_two == MISSING_FIRST) | (last_two > highest)).sum(axis=0)

        gain = scans.pick(gains.gain, slots)
        left = [scans.pick(sums, slots) for sums in gains.left]
        right = [scans.pick(sums, slots) for sums in gains.right]
        right += [-sums for sums in left[len(right) :]]
        return Cuts(
            node=self.node[scan],
            ordering=ordering,
            position=slot if self._kind == SUBSETS else low,
            rows_left=rows_left,
            gain=gain,
            bound=gain if gains.bound is None else scans.pick(gains.bound, slots),
            before=before,
            low=low,
            high=high,
            after=after,
            missing_rows=missing_rows,
            order=order,
            moved=np.full(len(scan), NONE, dtype=np.int32),
            left=np.array(left).T,
            right=np.array(right).T,
        )

    def _by_scan(self, per_cut: Array) -> Array:
        """From what broadcasts to (orderings, nodes, slots), to (scans, slots)."""
        shape = self._scans.shape
        whole = per_cut if per_cut.shape == shape else np.broadcast_to(per_cut, shape)
        return whole.reshape(-1, shape[-1])

    @cached_property
    def _levels(self) -> LevelOrder:
        return LevelOrder(self._batch, self._orderings)

    @cached_property
    def _scans(self) -> Scans:
        """The rows in order, by whichever way suits this kind of ordering."""
        batch, orderings, every = self._batch, self._orderings, self._batch.training.orderings
        if self._kind == SUBSETS:
            return SubsetScans(batch, orderings)
        highest = int(every.size[orderings].max()) + 2
        missing_first = every.missing_first[orderings][..., None]
        levels = self._levels if self._kind >= SORTED_LEVELS else None
        if self._kind in (SORTED, SORTED_LEVELS):
            codes = levels.places_of_rows() if levels else batch.codes(orderings)
            has_repeats = bool(every.has_repeats[orderings].any())
            return SortedScans(
                codes, highest, batch.row_counts, has_repeats, missing_first, batch.copies
            )
        histogram = levels.histogram if levels else batch.histogram(orderings)
        bin_of_slot = levels.bin_of_slot() if levels else None
        min_leaf = batch.training.model.min_leaf
        return CountedScans(histogram, bin_of_slot, batch.sizes, min_leaf, missing_first)

    @cached_property
    def _gains(self) -> Gains:
        """The loss's view of every cut, with those that break --min-weight ruled out."""
        batch = self._batch
        gains = batch.training.loss.gains(self._scans, batch.statistics, batch.extremes)
        if not batch.training.model.min_weight:
            return gains
        least = batch.frontier.least_weight[batch.nodes, None]
        admitted = np.minimum(gains.left[0], gains.right[0]) >= least
        admitted = admitted if gains.admitted is None else admitted & gains.admitted
        return gains._replace(gain=gains.gain * admitted, admitted=admitted)


def kinds_of(training: Training, orderings: Ints, widths: Ints | int) -> Ints:
    """How each ordering is best scanned in a node of that many rows. One kind shares a batch."""
    every = training.orderings
    has_few_values = np.maximum(every.size[orderings] * ROWS_PER_VALUE, FEWEST_COUNTED) <= widths
    is_counted = has_few_values & (training.loss.by_sums is not None)
    kinds = is_counted + SORTED_LEVELS * every.is_categorical[orderings]
    return np.where(every.is_subsets[orderings], SUBSETS, kinds)

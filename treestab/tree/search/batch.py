"""Nodes of like size, padded into rectangles small enough to be scanned in cache."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from treestab.arrays import Array, Ints
from treestab.tree.histogram import Histogram
from treestab.tree.losses.base import Cases, Extremes, PaddedStatistics
from treestab.tree.scans import RowCounts, Term
from treestab.tree.training import Frontier

CACHE_CELLS = 1 << 19  # the most in any one array of a scan
CHEAP_PADDING = 1 << 16  # cells that cost about as much to scan as another batch does
WIDE = 1500  # from here, copying each node whole beats gathering its entries
EVEN_RANGE = 1e8  # a total this many times its least weight leaves that weight 11 digits


def like_sized(sizes: Ints, orderings: int, least_width: int) -> Iterator[Ints]:
    """Positions in `sizes`, largest first, in batches that need little padding."""
    order = np.argsort(-sizes, kind="stable")
    sizes, start = sizes[order], 0
    # Where there is enough to share, two threads get about half each.
    cells = min(max(int(sizes.sum()) * 5 // 8, CACHE_CELLS // 8), CACHE_CELLS)
    while start < len(order):
        width = int(sizes[start])
        most_nodes = max(cells // max(width, least_width), 1)
        padding = np.cumsum(width - sizes[start : start + most_nodes])
        most_padding = max(CHEAP_PADDING // orderings, width // 8)
        count = int(np.searchsorted(padding, most_padding, side="right"))
        yield order[start : start + count]
        start += count


class Batch:
    """Some nodes of a frontier as arrays of the shape (nodes, width). A node may be listed twice.

    With `having`, an ordering, only the rows that have its column take part.
    """

    def __init__(
        self,
        frontier: Frontier,
        nodes: Ints,
        extremes: Extremes | None = None,
        having: int | None = None,
    ) -> None:
        self._entries: Ints | None = None
        self._last_term: tuple[Array, Term] | None = None
        if having is not None:
            frontier, self._entries = frontier.having(having)
        self.frontier, self.training, self.nodes = frontier, frontier.training, nodes
        self.sizes = frontier.summary.rows[nodes]
        self.starts, self._counts = frontier.sets.starts[nodes], frontier.sets.counts[nodes]
        self.width = int(self._counts.max())
        self.is_filled = np.arange(self.width) < self._counts[:, None]
        copies = frontier.sets.copies
        self.copies = None if copies is None else self._padded(copies)
        rows = self._padded(frontier.sets.rows, self.training.orderings.padding_row)
        self.rows = rows.astype(np.intp, copy=False)
        self.is_large = self.rows.size > CACHE_CELLS // 32  # enough to share among threads
        self.extremes = extremes.take(nodes) if extremes else None
        self.has_even_weights = True
        self.statistics = self._statistics()

    def _padded(self, per_entry: Array, padding: int = 0) -> Array:
        """From (..., entries of the frontier) to (..., nodes, width)."""
        if len(self.nodes) == 1:
            return per_entry[..., None, self.starts[0] : self.starts[0] + self.width]
        if self.width < WIDE:
            padded = per_entry.take(self._entry_of_slot, axis=-1, mode="clip")
            np.copyto(padded, padding, where=~self.is_filled)
            return padded
        padded = np.empty((*per_entry.shape[:-1], *self.is_filled.shape), per_entry.dtype)
        for node, (start, count) in enumerate(zip(self.starts, self._counts, strict=True)):
            padded[..., node, :count] = per_entry[..., start : start + count]
            padded[..., node, count:] = padding
        return padded

    @cached_property
    def _entry_of_slot(self) -> Ints:
        """(nodes, width). The padding runs on into whichever entries come next."""
        return np.asarray(self.starts[:, None] + np.arange(self.width))

    @cached_property
    def cases(self) -> Cases:
        """What levels are ordered by: see `Frontier.above_lowest`."""
        target, weight = self.frontier.above_lowest, self.frontier.cases.weight
        return Cases(self._padded(target), None if weight is None else self._padded(weight))

    def classes(self) -> Ints:
        """Each row's class. The padding has that of its node's first row."""
        return self.training.classes.take(np.where(self.is_filled, self.rows, self.rows[:, :1]))

    def term(self, per_entry: Array) -> Term:
        """A value for each entry of the whole frontier, ready to be summed along scans."""
        last = self._last_term  # a caller mostly asks for the same one along every ordering
        if last is None or last[0] is not per_entry:
            own = per_entry if self._entries is None else per_entry[self._entries]
            last = per_entry, Term(self._padded(own), self.statistics.terms[0].as_integers)
            self._last_term = last
        return last[1]

    def _statistics(self) -> PaddedStatistics:
        """The frontier's statistics, padded. It also settles `has_even_weights`."""
        weight, terms = self.frontier.statistics
        if weight is self.frontier.sets.copies:  # then counting the rows will weigh them
            weight = None
        if weight is not None:
            self.has_even_weights = bool(
                (self.frontier.weight_range[self.nodes] < EVEN_RANGE).all()
            )
            weight = self._padded(weight)
        as_integers = self.training.loss.sums_as_integers and self.has_even_weights
        return PaddedStatistics(
            None if weight is None else Term(weight, as_integers),
            [Term(values, as_integers) for values in self._padded(terms)],
        )

    @cached_property
    def row_counts(self) -> RowCounts:
        """For sorted scans with no copies."""
        left = np.arange(1.0, self.width + 1)[None, None]
        return RowCounts(left, self.sizes, self.training.model.min_leaf)

    def histogram(self, orderings: Ints) -> Histogram:
        """`orderings` are shaped as for `codes`."""
        padding_code = self.training.orderings.size[orderings].max(axis=1) + 2
        return Histogram(self.codes(orderings), padding_code, self.copies)

    def codes(self, orderings: Ints) -> Ints:
        """Each row's code: (orderings, nodes, width).

        `orderings` has the shape (orderings, 1) to scan every node along each, or (1, nodes) to
        scan each node along its own.
        """
        every = self.training.orderings
        if orderings.shape[1] > 1:
            return every.codes.take(every.offset(orderings)[..., None] + self.rows, mode="wrap")
        codes = np.empty((len(orderings), *self.rows.shape), dtype=every.codes.dtype)
        for source, out in zip(every.source[orderings[:, 0]], codes, strict=True):
            every.codes[source].take(self.rows, out=out, mode="wrap")
        return codes

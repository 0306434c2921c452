"""Nodes of like size, padded into rectangles small enough to be scanned in cache."""

from collections.abc import Iterator

import numpy as np

from treestab.arrays import Array, Ints
from treestab.tree.lines import Spacing, Summand
from treestab.tree.losses.base import Extremes, Statistics, Terms
from treestab.tree.training import Frontier

BLOCK = 1 << 18  # elements in one array of a block
CHEAP_PADDING = 1 << 16  # elements that cost about as much to scan as another batch does
LONG_RUN = 256  # rows, from which copying nodes one by one is quicker than indexing
FIXED_POINT_RANGE = 1e8  # a total this many times its least weight leaves that weight 11 digits


def like_sized(sizes: Ints, orderings: int, least_width: int) -> Iterator[Ints]:
    """Positions in `sizes`, largest first, in batches that need little padding."""
    order = np.argsort(-sizes, kind="stable")
    sizes, start = sizes[order], 0
    # Where there is enough to share, two threads get about half each.
    elements = min(max(int(sizes.sum()) * 5 // 8, BLOCK // 8), BLOCK)
    while start < len(order):
        width = int(sizes[start])
        padding = np.cumsum(
            width - sizes[start : start + max(elements // max(width, least_width), 1)]
        )
        count = int(
            np.searchsorted(padding, max(CHEAP_PADDING // orderings, width // 8), side="right")
        )
        yield order[start : start + count]
        start += count


class Batch:
    """Some nodes of a frontier as arrays of the shape (nodes, width)."""

    def __init__(self, frontier: Frontier, nodes: Ints, extremes: Extremes | None = None) -> None:
        self.training, self.nodes = frontier.training, nodes
        self.sizes = frontier.sets.counts[nodes]
        self.width = int(self.sizes.max())
        self._starts = frontier.sets.starts[nodes]
        self.filled = np.arange(self.width) < self.sizes[:, None]
        self.rows = self.padded(frontier.sets.rows, self.training.orderings.padding_row).astype(
            np.intp, copy=False
        )
        self.is_large = self.rows.size > BLOCK // 32  # enough to share among threads
        self.terms = self._terms(frontier.statistics)
        self.extremes = extremes.take(nodes) if extremes else None
        self._spacing: Spacing | None = None

    def padded(self, per_entry: Array, padding: int = 0) -> Array:
        """Values for the frontier's entries, in this batch's shape."""
        if len(self.nodes) == 1:
            return per_entry[..., None, self._starts[0] : self._starts[0] + self.width]
        if self.width < LONG_RUN:
            entries = self._starts[:, None] + np.arange(self.width)
            return np.where(self.filled, per_entry.take(entries, axis=-1, mode="clip"), padding)
        block = np.empty((*per_entry.shape[:-1], *self.filled.shape), dtype=per_entry.dtype)
        for node, (start, size) in enumerate(
            zip(self._starts.tolist(), self.sizes.tolist(), strict=True)
        ):
            block[..., node, :size], block[..., node, size:] = (
                per_entry[..., start : start + size],
                padding,
            )
        return block

    def _terms(self, statistics: Statistics) -> Terms:
        residuals = self.padded(statistics.residuals)
        if statistics.weight is None:
            return Terms(None, [Summand(residual) for residual in residuals])
        weight = self.padded(statistics.weight)
        lightest = weight.min(axis=-1, where=self.filled, initial=np.inf)
        fixed_point = bool((weight.sum(axis=-1) < FIXED_POINT_RANGE * lightest).all())
        first, *others = (Summand(values, fixed_point) for values in (weight, *residuals))
        return Terms(first, others)

    def spacing(self) -> Spacing:
        if self._spacing is None:
            left = np.arange(1.0, self.width + 1)[None, None]
            self._spacing = Spacing(left, self.sizes, self.training.model.min_leaf)
        return self._spacing

    def codes(self, orderings: Ints) -> Ints:
        """Each row's code: (orderings, nodes, width).

        `orderings` has the shape (orderings, 1) to cross them with the nodes, or (1, nodes) to pair them.
        """
        every = self.training.orderings
        if orderings.shape[1] > 1:
            return every.codes.take(every.offset(orderings)[..., None] + self.rows, mode="wrap")
        codes = np.empty((len(orderings), *self.rows.shape), dtype=every.codes.dtype)
        for source, out in zip(every.source[orderings[:, 0]], codes, strict=True):
            every.codes[source].take(self.rows, out=out, mode="wrap")
        return codes

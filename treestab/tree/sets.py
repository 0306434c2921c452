"""Many sets of rows in one flat array: the nodes that are worked on together."""

from collections.abc import Sequence

import numpy as np

from treestab.arrays import Bools, Floats, Groups, Ints


class RowSets(Groups):
    """Sets of positions in the training data. An *entry* is a position in the flat `rows`.

    Dividing a set keeps its rows in order. With `copies`, each entry stands for that many rows,
    which spares a bootstrap sample a third of its entries. Only `grow` heeds them.
    """

    def __init__(self, rows: Ints, counts: Ints, copies: Floats | None = None) -> None:
        super().__init__(counts)
        self.rows, self.copies = rows, copies

    @classmethod
    def single(cls, rows: Ints) -> RowSets:
        """One set."""
        return cls(rows, np.array([len(rows)]))

    @classmethod
    def where(cls, is_member: Bools) -> RowSets:
        """From a matrix of the shape (sets, rows)."""
        members = [np.flatnonzero(each) for each in is_member]
        return cls(np.concatenate(members), np.array([*map(len, members)]))

    @classmethod
    def concat(cls, parts: Sequence[RowSets]) -> RowSets:
        """The sets of all the parts, without any `copies`."""
        return cls(
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.counts for part in parts]),
        )

    @classmethod
    def slices(cls, rows: Ints, starts: Ints, counts: Ints) -> RowSets:
        """The sets `rows[start : start + count]`."""
        return cls(rows.take(Groups(counts).counting_from(starts)), counts)

    def take(self, sets: Ints) -> RowSets:
        """These sets, which may repeat."""
        counts = self.counts[sets]
        return self._entries(Groups(counts).counting_from(self.starts[sets]), counts)

    def consecutive(self, sets: Ints) -> RowSets:
        """`take` for sets that follow each other, which needs no copy."""
        entries = slice(self.starts[sets[0]], self.ends[sets[-1]])
        copies = None if self.copies is None else self.copies[entries]
        return RowSets(self.rows[entries], self.counts[sets], copies)

    def some(self, sets: Ints) -> RowSets:
        """`take`, with no copy if these are all the sets in order."""
        return self if np.array_equal(sets, np.arange(len(self))) else self.take(sets)

    def without(self, omitted: Ints) -> RowSets:
        """Each set less one of its rows."""
        return RowSets(self.rows[self.rows != self.spread(omitted)], self.counts - 1)

    def keeping(self, is_kept: Bools) -> RowSets:
        """Only the entries that are marked. A set may be left empty."""
        kept = np.flatnonzero(is_kept)
        return self._entries(kept, self._count(kept))

    def divide(self, goes_left: Bools) -> RowSets:
        """All the left children, then all the right ones."""
        left, right = np.flatnonzero(goes_left), np.flatnonzero(~goes_left)
        on_left = self._count(left)
        return self._entries(
            np.concatenate([left, right]), np.append(on_left, self.counts - on_left)
        )

    def _count(self, entries: Ints) -> Ints:
        """How many of these rising entries each set has."""
        return np.asarray(
            np.searchsorted(entries, self.ends) - np.searchsorted(entries, self.starts)
        )

    def _entries(self, entries: Ints, counts: Ints) -> RowSets:
        """New sets of these sizes, from these entries in turn."""
        copies = None if self.copies is None else self.copies.take(entries)
        return RowSets(self.rows.take(entries), counts, copies)

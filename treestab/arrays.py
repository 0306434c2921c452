"""Array types, tables of parallel arrays, and ragged groups."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Array = NDArray[Any]

# Once it has freed one large block, glibc reuses smaller ones instead of mapping each afresh.
# This touches no memory, and saves a quarter of the time on tables of 50,000 rows.
np.empty(30_000_000, dtype=np.uint8)


@dataclass(frozen=True, eq=False)
class Columnar:
    """Base of dataclasses whose fields are arrays of one length: many records, few objects."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def take(self, index: Ints | Bools) -> Self:
        """These records, by position or by a mask."""
        if index.dtype == np.bool_:
            index = np.flatnonzero(index)
        return type(self)(*(field.take(index, axis=0) for field in vars(self).values()))

    def columns(self) -> list[Array]:
        return list(vars(self).values())

    def copy(self) -> Self:
        return type(self)(*(field.copy() for field in vars(self).values()))

    def put(self, index: Ints, records: Self) -> None:
        """Overwrite the records at these positions."""
        for name, field in vars(self).items():
            field[index] = getattr(records, name)

    def blank(self, length: int) -> Self:
        """A table of the same types, for `put` to fill."""
        arrays = vars(self).values()
        return type(self)(*(np.zeros((length, *array.shape[1:]), array.dtype) for array in arrays))

    @classmethod
    def concat(cls, tables: Sequence[Self]) -> Self:
        """One table after another. A lone table is returned as it is, with no copy."""
        if len(tables) == 1:
            return tables[0]
        names = [field.name for field in fields(cls)]
        return cls(*(np.concatenate([getattr(table, name) for table in tables]) for name in names))


class Groups:
    """Consecutive runs in a flat array. The reductions need every run to have an entry."""

    def __init__(self, counts: Ints) -> None:
        self.counts = counts
        self.ends = np.cumsum(counts)
        self.starts = self.ends - counts

    @classmethod
    def of_equal(cls, *keys: Array) -> Groups:
        """The runs over which no key changes."""
        changes = np.zeros(len(keys[0]) + 1, dtype=bool)
        changes[[0, -1]] = True
        for key in keys:
            changes[1:-1] |= key[1:] != key[:-1]
        return cls(np.diff(np.flatnonzero(changes)))

    def __len__(self) -> int:
        return len(self.counts)

    def spread(self, per_group: Array) -> Array:
        """Each group's value, repeated for each of its entries."""
        return per_group.repeat(self.counts, axis=-1)

    def owners(self) -> Ints:
        """The group of each entry."""
        return self.spread(np.arange(len(self)))

    def counting_from(self, firsts: Ints) -> Ints:
        """`concatenate([arange(first, first + count) ...])`."""
        entries = self.spread((firsts - self.starts).astype(np.intp, copy=False))
        entries += np.arange(len(entries))
        return entries

    def sum(self, entries: Array) -> Array:
        return np.add.reduceat(entries, self.starts, axis=-1)

    def min(self, entries: Array) -> Array:
        return np.minimum.reduceat(entries, self.starts, axis=-1)

    def max(self, entries: Array) -> Array:
        return np.maximum.reduceat(entries, self.starts, axis=-1)


def portions(sizes: Ints, limit: int) -> Iterator[Ints]:
    """Positions in `sizes`, in consecutive portions that hold about `limit` each."""
    runs = Groups.of_equal((np.cumsum(sizes) - sizes // 2 - 1) // limit)
    return (np.arange(start, end) for start, end in zip(runs.starts, runs.ends, strict=True))


def even_portions(sizes: Ints, limit: int) -> Iterator[Ints]:
    """Portions of equal size: an even number of them, if there is enough for threads to share."""
    total = int(sizes.sum())
    count = 2 * -(-total // (2 * limit)) if total > limit // 8 else 1
    return portions(sizes, max(-(-total // count), 1))


def prefix_sums(values: Array) -> tuple[Array, Array]:
    """Along each row, the sums of the first j values and of the rest, for j from 0 to all."""
    left, right = np.zeros((2, len(values), values.shape[1] + 1), dtype=values.dtype)
    np.cumsum(values, axis=1, out=left[:, 1:])
    np.cumsum(values[:, ::-1], axis=1, out=right[:, -2::-1])
    return left, right


def stable_order(keys: Ints) -> Ints:
    """`argsort(keys, kind="stable")` for keys that are not negative, several times as fast."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    packed = keys.astype(np.int64) << bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


def sorted_with_order(values: Floats) -> tuple[Ints, Floats]:
    """`argsort` of finite values, and the values in that order, in half the time.

    Each value lends its last bits to its position, so that a plain sort carries that along.
    """
    position_bits = (1 << len(values).bit_length()) - 1
    tagged = values.view(np.int64) & ~position_bits
    tagged |= np.arange(len(values))
    tagged.view(np.float64).sort()
    order = tagged & position_bits
    ordered = values.take(order)
    if (ordered[1:] < ordered[:-1]).any():  # some differ only in the bits that they lent
        mended = np.argsort(ordered, kind="stable")
        return order[mended], ordered[mended]
    return order, ordered


def distinct(keys: Ints) -> tuple[Ints, Ints]:
    """Where each distinct key first occurs, by rising key, and which of them each entry has."""
    order = stable_order(keys)
    runs = Groups.of_equal(keys[order])
    which = np.empty(len(keys), dtype=np.intp)
    which[order] = runs.owners()
    return order[runs.starts], which


def fingerprints(columns: Iterable[Array], rows: int) -> Ints:
    """A 64-bit hash of each row. Every NaN counts as one value."""
    hashes = np.zeros(rows, dtype=np.uint64)
    for column in columns:
        cells = np.where(np.isnan(column), np.inf, column + 0.0)  # adding 0 turns -0.0 into 0.0
        hashes ^= cells.view(np.uint64)
        for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's mixing
            hashes ^= hashes >> 30
            hashes *= multiplier
    return hashes


def paired(major: Array, minor: Array) -> NDArray[np.complex128]:
    """Keys that sort and search by `major`, then `minor`: NumPy orders complex numbers so."""
    keys = np.empty(np.broadcast_shapes(major.shape, minor.shape), dtype=np.complex128)
    keys.real, keys.imag = major, minor
    return keys


def by_bin(per_entry: Floats, bins: Ints, count: int) -> Floats:
    """`bincount` for each of several values: from (values, entries) to (values, count)."""
    return np.array([np.bincount(bins, values, count) for values in per_entry])


def same_cells(one: Floats, other: Floats) -> Bools:
    """Equality under which a gap equals a gap."""
    return np.asarray((one == other) | np.isnan(one) & np.isnan(other))


def ratio(numerator: Array | float, denominator: Array | np.float64) -> Floats:
    """`numerator / denominator`, and 0 where the denominator is not positive."""
    if denominator.min(initial=1) > 0:  # a masked division takes three times as long
        return np.asarray(numerator / denominator, dtype=float)
    quotient = np.zeros(np.broadcast(numerator, denominator).shape)
    return np.asarray(np.divide(numerator, denominator, out=quotient, where=denominator > 0))

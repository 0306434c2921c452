"""Bins of neighbouring values, into which the screen counts a numeric column's rows.

A smaller node needs fewer bins, and gets them by dropping the low bits of each bin's number. The
fewest that it may use are called *bands*. A very common value has a band to itself, and so have the
gaps. No cut falls inside a bin that holds one value, so its many rows do not loosen the bound.
"""

from functools import lru_cache

import numpy as np

from treestab.arrays import Ints

BAND_BITS = 4
BANDS = 1 << BAND_BITS
FEWEST_BINS, MOST_BINS = 1 << 11, 1 << 15
ROWS_PER_FINEST_BIN = 32
COMMON_SHARE = 1 / 50  # of the rows
MOST_COMMON_VALUES = 3


def bins_for(rows: int) -> int:
    """How many bins each column of a table has: a power of two."""
    wanted = min(max(rows // ROWS_PER_FINEST_BIN, FEWEST_BINS), MOST_BINS)
    return 1 << (wanted.bit_length() - 1)


def bin_rows(codes: Ints, size: int, has_gaps: bool, out: Ints) -> Ints:
    """Write each row's bin to `out`, and return how many values each bin holds, up to 2.

    `codes` run from 1 to `size`. Any higher one is a gap, and gaps have the last band.
    """
    common, bins = _common_codes(codes, size), bins_for(len(codes))
    bin_of_code, values_in_bin = _layout(size, common, has_gaps, bins)
    bin_of_code.take(codes, out=out, mode="clip")
    return values_in_bin


def _common_codes(codes: Ints, size: int) -> tuple[int, ...]:
    """The few values that the most rows share, if they are common; in rising order."""
    least = max(COMMON_SHARE * len(codes), 2)
    if size + least > len(codes):  # too few rows repeat a value
        return ()
    counts = np.bincount(codes)[: size + 1]
    common = np.flatnonzero(counts >= least)
    return tuple(sorted(common[np.argsort(-counts[common])[:MOST_COMMON_VALUES]].tolist()))


@lru_cache(maxsize=4)
def _layout(size: int, common: tuple[int, ...], has_gaps: bool, bins: int) -> tuple[Ints, Ints]:
    """The bin of each code from 0 to `size + 1`, and how many values each bin holds.

    The other codes lie in runs between the common ones, and share the bands that are left.
    """
    edges, in_a_band = np.array([0, *common, size + 1]), bins // BANDS
    lengths = np.diff(edges) - 1
    spare = BANDS - len(common) - has_gaps - np.count_nonzero(lengths)
    shares = (lengths > 0) + spare * lengths // max(int(lengths.sum()), 1)

    bin_of_code, first_bin = np.zeros(size + 2, dtype=np.uint16), 0
    for before, after, bands in zip(edges[:-1], edges[1:], shares.tolist(), strict=True):
        run = bin_of_code[before + 1 : after]
        run[:] = first_bin + _narrow_at_the_ends(len(run), bands * in_a_band)
        bin_of_code[after] = first_bin + bands * in_a_band
        first_bin += (bands + 1) * in_a_band
    bin_of_code[-1] = bins - in_a_band
    used = bin_of_code[1:] if has_gaps else bin_of_code[1:-1]
    return bin_of_code, np.minimum(np.bincount(used, minlength=bins), 2)


def _narrow_at_the_ends(values: int, bins: int) -> Ints:
    """The bin of each of some values. Near either end, a few rows can gain the most."""
    edges = values * np.sin(np.linspace(0, np.pi / 2, bins + 1)) ** 2
    return np.arange(bins, dtype=np.uint16).repeat(np.diff(edges.round().astype(np.intp)))

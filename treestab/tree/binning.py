"""Bins of neighbouring values, into which the screen counts a numeric column's rows.

A smaller node needs fewer bins, and gets them by dropping the low bits of each bin's number. The
fewest that it may use are called *bands*. A very common value has a band to itself, and so have the
gaps. No cut falls inside a bin that holds one value, so its many rows do not loosen the bound.
"""

from functools import lru_cache

import numpy as np

from treestab.arrays import Ints

BIN_BITS, BAND_BITS = 11, 4
BINS, BANDS, BINS_IN_A_BAND = 1 << BIN_BITS, 1 << BAND_BITS, 1 << BIN_BITS - BAND_BITS
COMMON_SHARE = 1 / 50  # of the rows
MOST_COMMON_VALUES = 3


def bin_rows(codes: Ints, size: int, has_gaps: bool, out: Ints) -> Ints:
    """Write each row's bin to `out`, and return how many values each bin holds, up to 2.

    `codes` run from 1 to `size`. Any higher one is a gap, and gaps have the last band.
    """
    bin_of_code, values_in_bin = _layout(size, _common_codes(codes, size), has_gaps)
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
def _layout(size: int, common: tuple[int, ...], has_gaps: bool) -> tuple[Ints, Ints]:
    """The bin of each code from 0 to `size + 1`, and how many values each bin holds.

    The other codes lie in runs between the common ones, and share the bands that are left.
    """
    edges = np.array([0, *common, size + 1])
    lengths = np.diff(edges) - 1
    spare = BANDS - len(common) - has_gaps - np.count_nonzero(lengths)
    shares = (lengths > 0) + spare * lengths // max(lengths.sum(), 1)

    bin_of_code, first_bin = np.zeros(size + 2, dtype=np.uint16), 0
    for before, after, bands in zip(edges[:-1], edges[1:], shares, strict=True):
        run = bin_of_code[before + 1 : after]
        run[:] = first_bin + _narrow_at_the_ends(len(run), bands * BINS_IN_A_BAND)
        bin_of_code[after] = first_bin + bands * BINS_IN_A_BAND
        first_bin += (bands + 1) * BINS_IN_A_BAND
    bin_of_code[-1] = BINS - BINS_IN_A_BAND
    used = bin_of_code[1:] if has_gaps else bin_of_code[1:-1]
    return bin_of_code, np.minimum(np.bincount(used, minlength=BINS), 2)


def _narrow_at_the_ends(values: int, bins: int) -> Ints:
    """The bin of each of some values. Near either end, a few rows can gain the most."""
    edges = values * np.sin(np.linspace(0, np.pi / 2, bins + 1)) ** 2
    return np.arange(bins, dtype=np.uint16).repeat(np.diff(edges.round().astype(np.intp)))

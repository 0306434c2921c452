"""Bins of neighbouring values, into which the screen counts a numeric column's rows.

A smaller node needs fewer bins, and gets them by dropping the low bits of each bin's number. The
fewest that it may use are called *bands*. A very common value has a band to itself, and so have the
gaps. No cut falls inside such a band, which lets the screen pass over it.
"""

from functools import lru_cache

import numpy as np

from treestab.arrays import Bools, Ints

BIN_BITS, BAND_BITS = 11, 4
BANDS, BINS_IN_A_BAND = 1 << BAND_BITS, 1 << BIN_BITS - BAND_BITS
COMMON_SHARE = 1 / 50  # of the rows
MOST_COMMON_VALUES = 3


def bin_rows(codes: Ints, size: int, has_gaps: bool, out: Ints) -> Bools:
    """Write each row's bin to `out`, and return which of the bands hold one value.

    `codes` run from 1 to `size`. Any higher one is a gap, and gaps have the last band.
    """
    bin_of_code, is_one_value = _layout(size, _common_codes(codes, size), has_gaps)
    bin_of_code.take(codes, out=out, mode="clip")
    return is_one_value


def _common_codes(codes: Ints, size: int) -> tuple[int, ...]:
    """The few values that the most rows share, if they are common; in rising order."""
    least = max(COMMON_SHARE * len(codes), 2)
    if size + least > len(codes):  # too few rows repeat a value
        return ()
    counts = np.bincount(codes)[: size + 1]
    common = np.flatnonzero(counts >= least)
    return tuple(sorted(common[np.argsort(-counts[common])[:MOST_COMMON_VALUES]].tolist()))


@lru_cache(maxsize=4)
def _layout(size: int, common: tuple[int, ...], has_gaps: bool) -> tuple[Ints, Bools]:
    """The bin of each code from 0 to `size + 1`, and which bands hold one value.

    The other codes lie in runs between the common ones. Each run gets at least one band, even if
    it is empty, since the cut between two common values must fall in some band that is bounded.
    """
    edges = np.array([0, *common, size + 1])
    lengths = np.diff(edges) - 1
    spare = BANDS - len(common) - has_gaps - len(lengths)
    shares = 1 + spare * lengths // max(lengths.sum(), 1)

    bin_of_code, is_one_value = np.zeros(size + 2, dtype=np.uint16), np.zeros(BANDS, dtype=bool)
    band = 0
    for before, after, bands in zip(edges[:-1], edges[1:], shares, strict=True):
        run = bin_of_code[before + 1 : after]
        run[:] = band * BINS_IN_A_BAND + _narrow_at_the_ends(len(run), bands * BINS_IN_A_BAND)
        band += bands
        if after <= size:
            bin_of_code[after], is_one_value[band] = band * BINS_IN_A_BAND, True
            band += 1
    bin_of_code[-1] = (BANDS - 1) * BINS_IN_A_BAND
    is_one_value[-1] = has_gaps
    return bin_of_code, is_one_value


def _narrow_at_the_ends(values: int, bins: int) -> Ints:
    """The bin of each of some values. Near either end, a few rows can gain the most."""
    edges = values * np.sin(np.linspace(0, np.pi / 2, bins + 1)) ** 2
    return np.arange(bins, dtype=np.uint16).repeat(np.diff(edges.round().astype(np.intp)))

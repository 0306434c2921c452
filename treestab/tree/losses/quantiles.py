"""Weighted quantiles of many ranges at once, in O(log n) array passes (a wavelet matrix)."""

from typing import NamedTuple

import numpy as np

from treestab.arrays import Array, Floats, Ints
from treestab.tree.scans import Scans


class Ranges(NamedTuple):
    """The slots `start:end` of some scans, which are numbered through orderings and nodes."""

    scan: Ints
    start: Ints
    end: Ints


def range_quantiles(
    scans: Scans, values: Floats, weights: Floats, ranges: Ranges, leeway: Floats
) -> tuple[Floats, Floats]:
    """Quantiles of each range (quantiles, ranges), and its absolute loss about the first.

    The scans must have one row to a slot. `values` and `weights` have the shape (nodes, width).
    Each row of `leeway` asks for the value at which the running weight reaches half of the range's
    weight plus that much.
    """
    (scan, start, end), width = ranges, scans.shape[-1]
    ranks, value_of_rank = _dense_ranks(values)
    rank, weight, moment = (
        scans.arrange(entries).reshape(-1, width) for entries in (ranks, weights, weights * values)
    )
    base = scan * (width + 1)
    total_weight, total_moment = (
        running[base + end] - running[base + start] for running in map(_running, (weight, moment))
    )
    wanted = total_weight / 2 + leeway
    low, high = (np.broadcast_to(base + edge, wanted.shape) for edge in (start, end))
    found = np.zeros(wanted.shape, dtype=np.intp)
    moment_below = np.zeros(len(scan))
    scan_starts = np.arange(len(rank))[:, None] * (width + 1)
    every_place = np.arange(width + 1) + scan_starts

    # From the top bit of the rank down: move the rows with a 0 to the front of their scan, and
    # follow each range into whichever part holds its quantile.
    for bit in reversed(range(int(ranks.max()).bit_length())):
        is_low = (rank & (1 << bit)) == 0
        zeros = _running(is_low.astype(np.intp)).reshape(-1, width + 1)
        # Where the edge of a range goes next: to the rows with a 0, or to those with a 1.
        following = np.stack([zeros + scan_starts, zeros[:, -1:] - zeros + every_place], axis=-1)
        weight_low, moment_low = _running(weight * is_low), _running(moment * is_low)

        low_rows = zeros.take(high, mode="wrap") - zeros.take(low, mode="wrap")
        held = weight_low.take(high, mode="wrap") - weight_low.take(low, mode="wrap")
        go_high = (held < wanted) & (low_rows < high - low) | (low_rows == 0)
        held *= go_high
        wanted -= held
        moment_below += (moment_low.take(high[0]) - moment_low.take(low[0])) * go_high[0]
        branch = go_high.astype(np.intp)
        found += found + branch
        low, high = (following.take(2 * edge + branch, mode="wrap") for edge in (low, high))

        order = np.argsort(~is_low, axis=-1, kind="stable") + np.arange(len(rank))[:, None] * width
        rank, weight, moment = rank.take(order), weight.take(order), moment.take(order)

    quantiles = value_of_rank[scan % scans.shape[1], found]
    # What is still wanted is half of the weight, less the weight below the median.
    return quantiles, total_moment - 2 * moment_below - 2 * wanted[0] * quantiles[0]


def _running(entries: Array) -> Array:
    """Each scan's running sums from 0, flattened."""
    running = np.zeros((len(entries), entries.shape[1] + 1), dtype=entries.dtype)
    np.cumsum(entries, axis=-1, out=running[:, 1:])
    return running.ravel()


def _dense_ranks(values: Floats) -> tuple[Ints, Floats]:
    """Each value's rank among the distinct values of its node, and the value of each rank."""
    order = np.argsort(values, axis=-1)
    ordered = np.take_along_axis(values, order, axis=-1)
    rising: Ints = np.cumsum(np.diff(ordered, axis=-1, prepend=ordered[:, :1]) > 0, axis=-1)
    ranks, value_of_rank = np.empty(values.shape, dtype=np.int32), np.zeros_like(values)
    np.put_along_axis(ranks, order, rising, axis=-1)
    np.put_along_axis(value_of_rank, rising, ordered, axis=-1)
    return ranks, value_of_rank

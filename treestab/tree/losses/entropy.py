"""Entropy in bits: the log loss of a leaf's class shares. The search sums each class's weight."""

import numpy as np

from treestab.arrays import Array, Bools, Floats, Groups, Ints, ratio
from treestab.tree.losses.base import (
    CANCELLATION,
    Cases,
    Extremes,
    Statistics,
    Summarised,
    Summary,
    Sums,
    Words,
)
from treestab.tree.losses.bins import SUMMED_ROUNDING, BinBounds, ScreenedRows
from treestab.tree.losses.mean import MeanLoss

BIT = np.log(2)


class Entropy(MeanLoss):
    predicts_classes = True
    sums_as_integers = False
    words = Words(
        name="entropy",
        total="entropy",
        error="Mean log loss",
        error_unit="bits",
        value="class shares",
        residual="1 - own share",
        why_best="The class shares are the best constant under entropy, which charges each row "
        "the logarithm of one over the share given to its class.",
    )

    def summarise(self, cases: Cases, groups: Groups) -> tuple[Summary, Statistics]:
        by_class = cases.target * cases.weights()
        totals = groups.sum(by_class)
        weight = totals.sum(axis=0)
        summary = Summary(groups.counts, weight, (totals / weight).T, _entropy(totals))
        return summary, Statistics(cases.weight, by_class)

    def score(self, sums: Sums) -> Floats:
        return -_entropy(np.maximum(sums[1:], 0))

    def can_be(self, sums: Sums) -> Bools:
        return np.asarray(super().can_be(sums) & (np.min(sums[1:], axis=0) >= 0))

    def less(self, sums: Sums, part: Sums) -> tuple[list[Floats], Bools]:
        rest, is_precise = super().less(sums, part)
        for before, after in zip(sums[1:], rest[1:], strict=True):
            is_precise &= (after == 0) | (after >= CANCELLATION * before)
        return rest, is_precise

    def without(self, fit: Summarised, entries: Ints, group: Ints) -> tuple[Summary, Bools]:
        """From the classes' weights, so that a class that is gone has a share of exactly 0."""
        totals = self.totals(fit).take(group, axis=1)
        (weight, *classes), is_precise = self.less(totals, fit.statistics.sums(entries))
        shares, rows = ratio(np.array(classes), weight), fit.summary.rows[group] - 1
        return Summary(rows, weight, shares.T, _entropy(np.array(classes))), is_precise

    def bound(self, gain: Floats, left: Sums, right: Sums, extremes: Extremes) -> Floats:
        """Omitting weight w from a class that has weight c and share p on its side, and share q in
        the node, adds at most w (log(q / p) + w / c) to the gain.
        """
        rise, node_weight = np.zeros(gain.shape), left[0] + right[0]
        for side, other in ((left, right), (right, left)):
            for own, others in zip(side[1:], other[1:], strict=True):
                weight = np.minimum(extremes.heaviest, own)
                rarity = ratio((own + others) * side[0], own * node_weight)
                np.maximum(
                    rise, weight * (np.log(np.maximum(rarity, 1)) + ratio(weight, own)), out=rise
                )
        return np.asarray(gain + rise / BIT)

    def bin_bounds(self, terms: int) -> type[_ByClasses]:
        return _ByClasses

    def row_loss(self, target: Floats, prediction: Floats) -> Floats:
        with np.errstate(divide="ignore"):  # a class with no share has an infinite loss
            return np.asarray(-np.log2(np.maximum((target * prediction).sum(axis=0), 0)) + 0.0)

    def slope(self, target: Floats, prediction: Floats) -> Floats:
        impossible = (prediction <= 0) & (target > 0)
        return np.where(impossible, -np.inf, -ratio(target, prediction) / BIT)


class _ByClasses(BinBounds):
    """Adding a row never lowers a side's loss.

    So no cut in a bin leaves less loss than there would be if the bin's rows were left out.
    """

    def __init__(self, rows: ScreenedRows) -> None:
        self.kind_of_row, self.values = rows.classes(), np.asarray(rows.weights, dtype=float)
        self.kinds = int(self.kind_of_row.max()) + 1

    def bounds(
        self, sums: Array, inside: Array, extremes: Extremes | None
    ) -> tuple[Floats, Floats]:
        through = np.cumsum(np.moveaxis(sums, 2, 0), axis=-1)  # (classes, orderings, nodes, bins)
        whole, before = through[..., -1:], np.maximum(through - np.moveaxis(inside, 2, 0), 0)
        weight = whole[:, 0].sum(axis=0)
        gain = _entropy(whole) - _entropy(before) - _entropy(whole - through)
        gain += SUMMED_ROUNDING * weight
        if not extremes:
            return gain, gain
        # A row costs its side the most when it is alone in its class.
        return gain, gain + _entropy(np.array([extremes.heaviest, weight]))


def _entropy(classes: Floats) -> Floats:
    """Weight times entropy, from each class's weight: (classes, ...).

    Setting each class against those before it keeps every digit where one is nearly the whole.
    """
    total, before = np.zeros(classes[0].shape), classes[0]
    for own in classes[1:]:
        total += own * np.log1p(ratio(before, own)) + before * np.log1p(ratio(own, before))
        before = before + own
    return np.asarray(total / BIT)


LOSS = Entropy

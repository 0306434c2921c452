"""Real or noise: whether a split beats no split by more than a search of noise would.

A row's *score* is its weight times the slope of its loss at the node's value. If the split is
noise, the scores on one side sum to about 0. That sum, in standard errors, is then charged for
every split that the search could have chosen in its place. Nothing is refitted.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from treestab.arrays import Bools, Floats, Groups, Ints, ratio
from treestab.tree.orderings import Orderings
from treestab.tree.sets import RowSets
from treestab.tree.training import Training

Effect = Literal["real", "unproven"]
LEVEL = 0.05
# The tails below are approximations. Without this factor on each p-value, the rate on noise only
# just meets the level where they are tightest: for flags, and for responses with few values.
ALLOWANCE = 1.5


def effect_of(p_value: float) -> Effect:
    return "real" if p_value <= LEVEL else "unproven"


def effect_p(training: Training, sides: RowSets, value: Floats, columns: Ints) -> Floats:
    """For each split, at most the chance that a search of noise finds one as strong.

    `sides` holds every split's left rows and then every split's right rows, as `RowSets.divide`
    gives them. `value` (splits, components) is what each node predicts unsplit, and `columns`
    has the position of each split's predictor.
    """
    p_values = np.ones(len(columns))
    # A side of one row has no spread by which to judge it.
    judged = np.flatnonzero(sides.counts.reshape(2, -1).min(axis=0, initial=2) > 1)
    if len(judged) < len(columns):
        sides = sides.take(np.append(judged, judged + len(columns)))
    if len(judged):
        evidence = _evidence(training, sides, value[judged])
        p_values[judged] = _charged(training, sides, columns[judged], evidence)
    return p_values


class _Evidence(NamedTuple):
    """How far each split's sides differ, before any charge for the search."""

    z_squared: Floats
    plain_z_squared: Floats  # with no allowance for skew
    freedom: Ints  # 1, or the node's classes less 1


class _Sides:
    """Sums and weighted means over the rows of each side, and of each node."""

    def __init__(self, sides: Groups, weight: Floats | None) -> None:
        self._sides, self._weight = sides, weight
        self.rows = sides.counts.reshape(2, -1)
        self.weight = self.rows.astype(float) if weight is None else self.sum(weight)
        self.share = self.weight / self.weight.sum(axis=0)

    def sum(self, entries: Floats) -> Floats:
        """From (..., rows) to (..., 2, splits): the left sides, then the right."""
        return self._sides.sum(entries).reshape(*entries.shape[:-1], 2, -1)

    def spread(self, per_node: Floats) -> Floats:
        return self._sides.spread(np.concatenate([per_node, per_node], axis=-1))

    def less(self, scores: Floats, means: Floats) -> Floats:
        """The scores less their weighted part of each side's mean, given as (..., 2, splits)."""
        expected = self._sides.spread(means.reshape(*scores.shape[:-1], -1))
        if self._weight is not None:
            expected *= self._weight
        return np.subtract(scores, expected, out=expected)

    def centred(self, scores: Floats) -> Floats:
        """The scores, made to sum to 0 over each node."""
        mean = self.sum(scores).sum(axis=-2, keepdims=True) / self.weight.sum(axis=0)
        return self.less(scores, mean.repeat(2, axis=-2))

    def squares_and_cubes(self, scores: Floats) -> tuple[Floats, Floats]:
        powers = scores * scores
        squares = self.sum(powers)
        powers *= scores
        return squares, self.sum(powers)


def _evidence(training: Training, sets: RowSets, value: Floats) -> _Evidence:
    """How far apart the sides' slopes lie, at the node's value, in standard errors."""
    cases = training.cases.take(sets.rows)
    sides = _Sides(sets, cases.weight)
    scores = training.loss.slope(cases.target, sides.spread(value.T))
    if cases.weight is not None:
        scores *= cases.weight
    freedom = np.ones(len(value), dtype=np.intp)
    if training.loss.predicts_classes:
        freedom = np.maximum(np.count_nonzero(sides.sum(cases.target).sum(axis=1), axis=0) - 1, 1)
        scores = _along_the_difference(sides, scores)
    scores = sides.centred(_capped(sides, scores[0]))

    sums = sides.sum(scores)
    plain, pooled = _against_pooled_spread(sides, scores, sums[0])
    own = _against_own_spreads(sides, scores, sums)
    return _Evidence(np.minimum(pooled, own), np.minimum(plain, own), freedom)


def _along_the_difference(sides: _Sides, scores: Floats) -> Floats:
    """One score (1, rows) for all the classes: their mix that best tells the sides apart."""
    scores = sides.centred(scores)
    direction = ratio(sides.sum(scores)[:, 0], sides.sum(scores * scores).sum(axis=1))
    return np.asarray((scores * sides.spread(direction)).sum(axis=0, keepdims=True))


def _capped(sides: _Sides, scores: Floats) -> Floats:
    """The scores in units of a cap, which keeps a few huge claims from drowning all the others.

    The cap is rows^(1/4) times their root mean square. That grows fast enough for the test to
    stay one of the leaves' values, where ranks would make it one of whole distributions.
    """
    cap = np.sqrt(sides.sum(scores * scores).sum(axis=0) / np.sqrt(sides.rows.sum(axis=0)))
    scores *= sides.spread(ratio(1, cap))
    return np.clip(scores, -1, 1, out=scores)


def _against_pooled_spread(sides: _Sides, scores: Floats, left: Floats) -> tuple[Floats, Floats]:
    """z^2 if each score fell on a side by chance: plainly, and allowing for skew.

    The second is the deviance of a scaled Poisson count that has the left sum's variance and third
    cumulant. It is lower in the long tail, and higher in the short one.
    """
    squares, cubes = (each.sum(axis=0) for each in sides.squares_and_cubes(scores))
    rows, (left_share, right_share) = sides.rows.sum(axis=0), sides.share
    variance = left_share * right_share * squares * rows / (rows - 1)
    plain = ratio(left * left, variance)
    jump = (right_share - left_share) * ratio(cubes, squares)
    excess = np.maximum(jump * ratio(left, variance), -0.9)  # of that count over its mean
    excess = np.where(np.abs(excess) < 1e-6, 1e-6, excess)
    return plain, plain * 2 * ((1 + excess) * np.log1p(excess) - excess) / excess**2


def _against_own_spreads(sides: _Sides, scores: Floats, sums: Floats) -> Floats:
    """Welch's t^2, which a side that is only more scattered than the other cannot fool.

    A side with larger claims also has a larger spread, which holds t down. Hall's transformation
    ("On the removal of skewness by transformation", 1992) gives that back.
    """
    squares, cubes = sides.squares_and_cubes(sides.less(scores, sums / sides.weight))
    other_share = sides.share[::-1]
    error = np.sqrt((other_share**2 * squares * sides.rows / (sides.rows - 1)).sum(axis=0))
    error = np.maximum(error, 1e-12)  # two constant sides leave it to the pooled spread
    left_cubes, right_cubes = other_share**3 * cubes
    bend = np.maximum((left_cubes - right_cubes) * sums[0] / error**4, 0)  # skewness times t
    return np.asarray((sums[0] / error * (1 + bend / 3 + bend**2 / 27)) ** 2)


def _charged(training: Training, sides: RowSets, columns: Ints, evidence: _Evidence) -> Floats:
    """The chance of as much evidence anywhere in the split's column, times the columns searched.

    Each column so gets an equal part of the level, and one with many levels spends only its own.
    """
    orderings, rows = training.orderings, sides.counts.reshape(2, -1).sum(axis=0)
    ordering = np.searchsorted(orderings.column, columns)
    values, has_gaps = _values_in_node(orderings, ordering, sides)
    # A column with gaps is searched with them on the left, and again with them on the right.
    chance = (1 + has_gaps) * _among_thresholds(evidence, values, rows, training.model.min_leaf)
    if (is_categorical := orderings.is_categorical[ordering]).any():
        chance = np.where(is_categorical, _among_subsets(evidence, values), chance)
    return np.minimum(ALLOWANCE * chance * len(orderings.values), 1)


def _values_in_node(orderings: Orderings, ordering: Ints, sides: RowSets) -> tuple[Ints, Bools]:
    """How many values each node has in its ordering, and whether one of them is "missing"."""
    nodes, stride = Groups(sides.counts.reshape(2, -1).sum(axis=0)), int(orderings.size.max()) + 2
    keys = sides.spread(np.tile(np.arange(len(nodes)) * stride, 2))
    keys += orderings.codes.take(sides.spread(np.tile(orderings.offset(ordering), 2)) + sides.rows)
    keys.sort()  # by node, and then by code
    values = nodes.sum(np.append(True, keys[1:] != keys[:-1]))
    return np.maximum(values, 2), keys[nodes.ends - 1] % stride > orderings.size[ordering]


def _among_thresholds(evidence: _Evidence, values: Ints, rows: Ints, min_leaf: int) -> Floats:
    """The smaller of Bonferroni's bound and one for a maximally selected statistic.

    The second adds the times that z^2 is expected to rise through its value as the threshold
    moves along (Miller and Siegmund, "Maximally selected chi square statistics", 1982).
    """
    z_squared, freedom = evidence.z_squared, evidence.freedom
    single = np.exp(_log_tail(z_squared, freedom))
    span = 2 * np.log(np.maximum(rows / min_leaf - 1, 1))
    crossings = span * np.exp(_log_height(np.maximum(z_squared, freedom), freedom))
    return np.asarray(np.minimum((values - 1) * single, single + crossings))


def _among_subsets(evidence: _Evidence, levels: Ints) -> Floats:
    """The smaller of Bonferroni's bound and Scheffe's: no subset gains more than all the levels."""
    log_subsets = (levels - 1) * math.log(2) + np.log1p(-(0.5 ** (levels - 1)))
    each_subset = log_subsets + _log_tail(evidence.z_squared, evidence.freedom)
    all_levels = _log_tail(evidence.plain_z_squared, (levels - 1) * evidence.freedom)
    return np.asarray(np.exp(np.minimum(each_subset, all_levels)))


def _log_height(x: Floats, freedom: Ints) -> Floats:
    """The logarithm of x times the chi-square density at x, which must be positive."""
    kinds, which = np.unique(freedom, return_inverse=True)
    log_gamma = np.array([math.lgamma(kind / 2) for kind in kinds.tolist()])[which]
    return np.asarray(freedom / 2 * np.log(x / 2) - x / 2 - log_gamma)


def _log_tail(x: Floats, freedom: Ints) -> Floats:
    """The logarithm of a bound on the chi-square tail, which is close where the tail is small."""
    mode = np.maximum(freedom - 2, 0)
    beyond = np.maximum(x - mode, 1e-9)
    return np.minimum(_log_height(mode + beyond, freedom) + np.log(2 / beyond), 0)

"""A permutation test of whether a refresh moved the tree's values more than chance would.

The statistic is the sum of squared shifts with one partition kept. That partition is fitted to the
old and new rows pooled: it does not know which row has which role, so the test is exact. (The old
tree's own partition fits the old rows better than the new ones, and raises false alarms.)

Every node counts, not only the leaves. The pooled tree may give drifted rows a leaf of their own,
by a column such as the year, and then only the nodes above it show the drift.
"""

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.arrays import Floats, Groups, Ints, by_bin, ratio, stable_order
from treestab.commands.diff.matching import Matching

PERMUTATIONS, FEWER_PERMUTATIONS = 999, 199
MANY_CHANGES = 5_000  # above which the fewer are drawn
ENOUGH = 50  # permutations at least as extreme, after which the p-value is plainly large
ROUNDING = 1e-18  # of the responses' sum of squares: a shift that is only rounding
FEWEST_REVISIONS = 6  # n revisions alone cannot give a p-value below 2 / 2**n
UNUSUAL = 0.05  # the p-value at or below which a refresh is more than chance
NEGLIGIBLE = 0.5  # a `leaf_shift` below this is harmless, however certain


def is_unusual(p_value: float, leaf_shift: float) -> bool:
    return p_value <= UNUSUAL and leaf_shift >= NEGLIGIBLE


def leaf_shift(before: Fitted, after: Fitted) -> float:
    """The most that the refresh moves the mean of an old leaf, in that mean's standard errors.

    A leaf's spread counts as at least that within all the leaves, since the search favours leaves
    that are narrow by luck, and one row has no spread at all.
    """
    size, old_leaves = len(before.tree), before.placement.leaves
    target, weights = before.training.cases.target, before.training.cases.weights()

    weight = np.bincount(old_leaves, weights, size)
    mean = ratio(by_bin(target * weights, old_leaves, size), weight)
    residuals = target - mean[:, old_leaves]
    own = ratio(by_bin((weights * residuals) ** 2, old_leaves, size), weight**2)
    freedom = max(len(weights) - len(before.tree.leaves), 1)
    pooled = ratio((weights * residuals**2).sum(axis=1, keepdims=True) / freedom, weight)
    error = np.sqrt(np.maximum(own, pooled))

    new, new_leaves = after.training.cases, before.tree.leaves_of(after.predictors)
    excess = by_bin((new.target - mean[:, new_leaves]) * new.weights(), new_leaves, size)
    shift = np.abs(ratio(excess, np.bincount(new_leaves, new.weights(), size)))
    shift[shift**2 <= ROUNDING * mean**2] = 0
    unbounded = np.where(shift > 0, np.inf, 0.0)
    return float(np.divide(shift, error, out=unbounded, where=error > 0).max())


def p_value(pool: Fitted, match: Matching, seed: int) -> float:
    """`match` holds positions in the pool."""
    removed, added, revised = match.removed, match.added, match.revised
    sums = _LeafSums(pool)
    observed = sums.shift(
        sums.of(np.append(removed, revised[0])), sums.of(np.append(added, revised[1]))
    )
    if observed <= ROUNDING * sums.squares:
        return 1.0

    # Draws follow the rows' content, so that the order of the files cannot change them.
    by_content = pool.training.rows_by_content()
    unpaired = by_content[~np.isin(by_content, revised)]
    swaps = _Swaps(sums, revised[:, np.argsort(np.argsort(by_content)[revised[0]])])
    dealt = len(removed) + len(added)
    permutations = PERMUTATIONS if dealt + revised.shape[1] <= MANY_CHANGES else FEWER_PERMUTATIONS
    rng, extreme = np.random.default_rng(seed), 0
    for done in range(1, permutations + 1):
        rows = unpaired[rng.choice(len(unpaired), dealt, replace=False)]
        old, new = swaps.draw(rng)
        shift = sums.shift(old + sums.of(rows[: len(removed)]), new + sums.of(rows[len(removed) :]))
        extreme += shift >= observed * (1 - 1e-9)
        if extreme == ENOUGH:
            return extreme / done  # Besag and Clifford's sequential p-value
    return (extreme + 1) / (permutations + 1)


class _LeafSums:
    """Sums have the shape (terms, nodes): a weight, then each weighted deviation from the mean."""

    def __init__(self, pool: Fitted) -> None:
        cases, tree = pool.training.cases, pool.tree
        deviations = cases.target - tree.nodes.value[0, :, None]
        self.leaves, self._ends, self._rows = pool.placement.leaves, tree.ends, tree.nodes.rows
        self.terms = np.vstack([np.ones(len(self.leaves)), deviations]) * cases.weights()
        self.squares = float((deviations**2).sum())
        self._total = self.of(np.arange(len(self.leaves)))
        self._lightest = 1e-9 * self._in_nodes(self._total)[0]

    def of(self, rows: Ints) -> Floats:
        return self.by_leaf(self.leaves.take(rows), self.terms.take(rows, axis=1))

    def by_leaf(self, leaves: Ints, terms: Floats) -> Floats:
        return np.array([np.bincount(leaves, term, len(self._ends)) for term in terms], dtype=float)

    def shift(self, only_old: Floats, only_new: Floats) -> float:
        old, new = self._in_nodes(self._total - only_new), self._in_nodes(self._total - only_old)
        is_in_both = np.minimum(old[0], new[0]) > self._lightest
        gaps = ratio(new[1:], new[0]) - ratio(old[1:], old[0])
        return float((gaps**2).sum(axis=0) @ (self._rows * is_in_both))

    def _in_nodes(self, sums: Floats) -> Floats:
        running = sums.cumsum(axis=1)
        return np.asarray(running[:, self._ends - 1] - running + sums)


class _Swaps:
    """A revised row keeps its partner: only which version is the old one is in doubt."""

    def __init__(self, sums: _LeafSums, revised: Ints) -> None:
        old, new = sums.leaves[revised].astype(np.int64)
        revised = revised[:, stable_order(old * (new.max(initial=0) + 1) + new)]
        self._sums, self._runs = sums, Groups.of_equal(*sums.leaves[revised])
        self._leaves = sums.leaves[revised[:, self._runs.starts]]
        self._terms = np.array([sums.terms[:, rows] for rows in revised])
        self._as_given = [sums.of(rows) for rows in revised]

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """The sums of the old and the new versions, after swapping each pair or not."""
        old, new = self._as_given
        if not (pairs := self._terms.shape[-1]):
            return old, new
        swapped = self._runs.sum(self._terms * rng.integers(2, size=pairs, dtype=bool))
        to_new, to_old = map(self._sums.by_leaf, self._leaves, swapped, strict=True)
        return old + to_old - to_new, new + to_new - to_old

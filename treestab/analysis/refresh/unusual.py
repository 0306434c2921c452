"""A permutation test of whether a refresh moved the leaves more than chance would.

The statistic is the root-mean-square shift with one partition kept. That partition is fitted to the
old and new rows pooled: it does not know which row has which role, so the test is exact. (The old
tree's own partition fits the old rows better than the new ones, and raises false alarms.)
"""

import numpy as np

from treestab.analysis.fitting import Fitted
from treestab.arrays import Floats, Ints, ratio

PERMUTATIONS = 999
ENOUGH = 50  # permutations at least as extreme, after which the p-value is plainly large


def p_value(pool: Fitted, removed: Ints, added: Ints, revised: Ints, seed: int) -> float:
    """Rows are positions in the pool; `revised` is (2, pairs)."""
    if not (len(removed) or len(added) or revised.size):
        return 1.0
    cases, leaves, size = pool.training.cases, pool.placement.leaves, len(pool.tree)
    deviations = cases.target - pool.predictions.T
    terms = np.vstack([np.ones(len(leaves)), deviations]) * cases.weights()
    rows_in_leaf = np.bincount(leaves, minlength=size)

    def sums(rows: Ints) -> Floats:
        return np.array([np.bincount(leaves[rows], term[rows], size) for term in terms])

    total = sums(np.arange(len(leaves)))

    def shift(only_old: Ints, only_new: Ints) -> float:
        old, new = total - sums(only_new), total - sums(only_old)
        is_in_both = np.minimum(old[0], new[0]) > 1e-9 * total[0]
        gaps = ratio(new[1:], new[0]) - ratio(old[1:], old[0])
        return float((gaps**2).sum(axis=0) @ (rows_in_leaf * is_in_both))

    observed = shift(np.append(removed, revised[0]), np.append(added, revised[1]))
    by_content = pool.training.rows_by_content()
    unpaired = by_content[~np.isin(by_content, revised)]
    revised = revised[:, np.argsort(np.argsort(by_content)[revised[0]])]
    rng, extreme = np.random.default_rng(seed), 0
    for done in range(1, PERMUTATIONS + 1):
        dealt = unpaired[rng.choice(len(unpaired), len(removed) + len(added), replace=False)]
        # A revised row keeps its partner: only which version is the old one is in doubt.
        versions = np.where(rng.random(revised.shape[1]) < 0.5, revised, revised[::-1])
        only_old, only_new = np.split(dealt, [len(removed)])
        shuffled = shift(np.append(only_old, versions[0]), np.append(only_new, versions[1]))
        extreme += shuffled >= observed * (1 - 1e-9)
        if extreme == ENOUGH:
            return extreme / done  # Besag and Clifford's sequential p-value
    return (extreme + 1) / (PERMUTATIONS + 1)

"""One batch of resampled trees. A batch depends only on the data, the seed and its own number."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.arrays import Floats, Ints
from treestab.comparison.compare import FLIP, compare, distance
from treestab.comparison.overlap import Overlap
from treestab.errors import InputError
from treestab.options.resample import Resampling
from treestab.tree.forest import Forest, Predictors
from treestab.tree.grow import grow
from treestab.tree.rules import NONE, LevelOrders
from treestab.tree.sets import RowSets
from treestab.tree.training import Training
from treestab.tree.tree import Tree

ROWS_AT_ONCE = 1 << 17
DEFAULT_FRACTION = 0.632  # as many distinct rows as a bootstrap sample has
DEFAULT_NOISE = 0.1  # standard deviations of the response


class Replicates(NamedTuple):
    """Sums over a batch, or one entry for each of its replicates."""

    survived: Ints  # per original node
    used: Ints  # per predictor
    shifts: Floats  # per row
    agreement: float
    predictions: Floats  # (replicates, rows)
    first_column: Ints
    first_threshold: Floats


@dataclass(frozen=True, eq=False)
class Resampler:
    """All that a batch needs, and so all that is sent to a cluster."""

    resampling: Resampling
    training: Training
    predictors: Predictors
    tree: Tree
    leaves: Ints
    order: Ints  # the rows by their content, so that the file's order cannot change a draw
    exposure: Floats | float

    @classmethod
    def of(cls, fitted: Fitted, resampling: Resampling) -> "Resampler":
        data = fitted.data
        if resampling.method == "subsample":
            resampling = replace(resampling, fraction=resampling.fraction or DEFAULT_FRACTION)
        if resampling.method == "noise":
            if data.response.levels:
                raise InputError(
                    "--method noise needs a numeric response. Use bootstrap for classes."
                )
            noise = DEFAULT_NOISE * float(data.response.values.std())
            resampling = (
                replace(resampling, noise=noise) if resampling.noise is None else resampling
            )
        exposure = data.exposure.values if data.exposure else 1.0
        training, order = fitted.training, fitted.training.rows_by_content()
        return cls(
            resampling,
            training,
            fitted.predictors,
            fitted.tree,
            fitted.placement.leaves,
            order,
            exposure,
        )

    @property
    def per_batch(self) -> int:
        most = max(ROWS_AT_ONCE // len(self.order), 1)
        return min(most, max(-(-self.resampling.replicates // 2), most // 8))  # two threads share

    @property
    def batches(self) -> int:
        return -(-self.resampling.replicates // self.per_batch)

    def run(self, batch: int) -> Replicates:
        count = min(self.per_batch, self.resampling.replicates - batch * self.per_batch)
        forest = self._grow(np.random.default_rng([self.resampling.seed, batch]), count)
        nodes, rules, tree = forest.nodes, forest.rules, self.tree
        leaves = forest.leaves_of(self.predictors)
        overlap = Overlap.of_leaves(tree, forest, self.leaves, leaves)
        pairs = compare(tree, forest, overlap).pairs

        reached = np.flatnonzero(overlap.cell_counts(np.arange(len(nodes))) * nodes.is_split)
        used = np.zeros((count, len(self.predictors.cells)), dtype=bool)
        used[nodes.tree[reached], rules.column[nodes.rule[reached]]] = True
        first = nodes.rule[forest.roots]
        is_numeric = (rules.order == NONE) & np.isfinite(rules.threshold)
        values, original = nodes.value.take(leaves, axis=0), tree.nodes.value[self.leaves]
        return Replicates(
            survived=np.bincount(pairs.original[pairs.change != FLIP], minlength=len(tree)),
            used=used.sum(axis=0),
            shifts=distance(values, original).sum(axis=0),
            agreement=float(self._agreement(forest, overlap).sum()),
            predictions=np.take_along_axis(values, original.argmax(axis=1)[None, :, None], 2)[
                ..., 0
            ],
            first_column=np.append(rules.column, NONE)[first],
            first_threshold=np.append(np.where(is_numeric, rules.threshold, np.nan), np.nan)[first],
        )

    def _grow(self, rng: np.random.Generator, count: int) -> Forest:
        how, rows = self.resampling, len(self.order)
        training = replace(self.training, orders=LevelOrders())
        if how.method == "bootstrap":
            drawn = self.order.take(rng.integers(rows, size=(count, rows)))
            training = replace(training, orderings=training.orderings.with_repeats())
        elif how.method == "subsample":
            size = max(round((how.fraction or 1) * rows), 1)
            drawn = self.order.take(
                rng.permuted(np.tile(np.arange(rows), (count, 1)), axis=1)[:, :size]
            )
        else:
            copies = np.tile(self.order, count)
            training = training.take(copies)
            exposure = np.broadcast_to(self.exposure, rows)[copies]
            target = training.cases.target + rng.normal(0, how.noise or 0, len(copies)) / exposure
            target = np.maximum(target, training.loss.lowest_response)
            training = replace(training, cases=training.cases._replace(target=target))
            drawn = np.arange(len(copies)).reshape(count, rows)
        drawn.sort(axis=1)  # so that memory is read in order
        return grow(training, RowSets(drawn.ravel(), np.full(count, drawn.shape[1]))).pruned()

    def _agreement(self, forest: Forest, overlap: Overlap) -> Floats:
        """The adjusted Rand index of each tree's leaves against the original's."""

        def pairs(counts: Ints | Floats | int) -> Floats:
            return np.asarray(counts * (counts - 1) / 2)

        leaves, trees = np.flatnonzero(~forest.nodes.is_split), len(forest.roots)
        cells, tree = overlap.cells(leaves), forest.nodes.tree[leaves]
        together = np.bincount(tree[cells.set], pairs(cells.count), trees)
        new = np.bincount(tree, pairs(np.bincount(cells.set, cells.count, len(leaves))), trees)
        old = pairs(np.bincount(self.leaves)).sum()
        by_chance = old * new / max(float(pairs(len(self.leaves))), 1)
        room = (old + new) / 2 - by_chance
        return np.asarray(np.divide(together - by_chance, room, out=np.ones(trees), where=room > 0))

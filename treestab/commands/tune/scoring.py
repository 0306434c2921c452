"""How well the trees of each model predict the rows that they were grown without."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from treestab.arrays import Floats, portions
from treestab.commands.tune.folds import Folds
from treestab.commands.tune.growing import FoldGrower, FoldTrees
from treestab.comparison.compare import distance
from treestab.options.model import Model
from treestab.tree.forest import Predictors
from treestab.tree.training import Training
from treestab.work import in_processes

ROWS_AT_ONCE = 1 << 18  # folds that are grown together share the cost of each level


class Estimate(NamedTuple):
    value: float
    se: float


class HeldOut(NamedTuple):
    """Each row's loss, times its weight, under the tree that was grown without its fold."""

    losses: Floats
    ruled_out: int  # rows whose response their leaf gave no chance


class CrossValidation:
    """The trees of these models without each fold. A model is named by its position."""

    def __init__(
        self, training: Training, predictors: Predictors, folds: Folds, models: Sequence[Model]
    ) -> None:
        self._training = training
        self._weights = training.cases.weights()
        batches = list(portions(np.full(folds.number, len(training)), ROWS_AT_ONCE))
        grower = FoldGrower(training, predictors, folds, models)
        self._trees = [
            trees
            for batch in in_processes(grower.run, batches, "Cross-validating")
            for trees in batch
        ]

    def _trees_of(self, model: int) -> Iterator[FoldTrees]:
        return (trees for trees in self._trees if model in trees.stand_in)

    def held_out(self, model: int) -> HeldOut:
        """A leaf with no claims, or without some class, gives that response no chance.

        One such row would make the whole deviance infinite, and hide how the tree did on all the
        others. It is scored as if its leaf held one more row, of the mean weight and response.
        """
        target, loss = self._training.cases.target, self._training.loss
        predictions, leaf_weight = np.empty(target.shape), np.empty(target.shape[1])
        for trees in self._trees_of(model):
            leaves = trees.stand_in[model][trees.held_out_node]
            predictions[:, trees.held_out] = trees.value[leaves].T
            leaf_weight[trees.held_out] = trees.weight[leaves]
        losses = loss.row_loss(target, predictions)
        if len(ruled_out := np.flatnonzero(np.isinf(losses))):
            overall = np.average(target, axis=1, weights=self._weights)[:, None]
            share = self._weights.mean() / (self._weights.mean() + leaf_weight[ruled_out])
            softened = (1 - share) * predictions[:, ruled_out] + share * overall
            losses[ruled_out] = loss.row_loss(target[:, ruled_out], softened)
        return HeldOut(losses * self._weights, len(ruled_out))

    def shift(self, model: int) -> float:
        """The root-mean-square distance of the folds' predictions from their mean."""
        predictions = np.concatenate(  # (folds, watched rows, components)
            [
                trees.value[trees.stand_in[model]].take(trees.watched_node, axis=0)
                for trees in self._trees_of(model)
            ]
        )
        return float(np.sqrt(np.mean(distance(predictions, predictions.mean(axis=0)) ** 2)))


def ratio_of_sums(numerators: Floats, denominators: Floats, folds: Folds) -> Estimate:
    """Both have an entry for each row. The standard error takes the units as independent."""
    above, below = (np.bincount(folds.unit_of_row, each) for each in (numerators, denominators))
    if not (total := below.sum()):
        return Estimate(0.0, 0.0)
    value = above.sum() / total
    residuals = (above - value * below) / total
    scale = np.abs(residuals).max() or 1.0  # or losses that are squares already could overflow
    se = scale * np.sqrt(np.square(residuals / scale).sum() * len(above) / (len(above) - 1))
    return Estimate(float(value), float(se))

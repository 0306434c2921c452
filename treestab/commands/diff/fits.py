"""The two trees of `diff`: each is what `fit` gives for its table, in terms that both share."""

import math
from dataclasses import replace

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.commands.diff.pool import Refresh
from treestab.commands.update.contest import defend
from treestab.data.dataset import Dataset
from treestab.options.reading import Reading
from treestab.saved.tree import SavedTree
from treestab.tree.training import Training


def both_fits(old: Dataset, new: Dataset, pool: Training, refresh: Refresh) -> list[Fitted]:
    """The tables have the levels and classes of both, and their columns in the old one's order.

    Each of those can change how a tie is broken, or which side is called left. So where a table
    alone would differ in them, it is fitted alone, and that tree is then grown again as it is.
    """
    trainings = pool.take(np.arange(len(old))), pool.take(refresh.new_rows)
    tables = old, new
    alone = [*map(_alone, tables)]
    if all(_outline(own) == _outline(old) for own in alone):
        return [*map(Fitted, tables, trainings)]
    return [*map(_regrown, alone, tables, trainings)]


def _alone(data: Dataset) -> Dataset:
    """The table as it would have been read by itself."""
    place = {name: index for index, name in enumerate(data.origin.columns)}
    in_order = sorted(data.predictors, key=lambda column: place.get(column.name, len(place)))
    return replace(
        data,
        predictors=tuple(column.without_unused_levels() for column in in_order),
        response=data.response.without_unused_levels(),
    )


def _outline(data: Dataset) -> list[tuple[str, tuple[str, ...]]]:
    return [(column.name, column.levels) for column in data.modelled()]


def _regrown(alone: Dataset, shared: Dataset, training: Training) -> Fitted:
    tree = Fitted.of(alone, training.model).tree
    by_name = SavedTree.of(tree, alone, Reading(), training.model)
    return defend(by_name.structure(shared, training.orders), shared, training, math.inf)[0]

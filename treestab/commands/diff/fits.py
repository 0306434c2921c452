"""The two trees of `diff`: each is what `fit` gives for its table, in terms that both share."""

import math
from dataclasses import replace

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.commands.diff.pool import Refresh
from treestab.commands.update.contest import defend
from treestab.data.dataset import Dataset
from treestab.options.reading import Reading
from treestab.saved.rules import Rule
from treestab.saved.tree import SavedTree
from treestab.tree.training import Training


def both_fits(old: Dataset, new: Dataset, pool: Training, refresh: Refresh) -> list[Fitted]:
    """The tables have the levels and classes of both, and their columns in the old one's order.

    Each of those can change how a tie is broken, or which side is called left. If one does, each
    table's own tree is grown again, split for split, in the shared terms.
    """
    fits = [Fitted(old, pool.take(np.arange(len(old)))), Fitted(new, pool.take(refresh.new_rows))]
    alone = [_alone(old), _alone(new)]
    # An estimator settles the ties and the order of the columns itself.
    if pool.followed or all(_terms(table) == _terms(old) for table in alone):
        return fits
    own_trees = [_by_name(Fitted.of(table, pool.model)) for table in alone]
    if [*map(_rules, own_trees)] == [_rules(_by_name(fitted)) for fitted in fits]:
        return fits
    return [*map(_regrown, own_trees, fits, strict=True)]


def _alone(data: Dataset) -> Dataset:
    """The table as it would have been read by itself."""
    place = {name: index for index, name in enumerate(data.origin.columns)}
    in_order = sorted(data.predictors, key=lambda column: place.get(column.name, len(place)))
    return replace(
        data,
        predictors=tuple(column.without_unused_levels() for column in in_order),
        response=data.response.without_unused_levels(),
    )


def _terms(data: Dataset) -> list[tuple[str, tuple[str, ...]]]:
    return [(column.name, column.levels) for column in data.modelled()]


def _by_name(fitted: Fitted) -> SavedTree:
    return SavedTree.of(fitted.tree, fitted.data, Reading(), fitted.model)


def _rules(tree: SavedTree) -> list[Rule | None]:
    return [node.rule for node in tree.nodes]


def _regrown(tree: SavedTree, like: Fitted) -> Fitted:
    structure = tree.structure(like.data, like.training.orders)
    return defend(structure, like.data, like.training, math.inf)[0]

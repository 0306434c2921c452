"""Growing the trees of many settings at the cost of a few.

Settings that only stop or prune a tree leave the splits that remain as they were. So one deep
growth serves them all, and each of their trees is that growth with some nodes made leaves.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from treestab.arrays import Floats, Ints
from treestab.commands.tune.folds import Folds
from treestab.options.model import Model
from treestab.tree.forest import Nodes, Predictors
from treestab.tree.grow import Growth, grow
from treestab.tree.rules import LevelOrders
from treestab.tree.sets import RowSets
from treestab.tree.training import Training


def families(models: Sequence[Model]) -> list[list[int]]:
    """The positions of the models that can share a growth, as they choose among the same cuts."""
    by_limits: dict[tuple[int, float | None], list[int]] = {}
    for position, model in enumerate(models):
        by_limits.setdefault((model.min_leaf, model.min_weight), []).append(position)
    return list(by_limits.values())


def loosest(family: Sequence[Model]) -> Model:
    """Settings whose growth holds every split that any of the family makes."""
    unpruned = replace(
        without_pruning(family[0]),
        max_depth=max(model.max_depth for model in family),
        min_split=min(model.min_split for model in family),
        min_gain=min(model.min_gain for model in family),
        min_decrease=min(model.min_decrease or 0 for model in family) or None,
    )
    # Pruning cannot be foreseen while growing, but it does rule out some nodes, which saves time.
    if any(model.max_leaves for model in family):
        # Where growth is stopped in other ways, best-first growth spends its leaves elsewhere.
        if all(model.max_leaves and without_pruning(model) == unpruned for model in family):
            return replace(unpruned, max_leaves=max(model.max_leaves or 0 for model in family))
        return unpruned
    if all(model.ccp_alpha for model in family):
        return replace(unpruned, ccp_alpha=min(model.ccp_alpha or 0 for model in family))
    return replace(unpruned, cp=min(model.cp or 0 for model in family) or None)


def without_pruning(model: Model) -> Model:
    return replace(model, max_leaves=None, ccp_alpha=None, cp=None)


def grow_family(training: Training, sets: RowSets, family: Sequence[Model]) -> Growth:
    return grow(replace(training, model=loosest(family), orders=LevelOrders()), sets)


def stand_ins(nodes: Nodes, pruned: Nodes) -> Ints:
    """For each node of a growth, the node that is left in its place after pruning.

    That is the highest node on the way to it which has become a leaf, or else the node itself.
    """
    stand_in = np.arange(len(nodes))
    for level in reversed(nodes.splits_from_the_bottom()):
        stopped = level[~pruned.is_split[stand_in[level]]]
        stand_in[nodes.left[stopped]] = stand_in[nodes.right[stopped]] = stand_in[stopped]
    return stand_in


class FoldTrees(NamedTuple):
    """The trees that one family of models grows without each of some folds."""

    value: Floats  # (nodes, components), of all the growths together
    weight: Floats  # (nodes,)
    stand_in: dict[int, Ints]  # by the model's position: (nodes,)
    held_out: Ints  # the rows of these folds
    held_out_node: Ints  # the deepest node that each of them reaches
    watched_node: Ints  # (folds, watched rows): the same, for `Folds.watched`


@dataclass(frozen=True, eq=False)
class FoldGrower:
    """All that growing a fold's trees needs, and so all that is sent to another process."""

    training: Training
    predictors: Predictors
    folds: Folds
    models: Sequence[Model]

    def run(self, chosen: Ints) -> list[FoldTrees]:
        """The trees without each of the chosen folds: an entry for each family."""
        return list(self._each_family(chosen))

    def _each_family(self, chosen: Ints) -> Iterator[FoldTrees]:
        """For these folds, grow the loosest model of each family, and prune it into the others."""
        is_held_out = self.folds.fold_of_row == chosen[:, None]
        sets = RowSets.where(~is_held_out)
        tree_of_row, held_out = np.nonzero(is_held_out)
        watched = self.folds.watched
        for positions in families(self.models):
            growth = grow_family(self.training, sets, [self.models[each] for each in positions])
            whole = growth.pruned_as(without_pruning(growth.training.model))
            watched_node = whole.descend(
                whole.roots.repeat(len(watched)), self.predictors, np.tile(watched, len(chosen))
            )
            yield FoldTrees(
                value=whole.nodes.value,
                weight=whole.nodes.weight,
                stand_in={
                    each: stand_ins(whole.nodes, growth.pruned_as(self.models[each]).nodes)
                    for each in positions
                },
                held_out=held_out,
                held_out_node=whole.descend(whole.roots[tree_of_row], self.predictors, held_out),
                watched_node=watched_node.reshape(len(chosen), len(watched)),
            )

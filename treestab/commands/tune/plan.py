"""The settings to try, each with the size of the tree that it gives on all the rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from treestab.commands.tune import walk
from treestab.commands.tune.growing import families, grow_family
from treestab.errors import InputError
from treestab.options.declare import values_of
from treestab.options.model import Model
from treestab.options.tune import MOST_CANDIDATES, SIZE_OPTIONS
from treestab.tree.grow import Growth
from treestab.tree.prune import Stopping, pruning_loss
from treestab.tree.training import Training
from treestab.tree.tree import Tree

Settings = dict[str, Any]  # the library's keywords for a `Model`


class Trial(NamedTuple):
    settings: Settings
    model: Model
    leaves: int
    depth: int


class Plan(NamedTuple):
    trials: list[Trial]
    own: int  # the position of the user's own settings
    varied: tuple[str, ...]
    walk_depth: int | None


def for_grid(
    training: Training,
    options: Mapping[str, Any],
    grid: Mapping[str, Sequence[Any]],
) -> Plan:
    """Every combination of the listed values, and the user's own settings."""
    if (size := math.prod(map(len, grid.values()))) > MOST_CANDIDATES:
        raise InputError(
            f"The lists make {size:,} combinations, and the limit is {MOST_CANDIDATES:,}. "
            "Give fewer values."
        )
    given = _for_the_model(options)
    tried = [given | dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    models = [_model(training, settings) for settings in tried]
    if training.model not in models:
        tried, models = [*tried, given], [*models, training.model]

    trials: dict[int, Trial] = {}
    for positions in families(models):
        family = [models[each] for each in positions]
        growth = grow_family(training, training.everything(), family)
        trials |= {each: _trial(growth, tried[each], models[each]) for each in positions}
    own = models.index(training.model)
    return Plan([trials[each] for each in sorted(trials)], own, tuple(grid), None)


def for_walk(training: Training, options: Mapping[str, Any], depth: int) -> Plan:
    """A single leaf, the steps of the pruning sequence down to `depth`, and the user's own tree."""
    own, given = training.model, _for_the_model(options)
    # --cp prunes classes by the rows that they get wrong, which is blind to a rare class.
    is_like_sklearn = own.like == "sklearn" or training.loss.predicts_classes
    price = "ccp_alpha" if own.ccp_alpha or (own.cp is None and is_like_sklearn) else "cp"
    unpruned = replace(own, max_depth=depth, ccp_alpha=None, cp=None)
    growth = grow_family(training, training.everything(), [unpruned, own])

    deep = given if depth == own.max_depth else given | {"max_depth": depth}
    steps = [deep | {price: each} for each in _prices(growth, unpruned, price)]
    trials = [_trial(growth, given, own)]
    if own.max_depth:
        single_leaf = given | {"max_depth": 0}
        trials.append(_trial(growth, single_leaf, _model(training, single_leaf)))
    # A step is left out if its tree is there already: as the user's own, or as rpart prunes.
    sizes = {1, trials[0].leaves} if depth == own.max_depth else {1}
    for settings in steps:
        if (trial := _trial(growth, settings, _model(training, settings))).leaves not in sizes:
            trials.append(trial)
            sizes.add(trial.leaves)
    trials.sort(key=lambda trial: trial.leaves)
    position = [trial.model for trial in trials].index(own)
    return Plan(trials, position, ("max_depth", price), depth)


def _prices(growth: Growth, unpruned: Model, name: str) -> list[float]:
    """The values of the option of that name which give the steps of the pruning sequence."""
    tree = Tree(growth.pruned_as(unpruned))
    price_of_one: Settings = {name: 1.0}
    at_one = replace(growth.training, model=replace(unpruned, **price_of_one))
    nodes = growth.nodes.take(tree.in_forest)  # with the values from before any shrinking
    stopping = Stopping.set_by(at_one, growth.nodes.take(tree.in_forest[:1]))
    loss = pruning_loss(at_one, nodes, stopping.root_value[nodes.tree])
    return walk.prices(walk.branches(tree, loss), float(stopping.leaf_price[0]))


def _for_the_model(options: Mapping[str, Any]) -> Settings:
    return {name: options[name] for name in values_of(Model()) if name in options}


def _model(training: Training, settings: Settings) -> Model:
    """What `fit` makes of these keywords. They differ from the user's own only in size."""
    asked = Model.from_options(**settings)
    return replace(training.model, **{name: getattr(asked, name) for name in SIZE_OPTIONS})


def _trial(growth: Growth, settings: Settings, model: Model) -> Trial:
    tree = Tree(growth.pruned_as(model))
    return Trial(settings, model, len(tree.leaves), int(tree.nodes.depth.max()))

"""What is kept of a fit: enough to predict with, and to judge the tree on later data."""

from dataclasses import dataclass, replace

import numpy as np

from treestab.analysis.inputs import Profile
from treestab.analysis.splits import SIDES, Value, split_at, value_of
from treestab.data.dataset import Dataset
from treestab.options.model import Model
from treestab.options.reading import Reading
from treestab.saved.rules import Condition, Rule, StandIn, encoded
from treestab.tree.forest import Forest, Nodes, Predictors
from treestab.tree.losses.base import Summary
from treestab.tree.rules import LevelOrders
from treestab.tree.tree import ROOT, Placement, Tree


@dataclass(frozen=True)
class SavedNode:
    path: str
    rule: Rule | None  # None at a leaf
    rows: int
    weight: float
    value: Value
    loss: float

    @property
    def depth(self) -> int:
        return len(self.path.removeprefix(ROOT))

    @property
    def children(self) -> tuple[str, str]:
        """The paths that its children have, if it is split."""
        stem = self.path.removeprefix(ROOT)
        return stem + "L", stem + "R"


@dataclass(frozen=True, eq=False)
class SavedTree:
    """A tree as its file holds it."""

    columns: Dataset  # with no rows: the roles, kinds and levels that a table is read against
    profiles: tuple[Profile, ...]  # one for each predictor
    reading: Reading
    model: Model
    nodes: tuple[SavedNode, ...]  # depth first, and left first
    pipeline: str | None = None  # the fingerprint of the Pipeline whose steps made its predictors
    file: str | None = None  # where it was read from

    @classmethod
    def of(cls, tree: Tree, data: Dataset, reading: Reading, model: Model) -> SavedTree:
        """From a tree and the data that it was fitted to."""

        def saved(node: int) -> SavedNode:
            return SavedNode(
                path=tree.paths[node],
                rule=_rule_at(tree, data, node),
                rows=int(tree.nodes.rows[node]),
                weight=float(tree.nodes.weight[node]),
                value=value_of(data.response, tree.nodes.value[node]),
                loss=float(tree.nodes.loss[node]),
            )

        # A level that the data lacks is still known if a rule that was kept names it.
        profiles = tuple(
            replace(Profile.of(column), levels=column.levels) for column in data.predictors
        )
        nodes = tuple(map(saved, range(len(tree))))
        return cls(data.take(np.arange(0)), profiles, reading, model, nodes)

    def structure(self, data: Dataset | None = None, orders: LevelOrders | None = None) -> Tree:
        """The tree that routes rows with the levels and classes of `data`, or else its own.

        Its categorical rules point into `orders`, if that is given.
        """
        data = self.columns if data is None else data
        saved = self.nodes

        def components(value: Value) -> list[float]:
            if isinstance(value, dict):
                return [value.get(name, 0.0) for name in data.response.levels]
            return [value]

        summary = Summary(
            rows=np.array([node.rows for node in saved]),
            weight=np.array([node.weight for node in saved]),
            value=np.array([components(node.value) for node in saved]),
            loss=np.array([node.loss for node in saved]),
        )
        depths = np.array([node.depth for node in saved])
        nodes = Nodes.leaves(summary, np.zeros_like(depths), depths)
        position = {node.path: index for index, node in enumerate(saved)}
        rules: list[Rule] = []
        for index, node in enumerate(saved):
            if node.rule:
                nodes.left[index], nodes.right[index] = (position[path] for path in node.children)
                nodes.rule[index] = len(rules)
                rules.append(node.rule)
        orders, roots = orders or LevelOrders(), np.zeros(1, dtype=np.intp)
        routed, surrogates = encoded(rules, data.predictors, orders)
        forest = Forest(nodes, roots, routed, orders, self.model.upper_takes_equal)
        tree = Tree(
            replace(forest, surrogates=surrogates) if self.model.uses_surrogates else forest
        )
        if len(data):
            _find_neighbours(tree, data)
        return tree


def _rule_at(tree: Tree, data: Dataset, node: int) -> Rule | None:
    if (split := split_at(data, tree.forest, node)) is None:
        return None
    in_fit = split.unseen
    if tree.forest.surrogates:
        in_fit = SIDES[int(tree.forest.surrogates.majority[tree.nodes.rule[node]])]
    surrogates = tuple(
        StandIn(Condition.of(each.split), each.is_reversed, each.agreement)
        for each in split.surrogates
    )
    return Rule(
        Condition.of(split), split.unseen, surrogates, None if in_fit == split.unseen else in_fit
    )


def _find_neighbours(tree: Tree, data: Dataset) -> None:
    """Note each node's values on either side of its threshold, by which it is printed briefly."""
    rules, placement = tree.forest.rules, Placement(tree, tree.leaves_of(Predictors.of(data)))
    for node, rule in zip(tree.splits, tree.nodes.rule[tree.splits], strict=True):
        rows, threshold = placement.rows_of(np.array([node])).rows, rules.threshold[rule]
        cells = data.predictors[rules.column[rule]].values[rows]
        lower, upper = cells[cells <= threshold], cells[cells >= threshold]
        if len(lower) and len(upper):
            rules.below[rule], rules.above[rule] = lower.max(), upper.min()

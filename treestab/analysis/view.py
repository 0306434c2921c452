"""A fitted tree with its margins, as users see it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treestab.analysis.effect import Effect, effect_of, effect_p
from treestab.analysis.fitted import Fitted
from treestab.analysis.margins import ALIAS
from treestab.analysis.segments import Segment, segments
from treestab.analysis.splits import Describer, Other, Split, Value, split_at, value_of
from treestab.arrays import Bools, Floats, Groups, Ints, portions, stable_order
from treestab.data.dataset import Column
from treestab.tree.cuts import Cuts
from treestab.tree.forest import Predictors
from treestab.tree.rules import NONE
from treestab.tree.tree import Tree
lazy from treestab.render import reprs

NEAR_PRUNING = 1.25  # a split is near pruning if a rule this much stricter would remove it
CELLS_AT_ONCE = 1 << 17  # rows times classes; more would not stay in the processor's cache


@dataclass(frozen=True)
class Node:
    """One node, named by its path. A leaf has none of the figures from `split` on."""

    path: str
    rows: int
    weight: float
    value: Value
    loss: float
    split: Split | None = None
    runner_up: Other | None = None
    rival: Other | None = None
    aliases: tuple[Split, ...] = ()
    strength: float | None = None  # None at a split means unbounded
    verdict: str | None = None
    near_pruning: bool = False
    gain: float | None = None  # the loss that the split saves
    effect: Effect | None = None
    effect_p: float | None = None
    unsearched: bool = False  # whether a subset of levels that was not tried could be the rival

    def __repr__(self) -> str:
        return reprs.of_node(self)


class Others:
    """Describes cuts that lost to the winners of some of a tree's splits."""

    def __init__(self, fitted: Fitted, cuts: Cuts, margin: Floats, moved: Ints) -> None:
        self._cuts, self._margin, self._moved = cuts, margin, moved
        describer = Describer.of(fitted.data, fitted.tree.forest)
        self._describer = replace(describer, rules=cuts.rules(fitted.training))

    def describe(self, cut: int, rows: int, winning_loss: float) -> Other:
        margin = float(self._margin[cut])
        split = self._describer.split(
            cut, 2 * self._cuts.rows_left[cut] > rows, winning_loss + margin
        )
        return Other.of(split, margin, int(self._moved[cut]))


class TreeView:
    """`tree["LR"]` is a node, and `tree.nodes` lists them depth first.

    Figures are worked out for all nodes at once, in arrays; a Node is only their packaging.
    Effects and segments wait until they are asked for.
    """

    stopped_at_depth_limit = False

    def __init__(self, fitted: Fitted) -> None:
        self.structure, self._fitted, self._data = fitted.tree, fitted, fitted.data
        self.stopped_at_depth_limit = fitted.stopped_at_depth_limit
        self._margins = margins = fitted.margins
        self._others = Others(
            fitted, margins.others, margins.standing.margin, margins.standing.moved
        )
        self._split_number = np.cumsum(fitted.tree.nodes.is_split) - 1
        self._near_pruning = _near_pruning(fitted)
        aliases = np.flatnonzero(margins.standing.role == ALIAS)
        others = margins.others
        self._aliases = aliases[
            stable_order(
                others.node[aliases] * len(fitted.training.orderings) + others.ordering[aliases]
            )
        ]
        self._alias_groups = Groups(np.bincount(others.node[aliases], minlength=len(margins.rival)))

    def __len__(self) -> int:
        return len(self.structure)

    def __getitem__(self, path: str) -> Node:
        return self.node(self.structure.find(path))

    def __iter__(self) -> Iterator[Node]:
        return iter(self.nodes)

    def __repr__(self) -> str:
        return reprs.of_tree(self)

    @property
    def root(self) -> Node:
        return self.node(0)

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(map(self.node, range(len(self))))

    @property
    def leaves(self) -> tuple[Node, ...]:
        """From left to right."""
        return tuple(map(self.node, self.structure.leaves.tolist()))

    def verdicts(self) -> dict[int, str]:
        """The verdict of each split node, by its position in `nodes`."""
        splits = self.structure.splits.tolist()
        return {node: self._margins.verdict(number) for number, node in enumerate(splits)}

    def effects(self) -> dict[int, Effect]:
        """The effect of each split node, by its position in `nodes`."""
        p_values = self._effect_p.tolist()
        return dict(zip(self.structure.splits.tolist(), map(effect_of, p_values), strict=True))

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        """The leaves from left to right, each with its size, relativity and interval."""
        return segments(self._fitted)

    @cached_property
    def _effect_p(self) -> Floats:
        """One entry for each split."""
        tree, nodes, training = self.structure, self.structure.nodes, self._fitted.training
        p_values = np.ones(len(tree.splits))
        for part in portions(nodes.rows[tree.splits] * nodes.value.shape[1], CELLS_AT_ONCE):
            splits = tree.splits[part]
            children = np.append(nodes.left[splits], nodes.right[splits])
            columns = tree.forest.rules.column[nodes.rule[splits]]
            sides = self._fitted.placement.rows_of(children)
            p_values[part] = effect_p(training, sides, nodes.value[splits], columns)
        return p_values

    def along(self, column: Column, values: Floats) -> Floats:
        """The predictions of a tree with this one predictor, at these values of it."""
        predictors = Predictors([replace(column, values=values)], len(values))
        return np.asarray(self.structure.nodes.value[self.structure.leaves_of(predictors), 0])

    def split(self, index: int) -> Split | None:
        return split_at(self._data, self.structure.forest, index)

    def _as_leaf(self, index: int) -> Node:
        """A node with none of the figures of a split."""
        tree = self.structure
        return Node(
            path=tree.paths[index],
            rows=int(tree.nodes.rows[index]),
            weight=float(tree.nodes.weight[index]),
            value=value_of(self._data.response, tree.nodes.value[index]),
            loss=float(tree.nodes.loss[index]),
        )

    def node(self, index: int) -> Node:
        """The node at this position in `nodes`, with its margins and its effect."""
        tree, margins, leaf = self.structure, self._margins, self._as_leaf(index)
        if (split := self.split(index)) is None:
            return leaf

        def other(cut: int) -> Other | None:
            return None if cut == NONE else self._others.describe(cut, leaf.rows, split.loss)

        number = int(self._split_number[index])
        aliases: dict[str, Split] = {}
        for cut in self._aliases[
            self._alias_groups.starts[number] : self._alias_groups.ends[number]
        ]:
            alias = self._others.describe(cut, leaf.rows, split.loss)
            aliases.setdefault(alias.column, alias)
        aliases.pop(split.column, None)
        strength, p_value = float(margins.strength[number]), float(self._effect_p[number])
        return replace(
            leaf,
            split=split,
            runner_up=other(margins.runner_up[number]),
            rival=other(margins.rival[number]),
            aliases=tuple(aliases.values()),
            strength=strength if np.isfinite(strength) else None,
            verdict=margins.verdict(number),
            near_pruning=bool(self._near_pruning[index]),
            gain=float(tree.nodes.gain[index]),
            effect=effect_of(p_value),
            effect_p=p_value,
            unsearched=bool(margins.unsearched[number]),
        )


def _near_pruning(fitted: Fitted) -> Bools:
    """By node: whether slightly stricter limits on the tree's size would remove its split."""
    tree, grown = fitted.tree, fitted.growth.nodes
    stricter = Tree(fitted.growth.pruned(NEAR_PRUNING))
    near = ~np.isin(tree.in_forest, stricter.in_forest[stricter.splits])
    if len(tree.leaves) == fitted.model.max_leaves:
        waiting = tree.in_forest[tree.leaves]
        best_waiting = np.where(grown.is_split, grown.gain, 0)[waiting].max()
        # Only a split with nothing below it can be the one to give way.
        is_last = tree.ends - np.arange(len(tree)) == 3
        near |= is_last & (tree.nodes.gain < NEAR_PRUNING * best_waiting)
    return near & tree.nodes.is_split

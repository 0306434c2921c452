"""The comparison of trees with the original, for any number of them at once."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Columnar, Floats, Groups, Ints, distinct, portions
from treestab.comparison.overlap import Cells, Overlap
from treestab.tree.forest import Forest
from treestab.tree.rules import NONE
from treestab.tree.tree import Tree

CHANGES = ("same", "relabel", "nudge", "flip")
SAME, RELABEL, NUDGE, FLIP = range(4)
COLUMN = 0  # in `Comparison.first`, where SAME would be
NEVER = np.iinfo(np.int64).max
CELLS_AT_ONCE = 1 << 20


def is_material(moved: Ints | Floats, smaller_child: Ints) -> Bools:
    """Whether so many rows changing sides is a flip: a fifth of the smaller child, or more."""
    return np.asarray(5 * moved >= smaller_child)


def distance(predictions: Floats, others: Floats) -> Floats:
    """The shift between predictions (..., components): for classes, the largest in any share."""
    gaps = np.abs(predictions - others)
    return np.asarray(gaps[..., 0] if gaps.shape[-1] == 1 else gaps.max(axis=-1))


def relative_distance(before: Floats, after: Floats) -> Floats:
    """The shift as a share of the prediction before, and infinite for a move away from 0.

    For classes it is the plain shift, which is a share already.
    """
    shift = distance(before, after)
    if before.shape[-1] > 1:
        return shift
    size, unbounded = np.abs(before[..., 0]), np.where(shift > 0, np.inf, 0.0)
    return np.asarray(np.divide(shift, size, out=unbounded, where=size > 0))


@dataclass(frozen=True, eq=False)
class Pairs(Columnar):
    """A node of the original and a node of another tree, judged on the rows that reach both."""

    original: Ints
    node: Ints
    change: Ints
    moved: Ints
    swapped: Bools  # the original's left is the other's right
    column_changed: Bools  # to another column, aliases apart
    smaller_side: Ints  # judged rows in the original's smaller child


@dataclass(frozen=True, eq=False)
class Comparison:
    """`first` is, for each tree, its shallowest pair of each kind (left first), or NONE."""

    pairs: Pairs
    first: Ints  # (4, trees): COLUMN, RELABEL, NUDGE and FLIP
    trees: Ints  # by pair: how many trees have it

    def changes_by_node(self, nodes: int) -> Ints:
        """How many trees make each of CHANGES at each of the original's nodes: (nodes, 4)."""
        cell = self.pairs.original * len(CHANGES) + self.pairs.change
        return np.bincount(cell, self.trees, nodes * len(CHANGES)).astype(int).reshape(nodes, -1)

    @property
    def first_nodes(self) -> Ints:
        """The original tree's node in each of the `first` pairs, or NONE."""
        return np.append(self.pairs.original, [NONE]).astype(np.int32)[self.first]

    @property
    def worst(self) -> Ints:
        """The pair that gives each tree its change, or NONE for one that is the same."""
        worst = self.first[RELABEL]
        for change in (NUDGE, FLIP):
            worst = np.where(self.first[change] != NONE, self.first[change], worst)
        return np.asarray(worst)


class _Walked(NamedTuple):
    """One level of the walk down the trees."""

    pairs: Pairs
    trees: Ints  # by pair: how many trees have it
    going_on: Ints  # the pairs whose children are compared
    children: Ints  # their positions in the next level: the lefts, and then the rights


def compare(original: Tree, forest: Forest, overlap: Overlap) -> Comparison:
    """Walk down from the roots. A pair of nodes that several trees share is judged once."""
    levels: list[_Walked] = []
    nodes, originals = forest.roots, np.zeros_like(forest.roots)
    trees: Ints = np.ones(len(nodes), dtype=np.intp)
    while len(nodes) or not levels:
        pairs = _judge(original, forest, overlap, originals, nodes)
        going_on = np.flatnonzero((pairs.change != FLIP) & original.nodes.is_split[originals])
        nodes, originals, swapped = nodes[going_on], originals[going_on], pairs.swapped[going_on]
        left, right = forest.nodes.left[nodes], forest.nodes.right[nodes]
        nodes = np.concatenate([np.where(swapped, right, left), np.where(swapped, left, right)])
        originals = np.concatenate([originals + 1, original.nodes.right[originals]])
        runs = Groups.of_equal(nodes, originals)  # neighbouring trees mostly share theirs
        nodes, originals = nodes[runs.starts], originals[runs.starts]
        first, which = distinct(nodes.astype(np.int64) * len(original) + originals)
        nodes, originals, children = nodes[first], originals[first], runs.spread(which)
        levels.append(_Walked(pairs, trees, going_on, children))
        trees = np.bincount(children, np.tile(trees[going_on], 2)).astype(np.intp)
    return Comparison(
        Pairs.concat([level.pairs for level in levels]),
        _first_of_each_kind(original, levels),
        np.concatenate([level.trees for level in levels]),
    )


def _first_of_each_kind(original: Tree, levels: list[_Walked]) -> Ints:
    """`Comparison.first`. From the bottom up, each pair passes on the best at or below it."""
    # A key is the original node's rank, shallowest and then leftmost first, and then the pair.
    rank = original.nodes.depth.astype(np.int64) * len(original) + np.arange(len(original))
    start, below = sum(len(level.pairs) for level in levels), np.zeros((4, 0), dtype=np.int64)
    for pairs, _, going_on, children in reversed(levels):
        start -= len(pairs)
        keys = np.full((4, len(pairs)), NEVER)
        for kind, (own, theirs) in enumerate(zip(keys, below, strict=True)):
            if len(theirs) and theirs.min() != NEVER:
                own[going_on] = np.minimum(*theirs.take(children).reshape(2, -1))
            here = np.flatnonzero(pairs.column_changed if kind == COLUMN else pairs.change == kind)
            own[here] = rank[pairs.original[here]] << 32 | start + here
        below = keys
    return np.where(below == NEVER, NONE, below & (1 << 32) - 1)


def _judge(original: Tree, forest: Forest, overlap: Overlap, olds: Ints, news: Ints) -> Pairs:
    """Compare each of the original's nodes with the forest's node beside it."""
    old_rule, new_rule = original.nodes.rule.take(olds), forest.nodes.rule.take(news)
    change = np.where((old_rule == NONE) == (new_rule == NONE), SAME, FLIP).astype(np.int8)
    moved, smaller_side = np.zeros((2, len(olds)), dtype=np.int32)
    swapped, column_changed = np.zeros((2, len(olds)), dtype=bool)

    vanished = np.flatnonzero((old_rule != NONE) & (new_rule == NONE))
    sides = overlap.divided(news[vanished], olds[vanished], original.nodes.right[olds[vanished]])
    smaller_side[vanished] = np.minimum(*sides)

    both = np.flatnonzero((old_rule != NONE) & (new_rule != NONE))
    old, new, old_rule, new_rule = olds[both], news[both], old_rule[both], new_rule[both]
    right = original.nodes.right.take(old)
    stay_left, go_left = overlap.divided(forest.nodes.left.take(new), old, right)
    go_right, stay_right = overlap.divided(forest.nodes.right.take(new), old, right)
    crossed, stayed = go_left + go_right, stay_left + stay_right
    moves = np.minimum(crossed, stayed)

    before, after = original.forest.rules, forest.rules
    other_column = before.column.take(old_rule) != after.column.take(new_rule)
    other_threshold = (before.order.take(old_rule) == NONE) & (
        before.threshold.take(old_rule) != after.threshold.take(new_rule)
    )
    smaller_child = np.minimum(original.nodes.rows.take(old + 1), original.nodes.rows.take(right))
    change[both] = np.where(
        moves > 0, NUDGE + is_material(moves, smaller_child), other_column | other_threshold
    )
    moved[both], swapped[both] = moves, stayed < crossed
    column_changed[both] = other_column & (moves > 0)
    smaller_side[both] = np.minimum(stay_left + go_right, go_left + stay_right)
    return Pairs(olds, news, change, moved, swapped, column_changed, smaller_side)


class Shifts(NamedTuple):
    """By tree, over the judged rows."""

    largest: Floats
    largest_relative: Floats
    squares: Floats  # the sum of the squared shifts


def shifts(original: Tree, forest: Forest, overlap: Overlap) -> Shifts:
    """How far each tree's predictions lie from the original's."""
    nodes = forest.nodes
    largest, relative, squares = np.zeros((3, len(nodes)))

    def add(node: Ints, cells: Cells) -> None:
        """Count the rows of these cells, each of which ends at the node beside it."""
        before, after = original.nodes.value[cells.leaf], nodes.value[node]
        after[cells.count == 0] = before[cells.count == 0]  # its one row was omitted
        shift = distance(before, after)
        np.maximum.at(largest, node, shift)
        np.maximum.at(relative, node, relative_distance(before, after))
        np.add.at(squares, node, shift**2 * cells.count)

    all_leaves = np.flatnonzero(~nodes.is_split)
    for portion in portions(overlap.cell_counts(all_leaves), CELLS_AT_ONCE):
        cells = overlap.cells(all_leaves[portion])
        add(all_leaves[portion][cells.set], cells)
    add(overlap.stayed.set, overlap.stayed)
    for level in nodes.splits_from_the_bottom():
        left, right = nodes.left.take(level), nodes.right.take(level)
        for most in (largest, relative):
            most[level] = np.maximum(
                most.take(level), np.maximum(most.take(left), most.take(right))
            )
        squares[level] += squares.take(left) + squares.take(right)
    return Shifts(largest[forest.roots], relative[forest.roots], squares[forest.roots])

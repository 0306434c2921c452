"""The pruning sequence of one tree, as settings that give each of its steps."""

import math
from typing import NamedTuple

import numpy as np

from treestab.arrays import Floats
from treestab.tree.losses.base import TIE
from treestab.tree.tree import Tree

EVERY_SIZE_UP_TO = 20  # leaves; beyond that, each step taken is a quarter larger than the last
GROWTH = 1.25
DISTINCT = 1 + 1e-6  # branches whose worths are closer than this are pruned together


class Branch(NamedTuple):
    """Splits that cost-complexity pruning removes at one stroke."""

    worth: float  # the loss that they save, for each of them
    splits: int


def branches(tree: Tree, loss: Floats) -> list[Branch]:
    """The tree's branches, from the last that pruning removes to the first.

    `loss` has each node's. A split that is worth less than a branch below it is kept for that
    branch's sake, so the two become one branch.
    """
    below: dict[int, list[Branch]] = {}  # for each node, from the least worth to the most
    for node in tree.splits[::-1].tolist():
        left, right = int(tree.nodes.left[node]), int(tree.nodes.right[node])
        lower = sorted(below.pop(left, []) + below.pop(right, []))
        saving, splits = float(loss[node] - loss[left] - loss[right]), 1
        while lower and lower[-1].worth >= saving / splits:
            branch = lower.pop()
            saving += branch.worth * branch.splits
            splits += branch.splits
        below[node] = [*lower, Branch(saving / splits, splits)]
    return [branch for branch in below.get(0, [])[::-1] if branch.worth > TIE * loss[0]]


def prices(sequence: list[Branch], unit: float) -> list[float]:
    """A round price of a leaf for each step, from the smallest tree up, in multiples of `unit`."""
    worths = [branch.worth / unit for branch in sequence]
    leaves = 1 + np.cumsum([branch.splits for branch in sequence])
    chosen, last_size = [], 1
    for step, (high, size) in enumerate(zip(worths, leaves.tolist(), strict=True)):
        is_last = step == len(worths) - 1
        low = high / 4 if is_last else worths[step + 1]
        is_wanted = is_last or size <= EVERY_SIZE_UP_TO or size >= GROWTH * last_size
        if is_wanted and high > low * DISTINCT:
            chosen.append(_round_between(low, high))
            last_size = size
    return chosen


def _round_between(low: float, high: float) -> float:
    """The geometric mean, as rpart takes it, with only the digits that keep it well inside."""
    middle = math.sqrt(low) * math.sqrt(high)
    room = (middle - low) / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(2, 18))
    return next(value for value in rounded if abs(value - middle) <= room)

"""The splits of the samples' trees, kept after the trees themselves have gone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treestab.analysis.splits import Describer, Split
from treestab.arrays import Bools, Columnar, Floats, Groups, Ints
from treestab.comparison.compare import Pairs
from treestab.data.dataset import Dataset
from treestab.tree.forest import Forest
from treestab.tree.orderings import Orderings
from treestab.tree.rules import NONE, LevelOrders, Rules
from treestab.tree.tree import ROOT

_TURNS = str.maketrans("01", "LR")


@dataclass(frozen=True, eq=False)
class Places(Columnar):
    """Where each split stands, by sample, then by depth, then from left to right."""

    sample: Ints  # from 0
    depth: Ints
    turns: Ints  # the way from the root, in bits: 0 is left, and the last turn is the lowest bit
    original: Ints  # the original's node that it is compared with, or NONE below a flip
    rows: Ints
    gain: Floats
    unseen_go_left: Bools

    def paths(self) -> Iterator[str]:
        for depth, turns in zip(self.depth.tolist(), self.turns.tolist(), strict=True):
            yield f"{turns:0{depth}b}".translate(_TURNS) if depth else ROOT


def reachable_splits(forest: Forest) -> tuple[Ints, Ints]:
    """The splits that pruning has left in the trees, in the order of `Places`, and their turns."""
    nodes, found = forest.nodes, []
    level, turns = forest.roots, np.zeros(len(forest.roots), dtype=np.int64)
    while len(level):
        level, turns = level[nodes.is_split[level]], turns[nodes.is_split[level]]
        found.append((level, turns))
        level = np.concatenate([nodes.left[level], nodes.right[level]])
        turns = np.concatenate([2 * turns, 2 * turns + 1])
    splits, turns = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort([turns, nodes.depth[splits], nodes.tree[splits]])
    return splits[order], turns[order]


class SampleSplits(NamedTuple):
    """The splits of trees that were grown together."""

    places: Places
    rules: Rules  # one for each place
    orders: LevelOrders

    @classmethod
    def of(
        cls,
        forest: Forest,
        splits: Ints,
        turns: Ints,
        pairs: Pairs,
        first_sample: int,
        orderings: Orderings,
    ) -> SampleSplits:
        """Keep these split nodes of a forest. `pairs` is its comparison with the original."""
        nodes, original = forest.nodes, np.full(len(forest.nodes), NONE, dtype=np.int32)
        original[pairs.node] = pairs.original
        places = Places(
            sample=first_sample + nodes.tree[splits],
            depth=nodes.depth[splits],
            turns=turns,
            original=original[splits],
            rows=nodes.rows[splits],
            gain=nodes.gain[splits],
            unseen_go_left=forest.unseen_go_left(splits),
        )
        return cls(places, *forest.own_copy(nodes.rule[splits], orderings))


class AllSplits:
    """The splits of every sample. `places`, `column` and `threshold` have an entry for each."""

    def __init__(
        self, data: Dataset, parts: Sequence[SampleSplits], upper_takes_equal: bool
    ) -> None:
        self.places = Places.concat([part.places for part in parts])
        self.column = np.concatenate([part.rules.column for part in parts])
        self.threshold = np.concatenate([part.rules.threshold for part in parts])
        self._parts = Groups(np.array([len(part.places) for part in parts]))
        self._describers = [
            Describer(data, part.rules, part.orders, upper_takes_equal) for part in parts
        ]

    def __len__(self) -> int:
        return len(self.places)

    def describe(self, entries: Ints) -> Iterator[Split]:
        """These splits in the data's own terms. Their losses are not kept, and read 0."""
        parts = np.searchsorted(self._parts.ends, entries, side="right")
        rules, unseen = entries - self._parts.starts[parts], self.places.unseen_go_left[entries]
        for part, rule, go_left in zip(
            parts.tolist(), rules.tolist(), unseen.tolist(), strict=True
        ):
            yield self._describers[part].split(rule, go_left, 0.0)

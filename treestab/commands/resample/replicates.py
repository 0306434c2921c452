"""Growing the trees of some samples, and reducing them to what the result needs."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from treestab.arrays import Floats, Ints
from treestab.commands.resample.bands import Routed
from treestab.commands.resample.draws import Sampler
from treestab.commands.resample.profiles import Profiles
from treestab.commands.resample.splits import SampleSplits, reachable_splits
from treestab.comparison.compare import FLIP, compare
from treestab.comparison.overlap import Cells, Overlap
from treestab.tree.forest import Forest
from treestab.tree.grow import grow
from treestab.tree.tree import Tree

ROWS_IN_A_PART = 1 << 19


class Replicates(NamedTuple):
    """What the trees of some samples have to say. It is small, as it crosses between processes."""

    survived: Ints  # (original nodes,): in how many of the trees
    agreement: float  # summed over the trees
    sizes: Ints  # (trees,): their leaves
    gains: Floats  # (trees, columns): what the splits on each column save
    splits: SampleSplits
    routed: list[Routed]  # for each of the tables


@dataclass(frozen=True, eq=False)
class Resampler:
    """All that a part of the work needs, and so all that is sent to a worker."""

    sampler: Sampler
    tree: Tree
    tables: list[Profiles]  # the data, on which trees are compared, and then `--at`
    levels_kept: int  # of each tree's splits

    def parts(self) -> list[range]:
        """The samples, in runs that are grown together. Nothing about the machine decides them."""
        batch, total = self.sampler.batch_size, self.sampler.resampling.replicates
        rows = max(len(self.sampler.unit_of_row), len(self.tables[-1].rows))
        size = batch * max(ROWS_IN_A_PART // (batch * rows), 1)
        return [range(total)[first : first + size] for first in range(0, total, size)]

    def run(self, samples: range) -> Replicates:
        """Grow the trees of one of the `parts`, and compare them with the original."""
        forest, data = grow(*self.sampler.draw(samples)).pruned(), self.tables[0]
        nodes, leaves = forest.nodes, [forest.leaves_of(table.predictors) for table in self.tables]
        overlap = Overlap.of_leaves(self.tree, forest, data.leaves, leaves[0], data.rows)
        pairs = compare(self.tree, forest, overlap).pairs

        splits, turns = reachable_splits(forest)
        gains = np.zeros((len(samples), len(data.predictors.cells)))
        columns = forest.rules.column[nodes.rule[splits]]
        np.add.at(gains, (nodes.tree[splits], columns), nodes.gain[splits])
        is_kept, orderings = nodes.depth[splits] < self.levels_kept, self.sampler.training.orderings
        kept = SampleSplits.of(
            forest, splits[is_kept], turns[is_kept], pairs, samples.start, orderings
        )
        return Replicates(
            survived=np.bincount(pairs.original[pairs.change != FLIP], minlength=len(self.tree)),
            agreement=float(self._agreement(forest, overlap).sum()),
            sizes=np.bincount(nodes.tree[splits], minlength=len(samples)) + 1,
            gains=gains,
            splits=kept,
            routed=[
                Routed.of(table, self.tree, its_leaves, nodes.value)
                for table, its_leaves in zip(self.tables, leaves, strict=True)
            ],
        )

    def _agreement(self, forest: Forest, overlap: Overlap) -> Floats:
        """The adjusted Rand index of each tree's leaves against the original's."""

        def pairs(counts: Ints | Floats | int) -> Floats:
            return np.asarray(counts * (counts - 1.0) / 2)

        data, nodes, trees = self.tables[0], forest.nodes, len(forest.roots)
        leaves = np.flatnonzero(~nodes.is_split)
        cells = overlap.cells(leaves)
        # Under surrogates, the rows that stay at a split count as one more leaf.
        cells = Cells.concat([replace(cells, set=leaves[cells.set]), overlap.stayed])
        together = np.bincount(nodes.tree[cells.set], pairs(cells.count), trees)
        new = np.bincount(nodes.tree, pairs(np.bincount(cells.set, cells.count, len(nodes))), trees)
        old = pairs(np.bincount(data.leaves, data.rows)).sum()
        by_chance = old * new / max(float(pairs(self.tree.nodes.rows[0])), 1)
        room = (old + new) / 2 - by_chance
        return np.asarray(np.divide(together - by_chance, room, out=np.ones(trees), where=room > 0))

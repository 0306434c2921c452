"""One split in question, and the refits that test it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.margins import Challenge
from treestab.analysis.splits import Split, split_at
from treestab.arrays import Bools, Floats, Ints
from treestab.commands.perturb import with_responses
from treestab.comparison.compare import FLIP, NUDGE, Pairs, compare, is_material
from treestab.tree.forest import Forest
from treestab.tree.grow import grow
from treestab.tree.rules import LEFT
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier, Training


class Trial(NamedTuple):
    tips: bool
    split: Split | None


class Probe:
    """`fitted` has the split at its root. `to` is the change that counts."""

    def __init__(self, fitted: Fitted, node: int, to: str) -> None:
        model, self.to = fitted.model, to
        self.positions = np.sort(fitted.placement.rows_of(np.array([node])).rows)
        if node:
            # The node's rows are a data set of their own, and only the choice of split is asked.
            model = replace(model, min_gain=0, max_leaves=None, ccp_alpha=None, cp=None)
        data = fitted.data.take(self.positions)
        self.whole_tree = replace(fitted.training.take(self.positions), model=model)
        # A first split that survives with nothing below it survives in the whole tree too.
        self.fitted = Fitted(data, replace(self.whole_tree, model=replace(model, max_depth=1)))
        if len(self.fitted.tree) == 1:
            self.fitted = Fitted(data, self.whole_tree)
        training, tree = self.fitted.training, self.fitted.tree
        leaves = self.fitted.placement.leaves
        self.goes_left = (leaves > 0) & (leaves < tree.nodes.right[0])
        frontier = Frontier(training, training.everything())
        self.challenge = Challenge(frontier, self.goes_left, tree.nodes.gain[:1])
        rule, orderings = tree.forest.rules.take(tree.nodes.rule[:1]), training.orderings
        self.ordering = int(np.argmax(orderings.column == rule.column)) + int(
            rule.missing[0] == LEFT
        )

    def __len__(self) -> int:
        return len(self.positions)

    def is_target(self, moved: Floats, ordering: int) -> Bools:
        """Which cuts of an ordering would count if they won."""
        column = self.fitted.training.orderings.column
        if self.to == "flip":
            return is_material(moved, self.challenge.smaller_child)
        return (moved > 0) & (self.to == "nudge" or column[ordering] != column[self.ordering])

    def counts(self, roots: Pairs) -> Bools:
        """Which changes at the root count. A split that vanishes always does."""
        if self.to == "column":
            return np.asarray(roots.column_changed | (roots.change == FLIP) & (roots.moved == 0))
        return roots.change >= (FLIP if self.to == "flip" else NUDGE)

    def _grow(self, training: Training, sets: RowSets) -> Forest:
        """Only the first split, unless pruning makes what is below it matter."""
        forest = grow(training, sets).pruned()
        model = self.whole_tree.model
        if (
            model.prunes
            and training.model != model
            and not forest.nodes.is_split[forest.roots].all()
        ):
            return grow(replace(training, model=model), sets).pruned()
        return forest

    def revise(self, row: int, value: float) -> Trial:
        fitted = self.fitted
        training = fitted.training.with_responses_of(with_responses(fitted.data, {row: value}))
        forest = self._grow(training, training.everything())
        pairs = compare(fitted.tree, forest, fitted.judge_on_all_rows(forest)[1]).pairs
        return Trial(bool(self.counts(pairs)[0]), split_at(fitted.data, forest, 0))

    def refit(self, sets: RowSets) -> tuple[Bools, Forest]:
        forest = self._grow(self.fitted.training, sets)
        pairs = compare(self.fitted.tree, forest, self.fitted.judge_on_own_rows(forest, sets)).pairs
        return self.counts(pairs)[: len(sets)], forest

    def omit(self, omitted: Ints) -> Bools:
        """Whether the split tips without each of several sets of rows: (sets, rows in each)."""
        return self.refit(self._without(omitted))[0]

    def split_without(self, omitted: Ints) -> Split | None:
        return split_at(self.fitted.data, self.refit(self._without(omitted[None]))[1], 0)

    def _without(self, omitted: Ints) -> RowSets:
        is_kept = np.ones((len(omitted), len(self)), dtype=bool)
        np.put_along_axis(is_kept, omitted, False, axis=1)
        return RowSets.where(is_kept)

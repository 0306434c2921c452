"""Two trees side by side: their structure, and apart from it their predictions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.result import ROUNDING, Finding, Result
from treestab.analysis.view import TreeView
from treestab.arrays import Bools, Floats, Ints
from treestab.comparison.compare import CHANGES, SAME, compare, distance, relative_distance
from treestab.comparison.overlap import Cells, Overlap
from treestab.data.dataset import Records
from treestab.options.gates import MAX_SHIFT, Gates
from treestab.tree.forest import Predictors
from treestab.tree.training import Frontier
from treestab.tree.tree import Placement, Tree


@dataclass(frozen=True)
class Step:
    """A node of each tree, by position in its `nodes`, and how the two differ."""

    before: int
    after: int
    path: str  # in the tree before
    change: str
    moved: int
    swapped: bool
    column_changed: bool
    broke_tie: bool
    for_want_of_rows: bool


@dataclass(frozen=True)
class Shift:
    max: float
    rms: float

    @classmethod
    def between(cls, before: Floats, after: Floats) -> Shift:
        shifts = distance(before, after)
        if not len(shifts):
            return cls(0.0, 0.0)
        return cls(float(shifts.max()), float(np.sqrt(np.mean(shifts**2))))


@dataclass(frozen=True, eq=False)
class Predictions:
    """Some rows sent down both trees. Values have the shape (rows, components)."""

    records: Records
    positions: Ints  # of the rows in `records`
    leaves_before: Ints
    leaves_after: Ints
    before: Floats
    after: Floats
    partition_kept: Floats  # the old leaves, refitted to the new data

    @property
    def shifts(self) -> Floats:
        return distance(self.before, self.after)

    @property
    def relative_shifts(self) -> Floats:
        """Each shift as a share of the prediction before. Rounding is no move away from 0."""
        is_real = self.shifts > ROUNDING * np.abs(self.before).max(initial=0)
        return np.where(is_real, relative_distance(self.before, self.after), 0.0)

    @property
    def shift(self) -> Shift:
        return Shift.between(self.before, self.after)

    @property
    def leaf_value_shift(self) -> Shift:
        return Shift.between(self.before, self.partition_kept)

    @property
    def structure_shift(self) -> Shift:
        return Shift.between(self.partition_kept, self.after)


@dataclass(frozen=True)
class Shifted(Finding):
    """A breach of `--max-shift` by rows of another table than the result's `data`."""

    records: Records = field(kw_only=True, compare=False, repr=False)
    beyond: tuple[int, ...] = field(default=(), compare=False)  # positions in `records`


@dataclass(frozen=True, eq=False)
class TreeDiff(Result):
    """What `perturb`, `diff` and `update` share. Each builds its own result with `between`."""

    before: TreeView
    after: TreeView
    steps: tuple[Step, ...]  # shallowest first, then left first
    judged: Predictions
    new_rows: Predictions | None  # of the later table: added, or with other predictors
    at: Predictions | None

    @classmethod
    def between(
        cls,
        before: Fitted,
        after: Fitted,
        judged: Ints,
        *,
        new_rows: Ints | None = None,
        at: Records | None = None,
        recoded: Records | None = None,
        **own: Any,
    ) -> Self:
        """Compare two fits whose columns have the same levels.

        `judged` are positions in `before.data`, and `new_rows` in `after.data`. `recoded` is
        `before.data` as the later tree is to see it. `own` gives the fields that a subclass adds.
        """
        both = BothTrees(before.tree, after.tree, after)
        rows = both.predict(before.data, judged, recoded)
        has_new_rows = new_rows is not None and len(new_rows) > 0
        return cls(
            before=TreeView(before),
            after=TreeView(after),
            steps=both.steps(rows, before),
            judged=rows,
            new_rows=both.predict(after.data, new_rows) if has_new_rows else None,
            at=None if at is None else both.predict(at),
            data=before.data,
            model=before.model,
            **own,
        )

    @property
    def worst(self) -> Step | None:
        """The shallowest step with the worst change, or None if the trees are the same."""
        step = max(self.steps, key=lambda step: CHANGES.index(step.change))
        return None if step.change == CHANGES[SAME] else step

    @property
    def parting(self) -> Step | None:
        """The change that the headline leads with: the root's if it moves rows, else the worst."""
        root = self.steps[0]
        return root if root.moved else self.worst

    @property
    def change(self) -> str:
        return self.worst.change if self.worst else CHANGES[SAME]

    @property
    def node(self) -> str | None:
        return self.worst.path if self.worst else None

    @property
    def max_shift(self) -> float:
        """Over the judged rows and the new ones."""
        return max(rows.shift.max for rows in (self.judged, self.new_rows) if rows)

    @property
    def flows(self) -> Cells:
        """The judged rows that go from each leaf before (`leaf`) to each leaf after (`set`)."""
        old, new = self.judged.leaves_before, self.judged.leaves_after
        return Cells(new, old, np.ones_like(old)).merged(len(self.before))

    @property
    def regrouped(self) -> Bools:
        """For each judged row, whether its leaf holds other rows than it did."""
        old, new, flows = self.judged.leaves_before, self.judged.leaves_after, self.flows
        empties_old_leaf = flows.count == np.bincount(old)[flows.leaf]
        fills_new_leaf = flows.count == np.bincount(new)[flows.set]
        return ~np.isin(old, flows.leaf[empties_old_leaf & fills_new_leaf])

    def changed_sides_at(self, step: Step) -> Ints:
        """The positions of the rows that a step's two splits put on different sides."""
        rows = self.judged
        reaches_both = np.full(len(rows.positions), step.moved > 0)
        differs = np.full(len(rows.positions), step.swapped)
        for tree, node, leaves in (
            (self.before.structure, step.before, rows.leaves_before),
            (self.after.structure, step.after, rows.leaves_after),
        ):
            reaches_both &= (node < leaves) & (leaves < tree.ends[node])
            differs ^= leaves < tree.nodes.right[node]
        return np.asarray(rows.positions[reaches_both & differs])

    @property
    def second_table(self) -> Records | None:
        return self.at.records if self.at else None

    @property
    def judged_tree(self) -> TreeView:
        return self.after

    def findings(self, rule: str, gates: Gates) -> Iterator[Finding]:
        if rule == MAX_SHIFT:
            yield from self._shift_findings(gates)
            return
        for step in self.steps:
            breaches = step.column_changed if rule == "column" else step.change == rule
            if breaches and self.before.structure.nodes.depth[step.before] < gates.levels:
                yield Finding(
                    rule, step.path, positions=tuple(self.changed_sides_at(step).tolist())
                )

    def _shift_findings(self, gates: Gates) -> Iterator[Finding]:
        """One for each table with a row over the limit."""
        largest_judged = 0.0
        for rows in filter(None, (self.judged, self.new_rows, self.at)):
            shifts = rows.relative_shifts if gates.shift_is_relative else rows.shifts
            if not len(beyond := self.beyond_max_shift(shifts, gates)):
                continue
            size, positions = float(shifts.max()), tuple(rows.positions[beyond].tolist())
            if rows is self.judged:
                largest_judged = size
                yield Finding(MAX_SHIFT, size=size, positions=positions)
            # New rows that move as the judged ones do would only repeat that finding.
            elif rows is self.at or size > largest_judged:
                yield Shifted(MAX_SHIFT, size=size, records=rows.records, beyond=positions)


class BothTrees:
    """An earlier tree, which may have come from a file, and a later one."""

    def __init__(self, before: Tree, after: Tree, later: Fitted) -> None:
        """`later` holds the rows to which the earlier tree's leaves are refitted."""
        self._before, self._after = before, after
        self._refitted = _refitted_leaves(before, later)

    def predict(
        self, records: Records, positions: Ints | None = None, recoded: Records | None = None
    ) -> Predictions:
        """Send these rows, or else all, down both trees. The later one takes them `recoded`."""
        positions = np.arange(len(records)) if positions is None else positions
        predictors = Predictors.of(records)
        old = self._before.leaves_of(predictors)[positions]
        new = self._after.leaves_of(Predictors.of(recoded) if recoded else predictors)[positions]
        values = self._before.nodes.value[old], self._after.nodes.value[new]
        return Predictions(records, positions, old, new, *values, self._refitted[old])

    def steps(self, judged: Predictions, earlier_fit: Fitted | None = None) -> tuple[Step, ...]:
        """Only with the earlier tree's fit can a step be put down to a tie or a want of rows."""
        tree, forest = self._before, self._after.forest
        overlap = Overlap.of_leaves(tree, forest, judged.leaves_before, judged.leaves_after)
        pairs = compare(tree, forest, overlap).pairs
        broke_tie = for_want_of_rows = np.zeros(len(pairs), dtype=bool)
        if earlier_fit:
            broke_tie = earlier_fit.only_broke_a_tie(forest, pairs)
            for_want_of_rows = earlier_fit.vanished_for_want_of_rows(forest, pairs)
        return tuple(
            Step(
                before=int(pairs.original[pair]),
                after=int(pairs.node[pair]),
                path=tree.paths[pairs.original[pair]],
                change=CHANGES[pairs.change[pair]],
                moved=int(pairs.moved[pair]),
                swapped=bool(pairs.swapped[pair]),
                column_changed=bool(pairs.column_changed[pair]),
                broke_tie=bool(broke_tie[pair]),
                for_want_of_rows=bool(for_want_of_rows[pair]),
            )
            for pair in np.lexsort([pairs.original, tree.nodes.depth[pairs.original]])
        )


def _refitted_leaves(before: Tree, after: Fitted) -> Floats:
    """The value of each old leaf on the new data. One with no rows left keeps its value."""
    placement = Placement(before, before.leaves_of(after.predictors))
    values = before.nodes.value.copy()
    # Where there are surrogates, a new row may also end at a split.
    ends = before.leaves if before.forest.surrogates is None else np.arange(len(before))
    leaves = ends[placement.counts[ends] > 0]
    summary = Frontier(after.training, placement.rows_of(leaves)).summary
    values[leaves] = after.training.loss.reported_value(summary, after.growth.stopping.root_value)
    return values

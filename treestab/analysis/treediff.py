"""Two trees side by side: their structure, and apart from it their predictions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.result import Finding, Result
from treestab.analysis.view import TreeView
from treestab.arrays import Bools, Floats, Ints
from treestab.comparison.compare import CHANGES, NUDGE, SAME, compare, distance
from treestab.comparison.overlap import Cells, Overlap
from treestab.data.dataset import Records
from treestab.options.gates import MAX_SHIFT, Gates
from treestab.tree.forest import Predictors
from treestab.tree.rules import NONE
from treestab.tree.training import Frontier
from treestab.tree.tree import Placement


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
    def between(cls, before: Floats, after: Floats) -> "Shift":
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
    def shift(self) -> Shift:
        return Shift.between(self.before, self.after)

    @property
    def leaf_value_shift(self) -> Shift:
        return Shift.between(self.before, self.partition_kept)

    @property
    def structure_shift(self) -> Shift:
        return Shift.between(self.partition_kept, self.after)


@dataclass(frozen=True, eq=False)
class TreeDiff(Result):
    before: TreeView
    after: TreeView
    steps: tuple[Step, ...]  # shallowest first, then left first
    worst: Step | None
    parting: Step | None  # the first at which rows change sides; failing that, the first relabel
    judged: Predictions
    regrouped: Bools  # the judged rows whose leaf-mates changed
    flows: Cells  # judged rows from each leaf before (`leaf`) to each leaf after (`set`)
    at: Predictions | None

    @property
    def change(self) -> str:
        return self.worst.change if self.worst else CHANGES[SAME]

    @property
    def node(self) -> str | None:
        return self.worst.path if self.worst else None

    @property
    def max_shift(self) -> float:
        return self.judged.shift.max

    def changed_sides_at(self, step: Step) -> Ints:
        """The positions of the rows that a step's two splits put on different sides."""
        rows = self.judged
        reaches_both = np.full(len(rows.positions), step.moved > 0)
        differs = np.full(len(rows.positions), step.swapped)
        for tree, node, leaves in (
            (self.before.structure, step.before, rows.leaves_before),
            (self.after.structure, step.after, rows.leaves_after),
        ):
            reaches_both &= (node <= leaves) & (leaves < tree.ends[node])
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
            for rows in filter(None, (self.judged, self.at)):
                if len(beyond := self.beyond_max_shift(rows.shifts, gates)):
                    positions = rows.positions[beyond].tolist() if rows is self.judged else []
                    yield Finding(rule, size=rows.shift.max, positions=tuple(positions))
            return
        for step in self.steps:
            breaches = step.column_changed if rule == "column" else step.change == rule
            if breaches and self.before.structure.nodes.depth[step.before] < gates.levels:
                yield Finding(
                    rule, step.path, positions=tuple(self.changed_sides_at(step).tolist())
                )


def diff_trees(before: Fitted, after: Fitted, judged: Ints, at: Records | None = None) -> TreeDiff:
    """`judged` are positions in `before.data`."""
    kept = _refitted_leaves(before, after)

    def predictions(records: Records, predictors: Predictors, positions: Ints) -> Predictions:
        old, new = (fitted.tree.leaves_of(predictors)[positions] for fitted in (before, after))
        values = before.tree.nodes.value[old], after.tree.nodes.value[new], kept[old]
        return Predictions(records, positions, old, new, *values)

    rows = predictions(before.data, before.predictors, judged)
    old, new, forest = rows.leaves_before, rows.leaves_after, after.tree.forest
    comparison = compare(before.tree, forest, Overlap.of_leaves(before.tree, forest, old, new))
    pairs = comparison.pairs
    flags = before.only_broke_a_tie(forest, pairs), before.vanished_for_want_of_rows(forest, pairs)
    fields = (
        pairs.original,
        pairs.node,
        pairs.change,
        pairs.moved,
        pairs.swapped,
        pairs.column_changed,
    )
    steps = [
        Step(one, other, before.tree.paths[one], CHANGES[change], *rest)
        for one, other, change, *rest in zip(*(f.tolist() for f in (*fields, *flags)), strict=True)
    ]
    order = np.lexsort([pairs.original, before.tree.nodes.depth[pairs.original]])
    worst = None if comparison.worst[0] == NONE else steps[comparison.worst[0]]
    parting = next((steps[pair] for pair in order if pairs.change[pair] >= NUDGE), worst)

    flows = Cells(new, old, np.ones_like(old)).merged(len(before.tree))
    is_whole = (flows.count == np.bincount(old)[flows.leaf]) & (
        flows.count == np.bincount(new)[flows.set]
    )
    return TreeDiff(
        before=TreeView(before),
        after=TreeView(after),
        steps=tuple(steps[pair] for pair in order),
        worst=worst,
        parting=parting,
        judged=rows,
        regrouped=~np.isin(old, flows.leaf[is_whole]),
        flows=flows,
        at=None if at is None else predictions(at, Predictors.of(at), np.arange(len(at))),
        data=before.data,
        model=before.model,
    )


def _refitted_leaves(before: Fitted, after: Fitted) -> Floats:
    """The value of each old leaf on the new data. One with no rows left keeps its value."""
    placement, values = (
        Placement(before.tree, before.tree.leaves_of(after.predictors)),
        before.tree.nodes.value.copy(),
    )
    leaves = before.tree.leaves[placement.counts[before.tree.leaves] > 0]
    summary = Frontier(after.training, placement.rows_of(leaves)).summary
    values[leaves] = after.training.loss.reported_value(summary, after.growth.bars.root_value)
    return values

"""`loo`: which single rows, or groups of rows, the tree depends on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.result import ROUNDING, Finding, Result
from treestab.analysis.splits import Describer, Split
from treestab.analysis.treediff import Shifted
from treestab.analysis.view import TreeView
from treestab.arrays import Bools, Floats, Ints, distinct
from treestab.commands.loo.at import NewRows, Tracker
from treestab.commands.loo.engine import omit_each_row
from treestab.commands.loo.groups import omit_each_group
from treestab.commands.loo.outcomes import Outcomes
from treestab.commands.loo.verify import verify
from treestab.comparison.compare import CHANGES, COLUMN, FLIP, NUDGE, SAME
from treestab.data.dataset import Records
from treestab.errors import InputError
from treestab.options.gates import MAX_SHIFT, Gates
from treestab.tree.forest import Forest
from treestab.tree.rules import NONE

FIRST_SPLIT, CHANGED_SPLIT = 0, 1


@dataclass(frozen=True, eq=False)
class LooResult(Result):
    """An *omission* is one row, or with `--group` one group. `outcomes` has an entry for each."""

    command = "loo"

    tree: TreeView
    outcomes: Outcomes
    changes_by_node: Ints  # (nodes, CHANGES): how many omissions make each change there
    omission_of_row: Ints
    groups: tuple[str, ...] | None  # the name of each omission
    held_out: Floats  # (rows, components)
    leaves: Ints  # of each row
    ranked: Ints  # every omission, the most influential first
    top: int
    training_error: float  # the mean loss per unit of weight
    loo_error: float
    single_leaf_error: float  # the `loo_error` of a tree with no split
    at: NewRows | None
    verified: int  # omissions that were checked against a plain refit
    describer: Describer

    @property
    def counts(self) -> dict[str, int]:
        """How many omissions have each change as their worst."""
        counts = np.bincount(self.outcomes.change, minlength=len(CHANGES))
        return dict(zip(CHANGES, counts.tolist(), strict=True))

    @property
    def counts_by_node(self) -> dict[str, dict[str, int]]:
        """How many omissions make each change at each node that has any, shallowest first."""
        tree, counts = self.tree.structure, self.changes_by_node
        nodes = np.flatnonzero(counts[:, 1:].any(axis=1))
        return {
            tree.paths[node]: dict(zip(CHANGES[1:], counts[node, 1:].tolist(), strict=True))
            for node in nodes[np.argsort(tree.nodes.depth[nodes], kind="stable")]
        }

    @property
    def influential(self) -> Ints:
        """The `top` omissions, worst first."""
        return self.ranked[: self.top]

    @cached_property
    def alike(self) -> tuple[Ints, ...]:
        """The `top` outcomes, each with all the omissions that have it. Both come worst first."""
        found: list[Ints] = []
        remaining, condition = self.ranked, cache(self._condition)
        while len(remaining) and len(found) < self.top:
            is_alike = self._have_outcome_of(int(remaining[0]), remaining, condition)
            found.append(remaining[is_alike])
            remaining = remaining[~is_alike]
        return tuple(found)

    def _have_outcome_of(
        self, omission: int, others: Ints, condition: Callable[[int], object]
    ) -> Bools:
        """The same split takes over at the same node; or none does, and the shifts are equal."""
        outcomes = self.outcomes
        is_alike = np.ones(len(others), dtype=bool)
        for field in (outcomes.change, outcomes.node, outcomes.for_want_of_rows):
            is_alike &= field[others] == field[omission]
        if outcomes.change[omission] == SAME:
            for shift in (outcomes.max_shift, outcomes.rms_shift):
                is_alike &= np.isclose(shift[others], shift[omission], rtol=1e-6, atol=0)
            return is_alike

        examples, which = self.distinct_splits(others[is_alike], CHANGED_SPLIT)
        matches = [condition(each) == condition(omission) for each in examples.tolist()]
        is_alike[is_alike] = np.array(matches)[which]
        return is_alike

    def _condition(self, omission: int) -> object:
        """What the split that takes over asks of a row. Thousands of levels are kept as a hash."""
        if (split := self.split_without(omission, CHANGED_SPLIT)) is None:
            return None
        missing = split.missing if split.saw_missing else None
        return split.column, split.threshold, hash(split.levels), missing

    @property
    def second_table(self) -> Records | None:
        return self.at.records if self.at else None

    def positions_of(self, omission: int) -> Ints:
        """The rows that an omission leaves out, by position in the data."""
        if self.groups is None:
            return np.array([omission])
        return np.flatnonzero(self.omission_of_row == omission)

    def distinct_splits(self, omissions: Ints, which: int = FIRST_SPLIT) -> tuple[Ints, Ints]:
        """An example of each distinct rule among some omissions, and which example each is like."""
        rule = self.outcomes.rule[omissions, which].astype(np.int64)
        first, like = distinct(2 * (rule + 1) + self.outcomes.unseen_go_left[omissions, which])
        return omissions[first], like

    def split_without(self, omission: int, which: int = FIRST_SPLIT) -> Split | None:
        """The new tree's first split, or its split at the node of the worst change."""
        outcomes, at = self.outcomes, (omission, which)
        if outcomes.rule[at] == NONE:
            return None
        return self.describer.split(
            outcomes.rule[at], outcomes.unseen_go_left[at], outcomes.split_loss[at]
        )

    def findings(self, rule: str, gates: Gates) -> Iterator[Finding]:
        outcomes, tree = self.outcomes, self.tree.structure

        if rule == MAX_SHIFT:
            yield from self._shift_findings(gates)
            return
        node = outcomes.first[:, {"flip": FLIP, "nudge": NUDGE, "column": COLUMN}[rule]]
        depth = np.append(tree.nodes.depth, [gates.levels])[node]  # no node counts as too deep
        found = np.flatnonzero(depth < gates.levels)
        for omission in found[np.lexsort([-outcomes.rms_shift[found], depth[found]])].tolist():
            group, positions = self._behind(omission)
            yield Finding(rule, tree.paths[node[omission]], group, positions=positions)

    def _shift_findings(self, gates: Gates) -> Iterator[Finding]:
        """One for each omission, with its largest shift among the judged and the new rows."""
        outcomes, is_relative = self.outcomes, gates.shift_is_relative
        judged = outcomes.max_shift
        if is_relative:
            # Rounding is no move away from 0.
            is_real = judged > ROUNDING * np.abs(self.tree.structure.nodes.value).max()
            judged = np.where(is_real, outcomes.max_relative_shift, 0)
        shifts = judged
        if self.at:
            shifts = np.maximum(judged, self.at.shifts_by_omission[int(is_relative)])
        for omission in self.beyond_max_shift(shifts, gates).tolist():
            (group, positions), size = self._behind(omission), float(shifts[omission])
            if self.at and size > judged[omission] * (1 + 1e-9):
                yield Shifted(MAX_SHIFT, None, group, size, positions, records=self.at.records)
            else:
                yield Finding(MAX_SHIFT, None, group, size, positions)

    def _behind(self, omission: int) -> tuple[str, tuple[int, ...]]:
        """An omission's group, if it is one, and its rows."""
        group = self.groups[omission] if self.groups else ""
        return group, tuple(self.positions_of(omission).tolist())


def loo(fitted: Fitted, top: int, to_verify: int, at: Records | None = None) -> LooResult:
    """Omit each row, or each group if the data has groups. `at` are new rows to follow."""
    data, view = fitted.data, TreeView(fitted)
    if len(data) < 2:
        raise InputError("Leaving a row out needs at least two usable rows, and there is one.")
    omissions = len(np.unique(data.groups.values)) if data.groups else len(data)
    tracker = None if at is None else Tracker(fitted, at, omissions)
    root_values = np.empty((omissions, fitted.tree.nodes.value.shape[1]))

    def watch(forest: Forest, omitted: Ints) -> None:
        """Take what is needed from some finished trees, which are not kept."""
        root_values[omitted] = forest.nodes.value[forest.roots]
        if tracker:
            tracker.watch(forest, omitted)

    groups = None
    if data.groups:
        judged, omission_of_row, groups, held_out = omit_each_group(fitted, data.groups, watch)
    else:
        judged = omit_each_row(fitted, watch, tracker.predictors if tracker else None)
        omission_of_row, held_out = np.arange(len(data)), judged.outcomes.held_out

    outcomes, describer = judged.outcomes, Describer.of(data, fitted.tree.forest)
    describer = replace(describer, rules=judged.rules, orders=judged.orders)
    ranked = _by_influence(fitted, outcomes)
    verified = 0 if data.groups else verify(fitted, outcomes, describer, ranked[:to_verify])
    cases, loss = fitted.training.cases, fitted.training.loss
    training_error, loo_error, single_leaf_error = (
        float(np.average(loss.row_loss(cases.target, predictions.T), weights=cases.weight))
        for predictions in (fitted.predictions, held_out, root_values[omission_of_row])
    )
    return LooResult(
        tree=view,
        outcomes=outcomes,
        changes_by_node=judged.changes_by_node,
        omission_of_row=omission_of_row,
        groups=groups,
        held_out=held_out,
        leaves=fitted.placement.leaves,
        ranked=ranked,
        top=top,
        training_error=training_error,
        loo_error=loo_error,
        single_leaf_error=single_leaf_error,
        at=tracker.found if tracker else None,
        verified=verified,
        describer=describer,
        data=data,
        model=fitted.model,
    )


def _by_influence(fitted: Fitted, outcomes: Outcomes) -> Ints:
    """Flips, then nudges, from the top of the tree down; then relabels; then the rest.

    At each depth, splits that vanish for want of rows come last. Shifts decide all else.
    """
    depth = fitted.tree.nodes.depth[outcomes.node] * (outcomes.change >= NUDGE)
    # Single precision keeps rounding from ordering rows whose shifts are equal.
    shift = (outcomes.rms_shift / (outcomes.rms_shift.max() or 1)).astype(np.float32)
    return np.lexsort([-shift, outcomes.for_want_of_rows, depth, -outcomes.change.astype(np.int8)])

"""`loo`: which single rows, or groups of rows, the tree depends on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.result import Finding, Result
from treestab.analysis.splits import Describer, Split
from treestab.analysis.view import TreeView
from treestab.arrays import Floats, Ints, distinct
from treestab.commands.loo.engine import omit_each_row
from treestab.commands.loo.groups import omit_each_group
from treestab.commands.loo.outcomes import Outcomes
from treestab.commands.loo.verify import verify
from treestab.comparison.compare import CHANGES, COLUMN, FLIP, NUDGE
from treestab.errors import InputError
from treestab.options.gates import MAX_SHIFT, Gates
from treestab.tree.rules import NONE

FIRST_SPLIT, CHANGED_SPLIT = 0, 1


@dataclass(frozen=True, eq=False)
class LooResult(Result):
    """An *omission* is one row, or with `--group` one group. `outcomes` has an entry for each."""

    command = "loo"

    tree: TreeView
    outcomes: Outcomes
    omission_of_row: Ints
    groups: tuple[str, ...] | None  # the name of each omission
    held_out: Floats  # (rows, components)
    influential: Ints  # the `top` omissions, worst first
    training_error: float  # the mean loss per unit of weight
    loo_error: float
    verified: int  # omissions that were checked against a plain refit
    describer: Describer

    @property
    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.outcomes.change, minlength=len(CHANGES))
        return dict(zip(CHANGES, counts.tolist(), strict=True))

    def counts_by_node(self) -> dict[str, dict[str, int]]:
        """Omissions by the node of their worst change, shallowest first."""
        tree, changed = self.tree.structure, self.outcomes.take(self.outcomes.node != NONE)
        counts = np.zeros((len(tree), len(CHANGES)), dtype=int)
        np.add.at(counts, (changed.node, changed.change), 1)
        nodes = np.flatnonzero(counts.any(axis=1))
        return {
            tree.paths[node]: dict(zip(CHANGES[1:], counts[node, 1:].tolist(), strict=True))
            for node in nodes[np.argsort(tree.nodes.depth[nodes], kind="stable")]
        }

    def positions_of(self, omission: int) -> Ints:
        if self.groups is None:
            return np.array([omission])
        return np.flatnonzero(self.omission_of_row == omission)

    def distinct_first_splits(self) -> tuple[Ints, Ints]:
        """One omission for each distinct first split, losses apart, and which each omission has."""
        rule, outcomes = self.outcomes.rule[:, FIRST_SPLIT].astype(np.int64), self.outcomes
        return distinct(2 * (rule + 1) + outcomes.unseen_go_left[:, FIRST_SPLIT])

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

        def finding(omission: int, node: str | None, size: float | None) -> Finding:
            group = self.groups[omission] if self.groups else ""
            return Finding(rule, node, group, size, tuple(self.positions_of(omission).tolist()))

        if rule == MAX_SHIFT:
            for omission in self.beyond_max_shift(outcomes.max_shift, gates).tolist():
                yield finding(omission, None, float(outcomes.max_shift[omission]))
            return
        node = outcomes.first[:, {"flip": FLIP, "nudge": NUDGE, "column": COLUMN}[rule]]
        depth = np.append(tree.nodes.depth, gates.levels)[node]  # no node counts as too deep
        found = np.flatnonzero(depth < gates.levels)
        for omission in found[np.lexsort([-outcomes.rms_shift[found], depth[found]])].tolist():
            yield finding(omission, tree.paths[node[omission]], None)


def loo(fitted: Fitted, top: int, to_verify: int) -> LooResult:
    data, view = fitted.data, TreeView(fitted)
    if len(data) < 2:
        raise InputError("Leaving a row out needs at least two usable rows, and there is one.")
    groups = None
    if data.groups:
        outcomes, rules, omission_of_row, groups, held_out = omit_each_group(fitted, data.groups)
    else:
        outcomes, rules = omit_each_row(fitted)
        omission_of_row, held_out = np.arange(len(data)), outcomes.held_out

    describer = replace(Describer.of(data, fitted.tree.forest), rules=rules)
    ranked = _by_influence(fitted, outcomes, max(top, to_verify))
    verified = 0 if data.groups else verify(fitted, outcomes, describer, ranked[:to_verify])
    cases, loss = fitted.training.cases, fitted.training.loss
    training_error, loo_error = (
        float(np.average(loss.row_loss(cases.target, predictions.T), weights=cases.weight))
        for predictions in (fitted.predictions, held_out)
    )
    return LooResult(
        tree=view,
        outcomes=outcomes,
        omission_of_row=omission_of_row,
        groups=groups,
        held_out=held_out,
        influential=ranked[:top],
        training_error=training_error,
        loo_error=loo_error,
        verified=verified,
        describer=describer,
        data=data,
        model=fitted.model,
    )


def _by_influence(fitted: Fitted, outcomes: Outcomes, count: int) -> Ints:
    """Flips, then nudges, from the top of the tree down; then relabels; then the rest.

    At each depth, splits that vanish for want of rows come last. Shifts decide all else.
    """
    depth = fitted.tree.nodes.depth[outcomes.node].astype(int) * (outcomes.change >= NUDGE)
    tier = (FLIP - outcomes.change.astype(int)) * 1000 + 2 * depth + outcomes.for_want_of_rows
    count = min(count, len(tier))
    leading = np.flatnonzero(tier <= np.partition(tier, count - 1)[count - 1])
    # Single precision keeps rounding from ordering rows whose shifts are equal.
    shift = outcomes.rms_shift[leading]
    shift = (shift / (shift.max() or 1)).astype(np.float32)
    return leading[np.lexsort([-shift, tier[leading]])[:count]]

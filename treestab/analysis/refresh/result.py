"""The whole of `diff`."""

from dataclasses import dataclass

import numpy as np

from treestab.analysis.fitting import Fitted
from treestab.analysis.refresh.cause import Cause, find_cause
from treestab.analysis.refresh.matching import match_rows, pooled
from treestab.analysis.refresh.unusual import p_value
from treestab.analysis.treediff import Step, TreeDiff, diff_trees
from treestab.arrays import Floats, Ints
from treestab.data.dataset import Dataset
from treestab.options.model import Model
from treestab.tree.rules import NONE
from treestab.tree.training import refuse_what_preset_cannot_fit

UNUSUAL = 0.05


@dataclass(frozen=True, eq=False)
class DiffResult(TreeDiff):
    """`data` is the old table."""

    command = "diff"

    new: Dataset
    changes: Ints  # (2, changes): each row's position in the old and the new table, or NONE
    p_value: float
    seed: int
    scores: Floats | None  # at `parting`: the loss of [old, new split] on [old, new table]
    cause: Cause | None

    @property
    def added(self) -> int:
        return int((self.changes[0] == NONE).sum())

    @property
    def removed(self) -> int:
        return int((self.changes[1] == NONE).sum())

    @property
    def revised(self) -> int:
        return int((self.changes != NONE).all(axis=0).sum())

    @property
    def is_unusual(self) -> bool:
        return self.p_value <= UNUSUAL


def diff(old: Dataset, new: Dataset, model: Model, by_id: bool, seed: int) -> DiffResult:
    refuse_what_preset_cannot_fit(new, model)
    match = match_rows(old, new, by_id)
    extra = np.append(match.revised[1], match.added)
    pool = Fitted.of(pooled(old, new, extra), model)
    in_pool = np.full(len(new) + 1, NONE)  # the spare entry maps NONE to itself
    in_pool[match.kept[1]], in_pool[extra] = match.kept[0], len(old) + np.arange(len(extra))
    new_rows, old_rows = in_pool[:-1], np.arange(len(old))
    before, after = (
        Fitted(old, pool.training.take(old_rows)),
        Fitted(new, pool.training.take(new_rows)),
    )
    trees = diff_trees(before, after, old_rows)

    removed = np.array([match.removed, np.full_like(match.removed, NONE)])
    added = np.array([np.full_like(match.added, NONE), match.added])
    changes = np.concatenate([match.revised, removed, added], axis=1)
    scores = cause = None
    if step := trees.parting:
        scores = _scores(before, after, step)
        if step.change != "relabel":
            pooled_changes = np.array([changes[0], in_pool[changes[1]]])
            cause = find_cause(before, after, pool, new_rows, pooled_changes, step)
    revised = np.array([match.revised[0], in_pool[match.revised[1]]])
    return DiffResult(
        **vars(trees),
        new=new,
        changes=changes,
        p_value=p_value(pool, match.removed, in_pool[match.added], revised, seed),
        seed=seed,
        scores=scores,
        cause=cause,
    )


def _scores(before: Fitted, after: Fitted, step: Step) -> Floats:
    sides = [(before, np.array([step.before])), (after, np.array([step.after]))]
    return np.array(
        [
            [table.loss_under(rows_of, split.tree.forest, node)[0] for table, rows_of in sides]
            for split, node in sides
        ]
    )

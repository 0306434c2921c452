"""The whole of `diff`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from treestab.analysis import subjects
from treestab.analysis.fitted import Fitted
from treestab.analysis.result import Finding
from treestab.analysis.treediff import Step, TreeDiff, diff_trees
from treestab.arrays import Floats, Ints
from treestab.commands.diff.cause import Cause, find_cause
from treestab.commands.diff.pool import Refresh
from treestab.commands.diff.unusual import FEWEST_REVISIONS, p_value
from treestab.data.dataset import Dataset
from treestab.options.gates import Gates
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

    @property
    def is_too_small_to_test(self) -> bool:
        return 0 < self.changes.shape[1] == self.revised < FEWEST_REVISIONS

    @property
    def second_table(self) -> Dataset:
        return self.new

    def findings(self, rule: str, gates: Gates) -> Iterator[Finding]:
        if rule != "unusual":
            yield from super().findings(rule, gates)
        elif self.is_unusual:
            yield Finding(rule, size=self.p_value)

    def subject_of_change(self) -> str:
        versions = zip((self.data, self.new), self.changes, strict=True)
        contents = [subjects.contents(data, rows[rows != NONE].tolist()) for data, rows in versions]
        return f"refresh {subjects.digest(contents)}"


def diff(old: Dataset, new: Dataset, model: Model, by_id: bool, seed: int) -> DiffResult:
    for data in (old, new):
        refuse_what_preset_cannot_fit(data, model)
    refresh, old_rows = Refresh.of(old, new, by_id), np.arange(len(old))
    pool = Fitted.of(refresh.pool, model)
    before = Fitted(old, pool.training.take(old_rows))
    after = Fitted(new, pool.training.take(refresh.new_rows))
    trees = diff_trees(before, after, old_rows)
    scores = cause = None
    if step := trees.parting:
        scores = _scores(before, after, step)
        if step.change != "relabel":
            cause = find_cause(before, after, pool, refresh, step)
    return DiffResult(
        **vars(trees),
        new=new,
        changes=refresh.in_tables.changes,
        p_value=p_value(pool, refresh.in_pool, seed),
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

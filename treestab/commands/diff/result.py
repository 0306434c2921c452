"""The whole of `diff`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from treestab.analysis import subjects
from treestab.analysis.fitted import Fitted
from treestab.analysis.inputs import InputChange, Profile, input_changes, input_findings
from treestab.analysis.result import Finding
from treestab.analysis.treediff import TreeDiff
from treestab.arrays import Floats, Ints
from treestab.commands.diff import unusual
from treestab.commands.diff.cause import Cause, Explanation, explain
from treestab.commands.diff.fits import both_fits
from treestab.commands.diff.pool import Refresh
from treestab.data.dataset import Dataset
from treestab.options.gates import Gates
from treestab.options.model import Model
from treestab.tree.followed import Followed
from treestab.tree.rules import NONE


@dataclass(frozen=True, eq=False)
class DiffResult(TreeDiff):
    """`data` is the old table."""

    command = "diff"

    new: Dataset
    changes: Ints  # (2, changes): each row's position in the old and the new table, or NONE
    p_value: float
    leaf_shift: float  # the most that an old leaf's mean moves, in its standard errors
    seed: int
    inputs: tuple[InputChange, ...]  # among the rows that were added, or given other predictors
    explanations: tuple[Explanation, ...] = ()  # of the changes that the headline names

    @property
    def scores(self) -> Floats | None:
        """Those of the first explanation."""
        return self.explanations[0].scores if self.explanations else None

    @property
    def cause(self) -> Cause | None:
        """That of the first explanation."""
        return self.explanations[0].cause if self.explanations else None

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
        return unusual.is_unusual(self.p_value, self.leaf_shift)

    @property
    def is_too_small_to_test(self) -> bool:
        return 0 < self.changes.shape[1] == self.revised < unusual.FEWEST_REVISIONS

    @property
    def second_table(self) -> Dataset:
        return self.new

    def findings(self, rule: str, gates: Gates) -> Iterator[Finding]:
        if rule == "inputs":
            yield from input_findings(self.inputs)
        elif rule != "unusual":
            yield from super().findings(rule, gates)
        elif self.is_unusual:
            yield Finding(rule, size=self.p_value)

    def subject_of_change(self) -> str:
        versions = zip((self.data, self.new), self.changes, strict=True)
        contents = [subjects.contents(data, rows[rows != NONE].tolist()) for data, rows in versions]
        return f"refresh {subjects.digest(contents)}"


def diff(
    old: Dataset, new: Dataset, model: Model, by_id: bool, seed: int, followed: Followed | None
) -> DiffResult:
    """`followed` is a scikit-learn tree whose choice at a tie is to be followed."""
    refresh, old_rows = Refresh.of(old, new, by_id), np.arange(len(old))
    pool = Fitted.of(refresh.pool, model, followed)
    before, after = both_fits(old, new, pool.training, refresh)
    arrived, profiles = refresh.arrived, [*map(Profile.of, old.predictors)]
    result = DiffResult.between(
        before,
        after,
        old_rows,
        new_rows=arrived,
        new=new,
        changes=refresh.in_tables.changes,
        p_value=unusual.p_value(pool, refresh.in_pool, seed),
        leaf_shift=unusual.leaf_shift(before, after),
        seed=seed,
        inputs=input_changes(profiles, new.predictors, arrived),
    )
    in_headline = dict.fromkeys(step for step in (result.parting, result.worst) if step)
    explanations = tuple(explain(before, after, pool, refresh, step) for step in in_headline)
    return replace(result, explanations=explanations)

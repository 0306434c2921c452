"""`perturb`: what revising or omitting some rows does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from treestab.analysis import subjects
from treestab.analysis.fitted import Fitted
from treestab.analysis.responses import as_number, response_value
from treestab.analysis.rows import find_row
from treestab.analysis.treediff import TreeDiff, diff_trees
from treestab.data.dataset import Dataset, Records
from treestab.errors import InputError
from treestab.options.perturb import Edit


@dataclass(frozen=True)
class Change:
    """One row's response, as its column holds it. `new` is None for an omitted row."""

    position: int
    old: float
    new: float | None


@dataclass(frozen=True, eq=False)
class PerturbResult(TreeDiff):
    command = "perturb"

    changes: tuple[Change, ...]

    def subject_of_change(self) -> str:
        edits = (
            (subjects.of_row(self, each.position), subjects.cell(self.data.response, each.new))
            for each in self.changes
        )
        return f"change {subjects.digest(sorted(edits))}"


def perturb(
    fitted: Fitted, edits: Sequence[Edit], has_id: bool, at: Records | None
) -> PerturbResult:
    data = fitted.data
    changes: dict[int, Change] = {}
    for edit in edits:
        position = find_row(data, edit.row, has_id)
        if position in changes:
            raise InputError(f"Row {data.rows[position]} is named twice. Change each row once.")
        old = float(data.response.values[position])
        changes[position] = Change(position, old, _new_response(fitted, edit, old))

    omitted = [position for position, change in changes.items() if change.new is None]
    kept = np.delete(np.arange(len(data)), omitted)
    if not len(kept):
        raise InputError("That omits every row. Leave at least one to fit.")
    revisions = {
        position: change.new for position, change in changes.items() if change.new is not None
    }
    revised = with_responses(data, revisions)
    after = Fitted(revised.take(kept), fitted.training.with_responses_of(revised).take(kept))
    return PerturbResult(
        **vars(diff_trees(fitted, after, kept, at)), changes=tuple(changes.values())
    )


def with_responses(data: Dataset, revisions: dict[int, float]) -> Dataset:
    values = data.response.values.copy()
    values[list(revisions)] = list(revisions.values())
    return replace(data, response=replace(data.response, values=values))


def _new_response(fitted: Fitted, edit: Edit, old: float) -> float | None:
    if edit.amount is None:
        return None
    if edit.action == "set":
        return response_value(fitted, edit.amount, "set")
    if fitted.data.response.levels:
        raise InputError("--add needs a numeric response. Use --set to give a row another class.")
    new = old + as_number(edit.amount, "add")
    if new < fitted.training.loss.lowest_response:
        raise InputError(f"--add {edit.amount} makes a response negative, which no count can be.")
    return new

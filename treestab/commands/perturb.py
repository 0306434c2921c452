"""`perturb`: what editing or omitting some rows does."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from treestab.analysis import subjects
from treestab.analysis.corrections import correct
from treestab.analysis.edits import Change, Editor, cells_differ
from treestab.analysis.fitted import Fitted
from treestab.analysis.recoding import recoded
from treestab.analysis.rows import refuse_if_set_aside
from treestab.analysis.treediff import TreeDiff
from treestab.arrays import Bools, Ints
from treestab.data.dataset import Dataset, Records
from treestab.data.load import Columns
from treestab.data.second import with_shared_levels
from treestab.errors import InputError
from treestab.options.perturb import Edit


@dataclass(frozen=True, eq=False)
class PerturbResult(TreeDiff):
    """`data` is the table as it was."""

    command = "perturb"

    table: Dataset  # every row of it, with those that were set aside
    changes: tuple[Change, ...]  # in the order in which they were made
    corrections: str | None  # the name of their table
    edited: Dataset  # the rows that the later tree is fitted to

    @property
    def revised(self) -> int:
        """How many rows are in both fits with other cells."""
        return int(np.isin(self.data.rows[self.changed_positions], self.edited.rows).sum())

    @property
    def removed(self) -> int:
        return len(np.setdiff1d(self.data.rows, self.edited.rows, assume_unique=True))

    @property
    def added(self) -> int:
        """How many rows that were set aside have come in."""
        return len(self.edited) - len(self.data) + self.removed

    @property
    def changed_positions(self) -> Ints:
        """The rows of `data` that were omitted or given another cell."""
        changed = np.concatenate([each.positions[each.differs] for each in self.changes])
        return np.flatnonzero(np.isin(self.data.rows, self.table.rows[changed]))

    def subject_of_change(self) -> str:
        entries = (entry for change in self.changes for entry in self._entries(change))
        return f"change {subjects.digest(sorted(entries))}"

    def _entries(self, change: Change) -> Iterator[tuple[str, ...]]:
        """A named row is known by its new cell; a rule, which outlasts a refresh, by its words."""
        name = change.old.name
        column = () if name == self.data.response.name else (name.casefold(),)
        if change.edit and not change.edit.is_by_name:
            actions = (
                f"{action} {' '.join(map(_plain, given))}" for action, given in change.edit.actions
            )
            conditions = sorted("".join(text.casefold().split()) for text in change.edit.where)
            turn = f"edit {self.changes.index(change)}"
            yield (turn, *column, *actions, *conditions, *map(str, change.edit.rows))
            return
        whole = replace(self, data=self.table)
        for index, position in enumerate(change.positions.tolist()):
            new = subjects.cell(change.new, change.new.values[index]) if change.new else ""
            yield (subjects.of_row(whole, position), new, *column)


def _plain(amount: object) -> str:
    """The same for the text 15000 and the number 15000.0."""
    try:
        return f"{float(str(amount)):.12g}"
    except ValueError:
        return str(amount).casefold()


def perturb(
    fitted: Fitted,
    edits: list[Edit],
    corrections: Columns | None,
    has_id: bool,
    read_at: Callable[[Dataset], Records | None],
) -> PerturbResult:
    """`read_at` reads any further rows like the data, whose levels the edits may add to."""
    data = fitted.data
    assert data.whole
    editor, table = Editor(data.whole, has_id), data.whole.data
    if corrections:
        correct(editor, corrections)
    editor.apply(edits)
    try:
        edited = editor.data()
        before, after = _fits(fitted, edited)
    except InputError as error:
        raise InputError(f"The edited table cannot be fitted. {error}") from error

    is_used = np.isin(table.rows, data.rows) | np.isin(table.rows, edited.rows)
    changes = tuple(_among_used_rows(change, is_used, data, table) for change in editor.changes)
    # As in `loo`, a row that is omitted by name is not judged. As in `diff` and `loo --group`,
    # every other row is.
    is_judged = np.ones(len(table), dtype=bool)
    for change in changes:
        is_judged[change.positions] &= not (change.new is None and change.is_by_name)
    judged = np.flatnonzero(np.isin(data.rows, table.rows[is_judged]))
    return PerturbResult.between(
        before,
        after,
        judged if len(judged) else np.arange(len(data)),
        new_rows=_new_rows(before.data, after.data),
        at=read_at(before.data),
        recoded=recoded(before.data, after.data),
        table=table,
        changes=changes,
        corrections=corrections.table.origin.name if corrections else None,
        edited=after.data,
    )


def _among_used_rows(change: Change, is_used: Bools, data: Dataset, table: Dataset) -> Change:
    """The change, less the rows that are in neither fit. Asking for only such rows is an error."""
    counts = is_used[change.positions]
    if change.edit and change.edit.is_by_name and not counts.all():
        position = change.positions[~counts][0]
        refuse_if_set_aside(data, table.rows[position], table.label(position))
    if change.edit and change.edit.where and not counts.any():
        raise InputError(
            f"Every row that meets {' and '.join(map(repr, change.edit.where))} is set aside, so "
            "the tree does not depend on them. Choose other rows."
        )
    kept = np.flatnonzero(counts)
    new = change.new and change.new.take(kept)
    return Change(change.edit, change.positions[kept], change.old.take(kept), new)


def _fits(fitted: Fitted, edited: Dataset) -> tuple[Fitted, Fitted]:
    """The two fits, with the levels of both in each, so that either tree can route any row."""

    def refit(data: Dataset) -> Fitted:
        return Fitted.of(data, fitted.model, fitted.training.followed)

    data, edited = with_shared_levels(fitted.data, edited)
    pairs = zip(data.modelled(), fitted.data.modelled(), strict=True)
    if any(shared.levels != own.levels for shared, own in pairs):
        fitted = refit(data)
    return fitted, refit(edited)


def _new_rows(before: Dataset, after: Dataset) -> Ints:
    """The positions in `after` of the rows that came in, or whose predictors were edited."""
    _, old, new = np.intersect1d(before.rows, after.rows, assume_unique=True, return_indices=True)
    is_new = np.ones(len(after), dtype=bool)
    is_new[new] = False
    for one, other in zip(before.predictors, after.predictors, strict=True):
        is_new[new] |= cells_differ(one.take(old), other.take(new))
    return np.flatnonzero(is_new)

"""`predict`: the leaf and the prediction of new rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.inputs import Profile
from treestab.analysis.result import Result
from treestab.analysis.view import TreeView
from treestab.arrays import Floats, Ints
from treestab.data.dataset import Records
from treestab.saved.tree import SavedTree
from treestab.saved.view import SavedView
from treestab.tree.forest import Predictors


@dataclass(frozen=True, eq=False)
class PredictResult(Result):
    """For a saved tree, `data` has the tree's columns and no rows."""

    command = "predict"

    tree: TreeView
    new: Records
    saved: SavedTree | None = None

    @cached_property
    def leaves(self) -> Ints:
        """Each new row's leaf, as a position in `tree.nodes`."""
        return self.tree.structure.leaves_of(Predictors.of(self.new))

    @property
    def predictions(self) -> Floats:
        """Of the shape (rows, components): one number, or each class's share."""
        return self.tree.structure.nodes.value[self.leaves]

    @property
    def second_table(self) -> Records:
        return self.new

    @property
    def tree_file(self) -> str | None:
        return self.saved.file if self.saved else None


def from_fit(fitted: Fitted, new: Records) -> PredictResult:
    notices = tuple(_novelties(map(Profile.of, fitted.data.predictors), new))
    return PredictResult(
        TreeView(fitted), new, data=fitted.data, model=fitted.model, notices=notices
    )


def from_saved(saved: SavedTree, new: Records) -> PredictResult:
    tree = SavedView(saved.structure(), saved.columns)
    notices = tuple(_novelties(saved.profiles, new))
    return PredictResult(tree, new, saved, data=saved.columns, model=saved.model, notices=notices)


def _novelties(profiles: Iterable[Profile], new: Records) -> Iterator[str]:
    """Notices of cells that the fit never saw the like of, so that their leaf is a guess."""
    guess = f"of {len(new):,} rows. A split on it can only guess their side."
    for profile, column in zip(profiles, new.predictors, strict=True):
        if column.levels and (unseen := int((column.values < 0).sum())):
            yield f"{column.name!r} has a new level in {unseen:,} {guess}"
        if not profile.gaps and (gaps := int(np.isnan(column.values).sum())):
            yield f"{column.name!r} had no gaps, and is missing in {gaps:,} {guess}"

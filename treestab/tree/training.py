"""A data set prepared for fitting, and the nodes being fitted to it."""

from dataclasses import dataclass, field, replace

import numpy as np

from treestab.arrays import Bools, Ints, fingerprints
from treestab.data.dataset import Dataset
from treestab.errors import InputError
from treestab.options.model import Model
from treestab.tree.losses import loss_for
from treestab.tree.losses.base import CANCELLATION, Cases, Loss, Summarised, Summary
from treestab.tree.orderings import Orderings, rank_columns
from treestab.tree.rules import LevelOrders
from treestab.tree.sets import RowSets

DOMINANT_LOSS = 1e-2  # leaves the tie tolerance of the rest far above the rounding of the whole
LARGEST_SUM = 1e150  # the search squares sums of this size


@dataclass(frozen=True, eq=False)
class Training:
    """Rows are named by their position here, from 0."""

    model: Model
    loss: Loss
    orderings: Orderings
    cases: Cases
    orders: LevelOrders = field(default_factory=LevelOrders)

    @classmethod
    def prepare(cls, data: Dataset, model: Model) -> "Training":
        """Rank the predictors, and settle the loss if the model leaves it open."""
        default = "gini" if data.response.levels else "squared"
        model = replace(model, loss=model.loss or default)
        refuse_what_preset_cannot_fit(data, model)
        loss = loss_for(model)
        cases = _checked(loss.cases(data))
        return cls(model, loss, rank_columns(data.predictors, len(data), len(cases.target)), cases)

    def __len__(self) -> int:
        return self.orderings.padding_row

    def everything(self) -> RowSets:
        return RowSets.single(np.arange(len(self)))

    def take(self, rows: Ints) -> "Training":
        """These rows, which may repeat, with no need to sort again."""
        return Training(self.model, self.loss, self.orderings.take(rows), self.cases.take(rows))

    def rows_by_content(self) -> Ints:
        """An order of the rows that their order in the file, and their units, cannot change."""
        predictors = fingerprints(self.orderings.codes[:, :-1], len(self))
        return np.lexsort([self.cases.weights(), *self.cases.target, predictors])

    def with_responses_of(self, data: Dataset) -> "Training":
        """The same predictors with the responses of a revised copy of the data."""
        return replace(self, cases=_checked(self.loss.cases(data)), orders=LevelOrders())


class Frontier:
    """Nodes that are worked on together. An *entry* is a position in `sets.rows`."""

    def __init__(self, training: Training, sets: RowSets) -> None:
        self.training, self.sets = training, sets
        self.cases = training.cases.take(sets.rows)
        self.summary, self.statistics = training.loss.summarise(self.cases, sets)

    def __len__(self) -> int:
        return len(self.sets)

    def without(self, entries: Ints, nodes: Ints) -> Summary:
        """For each entry, its node fitted without it. The node must have another row."""
        fit = Summarised(self.cases, self.sets, self.summary, self.statistics)
        rest = self.training.loss.without(fit, entries, nodes)
        if len(vague := np.flatnonzero(self.is_dominated(nodes, rest))):
            others = self.sets.take(nodes[vague]).without(self.sets.rows[entries[vague]])
            rest.put(vague, Frontier(self.training, others).summary)
        return rest

    def is_dominated(self, nodes: Ints, rest: Summary) -> Bools:
        """Where the omitted row carried so much that subtracting it ruins the precision."""
        whole = self.summary
        return (rest.loss < DOMINANT_LOSS * whole.loss.take(nodes)) | (
            rest.weight < CANCELLATION * whole.weight.take(nodes)
        )


def may_split(model: Model, nodes: Summary, depth: Ints | int) -> Bools:
    return (nodes.rows >= model.fewest_rows_to_split) & (nodes.loss > 0) & (depth < model.max_depth)


def refuse_what_preset_cannot_fit(data: Dataset, model: Model) -> None:
    for column in data.predictors if model.like == "rpart" else ():
        if len(gaps := np.flatnonzero(np.isnan(column.values))):
            raise InputError(
                f"--like rpart cannot reproduce rpart here: {column.name!r} is missing in row "
                f"{data.rows[gaps[0]]}, and rpart routes such rows by surrogate splits. Fill or "
                "drop those rows, --ignore the column, or use treestab's own rule for missing "
                "values with --max-depth 30 --min-split 20 --min-leaf 7 --min-gain 0 --cp 0.01."
            )


def _checked(cases: Cases) -> Cases:
    weights = cases.weights()
    size = float(np.abs(cases.target).max())
    scales = [float(weights.min()), float(weights.max()) * len(weights)]
    scales += [size, *(size * scale for scale in scales)] if size else []
    if not all(1 / LARGEST_SUM < scale < LARGEST_SUM for scale in scales):
        raise InputError(
            "The response or the weights are too large or too small to square in double precision. "
            "Rescale them to lie between 1e-70 and 1e70; the tree does not depend on their units."
        )
    return cases

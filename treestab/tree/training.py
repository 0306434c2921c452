"""A data set prepared for fitting, and the nodes being fitted to it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from treestab.arrays import Bools, Floats, Ints, fingerprints
from treestab.data.dataset import Dataset
from treestab.errors import InputError
from treestab.options.model import Model
from treestab.tree.followed import Followed
from treestab.tree.losses import default_loss, loss_for
from treestab.tree.losses.base import CANCELLATION, Cases, Loss, Summarised, Summary
from treestab.tree.orderings import Orderings, rank_columns
from treestab.tree.rules import LevelOrders, Predictors
from treestab.tree.sets import RowSets
from treestab.tree.thresholds import in_single_precision, with_close_values_joined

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
    followed: Followed | None = None
    # Only where the model uses surrogates, which go by values and by weight without exposure:
    predictors: Predictors | None = None
    case_weight: Floats | None = None

    @classmethod
    def prepare(cls, data: Dataset, model: Model, followed: Followed | None = None) -> Training:
        """Rank the predictors, and settle the loss if the model leaves it open."""
        default = default_loss(bool(data.response.levels), data.exposure is not None)
        model = replace(model, loss=model.loss or default)
        loss = loss_for(model)
        model = replace(model, power=model.power or loss.default_power)
        cases = _cases(data, model, loss)
        columns = [*map(in_single_precision, data.predictors)] if model.float32 else data.predictors
        if followed and followed.joins_close_values:
            columns = [*map(with_close_values_joined, columns)]
        orderings = rank_columns(columns, len(data), len(cases.target), not model.uses_surrogates)
        training = cls(model, loss, orderings, cases, followed=followed)
        if not model.uses_surrogates:
            return training
        weight = data.weight.values if data.weight else np.ones(len(data))
        return replace(training, predictors=Predictors.of(data), case_weight=weight)

    def __len__(self) -> int:
        return self.orderings.padding_row

    @cached_property
    def classes(self) -> Ints:
        """Each row's class, for a loss that predicts classes."""
        return np.asarray(self.cases.target.argmax(axis=0))

    @property
    def takes_copies(self) -> bool:
        """Whether trees may be grown on `RowSets` with `copies`."""
        return bool(self.loss.by_sums) and not self.model.uses_surrogates

    def everything(self) -> RowSets:
        """All the rows, as the one set that a root starts from."""
        return RowSets.single(np.arange(len(self)))

    def take(self, rows: Ints) -> Training:
        """These rows, which may repeat, with no need to sort again."""
        return replace(
            self,
            orderings=self.orderings.take(rows),
            cases=self.cases.take(rows),
            orders=LevelOrders(),
            predictors=self.predictors and self.predictors.take(rows),
            case_weight=None if self.case_weight is None else self.case_weight[rows],
        )

    def rows_by_content(self) -> Ints:
        """An order of the rows that their order in the file, and their units, cannot change."""
        predictors = fingerprints(self.orderings.codes[:, :-1], len(self))
        return np.lexsort([self.cases.weights(), *self.cases.target, predictors])


class Frontier:
    """Nodes that are worked on together, each a set of rows fitted by its best constant.

    `counterparts` has each node's counterpart in the followed tree, if there is such a tree.
    """

    def __init__(self, training: Training, sets: RowSets, counterparts: Ints | None = None) -> None:
        self.training, self.sets, self.counterparts = training, sets, counterparts
        self.cases = training.cases.take(sets.rows)
        if (copies := sets.copies) is not None:
            weight = copies if self.cases.weight is None else self.cases.weight * copies
            self.cases = self.cases._replace(weight=weight)
        self.summary, self.statistics = training.loss.summarise(self.cases, sets)
        if copies is not None:
            self.summary = replace(self.summary, rows=sets.sum(copies).astype(np.intp))
        self._having: dict[int, tuple[Frontier, Ints]] = {}

    def __len__(self) -> int:
        return len(self.sets)

    @cached_property
    def least_weight(self) -> Floats:
        """By node: --min-weight in the units of `statistics`, less an allowance for rounding."""
        weight, least = self.statistics.weight, (self.training.model.min_weight or 0) * (1 - 1e-9)
        total = self.sets.counts if weight is None else self.sets.sum(weight)
        return np.asarray(least * total / self.summary.weight)

    @cached_property
    def weight_range(self) -> Floats:
        """By node: its whole weight in `statistics`, as a multiple of its lightest entry's."""
        weight = self.statistics.weight
        assert weight is not None
        with np.errstate(all="ignore"):  # a node with no claims has no expectation
            return np.asarray(self.sets.sum(weight) / self.sets.min(weight))

    @cached_property
    def above_lowest(self) -> Floats:
        """The targets, measured from each node's lowest, so that no mean's terms can cancel."""
        return np.asarray(self.cases.target - self.sets.spread(self.sets.min(self.cases.target)))

    def having(self, ordering: int) -> tuple[Frontier, Ints]:
        """The nodes less the rows that lack an ordering's column, and where their entries are here.

        A node in which every row lacks it keeps one, and so has no candidates.
        """
        if ordering not in self._having:
            orderings = self.training.orderings
            codes = orderings.codes[orderings.source[ordering]].take(self.sets.rows)
            is_kept = codes <= orderings.size[ordering]
            is_kept[self.sets.starts[~self.sets.max(is_kept)]] = True
            part = Frontier(self.training, self.sets.keeping(is_kept))
            self._having[ordering] = part, np.flatnonzero(is_kept)
        return self._having[ordering]

    def without(self, entries: Ints, nodes: Ints) -> Summary:
        """For each entry, its node fitted without it. The node must have another row."""
        fit = Summarised(self.cases, self.sets, self.summary, self.statistics)
        rest, is_precise = self.training.loss.without(fit, entries, nodes)
        vague = np.flatnonzero(~is_precise | self.is_dominated(nodes, rest))
        if len(vague):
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
    """Whether the limits on depth and rows let each node look for a split."""
    return (nodes.rows >= model.fewest_rows_to_split) & (nodes.loss > 0) & (depth < model.max_depth)


def _cases(data: Dataset, model: Model, loss: Loss) -> Cases:
    """What to predict, with any class weights applied."""
    cases = loss.cases(data)
    if model.class_weights:
        factors = np.array([dict(model.class_weights).get(c, 1.0) for c in data.response.levels])
        cases = Cases(cases.target, cases.weights() * (factors @ cases.target))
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

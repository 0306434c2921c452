"""The contract between a loss and the rest of treestab.

An *entry* is a row's place in a flat array that holds several nodes' rows, one node after another.
A prediction has *components*: one for a number or a rate, and one for each class's share.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from treestab.arrays import Bools, Columnar, Floats, Groups, Ints
from treestab.data.dataset import Dataset
from treestab.errors import InputError
from treestab.options.model import Model
from treestab.tree.histogram import Histogram
from treestab.tree.scans import Scans, Term

if TYPE_CHECKING:
    from treestab.tree.losses.bins import BinBounds, ScreenedRows
    from treestab.tree.losses.mean import MeanLoss

TIE = 1e-10  # losses this close, as a share of the node's, are tied
CANCELLATION = 1e-4  # a difference this small a share of its terms has lost too many digits

Sums = Sequence[Floats] | Floats  # over a set of rows: their weights, and then each of their terms


class Cases(NamedTuple):
    """What is predicted for each row. No weights means that each is 1."""

    target: Floats  # (components, rows): a number, a rate, or a 1 for the row's class
    weight: Floats | None

    def take(self, rows: Ints) -> Cases:
        weight = None if self.weight is None else self.weight.take(rows, mode="wrap")
        return Cases(self.target.take(rows, axis=1, mode="wrap"), weight)

    def weights(self) -> Floats:
        """(rows,), with the ones written out."""
        return np.ones(self.target.shape[1]) if self.weight is None else self.weight


class Statistics(NamedTuple):
    """What the search sums for each entry. A loss may scale a node's weights by any one factor."""

    weight: Floats | None
    terms: Floats  # (terms, entries); mostly one, the weighted residual from the node's value

    def sums(self, entries: Ints) -> list[Floats]:
        """The `Sums` of each of these entries alone."""
        weight = np.ones(len(entries)) if self.weight is None else self.weight.take(entries)
        return [weight, *self.terms.take(entries, axis=1)]


class PaddedStatistics(NamedTuple):
    """The same for a batch of nodes, ready to be scanned."""

    weight: Term | None
    terms: Sequence[Term]


@dataclass(frozen=True, eq=False)
class Summary(Columnar):
    """Sets of rows, each fitted by its best constant."""

    rows: Ints
    weight: Floats
    value: Floats  # (sets, components)
    loss: Floats


class Summarised(NamedTuple):
    """Some nodes' entries, with what `Loss.summarise` made of them."""

    cases: Cases
    groups: Groups
    summary: Summary
    statistics: Statistics


class Extremes(NamedTuple):
    """The most that omitting one row can take from each node. Arrays are (nodes, 1)."""

    heaviest: Floats  # the largest weight that may go
    lightest: Floats  # the smallest weight that may stay
    # Each of these is (2, nodes, 1): the size of the largest upwards, and then downwards.
    residuals: Floats  # weighted residuals that may go
    deviations: Floats  # residuals per unit of weight that may stay

    def take(self, nodes: Ints) -> Extremes:
        return Extremes(*(np.take(extreme, nodes, axis=-2) for extreme in self))

    def per_cut(self, nodes: Ints) -> Extremes:
        """For a flat list of cuts in these nodes."""
        return Extremes(*(extreme[..., 0] for extreme in self.take(nodes)))


class Gains(NamedTuple):
    """A loss's view of every cut in some scans. `gain` is 0 at an invalid cut."""

    gain: Floats
    bound: Floats | None  # on the gain after any one omission, if extremes were given
    left: Sequence[Floats]  # the `Sums` on each side; a loss that has none gives the weights alone
    right: Sequence[Floats]  # terms that only mirror those on the left may be left out
    admitted: Bools | None = None  # the cuts that the loss itself allows, if not all


class LevelKeys(NamedTuple):
    """What levels are ordered by."""

    keys: Floats  # by level
    without: Floats  # by omitted entry: the key of its level once it is gone
    is_precise: Bools  # by omitted entry


class Words(NamedTuple):
    """What the output calls a loss and its parts."""

    name: str  # as in "the best constant under squared loss"
    total: str  # a node's loss, as in "with SSE 18"
    error: str  # the loss per unit of weight, as in "Mean squared error"
    error_unit: str  # the unit of that; "{response}" stands for the response's name
    value: str  # what a leaf predicts, as in "the mean of its rows"
    residual: str  # the heading of a column of residuals
    why_best: str  # why that value is best; "{size}" stands for "number of rows" or the like
    extra_cost: str = ""  # a formula in {size}, {other} and {value} for predicting another value


class Loss(ABC):
    """One object for a fit, which holds no rows. docs/architecture.md says how to add one."""

    words: Words
    predicts_classes = False
    predicts_median = False
    lowest_response = -np.inf  # the least that is valid
    valid_responses = "numbers"  # the same in words, as in "the poisson loss needs counts"
    takes_exposure = False
    default_power: float | None = None  # for a loss that takes --power
    is_quadratic = False  # whether a gain is the square of something linear in the responses
    impurity_scale = 1.0  # our loss per unit of scikit-learn's weighted impurity
    sums_as_integers = True  # false if a sum must keep the digits of its very smallest terms

    def __init__(self, model: Model) -> None:
        self.name = model.loss
        if model.power is not None and self.default_power is None:
            raise InputError(f"--power goes with --loss tweedie, not with --loss {self.name}.")

    @property
    def by_sums(self) -> MeanLoss | None:
        """This loss, if sums over a side's rows are all that it needs. They allow shortcuts."""
        return None

    def cases(self, data: Dataset) -> Cases:
        """What to predict for each row. Raises InputError for data that the loss cannot fit."""
        if data.exposure and not self.takes_exposure:
            raise InputError(
                f"--exposure goes with --loss poisson or tweedie. Under --loss {self.name}, use "
                "--weight."
            )
        response, weight = data.response, data.weight.values if data.weight else None
        if self.predicts_classes:
            classes = np.arange(len(response.levels))[:, None]
            return Cases((response.values == classes).astype(float), weight)
        if len(invalid := np.flatnonzero(response.values < self.lowest_response)):
            what = "negative" if response.values[invalid[0]] < 0 else "0"
            raise InputError(
                f"Column {response.name!r}, row {data.numbered(int(invalid[0]))}: the response is "
                f"{what}, and the {self.name} loss needs {self.valid_responses}. Correct it, "
                "or try another --loss."
            )
        if not data.exposure:
            return Cases(response.values[None], weight)
        exposure = data.exposure.values
        return Cases(response.values[None] / exposure, exposure * (1 if weight is None else weight))

    @abstractmethod
    def summarise(self, cases: Cases, groups: Groups) -> tuple[Summary, Statistics]:
        """Fit a constant to each group. A constant response has a loss of exactly 0."""

    @abstractmethod
    def without(self, fit: Summarised, entries: Ints, group: Ints) -> tuple[Summary, Bools]:
        """For each entry, its group fitted without it, and whether that is precise."""

    @abstractmethod
    def gains(self, scans: Scans, statistics: PaddedStatistics, extremes: Extremes | None) -> Gains:
        """Score every cut. With `extremes`, also bound what an omission can make of it."""

    @abstractmethod
    def level_keys(self, cases: Cases, levels: Histogram, omitted: Ints) -> LevelKeys:
        """`cases` are padded as `levels` sums them, with one target that is not negative.

        `omitted` are flat positions in `levels.bin_of_row`.
        """

    @abstractmethod
    def row_loss(self, target: Floats, prediction: Floats) -> Floats:
        """The loss per unit of weight. Both arguments have the shape (components, rows)."""

    @abstractmethod
    def slope(self, target: Floats, prediction: Floats) -> Floats:
        """The derivative of `row_loss` in each component of the prediction."""

    def bin_bounds(self, terms: int) -> Callable[[ScreenedRows], BinBounds] | None:
        """What lets the screen pass over hopeless orderings, where the search sums so many terms.

        It is only a shortcut, so a loss need not have one.
        """
        return None

    def furthest(self, terms: Floats, groups: Groups) -> Floats:
        """How far the residuals among each group's terms go upwards, and downwards: (2, groups)."""
        return np.maximum([groups.max(terms[0]), -groups.min(terms[0])], 0.0)

    def reported_value(self, nodes: Summary, root_value: Floats) -> Floats:
        """What the nodes predict, given the value of each one's root."""
        return nodes.value

    def cp_loss(self, nodes: Summary, root_value: Floats) -> Floats:
        """The loss by which `--cp` prunes. For classes, rpart takes the misclassified weight."""
        if self.predicts_classes:
            return np.asarray(nodes.weight * (1 - nodes.value.max(axis=1)))
        return nodes.loss

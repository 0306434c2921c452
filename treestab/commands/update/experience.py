"""How the approved tree, just as it is, fares on today's rows."""

from dataclasses import dataclass, replace

import numpy as np

from treestab.analysis.effect import Effect, effect_of, effect_p
from treestab.analysis.segments import intervals
from treestab.analysis.splits import Value, value_of
from treestab.arrays import ratio
from treestab.data.dataset import Dataset
from treestab.tree.forest import Predictors
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier, Training
from treestab.tree.tree import Placement, Tree

FADED = 0.5  # of the approved difference between a split's sides


@dataclass(frozen=True)
class LeafExperience:
    """An approved leaf's actual value against the expected one."""

    path: str
    rows: int
    weight: float
    expected: Value  # what the approved tree predicts
    actual: Value | None  # the best constant for today's rows; None if it has none
    low: Value | None  # the 95% interval of `actual`; None if the rows are too few
    high: Value | None
    is_off: bool  # the expected value is outside that interval

    @property
    def ratio(self) -> float | None:
        """Actual over expected, where a positive number was expected."""
        if isinstance(self.actual, float) and isinstance(self.expected, float):
            return self.actual / self.expected if self.expected > 0 else None
        return None


@dataclass(frozen=True)
class SplitExperience:
    """What today's rows say of an approved split, apart from any challenger."""

    sides: tuple[int, int]  # the rows that go left and right
    is_thin: bool  # a side is under --min-leaf or --min-weight
    effect: Effect
    effect_p: float
    effect_has_gone: bool  # the sides' difference has turned round, or faded into the noise


class Experience:
    """`approved` has the levels and classes of `data`, and the values that were approved."""

    def __init__(self, approved: Tree, data: Dataset, training: Training) -> None:
        self._approved, self._data, self._training = approved, data, training
        self._placement = Placement(approved, approved.leaves_of(Predictors.of(data)))
        # The approved structure with today's figures. A node with no rows keeps its value.
        self.refitted = self._refitted()

    def _refitted(self) -> Tree:
        """The approved splits with today's values. A node that no row reaches keeps its own."""
        approved, counts = self._approved, self._placement.counts
        weight, loss = np.zeros((2, len(approved)))
        value, reached = approved.nodes.value.copy(), np.flatnonzero(counts)
        # In the table's order, as in a fit, so that the same rows give the same last digits.
        sets = self._placement.rows_of(reached)
        in_order = RowSets(sets.rows[np.lexsort((sets.rows, sets.owners()))], sets.counts)
        today = Frontier(self._training, in_order).summary
        weight[reached], loss[reached] = today.weight, today.loss
        value[reached] = self._training.loss.reported_value(today, today.value[:1])
        nodes = replace(approved.nodes, rows=counts, weight=weight, value=value, loss=loss)
        return Tree(replace(approved.forest, nodes=nodes))

    def leaves(self) -> tuple[LeafExperience, ...]:
        """Actual against expected, for each approved leaf."""
        tree, response = self._approved, self._data.response
        reached = tree.leaves[self._placement.counts[tree.leaves] > 0]
        today = Frontier(self._training, self._placement.rows_of(reached))
        low, high, known = intervals(today)
        expected = tree.nodes.value[reached]
        slack = 1e-9 * np.abs(expected)  # a leaf with no spread has an interval of no width
        is_off = known & ((expected + slack < low) | (expected - slack > high)).any(axis=1)

        leaves = {}
        for leaf in tree.leaves.tolist():
            value = value_of(response, tree.nodes.value[leaf])
            leaves[leaf] = LeafExperience(tree.paths[leaf], 0, 0.0, value, None, None, None, False)
        for index, leaf in enumerate(reached.tolist()):
            leaves[leaf] = replace(
                leaves[leaf],
                rows=int(today.summary.rows[index]),
                weight=float(today.summary.weight[index]),
                actual=value_of(response, today.summary.value[index]),
                low=value_of(response, low[index]) if known[index] else None,
                high=value_of(response, high[index]) if known[index] else None,
                is_off=bool(is_off[index]),
            )
        return tuple(leaves.values())

    def splits(self) -> list[SplitExperience]:
        """One for each of the approved tree's `splits`."""
        tree, today, model = self._approved, self.refitted.nodes, self._training.model
        left, right = tree.nodes.left[tree.splits], tree.nodes.right[tree.splits]
        sides = self._placement.rows_of(np.append(left, right))
        columns = tree.forest.rules.column[tree.nodes.rule[tree.splits]]
        p_values = effect_p(self._training, sides, today.value[tree.splits], columns)

        fewest_rows = np.minimum(today.rows[left], today.rows[right])
        least_weight = np.minimum(today.weight[left], today.weight[right])
        is_thin = (fewest_rows < model.min_leaf) | (least_weight < (model.min_weight or 0))
        was, now = (nodes.value[right] - nodes.value[left] for nodes in (tree.nodes, today))
        # Today's difference as a share of the approved one, and along it if there are classes.
        share = 1 + ratio(((now - was) * was).sum(axis=1), (was**2).sum(axis=1))

        def split(index: int) -> SplitExperience:
            effect = effect_of(p_values[index])
            has_faded = share[index] < FADED and effect == "unproven"
            return SplitExperience(
                sides=(int(today.rows[left[index]]), int(today.rows[right[index]])),
                is_thin=bool(is_thin[index]),
                effect=effect,
                effect_p=float(p_values[index]),
                effect_has_gone=bool(has_faded or share[index] < 0),
            )

        return [*map(split, range(len(tree.splits)))]

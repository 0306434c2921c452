"""`loo --at`: how far the omissions move the predictions for some new rows."""

from dataclasses import dataclass
from threading import Lock

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.result import ROUNDING
from treestab.arrays import Floats, Ints
from treestab.comparison.compare import distance, relative_distance
from treestab.data.dataset import Records
from treestab.tree.forest import Forest, Predictors
from treestab.tree.rules import NONE, STAYS


@dataclass(frozen=True, eq=False)
class NewRows:
    """Predictions have the shape (new rows, components)."""

    records: Records
    leaves: Ints  # in the original tree
    predictions: Floats
    low: Floats  # the least that any omission predicts
    high: Floats
    max_shift: Floats  # of each new row, over the omissions
    moved_most_by: Ints  # the first omission that shifts it by that much
    shifts_by_omission: Floats  # (2, omissions): the largest of any new row; plain, then relative


class Tracker:
    """Fills `found` as it is shown each batch of trees, from any thread and in any order.

    The trees of a batch mostly have the same rules and differ in their values. So the new rows
    are sent through each distinct rule once, and not down each tree.
    """

    def __init__(self, fitted: Fitted, records: Records, omissions: int) -> None:
        self.predictors, self._lock = Predictors.of(records), Lock()
        self._original = fitted.tree.nodes.value
        self._rounding = ROUNDING * np.abs(self._original).max()
        leaves = fitted.tree.leaves_of(self.predictors)
        predictions = self._original[leaves]
        self.found = NewRows(
            records=records,
            leaves=leaves,
            predictions=predictions,
            low=np.full_like(predictions, np.inf),
            high=np.full_like(predictions, -np.inf),
            max_shift=np.zeros(len(records)),
            moved_most_by=np.full(len(records), omissions),
            shifts_by_omission=np.zeros((2, omissions)),
        )

    def watch(self, forest: Forest, omissions: Ints) -> None:
        """Tree `i` of the forest is the one without `omissions[i]`."""
        routings = _routings(forest)

        def descend(nodes: Ints, omissions: Ints, rows: Ints) -> Floats:
            """The largest shifts (2, nodes) below nodes that these same rows reach.

            `omissions` rise, and name the tree in which each node was reached.
            """
            shifts = np.zeros((2, len(nodes)))
            if not len(rows):
                return shifts
            # Trees share subtrees. The first omission to reach one stands for the others.
            _, first, which = np.unique(nodes, return_index=True, return_inverse=True)
            unshared = np.sort(first)
            for alike in _equal_sets(routings[nodes[unshared]]):
                own = unshared[alike]
                shifts[:, own] = pass_through(nodes[own], omissions[own], rows)
            return shifts[:, first[which]]

        def pass_through(nodes: Ints, omissions: Ints, rows: Ints) -> Floats:
            """The same, for nodes that route the rows alike."""
            values = forest.nodes.value[nodes]
            if routings[nodes[0]] == NONE:
                return self._arrive(values, omissions, rows)
            goes_left, staying = forest.send(np.full(len(rows), nodes[0]), self.predictors, rows)
            goes_right = ~goes_left
            goes_right[staying] = False
            shifts = np.maximum(
                descend(forest.nodes.left[nodes], omissions, rows[goes_left]),
                descend(forest.nodes.right[nodes], omissions, rows[goes_right]),
            )
            if len(staying):
                shifts = np.maximum(shifts, self._arrive(values, omissions, rows[staying]))
            return shifts

        order, everyone = np.argsort(omissions), np.arange(len(self.found.records))
        shifts = descend(forest.roots[order], omissions[order], everyone)
        self.found.shifts_by_omission[:, omissions[order]] = shifts

    def _arrive(self, values: Floats, omissions: Ints, rows: Ints) -> Floats:
        """Note that each of these omissions predicts its value for all of these rows."""
        found = self.found
        old_leaves, leaf_of_row = np.unique(found.leaves[rows], return_inverse=True)
        before, after = np.broadcast_arrays(self._original[old_leaves, None], values)
        is_real = distance(before, after) > self._rounding
        shifts = distance(before, after) * is_real  # (old leaves, omissions)
        relative = np.where(is_real, relative_distance(before, after), 0)
        largest, by = shifts.max(axis=1)[leaf_of_row], omissions[shifts.argmax(axis=1)][leaf_of_row]
        with self._lock:
            found.low[rows] = np.minimum(found.low[rows], values.min(axis=0))
            found.high[rows] = np.maximum(found.high[rows], values.max(axis=0))
            so_far = found.max_shift[rows]
            wins = (largest > so_far) | (largest == so_far) & (by < found.moved_most_by[rows])
            found.max_shift[rows[wins]], found.moved_most_by[rows[wins]] = largest[wins], by[wins]
        return np.stack([shifts.max(axis=0), relative.max(axis=0)])


def _routings(forest: Forest) -> Ints:
    """A number for each node, equal among splits that route every row alike. A leaf has NONE."""
    nodes = forest.nodes
    unseen = forest.unseen_side(np.arange(len(nodes)))
    routings = nodes.rule.astype(np.int64) * (STAYS + 1) + unseen
    return np.asarray(np.where(nodes.is_split, routings, NONE))


def _equal_sets(keys: Ints) -> list[Ints]:
    """The positions of each distinct key, in their order."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)

"""One split in question, and the refits that test it."""

from dataclasses import replace

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.margins import Challenge
from treestab.analysis.splits import Split, split_at
from treestab.arrays import Bools, Floats, Ints, even_portions
from treestab.commands.tipping.trace import Trials
from treestab.comparison.compare import FLIP, NUDGE, Pairs, compare, is_material
from treestab.tree.forest import Forest
from treestab.tree.grow import grow
from treestab.tree.losses.base import TIE
from treestab.tree.prune import Stopping, pruning_loss
from treestab.tree.rules import LEFT
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier, Training
from treestab.work import in_parallel

FINEST = 2.0**-7  # standard deviations of the response: the first step of a revision
# What refits of revised responses may cost in all, as rows times orderings times levels scanned.
AFFORDABLE_CELLS = 2e8
MEDIAN_COST = 12  # a cell under absolute loss costs this many others
SURROGATE_COST = 4  # and this many where surrogates must be found too
FEWEST_REFITS = 40
ROWS_AT_ONCE = 1 << 17


class Probe:
    """`fitted` has the split at its root. `to` is the change that counts."""

    def __init__(self, fitted: Fitted, node: int, to: str) -> None:
        self.to, self.positions = to, np.sort(fitted.placement.rows_of(np.array([node])).rows)
        data = fitted.data.take(self.positions)
        self.whole_tree = _at_node(fitted, node, self.positions)
        model = self.whole_tree.model
        has_gaps = bool(self.whole_tree.orderings.skips_gaps.any())
        if not has_gaps:  # every rule can place every row, so no surrogate is needed
            self.whole_tree = replace(self.whole_tree, predictors=None)
        # A first split that survives with nothing below it survives in the whole tree too.
        self.fitted = Fitted(data, replace(self.whole_tree, model=replace(model, max_depth=1)))
        if len(self.fitted.tree) == 1:
            self.fitted = Fitted(data, self.whole_tree)
        training, tree = self.fitted.training, self.fitted.tree
        leaves = self.fitted.placement.leaves
        self.goes_left = (leaves > 0) & (leaves < tree.nodes.right[0])
        frontier = Frontier(training, training.everything())
        self.challenge = Challenge(frontier, self.goes_left, tree.nodes.gain[:1])
        rule, orderings = tree.forest.rules.take(tree.nodes.rule[:1]), training.orderings
        self.ordering = int(np.argmax(orderings.column == rule.column)) + int(
            rule.missing[0] == LEFT
        )
        values = data.response.values
        self.deviation = float(values.std() or np.abs(values).max())
        self.finest = FINEST * self.deviation
        # Formulas take every row to be on one side of every candidate, and the winner to gain.
        self.has_formulas = not has_gaps and bool(self.challenge.gain > self.challenge.tolerance)
        self._levels = int(fitted.growth.nodes.depth.max()) if model.prunes else 1

    def __len__(self) -> int:
        return len(self.positions)

    def is_target(self, moved: Floats, ordering: int) -> Bools:
        """Which cuts of an ordering would count if they won."""
        column = self.fitted.training.orderings.column
        if self.to == "flip":
            return is_material(moved, self.challenge.smaller_child)
        return (moved > 0) & (self.to == "nudge" or column[ordering] != column[self.ordering])

    def counts(self, roots: Pairs) -> Bools:
        """Which changes at the root count. A split that vanishes always does."""
        if self.to == "column":
            return np.asarray(roots.column_changed | (roots.change == FLIP) & (roots.moved == 0))
        return roots.change >= (FLIP if self.to == "flip" else NUDGE)

    def _grow(self, training: Training, sets: RowSets) -> Forest:
        """Only the first split, unless pruning makes what is below it matter."""
        forest = grow(training, sets).pruned()
        model = self.whole_tree.model
        if (
            model.prunes
            and training.model != model
            and not forest.nodes.is_split[forest.roots].all()
        ):
            return grow(replace(training, model=model), sets).pruned()
        return forest

    def allows(self, rows_left: Floats, weight_left: Floats, weight_right: Floats) -> Bools:
        """Which cuts leave enough rows and weight on each side."""
        has_rows = np.minimum(rows_left, len(self) - rows_left) >= self.fitted.model.min_leaf
        least = self.challenge.frontier.least_weight
        return np.asarray(has_rows & (np.minimum(weight_left, weight_right) >= least))

    def gain_to_stand(self, node_loss: Floats) -> Floats:
        """With more gain than this, the split stands whatever is below it."""
        training, nodes, count = self.whole_tree, self.fitted.tree.nodes, len(node_loss)
        root = self.challenge.frontier.summary
        revised = replace(root.take(np.zeros(count, dtype=np.intp)), loss=node_loss)
        asked = Stopping.set_by(training, revised)
        # The loss that prunes may not be the one that the search goes by.
        sides = Frontier(training, training.everything().divide(self.goes_left)).summary
        saved = (
            pruning_loss(training, root, root.value)
            - pruning_loss(training, sides, root.value).sum()
        )
        allowance = 2 * max(float(nodes.gain[0] - saved[0]), 0)
        price = np.where(asked.leaf_price > 0, asked.leaf_price + allowance, -np.inf)
        return np.asarray(np.maximum(asked.min_gain, price) + TIE * node_loss)

    @property
    def cell_cost(self) -> int:
        """What scanning one row along one ordering costs, against the plainest case."""
        training = self.fitted.training
        cost = 1 if training.loss.by_sums else MEDIAN_COST
        return cost if training.predictors is None else cost * SURROGATE_COST

    @property
    def affordable_refits(self) -> float:
        """How many refits with a revised response a search may make."""
        cells = (
            len(self) * (len(self.fitted.training.orderings) + 4) * self._levels * self.cell_cost
        )
        return max(AFFORDABLE_CELLS / cells, FEWEST_REFITS)

    def revise(self, row: int, value: float) -> tuple[bool, Split | None]:
        """Whether the split tips if one row has this response, and the split that it then has."""
        tips, forest = self._revised(np.array([row]), np.array([value]))
        return bool(tips[0]), split_at(self.fitted.data, forest, 0)

    def revise_each(self, rows: Ints, changes: Floats) -> Trials:
        """Refit with each of these rows' responses changed, one at a time."""
        values = self.fitted.data.response.values[rows] + changes

        def some(part: Ints) -> Trials:
            tips, forest = self._revised(rows[part], values[part])
            # The first split's column and the size of its left side tell leaders apart.
            nodes, roots = forest.nodes, forest.roots
            column = np.append(forest.rules.column, [0])[nodes.rule[roots]]
            return Trials(tips, column * (len(self) + 1) + nodes.rows[nodes.left[roots]])

        found = list(in_parallel(some, even_portions(np.full(len(rows), len(self)), ROWS_AT_ONCE)))
        return Trials(*map(np.concatenate, zip(*found, strict=True)))

    def _revised(self, rows: Ints, values: Floats) -> tuple[Bools, Forest]:
        """Each revised row is added as a copy, which takes the row's place in one tree."""
        fitted, count, exposure = self.fitted, len(self), self.fitted.data.exposure
        training = fitted.training.take(np.append(np.arange(count), rows))
        values = np.maximum(values, training.loss.lowest_response)
        training.cases.target[0, count:] = values / (exposure.values[rows] if exposure else 1)
        members = np.tile(np.arange(count), (len(rows), 1))
        members[np.arange(len(rows)), rows] = count + np.arange(len(rows))
        forest = self._grow(training, RowSets(members.ravel(), np.full(len(rows), count)))
        # Only the first split is judged, so no row need go further.
        nodes = forest.nodes.copy()
        nodes.unlink(nodes.depth > 0)
        stumps = replace(forest, nodes=nodes)
        pairs = compare(fitted.tree, stumps, fitted.judge_on_all_rows(stumps)[1]).pairs
        return self.counts(pairs)[: len(rows)], forest

    def refit(self, sets: RowSets) -> tuple[Bools, Forest]:
        """Whether the split tips on each set of rows, and their trees."""
        forest = self._grow(self.fitted.training, sets)
        pairs = compare(self.fitted.tree, forest, self.fitted.judge_on_own_rows(forest, sets)).pairs
        return self.counts(pairs)[: len(sets)], forest

    def omit(self, omitted: Ints) -> Bools:
        """Whether the split tips without each of several sets of rows: (sets, rows in each)."""
        return self.refit(self._without(omitted))[0]

    def split_without(self, omitted: Ints) -> Split | None:
        """The node's split, refitted without these rows."""
        return split_at(self.fitted.data, self.refit(self._without(omitted[None]))[1], 0)

    def _without(self, omitted: Ints) -> RowSets:
        """From the rows that each refit omits (refits, rows), to the sets that remain."""
        is_kept = np.ones((len(omitted), len(self)), dtype=bool)
        np.put_along_axis(is_kept, omitted, False, axis=1)
        return RowSets.where(is_kept)


def _at_node(fitted: Fitted, node: int, rows: Ints) -> Training:
    """A lower node's rows are a table of their own, and only the choice of split is asked."""
    training, followed = fitted.training.take(rows), fitted.training.followed
    if not node:
        return training
    model = replace(
        fitted.model, min_gain=0, min_decrease=None, max_leaves=None, ccp_alpha=None, cp=None
    )
    if followed:
        counterpart = followed.counterparts(fitted.tree.nodes, fitted.tree.forest.roots)[node]
        followed = followed.from_node(int(counterpart))
    return replace(training, model=model, followed=followed)

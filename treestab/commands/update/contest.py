"""Growing a tree in which each approved split, and each approved leaf, defends its node."""

from typing import NamedTuple

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.splits import Describer, Split
from treestab.arrays import Bools, Floats, Groups, Ints
from treestab.commands.update.lead import Partition, lead_of, saving_of
from treestab.comparison.compare import is_material
from treestab.data.dataset import Dataset
from treestab.tree.forest import Predictors
from treestab.tree.grow import Splits
from treestab.tree.rules import NONE, Rules, Surrogates
from treestab.tree.surrogates import with_surrogates
from treestab.tree.training import Frontier, Training
from treestab.tree.tree import Placement, Tree


class Contest(NamedTuple):
    """What an approved node was up against. With no candidate at all, both are None."""

    challenger: Split | None = None  # None also if the best candidate parts the rows as approved
    lead: float | None = None


def defend(
    approved: Tree, data: Dataset, training: Training, keep: float
) -> tuple[Fitted, dict[str, Contest]]:
    """The updated tree, and the contest at each approved node that was reached, by its path.

    `approved` must have the levels of `data`, and keep its level orders in `training.orders`.
    """
    defence = _Defence(approved, data, keep)
    return Fitted(data, training, defence), defence.contests


class _Defence:
    """The guide of `grow` that applies the rule in `docs/update.md`, a level at a time."""

    def __init__(self, approved: Tree, data: Dataset, keep: float) -> None:
        self._approved, self._data, self._keep = approved, data, keep
        self._predictors = Predictors.of(data)
        self._placement = Placement(approved, approved.leaves_of(self._predictors))
        # For each node of the frontier, the approved node that defends it, or NONE.
        self._incumbents: Ints = np.zeros(1, dtype=np.intp)
        self.contests: dict[str, Contest] = {}

    def decide(self, frontier: Frontier, depth: int, best: Splits, is_enough: Bools) -> Splits:
        """Keep each approved split unless its challenger leads by enough; see `Guide`."""
        if (self._incumbents == NONE).all():
            return best.take(frontier, is_enough)
        sets, incumbent = frontier.sets, self._incumbent(frontier)
        challenger, surrogates = _challenger(frontier, best)
        saving = saving_of(frontier, challenger, incumbent)
        lead = lead_of(frontier, challenger, incumbent)
        self._record(frontier, best, challenger, incumbent, lead)

        # Each of these masks has an entry for each node of the frontier.
        would_split = np.isin(np.arange(len(sets)), best.nodes[is_enough])  # in a plain fit
        is_intact = incumbent.smaller_side > 0  # an approved split, with rows on both sides
        if self._keep == 0:
            keeps = would_split & (saving == 0) & _is_within_limits(frontier, incumbent)
            takes_over = would_split & ~keeps
        else:
            wins = lead > self._keep
            is_approved_leaf = (self._incumbents != NONE) & ~incumbent.has_rule
            keeps = is_intact & ~wins
            takes_over = np.where(is_intact, wins, would_split & (wins | ~is_approved_leaf))

        # An incumbent's gain is set against the search's, so that its margins add up.
        gain = frontier.summary.loss - incumbent.loss
        gain[best.nodes] = best.gain - (saving * keeps)[best.nodes]
        nodes = np.flatnonzero(keeps | takes_over)
        rules, surrogates = self._rules(nodes, keeps[nodes], best, surrogates)
        is_kept, is_split = sets.spread(keeps), sets.spread(keeps | takes_over)
        splits = Splits(
            nodes=nodes,
            rules=rules,
            goes_left=np.where(is_kept, incumbent.goes_left, challenger.goes_left)[is_split],
            gain=gain[nodes],
            protected=is_intact[nodes] & (self._keep > 0),
            stays=np.where(is_kept, incumbent.stays, challenger.stays)[is_split],
            surrogates=surrogates,
        )
        is_nudge, is_swapped = self._nudges(frontier, challenger, incumbent)
        is_nudge, is_swapped = is_nudge & is_intact, is_swapped & takes_over
        self._descend(nodes, (keeps | is_nudge)[nodes], is_swapped[nodes])
        return splits

    def _incumbent(self, frontier: Frontier) -> Partition:
        """How the approved splits divide today's rows in the frontier's nodes."""
        is_split = np.append(self._approved.nodes.is_split, False)  # the last is for NONE
        nodes = np.flatnonzero(is_split[self._incumbents])
        sets = frontier.sets.some(nodes)
        goes_left, staying = self._approved.forest.send(
            sets.spread(self._incumbents[nodes]), self._predictors, sets.rows
        )
        stays = np.zeros(len(goes_left), dtype=bool)
        stays[staying] = True
        return Partition(frontier, nodes, goes_left, stays)

    def _rules(
        self, nodes: Ints, is_kept: Bools, best: Splits, surrogates: Surrogates | None
    ) -> tuple[Rules, Surrogates | None]:
        """For each of these nodes, the approved rule if it is kept, or else the challenger's."""
        forest = self._approved.forest
        approved_rule = len(best.nodes) + forest.nodes.rule[self._incumbents[nodes]]
        chosen = np.where(is_kept, approved_rule, np.searchsorted(best.nodes, nodes))
        rules = Rules.concat([best.rules, forest.rules]).take(chosen)
        if surrogates is None or forest.surrogates is None:
            return rules, None
        return rules, _of_rules(Surrogates.concat([surrogates, forest.surrogates]), chosen)

    def _nudges(
        self, frontier: Frontier, challenger: Partition, incumbent: Partition
    ) -> tuple[Bools, Bools]:
        """By node: whether the challenger would only be a nudge, and whether it swaps the sides.

        As in `compare`, that is judged on the rows that reach the node in both trees.
        """
        sets, approved, nodes = frontier.sets, self._approved, self._incumbents
        leaves = self._placement.leaves[sets.rows]
        reaches_both = (sets.spread(nodes) <= leaves) & (leaves < sets.spread(approved.ends[nodes]))
        differs = challenger.goes_left != incumbent.goes_left
        crossed, stayed = (sets.sum(1 * (reaches_both & each)) for each in (differs, ~differs))
        sizes = self._placement.counts[[approved.nodes.left[nodes], approved.nodes.right[nodes]]]
        return ~is_material(np.minimum(crossed, stayed), sizes.min(axis=0)), crossed > stayed

    def _descend(self, nodes: Ints, is_inherited: Bools, is_swapped: Bools) -> None:
        """Find the incumbents of the next frontier: the left children, then the right."""
        approved, parents = self._approved.nodes, self._incumbents[nodes]
        children = np.array([approved.left[parents], approved.right[parents]])
        children = np.where(is_swapped, children[::-1], children)
        self._incumbents = np.where(is_inherited, children, NONE).ravel()

    def _record(
        self,
        frontier: Frontier,
        best: Splits,
        challenger: Partition,
        incumbent: Partition,
        lead: Floats,
    ) -> None:
        """Keep each approved node's challenger and its lead, for the result to show."""
        training, sets = frontier.training, frontier.sets
        crossed = sets.sum(1 * (challenger.goes_left != incumbent.goes_left))
        describer = Describer(
            self._data, best.rules, training.orders, training.model.upper_takes_equal
        )
        for rule, node in enumerate(best.nodes.tolist()):
            if self._incumbents[node] == NONE:
                continue
            split, (left, right) = None, challenger.rows[:, node]
            if 0 < crossed[node] < sets.counts[node]:
                split = describer.split(rule, left > right, challenger.loss[node])
            path = self._approved.paths[self._incumbents[node]]
            self.contests[path] = Contest(split, float(lead[node]))


def _challenger(frontier: Frontier, best: Splits) -> tuple[Partition, Surrogates | None]:
    """How the search's own splits divide the rows, with any surrogates that they use."""
    training = frontier.training
    goes_left, stays, surrogates = best.goes_left, np.zeros_like(best.goes_left), None
    if training.model.uses_surrogates:
        parents = frontier.sets.some(best.nodes)
        goes_left, stays, surrogates = with_surrogates(training, parents, best.rules)
    return Partition(frontier, best.nodes, goes_left, stays), surrogates


def _is_within_limits(frontier: Frontier, partition: Partition) -> Bools:
    model = frontier.training.model
    is_heavy_enough = partition.weight.min(axis=0) >= (model.min_weight or 0)
    return np.asarray((partition.smaller_side >= model.min_leaf) & is_heavy_enough)


def _of_rules(surrogates: Surrogates, rules: Ints) -> Surrogates:
    """The surrogates of these rules, which are renumbered from 0."""
    starts, ends = surrogates.of(rules)
    by_rule = Groups(ends - starts)
    taken = by_rule.counting_from(starts)
    return Surrogates(
        rules=surrogates.rules.take(taken),
        of_rule=by_rule.owners(),
        is_reversed=surrogates.is_reversed[taken],
        agreement=surrogates.agreement[taken],
        majority=surrogates.majority[rules],
    )

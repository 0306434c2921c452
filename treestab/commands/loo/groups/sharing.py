"""Which nodes of the grown tree each group leaves as they are, so that they need no new search."""

from dataclasses import dataclass

import numpy as np

from treestab.arrays import Bools, Floats, Groups, Ints, stable_order
from treestab.commands.loo.groups.proof import Trial
from treestab.commands.loo.groups.sums import summary_without_each
from treestab.tree.forest import Predictors
from treestab.tree.losses.base import Summary
from treestab.tree.prune import Stopping, may_pay, pruning_loss
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier, Training, may_split
from treestab.tree.tree import Placement, Tree

FEWEST_GROUPS = 16  # fewer are as quick to refit
LEAST_WORK = 20_000  # rows to search again, over all of a node's groups, that a proof is worth


@dataclass(frozen=True, eq=False)
class Visits(Summary):
    """Nodes of the grown tree that hold rows of a group, each fitted without that group."""

    group: Ints
    node: Ints
    stands: Bools  # otherwise it must be grown again, and the figures here mean nothing
    gain: Floats


def may_share(training: Training, groups: int) -> bool:
    """Whether a node's split depends only on its own rows' sums, and a proof is worth making."""
    model = training.model
    depends_on_more = model.max_leaves or model.uses_surrogates or training.followed
    return groups >= FEWEST_GROUPS and bool(training.loss.by_sums) and not depends_on_more


def may_keep_a_split(
    training: Training, nodes: Summary, depth: Ints | int, asked: Stopping
) -> Bools:
    """Where `grow` would search. `asked` has an entry for each node."""
    loss = pruning_loss(training, nodes, asked.root_value)
    return may_split(training.model, nodes, depth) & may_pay(training, loss, asked.leaf_price)


def visit_nodes(
    training: Training,
    grown: Tree,
    placement: Placement,
    predictors: Predictors,
    group_of_row: Ints,
) -> Visits:
    """Follow each group down from the root for as long as the nodes stand."""
    visits: list[Visits] = []
    pending = [(0, np.arange(group_of_row.max() + 1))]
    while pending:
        index, following = pending.pop()
        node = Frontier(training, placement.rows_of(np.array([index])))
        entries = stable_order(group_of_row[node.sets.rows])
        owners = group_of_row[node.sets.rows[entries]]
        members = RowSets(entries, Groups.of_equal(owners).counts)
        groups = owners[members.starts]
        is_followed = np.isin(groups, following)
        if not is_followed.any():
            continue

        rest, stands = summary_without_each(node, members)
        if index == 0:
            stopping = Stopping.set_by(training, rest)
        stands &= is_followed
        depth, gain = int(grown.nodes.depth[index]), np.full(len(groups), -np.inf)
        is_open = may_keep_a_split(training, rest, depth, stopping.take(groups))
        asked: Ints = np.flatnonzero(stands & is_open)
        if len(asked) * len(entries) < LEAST_WORK:
            proved = asked[:0]
        elif grown.nodes.is_split[index]:
            goes_left = grown.forest.goes_left(
                np.full(len(entries), index), predictors, node.sets.rows
            )
            column = grown.forest.rules.column[grown.nodes.rule[index]]
            proved, gain = Trial(node, members).split_stands(asked, column, goes_left)
        else:
            proved = Trial(node, members).leaf_stands(asked, stopping.min_gain[groups])
        # A leaf that may not split stays one. A split that may not stay is found so by growing.
        stands &= ~is_open & ~grown.nodes.is_split[index]
        stands[proved] = True

        figures = rest.rows, rest.weight, rest.value, rest.loss
        visits.append(
            Visits(*figures, groups, np.full(len(groups), index), stands, gain).take(is_followed)
        )
        if grown.nodes.is_split[index] and len(proved):
            pending += [
                (side[index], groups[proved]) for side in (grown.nodes.left, grown.nodes.right)
            ]
    return Visits.concat(visits)

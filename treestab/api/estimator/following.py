"""Growing our tree with its ties broken as a fitted scikit-learn tree broke them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.arrays import Bools, Floats, Ints
from treestab.tree.followed import NEVER, Followed
from treestab.tree.grow import Splits
from treestab.tree.rules import NONE
from treestab.tree.thresholds import last_that_rounds_to_at_most
from treestab.tree.training import Frontier

SEEDS = 50  # tried for each pruned branch


def followed_tree(tree: Any, positions: Ints) -> Followed:
    """From an estimator's `tree_`. `positions` says where its columns are among ours."""
    is_leaf = tree.children_left == NONE
    return Followed(
        column=np.where(is_leaf, NONE, positions[np.maximum(tree.feature, 0)]),
        threshold=np.array(tree.threshold),
        missing_left=tree.missing_go_to_left == 1,
        left=np.array(tree.children_left),
        right=np.array(tree.children_right),
        turn=np.where(is_leaf, NEVER, tree.children_left),  # children are numbered as they are made
    )


def pruned_branch(estimator: Any, fitted: Fitted, node: int) -> Followed | None:
    """A branch that scikit-learn could have grown at this node of ours, and then pruned away.

    An estimator forgets what it pruned. If a tie in there went another way than ours, its branch
    may have been too weak to keep where ours is not. So seeds are tried until that happens again.
    """
    model, nodes = fitted.model, fitted.tree.nodes
    rows = fitted.placement.rows_of(np.array([node])).rows
    cells = np.stack([column.values[rows] for column in fitted.data.predictors], axis=1)
    cases = fitted.training.cases.take(rows)
    response = cases.target.argmax(axis=0) if fitted.data.response.levels else cases.target[0]
    scale = nodes.weight[0] / nodes.weight[node]  # its figures are per unit of the root's weight

    def grown(seed: int, ccp_alpha: float) -> Any:
        branch = type(estimator)(
            criterion=estimator.criterion,
            max_depth=model.max_depth - int(nodes.depth[node]),
            min_samples_split=model.min_split,
            min_samples_leaf=model.min_leaf,
            min_weight_fraction_leaf=min((model.min_weight or 0) / nodes.weight[node], 0.5),
            min_impurity_decrease=(model.min_decrease or 0) * scale,
            ccp_alpha=ccp_alpha * scale * (1 + 1e-9),
            random_state=seed,
        )
        return branch.fit(cells, response, sample_weight=cases.weights()).tree_

    for seed in range(SEEDS):
        if grown(seed, estimator.ccp_alpha).node_count == 1:
            return followed_tree(grown(seed, 0), np.arange(cells.shape[1]))
    return None


def with_branch(followed: Followed, leaf: int, branch: Followed) -> Followed:
    """The same tree, whose preferences go on below one of its leaves."""

    def joined(own: Ints | Floats | Bools, added: Ints | Floats | Bools) -> Any:
        both = np.concatenate([own, added])
        both[leaf] = added[0]
        return both

    start = len(followed.column)
    return replace(
        followed,
        column=joined(followed.column, branch.column),
        threshold=joined(followed.threshold, branch.threshold),
        missing_left=joined(followed.missing_left, branch.missing_left),
        left=joined(followed.left, np.where(branch.left == NONE, NONE, branch.left + start)),
        right=joined(followed.right, np.where(branch.right == NONE, NONE, branch.right + start)),
        turn=joined(followed.turn, np.full(len(branch.turn), NEVER)),
    )


@dataclass(frozen=True)
class TheirThresholds:
    """A guide that keeps our splits, but with the followed threshold if it lies in the same gap."""

    followed: Followed

    def decide(self, frontier: Frontier, depth: int, best: Splits, is_enough: Bools) -> Splits:
        assert frontier.counterparts is not None
        splits = best.take(frontier, is_enough)
        rules, counterparts = splits.rules, frontier.counterparts[splits.nodes]
        theirs = last_that_rounds_to_at_most(self.followed.threshold[counterparts])
        is_same = self.followed.columns_of(counterparts) == rules.column
        is_same &= (rules.below <= theirs) & (theirs < rules.above)
        threshold = np.where(is_same, theirs, rules.threshold)
        return splits._replace(rules=replace(rules, threshold=threshold))

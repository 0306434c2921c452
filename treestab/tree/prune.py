"""The rules on a tree's size, applied to many trees at once. The trees must share no nodes."""

from dataclasses import dataclass

import numpy as np

from treestab.arrays import Bools, Columnar, Floats, Ints
from treestab.tree.followed import NEVER
from treestab.tree.forest import Nodes
from treestab.tree.losses.base import TIE, Summary
from treestab.tree.training import Training


@dataclass(frozen=True, eq=False)
class Stopping(Columnar):
    """What each tree asks of its splits. It follows from the model and the tree's own root."""

    min_gain: Floats  # negative where even a split that gains nothing is made
    leaf_price: Floats  # what one more leaf must save, under --ccp-alpha or --cp
    root_value: Floats  # (trees, components)

    @classmethod
    def set_by(cls, training: Training, roots: Summary) -> Stopping:
        """The limits of trees with these roots. Each is relative to its root's loss or weight."""
        model, loss = training.model, training.loss
        per_impurity = loss.impurity_scale * roots.weight
        # A gain must exceed --min-gain, but need only equal --min-decrease.
        decrease = (model.min_decrease or 0) * per_impurity - 2 * TIE * roots.loss
        min_gain = np.maximum(model.min_gain * roots.loss, decrease)
        if model.splits_without_gain:
            min_gain = -roots.loss
        if model.ccp_alpha:
            price = model.ccp_alpha * per_impurity
        else:
            price = (model.cp or 0.0) * loss.cp_loss(roots, roots.value)
        return cls(min_gain, price, roots.value)


def clears(gain: Floats, loss: Floats, least: Floats | float) -> Bools:
    """Whether a node's gain is above the least that is asked, by more than the tie tolerance."""
    return gain - TIE * loss > least


def pruning_loss(training: Training, nodes: Summary, root_value: Floats) -> Floats:
    """The loss by which the model prunes."""
    by_cp = training.model.cp is not None and not training.model.ccp_alpha
    return training.loss.cp_loss(nodes, root_value) if by_cp else nodes.loss


def may_pay(training: Training, loss: Floats, price: Floats) -> Bools:
    """Whether a node has the pruning loss to pay for a split, so that growing it is of use."""
    # Best-first growth comes before pruning, and spends leaves on splits that are then removed.
    return (loss * (1 + TIE) > price) | bool(training.model.max_leaves)


def prune(
    training: Training, nodes: Nodes, roots: Ints, stopping: Stopping, protected: Bools | None
) -> None:
    """Turn into leaves, in place, the splits that the size controls remove."""
    model = training.model
    protected = np.zeros(len(nodes), dtype=bool) if protected is None else protected
    if model.max_leaves:
        nodes.unlink(~(best_first(training, nodes, roots, protected) | protected))
    if model.ccp_alpha or model.cp is not None:
        loss = pruning_loss(training, nodes, stopping.root_value[nodes.tree])
        price = stopping.leaf_price[nodes.tree]
        if training.followed:  # a split that just breaks even stays, if it stayed in that tree
            price = price - 2 * TIE * loss * (training.followed.turns(nodes, roots) < NEVER)
        _prune_by_price(nodes, loss, price, protected, as_rpart=not model.ccp_alpha)


def best_first(training: Training, nodes: Nodes, roots: Ints, first: Bools | bool = False) -> Bools:
    """The splits made by always taking the largest gain next, up to --max-leaves.

    Splits marked `first` go before all others. A tie goes to the leaf that the followed tree split
    soonest, and otherwise to the oldest.
    """
    max_leaves, followed = training.model.max_leaves, training.followed
    assert max_leaves
    turns = followed.turns(nodes, roots) if followed else None
    chosen, trees = np.zeros(len(nodes), dtype=bool), np.arange(len(roots))
    priority = np.where(nodes.is_split, np.where(first, np.inf, nodes.gain), -np.inf)
    steps = min(max_leaves - 1, int(np.bincount(nodes.tree[nodes.is_split], minlength=1).max()))
    # Each tree's leaves so far, oldest first, and what splitting each would gain: (trees, leaves).
    waiting = np.zeros((len(roots), 2 * steps + 1), dtype=np.intp)
    gains = np.full(waiting.shape, -np.inf)
    waiting[:, 0], gains[:, 0] = roots, priority[roots]
    tolerance = TIE * nodes.loss[roots, None]
    for made in range(1, 2 * steps, 2):
        best = gains[:, :made].max(axis=1, keepdims=True)
        is_tied = gains[:, :made] >= best - tolerance
        slot = is_tied.argmax(axis=1)
        if turns is not None:
            slot = np.where(is_tied, turns[waiting[:, :made]], NEVER + 1).argmin(axis=1)
        growing = trees[best[:, 0] > -np.inf]
        split = waiting[growing, slot[growing]]
        chosen[split] = True
        gains[trees, slot] = -np.inf
        for offset, children in enumerate([nodes.left[split], nodes.right[split]]):
            waiting[growing, made + offset] = children
            gains[growing, made + offset] = priority[children]
    return chosen


def _prune_by_price(
    nodes: Nodes, loss: Floats, price: Floats, protected: Bools, as_rpart: bool
) -> None:
    """From the bottom up, keep a split if what it and its kept splits save is worth their price.

    That alone is cost-complexity pruning. rpart also counts a child as a leaf, in its parent's
    figures, when the child's complexity is below the parent's.
    """
    kept_loss, kept_splits, complexity = loss.copy(), np.zeros(len(nodes)), price.copy()
    value = nodes.value @ np.arange(1.0, nodes.value.shape[1] + 1)
    for level in nodes.splits_from_the_bottom():
        first, second = nodes.left[level], nodes.right[level]
        own, tolerance = loss[level], TIE * loss[level]
        below = kept_loss[first] + kept_loss[second]
        splits = kept_splits[first] + kept_splits[second] + 1
        if as_rpart:
            lead = complexity[second] - complexity[first]
            swap = np.where(abs(lead) <= tolerance, value[second] > value[first], lead < 0)
            for child in (np.where(swap, second, first), np.where(swap, first, second)):
                weaker = (own - below) / splits > complexity[child] + tolerance
                below += weaker * (loss[child] - kept_loss[child])
                splits -= weaker * kept_splits[child]
        worth = (own - below) / splits
        keep = clears(worth, own, price[level]) | protected[level]
        kept = level[keep]
        complexity[kept] = worth[keep]
        kept_loss[kept] = below[keep]
        kept_splits[kept] = splits[keep]
        nodes.unlink(level[~keep])

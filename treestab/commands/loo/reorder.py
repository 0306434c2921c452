"""Omissions that move a level through its node's order, and the new cuts that they bring.

A level that jumps from place p to place q invalidates the cuts in between. Each is replaced by a
cut of the old order with that one level put on the other side.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treestab.arrays import (
    Array,
    Bools,
    Columnar,
    Floats,
    Groups,
    Ints,
    paired,
    prefix_sums,
    stable_order,
)
from treestab.commands.loo.scoring import Omissions
from treestab.tree.batch import Batch
from treestab.tree.cuts import Cuts
from treestab.tree.levels import LevelOrder
from treestab.tree.losses.base import CANCELLATION, AdditiveLoss, Extremes
from treestab.tree.rules import NONE
from treestab.tree.search import scan_lines
from treestab.tree.training import Frontier


@dataclass(frozen=True, eq=False)
class Jumps(Columnar):
    omission: Ints
    ordering: Ints
    old: Ints
    new: Ints  # NONE where it cannot be worked out precisely

    def invalidate(self, omission: Ints, ordering: Ints, low: Ints) -> Bools:
        """Whether each omission jumps over the cut at `low` in the ordering."""
        stride = int(max(ordering.max(initial=0), self.ordering.max())) + 1
        keys, asked = self.omission * stride + self.ordering, omission * stride + ordering
        order, invalid = stable_order(keys), np.zeros(len(asked), dtype=bool)
        near = np.flatnonzero(np.isin(omission, self.omission, kind="table"))
        jump = order.take(np.searchsorted(keys[order], asked[near]), mode="clip")
        is_between = (self.old[jump] <= low[near]) != (self.new[jump] <= low[near])
        invalid[near] = (keys[jump] == asked[near]) & is_between
        return invalid


class Reordering(NamedTuple):
    jumps: Jumps
    cuts: Cuts
    cut: Ints  # pairs of a new cut and an omission that brings it about
    omission: Ints


def reorderings(
    frontier: Frontier, omissions: Omissions, extremes: Extremes, floor: Floats
) -> list[Reordering]:
    """`floor` is the least reach, by node, of a new cut worth scoring."""
    every, by_node = frontier.training.orderings, omissions.by_node(frontier)
    orderings = np.flatnonzero(every.categorical & (every.component != NONE))
    nodes = np.flatnonzero(by_node.counts)

    def visit(batch: Batch, orderings: Ints) -> Reordering | None:
        groups = Groups(by_node.counts[batch.nodes])
        omission, line = groups.counting_from(by_node.starts[batch.nodes]), groups.owners()
        first_entry = frontier.sets.starts[batch.nodes] - np.arange(len(groups)) * batch.width
        omitted = omissions.entry[omission] - groups.spread(first_entry)
        order = LevelOrder(batch, orderings, omitted)
        level = order.level.take(omitted)
        jumping, new = _new_places(order, level)
        if not len(jumping):
            return None
        level = level[jumping]
        old = order.places.take(level).astype(np.intp)
        jumps = Jumps(omission[jumping], orderings[0, line[jumping]], old, new)
        sure = np.flatnonzero(new != NONE)
        by_level = sure[stable_order(level[sure])]
        return Reordering(
            jumps,
            *_new_cuts(batch, orderings[0], order, jumps.take(by_level), level[by_level], floor),
        )

    lines = nodes.repeat(len(orderings)), np.tile(orderings, len(nodes))
    return [found for found in scan_lines(frontier, *lines, visit, extremes) if found]


def _new_places(order: LevelOrder, level: Ints) -> tuple[Ints, Ints]:
    """Which omissions move their level, and to what place."""
    slots = order.keys.shape[-1]
    codes = order.codes_in_order[0]
    keys = np.take_along_axis(order.keys[0], codes, axis=-1)
    padded = np.hstack([np.full((len(keys), 1), -np.inf), keys, np.full((len(keys), 1), np.inf)])
    before, after = (
        np.take_along_axis(padded, order.places[0].astype(np.intp) + step, axis=-1).take(level)
        for step in (-1, 1)
    )
    old_key, new_key = order.keys.take(level), order.keys_without
    stays = ((before < new_key) & (new_key < after)) | (new_key == old_key)
    maybe = np.flatnonzero(~stays & (order.counts.take(level) > 1))
    level, old_key, new_key = level[maybe], old_key[maybe], new_key[maybe]
    line, code = np.divmod(level, slots)

    # Count the levels ahead: those with a lower key, and those with an equal key and earlier name.
    lines = np.arange(len(keys))[:, None]
    sorted_keys, asked = paired(lines, keys).ravel(), paired(line, np.nan_to_num(new_key))
    ahead = np.searchsorted(sorted_keys, asked)
    if len(tied := np.flatnonzero(sorted_keys[ahead] == asked)):
        runs = Groups.of_equal(sorted_keys)
        by_name = runs.spread(runs.starts) * slots + codes.ravel()
        ahead[tied] = np.searchsorted(by_name, ahead[tied] * slots + code[tied])
    new = np.where(np.isnan(new_key), NONE, ahead - line * slots + (new_key < old_key))
    moves = new != order.places.take(level)
    return maybe[moves], new[moves]


def _new_cuts(
    batch: Batch, orderings: Ints, order: LevelOrder, jumps: Jumps, level: Ints, floor: Floats
) -> tuple[Cuts, Ints, Ints]:
    """The jumps are grouped by level, and share the cuts that their level passes."""
    loss, slots = batch.training.loss, order.keys.shape[-1]
    jumpers = Groups.of_equal(level)
    level, old = level[jumpers.starts], jumps.old[jumpers.starts]
    lowest = np.minimum(jumpers.min(jumps.new), old)
    passed = Groups(np.maximum(jumpers.max(jumps.new), old) - lowest)
    jumper, over = passed.owners(), passed.counting_from(lowest)
    level, upward = level[jumper], over >= old[jumper]
    low, sign = over + 2 * upward - 1, 1 - 2 * upward  # a level that moves up leaves the left
    line = level // slots
    slot = line * (slots + 1) + low

    def sides(per_level: Array) -> tuple[Array, Array]:
        in_order = np.take_along_axis(
            per_level.reshape(-1, slots), order.codes_in_order[0], axis=-1
        )
        left, right = prefix_sums(in_order)
        own = per_level.take(level) * sign
        return left.take(slot) + own, right.take(slot) - own

    count = sides(order.counts)[0]
    left = right = np.zeros((0, len(level)))
    gain, reach = np.zeros(len(level)), np.full(len(level), np.inf)
    if isinstance(loss, AdditiveLoss):
        assert batch.extremes
        weight, residuals = batch.terms
        terms = [
            weight.values if weight else 1.0 * batch.filled,
            *(term.values for term in residuals),
        ]
        sums = [order.tally.sums(term) for term in terms]
        left, right = map(np.array, zip(*map(sides, sums), strict=True))
        gain = loss.score(left) + loss.score(right)
        extremes = batch.extremes.per_cut(line)
        reach = loss.reach(gain, left, right, extremes)
        # Taking a very heavy level from a side leaves too few digits for what remains.
        vague = np.where(upward, left[0], right[0]) < CANCELLATION * sums[0].take(level)
        left[:, vague], right[:, vague], reach[vague] = np.nan, np.nan, np.inf

    kept = np.flatnonzero(reach >= floor[batch.nodes].take(line))
    line, low, jumper, over = line[kept], low[kept], jumper[kept], over[kept]
    cuts = Cuts(
        node=batch.nodes[line],
        ordering=orderings[line],
        count=count[kept],
        gain=gain[kept],
        reach=reach[kept],
        before=low,
        low=low,
        high=np.full(len(kept), NONE),
        after=np.full(len(kept), NONE),
        missing=np.zeros(len(kept), dtype=np.intp),
        order=order.keep(line),
        moved=level[kept] % slots,
        left=left[:, kept].T,
        right=right[:, kept].T,
    )
    pairs = Groups(jumpers.counts[jumper])
    jump, over = pairs.counting_from(jumpers.starts[jumper]), pairs.spread(over)
    passes = (jumps.old[jump] <= over) != (jumps.new[jump] <= over)
    return cuts, pairs.owners()[passes], jumps.omission[jump[passes]]

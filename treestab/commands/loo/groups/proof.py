"""Proving, with no search, that omitting a group of rows leaves a node as it is.

A cut's gain without a group follows from the sums on its two sides, less the group's. A split
*stands* if its rule is unchanged and it leads every other cut by a margin far above rounding. A
leaf stands if no cut comes that near to --min-gain. Whatever is in doubt is left to the search.

A *tally* is a count of rows followed by the loss's `Sums`, along the first axis of an array.
"""

from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Floats, Ints, by_bin, distinct, portions, ratio
from treestab.commands.loo.groups.sums import Envelope, all_but_each, on_each_side
from treestab.tree.orderings import MISSING_FIRST
from treestab.tree.sets import RowSets
from treestab.tree.training import Frontier

MARGIN = 1e-7  # of the node's loss
TIED_LEVELS = 1e-9  # of the largest key: levels this close could come in either order
CELLS_AT_ONCE = 1 << 14  # pairs of a group and a cut
FEWEST_TO_BOUND = 16  # groups; one bound for them all costs about as much as scoring this many
FEW_CUTS = 256  # more than this, and than half the rows, are as quick to search as to score


class _Claim(NamedTuple):
    """What is to be proved: that no cut but the node's own gains as much as the ceiling."""

    ceiling: Floats  # by group
    goes_left: Bools  # by entry; nowhere at a leaf
    ordering: int  # the first of the split's column; past the last at a leaf


class Trial:
    """One node, and the groups that have rows in it."""

    def __init__(self, node: Frontier, groups: RowSets) -> None:
        """`groups` lists the entries of each group."""
        assert node.training.loss.by_sums
        self._node, self._groups, self._loss = node, groups, node.training.loss.by_sums
        self._orderings, self._rows = node.training.orderings, len(node.sets.rows)
        sums = np.array(node.statistics.sums(np.arange(self._rows)))
        self._tallies = np.vstack([np.ones(self._rows), sums])
        self._margin = MARGIN * node.summary.loss[0]
        self._rest_score = self._loss.score(all_but_each(groups.sum(sums[:, groups.rows])))
        self._envelope = Envelope(self._loss, node.cases, sums, groups)

    def leaf_stands(self, asked: Ints, min_gain: Floats) -> Ints:
        """Those of the `asked` groups that leave a leaf. `min_gain` is by group."""
        nowhere = np.zeros(self._rows, dtype=bool)
        return self._unrivalled(
            asked, _Claim(min_gain - self._margin, nowhere, len(self._orderings))
        )

    def split_stands(self, asked: Ints, column: int, goes_left: Bools) -> tuple[Ints, Floats]:
        """Those of the `asked` groups that leave the split, and its gain without each group."""
        ordering = int(np.searchsorted(self._orderings.column, column))
        side = (~goes_left).astype(np.intp)
        whole = on_each_side(by_bin(self._tallies, side, 2)[:, None])
        removed = on_each_side(self._removed(np.arange(len(self._groups)), side, 2))
        gain = self._gains(whole, removed)[:, 0]
        is_hopeful = np.isfinite(gain) & ~self._changes_rule(ordering, goes_left)
        claim = _Claim(gain - self._margin, goes_left, ordering)
        return self._unrivalled(asked[is_hopeful[asked]], claim), gain

    def _changes_rule(self, ordering: int, goes_left: Bools) -> Bools:
        """Whether each group has every row of a level, of a value beside the cut, or with a gap."""
        codes, groups = self._codes(ordering), self._groups
        matters = np.ones(self._rows, dtype=bool)
        if not self._orderings.is_categorical[ordering]:
            matters = codes > self._orderings.size[ordering]
            below = codes[goes_left & ~matters].max(initial=0)
            above = codes[~goes_left].min()
            matters |= (codes == below) | (codes == above)
        chosen = matters[groups.rows]
        owners, codes = groups.owners()[chosen], codes[groups.rows[chosen]]
        first, value = distinct(codes)
        is_shared = np.bincount(value, owners != owners[first][value]) > 0
        changes = np.zeros(len(groups), dtype=bool)
        changes[owners[first[~is_shared]]] = True
        return changes

    def _unrivalled(self, groups: Ints, claim: _Claim) -> Ints:
        """The groups for which the claim holds in every ordering."""
        orderings = self._orderings
        # Groups with like ceilings share a bound.
        groups = groups[np.argsort(claim.ceiling[groups] + self._rest_score[groups])]
        for ordering in np.unique(orderings.source, return_index=True)[1].tolist():
            if not len(groups):
                break
            codes = self._codes(ordering)
            first, value = distinct(codes)
            if orderings.is_categorical[ordering]:
                groups = self._unrivalled_by_levels(groups, claim, ordering, value)
            elif not orderings.missing_first[ordering] or codes[first[0]] == MISSING_FIRST:
                groups = self._unrivalled_by_values(groups, claim, value)
        return groups

    def _unrivalled_by_values(self, groups: Ints, claim: _Claim, value: Ints) -> Ints:
        """`value` ranks the entries along a numeric ordering, and cut `k` falls after value `k`."""
        values, min_leaf = int(value.max()) + 1, self._node.training.model.min_leaf
        whole = on_each_side(by_bin(self._tallies, value, values))
        winners_left = np.cumsum(np.bincount(value, claim.goes_left))[:-1].astype(float)
        # A cut that parts the rows as the split does has lost that tie once, and would again.
        is_alias = np.logical_or(*_matches(claim, whole[0, 0], winners_left))
        cuts = np.flatnonzero((whole[:, 0] >= min_leaf).all(axis=0) & ~is_alias)
        most_score = self._envelope.along(value, values)

        proved, pending = [groups[:0]], [(groups, cuts)]
        while pending:
            groups, cuts = pending.pop()
            if len(groups) >= FEWEST_TO_BOUND and len(groups) * len(cuts) > CELLS_AT_ONCE:
                floor = (claim.ceiling[groups] + self._rest_score[groups]).min()
                cuts = cuts[most_score(groups, cuts) >= floor - self._margin]
            if not len(cuts):
                proved.append(groups)
            elif len(groups) > 1 and len(groups) * len(cuts) > CELLS_AT_ONCE:
                if len(groups) >= FEWEST_TO_BOUND or self._are_few(len(cuts)):
                    pending += [(half, cuts) for half in np.array_split(groups, 2)[::-1]]
            else:
                removed = self._removed(groups, value, len(cuts) + 1, cuts)
                gains = self._gains(whole[:, :, None, cuts], on_each_side(removed))
                proved.append(groups[gains.max(axis=1) < claim.ceiling[groups]])
        return np.concatenate(proved)

    def _unrivalled_by_levels(
        self, groups: Ints, claim: _Claim, ordering: int, level: Ints
    ) -> Ints:
        """`level` numbers each entry's level. Each group puts the levels in an order of its own."""
        levels = int(level.max()) + 1
        if levels == 1:
            return groups
        is_subsets = self._orderings.is_subsets[ordering]
        if not self._are_few(levels) or (is_subsets and ordering == claim.ordering):
            return groups[:0]
        whole = by_bin(np.vstack([self._tallies, claim.goes_left]), level, levels)[:, None]
        holds = []
        for part in portions(np.full(len(groups), levels), CELLS_AT_ONCE):
            removed = self._removed(groups[part], level, levels)
            rest, is_precise = self._loss.less(whole[1:-1], removed[1:])
            is_left_over = whole[0] > removed[0]
            if is_subsets:  # no subset gains more than parting all the levels would
                best = (self._loss.score(rest) * is_left_over).sum(axis=1)
                best -= self._rest_score[groups[part]]
            else:
                keys = np.where(is_left_over, ratio(rest[-1], rest[0]), np.finfo(float).max)
                best = self._best_rival_in_order(claim, ordering, keys, whole, removed)
            is_sure = (is_precise | ~is_left_over).all(axis=1)
            holds.append(is_sure & (best < claim.ceiling[groups[part]]))
        return groups.compress(np.concatenate(holds))

    def _best_rival_in_order(
        self, claim: _Claim, ordering: int, keys: Floats, whole: Floats, removed: Floats
    ) -> Floats:
        """By group, along the order of `keys` (groups, levels).

        After its tally, `whole` counts each level's rows that the split sends left.
        """
        order = np.argsort(keys, axis=1)
        whole = on_each_side(whole[:, 0, order])
        removed = on_each_side(np.take_along_axis(removed, order[None], axis=2))
        # However tied levels are ordered, no cut among them gains more than one at their ends.
        largest_key = np.abs(ratio(self._tallies[-1], self._tallies[1])).max()
        is_tied = np.diff(np.take_along_axis(keys, order, axis=1)) <= TIED_LEVELS * largest_key
        touches_tie = is_tied.copy()
        touches_tie[:, 1:] |= is_tied[:, :-1]
        touches_tie[:, :-1] |= is_tied[:, 1:]
        gains = self._gains(whole[:, :-1], removed, whatever_the_limits=touches_tie)

        is_same, is_mirrored = _matches(claim, whole[0, 0], whole[0, -1])
        if ordering >= claim.ordering:  # on an earlier column, an alias would win the tie
            gains[(is_same | is_mirrored) & ~touches_tie] = -np.inf
        if ordering == claim.ordering:  # the split must still be a cut along the order
            gains[~is_same.any(axis=1)] = np.inf
        return np.asarray(gains.max(axis=1))

    def _gains(
        self, whole: Floats, removed: Floats, whatever_the_limits: Bools | bool = False
    ) -> Floats:
        """(groups, cuts), from tallies of the shape (sides, tally, groups, cuts).

        A cut that is not allowed gains -inf, and one whose sums have lost their digits +inf.
        """
        rows = (whole[:, 0] - removed[:, 0]).min(axis=0)
        least_rows = np.where(whatever_the_limits, 1, self._node.training.model.min_leaf)
        sides, (is_precise, is_allowed) = [], np.ones((2, *rows.shape), dtype=bool)
        for sums, part in zip(whole[:, 1:], removed[:, 1:], strict=True):
            rest, has_digits = self._loss.less(sums, part)
            admitted = self._loss.admits(rest)
            is_allowed &= (rest[0] >= self._node.least_weight) & (admitted is None or admitted)
            is_precise &= has_digits
            sides.append(rest)
        with np.errstate(all="ignore"):  # at sides that are left empty
            gains = np.where(is_allowed | whatever_the_limits, self._loss.gain(*sides), -np.inf)
        return np.where(rows < least_rows, -np.inf, np.where(is_precise, gains, np.inf))

    def _removed(self, groups: Ints, value: Ints, bins: int, cuts: Ints | None = None) -> Floats:
        """What each group has in each bin: (tally, groups, bins).

        A bin is one value, or if there are `cuts` all the values between two of them.
        """
        entries = self._groups.take(groups)
        own = value[entries.rows]
        cell = entries.owners() * bins + (own if cuts is None else np.searchsorted(cuts, own))
        removed = by_bin(self._tallies[:, entries.rows], cell, len(groups) * bins)
        return removed.reshape(-1, len(groups), bins)

    def _codes(self, ordering: int) -> Ints:
        """The code of each of the node's rows."""
        return np.asarray(
            self._orderings.codes[self._orderings.source[ordering]][self._node.sets.rows]
        )

    def _are_few(self, cuts: int) -> bool:
        return cuts <= max(self._rows // 2, FEW_CUTS)


def _matches(claim: _Claim, rows_left: Floats, also_left: Floats) -> tuple[Bools, Bools]:
    """Whether cuts send left the rows that the split does, and whether just the others.

    `also_left` counts the rows on each cut's left that the split sends left too.
    """
    left, right = claim.goes_left.sum(), (~claim.goes_left).sum()
    return (rows_left == left) & (also_left == left), (rows_left == right) & (also_left == 0)

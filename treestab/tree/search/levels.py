"""The order in which a node puts the levels of a categorical column: by prediction, then name."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Floats, Groups, Ints, paired, prefix_sums
from treestab.tree.losses.base import Cases
from treestab.tree.search.batch import Batch

NO_ENTRIES = np.zeros(0, dtype=np.intp)


class Moves(NamedTuple):
    """Omissions that move their row's level through the order."""

    omission: Ints  # a position among the omitted entries
    level: Ints
    old: Ints  # its place, from 1
    new: Ints
    is_precise: Bools  # otherwise `new` is unknown


class Passed(NamedTuple):
    """Cuts that appear when a level passes through the order. Sums have the shape (sums, cuts)."""

    low: Ints  # the old order is cut after this place, and the level put on the other side
    is_upward: Bools  # whether the level has left the left side
    donor: Floats  # the sums of the side that it has left, still with it
    own: Floats  # its own sums
    receiver: Floats  # the sums of the side that it has joined, still without it

    def sides(self, rest: Floats | Sequence[Floats] | None = None) -> tuple[Floats, Floats]:
        """The sums on the left and the right. `rest` is the donor less the level, if known."""
        gave = self.donor - self.own if rest is None else np.asarray(rest)
        took = self.receiver + self.own
        return np.where(self.is_upward, gave, took), np.where(self.is_upward, took, gave)


class LevelOrder:
    """The order of each scan in a batch. Arrays have the shape (orderings, nodes, codes).

    A *level* is a position in those arrays when flattened, and so belongs to one scan.
    """

    def __init__(self, batch: Batch, orderings: Ints, omitted: Ints = NO_ENTRIES) -> None:
        """`omitted` are flat positions in (orderings, nodes, width), for `moves` to ask about."""
        every, self._batch = batch.training.orderings, batch
        self.histogram = batch.histogram(orderings)
        self.codes = self.histogram.shape[-1]
        is_level = np.arange(self.codes) <= every.size[orderings][..., None] + 1  # not the padding
        self.counts = self.histogram.counts.astype(np.intp) * is_level

        self.omitted_levels = self.histogram.bin_of_row.take(omitted) if len(omitted) else omitted
        cases = self._cases(every.direction[orderings])
        self._found = batch.training.loss.level_keys(cases, self.histogram, omitted)
        self.keys = np.where(self.counts > 0, self._found.keys.reshape(self.counts.shape), np.inf)
        self.codes_in_order = np.argsort(self.keys, axis=-1, kind="stable")
        self.places = np.empty(self.keys.shape, dtype=np.uint32)  # from 1; 0 if the node lacks it
        rising = np.arange(1, self.codes + 1, dtype=np.uint32)
        np.put_along_axis(self.places, self.codes_in_order, rising, axis=-1)
        self.places *= self.counts > 0

    def _cases(self, direction: Floats) -> Cases:
        """Each row's response along its scan's direction, in a shape that `Histogram` sums."""
        batch = self._batch
        target, weight = batch.cases
        if len(target) <= 2:
            return Cases(target[-1], weight)
        along = np.take_along_axis(direction, batch.classes()[None], axis=-1)
        return Cases(along - along.min(axis=-1, keepdims=True), weight)

    def bin_of_slot(self) -> Ints:
        """The level at each place. No level has the code 0, so that stands at place 0."""
        codes = np.zeros_like(self.codes_in_order)
        codes[..., 1:] = self.codes_in_order[..., :-1]
        return codes + np.arange(0, codes.size, self.codes).reshape(*codes.shape[:2], 1)

    def places_of_rows(self) -> Ints:
        """The place of each row's level, with the padding last: (orderings, nodes, width)."""
        return np.where(self.places, self.places, self.codes - 1).take(self.histogram.bin_of_row)

    def keep(self, scans: Ints) -> Ints:
        """Store the orders of these scans, and return what a rule needs to find each."""
        used, which = np.unique(scans, return_inverse=True)
        return self._batch.training.orders.add(self.places.reshape(-1, self.codes)[used])[which]

    def moves(self) -> Moves:
        """Which of the omitted entries move their level, and to what place."""
        level, (_, new_key, is_precise) = self.omitted_levels, self._found
        keys = np.take_along_axis(self.keys, self.codes_in_order, axis=-1).reshape(-1, self.codes)
        scan, old = level // self.codes, self.places.take(level).astype(np.intp)
        # With one infinite key before each scan's, a place indexes its own key.
        fenced = np.hstack([np.full((len(keys), 1), -np.inf), keys]).ravel()
        own = scan * (self.codes + 1) + old
        is_between = (fenced.take(own - 1) < new_key) & (new_key < fenced.take(own + 1))
        stays = is_precise & (is_between | (new_key == fenced.take(own)))
        maybe = np.flatnonzero(~stays & (self.counts.take(level) > 1))  # a lone row takes it along

        level, old, new_key = level[maybe], old[maybe], new_key[maybe]
        ahead = self._levels_ahead(keys, level, new_key)
        new = ahead + (new_key < self.keys.take(level))  # moving up, it has counted itself
        moving = (new != old) | ~is_precise[maybe]
        return Moves._make(each[moving] for each in (maybe, level, old, new, is_precise[maybe]))

    def _levels_ahead(self, keys: Floats, level: Ints, key: Floats) -> Ints:
        """How many of its scan's levels have a lower key, or an equal key and an earlier name."""
        scan, code = np.divmod(level, self.codes)
        in_order, asked = paired(np.arange(len(keys))[:, None], keys).ravel(), paired(scan, key)
        ahead = np.searchsorted(in_order, asked)
        if len(tied := np.flatnonzero(in_order[ahead] == asked)):
            equal = Groups.of_equal(in_order)
            by_name = equal.spread(equal.starts) * self.codes + self.codes_in_order.ravel()
            ahead[tied] = np.searchsorted(by_name, ahead[tied] * self.codes + code[tied])
        return np.asarray(ahead - scan * self.codes)

    def passing(self, per_level: Floats, level: Ints, over: Ints) -> Passed:
        """The cut with `over` levels on its left, once `level` has moved across it.

        `per_level` has the shape (sums, orderings, nodes, codes), as the histogram gives each sum.
        """
        is_upward = over >= self.places.take(level)
        low = np.where(is_upward, over + 1, over - 1)
        in_order = np.take_along_axis(per_level, self.codes_in_order[None], axis=-1)
        cut = level // self.codes * (self.codes + 1) + low
        left, right = (
            side.reshape(len(per_level), -1).take(cut, axis=1)
            for side in prefix_sums(in_order.reshape(-1, self.codes))
        )
        own = per_level.reshape(len(per_level), -1).take(level, axis=1)
        donor, receiver = np.where(is_upward, left, right), np.where(is_upward, right, left)
        return Passed(low, is_upward, donor, own, receiver)

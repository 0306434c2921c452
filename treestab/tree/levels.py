"""The order in which a node puts the levels of a categorical column: by mean, then by name."""

import numpy as np

from treestab.arrays import Ints
from treestab.tree.batch import Batch
from treestab.tree.lines import Tally
from treestab.tree.losses.base import Cases
from treestab.tree.rules import NONE

NO_ENTRIES = np.zeros(0, dtype=np.intp)


class LevelOrder:
    """Arrays have the shape (orderings, nodes, codes).

    `omitted` are flat positions in (orderings, nodes, width); `keys_without` has, for each, the key of
    its level once it is gone.
    """

    def __init__(self, batch: Batch, orderings: Ints, omitted: Ints = NO_ENTRIES) -> None:
        every = batch.training.orderings
        self.tally = Tally(batch.codes(orderings), int(every.size[orderings].max()) + 2)
        shape, slots = self.tally.shape, self.tally.shape[-1]
        self.level = self.tally.bins
        is_level = np.arange(slots) <= every.size[orderings][..., None] + 1  # and not the padding
        self.counts = self.tally.counts.astype(np.intp) * is_level

        component = every.component[orderings][..., None]
        cases = self._cases(batch, np.maximum(component, 0))
        keys, self.keys_without = batch.training.loss.level_keys(
            cases, self.level.ravel(), self.tally.counts.ravel(), omitted
        )
        keys = keys.reshape(shape)
        if (component == NONE).any():
            fixed = every.fixed_order[orderings].take(range(slots), axis=-1, mode="clip")
            keys = np.where(component == NONE, fixed, keys)
        self.keys = np.where(self.counts > 0, keys, np.inf)

        self.codes_in_order = np.argsort(self.keys, axis=-1, kind="stable")
        self.places = np.empty(shape, dtype=np.uint32)  # from 1; 0 for a level that the node lacks
        places = np.arange(1, slots + 1, dtype=np.uint32)
        np.put_along_axis(self.places, self.codes_in_order, places, axis=-1)
        self.places *= self.counts > 0
        self._orders = batch.training.orders

    def _cases(self, batch: Batch, component: Ints) -> Cases:
        target, weight = batch.training.cases
        rows = np.where(batch.filled, batch.rows, batch.rows[:, :1])
        if (component == component.flat[0]).all():
            component = component[:1, :1]
        target = target.take(component * target.shape[1] + rows)
        # Measured from the lowest response, the terms of a mean cannot cancel.
        target -= target.min(axis=-1, keepdims=True)
        return Cases(
            np.broadcast_to(target, self.level.shape).reshape(1, -1),
            None if weight is None else np.broadcast_to(weight[rows], self.level.shape).ravel(),
        )

    def bins_by_place(self) -> Ints:
        """The tally's flat bin at each place. No level has code 0, so that stands at place 0."""
        bins = np.zeros_like(self.codes_in_order)
        bins[..., 1:] = self.codes_in_order[..., :-1]
        return bins + np.arange(0, bins.size, bins.shape[-1]).reshape(*bins.shape[:2], 1)

    def places_of_rows(self) -> Ints:
        """The place of each row's level, with padding last."""
        return np.where(self.places, self.places, self.places.shape[-1] - 1).take(self.level)

    def keep(self, lines: Ints) -> Ints:
        """Store the orders of these lines, and return what a rule needs to find each."""
        used, which = np.unique(lines, return_inverse=True)
        return self._orders.add(self.places.reshape(-1, self.places.shape[-1])[used])[which]

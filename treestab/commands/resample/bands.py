"""How far each row's prediction moves: its mean shift, and the band that holds 95% of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treestab.arrays import Floats, Ints
from treestab.commands.resample.profiles import Profiles, merge_rows
from treestab.comparison.compare import distance, relative_distance
from treestab.data.dataset import Records
from treestab.tree.tree import Tree

BAND = (0.025, 0.975)
MOST_SAMPLES = 2000  # a band rests on at most this many
ROOM = 36  # predictions of a row that are gathered between one sort and the next


@dataclass(frozen=True, eq=False)
class RowBands:
    """The rows of one table. For classes, a prediction is the share of the row's likeliest one."""

    records: Records
    predictions: Floats  # the original tree's
    shifts: Floats  # the mean absolute shift
    relative_shifts: Floats  # that, as a share of the prediction
    band: Floats  # (2, rows)


class Routed(NamedTuple):
    """One table's profiles in some trees. Leaves take far less room than predictions would."""

    leaves: Ints  # (trees, profiles)
    values: Floats  # (nodes, components)
    shifts: Floats  # (profiles,): summed over the trees

    @classmethod
    def of(cls, profiles: Profiles, tree: Tree, leaves: Ints, values: Floats) -> Routed:
        original = tree.nodes.value.take(profiles.leaves, axis=0)
        shifts = sum(distance(values.take(each, axis=0), original) for each in leaves)
        return cls(leaves.astype(np.min_scalar_type(len(values))), values, np.asarray(shifts))


class Gatherer:
    """Builds one table's RowBands from the trees as they come."""

    def __init__(self, records: Records, tree: Tree, samples: int) -> None:
        self.profiles, self._profile_of_row = merge_rows(records, tree)
        self._records, self._samples = records, samples
        self._original = tree.nodes.value[self.profiles.leaves]
        self._likeliest = self._original.argmax(axis=1)
        self._shifts = np.zeros(len(self._original))
        self._tails = _Tails(len(self._original), samples)

    def add(self, routed: Routed) -> None:
        self._shifts += routed.shifts
        self._tails.add(routed.values[routed.leaves, self._likeliest])

    def finish(self) -> RowBands:
        """Give each row its profile's figures."""
        original, shifts, rows = self._original, self._shifts / self._samples, self._profile_of_row
        relative = relative_distance(original, original + shifts[:, None])
        band = self._tails.band()[:, rows]
        return RowBands(
            self._records, original.max(axis=1)[rows], shifts[rows], relative[rows], band
        )


class _Tails:
    """Each row's lowest and highest predictions: all that the band's exact quantiles need."""

    def __init__(self, rows: int, samples: int) -> None:
        self._wanted = min(samples, MOST_SAMPLES)
        self._place = BAND[0] * (self._wanted - 1)  # of the lower quantile, in sorted order
        self._tail = int(self._place) + 2
        self._kept = np.empty((rows, 2 * self._tail + ROOM))
        self._filled = 0

    def add(self, predictions: Floats) -> None:
        """Take in the predictions (samples, rows) of some more trees."""
        predictions = predictions[: self._wanted]
        self._wanted -= len(predictions)
        while len(predictions):
            if self._filled == self._kept.shape[1]:
                self._kept.sort(axis=1)
                self._kept[:, self._tail : 2 * self._tail] = self._kept[:, -self._tail :]
                self._filled = 2 * self._tail
            taken, predictions = np.split(predictions, [self._kept.shape[1] - self._filled])
            self._kept[:, self._filled : self._filled + len(taken)] = taken.T
            self._filled += len(taken)

    def band(self) -> Floats:
        """(2, rows): as `np.quantile(predictions, BAND, axis=0)`."""
        ordered = np.sort(self._kept[:, : self._filled], axis=1)
        low, high = int(np.floor(self._place)), int(np.ceil(self._place))
        near, far = ordered[:, [low, -1 - low]].T, ordered[:, [high, -1 - high]].T
        return np.asarray(near + (far - near) * (self._place - low))

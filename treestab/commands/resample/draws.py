"""Drawing the samples. A batch of them depends only on the data, the seed and its own number."""

from dataclasses import dataclass, replace

import numpy as np

from treestab.analysis.grouping import units_of_rows
from treestab.arrays import Array, Floats, Ints
from treestab.data.dataset import Dataset
from treestab.errors import InputError
from treestab.options.resample import DEFAULT_FRACTION, DEFAULT_NOISE, Resampling
from treestab.tree.rules import LevelOrders
from treestab.tree.sets import RowSets
from treestab.tree.training import Training

ROWS_IN_A_BATCH = 1 << 17  # the draws of every seed depend on this


@dataclass(frozen=True, eq=False)
class Sampler:
    """A *unit* is what is drawn: a row, or with `--group` a group of rows."""

    resampling: Resampling  # with the fraction or the noise filled in
    training: Training
    unit_of_row: Ints  # numbered by content or by name, so the file's order cannot change a draw
    units: int
    exposure: Floats | float

    @classmethod
    def of(cls, data: Dataset, training: Training, resampling: Resampling) -> Sampler:
        """Fill in the defaults that depend on the data, and number the units."""
        if resampling.method == "subsample" and resampling.fraction is None:
            resampling = replace(resampling, fraction=DEFAULT_FRACTION)
        if resampling.method == "noise":
            if data.response.levels:
                raise InputError(
                    "--method noise needs a numeric response. Use bootstrap for classes."
                )
            if data.groups:
                raise InputError(
                    "--method noise keeps every row, so it has no groups to draw. Leave out "
                    "--group, or use --method bootstrap."
                )
            if resampling.noise is None:
                spread = float(data.response.values.std())
                resampling = replace(resampling, noise=DEFAULT_NOISE * spread)
        units = units_of_rows(data, training.rows_by_content())
        exposure = data.exposure.values if data.exposure else 1.0
        return cls(resampling, training, units, int(units.max()) + 1, exposure)

    @property
    def batch_size(self) -> int:
        """How many samples come from one random generator."""
        most = max(ROWS_IN_A_BATCH // len(self.unit_of_row), 1)
        return min(most, max(-(-self.resampling.replicates // 2), most // 8))

    def draw(self, samples: range) -> tuple[Training, RowSets]:
        """What to grow the trees of these samples on. They must be whole batches."""
        batches = [
            self._draw_batch(first // self.batch_size, min(self.batch_size, samples.stop - first))
            for first in samples[:: self.batch_size]
        ]
        drawn = np.concatenate(batches).take(self.unit_of_row, axis=1)  # (samples, rows)
        training = replace(self.training, orders=LevelOrders())
        if self.resampling.method == "noise":
            training = training.take(np.tile(np.arange(len(training)), len(drawn)))
            cases = training.cases._replace(target=self._with_noise(drawn).reshape(1, -1))
            sets = RowSets(np.arange(drawn.size), np.full(len(drawn), drawn.shape[1]))
            return replace(training, cases=cases), sets
        is_drawn = drawn > 0
        sets = RowSets.where(is_drawn)
        if self.resampling.method == "subsample":
            return training, sets
        copies = drawn.compress(is_drawn.ravel())
        if training.takes_copies:
            return training, RowSets(sets.rows, sets.counts, copies.astype(float))
        training = replace(training, orderings=training.orderings.with_repeats())
        return training, RowSets(sets.rows.repeat(copies), drawn.sum(axis=1))

    def _draw_batch(self, batch: int, samples: int) -> Array:
        """(samples, units): how many times each unit is drawn, or its standard normal noise."""
        how, shape = self.resampling, (samples, self.units)
        rng = np.random.default_rng([how.seed, batch])
        if how.method == "noise":
            return rng.standard_normal(shape)
        if how.method == "bootstrap":
            picks = rng.integers(self.units, size=shape)
        else:
            size = max(round((how.fraction or 1) * self.units), 1)
            picks = rng.permuted(np.tile(np.arange(self.units), (samples, 1)), axis=1)[:, :size]
        picks += self.units * np.arange(samples)[:, None]
        return np.bincount(picks.ravel(), minlength=samples * self.units).reshape(shape)

    def _with_noise(self, normal: Floats) -> Floats:
        """The targets (samples, rows), each still one that the loss accepts."""
        target, loss = self.training.cases.target, self.training.loss
        deviation = (self.resampling.noise or 0.0) / self.exposure
        if loss.lowest_response <= 0:
            return np.maximum(target + deviation * normal, loss.lowest_response)
        # Responses must stay above 0, so the noise is lognormal, with the same mean and spread.
        variance = np.log1p((deviation / target) ** 2)
        return np.asarray(target * np.exp(np.sqrt(variance) * normal - variance / 2))

"""`resample`: how often the tree comes back from other samples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.result import Finding, Result
from treestab.analysis.view import TreeView
from treestab.arrays import Floats, Ints
from treestab.commands.resample.cluster import on_cluster
from treestab.commands.resample.replicates import Replicates, Resampler
from treestab.options.gates import Gates
from treestab.options.resample import Resampling
from treestab.tree.rules import NONE
from treestab.work import in_parallel, report_progress

BAND = (0.025, 0.975)
BAND_REPLICATES = 2000  # a band rests on at most this many, so that its memory is bounded
BATCHES_AT_ONCE = 16


@dataclass(frozen=True, eq=False)
class ResampleResult(Result):
    command = "resample"

    tree: TreeView
    resampling: Resampling  # with the noise or the fraction that was used
    survival: Floats  # per node: the share of replicates with no flip at or above it
    first_column: Ints  # per replicate: the predictor of the first split, or NONE
    first_threshold: Floats  # per replicate; NaN unless the first split has one
    used_anywhere: dict[str, float]
    predictions: Floats  # per row, from the original tree; for classes, the likeliest one's share
    row_shifts: Floats  # per row: the mean absolute shift
    band: Floats  # (2, rows)
    agreement: float  # the mean adjusted Rand index of the leaf partitions

    @property
    def replicates(self) -> int:
        return self.resampling.replicates

    @property
    def kept(self) -> float:
        return float(self.survival[0])

    @property
    def survival_error(self) -> Floats:
        return np.sqrt(self.survival * (1 - self.survival) / self.replicates)

    @property
    def mean_abs_shift(self) -> float:
        return float(self.row_shifts.mean())

    @property
    def first_columns(self) -> dict[str, float]:
        """Each column's share of first splits, largest first. Replicates with none are left out."""
        counts = np.bincount(self.first_column[self.first_column != NONE])
        return _shares([column.name for column in self.data.predictors], counts, self.replicates)

    def findings(self, rule: str, gates: Gates) -> Iterator[Finding]:
        for row in self.beyond_max_shift(self.row_shifts, gates).tolist():
            yield Finding(rule, size=float(self.row_shifts[row]), positions=(row,))


def resample(fitted: Fitted, resampling: Resampling) -> ResampleResult:
    resampler = Resampler.of(fitted, resampling)
    count, rows = resampling.replicates, len(fitted.data)
    survived, used = np.zeros(len(fitted.tree)), np.zeros(len(fitted.data.predictors), dtype=int)
    shifts, tails = np.zeros(rows), _Tails(rows, min(count, BAND_REPLICATES))
    first_columns, thresholds, agreement = [], [], 0.0
    for batch in _batches(resampler):
        survived += batch.survived
        used += batch.used
        shifts += batch.shifts
        agreement += batch.agreement
        tails.add(batch.predictions)
        first_columns += batch.first_column.tolist()
        thresholds += batch.first_threshold.tolist()
        report_progress("Resampling", len(thresholds) / count)
    return ResampleResult(
        tree=TreeView(fitted),
        resampling=resampler.resampling,
        survival=survived / count,
        first_column=np.array(first_columns),
        first_threshold=np.array(thresholds),
        used_anywhere=_shares([column.name for column in fitted.data.predictors], used, count),
        predictions=fitted.predictions.max(axis=1),
        row_shifts=shifts / count,
        band=tails.band(),
        agreement=agreement / count,
        data=fitted.data,
        model=fitted.model,
    )


def _batches(resampler: Resampler) -> Iterator[Replicates]:
    """In order, and only a few at a time, so that finished ones cannot pile up."""
    numbers = range(resampler.batches)
    if address := resampler.resampling.scheduler:
        yield from on_cluster(address, resampler)
        return
    for start in numbers[::BATCHES_AT_ONCE]:
        yield from in_parallel(resampler.run, numbers[start : start + BATCHES_AT_ONCE])


def _shares(names: list[str], counts: Ints, total: int) -> dict[str, float]:
    order = np.argsort(-counts, kind="stable")
    return {names[column]: int(counts[column]) / total for column in order if counts[column]}


class _Tails:
    """Each row's lowest and highest predictions: all that the band's exact quantiles need."""

    def __init__(self, rows: int, replicates: int) -> None:
        self._wanted = replicates
        self._place = BAND[0] * (replicates - 1)
        self._tail = int(self._place) + 2
        self._kept = np.empty((rows, 2 * self._tail + 36))
        self._filled = 0

    def add(self, predictions: Floats) -> None:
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
        ordered = np.sort(self._kept[:, : self._filled], axis=1)
        low, high = int(np.floor(self._place)), int(np.ceil(self._place))
        near, far = ordered[:, [low, -1 - low]].T, ordered[:, [high, -1 - high]].T
        return np.asarray(near + (far - near) * (self._place - low))

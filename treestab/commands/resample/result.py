"""`resample`: how often the tree comes back from other samples."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
lazy import pandas as pd

from treestab.analysis import subjects
from treestab.analysis.fitted import Fitted
from treestab.analysis.result import Finding, Result
from treestab.analysis.treediff import Shifted
from treestab.analysis.view import TreeView
from treestab.arrays import Floats, Ints
from treestab.commands.resample import choices
from treestab.commands.resample.bands import Gatherer, RowBands
from treestab.commands.resample.cluster import on_cluster
from treestab.commands.resample.draws import Sampler
from treestab.commands.resample.replicates import Resampler
from treestab.commands.resample.splits import AllSplits
from treestab.data.dataset import Records
from treestab.options.gates import MAX_SHIFT, Gates
from treestab.options.model import DEPTH_LIMIT
from treestab.options.resample import Resampling
from treestab.tree.rules import NONE
from treestab.work import in_processes, start_workers

ACTIVITY = "Resampling"
MOST_SPLITS_KEPT = 250_000  # of all the samples' trees together, unless --splits asks for them all
FEWEST_LEVELS_KEPT = 3
CATEGORIES_PER_SPLIT = 200  # a split on a column with this many counts as one more
LONG_WORK = 4_000_000  # rows, over all the samples, that take about a second


@dataclass(frozen=True, eq=False)
class ResampleResult(Result):
    command = "resample"

    tree: TreeView
    resampling: Resampling  # with the noise or the fraction that was used
    rows: RowBands
    at: RowBands | None
    lists_splits: bool  # whether the CSV holds splits, and not rows
    node_survival: Floats  # (nodes,): the share of samples with no flip at or above each
    agreement: float  # the mean adjusted Rand index of the leaf partitions
    leaf_counts: Ints  # (samples,)
    gains: Floats  # (samples, columns): what each tree's splits on each column save
    sample_splits: AllSplits  # of very large trees, only the upper levels'

    @property
    def second_table(self) -> Records | None:
        return self.at.records if self.at else None

    @property
    def predictions(self) -> Floats:
        return self.rows.predictions

    @property
    def row_shifts(self) -> Floats:
        return self.rows.shifts

    @property
    def band(self) -> Floats:
        return self.rows.band

    @property
    def replicates(self) -> int:
        return self.resampling.replicates

    @property
    def kept(self) -> float:
        """The share of samples in which the first split survives."""
        return float(self.node_survival[0])

    @property
    def mean_abs_shift(self) -> float:
        return float(self.row_shifts.mean())

    @cached_property
    def survival(self) -> dict[str, float]:
        """For each split, by its path, the share of samples with no flip at or above it."""
        return self._by_split(self.node_survival)

    @cached_property
    def survival_error(self) -> dict[str, float]:
        """The Monte Carlo standard error of each split's survival."""
        return self._by_split(
            np.sqrt(self.node_survival * (1 - self.node_survival) / self.replicates)
        )

    @cached_property
    def cuts(self) -> dict[str, choices.Cuts]:
        """For each split, where the trees that reach its node and use its column cut that."""
        return choices.cuts_by_node(self.data, self.tree.structure, self.sample_splits)

    @cached_property
    def depths(self) -> list[dict[str, choices.Choice]]:
        """For each depth from the root's, the columns chosen there and their cuts."""
        return choices.choices_by_depth(self.data, self.sample_splits, self.replicates)

    @cached_property
    def importance(self) -> dict[str, choices.Importance]:
        """Each column's share of what a tree's splits save, with its spread, largest first."""
        return choices.importance(self.data, self.tree.structure, self.gains)

    @property
    def sizes(self) -> dict[int, float]:
        """The share of samples whose tree has each number of leaves."""
        sizes, counts = np.unique(self.leaf_counts, return_counts=True)
        return dict(zip(sizes.tolist(), (counts / self.replicates).tolist(), strict=True))

    @property
    def first_columns(self) -> dict[str, float]:
        """Each column's share of first splits, largest first. Samples with none are left out."""
        return self._shares(np.bincount(self.first_column[self.first_column != NONE]))

    @property
    def used_anywhere(self) -> dict[str, float]:
        """The share of samples whose tree uses each column, largest first."""
        return self._shares(np.count_nonzero(self.gains, axis=0))

    @cached_property
    def first_column(self) -> Ints:
        """(samples,): the predictor of each tree's first split, or NONE."""
        splits, columns = self.sample_splits, np.full(self.replicates, NONE)
        is_first = splits.places.depth == 0
        columns[splits.places.sample[is_first]] = splits.column[is_first]
        return columns

    @property
    def has_every_split(self) -> bool:
        return len(self.sample_splits) == int((self.leaf_counts - 1).sum())

    def splits_frame(self) -> pd.DataFrame:
        """Every split of every sample's tree: what `--splits --format csv` prints."""
        return replace(self, lists_splits=True).to_frame()

    def findings(self, rule: str, gates: Gates) -> Iterator[Finding]:
        return self._shift_findings(gates) if rule == MAX_SHIFT else self._rare_splits(rule, gates)

    def _shift_findings(self, gates: Gates) -> Iterator[Finding]:
        """One for each row of the data, and one for all the rows of `--at`."""
        for table in filter(None, (self.rows, self.at)):
            shifts = table.relative_shifts if gates.shift_is_relative else table.shifts
            beyond = self.beyond_max_shift(shifts, gates).tolist()
            if table is self.rows:
                for row in beyond:
                    yield Finding(MAX_SHIFT, size=float(shifts[row]), positions=(row,))
            elif beyond:
                size = float(shifts.max())
                yield Shifted(
                    MAX_SHIFT, None, "--at", size, records=table.records, beyond=tuple(beyond)
                )

    def _rare_splits(self, rule: str, gates: Gates) -> Iterator[Finding]:
        """Shallowest first. A tree with no split is judged by how often it stays a single leaf."""
        tree = self.tree.structure
        judged = tree.splits.tolist() or [0]
        for index in sorted(judged, key=lambda index: tree.nodes.depth[index]):
            survival = float(self.node_survival[index])
            if tree.nodes.depth[index] < gates.levels and survival < (gates.min_survival or 0):
                node = self.tree.node(index)
                subject = subjects.of_split(node) if node.split else "no split"
                yield Finding(rule, node.path, subject, survival)

    def _by_split(self, figures: Floats) -> dict[str, float]:
        tree = self.tree.structure
        return {tree.paths[node]: float(figures[node]) for node in tree.splits}

    def _shares(self, counts: Ints) -> dict[str, float]:
        """Counts by predictor as shares of the samples, by name, largest first and without 0s."""
        return {
            self.data.predictors[column].name: int(counts[column]) / self.replicates
            for column in np.argsort(-counts, kind="stable")
            if counts[column]
        }


def start_workers_for(rows: int, resampling: Resampling) -> None:
    """Start the worker processes early, if there will be enough to share with them."""
    if rows * resampling.replicates >= LONG_WORK and not resampling.scheduler:
        start_workers()


def resample(
    fitted: Fitted,
    resampling: Resampling,
    at: Records | None = None,
    lists_splits: bool = False,
    first: Callable[[], object] | None = None,
) -> ResampleResult:
    """Refit to other samples of the rows, or of the data's groups if it has any.

    `first` is other work, which is done while worker processes make a start on the samples.
    """
    data, tree, samples = fitted.data, fitted.tree, resampling.replicates
    start_workers_for(len(data), resampling)  # while the rows are prepared
    levels_kept = DEPTH_LIMIT if lists_splits else _levels_to_keep(fitted, samples)
    sampler = Sampler.of(data, fitted.training, resampling)
    tables = [Gatherer(records, tree, samples) for records in (data, at) if records is not None]
    resampler = Resampler(sampler, tree, [table.profiles for table in tables], levels_kept)
    if resampling.scheduler:
        if first:
            first()
        parts = on_cluster(resampling.scheduler, resampler.run, resampler.parts(), ACTIVITY)
    else:
        parts = in_processes(resampler.run, resampler.parts(), ACTIVITY, first)

    survived, agreement = np.zeros(len(tree)), 0.0
    sizes, gains, splits = [], [], []
    for part in parts:
        survived += part.survived
        agreement += part.agreement
        sizes.append(part.sizes)
        gains.append(part.gains)
        splits.append(part.splits)
        for table, routed in zip(tables, part.routed, strict=True):
            table.add(routed)
    return ResampleResult(
        tree=TreeView(fitted),
        resampling=sampler.resampling,
        rows=tables[0].finish(),
        at=None if at is None else tables[1].finish(),
        lists_splits=lists_splits,
        node_survival=survived / samples,
        agreement=agreement / samples,
        leaf_counts=np.concatenate(sizes),
        gains=np.concatenate(gains),
        sample_splits=AllSplits(data, splits, tree.forest.upper_takes_equal),
        data=data,
        model=fitted.model,
    )


def _levels_to_keep(fitted: Fitted, samples: int) -> int:
    """How many levels of splits fit in MOST_SPLITS_KEPT, for trees like the fitted one."""
    tree, categories = fitted.tree, np.array([len(each.levels) for each in fitted.data.predictors])
    columns = tree.forest.rules.column[tree.nodes.rule[tree.splits]]
    room = 1 + categories[columns] // CATEGORIES_PER_SPLIT
    fits = samples * np.cumsum(np.bincount(tree.nodes.depth[tree.splits], room)) <= MOST_SPLITS_KEPT
    return DEPTH_LIMIT if fits.all() else max(int(fits.sum()), FEWEST_LEVELS_KEPT)

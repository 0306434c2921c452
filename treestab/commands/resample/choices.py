"""What the samples' trees chose: which columns, where they cut them, and how much each saved."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from treestab.analysis.splits import Levels
from treestab.arrays import Floats, Groups, Ints, ratio
from treestab.commands.resample.bands import BAND
from treestab.commands.resample.splits import AllSplits
from treestab.data.dataset import Column, Dataset
from treestab.tree.tree import Tree

FEWEST_FOR_AN_INTERVAL = 20  # the range of fewer cuts would cover well under 95% of them

Cut = float | str  # a threshold (for a date, in seconds since 1970), or the last level on the left


@dataclass(frozen=True)
class Cuts:
    """Where some splits cut one column.

    A column with an order has a median cut, and from 20 cuts on a 95% interval. Categories have
    the commonest set of levels that go left.
    """

    column: str
    count: int
    low: Cut | None = None
    median: Cut | None = None
    high: Cut | None = None
    levels: Levels | None = None
    levels_share: float | None = None  # of the splits, those that send exactly these levels left


@dataclass(frozen=True)
class Choice:
    """The use of one column at one depth. The root has depth 0."""

    share: float  # of the samples, those whose tree splits on it there
    cuts: Cuts


@dataclass(frozen=True)
class Importance:
    """A column's share of what a tree's splits save: in the fitted tree, then in the samples'."""

    fitted: float
    mean: float
    sd: float
    low: float
    high: float


def cuts_by_node(data: Dataset, tree: Tree, splits: AllSplits) -> dict[str, Cuts]:
    """For each original split, the cuts of the trees that reach its node and use its column."""
    order = np.argsort(splits.places.original, kind="stable")
    edges = np.searchsorted(splits.places.original[order], np.arange(len(tree) + 1))
    found = {}
    for node in tree.splits:
        column = tree.forest.rules.column[tree.nodes.rule[node]]
        here = order[edges[node] : edges[node + 1]]
        entries = here[splits.column[here] == column]
        found[tree.paths[node]] = _cuts(data.predictors[column], splits, entries)
    return found


def choices_by_depth(data: Dataset, splits: AllSplits, samples: int) -> list[dict[str, Choice]]:
    """For each depth, the columns that were chosen there, commonest first."""
    places = splits.places
    depths: list[dict[str, Choice]] = [{} for _ in np.unique(places.depth)]
    order = np.lexsort([splits.column, places.depth])
    runs = Groups.of_equal(places.depth[order], splits.column[order])
    for start, end in zip(runs.starts, runs.ends, strict=True):
        entries = order[start:end]
        column = data.predictors[splits.column[entries[0]]]
        share = len(np.unique(places.sample[entries])) / samples
        depths[places.depth[entries[0]]][column.name] = Choice(
            share, _cuts(column, splits, entries)
        )
    return [dict(sorted(each.items(), key=lambda item: -item[1].share)) for each in depths]


def _cuts(column: Column, splits: AllSplits, entries: Ints) -> Cuts:
    """Sum up some of the splits, which must all be on this column."""
    if column.kind == "categorical" and len(entries):
        ((levels, count),) = Counter(
            split.levels for split in splits.describe(entries)
        ).most_common(1)
        return Cuts(column.name, len(entries), levels=levels, levels_share=count / len(entries))

    entries = entries[np.isfinite(splits.threshold[entries])]  # not present against missing
    if not (count := len(entries)):
        return Cuts(column.name, 0)
    # Each figure is a cut that some tree made, so the interval's ends are rounded outwards.
    outside = int(BAND[0] * (count - 1))
    ranked = entries[np.argsort(splits.threshold[entries], kind="stable")]
    low, median, high = (
        split.levels[-1] if split.levels else split.threshold
        for split in splits.describe(ranked[[outside, (count - 1) // 2, -1 - outside]])
    )
    if count < FEWEST_FOR_AN_INTERVAL:
        return Cuts(column.name, count, median=median)
    return Cuts(column.name, count, low, median, high)


def importance(data: Dataset, tree: Tree, gains: Floats) -> dict[str, Importance]:
    """Of every predictor, largest first. `gains` is (samples, columns); a single leaf has none."""
    columns = tree.forest.rules.column[tree.nodes.rule[tree.splits]]
    own = np.bincount(columns, tree.nodes.gain[tree.splits], len(data.predictors))
    shares = ratio(gains, gains.sum(axis=1, keepdims=True))
    means = shares.mean(axis=0)
    figures = np.vstack(
        [ratio(own, own.sum()), means, shares.std(axis=0), np.quantile(shares, BAND, axis=0)]
    )
    return {
        data.predictors[column].name: Importance(*figures[:, column].tolist())
        for column in np.argsort(-means, kind="stable")
    }

"""`report`: the other analyses of one tree, gathered for a reviewer."""

from dataclasses import dataclass

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.result import Result
from treestab.arrays import Floats, Groups
from treestab.commands.fit import FitResult, fit
from treestab.commands.loo.result import LooResult, loo
from treestab.commands.resample.result import ResampleResult, resample
from treestab.commands.tipping.result import TippingResult, tipping
from treestab.options.resample import Resampling
from treestab.options.tipping import Tipping
from treestab.tree.batch import Batch
from treestab.tree.blocks import Block

CURVE_POINTS = 300


@dataclass(frozen=True, eq=False)
class LossCurve:
    """The first split's loss at the cuts of one column: thresholds, or counts of levels."""

    column: str
    cuts: Floats
    losses: Floats


@dataclass(frozen=True, eq=False)
class ReportResult(Result):
    command = "report"

    asked: Tipping
    fit: FitResult
    loo: LooResult | None  # None for a single row
    tipping: TippingResult | None  # None for a tree with no split
    resample: ResampleResult
    curves: tuple[LossCurve, ...]  # for the columns of the winner, the runner-up and the rival


def report(fitted: Fitted, asked: Tipping, resampling: Resampling) -> ReportResult:
    as_fitted = fit(fitted, None)
    root = as_fitted.tree.root
    names = dict.fromkeys(
        split.column for split in (root.split, root.runner_up, root.rival) if split
    )
    return ReportResult(
        asked=asked,
        fit=as_fitted,
        loo=loo(fitted, asked.top, 0) if len(fitted.data) > 1 else None,
        tipping=tipping(fitted, asked, None) if root.split else None,
        resample=resample(fitted, resampling),
        curves=tuple(_curve(fitted, name) for name in names),
        data=fitted.data,
        model=fitted.model,
    )


def _curve(fitted: Fitted, name: str) -> LossCurve:
    training, root = fitted.training, np.zeros(1, dtype=np.intp)
    column = [column.name for column in fitted.data.predictors].index(name)
    batch = Batch(fitted.challenge(root).frontier, root)
    block = Block(batch, np.flatnonzero(training.orderings.column == column)[:, None])
    cuts = block.cuts(block.valid())
    threshold = cuts.rules(training).threshold
    # The best at each threshold, and then the best in each of a bounded number of stretches.
    order = np.flatnonzero(np.isfinite(threshold))
    order = order[np.argsort(threshold[order], kind="stable")]
    runs = Groups.of_equal(threshold[order])
    stretch = runs.spread(np.arange(len(runs)) * min(CURVE_POINTS, len(runs)) // max(len(runs), 1))
    ranked = np.lexsort([-cuts.gain[order], stretch])
    best = order[ranked[Groups.of_equal(stretch[ranked]).starts]]
    return LossCurve(name, threshold[best], fitted.tree.nodes.loss[0] - cuts.gain[best])

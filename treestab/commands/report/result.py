"""Running the analyses that the report gathers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from treestab.analysis.candidates import LossCurve, loss_curve
from treestab.analysis.fitted import Fitted
from treestab.analysis.result import Result
from treestab.commands.fit import FitResult, fit
from treestab.commands.loo.result import LooResult, loo
from treestab.commands.report.advice import Cap, cap_for
from treestab.commands.resample.result import ResampleResult, resample, start_workers_for
from treestab.commands.tipping.result import TippingResult, tipping
from treestab.commands.tune.result import TuneResult, tune
from treestab.options.resample import Resampling
from treestab.options.tipping import Tipping
from treestab.options.tune import Tuning

CURVE_POINTS = 300
MOST_ROWS_REFITTED = 100_000_000


@dataclass(frozen=True, eq=False)
class ReportResult(Result):
    command = "report"

    asked: Tipping
    tuning: Tuning  # as asked
    fit: FitResult
    tune: TuneResult | None  # None for a single row
    loo: LooResult | None  # None for a single row
    tipping: TippingResult | None  # None for a tree with no split
    resample: ResampleResult
    curves: tuple[LossCurve, ...]  # for the columns of the winner, the runner-up and the rival
    cap: Cap | None  # None unless the response has a heavy tail

    @property
    def parts(self) -> dict[str, Any]:
        """The results of the commands that it gathers, by name."""
        return {
            "fit": self.fit,
            "tune": self.tune,
            "loo": self.loo,
            "tipping": self.tipping,
            "resample": self.resample,
        }


def report(
    fitted: Fitted,
    options: Mapping[str, Any],
    asked: Tipping,
    resampling: Resampling,
    tuning: Tuning,
) -> ReportResult:
    """`options` are the user's own, as given."""
    data = fitted.data
    start_workers_for(len(data), resampling)
    as_fitted = fit(fitted, None)
    root = as_fitted.tree.root
    splits = [split for split in (root.split, root.runner_up, root.rival) if split]
    names = dict.fromkeys(split.column for split in splits)

    @cache
    def other_analyses() -> tuple[LooResult | None, TippingResult | None, TuneResult | None]:
        """These keep about one core busy, so the others can be drawing samples."""
        return (
            loo(_to_omit_from(fitted), asked.top, 0) if len(data) > 1 else None,
            tipping(fitted, asked, None) if root.split else None,
            tune(data, fitted.training, tuning, options) if len(data) > 1 else None,
        )

    resampled = resample(fitted, resampling, first=other_analyses)
    omitted, tipped, tuned = other_analyses()
    return ReportResult(
        asked=asked,
        tuning=tuning,
        fit=as_fitted,
        loo=omitted,
        tipping=tipped,
        tune=tuned,
        resample=resampled,
        curves=tuple(loss_curve(fitted, name, CURVE_POINTS) for name in names),
        cap=cap_for(data),
        data=data,
        model=fitted.model,
    )


def _to_omit_from(fitted: Fitted) -> Fitted:
    """Each group that is omitted costs a refit, so of very many groups, single rows are omitted."""
    data = fitted.data
    if data.groups and len(data.groups.levels) * len(data) > MOST_ROWS_REFITTED:
        return Fitted(replace(data, groups=None), fitted.training)
    return fitted

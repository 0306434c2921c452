"""What each command says. `full` lifts the limits that keep output short."""

from collections.abc import Iterator

from treestab.analysis.fit import FitResult, LeafResult, PredictResult
from treestab.analysis.loo.result import LooResult
from treestab.analysis.perturb import PerturbResult
from treestab.analysis.refresh.result import DiffResult
from treestab.analysis.report import ReportResult
from treestab.analysis.resample import ResampleResult
from treestab.analysis.result import Result
from treestab.analysis.tipping.result import TippingResult
from treestab.render.document import Block
from treestab.render.views import diff, fit, leaf, loo, perturb, report, resample, tipping
from treestab.render.views.check import check
from treestab.render.views.intake import intake


def document(result: Result, full: bool = False) -> list[Block]:
    return [intake(result, full), *body(result, full), *check(result)]


def body(result: Result, full: bool = False) -> Iterator[Block]:
    """It begins with the verdict."""
    match result:
        case FitResult():
            return fit.fit(result, full)
        case LeafResult():
            return leaf.leaf(result, full)
        case PredictResult():
            return leaf.predict(result, full)
        case PerturbResult():
            return perturb.perturb(result, full)
        case DiffResult():
            return diff.diff(result, full)
        case LooResult():
            return loo.loo(result, full)
        case TippingResult():
            return tipping.tipping(result)
        case ResampleResult():
            return resample.resample(result, full)
    assert isinstance(result, ReportResult)
    return report.summary(result)

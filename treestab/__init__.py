"""How far can you trust a greedy regression tree? One function for each command."""

# The lazy imports let `treestab --help` run without NumPy or pandas.
from treestab.errors import CheckFailed, InputError
from treestab.version import __version__
lazy from treestab.analysis.result import Check, Finding, Result
lazy from treestab.analysis.segments import Segment
lazy from treestab.analysis.splits import Split
lazy from treestab.analysis.view import Node, TreeView
lazy from treestab.api.diff import diff
lazy from treestab.api.fit import fit
lazy from treestab.api.leaf import leaf
lazy from treestab.api.loo import loo
lazy from treestab.api.perturb import perturb
lazy from treestab.api.predict import predict
lazy from treestab.api.report import report
lazy from treestab.api.resample import resample
lazy from treestab.api.tipping import tipping
lazy from treestab.api.tune import tune
lazy from treestab.api.update import update
lazy from treestab.commands.diff.result import DiffResult
lazy from treestab.commands.fit import FitResult
lazy from treestab.commands.leaf import LeafResult
lazy from treestab.commands.loo.result import LooResult
lazy from treestab.commands.perturb import PerturbResult
lazy from treestab.commands.predict import PredictResult
lazy from treestab.commands.report.result import ReportResult
lazy from treestab.commands.resample.result import ResampleResult
lazy from treestab.commands.tipping.result import TippingResult
lazy from treestab.commands.tune.result import TuneResult
lazy from treestab.commands.update.result import UpdateResult

__all__ = [
    "Check",
    "CheckFailed",
    "DiffResult",
    "Finding",
    "FitResult",
    "InputError",
    "LeafResult",
    "LooResult",
    "Node",
    "PerturbResult",
    "PredictResult",
    "ReportResult",
    "ResampleResult",
    "Result",
    "Segment",
    "Split",
    "TippingResult",
    "TreeView",
    "TuneResult",
    "UpdateResult",
    "__version__",
    "diff",
    "fit",
    "leaf",
    "loo",
    "perturb",
    "predict",
    "report",
    "resample",
    "tipping",
    "tune",
    "update",
]

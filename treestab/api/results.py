"""The types that the library's functions return, and their parts."""

from treestab.analysis.result import Check, Finding, Result
from treestab.analysis.segments import Segment
from treestab.analysis.splits import Split
from treestab.analysis.view import Node, TreeView
from treestab.commands.diff.result import DiffResult
from treestab.commands.fit import FitResult
from treestab.commands.leaf import LeafResult
from treestab.commands.loo.result import LooResult
from treestab.commands.perturb import PerturbResult
from treestab.commands.predict import PredictResult
from treestab.commands.report.result import ReportResult
from treestab.commands.resample.result import ResampleResult
from treestab.commands.tipping.result import TippingResult
from treestab.commands.tune.result import TuneResult
from treestab.commands.update.result import UpdateResult

__all__ = [
    "Check",
    "DiffResult",
    "Finding",
    "FitResult",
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
]

"""How far can you trust a greedy regression tree? One function for each command."""

# The lazy imports let `treestab --help` run without NumPy or pandas.
from treestab.errors import CheckFailed, InputError
from treestab.version import __version__
lazy from treestab.api.diff import diff
lazy from treestab.api.fit import fit
lazy from treestab.api.leaf import leaf
lazy from treestab.api.loo import loo
lazy from treestab.api.perturb import perturb
lazy from treestab.api.predict import predict
lazy from treestab.api.report import report
lazy from treestab.api.resample import resample
lazy from treestab.api.results import (
    Check,
    DiffResult,
    Finding,
    FitResult,
    LeafResult,
    LooResult,
    Node,
    PerturbResult,
    PredictResult,
    ReportResult,
    ResampleResult,
    Result,
    Segment,
    Split,
    TippingResult,
    TreeView,
    TuneResult,
    UpdateResult,
)
lazy from treestab.api.tipping import tipping
lazy from treestab.api.tune import tune
lazy from treestab.api.update import update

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

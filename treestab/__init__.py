"""How far can you trust a greedy regression tree? One function for each command."""

from importlib import import_module
from typing import TYPE_CHECKING

from treestab.errors import CheckFailed, InputError
from treestab.version import __version__

if TYPE_CHECKING:
    from treestab.api.diff import diff
    from treestab.api.fit import fit
    from treestab.api.leaf import leaf
    from treestab.api.loo import loo
    from treestab.api.perturb import perturb
    from treestab.api.predict import predict
    from treestab.api.report import report
    from treestab.api.resample import resample
    from treestab.api.results import (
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
    from treestab.api.tipping import tipping
    from treestab.api.tune import tune
    from treestab.api.update import update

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

if not TYPE_CHECKING:

    def __getattr__(name):
        # On first use, so that `treestab --help` imports neither NumPy nor pandas.
        if name in __all__:
            module = name if name.islower() else "results"
            return getattr(import_module(f"treestab.api.{module}"), name)
        raise AttributeError(f"module 'treestab' has no attribute {name!r}")

    def __dir__():
        return [*globals(), *__all__]

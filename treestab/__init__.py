"""How far can you trust a greedy regression tree? One function for each command."""

from importlib import import_module
from typing import TYPE_CHECKING

from treestab.errors import InputError
from treestab.version import __version__

if TYPE_CHECKING:
    from treestab.api.commands import (
        diff,
        fit,
        leaf,
        loo,
        perturb,
        predict,
        report,
        resample,
        tipping,
    )


__all__ = [
    "InputError",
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
]

if not TYPE_CHECKING:

    def __getattr__(name):
        # On first use, so that `treestab --help` imports neither NumPy nor pandas.
        if name in __all__:
            return getattr(import_module("treestab.api.commands"), name)
        raise AttributeError(f"module 'treestab' has no attribute {name!r}")

    def __dir__():
        return [*globals(), *__all__]

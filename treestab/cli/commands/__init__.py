"""A module for each command: its help, its own options, and what little it does for itself."""

from importlib import import_module

from treestab.cli.runner import Command

NAMES = (
    "fit",
    "leaf",
    "predict",
    "perturb",
    "loo",
    "tipping",
    "resample",
    "tune",
    "diff",
    "update",
    "report",
)
COMMANDS: list[Command] = [import_module(f"{__name__}.{name}").COMMAND for name in NAMES]

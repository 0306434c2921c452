"""Cores and progress for one call, reachable from any depth without passing them down."""

from treestab.work.cores import (
    available_cores,
    in_parallel,
    in_processes,
    start_workers,
    threads,
)
from treestab.work.progress import report_progress, watching

__all__ = [
    "available_cores",
    "in_parallel",
    "in_processes",
    "report_progress",
    "start_workers",
    "threads",
    "watching",
]

"""Threads and progress for one call, reachable from any depth without passing them down."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Listener = Callable[[str, float], None]

_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def threads(jobs: int | None) -> Iterator[None]:
    """Let `in_parallel` use this many threads, or one for each core."""
    jobs = jobs or available_cores()
    # A worker sees no pool, so work that it starts runs in place and cannot deadlock.
    pool = ThreadPoolExecutor(jobs, initializer=_pool.set, initargs=(None,)) if jobs > 1 else None
    token = _pool.set(pool)
    try:
        yield
    finally:
        _pool.reset(token)
        if pool:
            pool.shutdown(cancel_futures=True)


def in_parallel(task: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """`map(task, items)`, on the threads if there are any to spare."""
    items, pool = list(items), _pool.get()
    return pool.map(task, items) if pool and len(items) > 1 else map(task, items)


@contextmanager
def watching(listener: Listener) -> Iterator[None]:
    """Tell `listener` what is being done, and what share of it is finished."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report_progress(activity: str, share: float) -> None:
    if listener := _listener.get():
        listener(activity, share)

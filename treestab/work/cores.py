"""Sharing work between cores: threads for the parts of one search, processes for many refits."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from treestab.work.progress import report_progress, watching
from treestab.work.workers import Workers

SECONDS_FOR_A_WORKER = 0.6  # of work left; about twice what it takes to start one
HEAD_START = 24  # the most items for each worker while this process does something else first
QUEUED = 2  # items for each worker, so that it has one to go on with while this process is busy


class _Cores(NamedTuple):
    pool: ThreadPoolExecutor
    workers: Workers


# A new thread sees None, so work that it starts runs in place and cannot deadlock.
_cores: ContextVar[_Cores | None] = ContextVar("cores", default=None)


def available_cores() -> int:
    return os.process_cpu_count() or 1


@contextmanager
def threads(jobs: int | None) -> Iterator[None]:
    """Let the work inside use this many cores; None and -1 mean all. Nothing outlives the block."""
    if jobs is None or jobs == -1:
        jobs = available_cores()
    with ExitStack() as stack:
        cores = None
        if jobs > 1:
            cores = _Cores(
                ThreadPoolExecutor(jobs, initializer=_cores.set, initargs=(None,)), Workers(jobs)
            )
            stack.callback(cores.pool.shutdown, cancel_futures=True)
            stack.callback(cores.workers.stop)
        stack.callback(_cores.reset, _cores.set(cores))
        yield


def in_parallel[Item, Outcome](
    task: Callable[[Item], Outcome], items: Iterable[Item]
) -> Iterator[Outcome]:
    """`map(task, items)`, on the threads if there are any to spare."""
    items, cores = list(items), _cores.get()
    return cores.pool.map(task, items) if cores and len(items) > 1 else map(task, items)


def start_workers() -> None:
    """Start the worker processes now, for a caller that knows that long work is coming."""
    if cores := _cores.get():
        cores.workers.start()


def in_processes[Item, Outcome](
    task: Callable[[Item], Outcome],
    items: Sequence[Item],
    activity: str,
    first: Callable[[], object] | None = None,
) -> Iterator[Outcome]:
    """`map(task, items)`, shared between this process and workers, reported as `activity`.

    `task` holds the data: it is pickled once, and each item and outcome on its own. An outcome
    must depend on the task and its item alone, since timing decides where an item runs. This
    process never waits for workers to start, and starts none for work that will soon be over.

    `first` is other work for this process. Workers that have been started go ahead meanwhile.
    """
    cores = _cores.get() if len(items) > 1 else None
    if first and not (cores and cores.workers.count):
        first()
        first = None
    if cores:
        outcomes = _shared_out(task, deque(items), cores.workers, first)
    else:
        outcomes = (_run_here(task, item, alone=True) for item in items)
    for done, outcome in enumerate(outcomes, start=1):
        report_progress(activity, done / len(items))
        yield outcome


def _shared_out[Item, Outcome](
    task: Callable[[Item], Outcome],
    items: deque[Item],
    workers: Workers,
    first: Callable[[], object] | None,
) -> Iterator[Outcome]:
    """The outcomes in order. Only a few are under way at once, so that they cannot pile up."""
    began, total = time.monotonic(), len(items)
    while items and not workers.count:
        yield _run_here(task, items.popleft(), alone=True)
        seconds_left = (time.monotonic() - began) / (total - len(items)) * len(items)
        if seconds_left > SECONDS_FOR_A_WORKER and len(items) > 1:
            workers.start()
    if not items:
        return

    under_way: deque[Future[Outcome]] = deque()
    with workers.sharing(task) as shared:
        if first:
            for _ in range(min(total // 4, HEAD_START * workers.count)):
                under_way.append(shared.submit(items.popleft()))
            with threads(1):
                first()
        room = len(under_way) + 2 * QUEUED * (workers.count + 1)
        while items or under_way:
            queued = sum(not outcome.done() for outcome in under_way)
            if not items or len(under_way) >= room:
                yield under_way.popleft().result()
            elif shared.has_arrived() and queued < min(QUEUED * workers.count, len(items)):
                under_way.append(shared.submit(items.popleft()))
            elif under_way and under_way[0].done():
                yield under_way.popleft().result()
            else:
                under_way.append(Future())
                under_way[-1].set_result(_run_here(task, items.popleft(), alone=False))


def _run_here[Item, Outcome](task: Callable[[Item], Outcome], item: Item, alone: bool) -> Outcome:
    """Run one item with no progress of its own, and on one thread if workers have the rest."""
    with ExitStack() as stack:
        stack.enter_context(watching(None))
        if not alone:
            stack.enter_context(threads(1))
        return task(item)

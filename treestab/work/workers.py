"""The worker processes of one call, started by joblib.

They come from joblib's executor, loky, which needs no `__main__` guard. `joblib.Parallel` would
leave this process idle while they start, and leave them running after the call.
"""

import os
import shutil
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
lazy import multiprocessing
lazy import tempfile
lazy from multiprocessing import resource_tracker

lazy import joblib
lazy from joblib.externals import loky

from treestab.errors import InputError

ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONSAFEPATH": "1",  # a `random.py` in the user's folder is not ours to import
}


class SharedTask(NamedTuple):
    """A task in a file, whose arrays every worker maps into its memory."""

    executor: Any
    path: Path
    arrival: Future[None]

    def has_arrived(self) -> bool:
        """Whether a worker has started and read the task. One that could not raises its error."""
        if not self.arrival.done():
            return False
        self.arrival.result()
        return True

    def submit(self, item: Any) -> Future[Any]:
        future: Future[Any] = self.executor.submit(_run, self.path, item)
        return future


class Workers:
    """Processes that work beside this one. There are none until `start`."""

    def __init__(self, jobs: int) -> None:
        self.count = 0
        self._wanted = jobs - 1
        self._cleanup = ExitStack()
        self._tasks = 0

    def start(self) -> None:
        """Start them without waiting. Where that is not possible, `count` stays 0."""
        wanted, self._wanted = self._wanted, 0
        if not wanted:
            return
        wanted = min(wanted, loky.cpu_count() - 1)  # which knows a container's quota
        if not wanted or multiprocessing.current_process().daemon:  # a daemon may have no children
            return
        try:
            self._folder = self._cleanup.enter_context(
                tempfile.TemporaryDirectory(prefix="treestab-", ignore_cleanup_errors=True)
            )
            with _environment(ENVIRONMENT):
                self._executor = loky.ProcessPoolExecutor(
                    wanted, initializer=_settle_in, initargs=(os.getpid(), self._folder)
                )
                self._cleanup.callback(self._executor.shutdown, kill_workers=True)
                with _interrupts_held():
                    self._executor.submit(int)  # the first submission starts the processes
        except OSError, NotImplementedError:  # no temporary folder, semaphores or processes
            return
        self.count = wanted

    def stop(self) -> None:
        self._cleanup.close()

    @contextmanager
    def sharing(self, task: Callable[[Any], Any]) -> Iterator[SharedTask]:
        """Write the task once, for all the workers."""
        self._tasks += 1
        path = Path(self._folder, f"task-{self._tasks}")
        try:
            joblib.dump(task, path)
        except OSError as error:
            raise InputError(
                f"Cannot pass the data to other processes through {self._folder}: "
                f"{error.strerror}. Set TMPDIR to a folder with room, or use --jobs 1."
            ) from error
        try:
            yield SharedTask(self._executor, path, self._executor.submit(_receive, path))
        except BrokenExecutor as error:
            raise InputError(
                "A worker process was stopped, perhaps for want of memory. Try --jobs 1."
            ) from error


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    """Set variables for the processes started here. loky's `env` would miss its own helpers."""
    added = variables.keys() - os.environ.keys()
    os.environ.update({name: variables[name] for name in added})
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Processes started here inherit the mask, so Ctrl-C is quiet even while they import."""
    with ExitStack() as stack:
        if os.name == "posix":
            resource_tracker.ensure_running()  # starting it later would clear the mask
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


# What follows runs in the workers.


def _settle_in(parent: int, folder: str) -> None:
    """Leave Ctrl-C to the parent, and clear up after it if it is killed."""

    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # elsewhere the parent's id says nothing of whether it lives
        threading.Thread(target=follow_parent, daemon=True).start()


@lru_cache(maxsize=1)
def _task_in(path: Path) -> Any:
    return joblib.load(path, mmap_mode="c")


def _receive(path: Path) -> None:
    _task_in(path)


def _run(path: Path, item: Any) -> Any:
    return _task_in(path)(item)

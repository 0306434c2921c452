"""Running many refits on a Dask cluster, as `work.in_processes` does on this machine."""

import pickle
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from treestab.errors import InputError
from treestab.version import __version__
from treestab.work import report_progress

CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # how long the cluster may be without a worker
POLL_SECONDS = 0.5
QUEUED = 4  # items for each of the cluster's threads


def on_cluster[Item, Outcome](
    address: str, task: Callable[[Item], Outcome], items: Sequence[Item], activity: str
) -> Iterator[Outcome]:
    """`map(task, items)`. The task, which holds the data, travels once to each worker."""
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--scheduler needs the `cluster` extra: pip install 'dask[distributed]'"
        ) from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address!r}: {error}") from error
    with client:
        try:
            for done, outcome in enumerate(_outcomes(client, task, items), start=1):
                report_progress(activity, done / len(items))
                yield outcome
        except _NoWorkers:
            raise InputError(f"The scheduler at {address!r} has no workers. Start one.") from None
        except dask.KilledWorker as error:
            raise InputError(
                f"The workers at {address!r} keep dying, perhaps for want of memory. Each must be "
                "able to hold the data."
            ) from error
        except (OSError, dask.CancelledError) as error:
            raise InputError(f"Lost the Dask scheduler at {address!r}: {error}") from error


class _NoWorkers(Exception):
    """None has come in WORKER_SECONDS."""


def _outcomes[Item, Outcome](
    client: Any, task: Callable[[Item], Outcome], items: Sequence[Item]
) -> Iterator[Outcome]:
    """Check the workers, send the task, and keep a few items under way on each thread."""
    run = _runner(__version__)
    for answer in client.run(run, pickle.dumps(bool), None).values():
        _opened(answer)
    # The data is the result of a task, so the scheduler can give it again to a new worker, where
    # scattered data would be lost with the last one. As bytes, it needs no treestab to arrive.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        parcel = client.submit(bytes, pickle.dumps(task), pure=False)
    running = deque[Any]()
    for item in items:
        running.append(client.submit(run, parcel, item, pure=False))
        if len(running) > QUEUED * max(sum(client.nthreads().values()), 1):
            yield _opened(_wait_for(client, running.popleft()))
    while running:
        yield _opened(_wait_for(client, running.popleft()))


def _runner(version: str) -> Callable[[bytes, Any], bytes | str]:
    """What a worker runs: it gives a pickled outcome, or says why it cannot.

    A nested function travels whole, so it runs even where treestab is missing. It checks the
    version for every item, since a worker may join at any time.
    """

    def run(parcel: bytes, item: Any) -> bytes | str:
        try:
            from treestab.version import __version__ as theirs

            if theirs != version:
                return f"has treestab {theirs}, which may grow other trees"
            return pickle.dumps(pickle.loads(parcel)(item))
        except ImportError as error:
            return f"cannot import treestab ({error})"

    return run


def _opened(answer: bytes | str) -> Any:
    if isinstance(answer, str):
        raise InputError(f"A Dask worker {answer}. Install treestab {__version__} on every worker.")
    return pickle.loads(answer)


def _wait_for(client: Any, future: Any) -> Any:
    """The future's result. Workers may come and go meanwhile, but not all stay away."""
    last_seen = time.monotonic()
    while True:
        try:
            return future.result(timeout=POLL_SECONDS)
        except TimeoutError:
            if client.nthreads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > WORKER_SECONDS:
                raise _NoWorkers from None

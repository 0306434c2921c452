"""Running batches of replicates on a Dask cluster."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from treestab.commands.resample.replicates import Replicates, Resampler
from treestab.errors import InputError

CONNECT_SECONDS = 10
WORKER_SECONDS = 60


def on_cluster(address: str, resampler: Resampler) -> Iterator[Replicates]:
    """The batches in order. The data travels once to each worker."""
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
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The scheduler at {address!r} has no workers. Start one.") from error
        shared = client.scatter(resampler, broadcast=True, hash=False)
        window, running = 4 * sum(client.nthreads().values()), deque[Any]()
        for batch in range(resampler.batches):
            running.append(client.submit(Resampler.run, shared, batch, pure=False))
            if len(running) > window:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

"""Making small work cross to other processes, which it would not do by itself."""

from contextlib import contextmanager
from unittest import mock

from treestab.work import cores, workers


@contextmanager
def eager_workers():
    """With `jobs=2`, a worker takes items from the second on, if there are at least three."""
    with (
        mock.patch.object(cores, "SECONDS_FOR_A_WORKER", -1),
        mock.patch.object(workers.SharedTask, "has_arrived", return_value=True),
        mock.patch("joblib.externals.loky.cpu_count", return_value=4),
    ):
        yield

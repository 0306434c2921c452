"""`--scheduler`, on a cluster of one worker on this machine."""

import pytest

import treestab
from benchmarks.shapes import table
from treestab.commands.resample import cluster, replicates
from treestab.work import watching

distributed = pytest.importorskip("distributed")
FRAME = table("levels", 20_000, 6)
LOCAL = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **LOCAL) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


def resample(**options):
    return treestab.resample(FRAME, replicates=60, max_depth=1, **options)


def test_the_answer_is_the_same_though_the_only_worker_is_replaced(client, monkeypatch):
    monkeypatch.setattr(replicates, "ROWS_IN_A_PART", 1)
    first_workers = list(client.nthreads())

    def replace_worker(activity, share):
        if activity == "Resampling" and list(client.nthreads()) == first_workers:
            client.restart_workers(first_workers)

    with watching(replace_worker):
        remote = resample(scheduler=client.scheduler.address)
    assert list(client.nthreads()) != first_workers
    assert remote.to_dict() == resample().to_dict()


@pytest.mark.parametrize(
    ("version", "cause"), [(None, "cannot import treestab"), ("0.0.1", "has treestab 0.0.1")]
)
def test_a_worker_needs_this_treestab(client, version, cause):
    def pretend():
        import sys
        import types

        sys.modules["treestab.version"] = version and types.SimpleNamespace(__version__=version)

    client.run(pretend)
    try:
        with pytest.raises(treestab.InputError, match=cause):
            resample(scheduler=client.scheduler.address)
    finally:
        client.run(exec, "import sys; del sys.modules['treestab.version']")


def test_a_scheduler_needs_a_worker(monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0)
    with (
        distributed.LocalCluster(n_workers=0, **LOCAL) as empty,
        pytest.raises(treestab.InputError, match="no workers"),
    ):
        resample(scheduler=empty.scheduler_address)

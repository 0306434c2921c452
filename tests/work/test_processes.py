import os
import signal
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import treestab
from tests.work.helpers import eager_workers
from tests.work.tasks import away_from, look_up
from treestab.work import (
    available_cores,
    in_processes,
    report_progress,
    start_workers,
    threads,
    watching,
)

SQUARES = partial(look_up, np.arange(50) ** 2)
UNGUARDED = """
import time
from treestab.work import in_processes, threads
try:
    with threads(2):
        for done, _ in enumerate(in_processes(time.sleep, [0.02] * 5000, "Sleeping")):
            if done == {items}:
                print("under way", flush=True)
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.skipif(os.name != "posix", reason="asks whether a process lives by a signal")
def test_outcomes_come_in_order_and_nothing_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with eager_workers(), threads(2):
        squares, processes, has_pandas = zip(*in_processes(SQUARES, range(50), ""), strict=True)
        again = list(in_processes(partial(look_up, -np.arange(9)), range(9), ""))
    assert list(squares) == [number**2 for number in range(50)]
    assert [value for value, _, _ in again] == [-number for number in range(9)]
    (worker,) = set(processes) - {os.getpid()}
    assert worker in {process for _, process, _ in again}
    assert not has_pandas[processes.index(worker)]
    assert not list(tmp_path.iterdir())
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


@pytest.mark.parametrize("jobs", [1, 2, -1])
def test_progress_is_that_of_the_whole(jobs):
    heard = []
    with threads(jobs), watching(lambda *news: heard.append(news)):
        list(in_processes(partial(report_progress, "A part"), [0.1, 0.2], "Refitting"))
    assert heard == [("Refitting", 0.5), ("Refitting", 1)]


@pytest.mark.parametrize(("jobs", "has_started"), [(1, False), (2, False), (2, True)])
def test_other_work_is_done_once_and_first(jobs, has_started):
    events = []
    with eager_workers(), threads(jobs):
        if has_started:
            start_workers()
        for square, _, _ in in_processes(SQUARES, range(50), "", lambda: events.append("first")):
            events.append(square)
    assert events == ["first", *(number**2 for number in range(50))]


def test_work_stays_here_if_workers_cannot_start(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with eager_workers(), threads(2):
        assert {process for _, process, _ in in_processes(SQUARES, range(9), "")} == {os.getpid()}


def test_errors_and_deaths_of_workers_reach_the_caller():
    with eager_workers(), threads(2):
        with pytest.raises(ValueError, match="invalid literal"):
            list(in_processes(partial(away_from, os.getpid(), int), "abcd", ""))
        with pytest.raises(treestab.InputError, match="--jobs 1"):
            list(in_processes(partial(away_from, os.getpid(), os._exit), range(4), ""))


@pytest.mark.skipif(os.name != "posix" or available_cores() < 2, reason="needs signals and cores")
@pytest.mark.parametrize(("items", "stop"), [(2, "interrupt"), (40, "interrupt"), (40, "kill")])
def test_a_script_with_no_guard_stops_cleanly(tmp_path, items, stop):
    work, temporary = tmp_path / "work", tmp_path / "temporary"
    work.mkdir()
    temporary.mkdir()
    (work / "random.py").write_text("raise SystemExit('imported from the working folder')")
    (tmp_path / "script.py").write_text(UNGUARDED.format(items=items))
    root = str(Path(treestab.__file__).parents[1])
    script = subprocess.Popen(
        [sys.executable, tmp_path / "script.py"],
        cwd=work,
        env=os.environ | {"PYTHONPATH": root, "TMPDIR": str(temporary)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    assert script.stdout.readline() == "under way\n"
    if stop == "interrupt":
        os.killpg(script.pid, signal.SIGINT)
        assert script.communicate(timeout=60) == ("stopped\n", "")
    else:
        script.kill()
        script.communicate(timeout=60)  # the pipes close only when the worker has gone too
    assert not list(temporary.iterdir())
    assert [path.name for path in work.iterdir()] == ["random.py"]

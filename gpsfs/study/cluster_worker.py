"""What a study does on a Dask worker.

Each run goes to a child process, as in a local study. If a run crashed the worker itself, Dask
would blame every task that was assigned there, and fail them all.
"""

import multiprocessing.util
import os
import queue
import signal
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import distributed

from gpsfs.runs.execution.control import Context, Observer, Progress, Requests
from gpsfs.runs.execution.pool import Job, Outcome, Worker, attempt
from gpsfs.runs.storage.result import Result, StopReason
from gpsfs.version import __version__


class Needs(NamedTuple):
    """What a worker has to have."""

    version: str
    token: Path  # a file that the client has just written
    inputs: list[str]

    def lack(self) -> str | None:
        if self.version != __version__:
            return f"it has gpsfs {__version__}, not {self.version}"
        with suppress(OSError):
            os.listdir(self.token.parent)  # noqa: PTH208 (refreshes what NFS has cached)
        if not (self.token.exists() and os.access(self.token.parent, os.W_OK)):
            return f"it does not share {self.token.parent}, or can't write there"
        return next(
            (f"it can't read {file}" for file in self.inputs if not os.access(file, os.R_OK)), None
        )


class _Runner(Observer):
    """A child process that does one task after another, which spares each its start-up.

    Dask can't end a thread, so a run that nobody waits for checkpoints and stops by itself.
    """

    def __init__(self) -> None:
        # Dask's workers are daemons, which may not have children, lest they leave orphans. Ours
        # end with their parent.
        multiprocessing.current_process().daemon = False
        self.requests = Requests()
        self._process = Worker(Context(1, self.requests, self))
        # Python waits for its children before it exits, and an idle one would wait for Python.
        self.close = multiprocessing.util.Finalize(None, self._process.close, exitpriority=0)

    def execute(self, job: Job, task: Any) -> Outcome:
        self._task = task
        return self._process.execute(job)

    def notice(self, text: str) -> None:
        self._stop_if_cancelled()

    def progress(self, progress: Progress) -> None:
        self._stop_if_cancelled()

    def _stop_if_cancelled(self) -> None:
        if self._task.state == "cancelled":
            self.requests.stop_signal = signal.SIGTERM


_IDLE: queue.SimpleQueue[_Runner] = queue.SimpleQueue()


def work(folder: Path, packed_job: bytes, needs: Needs) -> Outcome:
    """The worker may have joined after the check at the start."""
    worker = distributed.get_worker()
    if lack := needs.lack():
        return OSError(f"worker {worker.address}: {lack}")
    try:
        runner = _IDLE.get_nowait()
    except queue.Empty:
        runner = _Runner()
    run: Any = partial(attempt, packed_job)  # unpacked only in the child, since it loads user code
    outcome = runner.execute(Job(folder, run), worker.state.tasks[worker.get_current_task()])
    if runner.requests.stop_signal:
        runner.close()
        return outcome
    _IDLE.put(runner)
    if isinstance(outcome, Result) and outcome.stop_reason == StopReason.INTERRUPTED:
        raise distributed.Reschedule  # the signal came from outside, as when a node's time is up
    return outcome

"""What a study does on a Dask worker.

Each run goes to a child process, as in a local study. If a run crashed the worker itself, Dask
would blame every task that was assigned there, and fail them all.
"""

import queue
import signal
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from uuid import UUID

import distributed

from gpsfs.runs.execution.cluster.children import allow_children, call_at_exit_at_the_latest
from gpsfs.runs.execution.cluster.requirements import WorkerRequirements
from gpsfs.runs.execution.control import Progress, ProgressListener, RunContext, SignalRequests
from gpsfs.runs.execution.pool import (
    JobOutcome,
    RunJob,
    WorkerProcess,
    attempt_job,
    was_interrupted,
)
from gpsfs.study.cluster.cancellation import CancellationCheck


def run_on_worker(
    task_id: UUID,
    folder: Path,
    pickled_job: bytes,
    requirements: WorkerRequirements,
    notice_topic: str,
) -> JobOutcome:
    """The Dask task of one run. It gives the run's result, or the exception that ended it."""
    # This worker may have joined after the client checked them all.
    if unmet := requirements.first_unmet():
        return OSError(f"worker {distributed.get_worker().address}: {unmet}")

    # Only the child unpickles the job, since that loads the user's code.
    unpickle_and_run: Any = partial(attempt_job, pickled_job)
    process = _take_process()
    send_notice = partial(distributed.get_worker().log_event, notice_topic)
    job = RunJob(folder, unpickle_and_run)
    outcome = process.execute(job, CancellationCheck(task_id), send_notice)
    if process.was_cancelled:
        process.close()
        return outcome

    _IDLE_PROCESSES.put(process)
    if was_interrupted(outcome):
        # A signal came from outside, as when a node's time is up. Another worker is to go on.
        raise distributed.Reschedule
    return outcome


class _RunProcess(ProgressListener):
    """A child process that does one run after another, which spares each its start-up.

    This object is the listener of those runs. Whenever it hears from one, it looks whether the run
    is cancelled, and if so tells it to write a checkpoint and stop.
    """

    def __init__(self) -> None:
        allow_children()
        self._requests = SignalRequests()
        self._child = WorkerProcess(RunContext(workers=1, requests=self._requests, listener=self))
        self.close = call_at_exit_at_the_latest(self._child.close)

    @property
    def was_cancelled(self) -> bool:
        """Whether it was told to stop. It would then stop any further run too."""
        return bool(self._requests.stop_signal)

    def execute(
        self, job: RunJob, cancellation: CancellationCheck, send_notice: Callable[[str], None]
    ) -> JobOutcome:
        """Do a job in the child, and wait until it has ended or has stopped on cancellation."""
        self._cancellation = cancellation
        self._send_notice = send_notice
        return self._child.execute(job)

    def notice(self, text: str) -> None:
        self._send_notice(text)
        self._stop_if_cancelled()

    def progress(self, progress: Progress) -> None:
        self._stop_if_cancelled()

    def _stop_if_cancelled(self) -> None:
        if self._cancellation.is_cancelled():
            self._requests.stop_signal = signal.SIGTERM


_IDLE_PROCESSES: queue.SimpleQueue[_RunProcess] = queue.SimpleQueue()


def _take_process() -> _RunProcess:
    try:
        return _IDLE_PROCESSES.get_nowait()
    except queue.Empty:
        return _RunProcess()

"""Runs side by side: one in this process, and the others in worker processes.

For each process, a thread of the parent takes the next run job from a common list, until none is
left. In the terms of `gpsfs/processes.py`, a worker gets a pickled job as its *request*, sends the
run's notices and progress as *reports*, and answers with the outcome. When a signal asks the parent
to stop or to write a checkpoint, the parent tells its workers in a *note*.
"""

import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

import cloudpickle

from gpsfs.config.errors import InputError
from gpsfs.processes import POLL_SECONDS, ChildProcess, ParentProcess, ignore_signals
from gpsfs.runs.execution.control import (
    EvaluationInterrupted,
    NoClusterError,
    Progress,
    ProgressListener,
    RunContext,
    SignalRequests,
    handling_signals,
)
from gpsfs.runs.storage.result import Result, StopReason

JobOutcome: TypeAlias = Result | Exception

# Unpickling a job may load a user's file, which is not safe beside another thread that does so.
_UNPICKLING_LOCK = threading.Lock()


class RunJob(NamedTuple):
    """One run of a batch or a study: its folder, and the function that does it."""

    folder: Path
    run: Callable[[RunContext], Result]


def run_jobs(
    jobs: Sequence[RunJob], context: RunContext, apart: bool = False
) -> dict[Path, JobOutcome]:
    """Do the jobs on `context.workers` cores, and return their outcomes by folder, in their order.

    A failure does not stop the others. After a signal, or if the context's cluster can't be
    reached, the jobs not yet begun are left out. With `apart`, no job runs in this process, which
    then outlives even one that crashes Python.
    """
    process_count = max(min(context.workers, len(jobs)), 1)
    context = context._replace(workers=context.workers // process_count)
    waiting = iter(jobs)
    outcomes: dict[Path, JobOutcome] = {}

    def take_jobs(execute: Callable[[RunJob], JobOutcome]) -> None:
        while not context.requests.stop_signal:
            job = next(waiting, None)
            if job is None:
                return
            outcome = execute(job)
            outcomes[job.folder] = outcome
            if not isinstance(outcome, EvaluationInterrupted):  # which is no end, and no failure
                context.listener.finished(job.folder, outcome)
            if isinstance(outcome, NoClusterError):
                return  # every further job would wait as long, and fail as well

    worker_count = process_count if apart else process_count - 1
    workers = [WorkerProcess(context) for _ in range(worker_count)]
    loops = [partial(take_jobs, worker.execute) for worker in workers]
    if not apart:
        loops.insert(0, partial(take_jobs, partial(attempt_job, context=context)))

    try:
        _call_side_by_side(loops)
    finally:
        for worker in workers:
            worker.close()
    return {job.folder: outcomes[job.folder] for job in jobs if job.folder in outcomes}


def _call_side_by_side(functions: Sequence[Callable[[], None]]) -> None:
    """Call the first function in this thread and each other in a new one, and wait for them all."""
    first, *others = functions
    threads = [threading.Thread(target=function, daemon=True) for function in others]
    for thread in threads:
        thread.start()
    first()
    for thread in threads:
        while thread.is_alive():
            thread.join(POLL_SECONDS)  # on Windows, a wait with no limit holds back Ctrl-C


def attempt_job(job: RunJob | bytes, context: RunContext) -> JobOutcome:
    """Do a job, or a pickled one, in this process. Returns its result, or the error it raised."""
    try:
        with _UNPICKLING_LOCK:
            unpickled: RunJob = cloudpickle.loads(job) if isinstance(job, bytes) else job
        return unpickled.run(context)
    except Exception as error:
        return error


def was_interrupted(outcome: JobOutcome) -> bool:
    """Whether a signal has stopped the job before its end."""
    if isinstance(outcome, Result):
        return outcome.stop_reason == StopReason.INTERRUPTED
    return isinstance(outcome, EvaluationInterrupted)


class _SignalNote(NamedTuple):
    """What signals have asked of the parent so far, as in its `SignalRequests`."""

    stop_signal: int = 0
    checkpoints: int = 0


class WorkerProcess:
    """Does one job after another in a worker process.

    The process starts with the first job, and another takes its place if it dies.
    """

    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._child: ChildProcess | None = None
        self._last_note = _SignalNote()

    def execute(self, job: RunJob) -> JobOutcome:
        """Return the job's result, or the error that ended it or kept it from running."""
        try:
            outcome = self._ask_child(job)
        except OSError:  # such as ChildProcessError
            self.close()
            return ChildProcessError("its process was killed, or has crashed")
        except Exception as error:  # a problem that can't be pickled
            return InputError(
                f"the run can't be sent to a worker process ({error}); use one worker"
            )

        if was_interrupted(outcome):
            self.close()  # if the signal was for that process alone, it must not stop later jobs
        return outcome

    def close(self) -> None:
        """End the worker process, if there is one."""
        if self._child:
            self._child.close()
            self._child = None

    def _ask_child(self, job: RunJob) -> JobOutcome:
        child = self._child or ChildProcess(_serve, self._context.workers, self._context.scheduler)
        self._child = child
        self._last_note = _SignalNote()
        outcome: JobOutcome = child.ask(
            cloudpickle.dumps(job),
            on_report=self._tell_listener,
            while_waiting=partial(self._pass_on_signals, child),
        )
        return outcome

    def _pass_on_signals(self, child: ChildProcess) -> None:
        requests = self._context.requests
        note = _SignalNote(requests.stop_signal, requests.checkpoints)
        if note != self._last_note:
            child.send_note(note)
            self._last_note = note

    def _tell_listener(self, report: str | Progress) -> None:
        if isinstance(report, str):
            self._context.listener.notice(report)
        else:
            self._context.listener.progress(report)


# The rest runs in the worker process.


def _serve(parent: ParentProcess, workers: int, scheduler: str | None) -> None:
    """Do each job that the parent sends, with so many threads, or with this Dask cluster."""
    with handling_signals() as requests:
        ignore_signals("SIGINT")  # the parent gets Ctrl-C too, and passes it on
        threading.Thread(target=_follow_notes, args=(parent, requests), daemon=True).start()
        context = RunContext(workers, requests, _ReportingListener(parent), scheduler)
        parent.answer_requests(partial(attempt_job, context=context))


def _follow_notes(parent: ParentProcess, requests: SignalRequests) -> None:
    """Add what signals ask of the parent to what they have asked of this process."""
    while True:
        note: _SignalNote = parent.next_note()
        if not requests.stop_signal:
            requests.stop_signal = note.stop_signal
        requests.checkpoints = max(requests.checkpoints, note.checkpoints)


class _ReportingListener(ProgressListener):
    """Sends the parent every notice, and the progress at most once in `POLL_SECONDS`."""

    def __init__(self, parent: ParentProcess) -> None:
        self._parent = parent
        self._progress_sent_at = 0.0

    def notice(self, text: str) -> None:
        self._parent.send_report(text)

    def progress(self, progress: Progress) -> None:
        if time.monotonic() - self._progress_sent_at > POLL_SECONDS:
            self._parent.send_report(progress)
            self._progress_sent_at = time.monotonic()

"""Runs side by side: one in this process, and the others in processes that die with it."""

import queue
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple, TypeAlias

import cloudpickle

from gpsfs.config.errors import InputError
from gpsfs.processes import Child
from gpsfs.runs.execution.control import Context, Observer, Progress, Requests, listening
from gpsfs.runs.storage.result import Result, StopReason

Outcome: TypeAlias = Result | Exception
_POLL_SECONDS = 0.1
_UNPACKING = threading.Lock()


class Job(NamedTuple):
    folder: Path
    run: Callable[[Context], Result]


def run_jobs(jobs: Sequence[Job], context: Context, apart: bool = False) -> dict[Path, Outcome]:
    """A failure does not stop the others. After a signal, the jobs not yet begun are left out.

    `apart` runs none in this process, which then outlives even a job that crashes Python.
    """
    processes = max(min(context.workers, len(jobs)), 1)
    context = context._replace(workers=context.workers // processes)
    waiting, outcomes = iter(jobs), dict[Path, Outcome]()

    def work_through(execute: Callable[[Job], Outcome]) -> None:
        while not context.requests.stop_signal and (job := next(waiting, None)):
            outcomes[job.folder] = execute(job)
            context.observer.finished(job.folder, outcomes[job.folder])

    workers = [Worker(context) for _ in range(processes - (not apart))]
    here: list[Callable[[Job], Outcome]] = [] if apart else [partial(attempt, context=context)]
    own, *others = here + [each.execute for each in workers]
    threads = [threading.Thread(target=work_through, args=[each], daemon=True) for each in others]
    try:
        for thread in threads:
            thread.start()
        work_through(own)
        for thread in threads:
            while thread.is_alive():
                thread.join(_POLL_SECONDS)  # on Windows, a wait with no limit holds back Ctrl-C
    finally:
        for worker in workers:
            worker.close()
    return {job.folder: outcomes[job.folder] for job in jobs if job.folder in outcomes}


def attempt(job: Job | bytes, context: Context) -> Outcome:
    try:
        with _UNPACKING:  # it may load a user's file, which is not safe beside another thread
            run = (cloudpickle.loads(job) if isinstance(job, bytes) else job).run
        result: Result = run(context)
    except Exception as error:
        return error
    return result


class Worker:
    """The parent's end of a worker process, which starts with its first job."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._child: Child | None = None

    def execute(self, job: Job) -> Outcome:
        try:
            self._child = self._child or Child(_serve, self._context.workers)
            self._pipe = self._child.pipe
            self._pipe.send(cloudpickle.dumps(job))
            outcome = next(self._relay())
            if isinstance(outcome, Result) and outcome.stop_reason == StopReason.INTERRUPTED:
                self.close()  # if the signal was for it alone, it must not stop later jobs too
            return outcome
        except (EOFError, OSError):
            self.close()
            return ChildProcessError("its process was killed, or has crashed")
        except Exception as error:  # a problem that can't be pickled
            return InputError(
                f"the run can't be sent to a worker process ({error}); use one worker"
            )

    def _relay(self) -> Iterator[Outcome]:
        requests, sent = self._context.requests, (0, 0)
        while True:
            if (asked := (requests.stop_signal, requests.checkpoints)) != sent:
                self._pipe.send(sent := asked)
            if self._pipe.poll(_POLL_SECONDS):
                message = self._pipe.recv()
                if isinstance(message, str):
                    self._context.observer.notice(message)
                elif isinstance(message, Progress):
                    self._context.observer.progress(message)
                else:
                    yield message

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None


class _Relay(Observer):
    def __init__(self, pipe: Connection) -> None:
        self._pipe, self._sent_at = pipe, 0.0

    def notice(self, text: str) -> None:
        self._pipe.send(text)

    def progress(self, progress: Progress) -> None:
        if time.monotonic() - self._sent_at > _POLL_SECONDS:
            self._pipe.send(progress)
            self._sent_at = time.monotonic()


def _serve(pipe: Connection, workers: int) -> None:
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    with listening() as requests:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent passes it on
        threading.Thread(target=_listen, args=(pipe, jobs, requests), daemon=True).start()
        context = Context(workers, requests, _Relay(pipe))
        while True:
            pipe.send(attempt(jobs.get(), context))


def _listen(pipe: Connection, jobs: queue.SimpleQueue[bytes], requests: Requests) -> None:
    with suppress(EOFError, OSError):
        while True:
            if isinstance(message := pipe.recv(), bytes):
                jobs.put(message)
            else:
                requests.stop_signal = requests.stop_signal or message[0]
                requests.checkpoints = max(requests.checkpoints, message[1])

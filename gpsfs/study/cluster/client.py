"""The study's end of a Dask cluster: connecting to it, and handing it the runs."""

import queue
import uuid
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

# `connection` says so if Dask is missing, and must be imported before the others that need it.
from gpsfs.runs.execution.cluster.connection import distributed, open_client, wait_for_workers
from gpsfs.runs.execution.cluster.requirements import WorkerRequirements, marker_file
from gpsfs.runs.execution.control import RunContext
from gpsfs.runs.execution.pool import JobOutcome, RunJob
from gpsfs.study.cluster.cancellation import task_key
from gpsfs.study.cluster.worker import run_on_worker
from gpsfs.version import __version__

_MOST_SUBMITTED = 1000  # enough of a backlog for an adaptive cluster to grow
_SIGNAL_POLL_SECONDS = 0.1


class DaskCluster(NamedTuple):
    """A connection to a cluster whose workers have been checked. `connect` makes one."""

    client: Any  # a distributed.Client
    requirements: WorkerRequirements
    notice_topic: str  # under which Dask passes on what the runs have to tell the user

    def run_jobs(self, jobs: Sequence[RunJob], context: RunContext) -> None:
        """Do the run jobs on the workers, and tell the context's listener of each one's outcome.

        Dask gives the job of a lost worker to another, which goes on from the checkpoint. After a
        signal, the jobs that have not ended are cancelled.
        """
        waiting = deque(jobs)
        submitted: dict[Any, Path] = {}  # each future, with the folder of its run
        done: queue.SimpleQueue[Any] = queue.SimpleQueue()

        while not context.requests.stop_signal:
            while waiting and len(submitted) < _MOST_SUBMITTED:
                job = waiting.popleft()
                future = self._submit(job)
                submitted[future] = job.folder
                future.add_done_callback(done.put)
            if not submitted:
                return

            try:
                future = done.get(timeout=_SIGNAL_POLL_SECONDS)
            except queue.Empty:
                continue
            folder = submitted.pop(future)
            context.listener.finished(folder, _outcome_of(future))

        self.client.cancel(list(submitted))

    def _submit(self, job: RunJob) -> Any:
        task_id = uuid.uuid4()
        pickled_job = cloudpickle.dumps(job)
        return self.client.submit(
            run_on_worker,
            task_id,
            job.folder,
            pickled_job,
            self.requirements,
            self.notice_topic,
            key=task_key(task_id),
        )


def _outcome_of(future: Any) -> JobOutcome:
    """The outcome of a future that is done. A lost scheduler is no run's failure, so it raises."""
    if future.cancelled():
        raise ConnectionError(
            "the scheduler is gone, or has cancelled the runs; the same command goes on"
        )
    try:
        outcome: JobOutcome = future.result()
    except distributed.KilledWorker:
        return ChildProcessError("each worker that took it was killed, or has crashed")
    except Exception as error:
        return error
    return outcome


@contextmanager
def connect(
    scheduler: str, root: Path, input_files: list[str], context: RunContext
) -> Iterator[DaskCluster]:
    """Connect to a cluster for as long as the block lasts, after waiting for its first worker.

    `scheduler` is an address or a scheduler file. It is an InputError if a worker lacks this
    version of gpsfs, the study's folder `root`, or one of the `input_files`.
    """
    with open_client(scheduler, context) as client, marker_file(root) as marker:
        requirements = WorkerRequirements(__version__, marker, input_files)
        wait_for_workers(client, requirements, context)

        def pass_on_notice(event: tuple[float, str]) -> None:
            _, text = event
            context.listener.notice(text)

        topic = f"gpsfs-notices-{uuid.uuid4().hex}"
        client.subscribe_topic(topic, pass_on_notice)
        yield DaskCluster(client, requirements, topic)

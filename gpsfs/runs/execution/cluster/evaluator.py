"""An evaluator that spreads individuals over the workers of a Dask cluster.

The individuals are cut into small chunks, each of which is one task. Dask gives a task to whichever
thread is free, and gives those of a lost worker to others. A score depends on the individual alone,
so none of that changes a result.
"""

import asyncio
import math
import pickle
import queue
import statistics
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import cloudpickle
import numpy as np

from gpsfs.config.errors import InputError
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Scores
from gpsfs.jit.policy import Array
from gpsfs.processes import POLL_SECONDS
from gpsfs.runs.configuration.config import RunConfig

# `connection` says so if Dask is missing, and must be imported before `worker`.
from gpsfs.runs.execution.cluster.connection import distributed, open_client, wait_for_workers
from gpsfs.runs.execution.cluster.requirements import WorkerRequirements
from gpsfs.runs.execution.cluster.worker import (
    Chunk,
    RunCleaner,
    RunOnWorker,
    ScoredChunk,
    score_chunk,
)
from gpsfs.runs.execution.control import ClusterError, EvaluationInterrupted, RunContext
from gpsfs.runs.execution.problem_recipe import ProblemRecipe
from gpsfs.runs.execution.time_limit import TimeLimitNotices
from gpsfs.version import __version__

# A task costs Dask a few milliseconds, so a chunk is to take much longer than that. But once all
# chunks are handed out, threads that are done wait for the last, so it should take no longer.
_CHUNK_SECONDS = 0.1
_LEAST_CHUNKS_PER_THREAD = 2
_MOST_CHUNKS_PER_THREAD = 100

_RETRIES = 1  # after a crash, which may have come from the worker's machine and not from the code
_COUNT_SECONDS = 1.0  # how often the scheduler is asked for its workers
_REPLY_SECONDS = 3.0  # how long it may take to answer, and so to hold a signal back


@contextmanager
def open_cluster_evaluator(
    scheduler: str, config: RunConfig, context: RunContext
) -> Iterator["ClusterEvaluator"]:
    """Connect, and send the run's problem to the workers. They drop it when the block ends."""
    recipe = ProblemRecipe(config)
    try:
        pickled_recipe = cloudpickle.dumps(recipe)
    except Exception as error:
        cause = f"the problem can't be sent to the cluster ({error})"
        raise InputError(f"{cause}; name its file in `problem`") from None

    requirements = WorkerRequirements(__version__, marker=None, input_files=recipe.input_files())
    time_limit = config.settings.time_limit
    run_name = f"gpsfs-{uuid.uuid4().hex}"
    with open_client(scheduler, context) as client:
        wait_for_workers(client, requirements, context)
        client.register_plugin(RunCleaner(run_name, client.id), name=run_name)
        client.register_plugin(RunOnWorker(pickled_recipe, requirements, time_limit), name=run_name)
        stopped = TimeLimitNotices(time_limit, context.listener)
        try:
            yield ClusterEvaluator(client, run_name, context, stopped)
        finally:
            _take_off_workers(client, run_name)


def _take_off_workers(client: Any, run_name: str) -> None:
    """The `RunCleaner` would do this too, but only while the caller may be closing the cluster."""
    if client.status != "running":
        return
    # Unlike the client's own method of that name, this does not wait for ever for a hung worker.
    with suppress(OSError, ValueError):
        unregister = client.scheduler.unregister_worker_plugin
        client.sync(unregister, name=run_name, callback_timeout=_REPLY_SECONDS)


class ClusterEvaluator:
    """The `Evaluator` of a run that the workers know by `run_name`."""

    def __init__(
        self, client: Any, run_name: str, context: RunContext, stopped: TimeLimitNotices
    ) -> None:
        self._client = client
        self._address = client.scheduler.address
        self._connection = client.scheduler_comm
        self._run_name = run_name
        self._context = context
        self._stopped = stopped
        self._threads = 1  # of all the workers, when they were last counted
        self._has_workers = True
        self._next_count = 0.0
        self._seconds_each = math.inf  # what an evaluation has taken lately

    def __call__(self, population: Population, individuals: Array, scores: Scores) -> None:
        self._watch()
        parts = np.array_split(individuals, self._chunk_count(len(individuals)))
        # Pickled, since Dask would search tuples and arrays for references to other tasks.
        chunks = [
            pickle.dumps(Chunk(population.extract(each), scores.take(each))) for each in parts
        ]

        seconds_each = []
        for index, scored in self._results(chunks):
            scores.put(parts[index], scored.scores)
            self._stopped.count(scored.stopped)
            seconds_each.append(scored.seconds / len(parts[index]))
        # A median, since a process's first chunk includes its set-up.
        self._seconds_each = statistics.median(seconds_each)

    def _chunk_count(self, individuals: int) -> int:
        count = individuals * self._seconds_each / _CHUNK_SECONDS
        count = max(count, _LEAST_CHUNKS_PER_THREAD * self._threads)
        count = min(count, _MOST_CHUNKS_PER_THREAD * self._threads, individuals)
        return int(count)

    def _results(self, chunks: list[bytes]) -> Iterator[tuple[int, ScoredChunk]]:
        """Submit the chunks, and yield each one's index and result as soon as it is there."""
        arrivals: queue.SimpleQueue[tuple[int, Any]] = queue.SimpleQueue()

        # `future.result()` could not be interrupted, and may wait even for a finished task: if its
        # worker is lost before the result is fetched, the task has to be done again.
        async def fetch(index: int, future: Any) -> None:
            try:
                arrivals.put((index, await future))
            except (Exception, asyncio.CancelledError) as error:
                arrivals.put((index, error))

        try:
            futures = self._client.map(
                score_chunk, chunks, run_name=self._run_name, retries=_RETRIES, pure=False
            )
        except Exception as error:
            self._fail(error)
        for index, future in enumerate(futures):
            self._client.loop.add_callback(fetch, index, future)

        for _ in chunks:
            index, outcome = self._next_arrival(arrivals)
            if isinstance(outcome, BaseException):
                self._fail(outcome)
            yield index, outcome

    def _next_arrival(self, arrivals: queue.SimpleQueue[tuple[int, Any]]) -> tuple[int, Any]:
        while True:
            self._watch()
            try:
                return arrivals.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue

    def _watch(self) -> None:
        """Give up on a signal or without a scheduler, and now and then count the workers."""
        if self._context.requests.stop_signal:
            raise EvaluationInterrupted("interrupted")
        self._check_connection()
        if time.monotonic() < self._next_count:
            return

        try:
            threads_by_worker = self._client.nthreads(callback_timeout=_REPLY_SECONDS)
        except OSError:  # the scheduler is busy, or else the connection will soon be closed
            return
        finally:
            self._next_count = time.monotonic() + _COUNT_SECONDS
        self._threads = max(sum(threads_by_worker.values()), 1)
        if self._has_workers and not threads_by_worker:
            # With the time, since a display does not show the same notice twice.
            since = time.strftime("%H:%M:%S")
            waiting = f"no worker is left at {self._address} since {since}; waiting for one"
            self._context.listener.notice(waiting)
        self._has_workers = bool(threads_by_worker)

    def _check_connection(self) -> None:
        # Dask may connect again, but by then the scheduler has taken the run off the workers.
        if self._connection.closed():
            raise ClusterError(f"the connection to the scheduler at {self._address} is lost")

    def _fail(self, error: BaseException) -> NoReturn:
        """Raise what the user is to see of an error that a task, or Dask, has given."""
        self._check_connection()
        if isinstance(error, CancelledError | asyncio.CancelledError | OSError):
            cause = "is gone, or has cancelled the evaluations"
            raise ClusterError(f"the scheduler at {self._address} {cause}") from None
        if isinstance(error, distributed.KilledWorker):
            cause = "several workers in a row were lost while they evaluated the same individuals"
            raise ClusterError(f"{cause}; the fitness may need more memory than they have")
        raise error

"""What a Dask worker does for a run that sends it individuals to evaluate.

The run registers a `RunOnWorker` as a plug-in of Dask's, which hands a copy to each worker, even to
one that joins later. So the problem is sent once, and tasks carry only individuals. If the run's
client is killed, a second plug-in, in the scheduler, takes the first one off the workers.

Each of a worker's threads has the problem in a child process. A fitness that crashed the worker
itself would be handed on to the next worker, and would crash that too.
"""

import asyncio
import pickle
import queue
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import cloudpickle
import distributed
import numpy as np

from gpsfs.compiler.process_evaluator import CrashError, ProcessEvaluator
from gpsfs.config.errors import Fault, InputError, UserCodeError
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem, Scores
from gpsfs.runs.execution.cluster.children import allow_children, call_at_exit_at_the_latest
from gpsfs.runs.execution.cluster.requirements import WorkerRequirements
from gpsfs.runs.execution.control import ClusterError
from gpsfs.runs.execution.problem_recipe import ProblemRecipe


class Chunk(NamedTuple):
    """The individuals of one task, with room for their scores."""

    population: Population
    scores: Scores


class ScoredChunk(NamedTuple):
    """The result of one task."""

    scores: Scores
    seconds: float
    stopped: int  # how many of the evaluations were stopped at the time limit


def score_chunk(pickled_chunk: bytes, run_name: str) -> ScoredChunk | InputError | UserCodeError:
    """The Dask task. Only a crash is raised, since only then is it worth Dask's trying again."""
    worker = distributed.get_worker()
    run: RunOnWorker | None = worker.plugins.get(run_name)
    if run is None:
        return _give_up(worker)

    try:
        return run.score(pickle.loads(pickled_chunk))
    except CrashError:
        if run.is_closed:
            return _give_up(worker)
        raise
    except UserCodeError as error:
        return error
    except InputError as error:
        return InputError(*(Fault(line, f"worker {worker.address}") for line in error.lines()))


def _give_up(worker: Any) -> ClusterError:
    """The run has been taken off this worker: the worker is shutting down, or the run has ended."""
    if worker.status != distributed.Status.running:
        raise distributed.Reschedule
    return ClusterError(f"worker {worker.address} no longer has the run's problem")


class RunOnWorker(distributed.WorkerPlugin):  # type: ignore[misc]
    """All that a worker holds for one run."""

    def __init__(
        self, pickled_recipe: bytes, requirements: WorkerRequirements, time_limit: float | None
    ) -> None:
        self._pickled_recipe = pickled_recipe  # only children unpickle it, which runs users' code
        self._requirements = requirements
        self._time_limit = time_limit
        self.is_closed = False

    def setup(self, worker: Any) -> None:
        """Dask calls this on each worker."""
        self._lock = threading.Lock()
        self._processes: list[_ScoringProcess] = []
        self._idle_processes: queue.SimpleQueue[_ScoringProcess] = queue.SimpleQueue()

    def score(self, chunk: Chunk) -> ScoredChunk:
        """Evaluate in a process that is idle, or else in a new one. Any thread may call this."""
        try:
            process = self._idle_processes.get_nowait()
        except queue.Empty:
            process = self._start_process()
        try:
            return process.score(chunk)
        finally:
            self._idle_processes.put(process)

    async def teardown(self, worker: Any) -> None:
        """Dask calls this when the run has ended, or the worker shuts down. It must not block."""
        self.is_closed = True
        processes = await asyncio.to_thread(self._all_processes)
        await asyncio.gather(*(asyncio.to_thread(process.close) for process in processes))

    def _all_processes(self) -> list["_ScoringProcess"]:
        with self._lock:  # which waits for one that is being started
            return list(self._processes)

    def _start_process(self) -> "_ScoringProcess":
        # This worker may have joined after the client checked them all.
        if unmet := self._requirements.first_unmet():
            raise InputError(unmet)

        with self._lock:
            if self.is_closed:
                raise CrashError("no further process is started")
            is_first = not self._processes
            make_problem = partial(_make_problem, self._pickled_recipe, with_checks=is_first)
            process = _ScoringProcess(make_problem, self._time_limit)
            self._processes.append(process)
            return process


class _ScoringProcess:
    """A `ProcessEvaluator` that scores chunks."""

    def __init__(self, make_problem: Callable[[], Problem], time_limit: float | None) -> None:
        allow_children()
        self._stopped = 0
        self._evaluate = ProcessEvaluator(make_problem, time_limit, self._count_stopped)
        self.close = call_at_exit_at_the_latest(self._evaluate.close)

    def score(self, chunk: Chunk) -> ScoredChunk:
        self._stopped = 0
        started = time.monotonic()
        self._evaluate(chunk.population, np.arange(len(chunk.population.spans)), chunk.scores)
        return ScoredChunk(chunk.scores, time.monotonic() - started, self._stopped)

    def _count_stopped(self) -> None:
        self._stopped += 1


def _make_problem(pickled_recipe: bytes, with_checks: bool) -> Problem:
    """This runs in a child process. The checks cost a set-up, so one child does them for all."""
    try:
        recipe: ProblemRecipe = cloudpickle.loads(pickled_recipe)
    except (ImportError, AttributeError, ValueError, OSError) as error:
        raise InputError(f"the problem can't be loaded there: {error}") from None
    return recipe.make_checked_problem() if with_checks else recipe.make_problem()


class RunCleaner(distributed.SchedulerPlugin):  # type: ignore[misc]
    """Takes a run off the workers as soon as its client is gone, and then removes itself."""

    def __init__(self, run_name: str, client_id: str) -> None:
        self._run_name = run_name
        self._client_id = client_id

    def remove_client(self, scheduler: Any, client: str) -> None:
        """Dask calls this in the scheduler, for each client that leaves."""
        if client != self._client_id:
            return
        scheduler.remove_plugin(self._run_name)
        if self._run_name in scheduler.worker_plugins:
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self._run_name)

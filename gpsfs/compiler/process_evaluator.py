"""An evaluator that works in a process of its own.

The child process sets the problem up for itself. It is then sent the individuals to score, and
answers with their scores. That has three uses:

- Python code holds the GIL, so more threads would not make it faster, but more processes do.
- An evaluation that goes on for too long can be stopped, by killing the process.
- A fitness that crashes Python does no harm to the parent, which may be a cluster's worker.
"""

import math
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from gpsfs.compiler.diagnosis import users_traceback
from gpsfs.config.errors import InputError, UserCodeError
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Evaluator, Problem, Scores
from gpsfs.jit.compiler_activity import watch_compiler
from gpsfs.jit.policy import Array
from gpsfs.processes import ChildProcess, ParentProcess, TimeLimitError, ignore_signals

_CLOSING_SECONDS = 5.0  # for the problem's `close`


class CrashError(UserCodeError):
    """The process that ran the problem's code has died."""


class _Step(Enum):
    """The first request that a child gets, and the last."""

    SET_UP = "set up"
    CLOSE = "close"


class _ScoringRequest(NamedTuple):
    population: Population  # only the individuals to score
    fitness_cases: int  # the columns of `Scores.errors`; 0 if selection needs none


class ProcessEvaluator:
    """An `Evaluator` that hands its work to a child process, where `make_problem` is called.

    An individual that takes more than `time_limit` seconds is invalid. Its process is then killed,
    and another is started for the next individual.
    """

    def __init__(
        self,
        make_problem: Callable[[], Problem],
        time_limit: float | None = None,
        on_time_limit: Callable[[], None] | None = None,
    ) -> None:
        try:
            self._pickled = cloudpickle.dumps(make_problem)
        except Exception as error:
            cause = f"the problem can't be sent to a worker process ({error})"
            remedy = "use one worker" if time_limit is None else "do without a time_limit"
            raise InputError(f"{cause}; name its file in `problem`, or {remedy}") from None
        self._time_limit = time_limit
        self._on_time_limit = on_time_limit
        self._in_use = threading.Lock()
        self._is_closed = False
        self._is_set_up = False
        self._child: ChildProcess | None = ChildProcess(_serve, self._pickled)

    def __call__(self, population: Population, individuals: Array, scores: Scores) -> None:
        with self._in_use:
            if self._time_limit is None:
                self._score(population, individuals, scores, math.inf)
                return

            for position in range(len(individuals)):
                individual = individuals[position : position + 1]
                try:
                    self._score(population, individual, scores, self._time_limit)
                except TimeLimitError:
                    _mark_invalid(scores, individual)
                    if self._on_time_limit:
                        self._on_time_limit()

    def close(self) -> None:
        """End the child process. An evaluation that another thread waits for fails at once."""
        self._is_closed = True
        with self._in_use:
            if self._child and self._is_set_up:
                with suppress(ChildProcessError, TimeLimitError):
                    self._child.ask(_Step.CLOSE, time_limit=_CLOSING_SECONDS)
            self._kill_child()

    def _score(
        self, population: Population, individuals: Array, scores: Scores, time_limit: float
    ) -> None:
        if not self._is_set_up:
            self._ask(_Step.SET_UP, math.inf)
            self._is_set_up = True
        request = _ScoringRequest(population.extract(individuals), scores.errors.shape[1])
        scores.put(individuals, self._ask(request, time_limit))

    def _ask(self, request: _Step | _ScoringRequest, time_limit: float) -> Any:
        self._fail_if_closed()
        if self._child is None:
            self._child = ChildProcess(_serve, self._pickled)
        try:
            answer = self._child.ask(
                request, while_waiting=self._fail_if_closed, time_limit=time_limit
            )
        except ChildProcessError:
            self._kill_child()  # programs that it started may be left
            raise CrashError("a worker process died while it ran the problem's code") from None
        except BaseException:
            self._kill_child()  # it is still busy with this request
            raise
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _fail_if_closed(self) -> None:
        if self._is_closed:
            raise CrashError("the worker process was ended while it ran the problem's code")

    def _kill_child(self) -> None:
        if self._child:
            self._child.kill()
        self._child = None
        self._is_set_up = False


def _mark_invalid(scores: Scores, individuals: Array) -> None:
    scores.standardized[individuals] = np.inf
    scores.hits[individuals] = 0
    scores.errors[individuals] = np.inf
    scores.other_objectives[individuals] = np.inf


# The rest runs in the child process.


def _serve(parent: ParentProcess, pickled_make_problem: bytes) -> None:
    # The parent acts on these signals only after the generation, and needs this process until then.
    ignore_signals("SIGINT", "SIGHUP", "SIGUSR1")
    server = _ProblemServer(parent, pickled_make_problem)
    # If this one were ignored, the programs that a fitness starts would ignore its `terminate()`.
    signal.signal(signal.SIGTERM, server.note_signal)
    parent.adopt_descendants()
    parent.answer_requests(server.answer)


class _ProblemServer:
    """Holds the problem, and does with it what the parent asks."""

    _problem: Problem
    _evaluate: Evaluator

    def __init__(self, parent: ParentProcess, pickled_make_problem: bytes) -> None:
        self._parent = parent
        self._pickled_make_problem = pickled_make_problem
        self._was_signalled = False

    def note_signal(self, *_: object) -> None:
        self._was_signalled = True

    def answer(self, request: _Step | _ScoringRequest) -> Scores | Exception | None:
        """The scores, if any were asked for, or else the error that the user is to see."""
        self._was_signalled = False
        answer = self._attempt(request)
        if self._was_signalled and isinstance(request, _ScoringRequest):
            # A job scheduler signals every process, so a simulator may have been cut short.
            return self._attempt(request)
        return answer

    def _attempt(self, request: _Step | _ScoringRequest) -> Scores | Exception | None:
        try:
            if isinstance(request, _ScoringRequest):
                return self._score(request)
            if request is _Step.SET_UP:
                self._set_up()
            else:
                self._problem.close()
        except (InputError, UserCodeError) as error:
            return error
        except (Exception, SystemExit) as error:
            return UserCodeError(f"the problem failed:\n{users_traceback(error)}")
        finally:
            with suppress(OSError, AttributeError):  # it may be closed, or None
                sys.stdout.flush()  # since this process will be killed, and not left to exit
        return None

    def _set_up(self) -> None:
        make_problem = cloudpickle.loads(self._pickled_make_problem)
        self._problem = make_problem()
        self._evaluate = self._problem.evaluator()
        # Some code is compiled, or loaded, only when an individual first needs it.
        watch_compiler(lambda is_busy: self._parent.set_clock(is_running=not is_busy))

    def _score(self, request: _ScoringRequest) -> Scores:
        count = len(request.population.spans)
        scores = self._problem.empty_scores(count, request.fitness_cases)
        self._evaluate(request.population, np.arange(count), scores)
        return scores

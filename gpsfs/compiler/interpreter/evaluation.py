"""Runs a task's functions on individuals: compiled where it can, and otherwise as Python."""

import functools
import textwrap
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gpsfs.compiler.diagnosis import place_of, users_traceback
from gpsfs.compiler.interpreter.building import OWN_GENERATOR, Builder, Workspace
from gpsfs.compiler.interpreter.nesting import (
    MAX_NESTING,
    SAFE_NESTING,
    TooDeepError,
    on_large_stack,
)
from gpsfs.compiler.interpreter.postfix import translate_one
from gpsfs.compiler.interpreter.program import Loaded, Program
from gpsfs.compiler.interpreter.runtime import with_hits
from gpsfs.compiler.interpreter.source import LIMIT, SIZE, STATUS, TOO_DEEP
from gpsfs.compiler.seeding import individual_seed, reseed_from_python
from gpsfs.compiler.user_code.dependencies import generator_state
from gpsfs.config.errors import UserCodeError
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Scores
from gpsfs.gp.sexpr import show_individual
from gpsfs.jit.policy import Array

_PYTHON = threading.RLock()  # all threads share its generators, and the machine for it
# In the messages of errors that Python raises where floating point has NaN or infinity.
_NO_NUMBER = ("NaN to integer", "to a negative power", "'complex'", "not complex")


class _Job(NamedTuple):
    """A call of one of the task's functions from Python."""

    function: Callable[..., Any]
    check: Callable[[Any], Any]  # converts what it returns
    invalid: Any  # the answer for an invalid individual
    population: Population
    individual: int
    compiled: Workspace | None  # None if the program runs as Python too
    further: tuple[Array, ...] = ()


class Runner:
    def __init__(self, builder: Builder, seed: int) -> None:
        self._builder = builder
        self._task = builder.layout.task
        self._seed = seed
        self._python: Workspace | None = None
        self._capacity = 0

    def score_compiled(
        self, population: Population, individuals: Array, scores: Scores, *workspace: Any
    ) -> None:
        """Python has the last word where compiled code raises an error, and keeps a traceback."""
        status = Workspace(*workspace).machine[STATUS]
        current = np.zeros(1, np.int64)

        def count_scored(some: Array, limit: int) -> int:
            status[LIMIT] = limit
            current[0] = 0
            data = self._builder.flat_data
            try:
                self._builder.compiled["evaluate"](
                    population, some, scores, *workspace, data, self._seed, current
                )
            except Exception:
                return int(current[0])
            return len(some)

        rest = individuals
        while len(rest := rest[count_scored(rest, SAFE_NESTING) :]):
            failed, rest = rest[:1], rest[1:]
            if not (
                status[TOO_DEEP] and on_large_stack(partial(count_scored, failed, MAX_NESTING))
            ):
                self.score_from_python(population, failed, scores)
        self._check_signs(individuals, scores)

    def score_from_python(
        self, population: Population, individuals: Array, scores: Scores, *workspace: Any
    ) -> None:
        """With a workspace, the fitness calls compiled programs."""
        compiled = Workspace(*workspace) if workspace else None
        generators = self._generator_states()
        for individual in individuals.tolist():
            errors = (scores.errors[individual],) if self._task.fitness_cases else ()
            job = _Job(
                self._task.fitness, with_hits, None, population, individual, compiled, errors
            )
            score = self._run(job)
            if score is None:
                scores.errors[individual] = np.inf
            scores.standardized[individual], scores.hits[individual] = score or (np.inf, 0)
        if self._generator_states() != generators:
            raise UserCodeError(place_of(self._task.fitness) + OWN_GENERATOR)
        self._check_signs(individuals, scores)

    def residuals(
        self, function: Callable[..., Any], is_compiled: bool, population: Population, some: Array
    ) -> list[Array]:
        compiled = self._builder.workspace(population.largest(), True) if is_compiled else None
        invalid = np.full(self._task.residual_count, np.inf)
        with np.errstate(all="ignore"):
            return [
                self._run(_Job(function, np.asarray, invalid, population, each, compiled))
                for each in some.tolist()
            ]

    def _run(self, job: _Job) -> Any:
        with _PYTHON:
            try:
                return self._attempt(job, SAFE_NESTING)
            except TooDeepError:
                pass
            try:
                return on_large_stack(partial(self._attempt, job, MAX_NESTING))
            except TooDeepError:
                return job.invalid

    def _attempt(self, job: _Job, limit: int) -> Any:
        """Raises TooDeepError if calls nest beyond the limit."""
        size = int(job.population.spans["size"][job.individual].sum())
        python = functools.cache(partial(self._load, job, size, limit, None))
        compiled = self._load(job, size, limit, job.compiled) if job.compiled else None
        program = Program(python, compiled, size, partial(self._show, job))
        data = (self._builder.data,) if self._builder.takes_data else ()
        seed = individual_seed(self._seed, job.population, job.individual)
        reseed_from_python(seed, self._builder.reach.is_random, self._builder.draws_in_numba)
        try:
            return job.check(job.function(program, *data, *job.further))
        except (Exception, SystemExit) as error:
            if _is_out_of_range(error):
                return job.invalid
            shown = textwrap.shorten(self._show(job), 300, placeholder=" ...")
            raise UserCodeError(
                f"{place_of(job.function)}the problem failed on {shown}\n{users_traceback(error)}"
            ) from None
        finally:
            # A bare `except` of the user's may have caught it.
            if python.cache_info().currsize and python().machine[STATUS][TOO_DEEP]:
                raise TooDeepError

    def _load(self, job: _Job, size: int, limit: int, compiled: Workspace | None) -> Loaded:
        translator, machine = compiled or self._python_workspace(size)
        length = translate_one(translator, job.population, job.individual)
        status = machine[STATUS]
        status[SIZE] = size
        status[LIMIT] = limit
        status[TOO_DEEP] = 0
        if compiled:
            return Loaded(self._builder.compiled, machine)
        for target, array in zip(machine, translator.code, strict=False):
            target[:] = array[:length].tolist()
        return Loaded(self._builder.python, machine)

    def _python_workspace(self, size: int) -> Workspace:
        if self._python is None or size > self._capacity:
            self._capacity = 2 * size
            self._python = self._builder.workspace(self._capacity, is_compiled=False)
        return self._python

    def _show(self, job: _Job) -> str:
        language = self._builder.layout.language
        return " ".join(show_individual(language, job.population, job.individual))

    def _generator_states(self) -> list[str]:
        """One that an object holds may serve only to set the problem up, so it is watched."""
        return [generator_state(each) for each in self._builder.reach.generators]

    def _check_signs(self, individuals: Array, scores: Scores) -> None:
        fitness = scores.standardized[individuals]
        if (wrong := fitness[(fitness < 0) & np.isfinite(fitness)]).size:
            where = place_of(self._task.fitness)
            raise UserCodeError(
                f"{where}the fitness returned {wrong[0]}, but 0 is the best there is"
            )


def _is_out_of_range(error: BaseException) -> bool:
    """Evolution soon breeds numbers that are too large, which is no mistake in the problem."""
    if isinstance(error, OverflowError):
        return True
    is_numeric = isinstance(error, ValueError | ZeroDivisionError | TypeError)
    return is_numeric and any(words in str(error) for words in _NO_NUMBER)

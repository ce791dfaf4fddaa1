"""A user's `Task` as a `Problem`, which is what the engine runs."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from gpsfs.compiler.diagnosis import location_prefix, users_traceback
from gpsfs.compiler.export.module import python_module
from gpsfs.compiler.export.record import RECORD_FILE
from gpsfs.compiler.export.recording import ProblemFile, record_of
from gpsfs.compiler.fitting import TaskFitting
from gpsfs.compiler.further_scores import further_scores_of
from gpsfs.compiler.interpreter.building import ModuleBuilder
from gpsfs.compiler.interpreter.evaluation import FitnessRunner
from gpsfs.compiler.interpreter.layout import TaskLayout
from gpsfs.compiler.loaded_program import LoadedProgram
from gpsfs.compiler.modes import Mode, ModeChoice, choose_mode, programs_are_independent
from gpsfs.compiler.process_evaluator import ProcessEvaluator
from gpsfs.compiler.task import Task
from gpsfs.config.errors import InputError, UserCodeError
from gpsfs.gp.fitting import Fitting
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Description, Evaluator, FrontEntry, Problem, with_workspace
from gpsfs.gp.score_cache import with_score_cache
from gpsfs.gp.sexpr import show_individual
from gpsfs.jit.policy import Array


class TaskProblem(Problem):
    """Runs a task compiled if it can be, and otherwise as Python in worker processes.

    `make_again` can be pickled, and makes this same problem in another process. `is_built_in`
    marks gpsfs's own samples: they must compile, and give no notice of how they run. Nothing is
    compiled until an evaluator or a notice is asked for.
    """

    def __init__(
        self, task: Task, seed: int, make_again: Callable[[], Problem], *, is_built_in: bool
    ) -> None:
        super().__init__(None, seed)  # no settings, since the user's function has had them
        self.task = task
        self.make_again = make_again
        self.file: ProblemFile | None = None  # whoever loads it from one says so
        self.fitness_cases = task.fitness_cases
        self._is_built_in = is_built_in

        _check_fitness(task)
        takes_data = _parameter_count(task.fitness) > 1
        self.layout = TaskLayout(task)
        self._builder = ModuleBuilder(self.layout, takes_data=takes_data)
        self._runner = FitnessRunner(self._builder, seed)
        self.language = self.layout.language
        self.objectives = self.layout.objectives
        self.score_names = tuple(task.scores)
        self._further_scores = further_scores_of(task)
        _check_solved_and_raw(task)

        self._has_local_evaluator = False
        self._process_evaluators: list[ProcessEvaluator] = []

    @cached_property
    def _mode_choice(self) -> ModeChoice:
        return choose_mode(self._builder, must_compile=self._is_built_in)

    def notices(self) -> list[str]:
        choice = self._mode_choice  # this compiles, for a built-in problem too
        if self._is_built_in:
            return []
        return [choice.notice()]

    def evaluator(self) -> Evaluator:
        """Compiled evaluators all work in this process, each in its thread.

        Python code holds the GIL, so only the first evaluator that runs it works here, and each
        further one gets a process of its own.
        """
        mode = self._mode_choice.mode
        make_workspace = partial(self._builder.workspace, is_compiled=True)
        if mode is Mode.COMPILED:
            evaluate = with_workspace(self._runner.score_compiled, make_workspace)
            return with_score_cache(evaluate, other_objectives=len(self.objectives) - 1)

        if self._has_local_evaluator:
            evaluator = ProcessEvaluator(self.make_again)
            self._process_evaluators.append(evaluator)
            return evaluator

        self._has_local_evaluator = True
        if mode is Mode.MIXED:
            return with_workspace(self._runner.score_from_python, make_workspace)
        return self._runner.score_from_python

    def close(self) -> None:
        for evaluator in self._process_evaluators:
            evaluator.close()
        self._process_evaluators = []
        self._has_local_evaluator = False

    def further_scores(self, individual: Population) -> Sequence[float]:
        values = []
        for score in self._further_scores:
            is_compiled = self._python_can_call_compiled_programs and not score.has_writes
            values.append(self._runner.further_score(score, is_compiled, individual))
        return values

    def solved(self, standardized: float, hits: int) -> bool:
        """Unless the task says what a solution is, only a plain error of 0 is known to be one."""
        if self.task.solved:
            fitness = self.objectives[0].in_own_terms(standardized)
            return bool(_call_users_function(self.task.solved, fitness, hits))
        is_plain_error = not self.task.maximize and not self.task.objectives
        return is_plain_error and bool(standardized == 0)

    def tolerance(self) -> float:
        """A task's fitness may be negative, so there is always more to gain."""
        return -math.inf

    def raw(self, standardized: float, hits: int) -> float:
        fitness = self.objectives[0].in_own_terms(standardized)
        if self.task.raw:
            return float(_call_users_function(self.task.raw, fitness, hits))
        return float(fitness)

    def fitting(self) -> Fitting | None:
        function = self.task.residuals
        if function is None:
            return None
        if self.task.residual_count < 1:
            raise InputError(f"{location_prefix(function)}residuals need a residual_count")
        residuals_of = partial(self._residuals, function)
        return TaskFitting(self.language, self.task.residual_count, residuals_of)

    def describe_front(self, answer: Population, front: Sequence[FrontEntry]) -> Description:
        """A user's task also leaves its record, since an export may not run its code."""
        description = super().describe_front(answer, front)
        if self._is_built_in:
            return description
        record = record_of(self._builder, self.file)
        return replace(description, files={RECORD_FILE: record.model_dump_json() + "\n"})

    def exports(self) -> dict[str, Callable[[Population], str]]:
        return {"python": self._as_python}

    def program(self, individual: Population) -> LoadedProgram:
        """An individual as the function that the fitness gets."""
        is_compiled = self._python_can_call_compiled_programs
        return LoadedProgram(self._builder, individual, is_compiled, self.make_again)

    def _as_python(self, individual: Population) -> str:
        record = record_of(self._builder, self.file)
        return python_module(record, show_individual(self.language, individual))

    def _residuals(
        self, function: Callable[..., Any], population: Population, individuals: Array
    ) -> list[Array]:
        """The function always runs as Python, but calls compiled programs where it can."""
        is_compiled = self._python_can_call_compiled_programs
        return self._runner.residuals(function, is_compiled, population, individuals)

    @cached_property
    def _python_can_call_compiled_programs(self) -> bool:
        if self._mode_choice.mode is Mode.PYTHON:
            return False
        return programs_are_independent(self._builder)


def _check_fitness(task: Task) -> None:
    if task.fitness_cases and _parameter_count(task.fitness) != 3:
        cause = "with fitness_cases, the fitness takes (program, data, errors)"
        raise InputError(location_prefix(task.fitness) + cause)


def _check_solved_and_raw(task: Task) -> None:
    for function in (task.solved, task.raw):
        if function and _parameter_count(function) != 2:
            cause = "solved and raw take the fitness and the hits"
            raise InputError(location_prefix(function) + cause)


def _parameter_count(function: Callable[..., Any]) -> int:
    return len(inspect.signature(function).parameters)


def _call_users_function(function: Callable[[float, int], Any], fitness: float, hits: int) -> Any:
    try:
        return function(fitness, hits)
    except Exception as error:
        raise UserCodeError(f"the problem failed:\n{users_traceback(error)}") from None

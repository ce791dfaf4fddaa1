"""Scores individuals with a task's fitness: compiled where it can, and otherwise as Python.

Python has the last word. The compiled `evaluate`, from `source.py`, goes through the individuals
until one raises an error, or gives up because its result might differ from Python's. That one is
scored as Python, which gives either its true score or a traceback for the user, and `evaluate` goes
on with the rest.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from gpsfs.compiler.diagnosis import location_prefix
from gpsfs.compiler.further_scores import FurtherScore
from gpsfs.compiler.interpreter.building import OWN_GENERATOR_MESSAGE, ModuleBuilder
from gpsfs.compiler.interpreter.machine import LIMIT, STATUS, TOO_DEEP, MachineWorkspace
from gpsfs.compiler.interpreter.nesting import MAX_NESTING, SAFE_NESTING, on_large_stack
from gpsfs.compiler.interpreter.python_calls import PythonCall, PythonCaller
from gpsfs.compiler.interpreter.returned import (
    objective_values,
    score_value,
    store_scores,
    with_hits,
)
from gpsfs.compiler.user_code.dependencies import Dependencies, generator_state
from gpsfs.config.errors import UserCodeError
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Scores
from gpsfs.jit.policy import Array

_TELLING_SIZES = 4  # if the hits are the size for so many different sizes, that is no chance


class FitnessRunner:
    """Runs one task's fitness, residuals and further scores, in a run with this `seed`.

    The two `score_` methods are evaluators: they fill in the `scores` of the listed `individuals`.
    Their last arguments are the fields of a compiled `MachineWorkspace`, which `with_workspace` in
    `gp/problem.py` passes one by one.
    """

    def __init__(self, builder: ModuleBuilder, seed: int) -> None:
        self._builder = builder
        self._task = builder.layout.task
        self._raised = tuple(objective.maximize for objective in builder.layout.objectives)
        self._seed = seed
        self._hits_may_be_sizes = True  # until one individual shows otherwise, which ends the check
        self._python_caller = PythonCaller(builder, seed)

    def score_compiled(
        self, population: Population, individuals: Array, scores: Scores, *workspace_fields: Any
    ) -> None:
        """Score with the compiled fitness, and as Python only those for which that fails."""
        workspace = MachineWorkspace(*workspace_fields)
        remaining = individuals
        while True:
            scored = self._score_until_error(population, remaining, scores, workspace, SAFE_NESTING)
            if scored == len(remaining):
                break
            self._score_again(population, remaining[scored : scored + 1], scores, workspace)
            remaining = remaining[scored + 1 :]
        self._refuse_size_as_hits(population, individuals, scores)

    def score_from_python(
        self, population: Population, individuals: Array, scores: Scores, *workspace_fields: Any
    ) -> None:
        """Score with the fitness as Python. With a workspace, it calls compiled programs."""
        workspace = MachineWorkspace(*workspace_fields) if workspace_fields else None
        with _refusing_own_generators(self._task.fitness, self._builder.dependencies):
            for individual in individuals.tolist():
                self._score_one_from_python(population, individual, scores, workspace)
        self._refuse_size_as_hits(population, individuals, scores)

    def residuals(
        self,
        function: Callable[..., Any],
        is_compiled: bool,
        population: Population,
        individuals: Array,
    ) -> list[Array]:
        """What the task's residual `function` gives for each individual; infinite if it is invalid.

        The function runs as Python. `is_compiled` says whether the programs that it calls are.
        """
        workspace = self._workspace_for(population) if is_compiled else None
        takes_data = self._builder.takes_data
        infinite = np.full(self._task.residual_count, np.inf)

        all_residuals = []
        with np.errstate(all="ignore"):
            for individual in individuals.tolist():
                call = PythonCall(
                    function, takes_data, np.asarray, population, individual, workspace
                )
                residuals = self._python_caller.result_of(call)
                all_residuals.append(infinite if residuals is None else residuals)
        return all_residuals

    def further_score(
        self, score: FurtherScore, is_compiled: bool, individual: Population
    ) -> float:
        """A further score of a population of one, or NaN if a number goes out of range.

        It runs as the residuals do.
        """
        workspace = self._workspace_for(individual) if is_compiled else None
        call = PythonCall(score.function, score.takes_data, score_value, individual, 0, workspace)
        with (
            _refusing_own_generators(score.function, score.dependencies),
            np.errstate(all="ignore"),
        ):
            value = self._python_caller.result_of(call)
        return math.nan if value is None else float(value)

    def _refuse_size_as_hits(
        self, population: Population, individuals: Array, scores: Scores
    ) -> None:
        """DEAP's `return error, len(individual)` has the types of an error with its hits."""
        if not self._hits_may_be_sizes:
            return
        valid = individuals[np.isfinite(scores.standardized[individuals])]
        sizes = population.sizes()[valid]
        if (scores.hits[valid] != sizes).any():
            self._hits_may_be_sizes = False
        elif len(np.unique(sizes)) >= _TELLING_SIZES:
            raise UserCodeError(
                f"{location_prefix(self._task.fitness)}the fitness returns the program's size as "
                "its second value, which would count as hits. To lower both, return the first "
                "alone, and set the key objectives: [fitness, size]"
            )

    def _workspace_for(self, population: Population) -> MachineWorkspace:
        return self._builder.workspace(population.largest_size(), is_compiled=True)

    def _score_until_error(
        self,
        population: Population,
        individuals: Array,
        scores: Scores,
        workspace: MachineWorkspace,
        nesting_limit: int,
    ) -> int:
        """Run the compiled `evaluate`, and return how many it scored before one failed."""
        workspace.machine[STATUS][LIMIT] = nesting_limit
        evaluate = self._builder.compiled["evaluate"]
        data = self._builder.plain_data
        progress = np.zeros(1, np.int64)  # `evaluate` counts here, since an error returns nothing
        try:
            evaluate(population, individuals, scores, *workspace, data, self._seed, progress)
        except Exception:
            return int(progress[0])
        return len(individuals)

    def _score_again(
        self, population: Population, failed: Array, scores: Scores, workspace: MachineWorkspace
    ) -> None:
        """Score the one individual in `failed`: compiled if a larger stack helps, or as Python."""
        if workspace.machine[STATUS][TOO_DEEP]:
            scored = on_large_stack(
                partial(self._score_until_error, population, failed, scores, workspace, MAX_NESTING)
            )
            if scored == 1:
                return
        self.score_from_python(population, failed, scores)

    def _score_one_from_python(
        self,
        population: Population,
        individual: int,
        scores: Scores,
        workspace: MachineWorkspace | None,
    ) -> None:
        errors = (scores.errors[individual],) if self._task.fitness_cases else ()
        call = PythonCall(
            function=self._task.fitness,
            takes_data=self._builder.takes_data,
            convert=self._values_and_hits,
            population=population,
            individual=individual,
            compiled_workspace=workspace,
            further_arguments=errors,
        )
        score = self._python_caller.result_of(call)
        if score is None:  # the individual is invalid
            values = (math.inf,) * len(self._raised)
            hits = 0
            scores.errors[individual] = np.inf
        else:
            values, hits = score
        store_scores(scores, individual, values, self._raised, hits)

    def _values_and_hits(self, returned: Any) -> tuple[tuple[float, ...], int]:
        """The value of each objective, and the hits, in what the fitness returned."""
        if self._task.objectives:
            return objective_values(returned, list(self._task.objectives)), 0
        value, hits = with_hits(returned)
        return (value,), hits


@contextmanager
def _refusing_own_generators(function: Callable[..., Any], code: Dependencies) -> Iterator[None]:
    """Raise an error if the `code` of a function draws from a generator that its objects hold.

    Such a generator might be used only in the set-up, so it is not refused until its state changes.
    """
    states_before = [generator_state(generator) for generator in code.generators]
    yield
    states_after = [generator_state(generator) for generator in code.generators]
    if states_after != states_before:
        raise UserCodeError(location_prefix(function) + OWN_GENERATOR_MESSAGE)

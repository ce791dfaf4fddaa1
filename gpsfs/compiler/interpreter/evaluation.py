"""Scores individuals with a task's fitness: compiled where it can, and otherwise as Python.

Python has the last word. The compiled `evaluate`, from `source.py`, goes through the individuals
until one raises an error, or gives up because its result might differ from Python's. That one is
scored as Python, which gives either its true score or a traceback for the user, and `evaluate` goes
on with the rest.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gpsfs.compiler.diagnosis import location_prefix
from gpsfs.compiler.interpreter.building import OWN_GENERATOR_MESSAGE, ModuleBuilder
from gpsfs.compiler.interpreter.machine import LIMIT, STATUS, TOO_DEEP, MachineWorkspace
from gpsfs.compiler.interpreter.nesting import MAX_NESTING, SAFE_NESTING, on_large_stack
from gpsfs.compiler.interpreter.python_calls import PythonCall, PythonCaller
from gpsfs.compiler.interpreter.runtime import with_hits
from gpsfs.compiler.user_code.dependencies import generator_state
from gpsfs.config.errors import UserCodeError
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Scores
from gpsfs.jit.policy import Array


class FitnessRunner:
    """Runs one task's fitness and residuals, in a run with this `seed`.

    The two `score_` methods are evaluators: they fill in the `scores` of the listed `individuals`.
    Their last arguments are the fields of a compiled `MachineWorkspace`, which `with_workspace` in
    `gp/problem.py` passes one by one.
    """

    def __init__(self, builder: ModuleBuilder, seed: int) -> None:
        self._builder = builder
        self._task = builder.layout.task
        self._seed = seed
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
        self._refuse_negative_fitness(individuals, scores)

    def score_from_python(
        self, population: Population, individuals: Array, scores: Scores, *workspace_fields: Any
    ) -> None:
        """Score with the fitness as Python. With a workspace, it calls compiled programs."""
        workspace = MachineWorkspace(*workspace_fields) if workspace_fields else None

        # A random generator that one of the user's objects holds might be used only in the set-up.
        # So it is not refused at once, but when its state shows that the fitness has drawn from it.
        states_before = self._generator_states()
        for individual in individuals.tolist():
            self._score_one_from_python(population, individual, scores, workspace)
        if self._generator_states() != states_before:
            raise UserCodeError(location_prefix(self._task.fitness) + OWN_GENERATOR_MESSAGE)

        self._refuse_negative_fitness(individuals, scores)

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
        workspace = None
        if is_compiled:
            workspace = self._builder.workspace(population.largest_size(), is_compiled=True)
        infinite = np.full(self._task.residual_count, np.inf)

        all_residuals = []
        with np.errstate(all="ignore"):
            for individual in individuals.tolist():
                call = PythonCall(function, np.asarray, population, individual, workspace)
                residuals = self._python_caller.result_of(call)
                all_residuals.append(infinite if residuals is None else residuals)
        return all_residuals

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
        call = PythonCall(self._task.fitness, with_hits, population, individual, workspace, errors)
        score = self._python_caller.result_of(call)
        if score is None:  # the individual is invalid
            scores.standardized[individual] = np.inf
            scores.hits[individual] = 0
            scores.errors[individual] = np.inf
        else:
            scores.standardized[individual], scores.hits[individual] = score

    def _generator_states(self) -> list[str]:
        """The state of each random generator that the user's objects hold."""
        return [generator_state(each) for each in self._builder.dependencies.generators]

    def _refuse_negative_fitness(self, individuals: Array, scores: Scores) -> None:
        fitness = scores.standardized[individuals]
        negative = fitness[(fitness < 0) & np.isfinite(fitness)]
        if len(negative) > 0:
            place = location_prefix(self._task.fitness)
            raise UserCodeError(
                f"{place}the fitness returned {negative[0]}, but 0 is the best there is"
            )

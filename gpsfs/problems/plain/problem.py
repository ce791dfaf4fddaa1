"""A task as a problem: compiled if it can be, and otherwise run as Python in worker processes."""

import inspect
import textwrap
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import xxhash
from numba import NumbaError, typeof

from gpsfs.config.errors import InputError, UserCodeError
from gpsfs.gp.fitting import Fitting
from gpsfs.gp.memo import remembering
from gpsfs.gp.population import SPAN, Genes, Population
from gpsfs.gp.problem import Evaluator, Problem, Scores, with_workspace
from gpsfs.gp.sexpr import show_individual
from gpsfs.jit.policy import Array, cache_folder
from gpsfs.problems.plain.building import Builder, Workspace
from gpsfs.problems.plain.diagnosis import compile_obstacle, place_of, users_traceback
from gpsfs.problems.plain.fitting import PlainFitting
from gpsfs.problems.plain.layout import Layout
from gpsfs.problems.plain.postfix import translate_one
from gpsfs.problems.plain.remote import RemoteEvaluator
from gpsfs.problems.plain.runtime import individual_seed, reseed, with_hits
from gpsfs.problems.plain.source import DEPTH, STATUS, TOO_DEEP
from gpsfs.problems.plain.task import Task

Answer = TypeVar("Answer")
_PYTHONS_RANDOM = threading.Lock()  # all threads share the state of its generators


class Mode(Enum):
    COMPILED = "the problem runs compiled"
    MIXED = "the fitness runs as Python in worker processes, and calls compiled programs"
    PYTHON = "the problem runs as Python in worker processes"


class _Verdict(NamedTuple):
    mode: Mode
    obstacle: str = ""


class _CompiledProgram(NamedTuple):
    """What a fitness in Python gets in place of the generated `Program`."""

    scope: dict[str, Any]
    machine: tuple[Any, ...]

    def __call__(self, *inputs: Any) -> Any:
        return self.scope["call"](self.machine, *inputs)

    def map(self, table: Any) -> Any:
        return self.scope["call_map"](self.machine, np.asarray(table))


class PlainProblem(Problem):
    def __init__(
        self, task: Task, seed: int, remake: Callable[[], Problem], is_built_in: bool
    ) -> None:
        """`remake` can be sent to another process, and makes this problem there."""
        super().__init__(None, seed)
        self._task, self._seed, self.remake, self._is_built_in = task, seed, remake, is_built_in
        self._takes_data = len(inspect.signature(task.fitness).parameters) > 1
        self.fitness_cases = task.fitness_cases
        if task.fitness_cases and len(inspect.signature(task.fitness).parameters) != 3:
            cause = "with fitness_cases, the fitness takes (program, data, errors)"
            raise InputError(place_of(task.fitness) + cause)
        self._builder = Builder(Layout(task), self._takes_data)
        self.language = self._builder.layout.language
        self._remotes: list[RemoteEvaluator] | None = None
        for function in filter(None, (task.solved, task.raw)):
            if len(inspect.signature(function).parameters) != 2:
                cause = "solved and raw take the standardized fitness and the hits"
                raise InputError(place_of(function) + cause)

    def solved(self, standardized: float, hits: int) -> bool:
        return bool(_call(self._task.solved or super().solved, standardized, hits))

    def raw(self, standardized: float, hits: int) -> float:
        return float(_call(self._task.raw or super().raw, standardized, hits))

    def fitting(self) -> Fitting | None:
        function, count = self._task.residuals, self._task.residual_count
        if function and count < 1:
            raise InputError(f"{place_of(function)}residuals need a residual_count")
        return (
            PlainFitting(self.language, count, partial(self._residuals, function))
            if function
            else None
        )

    def _residuals(
        self, function: Callable[..., Any], population: Population, individuals: Array
    ) -> list[Array]:
        """The function runs as Python, and calls compiled programs where those can be had."""
        is_compiled = self._verdict.mode is not Mode.PYTHON and not self._task.state
        workspace = self._builder.workspace(population.largest(), is_compiled)
        with _PYTHONS_RANDOM, np.errstate(all="ignore"):
            return [
                self._apply(function, np.asarray, is_compiled, population, each, workspace)
                for each in individuals.tolist()
            ]

    def notices(self) -> list[str]:
        mode, obstacle = self._verdict
        return [] if self._is_built_in else [mode.value + f" ({obstacle})" * bool(obstacle)]

    def evaluator(self) -> Evaluator:
        """Of those that hold the GIL, only the first works in this process."""
        if self._verdict.mode is Mode.COMPILED:
            return remembering(
                with_workspace(
                    self._evaluate_compiled, partial(self._builder.workspace, is_compiled=True)
                )
            )
        if self._remotes is None:
            self._remotes = []
            return self._python_evaluator(self._verdict.mode)
        self._remotes.append(RemoteEvaluator(self.remake))
        return self._remotes[-1]

    def close(self) -> None:
        for remote in self._remotes or ():
            remote.close()
        self._remotes = None

    @cached_property
    def _verdict(self) -> _Verdict:
        if not self._task.compile:
            return _Verdict(Mode.PYTHON, "as the task asks")
        if objects := [kind.name for kind in self._builder.layout.types if "O" in kind.parts]:
            return _Verdict(Mode.PYTHON, f"values of the type {objects[0]} can't be compiled")
        try:
            self._builder.compiled  # noqa: B018
        except Exception as error:
            return _Verdict(Mode.PYTHON, compile_obstacle(error))
        workspace = self._builder.workspace(1, is_compiled=True)
        nobody = (
            Population(Genes.empty(0, 0), np.zeros((0, 1), SPAN)),
            np.arange(0),
            Scores.empty(0),
        )
        obstacle = self._obstacle(
            "evaluate", *nobody, *workspace, self._builder.flat_data, 0, np.arange(1)
        )
        if not obstacle:
            return _Verdict(Mode.COMPILED)
        layout = self._builder.layout
        examples = [
            tuple(np.zeros(1, code).item() for code in kind.parts) for kind in layout.inputs
        ]
        inputs = [
            parts if kind.is_tuple else parts[0]
            for kind, parts in zip(layout.inputs, examples, strict=True)
        ]
        if (
            self._task.state
            or self._builder.reach.is_random
            or self._obstacle("call", workspace.machine, *inputs)
        ):
            return _Verdict(Mode.PYTHON, obstacle)
        return _Verdict(Mode.MIXED, obstacle)

    def _obstacle(self, name: str, *arguments: Any) -> str:
        """Compile an entry, or say why not. A failure is slow too, so it is also cached."""
        entry, note = self._builder.compiled[name], None
        try:
            signature = tuple(map(typeof, arguments))
            if folder := cache_folder(Path(entry.py_func.__code__.co_filename)):
                note = folder / f"{name}-{xxhash.xxh3_64_hexdigest(str(signature).encode())}.txt"
                if note.exists():
                    return note.read_text(encoding="utf-8") or "it can't be compiled"
            with warnings.catch_warnings(action="ignore"):
                entry.compile(signature)
        except Exception as error:
            if self._is_built_in:
                raise
            if note and isinstance(error, NumbaError):
                with suppress(OSError):
                    note.write_text(compile_obstacle(error), encoding="utf-8")
            return compile_obstacle(error)
        return ""

    def _evaluate_compiled(
        self, population: Population, individuals: Array, scores: Scores, *workspace: Any
    ) -> None:
        current, evaluate, rest = (
            np.zeros(1, np.int64),
            self._builder.compiled["evaluate"],
            individuals,
        )
        while len(rest):
            current[0] = rest[0]
            try:
                evaluate(
                    population,
                    rest,
                    scores,
                    *workspace,
                    self._builder.flat_data,
                    self._seed,
                    current,
                )
                break
            except Exception:
                failed = int(current[0])
                scores.standardized[failed], scores.hits[failed] = self._score_as_python(
                    population, failed, scores
                )
                rest = rest[rest.tolist().index(failed) + 1 :]
        self._check_signs(individuals, scores)

    def _python_evaluator(self, mode: Mode) -> Evaluator:
        def evaluate(
            population: Population, individuals: Array, scores: Scores, *workspace: Any
        ) -> None:
            for individual in individuals.tolist():
                try:
                    score = self._score(mode, population, individual, scores, Workspace(*workspace))
                except UserCodeError:
                    if mode is Mode.PYTHON:
                        raise
                    score = self._score_as_python(population, individual, scores)
                scores.standardized[individual], scores.hits[individual] = score
            self._check_signs(individuals, scores)

        return with_workspace(
            evaluate, partial(self._builder.workspace, is_compiled=mode is Mode.MIXED)
        )

    def _score_as_python(
        self, population: Population, individual: int, scores: Scores
    ) -> tuple[float, int]:
        """Python has the last word where compiled code raises an error, and keeps a traceback."""
        with _PYTHONS_RANDOM:
            workspace = self._builder.workspace(population.largest(), is_compiled=False)
            return self._score(Mode.PYTHON, population, individual, scores, workspace)

    def _score(
        self,
        mode: Mode,
        population: Population,
        individual: int,
        scores: Scores,
        workspace: Workspace,
    ) -> tuple[float, int]:
        score = self._apply(
            self._task.fitness,
            with_hits,
            mode is Mode.MIXED,
            population,
            individual,
            workspace,
            *[scores.errors[individual]] * bool(self.fitness_cases),
        )
        return (np.inf, 0) if workspace.machine[STATUS][TOO_DEEP] else score

    def _apply(
        self,
        function: Callable[..., Any],
        check: Callable[[Any], Answer],
        is_compiled: bool,
        population: Population,
        individual: int,
        workspace: Workspace,
        *further: Array,
    ) -> Answer:
        """Call one of the task's functions from Python, with an individual's program."""
        translator, machine = workspace
        length, status = translate_one(translator, population, individual), machine[STATUS]
        status[DEPTH] = status[TOO_DEEP] = 0
        if is_compiled:
            program = _CompiledProgram(self._builder.compiled, machine)
        else:
            for target, array in zip(machine, translator.code, strict=False):
                target[:] = array[:length].tolist()
            program = self._builder.python["Program"](machine)
        reseed(individual_seed(self._seed, population, individual))
        try:
            return check(function(program, *[self._builder.data] * self._takes_data, *further))
        except (Exception, SystemExit) as error:
            trees = " ".join(show_individual(self.language, population, individual))
            shown = textwrap.shorten(trees, 300, placeholder=" ...")
            raise UserCodeError(
                f"{place_of(function)}the problem failed on {shown}\n{users_traceback(error)}"
            ) from None

    def _check_signs(self, individuals: Array, scores: Scores) -> None:
        fitness = scores.standardized[individuals]
        if (wrong := fitness[(fitness < 0) & np.isfinite(fitness)]).size:
            where = place_of(self._task.fitness)
            raise UserCodeError(
                f"{where}the fitness returned {wrong[0]}, but 0 is the best there is"
            )


def _call(function: Callable[[float, int], Any], standardized: float, hits: int) -> Any:
    try:
        return function(standardized, hits)
    except Exception as error:
        raise UserCodeError(f"the problem failed:\n{users_traceback(error)}") from None

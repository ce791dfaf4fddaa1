"""A task as a problem: compiled if it can be, and otherwise run as Python in worker processes."""

import inspect
import textwrap
import warnings
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash
from numba import typeof

from gpsfs.config.errors import UserCodeError
from gpsfs.gp.memo import remembering
from gpsfs.gp.population import SPAN, Genes, Population
from gpsfs.gp.problem import Evaluator, Problem, Scores, with_workspace
from gpsfs.gp.sexpr import show_individual
from gpsfs.jit.policy import Array, cache_folder
from gpsfs.problems.plain.building import Builder, Workspace
from gpsfs.problems.plain.diagnosis import compile_obstacle, users_traceback
from gpsfs.problems.plain.layout import Layout
from gpsfs.problems.plain.postfix import translate_one
from gpsfs.problems.plain.remote import RemoteEvaluator
from gpsfs.problems.plain.runtime import reseed, with_hits
from gpsfs.problems.plain.task import Task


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
        self._task, self._seed, self._remake, self._is_built_in = task, seed, remake, is_built_in
        self._takes_data = len(inspect.signature(task.fitness).parameters) > 1
        self._builder = Builder(Layout(task), self._takes_data)
        self.language = self._builder.layout.language
        self._remotes: list[RemoteEvaluator] | None = None

    def solved(self, standardized: float, hits: int) -> bool:
        return (self._task.solved or super().solved)(standardized, hits)

    def raw(self, standardized: float, hits: int) -> float:
        return (self._task.raw or super().raw)(standardized, hits)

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
        self._remotes.append(RemoteEvaluator(self._remake))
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
        workspace = self._builder.workspace(1, is_compiled=True)
        nobody = (
            Population(Genes.empty(0, 0), np.zeros((0, 1), SPAN)),
            np.arange(0),
            Scores.empty(0),
        )
        obstacle = self._obstacle(
            "evaluate", *nobody, *workspace, self._builder.data, 0, np.arange(1)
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
            if note and not isinstance(error, OSError | MemoryError):
                with suppress(OSError):
                    note.write_text(compile_obstacle(error), encoding="utf-8")
            return compile_obstacle(error)
        return ""

    def _evaluate_compiled(
        self, population: Population, individuals: Array, scores: Scores, *workspace: Any
    ) -> None:
        current, evaluate = np.zeros(1, np.int64), self._builder.compiled["evaluate"]
        try:
            evaluate(
                population, individuals, scores, *workspace, self._builder.data, self._seed, current
            )
        except Exception as error:
            raise self._failure(error, population, int(current[0]), may_repeat=True) from None
        self._check_signs(population, individuals, scores)

    def _python_evaluator(self, mode: Mode, may_repeat: bool = True) -> Evaluator:
        def evaluate(
            population: Population, individuals: Array, scores: Scores, *workspace: Any
        ) -> None:
            for individual in individuals.tolist():
                try:
                    score = self._score(mode, population, individual, Workspace(*workspace))
                except (Exception, SystemExit) as error:
                    raise self._failure(error, population, individual, mode is Mode.MIXED) from None
                scores.standardized[individual], scores.hits[individual] = score
            self._check_signs(population, individuals, scores)

        return with_workspace(
            evaluate, partial(self._builder.workspace, is_compiled=mode is Mode.MIXED)
        )

    def _score(
        self, mode: Mode, population: Population, individual: int, workspace: Workspace
    ) -> tuple[float, int]:
        translator, machine = workspace
        length = translate_one(translator, population, individual)
        machine[3][0] = machine[3][1] = 0
        if mode is Mode.MIXED:
            program = _CompiledProgram(self._builder.compiled, machine)
        else:
            for target, array in zip(machine, translator.code, strict=False):
                target[:] = array[:length].tolist()
            program = self._builder.python["Program"](machine)
        if self._builder.reach.is_random:
            genes = population.extract(np.array([individual])).genes
            reseed(
                xxhash.xxh3_64_intdigest(b"".join(array.tobytes() for array in genes), self._seed)
            )
        try:
            score = with_hits(self._task.fitness(program, *[self._task.data] * self._takes_data))
        except RecursionError:
            return np.inf, 0
        return (np.inf, 0) if machine[3][1] else score

    def _failure(
        self, error: BaseException, population: Population, individual: int, may_repeat: bool
    ) -> UserCodeError:
        """Compiled code keeps no traceback, so the individual is run again as Python to get one."""
        if may_repeat:
            workspace = self._builder.workspace(population.largest(), is_compiled=False)
            try:
                self._score(Mode.PYTHON, population, individual, workspace)
            except Exception as repeated:
                error = repeated
        trees = " ".join(show_individual(self.language, population, individual))
        shown = textwrap.shorten(trees, 300, placeholder=" ...")
        return UserCodeError(f"the problem failed on {shown}\n{users_traceback(error)}")

    def _check_signs(self, population: Population, individuals: Array, scores: Scores) -> None:
        fitness = scores.standardized[individuals]
        if (wrong := fitness[(fitness < 0) & np.isfinite(fitness)]).size:
            code = getattr(self._task.fitness, "__code__", None)
            where = f"{code.co_filename}:{code.co_firstlineno}: " if code else ""
            raise UserCodeError(
                f"{where}the fitness returned {wrong[0]}, but 0 is the best there is"
            )

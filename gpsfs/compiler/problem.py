"""A task as a problem: compiled if it can be, and otherwise run as Python in worker processes."""

import inspect
import warnings
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash
from numba import NumbaError, typeof

from gpsfs.compiler.diagnosis import compile_obstacle, place_of, users_traceback
from gpsfs.compiler.fitting import PlainFitting
from gpsfs.compiler.interpreter.building import Builder
from gpsfs.compiler.interpreter.evaluation import Runner
from gpsfs.compiler.interpreter.layout import Layout
from gpsfs.compiler.remote import RemoteEvaluator
from gpsfs.compiler.task import Task
from gpsfs.compiler.user_code.dependencies import Reach
from gpsfs.compiler.user_code.writes import Writes
from gpsfs.config.errors import InputError, UserCodeError
from gpsfs.gp.fitting import Fitting
from gpsfs.gp.memo import remembering
from gpsfs.gp.population import SPAN, Genes, Population
from gpsfs.gp.problem import Evaluator, Problem, Scores, with_workspace
from gpsfs.jit.policy import Array, cache_folder


class Mode(Enum):
    COMPILED = "the problem runs compiled"
    MIXED = "the fitness runs as Python in worker processes, and calls compiled programs"
    PYTHON = "the problem runs as Python in worker processes"


class _Verdict(NamedTuple):
    mode: Mode
    obstacle: str = ""


class PlainProblem(Problem):
    def __init__(
        self, task: Task, seed: int, remake: Callable[[], Problem], is_built_in: bool
    ) -> None:
        """`remake` can be sent to another process, and makes this problem there."""
        super().__init__(None, seed)
        self.task, self.remake, self._is_built_in = task, remake, is_built_in
        arity = len(inspect.signature(task.fitness).parameters)
        self.fitness_cases = task.fitness_cases
        if task.fitness_cases and arity != 3:
            cause = "with fitness_cases, the fitness takes (program, data, errors)"
            raise InputError(place_of(task.fitness) + cause)
        self._builder = Builder(Layout(task), takes_data=arity > 1)
        self._runner = Runner(self._builder, seed)
        self.language = self._builder.layout.language
        self._remotes: list[RemoteEvaluator] | None = None
        for function in filter(None, (task.solved, task.raw)):
            if len(inspect.signature(function).parameters) != 2:
                cause = "solved and raw take the standardized fitness and the hits"
                raise InputError(place_of(function) + cause)

    def solved(self, standardized: float, hits: int) -> bool:
        return bool(_call(self.task.solved or super().solved, standardized, hits))

    def raw(self, standardized: float, hits: int) -> float:
        return float(_call(self.task.raw or super().raw, standardized, hits))

    def fitting(self) -> Fitting | None:
        function, count = self.task.residuals, self.task.residual_count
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
        return self._runner.residuals(function, self._calls_compiled, population, individuals)

    @cached_property
    def _calls_compiled(self) -> bool:
        return self._verdict.mode is not Mode.PYTHON and self._programs_stand_alone()

    def _programs_stand_alone(self) -> bool:
        """Compiled programs can't share a state, a stream of random numbers or a variable with
        Python code. Globals are read when they are compiled."""
        reach = self._builder.primitives_reach
        if self.task.state or reach.is_random:
            return False
        writes = Writes(Reach([self.task.fitness, self.task.residuals]).objects)
        return not (writes.assigned & reach.members or writes.filled & set(map(id, reach.objects)))

    def notices(self) -> list[str]:
        mode, obstacle = self._verdict
        return [] if self._is_built_in else [mode.value + f" ({obstacle})" * bool(obstacle)]

    def evaluator(self) -> Evaluator:
        """Of those that hold the GIL, only the first works in this process."""
        workspace = partial(self._builder.workspace, is_compiled=True)
        if self._verdict.mode is Mode.COMPILED:
            return remembering(with_workspace(self._runner.score_compiled, workspace))
        if self._remotes is None:
            self._remotes = []
            if self._verdict.mode is Mode.MIXED:
                return with_workspace(self._runner.score_from_python, workspace)
            return self._runner.score_from_python
        self._remotes.append(RemoteEvaluator(self.remake))
        return self._remotes[-1]

    def close(self) -> None:
        for remote in self._remotes or ():
            remote.close()
        self._remotes = None

    @cached_property
    def _verdict(self) -> _Verdict:
        if not self.task.compile:
            return _Verdict(Mode.PYTHON, "as the task asks")
        if objects := [kind.name for kind in self._builder.layout.types if "O" in kind.parts]:
            return _Verdict(Mode.PYTHON, f"values of the type {objects[0]} can't be compiled")
        try:
            self._builder.compiled  # noqa: B018
            workspace = self._builder.workspace(1, is_compiled=True)
        except Exception as error:
            return _Verdict(Mode.PYTHON, compile_obstacle(error))
        nobody = (
            Population(Genes.empty(0, 0), np.zeros((0, 1), SPAN)),
            np.arange(0),
            Scores.empty(0),
        )
        obstacle = self._two_streams() or self._obstacle(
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
        if not self._programs_stand_alone() or self._obstacle("call", workspace.machine, *inputs):
            return _Verdict(Mode.PYTHON, obstacle)
        return _Verdict(Mode.MIXED, obstacle)

    def _two_streams(self) -> str:
        """As Python, such draws come from two generators, and compiled they would come from one."""
        if self._builder.draws_in_numba and self._builder.draws_in_python():
            return "it draws random numbers both inside and outside its own numba functions"
        return ""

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


def _call(function: Callable[[float, int], Any], standardized: float, hits: int) -> Any:
    try:
        return function(standardized, hits)
    except Exception as error:
        raise UserCodeError(f"the problem failed:\n{users_traceback(error)}") from None

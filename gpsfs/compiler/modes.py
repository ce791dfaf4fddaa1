"""Chooses how much of a task runs compiled, by trying to compile it.

The task's generated module, from `interpreter/source.py`, has two entry points that matter here.
`evaluate` calls the fitness for each individual, so if it compiles, everything has. `call` runs one
program, which is an individual's trees, on one set of inputs. If only that compiles, a fitness in
Python can still call compiled programs.
"""

import warnings
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
import xxhash

from gpsfs.compiler.diagnosis import compile_obstacle
from gpsfs.compiler.interpreter.building import ModuleBuilder
from gpsfs.compiler.interpreter.machine import MachineWorkspace
from gpsfs.compiler.interpreter.value_types import ValueType
from gpsfs.compiler.user_code.dependencies import Dependencies
from gpsfs.compiler.user_code.writes import find_writes
from gpsfs.gp.population import SPAN, Genes, Population
from gpsfs.gp.problem import Scores
from gpsfs.jit.extensions.dispatchers import compile_for, source_file
from gpsfs.jit.policy import cache_folder

_OBJECT_CODE = "O"  # NumPy's code for a type that is no number


class Mode(Enum):
    """How a task runs. Each value is what the user is told."""

    COMPILED = "the problem runs compiled"
    MIXED = "the fitness runs as Python in worker processes, and calls compiled programs"
    PYTHON = "the problem runs as Python in worker processes"


class ModeChoice(NamedTuple):
    """A mode, and what keeps the task from running compiled, if anything does."""

    mode: Mode
    obstacle: str = ""

    def notice(self) -> str:
        """The sentence that tells the user."""
        if self.obstacle:
            return f"{self.mode.value} ({self.obstacle})"
        return self.mode.value


def choose_mode(builder: ModuleBuilder, *, must_compile: bool) -> ModeChoice:
    """Compile as much of a task as numba can, and return the fastest mode that is left.

    With `must_compile`, as for gpsfs's own samples, numba's error is raised instead.
    """
    if not builder.layout.task.compile:
        return ModeChoice(Mode.PYTHON, "as the task asks")
    for value_type in builder.layout.types:
        if _OBJECT_CODE in value_type.parts:
            obstacle = f"values of the type {value_type.name} can't be compiled"
            return ModeChoice(Mode.PYTHON, obstacle)

    try:
        module = builder.compiled
        workspace = builder.workspace(1, is_compiled=True)
    except Exception as error:
        return ModeChoice(Mode.PYTHON, compile_obstacle(error))

    if builder.draws_in_numba and builder.draws_in_python():
        # As Python, such draws come from two generators, and compiled they would come from one.
        obstacle = "it draws random numbers both inside and outside its own numba functions"
    else:
        arguments = _example_for_evaluate(builder, workspace)
        obstacle = _try_to_compile("evaluate", module, arguments, must_compile)
    if not obstacle:
        return ModeChoice(Mode.COMPILED)

    if not programs_are_independent(builder):
        return ModeChoice(Mode.PYTHON, obstacle)
    arguments = _example_for_call(builder, workspace)
    call_obstacle = _try_to_compile("call", module, arguments, must_compile)
    if call_obstacle:
        return ModeChoice(Mode.PYTHON, obstacle)  # the user is told of the first obstacle
    return ModeChoice(Mode.MIXED, obstacle)


def programs_are_independent(builder: ModuleBuilder) -> bool:
    """Whether programs can run compiled while the fitness, or the residuals, run as Python.

    They can't if the two share a state or a stream of random numbers. Nor can they if the Python
    side writes to something that the primitives read, since numba reads that once, as it compiles.
    """
    task = builder.layout.task
    primitives = builder.primitives_dependencies
    if task.state or primitives.is_random:
        return False

    writes = find_writes(Dependencies([task.fitness, task.residuals]).objects)
    if writes.assigned & primitives.bindings:
        return False
    return not any(id(value) in writes.mutated for value in primitives.objects)


def _example_for_evaluate(builder: ModuleBuilder, workspace: MachineWorkspace) -> tuple[Any, ...]:
    """Arguments of the types that `evaluate` will be called with. Their values don't matter."""
    population = Population(Genes.empty(0, 0), np.zeros((0, 1), SPAN))
    individuals = np.arange(0)
    scores = Scores.empty(0)
    seed = 0
    progress = np.zeros(1, np.int64)  # where it notes which individual it has come to
    return (population, individuals, scores, *workspace, builder.plain_data, seed, progress)


def _example_for_call(builder: ModuleBuilder, workspace: MachineWorkspace) -> tuple[Any, ...]:
    """Arguments of the types that `call` will be called with. Their values don't matter."""
    inputs = [_zero_of(value_type) for value_type in builder.layout.inputs]
    return (workspace.machine, *inputs)


def _zero_of(value_type: ValueType) -> Any:
    """A Python number, or a tuple of them, of the given type."""
    zeros = tuple(np.zeros(1, code).item() for code in value_type.parts)
    return zeros if value_type.is_tuple else zeros[0]


def _try_to_compile(
    name: str, module: dict[str, Any], arguments: tuple[Any, ...], must_compile: bool
) -> str:
    """Compile an entry point for these arguments' types. Returns the obstacle, or "" on success.

    A failure takes about as long as a success, so it is cached too, as a text file.
    """
    entry_point = module[name]
    failure_file = None
    try:
        signature = tuple(numba.typeof(argument) for argument in arguments)
        failure_file = _failure_file(name, entry_point, signature)
        if failure_file and failure_file.exists():
            # It is empty while another process is writing it.
            return failure_file.read_text(encoding="utf-8") or "it can't be compiled"
        with warnings.catch_warnings(action="ignore"):
            compile_for(entry_point, signature)
    except Exception as error:
        if must_compile:
            raise
        obstacle = compile_obstacle(error)
        if failure_file and isinstance(error, numba.NumbaError):
            with suppress(OSError):
                failure_file.write_text(obstacle, encoding="utf-8")
        return obstacle
    return ""


def _failure_file(name: str, entry_point: Any, signature: tuple[Any, ...]) -> Path | None:
    """Where an entry point's failure to compile is kept, or None if there is no cache."""
    folder = cache_folder(source_file(entry_point))
    if folder is None:
        return None
    signature_digest = xxhash.xxh3_64_hexdigest(str(signature).encode())
    return folder / f"{name}-{signature_digest}.txt"

"""Chooses how much of a task runs compiled, by trying to compile it.

The task's generated module, from `interpreter/source.py`, has two entry points that matter here.
`evaluate` calls the fitness for each individual, so if it compiles, everything has. `call` runs one
program, which is an individual's trees, on one set of inputs. If only that compiles, a fitness in
Python can still call compiled programs.
"""

import warnings
from collections.abc import Callable
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
import xxhash

from gpsfs.compiler.interpreter.building import ModuleBuilder
from gpsfs.compiler.interpreter.machine import MachineWorkspace
from gpsfs.compiler.interpreter.value_types import ValueType
from gpsfs.compiler.obstacles.complaints import complaint
from gpsfs.compiler.obstacles.listing import listing
from gpsfs.compiler.obstacles.obstacle import Obstacle
from gpsfs.compiler.obstacles.search import OBJECT_CODE, find_obstacles
from gpsfs.compiler.obstacles.storage import ObstacleFile
from gpsfs.compiler.user_code.dependencies import Dependencies
from gpsfs.compiler.user_code.origin import package_of
from gpsfs.compiler.user_code.writes import find_writes
from gpsfs.gp.population import SPAN, Genes, Population
from gpsfs.gp.problem import Scores
from gpsfs.jit.extensions.dispatchers import compile_for, source_file
from gpsfs.jit.policy import cache_folder

_SHARING = "its programs share a state, a global or random numbers with its fitness"


class Mode(Enum):
    """How a task runs. Each value is what the user is told."""

    COMPILED = "the problem runs compiled"
    MIXED = "the fitness runs as Python in worker processes, and calls compiled programs"
    PYTHON = "the problem runs as Python in worker processes"


class ModeChoice(NamedTuple):
    """A mode, and what keeps the task from running compiled, if anything does.

    The obstacles in the code are looked for only when the notice is wanted, so never in a worker.
    """

    mode: Mode
    reason: str = ""  # one that lies in no line of the code
    find_obstacles: Callable[[], list[Obstacle]] = list

    def notice(self) -> str:
        """The text that tells the user: a sentence, and then a line for each obstacle."""
        sentence = f"{self.mode.value} ({self.reason})" if self.reason else self.mode.value
        return "\n".join([sentence, *listing(self.find_obstacles())])


def choose_mode(builder: ModuleBuilder, *, must_compile: bool) -> ModeChoice:
    """Compile as much of a task as numba can, and return the fastest mode that is left.

    With `must_compile`, as for gpsfs's own samples, numba's error is raised instead.
    """
    if not builder.layout.task.compile:
        return ModeChoice(Mode.PYTHON, "as the task asks")

    complaints: list[Obstacle] = []  # numba's own, which are added below
    search = partial(find_obstacles, builder, complaints)
    if any(OBJECT_CODE in value_type.parts for value_type in builder.layout.types):
        return ModeChoice(Mode.PYTHON, find_obstacles=search)

    try:
        module = builder.compiled
        workspace = builder.workspace(1, is_compiled=True)
    except Exception as error:
        complaints.append(complaint(error))
        return ModeChoice(Mode.PYTHON, find_obstacles=search)

    reason = ""
    if builder.draws_in_numba and builder.draws_in_python():
        # As Python, such draws come from two generators, and compiled they would come from one.
        reason = "it draws random numbers both inside and outside its own numba functions"
    else:
        arguments = _example_for_evaluate(builder, workspace)
        complaints += _try_to_compile(builder, module["evaluate"], arguments, must_compile)
        if not complaints:
            return ModeChoice(Mode.COMPILED)

    if not programs_are_independent(builder):
        return ModeChoice(Mode.PYTHON, reason or _SHARING, search)
    arguments = _example_for_call(builder, workspace)
    in_programs = _try_to_compile(builder, module["call"], arguments, must_compile)
    if not in_programs:
        return ModeChoice(Mode.MIXED, reason, search)
    complaints.insert(0, in_programs[0]._replace(is_in_programs=True))
    return ModeChoice(Mode.PYTHON, reason, search)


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
    builder: ModuleBuilder, entry_point: Any, arguments: tuple[Any, ...], must_compile: bool
) -> list[Obstacle]:
    """Compile an entry point for these arguments' types. Returns numba's complaint, if it has one.

    A failure takes about as long as a success, so it is cached too.
    """
    failure_file = ObstacleFile(None, builder.dependencies)
    try:
        signature = tuple(numba.typeof(argument) for argument in arguments)
        failure_file = ObstacleFile(_failure_path(entry_point, signature), builder.dependencies)
        if complaints := failure_file.read():
            return complaints
        with warnings.catch_warnings(action="ignore"):
            compile_for(entry_point, signature)
    except Exception as error:
        if must_compile:
            raise
        complaints = [complaint(error)]
        # Not all of numba's errors are NumbaErrors: that for unsupported syntax is none.
        if package_of(error) == "numba":
            failure_file.write(complaints)
        return complaints
    return []


def _failure_path(entry_point: Any, signature: tuple[Any, ...]) -> Path | None:
    """Where an entry point's failure to compile is kept, or None if there is no cache."""
    folder = cache_folder(source_file(entry_point))
    if folder is None:
        return None
    signature_digest = xxhash.xxh3_64_hexdigest(str(signature).encode())
    return folder / f"{entry_point.__name__}-{signature_digest}.json"

"""Finds the obstacles in all that a task reaches: its primitives, its fitness and its data."""

from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
import xxhash
from numba import types

from gpsfs.compiler.interpreter.building import ModuleBuilder
from gpsfs.compiler.interpreter.layout import Operation, OperationKind
from gpsfs.compiler.interpreter.state import compile_dataclass
from gpsfs.compiler.interpreter.value_types import ValueType
from gpsfs.compiler.obstacles.calls import Arguments
from gpsfs.compiler.obstacles.obstacle import Obstacle, Words
from gpsfs.compiler.obstacles.outside_values import (
    judge_data,
    judge_refused,
    wrapped_function,
)
from gpsfs.compiler.obstacles.statements import FunctionSearch, start_of
from gpsfs.compiler.obstacles.storage import ObstacleFile
from gpsfs.compiler.obstacles.values import UNKNOWN, Value, instance_of
from gpsfs.compiler.semantics.substitutes import PythonRules
from gpsfs.compiler.user_code.code_walk import is_numba_function
from gpsfs.compiler.user_code.dependencies import Dependencies
from gpsfs.jit.policy import cache_folder

OBJECT_CODE = "O"  # NumPy's code for a type that is no number

_TYPES_IN_TREES = "use `bool`, `int`, `float`, a tuple of them, or a `NewType` of one"


def find_obstacles(builder: ModuleBuilder, complaints: list[Obstacle]) -> list[Obstacle]:
    """All the obstacles of a task that has failed to compile. There is at least one.

    `complaints` are numba's own, on the whole task. One of them is passed on only if the search
    finds nothing that would explain it.
    """
    task = builder.layout.task
    obstacles = _object_types(builder)
    # The search looks at the user's objects, which may raise anything. That must not stop a run.
    with suppress(Exception):
        data = judge_data(builder.data)
        obstacles += [Obstacle(start_of(task.fitness), words) for words in data.faults]
        obstacles += _obstacles_in_code(builder, data.value)

    for complaint in complaints:
        # The fitness calls the programs, so any obstacle explains a complaint about it.
        in_programs = [obstacle for obstacle in obstacles if obstacle.is_in_programs]
        explanations = in_programs if complaint.is_in_programs else obstacles
        if not explanations:
            obstacles.append(complaint._replace(place=complaint.place or start_of(task.fitness)))
    return obstacles


def _obstacles_in_code(builder: ModuleBuilder, data: Value) -> list[Obstacle]:
    """From the cache if they are there, since a search takes a second or more."""
    file = ObstacleFile(_cache_path(builder, data), builder.dependencies)
    obstacles = file.read()
    if obstacles is None:
        obstacles = search_code(builder, data)
        file.write(obstacles)
    return obstacles


def _cache_path(builder: ModuleBuilder, data: Value) -> Path | None:
    """The file is named for all that the search depends on."""
    folder = cache_folder(Path(__file__))
    if folder is None:
        return None
    layout = builder.layout
    code = (builder.dependencies.digest(), builder.dependencies.versions)
    key = (code, layout.returns, layout.task.fitness_cases, data)
    return folder / f"obstacles-{xxhash.xxh3_64_hexdigest(repr(key).encode())}.json"


def search_code(builder: ModuleBuilder, data: Value) -> list[Obstacle]:
    """The obstacles in the task's functions. The fitness goes first, as it creates the state."""
    task = builder.layout.task
    for dataclass in builder.dependencies.dataclasses:
        compile_dataclass(dataclass)
    functions = builder.dependencies.functions
    with_numpy = FunctionSearch(functions, PythonRules(may_be_numpy=True))
    without_numpy = FunctionSearch(functions, PythonRules(may_be_numpy=False))

    arguments = [_program(builder.layout.returns)]
    if builder.takes_data:
        arguments.append(data)
    if task.fitness_cases:
        arguments.append(Value(types.float64[::1]))
    in_fitness = _obstacles_in(task.fitness, arguments, with_numpy)

    states = [call.positional[0] for call in with_numpy.program_calls if call.positional]
    state = instance_of(task.state, states[-1].type if states else None)
    in_programs = []
    for operation in builder.layout.operations:
        if operation.kind is OperationKind.FUNCTION:
            uses_numpy = Dependencies([operation.function]).uses_numpy
            search = with_numpy if uses_numpy else without_numpy
            in_programs += _obstacles_in(operation.function, _arguments(operation, state), search)

    only_in_fitness = [obstacle for obstacle in in_fitness if obstacle not in in_programs]
    in_programs = [obstacle._replace(is_in_programs=True) for obstacle in in_programs]
    return list(dict.fromkeys(in_programs + only_in_fitness))


def _obstacles_in(function: Any, arguments: list[Value], search: FunctionSearch) -> list[Obstacle]:
    """The obstacles in the fitness or in a primitive, which may be any callable."""
    if isinstance(function, FunctionType):
        return search.outcome(function, Arguments(arguments, {})).obstacles
    if is_numba_function(function):
        return []

    name = getattr(function, "__name__", "fitness")
    wrapped = wrapped_function(function)
    faults = judge_refused(function, name).faults
    obstacles = [Obstacle(start_of(wrapped), words) for words in faults]
    if wrapped in search.functions:
        obstacles += search.outcome(wrapped, None).obstacles
    return obstacles


def _object_types(builder: ModuleBuilder) -> list[Obstacle]:
    """Each type in trees that is no number, at the first primitive that takes or returns it."""
    obstacles = []
    for value_type in builder.layout.types:
        if OBJECT_CODE not in value_type.parts:
            continue
        users = [each for each in builder.layout.operations if _uses(each, value_type)]
        place = start_of(users[0].function if users else builder.layout.task.fitness)
        words = Words(f"trees pass values of the type `{value_type.name}`", _TYPES_IN_TREES)
        obstacles.append(Obstacle(place, words, is_in_programs=True))
    return obstacles


def _uses(operation: Operation, value_type: ValueType) -> bool:
    used = [operation.returns, *(argument.type for argument in operation.arguments)]
    return operation.kind is OperationKind.FUNCTION and value_type in used


def _arguments(operation: Operation, state: Value) -> list[Value]:
    """What a primitive is called with."""
    arguments = []
    for argument in operation.arguments:
        value = _value_of(argument.type)
        arguments.append(Value(returns=value) if argument.is_lazy else value)
    if operation.state_position is not None:
        arguments.insert(operation.state_position, state)
    return arguments


def _program(returns: ValueType) -> Value:
    """The fitness's `program`, which is taken to compile whatever its primitives do."""
    result = _value_of(returns)
    outputs = UNKNOWN
    if isinstance(result.type, types.Number | types.Boolean):
        outputs = Value(types.Array(result.type, 1, "C"))
    fields = {"map": Value(returns=outputs), "depth": Value(types.int64)}
    return Value(is_program=True, returns=result, fields=fields)


def _value_of(value_type: ValueType) -> Value:
    if OBJECT_CODE in value_type.parts:
        return UNKNOWN
    parts = [numba.from_dtype(np.dtype(code)) for code in value_type.parts]
    if value_type.is_tuple:
        return Value(types.Tuple(parts))
    return Value(parts[0] if parts else types.none)

"""What an exported module calls if it has to load its primitives from the problem's file.

Users keep such modules, so the names in this file must not change.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gpsfs.compiler.interpreter.layout import OperationKind
from gpsfs.compiler.interpreter.machine import choice_values
from gpsfs.compiler.problem import TaskProblem
from gpsfs.compiler.user_code.loading import FileProblem
from gpsfs.config.errors import InputError


class LoadedTask(NamedTuple):
    """The objects of a task that a program needs, by their names in the language."""

    functions: dict[str, Callable[..., Any]]
    choices: dict[str, Sequence[Any]]
    state: type | None


def load_task(file: str, settings: Mapping[str, Any], seed: int) -> LoadedTask:
    """Run a problem's file, and set its task up with a run's `app.*` keys and seed."""
    problem = FileProblem(Path(file))(settings, seed)
    if not isinstance(problem, TaskProblem):
        raise InputError(f"{file} no longer has a function marked @gpsfs.problem")

    loaded = LoadedTask(functions={}, choices={}, state=problem.task.state)
    operations = problem.layout.operations
    for primitive, operation in zip(problem.language.primitives, operations, strict=True):
        if operation.kind is OperationKind.FUNCTION:
            loaded.functions[primitive.name] = operation.function
        elif operation.kind is OperationKind.CHOICE:
            loaded.choices[primitive.name] = choice_values(operation)
    return loaded

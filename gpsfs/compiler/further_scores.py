"""A task's further scores, such as an error on test data, which never steer the search."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from gpsfs.compiler.diagnosis import location_prefix
from gpsfs.compiler.interpreter.building import OWN_GENERATOR_MESSAGE
from gpsfs.compiler.task import Task
from gpsfs.compiler.user_code.dependencies import Dependencies
from gpsfs.compiler.user_code.writes import find_writes
from gpsfs.config.errors import InputError, quoted


class FurtherScore(NamedTuple):
    """The function of one score, and what is known of its code."""

    function: Callable[..., Any]
    takes_data: bool
    dependencies: Dependencies
    # Whether it changes a global or an object. Compiled primitives would not see that.
    has_writes: bool


def further_scores_of(task: Task) -> list[FurtherScore]:
    """The task's scores, in their order. Raises InputError if one can't be called."""
    scores = []
    for name, function in task.scores.items():
        if not callable(function):
            cause = f"the score {name} needs a function, not {quoted(function)}"
            raise InputError(location_prefix(task.fitness) + cause)

        dependencies = Dependencies([function])
        if dependencies.names_own_generator:
            raise InputError(location_prefix(function) + OWN_GENERATOR_MESSAGE)
        writes = find_writes(dependencies.objects)
        has_writes = bool(writes.assigned or writes.mutated)
        scores.append(FurtherScore(function, _takes_data(name, function), dependencies, has_writes))
    return scores


def _takes_data(name: str, function: Callable[..., Any]) -> bool:
    """A parameter with a default keeps it, as in `lambda program, rows=test_rows: ...`."""
    signature = inspect.signature(function)
    if _accepts(signature, argument_count=1):
        return False
    if _accepts(signature, argument_count=2):
        return True
    cause = f"the score {name} takes (program) or (program, data)"
    raise InputError(location_prefix(function) + cause)


def _accepts(signature: inspect.Signature, argument_count: int) -> bool:
    try:
        signature.bind(*range(argument_count))
    except TypeError:
        return False
    return True

"""What a task's fitness returns, and how that becomes an individual's scores.

| the task has  | the fitness returns                         | which is read by   |
| ------------- | ------------------------------------------- | ------------------ |
| no objectives | `fitness`, `(fitness,)`, `(fitness, hits)`  | `with_hits`        |
| `objectives`  | a tuple, list or array with a number each   | `objective_values` |

Only Python words a mistake. Compiled code gives up on it, or is not compiled at all.
"""

import math
import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from gpsfs.config.errors import quoted
from gpsfs.gp.problem import Scores
from gpsfs.jit.extensions.decorators import users_inlined
from gpsfs.jit.extensions.giving_up import give_up_if

_HITS_LIMIT = 2.0**63  # hits are stored in 64 bits
_HOW_TO_DECLARE = 'declare them in the Task, as in objectives={"error": "min", "speed": "max"}'


def with_hits(returned: Any) -> tuple[float, int]:
    """What the fitness of a task without `objectives` returned, as the fitness and the hits."""
    items = returned if isinstance(returned, tuple) else (returned,)
    mistake = f"the fitness returned {quoted(returned)}"
    if len(items) > 2 or (isinstance(returned, list | np.ndarray) and np.size(returned) > 1):
        raise TypeError(
            f"{mistake}, which could be hits or further objectives. "
            f"For hits, return the tuple (fitness, hits). For objectives, {_HOW_TO_DECLARE}"
        )
    if not items or not all(map(_is_number, items)):
        raise TypeError(f"{mistake}; expected a number, or that and a whole number of hits")

    hits = items[1] if len(items) == 2 else 0
    if not _can_be_hits(hits):
        raise TypeError(
            f"{mistake}, whose second value could be hits or a second objective. "
            f"For hits, return a whole number of hits. For two objectives, {_HOW_TO_DECLARE}"
        )
    return float(items[0]), int(hits)


@overload(with_hits, strict=False)  # type: ignore[untyped-decorator]
def _compiled_with_hits(returned: Any) -> Any:
    """Choose the code of `with_hits` by the type of its argument. None refuses to compile it."""
    if not isinstance(returned, types.BaseTuple):
        return lambda returned: (float(returned), 0)
    if len(returned) == 1:
        return lambda returned: (float(returned[0]), 0)
    if len(returned) != 2:
        return None

    def with_checked_hits(returned: Any) -> tuple[float, int]:
        give_up_if(not _can_be_hits(returned[1]))
        return float(returned[0]), int(returned[1])

    if isinstance(returned[1], types.Float):
        return with_checked_hits
    if isinstance(returned[1], types.Integer | types.Boolean):
        return lambda returned: (float(returned[0]), int(returned[1]))
    return None


def objective_values(returned: Any, names: Sequence[str]) -> tuple[float, ...]:
    """What the fitness of a task with `objectives` of these names returned, as floats."""
    items = as_sequence(returned)
    if len(items) != len(names) or not all(map(_is_number, items)):
        raise TypeError(
            f"the fitness returned {quoted(returned)}; expected a number for each of the task's "
            f"objectives, as in return {', '.join(names)}"
        )
    return tuple(float(item) for item in items)


def as_sequence(returned: Any) -> Any:
    """A tuple, a list or an array as it is, and anything else as a tuple of one."""
    is_array = isinstance(returned, np.ndarray) and returned.ndim > 0
    if is_array or isinstance(returned, tuple | list):
        return returned
    return (returned,)


@overload(as_sequence, strict=False)  # type: ignore[untyped-decorator]
def _compiled_as_sequence(returned: Any) -> Any:
    """Choose the code of `as_sequence` by the type of its argument."""
    if isinstance(returned, types.BaseTuple | types.List | types.Array):
        return lambda returned: returned
    return lambda returned: (returned,)


@users_inlined
def store_scores(
    scores: Scores, individual: int, values: tuple[float, ...], raised: tuple[bool, ...], hits: int
) -> None:
    """Standardize the objectives' `values`, of which some are `raised`, and store them.

    One that is not finite makes the individual invalid, and so the worst in all of them.
    """
    is_valid = True
    for value in values:
        is_valid = is_valid and math.isfinite(value)

    for number, value in enumerate(values):
        standardized = value
        if not is_valid:
            standardized = math.inf
        elif raised[number]:
            standardized = 0.0 - value  # as `Objective.standardized`, which numba can't call

        if number == 0:
            scores.standardized[individual] = standardized
        else:
            scores.other_objectives[individual, number - 1] = standardized
    scores.hits[individual] = hits


def score_value(returned: Any) -> float:
    """What the function of a further score returned, as a float."""
    items = as_sequence(returned)
    if len(items) != 1 or not _is_number(items[0]):
        raise TypeError(f"the score returned {quoted(returned)}; expected one number")
    return float(items[0])


def _is_number(value: Any) -> bool:
    """Such as a `Fraction`, a library's scalar, or an array of one element."""
    if isinstance(value, numbers.Real):
        return True
    return hasattr(value, "__float__") and np.size(value) == 1


@users_inlined
def _can_be_hits(number: Any) -> bool:
    """Whether a number is whole, and not too large."""
    return bool(abs(number) < _HITS_LIMIT and number == int(number))

"""Python's `min`, `max` and `sum`, for compiled code.

These are substitutes, which `substitutes.py` puts in the place of numba's own functions. One that
can't be sure of Python's result gives up, and the individual is then run again as Python.
"""

import functools
from collections.abc import Callable
from typing import Any

from gpsfs.jit.extensions.decorators import users_inlined
from gpsfs.jit.extensions.giving_up import give_up_if
from gpsfs.jit.extensions.scalars import checked_add


@functools.cache
def extreme_of_sequence(beats: Callable[[Any, Any], bool]) -> Callable[..., Any]:
    """Make the substitute for `min(values)` from `operator.lt`, or for `max` from `operator.gt`."""

    @users_inlined
    def extreme(values: Any) -> Any:
        """The first value stays unless another beats it, even if it is NaN."""
        give_up_if(len(values) == 0)
        best = values[0]
        for value in values:
            if beats(value, best):
                best = value
        return best

    return extreme


@functools.cache
def extreme_of_arguments(beats: Callable[[Any, Any], bool]) -> Callable[..., Any]:
    """Make the substitute for `min(a, b, ...)` or `max(a, b, ...)` in the same way."""
    extreme = extreme_of_sequence(beats)

    @users_inlined
    def extreme_argument(*values: Any) -> Any:
        """The least or the greatest of the arguments."""
        return extreme(values)

    return extreme_argument


@users_inlined
def sum_of_integers(values: Any, start: int = 0) -> int:
    """`sum(values, start)`. It gives up on overflow."""
    total = start
    for value in values:
        total = checked_add(total, value)
    return total

"""Python's arithmetic on floats, and its `math` functions, for compiled code.

These are substitutes, which `substitutes.py` puts in the place of numba's own operations. One that
can't be sure of Python's result gives up, and the individual is then run again as Python.
`may_be_numpy` says whether an operand may be one of NumPy's scalars.

Which error is raised here does not matter: numba's `except` catches all alike, and an error that
is not caught has the individual run again as Python.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gpsfs.compiler.semantics.integers import EXACT_FLOAT_LIMIT, LOWEST_INTEGER
from gpsfs.jit.extensions.decorators import users_inlined
from gpsfs.jit.extensions.giving_up import give_up_if
from gpsfs.jit.extensions.scalars import c_pow, error_of_square

_MOST_EXACT_DIGITS = 22  # a float holds every power of ten up to 10^22
_C_INT_LIMIT = 2**31
# Between these two, neither a square nor its rounding error overflows or vanishes.
_SHORTEST_HYPOTENUSE = 1e-100
_LONGEST_HYPOTENUSE = 1e100


@users_inlined
def math_power(base: float, exponent: float) -> float:
    """`math.pow`, which raises an error where finite numbers have no finite power."""
    result: float = c_pow(base, exponent)
    if math.isfinite(base) and math.isfinite(exponent) and not math.isfinite(result):
        raise ValueError("math domain error")
    return result


@users_inlined
def python_power(base: float, exponent: float) -> float:
    """`base ** exponent` for Python's own floats. It gives up where the result is complex."""
    is_negative = -math.inf < base < 0
    give_up_if(is_negative and math.isfinite(exponent) and exponent != np.floor(exponent))
    return math_power(base, exponent)


@users_inlined
def numpy_power(base: float, exponent: float) -> float:
    """`base ** exponent` for floats that may be NumPy's, which have NaN or infinity for errors."""
    result: float = c_pow(base, exponent)
    give_up_if(math.isfinite(base) and math.isfinite(exponent) and not math.isfinite(result))
    return result


@users_inlined
def round_to_digits(value: float, digits: int) -> float:
    """`round(value, digits)`."""
    give_up_if(not 0 <= digits <= _MOST_EXACT_DIGITS)
    scale = 10.0**digits
    scaled = value * scale
    nearest = np.rint(scaled)

    # Python rounds the exact product, which may lie on either side of a tie in the rounded one.
    can_hold_halves = abs(scaled) < EXACT_FLOAT_LIMIT / 2
    is_tie = abs(scaled - nearest) == 0.5
    give_up_if(is_tie or not can_hold_halves)
    return float(nearest / scale)


@users_inlined
def hypotenuse(x: float, y: float) -> float:
    """`math.hypot`. Python's is rounded correctly, so C's gets a step of Newton's method."""
    rough = math.hypot(x, y)
    if rough == 0:
        return rough
    give_up_if(not _SHORTEST_HYPOTENUSE < rough < _LONGEST_HYPOTENUSE)

    # excess = rough² − x² − y², with what the rounding of each square leaves out.
    longer = max(abs(x), abs(y))
    shorter = min(abs(x), abs(y))
    excess = (rough * rough - longer * longer) - shorter * shorter
    excess += error_of_square(rough) - error_of_square(longer) - error_of_square(shorter)
    return float(rough - excess / (2 * rough))


@users_inlined
def times_power_of_two(value: float, exponent: int) -> float:
    """`math.ldexp`. C's takes an exponent of only 32 bits, and raises no error on overflow."""
    give_up_if(not -_C_INT_LIMIT <= exponent < _C_INT_LIMIT)
    result = math.ldexp(value, exponent)
    give_up_if(math.isinf(result))
    return result


@users_inlined
def exactly_integer(value: float) -> int:
    """The value as an integer. It gives up if that would change it."""
    give_up_if(not abs(value) <= EXACT_FLOAT_LIMIT or value != int(value))
    return int(value)


@users_inlined
def exactly_bool(value: float) -> bool:
    """The value as a bool. It gives up unless the value is 0 or 1."""
    give_up_if(value != 0 and value != 1)
    return value == 1


@functools.cache
def float_division(
    operation: Callable[[Any, Any], Any], may_be_numpy: bool
) -> Callable[[Any, Any], Any]:
    """Make the substitute for `/`, `//`, `%` or `divmod`."""

    @users_inlined
    def divide_floats(a: Any, b: Any) -> Any:
        """Division by zero is an error for Python's floats, but not for NumPy's."""
        give_up_if(may_be_numpy and b == 0)
        return operation(a, b)

    return divide_floats


@functools.cache
def comparison_with_integer(
    operation: Callable[[Any, Any], bool],
) -> Callable[[float, float], bool]:
    """Make the substitute for `<`, `==` or the like between an integer and a float."""

    @users_inlined
    def compare(a: float, b: float) -> bool:
        """Both arrive as floats. Python doesn't round the integer, and may find them unequal."""
        give_up_if(a == b and abs(a) >= EXACT_FLOAT_LIMIT)
        return operation(a, b)

    return compare


@functools.cache
def to_integer(rounding: Callable[[float], int]) -> Callable[[float], int]:
    """Make the substitute for `int`, `round`, `math.floor` or the like."""

    @users_inlined
    def round_to_integer(value: float) -> int:
        """NaN and infinity are errors, and it gives up on a value beyond 64 bits."""
        if not math.isfinite(value):
            raise ValueError("cannot convert to an integer")
        give_up_if(abs(value) >= -float(LOWEST_INTEGER))
        return rounding(value)

    return round_to_integer


@functools.cache
def with_domain_check(function: Callable[[float], float]) -> Callable[[float], float]:
    """Make the substitute for a function of `math`, such as `log` or `exp`."""

    @users_inlined
    def checked_function(value: float) -> float:
        """An infinity from a finite number is an error, and so is a NaN from any number."""
        result = function(value)
        if math.isfinite(result) or math.isnan(value):
            return result
        if math.isfinite(value) or math.isnan(result):
            raise ValueError("math domain error")
        return result

    return checked_function

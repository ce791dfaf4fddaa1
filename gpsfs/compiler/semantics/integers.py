"""Python's arithmetic on integers, for compiled code, whose integers have only 64 bits.

These are substitutes, which `substitutes.py` puts in the place of numba's own operations. One that
can't be sure of Python's result gives up, and the individual is then run again as Python.
`may_be_numpy` says whether an operand may be one of NumPy's scalars.

The checked sum, difference and product are in `gpsfs/jit/extensions/scalars.py`.
"""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from gpsfs.jit.extensions.decorators import users_inlined
from gpsfs.jit.extensions.giving_up import give_up_if
from gpsfs.jit.extensions.scalars import checked_multiply

_BITS = 64
LOWEST_INTEGER = -(2**63)  # its negative does not fit 64 bits
EXACT_FLOAT_LIMIT = 2**53  # up to here, a float holds every integer


@users_inlined
def add_bools(a: int, b: int) -> int:
    """`a + b` for bools that may be NumPy's. `True + True` is 2 for Python, but True for NumPy."""
    give_up_if(a == 1 and b == 1)
    return a + b


@users_inlined
def negate(a: int) -> int:
    """`-a`."""
    give_up_if(a == LOWEST_INTEGER)
    return -a


@users_inlined
def absolute(a: int) -> int:
    """`abs(a)`."""
    give_up_if(a == LOWEST_INTEGER)
    return abs(a)


@users_inlined
def shift_left(a: int, count: int) -> int:
    """`a << count`. It gives up if a bit would be lost."""
    give_up_if(not 0 <= count < _BITS)
    shifted = a << count
    give_up_if(shifted >> count != a)
    return shifted


@users_inlined
def shift_right(a: int, count: int) -> int:
    """`a >> count`. The processor can't shift by 64 or more, and 63 gives the same result."""
    give_up_if(count < 0)
    return a >> min(count, _BITS - 1)


@users_inlined
def integer_power(base: int, exponent: int) -> int:
    """`base ** exponent`, by repeated squaring."""
    give_up_if(exponent < 0)  # the result is a float
    result = 1
    while exponent > 0:
        if exponent % 2 == 1:
            result = checked_multiply(result, base)
        exponent //= 2
        if exponent > 0:  # a square that is not needed might overflow
            base = checked_multiply(base, base)
    return result


@users_inlined
def greatest_common_divisor(a: int, b: int) -> int:
    """`math.gcd(a, b)`."""
    return math.gcd(absolute(a), absolute(b))


@users_inlined
def rounded_integer(value: int) -> int:
    """`round`, `math.floor` and the like of an integer. numba would go by way of a float."""
    return value


@functools.cache
def integer_division(
    operation: Callable[..., Any], may_be_numpy: bool
) -> Callable[[int, int], Any]:
    """Make the substitute for `/`, `//`, `%` or `divmod`."""
    is_true_division = operation is operator.truediv

    @users_inlined
    def divide_integers(a: int, b: int) -> Any:
        """Division by zero is an error for Python's integers, but not for NumPy's."""
        give_up_if(may_be_numpy and b == 0)
        give_up_if(a == LOWEST_INTEGER)  # divided by -1, it overflows
        if is_true_division:  # numba makes floats of both first, and Python rounds only once
            give_up_if(not -EXACT_FLOAT_LIMIT <= a <= EXACT_FLOAT_LIMIT)
            give_up_if(not -EXACT_FLOAT_LIMIT <= b <= EXACT_FLOAT_LIMIT)
        return operation(a, b)

    return divide_integers

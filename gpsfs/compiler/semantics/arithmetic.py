"""Python's arithmetic for compiled code, where numba's own differs.

Each function gives Python's result, raises an error where Python does, or gives up.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, register_jitable

from gpsfs.compiler.semantics.fallback import emit_giving_up, give_up_if
from gpsfs.jit.policy import USERS_OPTIONS, Function

INLINED = {**USERS_OPTIONS, "forceinline": True}
LOWEST = -(2**63)
_EXACT = 2**53  # up to here, a float holds every integer
_EXACT_DIGITS = 22  # and up to here, every power of ten


def exposed(function: Function) -> Function:
    """Let a user's compiled code call a function."""
    return cast(Function, register_jitable(**INLINED)(function))


def _without_overflow(instruction: str) -> Any:
    def checked(_: Any, a: Any, b: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            outcome = getattr(builder, f"{instruction}_with_overflow")(*values)
            emit_giving_up(context, builder, builder.extract_value(outcome, 1))
            return builder.extract_value(outcome, 0)

        return types.int64(types.int64, types.int64), emit

    return intrinsic(checked)


add = _without_overflow("sadd")
subtract = _without_overflow("ssub")
multiply = _without_overflow("smul")


@exposed
def add_bools(a: int, b: int) -> int:
    give_up_if(a & b)  # the sum is 2 for Python's bools, and True for NumPy's
    return a + b


@exposed
def negate(a: int) -> int:
    give_up_if(a == LOWEST)
    return -a


@exposed
def absolute(a: int) -> int:
    give_up_if(a == LOWEST)
    return abs(a)


@exposed
def shift_left(a: int, count: int) -> int:
    give_up_if(not 0 <= count < 64)
    shifted = a << count
    give_up_if(shifted >> count != a)
    return shifted


@exposed
def shift_right(a: int, count: int) -> int:
    give_up_if(count < 0)
    return a >> min(count, 63)


@exposed
def whole_power(base: int, exponent: int) -> int:
    give_up_if(exponent < 0)  # the result is a float
    result = 1
    while exponent:
        if exponent & 1:
            result = multiply(result, base)
        exponent >>= 1
        if exponent:
            base = multiply(base, base)
    return result


@intrinsic  # type: ignore[untyped-decorator]
def _library_power(_: Any, base: Any, exponent: Any) -> Any:
    """C's `pow` itself, as Python calls it. The compiler's shortcuts round differently."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * 2)
        function = cgutils.get_or_insert_function(builder.module, kind, "pow")
        function.attributes.add("nobuiltin")
        return builder.call(function, values)

    return types.float64(types.float64, types.float64), emit


@exposed
def math_power(base: float, exponent: float) -> float:
    result: float = _library_power(base, exponent)
    if math.isfinite(base) and math.isfinite(exponent) and not math.isfinite(result):
        raise ValueError("math domain error")
    return result


@exposed
def power(base: float, exponent: float) -> float:
    """Of Python's own floats."""
    give_up_if(-math.inf < base < 0 and math.isfinite(exponent) and exponent != np.floor(exponent))
    return math_power(base, exponent)


@exposed
def numpy_power(base: float, exponent: float) -> float:
    """Of floats that may be NumPy's, which give NaN or infinity in place of an error."""
    result: float = _library_power(base, exponent)
    give_up_if(math.isfinite(base) and math.isfinite(exponent) and not math.isfinite(result))
    return result


@functools.cache
def division(operation: Callable[[Any, Any], Any], may_be_numpy: bool) -> Callable[[Any, Any], Any]:
    """Division by zero is an error for Python's numbers, but not for NumPy's."""

    def divide(a: Any, b: Any) -> Any:
        give_up_if(may_be_numpy and b == 0)
        return operation(a, b)

    return _named(divide, operation, may_be_numpy)


@functools.cache
def whole_division(operation: Callable[..., Any], may_be_numpy: bool) -> Callable[[int, int], Any]:
    is_true_division = operation.__name__ == "truediv"

    def divide_whole(a: int, b: int) -> Any:
        give_up_if(may_be_numpy and b == 0)
        give_up_if(a == LOWEST)
        if is_true_division:
            give_up_if(not (-_EXACT <= a <= _EXACT and -_EXACT <= b <= _EXACT))
        return operation(a, b)

    return _named(divide_whole, operation, may_be_numpy)


@functools.cache
def mixed_comparison(operation: Callable[[Any, Any], bool]) -> Callable[[float, float], bool]:
    """Of an integer and a float, which Python compares without rounding the integer."""

    def compare(a: float, b: float) -> bool:
        give_up_if(a == b and abs(a) >= _EXACT)
        return operation(a, b)

    return _named(compare, operation)


@functools.cache
def to_integer(rounding: Callable[[float], int]) -> Callable[[float], int]:
    def convert(value: float) -> int:
        if not math.isfinite(value):
            raise ValueError("cannot convert to an integer")
        give_up_if(abs(value) >= -float(LOWEST))
        return rounding(value)

    return _named(convert, rounding)


@exposed
def only_whole(value: float) -> int:
    give_up_if(not abs(value) <= _EXACT or value != int(value))
    return int(value)


@exposed
def only_bool(value: float) -> bool:
    give_up_if(value != 0 and value != 1)
    return value == 1


@exposed
def same(value: int) -> int:
    """Rounds an integer, which numba would do by way of a float."""
    return value


@exposed
def round_to_digits(value: float, digits: int) -> float:
    give_up_if(not 0 <= digits <= _EXACT_DIGITS)
    scale = 10.0**digits
    scaled = value * scale
    nearest = np.rint(scaled)
    # Python rounds the exact product, which may lie on either side of such a tie.
    give_up_if(not abs(scaled) < _EXACT / 2 or abs(scaled - nearest) == 0.5)
    return float(nearest / scale)


@functools.cache
def partial_function(function: Callable[[float], float]) -> Callable[[float], float]:
    """One of `math`, which raises an error outside its domain and on overflow."""

    def apply(value: float) -> float:
        result = function(value)
        if math.isfinite(result) or math.isnan(value):
            return result
        if math.isfinite(value) or math.isnan(result):
            raise ValueError("math domain error")
        return result

    return _named(apply, function)


@intrinsic  # type: ignore[untyped-decorator]
def _error_of_square(_: Any, value: Any) -> Any:
    """What rounding takes from `value * value`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (value,) = values
        return builder.fma(value, value, builder.fneg(builder.fmul(value, value)))

    return types.float64(types.float64), emit


@exposed
def hypotenuse(x: float, y: float) -> float:
    """Python's is rounded correctly and C's is not, so this adds a step of Newton's method."""
    rough = math.hypot(x, y)
    if rough == 0:
        return rough
    give_up_if(not 1e-100 < rough < 1e100)  # the squares need room
    longer, shorter = max(abs(x), abs(y)), min(abs(x), abs(y))
    excess = (rough * rough - longer * longer) - shorter * shorter
    excess += _error_of_square(rough) - _error_of_square(longer) - _error_of_square(shorter)
    return float(rough - excess / (2 * rough))


@exposed
def scale_by_two(value: float, exponent: int) -> float:
    give_up_if(not -(2**31) <= exponent < 2**31)
    result = math.ldexp(value, exponent)
    give_up_if(math.isinf(result))
    return result


@exposed
def greatest_divisor(a: int, b: int) -> int:
    return math.gcd(absolute(a), absolute(b))


@functools.cache
def extreme(beats: Callable[[Any, Any], bool]) -> Callable[..., Any]:
    """`min` or `max` of a sequence. The first stays unless it is beaten, even if it is NaN."""

    def pick(values: Any) -> Any:
        give_up_if(len(values) == 0)
        best = values[0]
        for value in values:
            best = value if beats(value, best) else best
        return best

    return _named(pick, beats)


@functools.cache
def extreme_of_arguments(beats: Callable[[Any, Any], bool]) -> Callable[..., Any]:
    pick = extreme(beats)

    def pick_argument(*values: Any) -> Any:
        return pick(values)

    return _named(pick_argument, beats)


@exposed
def whole_sum(values: Any, start: int = 0) -> int:
    total = start
    for value in values:
        total = add(total, value)
    return total


def _named(function: Function, operation: Callable[..., Any], variant: bool = False) -> Function:
    """Machine code from the cache is linked by name, so each variant needs its own."""
    function.__qualname__ = f"{function.__name__}_{operation.__name__}_{variant}"
    return exposed(function)

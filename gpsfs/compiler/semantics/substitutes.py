"""What stands in for an operator or a call in a user's code, given the types of its operands."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.core import types

from gpsfs.compiler.semantics import arithmetic
from gpsfs.compiler.semantics.draws import PYTHONS_DRAWS, draws_differently
from gpsfs.compiler.semantics.summation import pairwise_mean, pairwise_sum

_WHOLE = {
    operator.add: arithmetic.add,
    operator.sub: arithmetic.subtract,
    operator.mul: arithmetic.multiply,
    operator.neg: arithmetic.negate,
    operator.lshift: arithmetic.shift_left,
    operator.rshift: arithmetic.shift_right,
    operator.pow: arithmetic.whole_power,
    abs: arithmetic.absolute,
    math.gcd: arithmetic.greatest_divisor,
}
_SYNONYMS = {pow: operator.pow, operator.abs: abs} | {
    getattr(operator, f"i{name}"): getattr(operator, name)
    for name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift")
}
_DIVISIONS = (operator.truediv, operator.floordiv, operator.mod, divmod)
_ROUNDINGS = (int, round, math.floor, math.ceil, math.trunc)
_COMPARISONS = (operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt)
_EXTREMES = {min: operator.lt, max: operator.gt}
_PARTIAL = (
    *(math.log, math.log2, math.log10, math.log1p, math.sqrt, math.exp, math.exp2, math.expm1),
    *(math.sin, math.cos, math.tan, math.asin, math.acos, math.sinh, math.cosh),
    *(math.acosh, math.atanh),
)
_PYTHONS_OWN = (math.gamma, math.lgamma)  # which it does not take from C
_REDUCTIONS = {np.sum: pairwise_sum, np.mean: pairwise_mean}


class Substitute(NamedTuple):
    function: Callable[..., Any]
    operands: Sequence[Any]  # the types that the operands are converted to


class DiffersError(Exception):
    """Compiled, this would differ from Python for all values, so the code has to run as Python."""


def substitute(function: Any, operands: Sequence[Any], may_be_numpy: bool) -> Substitute | None:
    """None if numba's own will do. Compiled code can't tell NumPy's scalars from Python's numbers,
    so `may_be_numpy` says whether the code at hand can meet them."""
    function = _SYNONYMS.get(function, function)
    if function in PYTHONS_DRAWS:
        return Substitute(PYTHONS_DRAWS[function], [types.float64] * len(operands))
    if function in _PYTHONS_OWN or draws_differently(function):
        raise DiffersError(function.__name__)
    if function in (str, repr) and not _is_printed_alike(operands):
        raise DiffersError(f"{function.__name__} of this value")
    if not operands or not all(map(_is_number, operands)):
        return _for_sequence(function, operands)
    if all(each == types.boolean for each in operands):
        if function is operator.invert or (
            may_be_numpy and function in (operator.sub, operator.neg)
        ):
            raise DiffersError("- or ~ on a bool; use `not`, or int() first")
        if function is operator.add and may_be_numpy:
            return Substitute(arithmetic.add_bools, [types.int64] * 2)
    if function is math.ldexp:
        return Substitute(arithmetic.scale_by_two, [types.float64, types.int64])
    if function is round and len(operands) == 2:
        if operands[0] != types.float64:
            raise DiffersError("round of an integer to digits")
        return Substitute(arithmetic.round_to_digits, [types.float64, types.int64])
    if types.float64 not in operands and (whole := _for_integers(function, may_be_numpy)):
        return Substitute(whole, [types.int64] * len(operands))
    if real := _for_floats(function, operands, may_be_numpy):
        return Substitute(real, [types.float64] * len(operands))
    return None


def for_field(declared: Any, given: Any) -> Substitute | None:
    """Python's field takes any value, so one that the declared type would change is left to it."""
    if given in (declared, types.boolean) or not isinstance(given, types.Integer | types.Float):
        return None
    if declared == types.boolean:
        return Substitute(arithmetic.only_bool, [types.float64])
    if declared == types.int64 and isinstance(given, types.Float):
        return Substitute(arithmetic.only_whole, [types.float64])
    return None


def for_item(container: Any, given: Any) -> Substitute | None:
    """NumPy stores a float in an array of integers as `int` converts it."""
    holds_integers = isinstance(container, types.Array) and container.dtype == types.int64
    if holds_integers and given == types.float64:
        return Substitute(arithmetic.to_integer(int), [types.float64])
    return None


def check_other_call(function: Any) -> None:
    """For one with keywords or a starred argument, which no substitute takes."""
    if function in (round, pow, sum, *_EXTREMES, math.hypot) or draws_differently(function):
        raise DiffersError(f"{function.__name__} with keywords or a star")


def check_widths(operands: Sequence[Any], result: Any) -> None:
    """With a number as the other operand, NumPy stays in a narrow type, and numba does not."""
    if all(isinstance(each, types.Array) for each in operands):
        return
    for kind in map(_element, operands):
        is_narrow = isinstance(kind, types.Integer | types.Float) and not _is_number(kind)
        if is_narrow and _element(result) not in (kind, types.boolean):
            raise DiffersError(f"arithmetic on {kind}; convert it to int or float first")


def _for_integers(function: Any, may_be_numpy: bool) -> Callable[..., Any] | None:
    if function in _DIVISIONS:
        return arithmetic.whole_division(function, may_be_numpy)
    if function in _ROUNDINGS:
        return arithmetic.same
    return _WHOLE.get(function)


def _for_floats(
    function: Any, operands: Sequence[Any], may_be_numpy: bool
) -> Callable[..., Any] | None:
    has_float = types.float64 in operands
    if function in _DIVISIONS:
        return arithmetic.division(function, may_be_numpy)
    if function in _ROUNDINGS:
        return arithmetic.to_integer(function)
    if function in _PARTIAL and len(operands) == 1:
        return arithmetic.partial_function(function)
    if function is math.hypot:
        return arithmetic.hypotenuse
    if function is math.pow:
        return arithmetic.math_power
    if function is operator.pow:
        return arithmetic.numpy_power if may_be_numpy else arithmetic.power
    if function in _COMPARISONS and has_float and types.int64 in operands:
        return arithmetic.mixed_comparison(function)
    if function in _EXTREMES and has_float:
        return arithmetic.extreme_of_arguments(_EXTREMES[function])
    return None


def _for_sequence(function: Any, operands: Sequence[Any]) -> Substitute | None:
    if not operands or not isinstance(operands[0], types.Array | types.List | types.UniTuple):
        return None
    element = operands[0].dtype
    is_flat = getattr(operands[0], "ndim", 1) == 1
    is_in_order = isinstance(operands[0], types.Array) and (is_flat or operands[0].layout == "C")
    if function in _REDUCTIONS and len(operands) == 1 and is_in_order and element == types.float64:
        return Substitute(_REDUCTIONS[function], operands)
    if not is_flat:
        return None
    if function in _EXTREMES and len(operands) == 1 and element == types.float64:
        return Substitute(arithmetic.extreme(_EXTREMES[function]), operands)
    if function is sum and {element, *operands[1:]} == {types.int64}:
        return Substitute(arithmetic.whole_sum, operands)
    return None


def _is_number(kind: Any) -> bool:
    return kind in (types.boolean, types.int64, types.float64)


def _is_printed_alike(operands: Sequence[Any]) -> bool:
    return all(each in (types.int64, types.unicode_type) for each in operands)


def _element(kind: Any) -> Any:
    return kind.dtype if isinstance(kind, types.Array) else kind

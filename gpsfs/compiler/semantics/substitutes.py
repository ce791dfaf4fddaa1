"""What stands in for an operator or a call in a user's code, given the types of its operands.

There are three answers:

- a `Substitute`, such as `checked_add` for `+` on two integers;
- None, if numba's own operation gives Python's result;
- a `DiffersError`, if numba's differs and there is no substitute. The code then runs as Python.

A substitute may still *give up* on some values, as `checked_add` does on an overflow. Only that
individual is then run again as Python.

The types are numba's. Compiled, Python's `bool`, `int` and `float` are boolean, int64 and float64.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import types

from gpsfs.compiler.semantics.draws import DRAW_SUBSTITUTES, draws_differently
from gpsfs.compiler.semantics.floats import (
    comparison_with_integer,
    exactly_bool,
    exactly_integer,
    float_division,
    hypotenuse,
    math_power,
    numpy_power,
    python_power,
    round_to_digits,
    times_power_of_two,
    to_integer,
    with_domain_check,
)
from gpsfs.compiler.semantics.integers import (
    absolute,
    add_bools,
    greatest_common_divisor,
    integer_division,
    integer_power,
    negate,
    rounded_integer,
    shift_left,
    shift_right,
)
from gpsfs.compiler.semantics.sequences import (
    extreme_of_arguments,
    extreme_of_sequence,
    sum_of_integers,
)
from gpsfs.compiler.semantics.summation import pairwise_mean, pairwise_sum
from gpsfs.jit.extensions.rewriting import DiffersError, Substitute
from gpsfs.jit.extensions.scalars import checked_add, checked_multiply, checked_subtract

# On numbers, `a += b` is `a + b`, and `pow(a, b)` is `a ** b`.
_SYNONYMS: dict[Any, Any] = {
    operator.iadd: operator.add,
    operator.isub: operator.sub,
    operator.imul: operator.mul,
    operator.itruediv: operator.truediv,
    operator.ifloordiv: operator.floordiv,
    operator.imod: operator.mod,
    operator.ipow: operator.pow,
    operator.ilshift: operator.lshift,
    operator.irshift: operator.rshift,
    operator.abs: abs,
    pow: operator.pow,
}
_INTEGER_SUBSTITUTES: dict[Any, Callable[..., Any]] = {
    operator.add: checked_add,
    operator.sub: checked_subtract,
    operator.mul: checked_multiply,
    operator.neg: negate,
    operator.lshift: shift_left,
    operator.rshift: shift_right,
    operator.pow: integer_power,
    abs: absolute,
    math.gcd: greatest_common_divisor,
}
_DIVISIONS = (operator.truediv, operator.floordiv, operator.mod, divmod)
_ROUNDINGS = (int, round, math.floor, math.ceil, math.trunc)
_COMPARISONS = (operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt)
_EXTREMES = {min: operator.lt, max: operator.gt}  # and when one value beats another
_REDUCTIONS = {np.sum: pairwise_sum, np.mean: pairwise_mean}
# The functions of `math` that raise an error in Python where numba's give NaN or infinity.
_NAMES_WITH_DOMAIN = (
    "log log2 log10 log1p sqrt exp exp2 expm1 sin cos tan asin acos sinh cosh acosh atanh"
)
_WITH_DOMAIN = [getattr(math, name) for name in _NAMES_WITH_DOMAIN.split()]
_NOT_FROM_C = (math.gamma, math.lgamma)  # Python has its own code for them, and numba calls C's


@dataclass(frozen=True)
class PythonRules:
    """The `Rules` of `gpsfs/jit/extensions/rewriting.py` that give Python's results.

    NumPy's scalars, such as the elements of an array, don't always behave as Python's numbers do,
    and compiled code can't tell the two apart. `may_be_numpy` says whether the code at hand can
    meet them. If so, its substitutes give up wherever the two would differ.
    """

    may_be_numpy: bool

    def for_call(self, function: Any, operand_types: Sequence[Any]) -> Substitute | None:
        """The substitute for an operator or a call, or None if numba's own will do."""
        function = _SYNONYMS.get(function, function)
        if function in DRAW_SUBSTITUTES:
            return Substitute(DRAW_SUBSTITUTES[function], [types.float64] * len(operand_types))
        if function in _NOT_FROM_C or draws_differently(function):
            raise DiffersError(function.__name__)
        if function in (str, repr) and not all(map(_is_printed_alike, operand_types)):
            raise DiffersError(f"{function.__name__} of this value")

        if not operand_types:
            return None
        if all(map(_is_python_number, operand_types)):
            return self._for_numbers(function, operand_types)
        return _for_sequence(function, operand_types)

    def check_call_with_keywords(self, function: Any) -> None:
        """Refuse keywords or a starred argument for a function that may need a substitute."""
        if function in (round, pow, sum, min, max, math.hypot) or draws_differently(function):
            raise DiffersError(f"{function.__name__} with keywords or a star")

    def check_arithmetic(self, operand_types: Sequence[Any], result_type: Any) -> None:
        """Refuse arithmetic that numba does in a wider type than NumPy.

        With a plain number as the other operand, NumPy stays in a narrow type such as float32.
        """
        if all(isinstance(each, types.Array) for each in operand_types):
            return
        for element_type in map(_element_type, operand_types):
            is_number = isinstance(element_type, types.Integer | types.Float)
            is_narrow = is_number and not _is_python_number(element_type)
            if is_narrow and _element_type(result_type) not in (element_type, types.boolean):
                raise DiffersError(
                    f"arithmetic on {element_type}; convert it to int or float first"
                )

    def for_field(self, field_type: Any, value_type: Any) -> Substitute | None:
        """In Python a dataclass's field takes any value, so give up if its type would alter one."""
        if not isinstance(value_type, types.Integer | types.Float):
            return None
        if field_type == types.boolean:
            return Substitute(exactly_bool, [types.float64])
        if field_type == types.int64 and isinstance(value_type, types.Float):
            return Substitute(exactly_integer, [types.float64])
        return None

    def for_item(self, container_type: Any, value_type: Any) -> Substitute | None:
        """NumPy stores a float in an array of integers as `int` converts it."""
        is_array = isinstance(container_type, types.Array)
        if is_array and container_type.dtype == types.int64 and value_type == types.float64:
            return Substitute(to_integer(int), [types.float64])
        return None

    def _for_numbers(self, function: Any, operand_types: Sequence[Any]) -> Substitute | None:
        """The substitute where every operand is a bool, an int or a float."""
        count = len(operand_types)
        if all(each == types.boolean for each in operand_types):
            self._check_bools(function)
            if function is operator.add and self.may_be_numpy:
                return Substitute(add_bools, [types.int64, types.int64])

        # These two take a float and an integer.
        if function is math.ldexp:
            return Substitute(times_power_of_two, [types.float64, types.int64])
        if function is round and count == 2:
            if operand_types[0] != types.float64:
                raise DiffersError("round of an integer to digits")
            return Substitute(round_to_digits, [types.float64, types.int64])

        if types.float64 not in operand_types:
            on_integers = self._on_integers(function)
            if on_integers is not None:
                return Substitute(on_integers, [types.int64] * count)

        # Integers get here too, as in `math.log(2)`.
        on_floats = self._on_floats(function, operand_types)
        if on_floats is not None:
            return Substitute(on_floats, [types.float64] * count)
        return None

    def _check_bools(self, function: Any) -> None:
        """`~True` is -2 for Python and False for numba. NumPy has no `-` for its bools."""
        is_minus = function in (operator.sub, operator.neg)
        if function is operator.invert or (is_minus and self.may_be_numpy):
            raise DiffersError("- or ~ on a bool; use `not`, or int() first")

    def _on_integers(self, function: Any) -> Callable[..., Any] | None:
        """The substitute that takes its operands as integers, if there is one."""
        if function in _DIVISIONS:
            return integer_division(function, self.may_be_numpy)
        if function in _ROUNDINGS:
            return rounded_integer
        return _INTEGER_SUBSTITUTES.get(function)

    def _on_floats(self, function: Any, operand_types: Sequence[Any]) -> Callable[..., Any] | None:
        """The substitute that takes its operands as floats, if there is one."""
        has_float = types.float64 in operand_types
        if function in _DIVISIONS:
            return float_division(function, self.may_be_numpy)
        if function in _ROUNDINGS:
            return to_integer(function)
        if function in _WITH_DOMAIN and len(operand_types) == 1:
            return with_domain_check(function)
        if function is math.hypot:
            return hypotenuse
        if function is math.pow:
            return math_power
        if function is operator.pow:
            return numpy_power if self.may_be_numpy else python_power
        if function in _COMPARISONS and has_float and types.int64 in operand_types:
            return comparison_with_integer(function)
        if function in _EXTREMES and has_float:
            return extreme_of_arguments(_EXTREMES[function])
        return None


def _for_sequence(function: Any, operand_types: Sequence[Any]) -> Substitute | None:
    """The substitute where the first operand is an array, a list, or a tuple of one type."""
    sequence, *others = operand_types
    if not isinstance(sequence, types.Array | types.List | types.UniTuple):
        return None

    is_array = isinstance(sequence, types.Array)
    is_flat = not is_array or sequence.ndim == 1
    takes_only_floats = sequence.dtype == types.float64 and not others

    if function in _REDUCTIONS and is_array and takes_only_floats:
        is_added_in_order = is_flat or sequence.layout == "C"  # NumPy goes by the order in memory
        return Substitute(_REDUCTIONS[function], operand_types) if is_added_in_order else None
    if function in _EXTREMES and is_flat and takes_only_floats:
        return Substitute(extreme_of_sequence(_EXTREMES[function]), operand_types)
    if function is sum and is_flat and {sequence.dtype, *others} == {types.int64}:
        return Substitute(sum_of_integers, operand_types)
    return None


def _is_python_number(value_type: Any) -> bool:
    return value_type in (types.boolean, types.int64, types.float64)


def _is_printed_alike(value_type: Any) -> bool:
    """Whether numba's `str` and `repr` give Python's text for this type."""
    return value_type in (types.int64, types.unicode_type)


def _element_type(value_type: Any) -> Any:
    """The type of an array's elements. Any other type is returned as it is."""
    return value_type.dtype if isinstance(value_type, types.Array) else value_type

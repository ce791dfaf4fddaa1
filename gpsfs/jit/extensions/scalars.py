"""Operations on single numbers that numba lacks. They are intrinsics; see `jit/codegen.py`.

To give up is to have the individual run again as Python; see `giving_up.py`.
"""

from typing import Any

from llvmlite import ir
from numba import types

from gpsfs.jit.codegen import declare_function, intrinsic
from gpsfs.jit.extensions.giving_up import emit_giving_up
from gpsfs.jit.extensions.internals import cgutils, impl_ret_borrowed, randomimpl

_ON_TWO_INTEGERS = types.int64(types.int64, types.int64)
_INT64_LIMIT = 2.0**63


@intrinsic
def checked_add(_: Any, a: Any, b: Any) -> Any:
    """`a + b` for integers. It gives up if the sum does not fit 64 bits."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _unless_overflowed(context, builder, builder.sadd_with_overflow(*values))

    return _ON_TWO_INTEGERS, emit


@intrinsic
def checked_subtract(_: Any, a: Any, b: Any) -> Any:
    """`a - b` for integers. It gives up if the difference does not fit 64 bits."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _unless_overflowed(context, builder, builder.ssub_with_overflow(*values))

    return _ON_TWO_INTEGERS, emit


@intrinsic
def checked_multiply(_: Any, a: Any, b: Any) -> Any:
    """`a * b` for integers. It gives up if the product does not fit 64 bits."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _unless_overflowed(context, builder, builder.smul_with_overflow(*values))

    return _ON_TWO_INTEGERS, emit


def _unless_overflowed(context: Any, builder: Any, result_and_flag: Any) -> Any:
    """The result of one of LLVM's operations with a flag for overflow. Give up if that is set."""
    has_overflowed = builder.extract_value(result_and_flag, 1)
    emit_giving_up(context, builder, has_overflowed)
    return builder.extract_value(result_and_flag, 0)


@intrinsic
def c_pow(_: Any, base: Any, exponent: Any) -> Any:
    """C's `pow` itself, as Python calls it. The compiler's shortcuts round differently."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        function = declare_function(builder, "pow", ir.DoubleType(), values)
        function.attributes.add("nobuiltin")
        return builder.call(function, values)

    return types.float64(types.float64, types.float64), emit


@intrinsic
def error_of_square(_: Any, value: Any) -> Any:
    """The exact square of a float, less the rounded `value * value`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        number = values[0]
        rounded_square = builder.fmul(number, number)
        return builder.fma(number, number, builder.fneg(rounded_square))

    return types.float64(types.float64), emit


@intrinsic
def widened(_: Any, value: Any) -> Any:
    """A narrow number, such as an int32, in 64 bits. Any other value is returned as it is."""
    wide_type = types.unliteral(value)
    if isinstance(wide_type, types.Integer) and wide_type.bitwidth < 64:
        wide_type = types.int64
    elif isinstance(wide_type, types.Float):
        wide_type = types.float64

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # numba has converted the argument already, since the signature asks for the wide type.
        return impl_ret_borrowed(context, builder, wide_type, values[0])

    return wide_type(wide_type), emit


def conversion_to(target: Any) -> Any:
    """Make an intrinsic that converts any number to the type `target`: boolean, int64 or float64.

    It gives up on None, and on a number that would have to become an int64 but does not fit one.
    """

    @intrinsic
    def convert(_: Any, value: Any) -> Any:
        """The value as the `target` type."""
        may_be_none = isinstance(value, types.Optional)
        source = types.unliteral(value.type if may_be_none else value)
        if not isinstance(source, types.Boolean | types.Integer | types.Float):
            return None

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            number = values[0]
            if may_be_none:
                optional = context.make_helper(builder, value, number)
                emit_giving_up(context, builder, builder.not_(optional.valid))
                number = optional.data
            if target == types.int64 and source not in (types.int64, types.boolean):
                _give_up_beyond_int64(context, builder, number, source)
            return context.cast(builder, number, source, target)

        return target(value), emit

    return convert


def _give_up_beyond_int64(context: Any, builder: Any, number: Any, number_type: Any) -> None:
    """Give up if the number is too large for an int64, or is NaN."""
    as_float = context.cast(builder, number, number_type, types.float64)
    emit_abs = context.get_function(abs, types.float64(types.float64))
    magnitude = emit_abs(builder, [as_float])
    is_beyond = builder.fcmp_unordered(">=", magnitude, as_float.type(_INT64_LIMIT))
    emit_giving_up(context, builder, is_beyond)


@intrinsic
def swap_spare_deviate(_: Any, has_new: Any, new: Any) -> Any:
    """Set whether numba's `random` holds a spare normal deviate, and which. Return the old two.

    Deviates are made in pairs. The generator keeps the second until it is used or seeded again.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        has_new_value, new_value = values
        generator = randomimpl.get_state_ptr(context, builder, "py")  # `random`, not NumPy's
        has_spare_pointer = randomimpl.get_has_gauss_ptr(builder, generator)
        spare_pointer = randomimpl.get_gauss_ptr(builder, generator)

        had_spare = cgutils.is_true(builder, builder.load(has_spare_pointer))
        old_spare = builder.load(spare_pointer)

        builder.store(builder.zext(has_new_value, cgutils.int32_t), has_spare_pointer)
        builder.store(new_value, spare_pointer)
        return context.make_tuple(builder, signature.return_type, [had_spare, old_spare])

    result_type = types.Tuple([types.boolean, types.float64])
    return result_type(types.boolean, types.float64), emit

"""Numbers that enter a tree become Python's own, of the declared type, compiled or not."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import types
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic

from gpsfs.compiler.semantics.fallback import emit_giving_up

_NUMBERS = (int, float, np.bool_, np.integer, np.floating)
_SCALARS = (types.Boolean, types.Integer, types.Float)


# Anything but a number passes: as Python, a program may be given a whole array, or a symbol.
def as_bool(value: Any) -> Any:
    return value if type(value) is bool or not isinstance(value, _NUMBERS) else bool(value)


def as_int(value: Any) -> Any:
    return value if type(value) is int or not isinstance(value, _NUMBERS) else int(value)


def as_float(value: Any) -> Any:
    if type(value) is float:
        return value
    if isinstance(value, _NUMBERS):
        return float(value)
    return math.nan if isinstance(value, complex) else value  # such as (-8.0) ** 0.5


def as_is(value: Any) -> Any:
    return value


CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "?": as_bool,
    "i8": as_int,
    "f8": as_float,
    "O": as_is,
}


@intrinsic  # type: ignore[untyped-decorator]
def widened(_: Any, value: Any) -> Any:
    """A narrow number in 64 bits, and any other value as it is."""
    kind = types.unliteral(value)
    if isinstance(kind, types.Integer | types.Float) and kind.bitwidth < 64:
        kind = types.int64 if isinstance(kind, types.Integer) else types.float64

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return impl_ret_borrowed(context, builder, kind, values[0])

    return kind(kind), emit


def _compiled(target: Any) -> Any:
    def convert(_: Any, value: Any) -> Any:
        source = types.unliteral(value.type if isinstance(value, types.Optional) else value)

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            number = values[0]
            if isinstance(value, types.Optional):
                optional = context.make_helper(builder, value, number)
                emit_giving_up(context, builder, builder.not_(optional.valid))
                number = optional.data
            if target == types.int64 and source not in (types.int64, types.boolean):
                real = context.cast(builder, number, source, types.float64)
                size = context.get_function(abs, types.float64(types.float64))(builder, [real])
                emit_giving_up(
                    context, builder, builder.fcmp_unordered(">=", size, real.type(2.0**63))
                )
            return context.cast(builder, number, source, target)

        return (target(value), emit) if isinstance(source, _SCALARS) else None

    return intrinsic(convert)


# What the generated module has under these names when it is compiled.
COMPILED_CONVERSIONS = {
    "as_bool": _compiled(types.boolean),
    "as_int": _compiled(types.int64),
    "as_float": _compiled(types.float64),
}

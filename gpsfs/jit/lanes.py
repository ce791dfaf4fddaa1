"""Lanes: `WIDTH` floats that compiled code computes on side by side.

LLVM leaves a loop over ten roots unvectorised; a value of this type is always a vector, on any
processor. Arithmetic and comparisons work lane by lane, and a plain number stands for itself in
every lane. These functions exist in compiled code only.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    overload,
    register_model,
    type_callable,
)

from gpsfs.jit.policy import OPTIONS, Array, inlined

WIDTH = 16
Lanes: TypeAlias = Any
Mask: TypeAlias = Any

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_WORDS = ir.VectorType(ir.IntType(64), WIDTH)
_BITS = ir.VectorType(ir.IntType(1), WIDTH)


class _Vector(types.Type):  # type: ignore[misc]
    pass


_lanes, _mask = _Vector("lanes"), _Vector("mask")


@register_model(_Vector)  # type: ignore[untyped-decorator]
def _model(manager: Any, kind: Any) -> Any:
    return models.PrimitiveModel(manager, kind, _FLOATS if kind == _lanes else _BITS)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if isinstance(kind, _Vector):
        return value
    number = context.cast(builder, value, kind, types.float64)
    seed = builder.insert_element(_FLOATS(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(seed, seed, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _define(function: Any, operand: Any, result: Any, emit: Callable[..., Any]) -> None:
    """Give a binary operator its meaning on vectors."""

    def typer(left: Any, right: Any) -> Any:
        vectors = {kind for kind in (left, right) if not isinstance(kind, types.Number)}
        return result if vectors == {operand} else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *pair) for pair in pairs))

    type_callable(function)(lambda _: typer)
    for kinds in ((operand, operand), (operand, types.Number), (types.Number, operand)):
        lower_builtin(function, *kinds)(lower)


_FUSE = ("contract",)  # allows fused multiply-add, and nothing else of fastmath
_define(operator.add, _lanes, _lanes, lambda emit, a, b: emit.fadd(a, b, flags=_FUSE))
_define(operator.sub, _lanes, _lanes, lambda emit, a, b: emit.fsub(a, b, flags=_FUSE))
_define(operator.mul, _lanes, _lanes, lambda emit, a, b: emit.fmul(a, b, flags=_FUSE))
_define(operator.truediv, _lanes, _lanes, lambda emit, a, b: emit.fdiv(a, b))
_define(operator.lt, _lanes, _mask, lambda emit, a, b: emit.fcmp_ordered("<", a, b))
_define(operator.gt, _lanes, _mask, lambda emit, a, b: emit.fcmp_ordered(">", a, b))
_define(operator.or_, _mask, _mask, lambda emit, a, b: emit.or_(a, b))
_define(operator.and_, _mask, _mask, lambda emit, a, b: emit.and_(a, b))
type_callable(operator.invert)(lambda _: lambda kind: kind if kind == _mask else None)
lower_builtin(operator.invert, _mask)(lambda _, emit, __, values: emit.not_(values[0]))


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    """Where lanes start in a row of floats. With bounds checking on, both ends are checked."""
    row = context.make_array(kinds[0])(context, builder, values[0])
    start = context.cast(builder, values[1], kinds[1], types.intp)
    for index in (builder.add(start, start.type(WIDTH - 1)), start):
        pointer = cgutils.get_item_pointer(
            context, builder, kinds[0], row, [index], boundscheck=context.enable_boundscheck
        )
    return builder.bitcast(pointer, _FLOATS.as_pointer())


def _is_float_row(kind: Any) -> bool:
    return (kind.dtype, kind.ndim, kind.layout) == (types.float64, 1, "C")


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, row: Any, start: Any) -> Any:
    """`row[start : start + WIDTH]` as lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values), align=8)

    return (_lanes(row, start), emit) if _is_float_row(row) else None


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, row: Any, start: Any, value: Any) -> Any:
    """Set `row[start : start + WIDTH]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _spread(context, builder, values[2], signature.args[2])
        builder.store(vector, _address(context, builder, signature.args, values), align=8)

    return (types.none(row, start, value), emit) if _is_float_row(row) else None


@intrinsic  # type: ignore[untyped-decorator]
def spread(_: Any, number: Any) -> Any:
    """The number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(context, builder, values[0], signature.args[0])

    return _lanes(number), emit


@intrinsic  # type: ignore[untyped-decorator]
def lane_numbers(_: Any) -> Any:
    """0, 1, 2 and so on."""
    return _lanes(), lambda *_: _FLOATS([float(lane) for lane in range(WIDTH)])


@intrinsic  # type: ignore[untyped-decorator]
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """As `numpy.where`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return builder.select(*(_spread(context, builder, *pair) for pair in pairs))

    return _lanes(mask, chosen, otherwise), emit


@intrinsic  # type: ignore[untyped-decorator]
def every(_: Any, mask: Any) -> Any:
    """Whether the mask holds in all lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(WIDTH))
        return builder.icmp_signed("==", bits, bits.type(-1))

    return types.boolean(mask), emit


@intrinsic  # type: ignore[untyped-decorator]
def first(_: Any, mask: Any) -> Any:
    """The first lane in which the mask holds, or WIDTH."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(WIDTH))
        return builder.zext(builder.cttz(bits, cgutils.false_bit), ir.IntType(64))

    return types.int64(mask), emit


@intrinsic  # type: ignore[untyped-decorator]
def least(_: Any, value: Any) -> Any:
    """The smallest of the lanes, none of which may be NaN."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind, name = (
            ir.FunctionType(ir.DoubleType(), [_FLOATS]),
            f"llvm.vector.reduce.fmin.v{WIDTH}f64",
        )
        reduce = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(reduce, values, fastmath=("nnan",))

    return types.float64(_lanes), emit


@intrinsic  # type: ignore[untyped-decorator]
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes, by halves."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, index = values[0], ir.IntType(32)
        while (half := vector.type.count // 2) > 0:
            halves = (ir.VectorType(index, half)(list(range(low, low + half))) for low in (0, half))
            vector = builder.fadd(
                *(builder.shuffle_vector(vector, vector, each) for each in halves)
            )
        return builder.extract_element(vector, index(0))

    return types.float64(_lanes), emit


def _llvm_function(name: str) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(values))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64")
        pairs = zip(values, signature.args, strict=True)
        return builder.call(function, [_spread(context, builder, *pair) for pair in pairs])

    return emit


root = intrinsic(lambda _, value: (_lanes(value), _llvm_function("sqrt")))
magnitude = intrinsic(lambda _, value: (_lanes(value), _llvm_function("fabs")))
nearest = intrinsic(lambda _, value: (_lanes(value), _llvm_function("rint")))
fused = intrinsic(lambda _, a, b, c: (_lanes(a, b, c), _llvm_function("fma")))  # a * b + c, exactly


@intrinsic  # type: ignore[untyped-decorator]
def power_of_two(_: Any, exponent: Any) -> Any:
    """For whole exponents from -1022 to 1023."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        biased = builder.fadd(values[0], _FLOATS([2.0**52 + 1023] * WIDTH))
        return builder.bitcast(
            builder.shl(builder.bitcast(biased, _WORDS), _WORDS([52] * WIDTH)), _FLOATS
        )

    return _lanes(_lanes), emit


@intrinsic  # type: ignore[untyped-decorator]
def exponent_of(_: Any, value: Any) -> Any:
    """The floor of the binary logarithm, for positive normal numbers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        biased = builder.lshr(builder.bitcast(values[0], _WORDS), _WORDS([52] * WIDTH))
        shifted = builder.bitcast(builder.or_(biased, _WORDS([0x433 << 52] * WIDTH)), _FLOATS)
        return builder.fsub(shifted, _FLOATS([2.0**52 + 1023] * WIDTH))

    return _lanes(_lanes), emit


@intrinsic  # type: ignore[untyped-decorator]
def negated_if_odd(_: Any, value: Any, whole: Any) -> Any:
    """For whole numbers below 2^51, whose last bit becomes the sign's."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        last = builder.bitcast(builder.fadd(values[1], _FLOATS([1.5 * 2**52] * WIDTH)), _WORDS)
        sign = builder.shl(last, _WORDS([63] * WIDTH))
        return builder.bitcast(builder.xor(builder.bitcast(values[0], _WORDS), sign), _FLOATS)

    return _lanes(_lanes, _lanes), emit


def padded(count: int) -> int:
    """Room for whole blocks of lanes over `count` items, and one block more."""
    return (count // WIDTH + 2) * WIDTH


def aligned(*shape: int) -> Array:
    """Zeros that start on a cache line, so that no load of lanes straddles two."""
    memory = np.zeros(math.prod(shape) + 8)
    start = -memory.ctypes.data % 64 // 8
    return memory[start : start + math.prod(shape)].reshape(shape)


class Complex(NamedTuple):
    """Complex numbers side by side."""

    re: Lanes
    im: Lanes

    def __add__(self, other: "Complex") -> "Complex":  # type: ignore[override]
        return Complex(self.re + other.re, self.im + other.im)

    def __sub__(self, other: "Complex") -> "Complex":
        return Complex(self.re - other.re, self.im - other.im)

    def __mul__(self, other: "Complex") -> "Complex":  # type: ignore[override]
        return Complex(
            self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re
        )


def _expose(function: Any, method: Any) -> None:
    def pick(self: Any, other: Any) -> Any:
        return method if getattr(self, "instance_class", None) is Complex else None

    overload(function, jit_options={"forceinline": True, **OPTIONS}, strict=False)(pick)


_expose(operator.sub, Complex.__sub__)
_expose(operator.mul, Complex.__mul__)
_expose(operator.add, Complex.__add__)


@inlined
def norm(z: Complex) -> Lanes:
    """The squared magnitude."""
    return z.re * z.re + z.im * z.im


@inlined
def scaled(z: Complex, factor: Lanes) -> Complex:
    return Complex(z.re * factor, z.im * factor)


@inlined
def reciprocal(z: Complex) -> Complex:
    return inverse(z, 1.0 / norm(z))


@inlined
def inverse(z: Complex, inverse_norm: Lanes) -> Complex:
    """1 / z, given 1 / norm(z), which callers guard against zero and use again."""
    return Complex(z.re * inverse_norm, z.im * (0.0 - inverse_norm))

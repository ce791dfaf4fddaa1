"""Lanes: `WIDTH` floats, which is 16, that compiled code computes on side by side.

This kernel replaces the negative numbers of a row by 0, and doubles the others:

    for start in range(0, count, WIDTH):
        values = load(row, start)
        store(row, start, where(values < 0.0, 0.0, 2.0 * values))

`+`, `-`, `*` and `/` work lane by lane, and a plain number stands for itself in every lane. `<` and
`>` give a mask, which has a truth value for each lane, and masks have `&`, `|` and `~`. There are
no other operators. Whole blocks are read and written, so give a row a `padded_length`.

LLVM leaves a short loop, such as one over a polynomial's ten roots, unvectorised. Lanes are always
a vector, on any processor. They exist in compiled code only, and most functions here are
intrinsics; see `codegen.py`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import overload

from gpsfs.jit.codegen import declare_function, intrinsic
from gpsfs.jit.internals import cgutils
from gpsfs.jit.lanes_type import FLOAT_VECTOR, as_vector, as_vectors, lanes_type
from gpsfs.jit.policy import KERNEL_OPTIONS, Array, inlined

WIDTH: int = FLOAT_VECTOR.count
Lanes: TypeAlias = Any
Mask: TypeAlias = Any

_FLOAT_BYTES = 8
_CACHE_LINE_BYTES = 64


# Rows of floats, and the lanes in them.


def padded_length(count: int) -> int:
    """A length for a row of `count` items, in whole blocks of lanes.

    It has a block to spare, so that a whole one can be stored from the index `count` on.
    """
    return (count // WIDTH + 2) * WIDTH


def aligned_zeros(*shape: int) -> Array:
    """Zeros of this shape that start on a cache line, so that a block touches the fewest."""
    size = math.prod(shape)
    memory = np.zeros(size + _CACHE_LINE_BYTES // _FLOAT_BYTES)
    bytes_to_next_line = -memory.ctypes.data % _CACHE_LINE_BYTES
    start = bytes_to_next_line // _FLOAT_BYTES
    return memory[start : start + size].reshape(shape)


@intrinsic
def load(_: Any, row: Any, start: Any) -> Any:
    """`row[start : start + WIDTH]` as lanes. The row is a contiguous array of floats."""
    if not _is_float_row(row):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        row_value, start_value = values
        pointer = _block_pointer(context, builder, row, row_value, start_value)
        return builder.load(pointer, align=_FLOAT_BYTES)

    return lanes_type(row, types.intp), emit


@intrinsic
def store(_: Any, row: Any, start: Any, value: Any) -> Any:
    """Set `row[start : start + WIDTH]` to lanes, or to a plain number."""
    if not _is_float_row(row):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        row_value, start_value, stored = values
        vector = as_vector(context, builder, stored, value)
        pointer = _block_pointer(context, builder, row, row_value, start_value)
        builder.store(vector, pointer, align=_FLOAT_BYTES)

    return types.none(row, types.intp, value), emit


def _is_float_row(array_type: Any) -> bool:
    is_contiguous_row = array_type.ndim == 1 and array_type.layout == "C"
    return bool(is_contiguous_row and array_type.dtype == types.float64)


def _block_pointer(context: Any, builder: Any, row_type: Any, row_value: Any, start: Any) -> Any:
    """The address of the lanes at `start`. With bounds checking on, both their ends are checked."""
    row = context.make_array(row_type)(context, builder, row_value)

    def item_pointer(index: Any) -> Any:
        return cgutils.get_item_pointer(
            context, builder, row_type, row, [index], boundscheck=context.enable_boundscheck
        )

    last = builder.add(start, start.type(WIDTH - 1))
    item_pointer(last)  # only for its check
    return builder.bitcast(item_pointer(start), FLOAT_VECTOR.as_pointer())


# Lanes from numbers, and from other lanes.


@intrinsic
def broadcast(_: Any, number: Any) -> Any:
    """Lanes that all hold the number."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return as_vector(context, builder, values[0], number)

    return lanes_type(number), emit


@intrinsic
def lane_numbers(_: Any) -> Any:
    """Lanes that hold 0, 1, 2 and so on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return FLOAT_VECTOR([float(lane) for lane in range(WIDTH)])

    return lanes_type(), emit


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen` in the lanes in which the mask holds, and `otherwise` in the rest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(*as_vectors(context, builder, signature, values))

    return lanes_type(mask, chosen, otherwise), emit


@intrinsic
def square_root(_: Any, value: Any) -> Any:
    """The square root of each lane."""
    return lanes_type(value), _emit_llvm_function("sqrt")


@intrinsic
def magnitude(_: Any, value: Any) -> Any:
    """The absolute value of each lane."""
    return lanes_type(value), _emit_llvm_function("fabs")


@intrinsic
def nearest_whole(_: Any, value: Any) -> Any:
    """The whole number nearest to each lane, as a float. A tie goes to the even one."""
    return lanes_type(value), _emit_llvm_function("rint")


@intrinsic
def fused_multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c` in each lane, rounded only once on any processor."""
    return lanes_type(a, b, c), _emit_llvm_function("fma")


def _emit_llvm_function(name: str) -> Callable[..., Any]:
    """The `emit` of an intrinsic that is one of LLVM's own functions from vectors to a vector."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = as_vectors(context, builder, signature, values)
        function = declare_function(builder, f"llvm.{name}.v{WIDTH}f64", FLOAT_VECTOR, vectors)
        return builder.call(function, vectors)

    return emit


# One number from all the lanes.


@intrinsic
def all_lanes(_: Any, mask: Any) -> Any:
    """Whether the mask holds in all lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(WIDTH))
        all_ones = bits.type(-1)
        return builder.icmp_signed("==", bits, all_ones)

    return types.boolean(mask), emit


@intrinsic
def first_lane(_: Any, mask: Any) -> Any:
    """The number of the first lane in which the mask holds, or WIDTH if it holds in none."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(WIDTH))
        trailing_zeros = builder.cttz(bits, cgutils.false_bit)  # the flag allows all bits to be 0
        return builder.zext(trailing_zeros, ir.IntType(64))

    return types.int64(mask), emit


@intrinsic
def min_of_lanes(_: Any, value: Any) -> Any:
    """The smallest of the lanes, none of which may be NaN."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name = f"llvm.vector.reduce.fmin.v{WIDTH}f64"
        function = declare_function(builder, name, ir.DoubleType(), values)
        return builder.call(function, values, fastmath=("nnan",))

    return types.float64(lanes_type), emit


@intrinsic
def sum_of_lanes(_: Any, value: Any) -> Any:
    """The sum of the lanes. The upper half is added to the lower until one lane is left."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        index_type = ir.IntType(32)
        vector = values[0]
        while vector.type.count > 1:
            half = vector.type.count // 2
            indices = ir.VectorType(index_type, half)
            lower = builder.shuffle_vector(vector, vector, indices(list(range(half))))
            upper = builder.shuffle_vector(vector, vector, indices(list(range(half, 2 * half))))
            vector = builder.fadd(lower, upper)
        return builder.extract_element(vector, index_type(0))

    return types.float64(lanes_type), emit


# Complex numbers.


class ComplexLanes(NamedTuple):
    """`WIDTH` complex numbers side by side. They have `+`, `-` and `*` with each other."""

    re: Lanes
    im: Lanes

    def __add__(self, other: "ComplexLanes") -> "ComplexLanes":  # type: ignore[override]
        return ComplexLanes(self.re + other.re, self.im + other.im)

    def __sub__(self, other: "ComplexLanes") -> "ComplexLanes":
        return ComplexLanes(self.re - other.re, self.im - other.im)

    def __mul__(self, other: "ComplexLanes") -> "ComplexLanes":  # type: ignore[override]
        re = self.re * other.re - self.im * other.im
        im = self.re * other.im + self.im * other.re
        return ComplexLanes(re, im)


def _define_complex_operator(operation: Any, method: Any) -> None:
    """Let compiled code use a method of `ComplexLanes`. By itself, numba sees only the fields."""

    def choose_implementation(self: Any, other: Any) -> Any:
        return method if getattr(self, "instance_class", None) is ComplexLanes else None

    options = {**KERNEL_OPTIONS, "forceinline": True}
    overload(operation, jit_options=options, strict=False)(choose_implementation)


_define_complex_operator(operator.add, ComplexLanes.__add__)
_define_complex_operator(operator.sub, ComplexLanes.__sub__)
_define_complex_operator(operator.mul, ComplexLanes.__mul__)


@inlined
def squared_magnitude(z: ComplexLanes) -> Lanes:
    """The squared magnitude of each complex number."""
    return z.re * z.re + z.im * z.im


@inlined
def scaled(z: ComplexLanes, factor: Lanes) -> ComplexLanes:
    """Each complex number times a real factor."""
    return ComplexLanes(z.re * factor, z.im * factor)


@inlined
def reciprocal(z: ComplexLanes) -> ComplexLanes:
    """1 / z for each complex number."""
    return reciprocal_from_norm(z, 1.0 / squared_magnitude(z))


@inlined
def reciprocal_from_norm(z: ComplexLanes, inverse_norm: Lanes) -> ComplexLanes:
    """1 / z, given `1 / squared_magnitude(z)`, which callers guard against zero and use again."""
    return ComplexLanes(z.re * inverse_norm, z.im * (0.0 - inverse_norm))

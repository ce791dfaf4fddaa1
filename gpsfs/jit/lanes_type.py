"""The types of lanes and of masks in compiled code, and their operators.

`lanes.py` says what they are for, and has the functions that kernels call.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

# The types as LLVM has them.
FLOAT_VECTOR = ir.VectorType(ir.DoubleType(), 16)
_BIT_VECTOR = ir.VectorType(ir.IntType(1), FLOAT_VECTOR.count)

# This allows a product and a sum to become one fused multiply-add, and nothing else of fastmath.
_MAY_FUSE = ("contract",)


class _VectorType(types.Type):  # type: ignore[misc]
    """The class of `lanes_type` and `mask_type`, which are the types as numba has them."""


lanes_type = _VectorType("lanes")
mask_type = _VectorType("mask")


@register_model(_VectorType)  # type: ignore[untyped-decorator]
def _vector_model(manager: Any, vector_type: _VectorType) -> Any:
    """Tell numba which of LLVM's types holds each of the two."""
    llvm_type = FLOAT_VECTOR if vector_type == lanes_type else _BIT_VECTOR
    return models.PrimitiveModel(manager, vector_type, llvm_type)


def as_vector(context: Any, builder: Any, value: Any, value_type: Any) -> Any:
    """An LLVM value as a vector. A plain number is repeated in every lane."""
    if isinstance(value_type, _VectorType):
        return value

    number = context.cast(builder, value, value_type, types.float64)
    index_type = ir.IntType(32)
    in_lane_zero = builder.insert_element(FLOAT_VECTOR(ir.Undefined), number, index_type(0))
    all_from_lane_zero = ir.VectorType(index_type, FLOAT_VECTOR.count)(None)  # None gives zeros
    return builder.shuffle_vector(in_lane_zero, in_lane_zero, all_from_lane_zero)


def as_vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """All the arguments of a call as vectors."""
    return [
        as_vector(context, builder, value, value_type)
        for value, value_type in zip(values, signature.args, strict=True)
    ]


def _define_binary(
    operation: Any, operand_type: Any, result_type: Any, instruction: Callable[..., Any]
) -> None:
    """Give an operator its meaning on vectors: what `instruction(builder, left, right)` writes.

    Both operands have the `operand_type`, or one of them is a plain number.
    """

    def infer_type(left: Any, right: Any) -> Any:
        vector_types = {each for each in (left, right) if not isinstance(each, types.Number)}
        return result_type if vector_types == {operand_type} else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = as_vectors(context, builder, signature, values)
        return instruction(builder, left, right)

    # Tell numba the result's type, and then the code for each pair of operands.
    type_callable(operation)(lambda _: infer_type)
    lower_builtin(operation, operand_type, operand_type)(emit)
    lower_builtin(operation, operand_type, types.Number)(emit)
    lower_builtin(operation, types.Number, operand_type)(emit)


def _define_inversion() -> None:
    """Give `~mask` its meaning."""

    def infer_type(operand: Any) -> Any:
        return mask_type if operand == mask_type else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.not_(values[0])

    type_callable(operator.invert)(lambda _: infer_type)
    lower_builtin(operator.invert, mask_type)(emit)


_ARITHMETIC: dict[Any, Callable[..., Any]] = {
    operator.add: lambda builder, left, right: builder.fadd(left, right, flags=_MAY_FUSE),
    operator.sub: lambda builder, left, right: builder.fsub(left, right, flags=_MAY_FUSE),
    operator.mul: lambda builder, left, right: builder.fmul(left, right, flags=_MAY_FUSE),
    operator.truediv: lambda builder, left, right: builder.fdiv(left, right),
}
_COMPARISONS: dict[Any, Callable[..., Any]] = {  # "ordered" ones are false for NaN
    operator.lt: lambda builder, left, right: builder.fcmp_ordered("<", left, right),
    operator.gt: lambda builder, left, right: builder.fcmp_ordered(">", left, right),
}
_LOGIC: dict[Any, Callable[..., Any]] = {
    operator.or_: lambda builder, left, right: builder.or_(left, right),
    operator.and_: lambda builder, left, right: builder.and_(left, right),
}


def _define_operators() -> None:
    for operation, instruction in _ARITHMETIC.items():
        _define_binary(operation, lanes_type, lanes_type, instruction)
    for operation, instruction in _COMPARISONS.items():
        _define_binary(operation, lanes_type, mask_type, instruction)
    for operation, instruction in _LOGIC.items():
        _define_binary(operation, mask_type, mask_type, instruction)
    _define_inversion()


_define_operators()

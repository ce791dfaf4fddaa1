"""Block copies. numba's slice assignment goes element by element, and may allocate."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def copy_range(_: Any, target: Any, to: Any, source: Any, start: Any, count: Any) -> Any:
    """`target[to : to + count] = source[start : start + count]`, for ranges that don't overlap."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kinds = signature.args
        length = context.cast(builder, values[4], kinds[4], types.intp)
        pointers = []
        for position in (0, 2):
            array = context.make_array(kinds[position])(context, builder, values[position])
            first = context.cast(builder, values[position + 1], kinds[position + 1], types.intp)
            if context.enable_boundscheck:
                room = builder.add(array.nitems, length.type(1))
                cgutils.do_boundscheck(context, builder, builder.add(first, length), room)
            pointers.append(builder.gep(array.data, [first]))
        size = context.get_abi_sizeof(context.get_data_type(target.dtype))
        cgutils.raw_memcpy(builder, *pointers, length, size)

    if target.dtype == source.dtype and target.layout == source.layout == "C":
        return types.none(target, to, source, start, count), emit
    return None


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading the cache line of `array[index]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        offset = context.cast(builder, values[1], signature.args[1], types.intp)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data

    return types.none(array, index), emit

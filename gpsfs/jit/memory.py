"""Block copies and prefetching, for compiled code. Both are intrinsics; see `codegen.py`."""

from typing import Any

from llvmlite import ir
from numba import types

from gpsfs.jit.codegen import declare_function, intrinsic
from gpsfs.jit.internals import cgutils

# The arguments of LLVM's prefetch.
_FOR_READING = cgutils.int32_t(0)
_KEEP_IN_ALL_CACHES = cgutils.int32_t(3)
_AS_DATA = cgutils.int32_t(1)  # and not as instructions


@intrinsic
def copy_range(_: Any, target: Any, to: Any, source: Any, start: Any, count: Any) -> Any:
    """`target[to : to + count] = source[start : start + count]`, for ranges that don't overlap.

    Both arrays are contiguous and have the same type of item. numba's own slice assignment goes
    item by item, and may allocate.
    """
    if target.dtype != source.dtype or target.layout != "C" or source.layout != "C":
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target_value, to_value, source_value, start_value, length = values
        to_pointer = _range_pointer(context, builder, target, target_value, to_value, length)
        from_pointer = _range_pointer(context, builder, source, source_value, start_value, length)
        item_bytes = context.get_abi_sizeof(context.get_data_type(target.dtype))
        cgutils.raw_memcpy(builder, to_pointer, from_pointer, length, item_bytes)

    return types.none(target, types.intp, source, types.intp, types.intp), emit


def _range_pointer(
    context: Any, builder: Any, array_type: Any, value: Any, start: Any, length: Any
) -> Any:
    """The address of `array[start]`. With bounds checking on, the range must end in the array."""
    array = context.make_array(array_type)(context, builder, value)
    if context.enable_boundscheck:
        end = builder.add(start, length)
        # The check is `end < limit`, and a range may end at the array's length.
        limit = builder.add(array.nitems, length.type(1))
        cgutils.do_boundscheck(context, builder, end, limit)
    return builder.gep(array.data, [start])


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading the cache line of `array[index]`, and go on without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        array_value, index_value = values
        data = context.make_array(array)(context, builder, array_value).data
        address = builder.bitcast(builder.gep(data, [index_value]), cgutils.voidptr_t)

        arguments = [address, _FOR_READING, _KEEP_IN_ALL_CACHES, _AS_DATA]
        function = declare_function(builder, "llvm.prefetch.p0", ir.VoidType(), arguments)
        builder.call(function, arguments)

    return types.none(array, types.intp), emit

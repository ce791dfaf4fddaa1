"""Intrinsics: functions for compiled code that are written as LLVM instructions.

An intrinsic has two stages, and both run while its caller is being compiled:

    @intrinsic
    def doubled(typing_context, number):  # `number` is the argument's type, not its value
        def emit(context, builder, signature, values):
            return builder.fadd(values[0], values[0])  # writes an instruction into the caller

        return types.float64(types.float64), emit

The outer function returns a signature, written `result(arguments...)`, or None to refuse these
types. numba converts the arguments to that signature, and calls `emit` with their LLVM `values`.
`builder` writes instructions, and `context` knows how numba lays its values out in memory.

Callers leave the first parameter out, as in `doubled(1.5)`. The intrinsics of gpsfs have no use for
it, and name it `_`. Python can't call an intrinsic.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import extending

from gpsfs.jit.internals import cgutils


def intrinsic(definition: Callable[..., Any]) -> Any:
    """numba's decorator of this name, with the annotations that mypy wants."""
    return extending.intrinsic(definition)


def declare_function(builder: Any, name: str, result_type: Any, arguments: Sequence[Any]) -> Any:
    """Declare a function of LLVM or of the C library, and return it for `builder.call`.

    `result_type` is LLVM's type, not numba's. `arguments` are the LLVM values that it will be
    called with, of which only the types are read.
    """
    function_type = ir.FunctionType(result_type, [argument.type for argument in arguments])
    return cgutils.get_or_insert_function(builder.module, function_type, name)

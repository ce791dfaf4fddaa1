"""How compiled code gives up on an individual, which is then run again as Python.

It raises `GaveUpError`. That is no error of the user's, so it must pass through their `try`
statements. numba's `except` can't tell exceptions apart, so `rewriting.py` starts each handler with
`pass_on_giving_up`, which can. That and `give_up_if` are intrinsics; see `jit/codegen.py`.
"""

from typing import Any

from numba import types

from gpsfs.jit.codegen import declare_function, intrinsic
from gpsfs.jit.extensions.internals import callconv, cgutils

# In compiled code, an exception is a struct. It starts with the address and the length of a pickle
# of the exception's class and arguments.
_PICKLE = 0
_PICKLE_LENGTH = 1


class GaveUpError(Exception):
    """Compiled code can't be sure to do what Python does."""


@intrinsic
def give_up_if(_: Any, condition: Any) -> Any:
    """Raise GaveUpError if the condition holds."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        emit_giving_up(context, builder, values[0])
        return context.get_dummy_value()

    return types.none(types.boolean), emit


def emit_giving_up(context: Any, builder: Any, condition: Any) -> None:
    """`give_up_if` for use inside an intrinsic. The condition is an LLVM value."""
    with cgutils.if_unlikely(builder, condition):
        context.call_conv.return_user_exc(builder, GaveUpError, ())


@intrinsic
def pass_on_giving_up(_: Any) -> Any:
    """In an `except` block, raise the exception that was caught again if it is GaveUpError."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        gave_up = _gave_up_struct(context, builder)
        caught_pointer = context.call_conv.check_try_status(builder).excinfo
        with builder.if_then(cgutils.is_not_null(builder, caught_pointer)):
            _emit_raise_if_same(builder, builder.load(caught_pointer), gave_up)
        return context.get_dummy_value()

    return types.none(), emit


def _gave_up_struct(context: Any, builder: Any) -> Any:
    """The struct that `emit_giving_up` raises."""
    exception = context.call_conv.build_excinfo_struct(
        GaveUpError, exc_args=(), loc=None, func_name=None
    )
    return builder.load(context.get_python_api(builder).serialize_object(exception))


def _emit_raise_if_same(builder: Any, caught: Any, wanted: Any) -> None:
    """Leave the function with the `caught` exception, if its pickle is that of the `wanted` one."""
    length = builder.extract_value(wanted, _PICKLE_LENGTH)
    caught_length = builder.extract_value(caught, _PICKLE_LENGTH)
    with builder.if_then(builder.icmp_signed("==", length, caught_length)):
        arguments = [
            builder.extract_value(wanted, _PICKLE),
            builder.extract_value(caught, _PICKLE),
            builder.zext(length, cgutils.intp_t),
        ]
        memcmp = declare_function(builder, "memcmp", cgutils.int32_t, arguments)
        difference = builder.call(memcmp, arguments)
        with builder.if_then(cgutils.is_null(builder, difference)):
            builder.ret(callconv.RETCODE_USEREXC)

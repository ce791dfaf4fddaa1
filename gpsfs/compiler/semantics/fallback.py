"""How compiled code gives up on an individual, which is then run again as Python.

That is no error of the user's, so it must pass through their `try` statements. numba's `except`
can't tell exceptions apart, so each handler starts with `pass_on_giving_up`, which can.
"""

from typing import Any

from numba.core import callconv, cgutils, types
from numba.extending import intrinsic


class GaveUpError(Exception):
    """Compiled code can't be sure to do what Python does."""


def emit_giving_up(context: Any, builder: Any, condition: Any) -> None:
    with cgutils.if_unlikely(builder, condition):
        context.call_conv.return_user_exc(builder, GaveUpError, ())


@intrinsic  # type: ignore[untyped-decorator]
def give_up_if(_: Any, condition: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        emit_giving_up(context, builder, values[0])
        return context.get_dummy_value()

    return types.none(types.boolean), emit


@intrinsic  # type: ignore[untyped-decorator]
def pass_on_giving_up(_: Any) -> Any:
    """A raised exception is a record that starts with its pickle, and the length of that."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention = context.call_conv
        exception = convention.build_excinfo_struct(GaveUpError, (), None, None)
        ours = builder.load(context.get_python_api(builder).serialize_object(exception))
        raised = convention.check_try_status(builder).excinfo
        with builder.if_then(cgutils.is_not_null(builder, raised)):
            theirs = builder.load(raised)
            pickles = [builder.extract_value(each, 0) for each in (ours, theirs)]
            lengths = [builder.extract_value(each, 1) for each in (ours, theirs)]
            with builder.if_then(builder.icmp_signed("==", *lengths)):
                difference = _compare_bytes(builder, pickles, lengths[0])
                with builder.if_then(cgutils.is_null(builder, difference)):
                    builder.ret(callconv.RETCODE_USEREXC)
        return context.get_dummy_value()

    return types.none(), emit


def _compare_bytes(builder: Any, pointers: list[Any], length: Any) -> Any:
    arguments = [*pointers, builder.zext(length, cgutils.intp_t)]
    kind = cgutils.ir.FunctionType(cgutils.int32_t, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, "memcmp"), arguments)

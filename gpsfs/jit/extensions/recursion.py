"""What lets a generated interpreter call itself, with the same meaning in Python and compiled.

An interpreter calls itself for ADFs and for lazy arguments. It does so by address, since numba can
neither cache a recursive function nor infer the types of one that recurses through a user's:

    def interpret(reference, position, top, frame):
        machine, state = reference[0]
        ...
        call_address(address_of(interpret), reference, other_position, top, other_frame)

    interpret(reference_to((machine, state)), 0, 0, 0)

`compiler/interpreter/instructions.py` explains `position`, `top` and `frame`. A fourth function,
`borrowed`, makes the machine and the state cheap to pass. Each of the four comes first as Python
runs it, and then as it is compiled, with an `_emit_` function of the kind in `jit/codegen.py`.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import lower_builtin, type_callable

from gpsfs.jit.extensions.internals import cgutils, impl_ret_borrowed


def reference_to(value: Any) -> Any:
    """A reference that is cheap to pass on; `reference[0]` is the value.

    Compiled, it is valid only until the function that made it returns.
    """
    return [value]


def address_of(interpreter: Callable[..., None]) -> Any:
    """What `call_address` needs. Compiled, this works only inside the interpreter itself."""
    return interpreter


def call_address(address: Any, reference: Any, position: int, top: int, frame: int) -> None:
    """Call the interpreter at an address with the other arguments."""
    address(reference, position, top, frame)


def borrowed(value: Any) -> Any:
    """The value without its reference counts, valid for as long as its owner keeps it.

    Compiled code would otherwise count each array in it up and down at every call.
    """
    return value


# The type that each returns, from the types of its arguments. numba passes the outer lambda its
# typing context, which is not needed.
type_callable(reference_to)(lambda _: lambda value: types.CPointer(value))
type_callable(address_of)(lambda _: lambda interpreter: types.voidptr)
type_callable(call_address)(lambda _: lambda address, reference, position, top, frame: types.none)
type_callable(borrowed)(lambda _: lambda value: value)


@lower_builtin(reference_to, types.Any)  # type: ignore[untyped-decorator]
def _emit_reference_to(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Copy the value to the stack, and return a pointer to the copy."""
    model = context.data_model_manager[signature.args[0]]
    return cgutils.alloca_once_value(builder, model.as_data(builder, values[0]))


@lower_builtin(address_of, types.Any)  # type: ignore[untyped-decorator]
def _emit_address_of(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Return the address of the function that is being compiled, whatever the argument is."""
    return builder.bitcast(builder.function, cgutils.voidptr_t)


@lower_builtin(call_address, types.voidptr, types.CPointer, types.VarArg(types.Integer))  # type: ignore[untyped-decorator]
def _emit_call_address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Call the address as numba calls any compiled function, and pass an exception on."""
    address, *given = values
    _, *given_types = signature.args
    reference_type = given_types[0]
    parameter_types = (reference_type, types.int64, types.int64, types.int64)
    arguments = [
        context.cast(builder, value, given_type, parameter_type)
        for value, given_type, parameter_type in zip(
            given, given_types, parameter_types, strict=True
        )
    ]

    call_conv = context.call_conv
    function_type = call_conv.get_function_type(types.none, parameter_types)
    callee = builder.bitcast(address, function_type.as_pointer())
    status, _ = call_conv.call_function(builder, callee, types.none, parameter_types, arguments)
    with cgutils.if_unlikely(builder, status.is_error):
        call_conv.return_status_propagate(builder, status)
    return context.get_dummy_value()


@lower_builtin(borrowed, types.Any)  # type: ignore[untyped-decorator]
def _emit_borrowed(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Return the value with a null pointer in the place of each reference count."""

    def without_counts(value_type: Any, value: Any) -> Any:
        if isinstance(value_type, types.MemInfoPointer):
            return value.type(None)

        model = context.data_model_manager[value_type]
        if model.contains_nrt_meminfo():
            for index, (part_type, get_part) in enumerate(model.traverse(builder)):
                part = without_counts(part_type, get_part(value))
                value = builder.insert_value(value, part, index)
        return value

    result = without_counts(signature.args[0], values[0])
    return impl_ret_borrowed(context, builder, signature.return_type, result)

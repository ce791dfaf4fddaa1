"""An object whose fields compiled code can assign. It stands for a user's dataclass.

That is usually a task's state, hence the names here. `compiler/interpreter/state.py` writes its
constructor, and `jit/codegen.py` explains the functions that emit code. The object has two parts:

- `numbers`, a structured array of one record, holds the fields that are numbers. They can be
  assigned, and since the array is on the heap, all copies of the object see the change.
- `others`, a tuple, holds the other fields. An array there can be filled, but not replaced.
"""

from typing import Any

import numba
from numba import types
from numba.extending import models, register_model

from gpsfs.jit.codegen import intrinsic
from gpsfs.jit.extensions.internals import (
    AttributeTemplate,
    cgutils,
    impl_ret_borrowed,
    infer_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
)

# Where the two parts are in the object's struct.
_NUMBERS = 0
_OTHERS = 1


def state_assembler(other_names: tuple[str, ...]) -> Any:
    """Make the intrinsic `assemble(numbers, others)`, for `others` that have these names."""

    @intrinsic
    def assemble(_: Any, numbers: Any, others: Any) -> Any:
        """The object that has these two parts."""
        state_type = _StateType(numbers, other_names, others)

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            state = cgutils.create_struct_proxy(state_type)(context, builder)
            state.numbers, state.others = values
            return impl_ret_borrowed(context, builder, state_type, state._getvalue())

        return state_type(numbers, others), emit

    return assemble


class _StateType(types.Type):  # type: ignore[misc]
    """The object's type, which is made of the types of its two parts."""

    def __init__(self, numbers: Any, other_names: tuple[str, ...], others: Any) -> None:
        self.numbers = numbers
        self.record = numbers.dtype
        self.other_names = other_names
        self.others = others
        super().__init__(f"state({self.record}, {other_names}, {others})")


@register_model(_StateType)  # type: ignore[untyped-decorator]
def _state_model(manager: Any, state_type: _StateType) -> Any:
    """Tell numba that the object is a struct of its two parts."""
    parts = [("numbers", state_type.numbers), ("others", state_type.others)]
    return models.StructModel(manager, state_type, parts)


@infer_getattr
class _FieldTypes(AttributeTemplate):  # type: ignore[misc]
    """Tells numba the type of `state.name`."""

    key = _StateType

    def generic_resolve(self, state_type: _StateType, name: str) -> Any:
        """The type of a field, or None if there is no such field."""
        if name in state_type.other_names:
            return state_type.others[state_type.other_names.index(name)]
        if name in state_type.record.fields:
            return state_type.record.typeof(name)
        return None


@lower_getattr_generic(_StateType)  # type: ignore[untyped-decorator]
def _emit_get(context: Any, builder: Any, state_type: _StateType, state: Any, name: str) -> Any:
    """Read `state.name`."""
    if name in state_type.other_names:
        index = state_type.other_names.index(name)
        value = builder.extract_value(state, [_OTHERS, index])
        return impl_ret_borrowed(context, builder, state_type.others[index], value)

    emit_read = context.get_getattr(state_type.record, name)
    record = _record_of(context, builder, state_type, state)
    return emit_read(context, builder, state_type.record, record, name)


@lower_setattr_generic(_StateType)  # type: ignore[untyped-decorator]
def _emit_set(context: Any, builder: Any, signature: Any, values: Any, name: str) -> Any:
    """Carry out `state.name = value`."""
    state_type, value_type = signature.args
    state, value = values
    if name in state_type.other_names:
        raise numba.TypingError(f"the field {name!r} is no number, so it can't be assigned anew")

    emit_write = context.get_setattr(name, types.none(state_type.record, value_type))
    record = _record_of(context, builder, state_type, state)
    return emit_write(builder, (record, value))


def _record_of(context: Any, builder: Any, state_type: _StateType, state: Any) -> Any:
    """The record of numbers. In compiled code, a record is the address of its data."""
    numbers = builder.extract_value(state, _NUMBERS)
    return context.make_array(state_type.numbers)(context, builder, numbers).data

"""A user's dataclass in compiled code: numbers that can be assigned, and arrays to fill."""

import dataclasses
import functools
import inspect
import typing
from typing import Any

import numba
import numpy as np
from numba.core import cgutils, types
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    overload,
    register_model,
)

from gpsfs.compiler.semantics.rewriting import MAY_BE_NUMPY
from gpsfs.jit.policy import USERS_OPTIONS

_NUMPY_SCALARS = frozenset(np.dtype(code).type for code in "?bBhHiIlLqQefd")


def with_plain_numbers(state: Any) -> Any:
    """As Python, a field may have been given one of NumPy's scalars, which divide differently."""
    for name in getattr(state, "__dataclass_fields__", ()):
        value: Any = getattr(state, name, None)
        if type(value) in _NUMPY_SCALARS:
            object.__setattr__(state, name, value.item())
    return state


class _State(types.Type):  # type: ignore[misc]
    """Its numbers are one record on the heap, so that all copies share them."""

    def __init__(self, cell: Any, names: tuple[str, ...], others: Any) -> None:
        self.cell, self.names, self.others = cell, names, others
        super().__init__(f"state({cell.dtype}, {names}, {others})")


@register_model(_State)  # type: ignore[untyped-decorator]
def _model(manager: Any, kind: _State) -> Any:
    return models.StructModel(manager, kind, [("cell", kind.cell), ("others", kind.others)])


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _State

    def generic_resolve(self, kind: _State, name: str) -> Any:
        if name in kind.names:
            return kind.others[kind.names.index(name)]
        return kind.cell.dtype.typeof(name) if name in kind.cell.dtype.fields else None


def _record(context: Any, builder: Any, kind: _State, value: Any) -> Any:
    return context.make_array(kind.cell)(context, builder, builder.extract_value(value, 0)).data


@lower_getattr_generic(_State)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, kind: _State, value: Any, name: str) -> Any:
    if name in kind.names:
        index = kind.names.index(name)
        return impl_ret_borrowed(
            context, builder, kind.others[index], builder.extract_value(value, [1, index])
        )
    record = kind.cell.dtype
    return context.get_getattr(record, name)(
        context, builder, record, _record(context, builder, kind, value), name
    )


@lower_setattr_generic(_State)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, signature: Any, values: Any, name: str) -> Any:
    kind = signature.args[0]
    if name in kind.names:
        raise numba.TypingError(f"the field {name!r} is no number, so it can't be assigned anew")
    assign = context.get_setattr(name, types.none(kind.cell.dtype, signature.args[1]))
    return assign(builder, (_record(context, builder, kind, values[0]), values[1]))


@functools.cache
def expose_state(state: type) -> None:
    """Let compiled code create instances of a dataclass."""
    hints, fields = typing.get_type_hints(state), dataclasses.fields(state)
    numbers = [each.name for each in fields if hints[each.name] in (bool, int, float)]
    others = tuple(each.name for each in fields if each.name not in numbers)

    def type_assembly(_: Any, cell: Any, rest: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            struct = cgutils.create_struct_proxy(signature.return_type)(context, builder)
            struct.cell, struct.others = values
            return impl_ret_borrowed(context, builder, signature.return_type, struct._getvalue())

        return _State(cell, others, rest)(cell, rest), emit

    defaults = {
        each.name: each.default for each in fields if each.default is not dataclasses.MISSING
    }
    factories = {
        each.name: numba.njit(each.default_factory)
        for each in fields
        if inspect.isfunction(each.default_factory)
    }
    defaults |= {
        each.name: None for each in fields if each.default_factory is not dataclasses.MISSING
    }
    parameters = ", ".join(
        each.name + f"=_defaults[{each.name!r}]" * (each.name in defaults) for each in fields
    )
    values = {each.name: each.name for each in fields}
    values |= {name: f"_make_{name}() if {name} is None else {name}" for name in factories}
    source = "\n    ".join(
        [
            f"def construct({parameters}):",
            "_cell = _np.zeros(1, _layout)",
            f"_state = _assemble(_cell, ({''.join(f'{values[name]}, ' for name in others)}))",
            *(f"_state.{name} = {values[name]}" for name in numbers),
            "return _state",
        ]
    )
    layout = np.dtype([("_", "?"), *((name, hints[name]) for name in numbers)], align=True)
    scope = {
        MAY_BE_NUMPY: True,
        "_np": np,
        "_layout": layout,
        "_defaults": defaults,
        "_assemble": intrinsic(type_assembly),
    }
    scope |= {f"_make_{name}": factory for name, factory in factories.items()}
    exec(source, scope)
    if not hasattr(state, "__post_init__"):  # which compiled code would skip
        overload(state, jit_options=USERS_OPTIONS, strict=False)(
            lambda *_, **__: scope["construct"]
        )

"""What generated interpreters need, with the same meaning in Python and in compiled code.

An interpreter calls itself for ADFs and for arguments on demand. It does so by address, since
numba can neither cache a recursive function nor type one that recurses through a user's.
"""

import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.core.imputils import impl_ret_borrowed
from numba.extending import (
    lower_builtin,
    overload,
    overload_method,
    type_callable,
)

from gpsfs.compiler.semantics.arithmetic import INLINED, exposed


def pin(machine: Any) -> Any:
    """A reference that is cheap to pass on; `reference[0]` is the machine."""
    return [machine]


def address_of(interpreter: Callable[..., None]) -> Any:
    """Compiled, this works only inside the interpreter itself."""
    return interpreter


def enter(address: Any, reference: Any, position: int, top: int, frame: int) -> None:
    address(reference, position, top, frame)


def borrowed(value: Any) -> Any:
    """The value without its reference counts, for while its owner is sure to keep it."""
    return value


def with_hits(fitness: Any) -> tuple[float, int]:
    """What a fitness function returned, as standardized fitness and hits."""
    standardized, hits = (
        fitness if isinstance(fitness, tuple) and len(fitness) == 2 else (fitness, 0)
    )
    if not (hasattr(standardized, "__float__") and isinstance(hits, numbers.Integral | np.bool_)):
        expected = "a number, or that and a whole number of hits"
        raise TypeError(f"the fitness returned {fitness!r}; expected {expected}")
    return float(standardized), int(hits)


@overload(with_hits, strict=False)  # type: ignore[untyped-decorator]
def _with_hits(fitness: Any) -> Any:
    if not isinstance(fitness, types.BaseTuple):
        return lambda fitness: (float(fitness), 0)
    if len(fitness) == 2 and isinstance(fitness[1], types.Integer | types.Boolean):
        return lambda fitness: (float(fitness[0]), int(fitness[1]))
    return None


type_callable(pin)(lambda _: lambda machine: types.CPointer(machine))
type_callable(address_of)(lambda _: lambda interpreter: types.voidptr)
type_callable(borrowed)(lambda _: lambda value: value)
type_callable(enter)(lambda _: lambda address, reference, position, top, frame: types.none)


@lower_builtin(pin, types.Any)  # type: ignore[untyped-decorator]
def _pin(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.data_model_manager[signature.args[0]].as_data(builder, values[0])
    return cgutils.alloca_once_value(builder, data)


@lower_builtin(address_of, types.Any)  # type: ignore[untyped-decorator]
def _address_of(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.bitcast(builder.function, cgutils.voidptr_t)


@lower_builtin(enter, types.voidptr, types.CPointer, types.VarArg(types.Integer))  # type: ignore[untyped-decorator]
def _enter(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kinds, convention = (signature.args[1], *[types.int64] * 3), context.call_conv
    pairs = zip(values[1:], signature.args[1:], kinds, strict=True)
    arguments = [context.cast(builder, *each) for each in pairs]
    callee = builder.bitcast(
        values[0], convention.get_function_type(types.none, kinds).as_pointer()
    )
    status, _ = convention.call_function(builder, callee, types.none, kinds, arguments)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return context.get_dummy_value()


@lower_builtin(borrowed, types.Any)  # type: ignore[untyped-decorator]
def _borrowed(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    def strip(kind: Any, value: Any) -> Any:
        model = context.data_model_manager[kind]
        if isinstance(kind, types.MemInfoPointer):
            return value.type(None)
        if model.contains_nrt_meminfo():
            for index, (inner, get) in enumerate(model.traverse(builder)):
                value = builder.insert_value(value, strip(inner, get(value)), index)
        return value

    return impl_ret_borrowed(
        context, builder, signature.return_type, strip(signature.args[0], values[0])
    )


def expose_thunk(cls: Any) -> Any:
    """Let compiled code call a named tuple."""
    cls.is_compiled = True
    exposed(cls.__call__)
    return cls


def _pick_call(self: Any) -> Any:
    if not getattr(self.instance_class, "is_compiled", False):
        return None
    method = self.instance_class.__call__
    return lambda self: method(self)


overload_method(types.BaseNamedTuple, "__call__", jit_options=INLINED, strict=False)(_pick_call)


def _call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return context.get_function((types.BaseNamedTuple, "__call__"), signature)(builder, values)


for _kind in (types.NamedTuple, types.NamedUniTuple):
    lower_builtin(_kind, _kind, types.VarArg(types.Any))(_call)

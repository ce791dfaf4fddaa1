"""The `program` that a fitness gets: it can be called, mapped over a table, and measured."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba.core import cgutils, types
from numba.core.imputils import impl_ret_borrowed
from numba.extending import (
    lower_builtin,
    make_attribute_wrapper,
    models,
    overload,
    overload_method,
    register_model,
    type_callable,
)

from gpsfs.compiler.semantics.arithmetic import INLINED, exposed

_METHODS = ("__call__", "map", "__len__")


class Loaded(NamedTuple):
    """A generated module, and a machine that holds one individual."""

    scope: dict[str, Any]
    machine: tuple[Any, ...]


class Program:
    """For a fitness that runs as Python. A call that fails compiled is made again as Python,
    before the fitness can catch an error that Python would not have raised."""

    def __init__(
        self,
        python: Callable[[], Loaded],
        compiled: Loaded | None,
        size: int,
        show: Callable[[], str],
    ) -> None:
        self._python = python
        self._compiled = compiled
        self._size = size
        self._show = show

    def __call__(self, *inputs: Any) -> Any:
        return self._enter("call", inputs)

    def map(self, table: Any) -> Any:
        return self._enter("call_map", (np.asarray(table),))

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return self._show()

    def _enter(self, entry: str, arguments: tuple[Any, ...]) -> Any:
        if self._compiled:
            try:
                return self._compiled.scope[entry](self._compiled.machine, *arguments)
            except Exception:
                self._compiled = None
        scope, machine = self._python()
        return scope[entry](machine, *arguments)


class _CompiledProgram(types.Type):  # type: ignore[misc]
    """A type of its own, so that nothing compiles that the class above lacks."""

    def __init__(self, generated: type, machine: Any) -> None:
        self.generated = generated
        self.machine = machine
        super().__init__("program")

    @property
    def key(self) -> object:
        return self.generated, self.machine


@register_model(_CompiledProgram)  # type: ignore[untyped-decorator]
def _model(manager: Any, kind: _CompiledProgram) -> Any:
    return models.StructModel(manager, kind, [("machine", kind.machine)])


make_attribute_wrapper(_CompiledProgram, "machine", "machine")


def expose_program(generated: type) -> type:
    """Let compiled code use a generated class, which has a machine and those methods."""
    for name in _METHODS:
        exposed(vars(generated)[name])
    type_callable(generated)(lambda _: lambda machine: _CompiledProgram(generated, machine))
    lower_builtin(generated, types.Any)(_construct)
    return generated


def _construct(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    struct = cgutils.create_struct_proxy(signature.return_type)(context, builder)
    struct.machine = values[0]
    return impl_ret_borrowed(context, builder, signature.return_type, struct._getvalue())


def _expose_method(name: str) -> None:
    def pick(self: Any, *arguments: Any) -> Any:
        method = vars(self.generated)[name]
        return lambda self, *arguments: method(self, *arguments)

    overload_method(_CompiledProgram, name, jit_options=INLINED, strict=False)(pick)


_expose_method("__call__")
_expose_method("map")


@overload(len, jit_options=INLINED, strict=False)  # type: ignore[untyped-decorator]
def _length(program: Any) -> Any:
    return vars(program.generated)["__len__"] if isinstance(program, _CompiledProgram) else None


@lower_builtin(_CompiledProgram, _CompiledProgram, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
def _call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return context.get_function((_CompiledProgram, "__call__"), signature)(builder, values)

"""Copies of a user's functions for numba, which raise an error where it would depart from Python.

numba compiles a function once, with the values that its globals have then, so each version of a
problem gets copies of its own. An individual that raises an error is run again as Python.
"""

import math
import operator
from collections.abc import Callable
from types import CellType, FunctionType, ModuleType
from typing import Any

from numba.core import rewrites, types
from numba.extending import overload, register_jitable

from gpsfs.jit.policy import USERS_OPTIONS
from gpsfs.problems.plain.bytecode import names_in
from gpsfs.problems.plain.origin import is_users_file
from gpsfs.problems.plain.reach import Reach

_expose = register_jitable(**USERS_OPTIONS, forceinline=True)
_PARTIAL = (
    "log log2 log10 log1p sqrt exp expm1 pow sin cos tan asin acos sinh cosh acosh atanh "
    "gamma lgamma"
)


def _strict(function: Callable[..., float]) -> Callable[..., float]:
    def call(*arguments: float) -> float:
        result = function(*arguments)
        if not math.isfinite(result) and (
            math.isfinite(arguments[0]) or math.isnan(result) != math.isnan(arguments[0])
        ):
            raise ValueError("math domain error")
        return result

    call.__qualname__ = f"strict_{function.__name__}"
    exposed: Callable[..., float] = _expose(call)
    return exposed


_STRICT = {id(getattr(math, name)): _strict(getattr(math, name)) for name in _PARTIAL.split()}


def _power(base: Any, exponent: Any) -> Any:
    return base**exponent


@overload(_power, strict=False, jit_options=USERS_OPTIONS)  # type: ignore[untyped-decorator]
def _strict_power(base: Any, exponent: Any) -> Any:
    def whole_power(base: int, exponent: int) -> Any:
        if exponent < 0:
            raise ValueError("a negative power of an integer")  # of which numba makes 0
        return base**exponent

    return (
        whole_power
        if isinstance(base, types.Integer) and isinstance(exponent, types.Integer)
        else _power
    )


@rewrites.register_rewrite("before-inference")
class _UseStrictPower(rewrites.Rewrite):  # type: ignore[misc]
    def match(self, code: Any, block: Any, *_: Any) -> bool:
        is_copy = getattr(code.func_id.func, "is_gpsfs_copy", False)
        operations = (
            [*block.find_exprs("binop"), *block.find_exprs("inplace_binop")] if is_copy else []
        )
        self._block, self._powers = (
            block,
            [each for each in operations if each.fn in (operator.pow, operator.ipow)],
        )
        return bool(self._powers)

    def apply(self) -> Any:
        for operation in self._powers:
            operation.op, operation.fn = "binop", _power
        return self._block


class Copier:
    def __init__(self, reach: Reach) -> None:
        self._functions, self._copies = set(reach.functions), dict[Any, Any]()

    def copy(self, value: Any, names: tuple[str, ...] = ()) -> Any:
        """`names` are those that the code at hand may look up in a module."""
        if isinstance(value, FunctionType) and value in self._functions:
            return self._copies.get(value) or self._copy_function(value)
        if isinstance(value, ModuleType) and (
            value is math or is_users_file(getattr(value, "__file__", None))
        ):
            return self._copies.get((value, names)) or self._copy_module(value, names)
        return _STRICT.get(id(value), value)

    def _copy_module(self, module: ModuleType, names: tuple[str, ...]) -> ModuleType:
        copy = self._copies[module, names] = ModuleType(module.__name__)
        self._fill(
            vars(copy),
            {name: getattr(module, name) for name in names if hasattr(module, name)},
            names,
        )
        return copy

    def _copy_function(self, function: FunctionType) -> FunctionType:
        scope, cells = (
            dict(function.__globals__),
            tuple(CellType() for _ in function.__closure__ or ()),
        )
        copy = FunctionType(
            function.__code__, scope, function.__name__, function.__defaults__, cells
        )
        vars(copy)["is_gpsfs_copy"], self._copies[function] = True, copy
        names = names_in(function)
        self._fill(scope, function.__globals__, names)
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self.copy(original.cell_contents, names)
        _expose(copy)
        return copy

    def _fill(
        self, scope: dict[str, Any], original: dict[str, Any], names: tuple[str, ...]
    ) -> None:
        scope.update({name: self.copy(original[name], names) for name in names if name in original})

"""Copies of a user's functions for numba, which give up where it would depart from Python.

numba compiles a function once, with the values that its globals have then, so each version of a
problem gets copies of its own.
"""

from types import CellType, FunctionType, ModuleType
from typing import Any

from gpsfs.compiler.semantics.arithmetic import exposed
from gpsfs.compiler.semantics.rewriting import MAY_BE_NUMPY
from gpsfs.compiler.user_code.bytecode import names_in
from gpsfs.compiler.user_code.dependencies import Reach
from gpsfs.compiler.user_code.origin import is_users_module


class Copier:
    def __init__(self, reach: Reach, may_be_numpy: bool) -> None:
        self._functions = set(reach.functions)
        self._may_be_numpy = may_be_numpy
        self._copies: dict[Any, Any] = {}

    def copy(self, value: Any, names: tuple[str, ...] = ()) -> Any:
        """`names` are those that the code at hand may look up in a module."""
        if isinstance(value, FunctionType) and value in self._functions:
            return self._copies.get(value) or self._copy_function(value)
        if isinstance(value, ModuleType) and is_users_module(value):
            return self._copies.get((value, names)) or self._copy_module(value, names)
        return value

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
        scope[MAY_BE_NUMPY] = self._may_be_numpy
        self._copies[function] = copy
        names = names_in(function)
        self._fill(scope, function.__globals__, names)
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self.copy(original.cell_contents, names)
        exposed(copy)
        return copy

    def _fill(
        self, scope: dict[str, Any], original: dict[str, Any], names: tuple[str, ...]
    ) -> None:
        scope.update({name: self.copy(original[name], names) for name in names if name in original})

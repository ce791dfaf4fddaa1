"""Copies of a user's functions, which numba compiles so that they give Python's results.

numba compiles a function once, with the values that its globals have then, so each version of a
problem gets copies of its own. A copy has the same code as the original, but other globals: they
hold copies in the place of the user's other functions and modules, and the rules.

The rules, from `substitutes.py`, say what replaces each operation in which numba would depart from
Python. For example, `a + b` on integers becomes `checked_add(a, b)`, which notices an overflow.
While numba compiles a copy, `gpsfs/jit/extensions/rewriting.py` finds the rules among its globals,
under the name in `RULES`, and does the replacing.
"""

from types import CellType, FunctionType, ModuleType
from typing import Any

from gpsfs.compiler.semantics.substitutes import PythonRules
from gpsfs.compiler.user_code.bytecode import names_in
from gpsfs.compiler.user_code.origin import is_users_module
from gpsfs.jit.extensions.decorators import users_inlined
from gpsfs.jit.extensions.rewriting import RULES


class FunctionCopier:
    """Copies any of the user's `functions`, with those that it calls, and each only once.

    A copy is recorded before it is filled in, since functions and modules may refer to each other.
    """

    def __init__(self, functions: list[FunctionType], rules: PythonRules) -> None:
        self._users_functions = set(functions)
        self._rules = rules
        self._function_copies: dict[FunctionType, FunctionType] = {}
        self._module_copies: dict[tuple[ModuleType, tuple[str, ...]], ModuleType] = {}

    def copy(self, value: Any, names: tuple[str, ...] = ()) -> Any:
        """The copy of a user's function or module. Any other value is returned as it is.

        Of a module only the `names` are copied, which are those that the code at hand uses.
        """
        if isinstance(value, FunctionType) and value in self._users_functions:
            return self._copy_function(value)
        if isinstance(value, ModuleType) and is_users_module(value):
            return self._copy_module(value, names)
        return value

    def _copy_module(self, module: ModuleType, names: tuple[str, ...]) -> ModuleType:
        if (module, names) in self._module_copies:
            return self._module_copies[module, names]

        copy = ModuleType(module.__name__)
        self._module_copies[module, names] = copy
        for name in names:
            if hasattr(module, name):
                vars(copy)[name] = self.copy(getattr(module, name), names)
        return copy

    def _copy_function(self, function: FunctionType) -> FunctionType:
        if function in self._function_copies:
            return self._function_copies[function]

        scope = {**function.__globals__, RULES: self._rules}
        original_cells = function.__closure__ or ()
        cells = tuple(CellType() for _ in original_cells)
        copy = FunctionType(
            function.__code__, scope, function.__name__, function.__defaults__, cells
        )
        self._function_copies[function] = copy

        # Fill it in, with copies of what it uses from its globals and its closure.
        names = names_in(function)
        for name in names:
            if name in function.__globals__:
                scope[name] = self.copy(function.__globals__[name], names)
        for cell, original in zip(cells, original_cells, strict=True):
            cell.cell_contents = self.copy(original.cell_contents, names)

        users_inlined(copy)  # this only registers it with numba, which is needed once
        return copy

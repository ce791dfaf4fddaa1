"""Asks numba whether one operation compiles, and what type it gives.

The question `result = x0.mean(axis=x1)`, on an array and the constant 0, becomes this function:

    def trial():
        x0, = stand_ins()    # x1 is a global
        result = x0.mean(axis=x1)
        note(result)

It is compiled as a user's function is, but only until machine code would be written, which is the
slow part. So `stand_ins` needs only a type, and no values.
"""

import textwrap
import warnings
from types import FunctionType
from typing import Any, NamedTuple

import numba
from numba import types

from gpsfs.compiler.obstacles.values import UNKNOWN, Value
from gpsfs.compiler.semantics.function_copies import FunctionCopier
from gpsfs.compiler.semantics.substitutes import PythonRules
from gpsfs.compiler.user_code.bytecode import names_in
from gpsfs.jit.codegen import intrinsic
from gpsfs.jit.extensions.decorators import USERS_OPTIONS
from gpsfs.jit.extensions.dispatchers import compile_for
from gpsfs.jit.extensions.rewriting import RULES


class Verdict(NamedTuple):
    """numba's answer. If the question could not be put, there is neither a result nor an error."""

    result: Value = UNKNOWN
    error: Exception | None = None

    @property
    def compiles(self) -> bool:
        """Whether the operation is known to compile."""
        return self.result is not UNKNOWN


class _AcceptedError(Exception):
    """Ends a trial that numba has accepted."""


class Trials:
    """Puts questions to numba, and each only once. They may call the user's `functions`."""

    def __init__(self, functions: list[FunctionType], rules: PythonRules) -> None:
        self._rules = rules
        self._copier = FunctionCopier(functions, rules)
        # The operands are kept, since a key may hold their ids.
        self._verdicts: dict[tuple[Any, ...], tuple[Verdict, list[Value]]] = {}

    def of_expression(self, expression: str, operands: list[Value]) -> Verdict:
        """The verdict on an expression, in which the operands are named x0, x1 and so on."""
        return self.of_statements(f"result = {expression}", operands)

    def of_statements(self, statements: str, operands: list[Value]) -> Verdict:
        """The verdict on statements that assign `result`."""
        if not all(operand.is_known for operand in operands):
            return Verdict()
        key = (statements, *(operand.key for operand in operands))
        if key not in self._verdicts:
            self._verdicts[key] = (self._compile(statements, operands), operands)
        return self._verdicts[key][0]

    def _compile(self, statements: str, operands: list[Value]) -> Verdict:
        variables = {}
        constants = {}
        for number, operand in enumerate(operands):
            if operand.is_constant:
                constants[f"x{number}"] = operand.constant
            else:
                variables[f"x{number}"] = operand.type

        result_types: list[Any] = []
        scope = {
            "__name__": __name__,
            RULES: self._rules,
            "stand_ins": _stand_ins(list(variables.values())),
            "note": _noting_in(result_types),
        }
        targets = "".join(f"{name}, " for name in variables) or "_"
        body = f"{targets} = stand_ins()\n{statements}\nnote(result)"
        exec(compile("def trial():\n" + textwrap.indent(body, " "), "<gpsfs>", "exec"), scope)
        trial: Any = scope["trial"]

        try:
            for name, value in constants.items():
                scope[name] = self._copier.copy(value, names_in(trial))
            with warnings.catch_warnings(action="ignore"):
                compile_for(numba.njit(**USERS_OPTIONS)(trial), ())
        except _AcceptedError:
            return Verdict(Value(types.unliteral(result_types[-1])))
        except Exception as error:
            # An empty container gets its type from later lines, which a trial lacks.
            is_undecided = "imprecise type" in str(error) and "result" in str(error)
            return Verdict() if is_undecided else Verdict(error=error)
        return Verdict()


def _accept(*_: Any) -> None:
    raise _AcceptedError


def _stand_ins(variable_types: list[Any]) -> Any:
    @intrinsic
    def stand_ins(_: Any) -> Any:
        return types.Tuple(variable_types)(), _accept

    return stand_ins


def _noting_in(result_types: list[Any]) -> Any:
    @intrinsic
    def note(_: Any, result: Any) -> Any:
        result_types.append(result)
        return types.none(result), _accept

    return note

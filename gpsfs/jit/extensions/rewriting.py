"""Two steps in numba's compiler, which replace operations in a user's functions by calls.

numba first turns a function into blocks of statements, each with one operation, and then infers the
type of every variable. With the types known, `_SubstituteOperations` shows each operation to the
function's `Rules`, and calls the substitute that they name:

    c = a + b      becomes      $1 = global(checked_add)
                                c = call $1(a, b)

The other step, `_WidenConversions`, comes before the types are inferred.

A function has rules if they are among its globals, under the name in `RULES`; the functions inside
it then have them too. `compiler/semantics/function_copies.py` puts them there. The steps leave all
other code in the process alone.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numba
import numpy as np
from numba import types

from gpsfs.jit.extensions.giving_up import pass_on_giving_up
from gpsfs.jit.extensions.internals import exception_check, ir_utils, numba_ir, rewrites
from gpsfs.jit.extensions.scalars import widened

RULES = "_gpsfs_rules"


class Substitute(NamedTuple):
    """The function that is called in the place of an operation."""

    function: Callable[..., Any]
    operand_types: Sequence[Any]  # the operands are converted to these


class DiffersError(Exception):
    """Compiled, an operation would differ from Python for all values, so it must run as Python."""


class Rules(Protocol):
    """What is to become of each operation, given numba's types of its operands.

    An answer of None leaves the operation to numba. The first three may raise DiffersError.
    """

    def for_call(self, function: Any, operand_types: Sequence[Any]) -> Substitute | None:
        """What stands in for a call or an operator. For `+`, `function` is `operator.add`."""

    def check_call_with_keywords(self, function: Any) -> None:
        """Check a call with keywords or a starred argument, which can have no substitute."""

    def check_arithmetic(self, operand_types: Sequence[Any], result_type: Any) -> None:
        """Check the types of an operator, or of a whole expression on arrays."""

    def for_field(self, field_type: Any, value_type: Any) -> Substitute | None:
        """What a value passes through before it is assigned to a field."""

    def for_item(self, container_type: Any, value_type: Any) -> Substitute | None:
        """What a value passes through before it is stored in a container."""


class _RewriteWithRules(rewrites.Rewrite):  # type: ignore[misc]
    """A step that visits each block of a function that has rules, once.

    `apply` empties the block, and appends its statements again with new ones among them.
    """

    def __init__(self, state: Any) -> None:
        super().__init__(state)
        self._state = state
        function = state.func_ir.func_id.func
        self._rules: Rules = getattr(function, "__globals__", {}).get(RULES)  # type: ignore[assignment]
        self._visited: set[int] = set()  # the ids of blocks

    def match(self, func_ir: Any, block: Any, *_: Any) -> bool:
        """Whether numba should call `apply`. It offers a block again until the answer is no."""
        if self._rules is None or id(block) in self._visited:
            return False
        self._visited.add(id(block))
        self._block = block
        return True

    def _take_statements(self) -> Any:
        """Empty the block, and return the statements that it had."""
        statements = self._block.body
        self._block.body = []
        return statements

    def _append(self, value: Any) -> Any:
        """Append a statement that assigns the value to a new variable, and return the variable."""
        variable = self._block.scope.redefine("$as_python", value.loc)
        self._state.func_ir._definitions[variable.name] = [value]
        self._block.append(numba_ir.Assign(value, variable, value.loc))
        return variable

    def _definition(self, variable: Any) -> Any:
        """What is assigned to a variable, or None if it is assigned more than once."""
        return ir_utils.guard(ir_utils.get_definition, self._state.func_ir, variable)

    def _called_global(self, expression: Any) -> Any:
        """The global that an expression calls, or None if it is no call of a global."""
        if not _is_expression(expression, "call"):
            return None
        callee = self._definition(expression.func)
        return callee.value if isinstance(callee, numba_ir.Global) else None


@rewrites.register_rewrite("before-inference")
class _WidenConversions(_RewriteWithRules):
    """Turns `int(x)` into `int(widened(x))`, and likewise `float(x)`.

    numba's own `int` and `float` leave a narrow type, such as int32, as it is.
    """

    def apply(self) -> Any:
        """Rewrite the block, and return it."""
        for statement in self._take_statements():
            if isinstance(statement, numba_ir.Assign):
                self._widen_argument(statement.value)
            self._block.append(statement)
        return self._block

    def _widen_argument(self, call: Any) -> None:
        callee = self._called_global(call)
        if (callee is int or callee is float) and len(call.args) == 1:
            widen = self._append(numba_ir.Global("widened", widened, call.loc))
            wide_argument = self._append(numba_ir.Expr.call(widen, call.args, (), call.loc))
            call.args = [wide_argument]


@rewrites.register_rewrite("after-inference")
class _SubstituteOperations(_RewriteWithRules):
    """Follows the rules, and starts each `except` block with `pass_on_giving_up()`."""

    def apply(self) -> Any:
        """Rewrite the block, and return it."""
        is_handler = id(self._block) in self._handlers
        statements = self._take_statements()
        if is_handler:
            self._append_call(Substitute(pass_on_giving_up, ()), (), self._block.loc)

        for statement in statements:
            if isinstance(statement, numba_ir.Assign):
                self._rewrite_assignment(statement)
            elif isinstance(
                statement, numba_ir.SetAttr | numba_ir.SetItem | numba_ir.StaticSetItem
            ):
                self._rewrite_store(statement)
            self._block.append(statement)
        return self._block

    @cached_property
    def _handlers(self) -> set[int]:
        """The ids of the blocks that a `try` statement goes to after an exception."""
        blocks = self._state.func_ir.blocks
        handlers = set()
        for block in blocks.values():
            last = block.terminator
            if isinstance(last, numba_ir.Branch):
                condition = self._definition(last.cond)
                if self._called_global(condition) is exception_check:
                    handlers.add(id(blocks[last.truebr]))
        return handlers

    def _rewrite_assignment(self, statement: Any) -> None:
        """Replace the operation in `target = operation`, if the rules say so."""
        expression = statement.value
        try:
            if _is_expression(expression, "unary"):
                self._check_arithmetic(statement)
                self._substitute(statement, expression.fn, [expression.value])
            elif _is_expression(expression, "binop", "inplace_binop"):
                self._check_arithmetic(statement)
                self._substitute(statement, expression.fn, [expression.lhs, expression.rhs])
            elif _is_expression(expression, "arrayexpr"):
                self._check_arithmetic(statement)
            elif _is_expression(expression, "call"):
                function, operands = self._function_and_operands(expression)
                if expression.kws or expression.vararg:
                    self._rules.check_call_with_keywords(function)
                else:
                    self._substitute(statement, function, operands)
        except DiffersError as error:
            raise numba.TypingError(f"Cannot match Python in {error}", statement.loc) from None

    def _check_arithmetic(self, statement: Any) -> None:
        expression = statement.value
        operand_types = [self._type_of(variable) for variable in expression.list_vars()]
        if expression.op == "arrayexpr" and _has_constant(expression.expr):
            operand_types.append(types.float64)  # a constant is no variable, but is a plain number
        self._rules.check_arithmetic(operand_types, self._type_of(statement.target))

    def _function_and_operands(self, call: Any) -> tuple[Any, list[Any]]:
        """What a call calls, if that is known, and with what. `array.sum()` is `np.sum(array)`."""
        callee_type = self._state.typemap[call.func.name]
        if not isinstance(callee_type, types.BoundFunction):
            return getattr(callee_type, "typing_key", None), call.args

        method = self._definition(call.func)
        if _is_expression(method, "getattr") and method.attr in ("sum", "mean"):
            return getattr(np, method.attr), [method.value, *call.args]
        return None, call.args

    def _substitute(self, statement: Any, function: Any, operands: Sequence[Any]) -> None:
        operand_types = [self._type_of(operand) for operand in operands]
        substitute = self._rules.for_call(function, operand_types)
        if substitute is not None:
            statement.value = self._call_expression(substitute, operands, statement.loc)

    def _rewrite_store(self, statement: Any) -> None:
        """Convert the value in `x.name = value` or `x[index] = value`, if the rules say so."""
        value_type = self._type_of(statement.value)
        if isinstance(statement, numba_ir.SetAttr):
            _, field_type = self._state.calltypes[statement].args
            conversion = self._rules.for_field(field_type, value_type)
        else:
            conversion = self._rules.for_item(self._type_of(statement.target), value_type)

        if conversion is not None:
            statement.value = self._append_call(conversion, [statement.value], statement.loc)

    def _append_call(self, substitute: Substitute, operands: Sequence[Any], place: Any) -> Any:
        """Append a call of the substitute, and return the variable that holds its result."""
        call = self._call_expression(substitute, operands, place)
        result = self._append(call)
        self._state.typemap[result.name] = self._state.calltypes[call].return_type
        return result

    def _call_expression(self, substitute: Substitute, operands: Sequence[Any], place: Any) -> Any:
        """An expression that calls the substitute. Inference is over, so it is given its types."""
        typing_context = self._state.typingctx
        typing_context.refresh()  # the function may have been made known to numba just now
        function_type = typing_context.resolve_value_type(substitute.function)

        callee = self._append(numba_ir.Global("substitute", substitute.function, place))
        self._state.typemap[callee.name] = function_type

        call = numba_ir.Expr.call(callee, list(operands), (), place)
        self._state.calltypes[call] = typing_context.resolve_function_type(
            function_type, tuple(substitute.operand_types), {}
        )
        return call

    def _type_of(self, variable: Any) -> Any:
        """A variable's type. numba has one for each literal, such as 2; this gives int64 for it."""
        return types.unliteral(self._state.typemap[variable.name])


def _is_expression(value: Any, *operations: str) -> bool:
    """Whether a value is an expression with one of these operations, by numba's names for them."""
    return isinstance(value, numba_ir.Expr) and value.op in operations


def _has_constant(tree: Any) -> bool:
    """Whether there is a constant in an expression on arrays, a tree of (operator, operands)."""
    if isinstance(tree, tuple):
        _, operands = tree
        return any(_has_constant(operand) for operand in operands)
    return isinstance(tree, numba_ir.Const)

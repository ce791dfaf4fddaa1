"""A step in numba's compiler that makes copies of a user's functions behave as Python does."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numba.core import errors, ir, ir_utils, rewrites, types
from numba.core.unsafe import eh

from gpsfs.compiler.semantics.conversions import widened
from gpsfs.compiler.semantics.fallback import pass_on_giving_up
from gpsfs.compiler.semantics.substitutes import (
    DiffersError,
    Substitute,
    check_other_call,
    check_widths,
    for_field,
    for_item,
    substitute,
)

# A global of each copy, and so of the functions inside it: whether it can meet NumPy's scalars.
MAY_BE_NUMPY = "_gpsfs_may_be_numpy"
_OPERATORS = ("binop", "inplace_binop", "unary")


class _OfCopies(rewrites.Rewrite):  # type: ignore[misc]
    """numba offers it each block of each function that it compiles, until it no longer matches."""

    def __init__(self, state: Any) -> None:
        super().__init__(state)
        self._state = state
        scope = getattr(state.func_ir.func_id.func, "__globals__", {})
        self._may_be_numpy: Any = scope.get(MAY_BE_NUMPY)  # None in all other code
        self._done: set[int] = set()

    def match(self, code: Any, block: Any, *_: Any) -> bool:
        is_new = id(block) not in self._done
        self._done.add(id(block))
        self._block = block
        return is_new and self._may_be_numpy is not None

    def _assign(self, value: Any) -> Any:
        variable = self._block.scope.redefine("$as_python", value.loc)
        self._state.func_ir._definitions[variable.name] = [value]
        self._block.append(ir.Assign(value, variable, value.loc))
        return variable

    def _definition(self, variable: Any) -> Any:
        return ir_utils.guard(ir_utils.get_definition, self._state.func_ir, variable)

    def _callee(self, expression: Any) -> Any:
        """The global that an expression calls, if any."""
        if getattr(expression, "op", None) != "call":
            return None
        definition = self._definition(expression.func)
        return definition.value if isinstance(definition, ir.Global) else None


@rewrites.register_rewrite("before-inference")
class _Widen(_OfCopies):
    """numba's `int` and `float` leave a narrow type, such as int32, as it is."""

    def apply(self) -> Any:
        statements = self._block.body
        self._block.body = []
        for statement in statements:
            call: Any = getattr(statement, "value", None)
            callee = self._callee(call)
            if (callee is int or callee is float) and len(call.args) == 1:
                widen = self._assign(ir.Global("widened", widened, call.loc))
                call.args = [self._assign(ir.Expr.call(widen, call.args, (), call.loc))]
            self._block.append(statement)
        return self._block


@rewrites.register_rewrite("after-inference")
class _Substitute(_OfCopies):
    def apply(self) -> Any:
        block = self._block
        is_handler = id(block) in self._handlers
        statements = block.body
        block.body = []
        if is_handler:
            guard = self._call(Substitute(pass_on_giving_up, ()), (), block.loc)
            self._assign_typed(guard, types.none)
        for statement in statements:
            if isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Expr):
                try:
                    self._rewrite(statement)
                except DiffersError as error:
                    cause = f"Cannot match Python in {error}"
                    raise errors.TypingError(cause, statement.loc) from None
            elif isinstance(statement, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
                self._rewrite_store(statement)
            block.append(statement)
        return block

    @cached_property
    def _handlers(self) -> set[int]:
        """The blocks that a `try` statement goes to after an exception."""
        blocks = self._state.func_ir.blocks
        ends = (block.terminator for block in blocks.values())
        return {
            id(blocks[end.truebr])
            for end in ends
            if isinstance(end, ir.Branch)
            and self._callee(self._definition(end.cond)) is eh.exception_check
        }

    def _rewrite(self, statement: Any) -> None:
        expression = statement.value
        if expression.op in (*_OPERATORS, "arrayexpr"):
            kinds = self._types(expression.list_vars())
            if expression.op == "arrayexpr" and _has_constant(expression.expr):
                kinds.append(types.float64)
            check_widths(kinds, self._types([statement.target])[0])
        if expression.op == "unary":
            function, operands = expression.fn, [expression.value]
        elif expression.op in _OPERATORS:
            function, operands = expression.fn, [expression.lhs, expression.rhs]
        elif expression.op == "call":
            function, operands = self._called(expression)
            if expression.kws or expression.vararg:
                check_other_call(function)
                return
        else:
            return
        if found := substitute(function, self._types(operands), self._may_be_numpy):
            statement.value = self._call(found, operands, statement.loc)

    def _rewrite_store(self, statement: Any) -> None:
        target, given = self._types([statement.target, statement.value])
        if isinstance(statement, ir.SetAttr):
            found = for_field(self._state.calltypes[statement].args[1], given)
        else:
            found = for_item(target, given)
        if found:
            call = self._call(found, [statement.value], statement.loc)
            statement.value = self._assign_typed(call, self._state.calltypes[call].return_type)

    def _called(self, call: Any) -> tuple[Any, list[Any]]:
        """The function and its operands. `array.sum()` is `np.sum(array)`."""
        callee = self._state.typemap[call.func.name]
        if not isinstance(callee, types.BoundFunction):
            return getattr(callee, "typing_key", None), call.args
        method = self._definition(call.func)
        if getattr(method, "op", None) == "getattr" and method.attr in ("sum", "mean"):
            return getattr(np, method.attr), [method.value, *call.args]
        return None, call.args

    def _call(self, found: Substitute, operands: Sequence[Any], place: Any) -> Any:
        context = self._state.typingctx
        context.refresh()  # the function may have been exposed just now
        kind = context.resolve_value_type(found.function)
        callee = self._assign_typed(ir.Global("substitute", found.function, place), kind)
        call = ir.Expr.call(callee, list(operands), (), place)
        self._state.calltypes[call] = context.resolve_function_type(kind, tuple(found.operands), {})
        return call

    def _assign_typed(self, value: Any, kind: Any) -> Any:
        variable = self._assign(value)
        self._state.typemap[variable.name] = kind
        return variable

    def _types(self, variables: Sequence[Any]) -> list[Any]:
        return [types.unliteral(self._state.typemap[each.name]) for each in variables]


def _has_constant(tree: Any) -> bool:
    """numba fuses operations on arrays into a tree of (operator, operands)."""
    if isinstance(tree, tuple):
        return any(map(_has_constant, tree[1]))
    return isinstance(tree, ir.Const)

"""The walk through an expression: the value that it has, and the obstacles in it.

`calls.py` and `statements.py` add to this class, in that order.
"""

import ast
import builtins
import copy
import inspect
import operator
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

from numba import types

from gpsfs.compiler.obstacles import advice
from gpsfs.compiler.obstacles.complaints import known_complaint
from gpsfs.compiler.obstacles.obstacle import Obstacle, Place, Words
from gpsfs.compiler.obstacles.outside_values import is_plain, judge_refused
from gpsfs.compiler.obstacles.trials import Trials, Verdict
from gpsfs.compiler.obstacles.values import (
    UNKNOWN,
    Value,
    as_array,
    constant,
    instance_of,
    list_of,
    tuple_of,
    type_in_words,
)

_LONGEST_QUOTE = 50  # characters of the user's code

Variables = dict[str, Value]


def quote(node: ast.AST) -> str:
    """The user's code, short enough for a message."""
    text = ast.unparse(node)
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "..."


class ExpressionWalk:
    """Goes through expressions of one `function`, and collects their `obstacles`."""

    def __init__(self, function: FunctionType, trials: Trials) -> None:
        self.obstacles: list[Obstacle] = []
        self.variables: Variables = {}
        self._function = function
        self._trials = trials

    def value_of(self, node: ast.expr) -> Value:
        """The value of an expression. It is UNKNOWN where an obstacle hides it."""
        if type(node) in advice.SYNTAX:
            self._report(node, advice.SYNTAX[type(node)])

        match node:
            case ast.Constant():
                return constant(node.value)
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return constant(-number)
            case ast.Name():
                return self._variable(node)
            case ast.Attribute():
                return self._attribute(node, self.value_of(node.value))
            case ast.Call():
                return self._call(node)
            case ast.Subscript():
                return self._subscript(node)
            case ast.BinOp() | ast.UnaryOp() | ast.Compare():
                return self._operation(node)
            case ast.Tuple() | ast.List():
                return self._sequence(node)
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
                return self._comprehension(node)
            case ast.JoinedStr():
                return self._f_string(node)
            case ast.Lambda():
                return Value(definition=node)
            case ast.NamedExpr():
                self._assign(node.target, self.value_of(node.value))
                return self.variables[node.target.id]
            case ast.IfExp():
                branches = [node.body, node.orelse]
                return self._either(self._reachable(node.test, *branches))
            case ast.BoolOp():
                return self._either(self._operands_reached(node))

        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.value_of(child)
        return UNKNOWN

    def _call(self, node: ast.Call) -> Value:
        raise NotImplementedError

    def _method(self, node: ast.Attribute, owner: Value, arguments: list[Value]) -> Value:
        raise NotImplementedError

    def _assign(self, target: ast.expr, value: Value) -> None:
        raise NotImplementedError

    def _report(self, node: Any, words: Words, *details: object) -> None:
        """Note an obstacle. With `details`, the words have blanks for them."""
        place = Place(self._function.__code__.co_filename, node.lineno, node.col_offset)
        self.obstacles.append(Obstacle(place, advice.worded(words, *details) if details else words))

    # Names

    def _variable(self, node: ast.Name) -> Value:
        name = node.id
        code = self._function.__code__
        if name in self.variables:
            value = self.variables[name]
            if value.clash is None:
                return value
            self._report(node, advice.CHANGING_TYPE, name, *map(type_in_words, value.clash))
            self.variables[name] = UNKNOWN
            return UNKNOWN
        if name in code.co_varnames + code.co_cellvars:
            return UNKNOWN  # it is assigned further down

        cells = dict(zip(code.co_freevars, self._function.__closure__ or (), strict=True))
        if name in cells:
            with suppress(ValueError):  # the cell may be empty
                return self._outside_value(node, cells[name].cell_contents)
            return UNKNOWN
        for scope in (self._function.__globals__, vars(builtins)):
            if name in scope:
                return self._outside_value(node, scope[name])
        return UNKNOWN

    def _outside_value(self, node: ast.AST, python_object: Any, name: str = "") -> Value:
        """The value of a global or the like, which is an obstacle if numba can't use it."""
        value = constant(python_object)
        verdict = self._trials.of_expression("x0", [value])
        has_objects = value.type is not None and not is_plain(value.type)
        if verdict.error is None and not has_objects:
            return value

        judgement = judge_refused(python_object, name or quote(node))
        for words in judgement.faults:
            self._report(node, words)
        if judgement.value is UNKNOWN and callable(python_object):
            is_class = isinstance(python_object, type)
            attributes = instance_of(python_object, None).fields if is_class else {}
            return Value(refused=python_object, fields=attributes)
        return judgement.value

    def _attribute(self, node: ast.Attribute, owner: Value) -> Value:
        if isinstance(owner.constant, ModuleType):
            if not hasattr(owner.constant, node.attr):
                return UNKNOWN
            return self._outside_value(node, getattr(owner.constant, node.attr))
        if node.attr in owner.fields:
            return owner.fields[node.attr]
        if self._is_users_method(owner, node.attr):
            return self._method(node, owner, [])

        verdict = self._trials.of_expression(f"x0.{node.attr}", [owner])
        if verdict.error is not None:
            self._report(node, advice.for_attribute(node.attr, type_in_words(owner.type)))
        return verdict.result

    def _is_users_method(self, owner: Value, name: str) -> bool:
        member = inspect.getattr_static(owner.users_class, name, None)
        return owner.users_class is not None and isinstance(member, FunctionType | property)

    # Operations

    def _operation(self, node: ast.expr) -> Value:
        operands: list[Value] = []
        question = self._with_operands(node, operands)
        if question == "x0 % x1" and operands[0].type == types.unicode_type:
            self._report(node, advice.PERCENT_FORMAT)
            return Value(types.unicode_type)
        return self._ask(node, question, operands)

    def _ask(self, node: ast.expr, question: str, operands: list[Value]) -> Value:
        """The result of an operator or a subscript. If it needs an array, that is reported."""
        verdict = self._trials.of_expression(question, operands)
        if verdict.error is not None:
            with_arrays = self._trials.of_expression(question, list(map(as_array, operands)))
            if with_arrays.compiles:
                self._report(node, advice.ARRAY_FOR_LIST, quote(node))
                return with_arrays.result
        return self._result(node, verdict, operands)

    def _subscript(self, node: ast.Subscript) -> Value:
        operands: list[Value] = []
        question = self._with_operands(node, operands)
        container = operands[0]
        if container.item is not None and container.item.clash is not None:
            return UNKNOWN
        if container.item is not None:
            return container if isinstance(node.slice, ast.Slice) else container.item
        if isinstance(node.slice, ast.Constant) and node.slice.value in container.fields:
            return container.fields[str(node.slice.value)]
        if container.selection is not None and isinstance(operands[1].type, types.List):
            return container.selection
        if container.entry is not None:
            return container.entry
        if container.parts is not None and isinstance(node.slice, ast.Constant):
            with suppress(IndexError, TypeError):
                return container.parts[operator.index(operands[1].constant)]
        return self._ask(node, question, operands)

    def _with_operands(self, node: ast.expr, operands: list[Value]) -> str:
        """The source of an operation on x0, x1 and so on, whose values are added to `operands`."""

        def renamed(child: Any) -> Any:
            if isinstance(child, list):
                return [renamed(each) for each in child]
            is_index = isinstance(node, ast.Subscript) and child is node.slice
            if isinstance(child, ast.Slice) or (is_index and isinstance(child, ast.Tuple)):
                return with_renamed_children(child)
            if not isinstance(child, ast.expr):
                return child
            operands.append(self.value_of(child))
            return ast.Name(f"x{len(operands) - 1}")

        def with_renamed_children(parent: ast.expr) -> ast.expr:
            changed = copy.copy(parent)
            for name, child in ast.iter_fields(parent):
                setattr(changed, name, renamed(child))
            return changed

        return ast.unparse(with_renamed_children(node))

    def _result(self, node: ast.AST, verdict: Verdict, operands: list[Value]) -> Value:
        """The result of an operation, which is reported if numba has refused it."""
        if verdict.error is not None:
            self._refuse(node, verdict, operands)
        return verdict.result

    def _refuse(
        self, node: ast.AST, verdict: Verdict, operands: list[Value], instead: str | None = None
    ) -> None:
        """Report an operation that numba has refused. `instead` replaces the general advice."""
        kinds = list(dict.fromkeys(type_in_words(operand.type) for operand in operands))
        words = known_complaint(str(verdict.error))
        if "Cannot match Python" in str(verdict.error) and words is not None:
            self._report(node, words)
        elif isinstance(node, ast.Subscript) and kinds[0] == "a tuple of mixed types":
            self._report(node, advice.MIXED_TUPLE, quote(node))
        else:
            words = advice.OPERATION._replace(instead=instead or advice.PLAINLY)
            self._report(node, words, quote(node), " and ".join(kinds) or "no arguments")

    def _f_string(self, node: ast.JoinedStr) -> Value:
        for part in node.values:
            if not isinstance(part, ast.FormattedValue):
                continue
            value = self.value_of(part.value)
            if value.is_program:
                self._report(node, advice.PROGRAM_AS_TEXT)
            elif part.format_spec is not None:
                self._report(node, advice.FORMAT)
            else:
                self._result(node, self._trials.of_expression("str(x0)", [value]), [value])
        return Value(types.unicode_type)

    # Sequences

    def _sequence(self, node: ast.Tuple | ast.List) -> Value:
        starred = [item for item in node.elts if isinstance(item, ast.Starred)]
        items = [self.value_of(item) for item in node.elts]
        if starred:
            return UNKNOWN
        if isinstance(node, ast.Tuple):
            return tuple_of(items)
        if not items:
            return Value(is_empty_list=True)

        united = items[0]
        for item in items[1:]:
            united = self._united(united, item)
        # A list of mixed types compiles as long as it is used as a tuple would be.
        if united.clash is not None:
            return Value(item=Value(clash=united.clash))
        return list_of(united)

    def _comprehension(
        self, node: ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp
    ) -> Value:
        outer_variables = dict(self.variables)
        for loop in node.generators:
            self._assign(loop.target, self._item_of(loop.iter))
            for condition in loop.ifs:
                self.value_of(condition)
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        items = [self.value_of(part) for part in parts]
        self.variables = outer_variables
        return list_of(items[0]) if isinstance(node, ast.ListComp | ast.GeneratorExp) else UNKNOWN

    def _item_of(self, node: ast.expr) -> Value:
        """What a loop over an expression gives."""
        sequence = self.value_of(node)
        if sequence.item is not None and sequence.item.clash is not None:
            self._report(node, advice.MIXED_LIST, *map(type_in_words, sequence.item.clash))
            return UNKNOWN

        verdict = self._loop_over(sequence)
        if verdict.error is not None and isinstance(sequence.type, types.BaseTuple):
            self._report(node, advice.MIXED_TUPLE, f"for ... in {quote(node)}")
        elif verdict.error is not None:
            loop = f"for ... in {quote(node)}"
            self._report(node, advice.OPERATION, loop, type_in_words(sequence.type))
        return verdict.result

    def _loop_over(self, sequence: Value) -> Verdict:
        if sequence.item is not None:
            return Verdict(sequence.item)
        return self._trials.of_statements("for result in x0: pass", [sequence])

    # Branches

    def _reachable(self, test: ast.expr, if_true: Any, if_false: Any) -> list[Any]:
        """The branches that numba is sure to compile. It drops one that it can tell is dead."""
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                return self._reachable(operand, if_false, if_true)
            case ast.BoolOp():
                reached = self._operands_reached(test)
                self._either(reached)
                return [if_true, if_false] if len(reached) == len(test.values) else []
            case ast.Compare(left, [ast.Is() | ast.IsNot() as comparison], [ast.Constant(None)]):
                tested = self.value_of(left)
                if tested.type is None or isinstance(tested.type, types.Optional):
                    return [if_true, if_false]
                holds = (tested.type == types.none) == isinstance(comparison, ast.Is)
                return [if_true if holds else if_false]
            case ast.Compare(left, [_], [right]) if self._is_fixed(left) and self._is_fixed(right):
                return []

        condition = self.value_of(test)
        if condition.is_constant and isinstance(condition.constant, int | float | str | None):
            return [if_true if condition.constant else if_false]
        return [if_true, if_false]

    def _is_fixed(self, node: ast.expr) -> bool:
        """Whether numba may know an expression's value as it compiles."""
        match node:
            case ast.Attribute(attr="ndim"):
                return True
            case ast.Call(ast.Name("len"), [argument]):
                return isinstance(self.value_of(argument).type, types.BaseTuple)
        return self.value_of(node).is_constant

    def _operands_reached(self, node: ast.BoolOp) -> list[ast.expr]:
        """The operands of `and` or `or`, up to the first that may settle it as numba compiles."""
        reached = []
        for operand in node.values:
            reached.append(operand)
            if len(self._reachable(operand, True, False)) < 2:
                break
        return reached

    def _either(self, alternatives: list[ast.expr]) -> Value:
        values = [self.value_of(alternative) for alternative in alternatives]
        united = values[0] if values else UNKNOWN
        for value in values[1:]:
            united = self._united(united, value)
        return united

    def _united(self, first: Value, second: Value) -> Value:
        """What is known of a value that is the one on some paths, and the other on the rest."""
        if first.key == second.key or first.clash is not None or second.is_empty_list:
            return first
        if second.clash is not None or first.is_empty_list:
            return second
        if first.type is None or second.type is None:
            return UNKNOWN
        if first.type == second.type:
            return Value(first.type, users_class=first.users_class)

        operands = [Value(types.boolean), Value(first.type), Value(second.type)]
        verdict = self._trials.of_expression("x1 if x0 else x2", operands)
        return Value(clash=(first.type, second.type)) if verdict.error else verdict.result

"""The walk through a function's statements, which follows its variables along each path."""

import ast
import sys
from collections.abc import Iterable
from types import FunctionType
from typing import Any, NamedTuple

from numba import types

from gpsfs.compiler.obstacles import advice
from gpsfs.compiler.obstacles.calls import Arguments, CallWalk
from gpsfs.compiler.obstacles.complaints import complaint
from gpsfs.compiler.obstacles.expressions import Variables, quote
from gpsfs.compiler.obstacles.obstacle import Obstacle, Place
from gpsfs.compiler.obstacles.sources import Definition, definition_of
from gpsfs.compiler.obstacles.trials import Trials, Verdict
from gpsfs.compiler.obstacles.values import UNKNOWN, Value, constant, list_of, type_in_words
from gpsfs.compiler.semantics.substitutes import PythonRules
from gpsfs.compiler.user_code.origin import top_package

_EXITS = (ast.Return, ast.Raise, ast.Break, ast.Continue)


class Outcome(NamedTuple):
    """What a function returns, and the obstacles in it and in all that it calls."""

    result: Value
    obstacles: list[Obstacle]


class FunctionSearch:
    """Finds the obstacles in any of the user's `functions`, once for each kind of arguments."""

    def __init__(self, functions: list[FunctionType], rules: PythonRules) -> None:
        self.functions = set(functions)
        self.trials = Trials(functions, rules)
        self.program_calls: list[Arguments] = []  # they tell the type of the state
        self._outcomes: dict[tuple[Any, ...], Outcome] = {}
        self._entered: set[FunctionType] = set()

    def outcome(self, function: FunctionType, arguments: Arguments | None) -> Outcome:
        """The outcome of a call. None stands for arguments of which nothing is known."""
        if function in self._entered:  # a recursion
            return Outcome(UNKNOWN, [])

        key: tuple[Any, ...] = (function,)
        if arguments is not None:
            key += (arguments.source(), *(value.key for value in arguments.values))
        if key not in self._outcomes:
            self._entered.add(function)
            self._outcomes[key] = self._search(function, arguments)
            self._entered.remove(function)
        return self._outcomes[key]

    def _search(self, function: FunctionType, arguments: Arguments | None) -> Outcome:
        """A function is first tried as a whole, so that nothing is named in one that compiles."""
        verdict = Verdict()
        if arguments is not None:
            operands = [constant(function), *arguments.values]
            verdict = self.trials.of_expression("x0" + arguments.source(), operands)
        if verdict.compiles:
            return Outcome(verdict.result, [])

        walk = _FunctionWalk(function, self)
        definition = definition_of(function)
        result = walk.run(definition, arguments) if definition else UNKNOWN
        if verdict.error is None or walk.obstacles:
            return Outcome(result, walk.obstacles)

        obstacle = complaint(verdict.error)
        place = obstacle.place or start_of(function)
        return Outcome(result, [obstacle._replace(place=place)])


def start_of(function: Any) -> Place | None:
    """The first line of a function, if it is written in Python."""
    code = getattr(function, "__code__", None)
    return Place(code.co_filename, code.co_firstlineno) if code else None


class _FunctionWalk(CallWalk):
    """A walk through one call of a function."""

    def __init__(self, function: FunctionType, search: FunctionSearch) -> None:
        super().__init__(function, search.trials)
        self._search = search
        self._returned: Value | None = None
        self._outside_names: set[str] = set()  # those declared `global` or `nonlocal`
        self._entered_inner: set[Definition] = set()

    def run(self, definition: Definition, arguments: Arguments | None) -> Value:
        """Go through the function, or one inside it, and return its result."""
        self.variables = self.variables | self._parameters(definition, arguments)
        if isinstance(definition, ast.Lambda):
            return self.value_of(definition.body)

        self._returned = None
        self._block(definition.body)
        is_generator = any(isinstance(node, ast.Yield) for node in ast.walk(definition))
        return UNKNOWN if is_generator else self._returned or UNKNOWN

    def _parameters(self, definition: Definition, arguments: Arguments | None) -> Variables:
        declared = definition.args
        positional = [parameter.arg for parameter in declared.posonlyargs + declared.args]
        names = [node.arg for node in ast.iter_child_nodes(declared) if isinstance(node, ast.arg)]
        parameters = dict.fromkeys(names, UNKNOWN)
        if declared.kwarg is not None:
            self._report(definition, advice.KEYWORD_DICT, declared.kwarg.arg)
        if arguments is None:
            return parameters

        if not self._entered_inner:
            defaults = self._function.__defaults__ or ()
            for name, default in zip(reversed(positional), reversed(defaults), strict=False):
                if name not in positional[: len(arguments.positional)] + list(arguments.named):
                    parameters[name] = self._outside_value(definition, default, name)
        parameters.update(zip(positional, arguments.positional, strict=False))
        return parameters | arguments.named

    # Calls of the user's own code

    def _is_users_function(self, function: object) -> bool:
        return isinstance(function, FunctionType) and function in self._search.functions

    def _note_program_call(self, arguments: Arguments) -> None:
        self._search.program_calls.append(arguments)

    def _enter(self, function: FunctionType, arguments: Arguments | None) -> Value:
        outcome = self._search.outcome(function, arguments)
        self.obstacles += outcome.obstacles
        return outcome.result

    def _enter_inner(self, definition: Definition, arguments: Arguments | None) -> Value:
        if definition in self._entered_inner:
            return UNKNOWN
        inner = _FunctionWalk(self._function, self._search)
        inner.variables = self.variables
        inner._entered_inner = self._entered_inner | {definition}
        result = inner.run(definition, arguments)
        self.obstacles += inner.obstacles
        return result

    # Statements

    def _block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)
            if isinstance(statement, _EXITS):
                return

    def _statement(self, node: ast.stmt) -> None:
        if type(node) in advice.SYNTAX:
            self._report(node, advice.SYNTAX[type(node)])

        match node:
            case ast.Expr(value) | ast.Assert(value):
                self.value_of(value)
            case ast.Assign(targets, value):
                assigned = self.value_of(value)
                for target in targets:
                    self._assign(target, assigned)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, self.value_of(value))
            case ast.AugAssign(target, operator, value):
                operation = ast.copy_location(ast.BinOp(target, operator, value), node)
                self._update(target, operation)
            case ast.Return():
                self._return(node)
            case ast.If():
                self._if(node)
            case ast.For() | ast.While():
                self._loop(node)
            case ast.Try():
                self._try(node)
            case ast.With():
                self._with(node)
            case ast.Raise():
                self._raise(node)
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.Global(names):
                self._outside_names.update(names)
            case ast.Nonlocal(names):
                self._outside_names.update(set(names) & set(self._function.__code__.co_freevars))
            case ast.FunctionDef():
                self.variables[node.name] = Value(definition=node)
            case _:
                self._forget_assigned([node])

    def _assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name) if name in self._outside_names:
                self._report(target, advice.ASSIGNED_GLOBAL, name)
            case ast.Name(name):
                self.variables[name] = value
            case ast.Tuple(parts) | ast.List(parts):
                for part, item in zip(parts, self._unpacked(value, len(parts)), strict=True):
                    self._assign(part, item)
            case ast.Starred(rest):
                self._report(target, advice.STARRED_TARGET, quote(rest))
                self._assign(rest, list_of(value))
            case ast.Subscript():
                self._store(target, value)
            case ast.Attribute():
                self._set_field(target, value)

    def _set_field(self, target: ast.Attribute, value: Value) -> None:
        owner = self.value_of(target.value)
        if owner.users_class is None:
            return
        if owner.type is None and self._function.__name__ == "__init__":
            # The class is to become a dataclass, with fields of these types.
            is_placeholder = value.type in (None, types.none)
            owner.fields[target.attr] = UNKNOWN if is_placeholder else Value(value.type)
            return

        old_value = owner.fields.get(target.attr, UNKNOWN)
        if isinstance(value.type, types.Array) or isinstance(old_value.type, types.Array):
            self._report(target, advice.REPLACED_FIELD, target.attr)

    def _update(self, target: ast.expr, operation: ast.BinOp) -> None:
        """`a += b` is taken for `a = a + b` only on numbers, since a list may take more."""
        is_number = isinstance(self.value_of(target).type, types.Number | types.Boolean)
        if is_number:
            self._assign(target, self.value_of(operation))
            return
        self.value_of(operation.right)
        if isinstance(target, ast.Name) and not self.value_of(target).is_known:
            self._assign(target, UNKNOWN)

    def _unpacked(self, value: Value, count: int) -> list[Value]:
        if value.parts is not None:
            items = list(value.parts)
        elif isinstance(value.type, types.BaseTuple):
            items = [Value(part) for part in value.type]
        else:
            items = [self._loop_over(value).result] * count
        return items if len(items) == count else [UNKNOWN] * count

    def _store(self, target: ast.Subscript, value: Value) -> None:
        operands: list[Value] = []
        place = self._with_operands(target, operands)
        container = operands[0]
        if not isinstance(container.type, types.Array):
            return  # a store may widen the type of a list or a dict
        if container.is_constant or not container.type.mutable:
            self._report(target, advice.READ_ONLY, quote(target.value))
            return
        question = f"{place} = x{len(operands)}\nresult = 0"
        operands.append(value)
        self._result(target, self._trials.of_statements(question, operands), operands)

    def _return(self, node: ast.Return) -> None:
        value = self.value_of(node.value) if node.value else constant(None)
        united = value if self._returned is None else self._united(self._returned, value)
        if united.clash is not None:
            self._report(node, advice.MIXED_RETURNS, *map(type_in_words, united.clash))
            united = UNKNOWN
        self._returned = united

    def _raise(self, node: ast.Raise) -> None:
        if node.exc is None:
            self._report(node, advice.RAISE_AGAIN)
        elif isinstance(node.exc, ast.Call):
            for argument in node.exc.args:
                self.value_of(argument)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        """The names are looked up only in modules that are loaded, since others may be slow."""
        for alias in node.names:
            is_from = isinstance(node, ast.ImportFrom)
            module_name = getattr(node, "module", None) or alias.name
            name = alias.asname or top_package(alias.name)
            module = sys.modules.get(module_name if is_from or alias.asname else name)
            if module is None:
                self._report(node, advice.for_import(module_name))
                continue

            self._report(node, advice.INNER_IMPORT)
            imported = getattr(module, alias.name, None) if is_from else module
            self.variables[name] = self._outside_value(node, imported, name)

    def _with(self, node: ast.With) -> None:
        if any("objmode" in ast.unparse(item) for item in node.items):
            self.obstacles.pop()  # this one of numba's does compile, and its block runs as Python
            self._forget_assigned([node])
            return
        self._forget_assigned(node.items)
        self._block(node.body)

    # Statements with several paths

    def _if(self, node: ast.If) -> None:
        branches = self._reachable(node.test, node.body, node.orelse)
        if branches:
            self._paths(branches)
        else:
            self._forget_assigned([node])

    def _try(self, node: ast.Try) -> None:
        for handler in node.handlers:
            caught = quote(handler.type) if handler.type else "Exception"
            if caught != "Exception":
                is_division = caught == "ZeroDivisionError"
                words = advice.EXCEPT_DIVISION if is_division else advice.NARROW_EXCEPT
                self._report(handler, words, caught)
            elif handler.name is not None:
                self._report(handler, advice.EXCEPT_AS, handler.name)
        self._paths([node.body + node.orelse, *(handler.body for handler in node.handlers)])
        self._block(node.finalbody)

    def _paths(self, blocks: list[list[ast.stmt]]) -> None:
        """Go through blocks of which one runs, and unite the variables that they leave."""
        before = self.variables
        endings = []
        for block in blocks:
            self.variables = dict(before)
            self._block(block)
            if not block or not isinstance(block[-1], _EXITS):
                endings.append(self.variables)

        self.variables = endings[0] if endings else before
        for ending in endings[1:]:
            self._unite_variables(ending)

    def _loop(self, node: ast.For | ast.While) -> None:
        """The body is gone through twice. The first time only finds the variables' types."""
        item = self._item_of(node.iter) if isinstance(node, ast.For) else UNKNOWN
        found = len(self.obstacles)
        returned = self._returned
        for _ in range(2):
            del self.obstacles[found:]
            self._returned = returned
            before = dict(self.variables)
            if isinstance(node, ast.For):
                self._assign(node.target, item)
            else:
                self.value_of(node.test)
            self._block(node.body)
            self._unite_variables(before)
        self._block(node.orelse)

    def _unite_variables(self, others: Variables) -> None:
        for name, other in others.items():
            self.variables[name] = self._united(other, self.variables.get(name, other))

    def _forget_assigned(self, nodes: Iterable[ast.AST]) -> None:
        """Pass over code, after which nothing is known of the variables that it assigns."""
        for node in nodes:
            for part in ast.walk(node):
                if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                    self.variables[part.id] = UNKNOWN

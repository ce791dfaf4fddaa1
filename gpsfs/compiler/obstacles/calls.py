"""The walk through a call: of the program, of a user's function, or of a library's."""

import ast
import dataclasses
import inspect
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from numba import types

from gpsfs.compiler.obstacles import advice
from gpsfs.compiler.obstacles.expressions import ExpressionWalk, quote
from gpsfs.compiler.obstacles.outside_values import words_for_class, wrapped_function
from gpsfs.compiler.obstacles.repairs import find_repair, find_repair_by_guess
from gpsfs.compiler.obstacles.results import result_of_refused
from gpsfs.compiler.obstacles.sources import Definition, outer_names
from gpsfs.compiler.obstacles.trials import Verdict
from gpsfs.compiler.obstacles.values import (
    UNKNOWN,
    Value,
    instance_of,
    list_of,
    tuple_of,
    type_in_words,
)
from gpsfs.compiler.user_code.origin import is_users_class


class Arguments(NamedTuple):
    """The arguments of a call."""

    positional: list[Value]
    named: dict[str, Value]

    @property
    def values(self) -> list[Value]:
        """All of them."""
        return [*self.positional, *self.named.values()]

    def source(self) -> str:
        """Such as "(x1, axis=x2)" for a trial, in which x0 is what is called."""
        prefixes = [""] * len(self.positional) + [f"{name}=" for name in self.named]
        parts = [f"{prefix}x{number}" for number, prefix in enumerate(prefixes, start=1)]
        return f"({', '.join(parts)})"


class CallWalk(ExpressionWalk):
    """A walk that also goes through calls."""

    def _is_users_function(self, function: object) -> bool:
        raise NotImplementedError

    def _enter(self, function: FunctionType, arguments: Arguments | None) -> Value:
        raise NotImplementedError

    def _enter_inner(self, definition: Definition, arguments: Arguments | None) -> Value:
        raise NotImplementedError

    def _note_program_call(self, arguments: Arguments) -> None:
        raise NotImplementedError

    def _call(self, node: ast.Call) -> Value:
        if not isinstance(node.func, ast.Attribute):
            return self._call_function(node, self.value_of(node.func))
        owner = self.value_of(node.func.value)
        if isinstance(owner.constant, ModuleType):
            return self._call_function(node, self._attribute(node.func, owner))
        return self._call_method(node, node.func, owner)

    def _arguments(self, node: ast.Call, callee: Value) -> Arguments | None:
        """The arguments, or None if a `*` hides how many there are."""
        arguments = Arguments([], {})
        is_complete = True
        for argument in node.args:
            if not isinstance(argument, ast.Starred):
                arguments.positional.append(self.value_of(argument))
            elif (parts := self._spread(argument, callee)) is not None:
                arguments.positional.extend(parts)
            else:
                is_complete = False

        for keyword in node.keywords:
            value = self.value_of(keyword.value)
            if keyword.arg is None:
                self._report(keyword, advice.KEYWORD_DICT, quote(keyword.value))
                is_complete = False
            else:
                arguments.named[keyword.arg] = value

        for value in arguments.values:
            if value.definition is not None:
                self._pass_on(value.definition, callee)
        return arguments if is_complete else None

    def _pass_on(self, definition: Definition, callee: Value) -> None:
        """An inner function that is an argument, such as a `key`, can't use outer variables."""
        self._enter_inner(definition, None)
        is_reported = callee.refused is not None or callee.constant is min or callee.constant is max
        if is_reported or callee.definition is not None:  # numba copies an inner callee in
            return
        for name in outer_names(definition):
            if name in self.variables and not self.variables[name].is_constant:
                self._report(definition, advice.CAPTURE, name)
                return

    def _spread(self, node: ast.Starred, callee: Value) -> list[Value] | None:
        """The arguments that `*sequence` stands for, if they are known."""
        sequence = self.value_of(node.value)
        if isinstance(sequence.type, types.BaseTuple):
            return [Value(part) for part in sequence.type]
        if sequence.type is None and sequence.item is None:
            return None

        words = advice.STARRED_ARGUMENT
        if callee.is_program:
            words = advice.STARRED_INPUTS
        elif callee.constant is zip:
            words = advice.TRANSPOSING_ZIP
        kind = "a list" if sequence.type is None else type_in_words(sequence.type)
        self._report(node, words, quote(node.value), kind)
        return None

    def _call_function(self, node: ast.Call, callee: Value) -> Value:
        arguments = self._arguments(node, callee)
        function = callee.constant
        if callee.is_program and arguments is not None:
            self._note_program_call(arguments)
        if callee.returns is not None:
            return callee.returns
        if callee.definition is not None:
            return self._enter_inner(callee.definition, arguments)
        if self._is_users_function(function):
            return self._enter(function, arguments)
        if callee.refused is not None:
            return self._call_refused(callee.refused, arguments)
        if arguments is None:
            return UNKNOWN
        if isinstance(function, type) and dataclasses.is_dataclass(function):
            return self._construct(node, callee, arguments)

        if not callee.is_constant:
            return UNKNOWN
        result = self._call_built_in(node, function, arguments)
        if result is not None:
            return result
        return self._call_library(node, "x0", callee, arguments)

    def _call_refused(self, function: Any, arguments: Arguments | None) -> Value:
        """What a call that is an obstacle would give, so that those behind it are found too."""
        wrapped: Any = wrapped_function(function)
        if self._is_users_function(wrapped):
            return self._enter(wrapped, None)

        given = arguments or Arguments([], {})
        if isinstance(function, type) and is_users_class(function):
            instance = instance_of(function, None)
            initializer: Any = inspect.getattr_static(function, "__init__")
            if self._is_users_function(initializer):
                self._enter(initializer, Arguments([instance, *given.positional], given.named))
            return instance

        return result_of_refused(function, given.positional, self._items(given))

    def _call_built_in(self, node: ast.Call, function: object, given: Arguments) -> Value | None:
        """The result of a call that can be judged without its arguments' types, or else None."""
        first = given.positional[0] if given.positional else UNKNOWN
        if (function is str or function is repr) and first.is_program:
            self._report(node, advice.PROGRAM_AS_TEXT)
            return Value(types.unicode_type)
        if (function is min or function is max) and given.named:
            words = advice.EXTREME_BY_KEY if "key" in given.named else advice.EXTREME_WITH_DEFAULT
            self._report(node, words, "min" if function is min else "max")
            return self._loop_over(first).result if len(given.positional) == 1 else first
        if (function is round or function is sum or function is pow) and given.named:
            self._report(node, advice.NAMED_ARGUMENT, quote(node.func), next(iter(given.named)))
            return UNKNOWN
        if all(value.is_known for value in given.values):
            return None

        if function is len:
            return Value(types.int64)
        if function is float:
            return Value(types.float64)
        if function is sorted or function is list:
            return list_of(self._loop_over(first).result)
        if function is map:
            return self._mapped(given)
        if function is range:
            return Value(item=Value(types.int64))
        if function is zip and not given.named:
            return Value(item=tuple_of(self._items(given)))
        if function is enumerate:
            return Value(item=tuple_of([Value(types.int64), self._loop_over(first).result]))
        return None

    def _mapped(self, arguments: Arguments) -> Value:
        """What `map` gives for a function that numba can't be asked about, such as the program."""
        function = arguments.positional[0] if arguments.positional else UNKNOWN
        item = function.returns or UNKNOWN
        if function.definition is not None:
            items = self._items(arguments)[1:]
            item = self._enter_inner(function.definition, Arguments(items, {}))
        return (
            Value(item=item) if item.type is None else Value(types.ListIter(types.List(item.type)))
        )

    def _construct(self, node: ast.Call, callee: Value, arguments: Arguments) -> Value:
        """An instance of a user's dataclass."""
        verdict = self._try_call("x0", callee, arguments)
        if verdict.error is not None:
            self._report(node, words_for_class(callee.constant))
        return instance_of(callee.constant, verdict.result.type)

    def _call_method(self, node: ast.Call, method: ast.Attribute, owner: Value) -> Value:
        arguments = self._arguments(node, UNKNOWN)
        if self._is_users_method(owner, method.attr):
            return self._method(method, owner, arguments.positional if arguments else [])
        if method.attr in owner.fields:
            return owner.fields[method.attr].returns or UNKNOWN
        if arguments is None:
            return UNKNOWN

        is_append = method.attr == "append" and len(arguments.positional) == 1
        if is_append and isinstance(method.value, ast.Name):
            self._append(node, method.value.id, owner, arguments.positional[0])
            return UNKNOWN
        if owner.is_known and self._attribute(method, owner) is UNKNOWN:
            return UNKNOWN
        return self._call_library(node, f"x0.{method.attr}", owner, arguments)

    def _append(self, node: ast.Call, name: str, items: Value, item: Value) -> None:
        """A list's type comes from all that is appended to it."""
        if items.is_empty_list:
            self.variables[name] = list_of(item)
        elif isinstance(items.type, types.List):
            united = self._united(Value(items.type.dtype), item)
            if united.clash is not None:
                self._report(node, advice.MIXED_LIST, *map(type_in_words, united.clash))
            self.variables[name] = list_of(UNKNOWN if united.clash else united)

    def _method(self, node: ast.Attribute, owner: Value, arguments: list[Value]) -> Value:
        """Report a method of a user's class, and look into it, as it is to become a function."""
        self._report(node, advice.METHOD, f"{owner.users_class.__name__}.{node.attr}")
        member = inspect.getattr_static(owner.users_class, node.attr)
        function: Any = member.fget if isinstance(member, property) else member
        if not self._is_users_function(function):
            return UNKNOWN
        return self._enter(function, Arguments([owner, *arguments], {}))

    # Functions and methods of Python and NumPy

    def _try_call(self, called: str, callee: Value, arguments: Arguments) -> Verdict:
        operands = [callee, *arguments.values]
        return self._trials.of_expression(called + arguments.source(), operands)

    def _call_library(
        self, node: ast.Call, called: str, callee: Value, arguments: Arguments
    ) -> Value:
        """`called` is the source of what is called, in which x0 is the `callee`."""

        def attempt(operands: list[Value], dropped: tuple[str, ...]) -> Verdict:
            named = {key: value for key, value in arguments.named.items() if key not in dropped}
            return self._try_call(called, operands[0], Arguments(operands[1:], named))

        operands = [callee, *arguments.positional]
        verdict = attempt(operands, ())
        if verdict.compiles:
            return verdict.result

        find = find_repair_by_guess if verdict.error is None else find_repair
        repair = find(quote(node.func), operands, list(arguments.named), attempt)
        if repair is not None:
            for words in repair.changes:
                self._report(node, words)
            return repair.result
        if verdict.error is None:
            return UNKNOWN

        if called != "x0":  # a method
            return self._result(node, verdict, [callee, *arguments.values])
        self._refuse(node, verdict, arguments.values, advice.instead_of(callee.constant))
        return result_of_refused(callee.constant, arguments.positional, self._items(arguments))

    def _items(self, arguments: Arguments) -> list[Value]:
        """What a loop over each argument would give."""
        return [self._loop_over(value).result for value in arguments.positional]

"""One tree as the statements of a Python function.

A tree is one nested call, unless that gets long: Python's parser takes little nesting, and so do
people. Then parts of it are assigned to variables first, in the order in which they run:

    value = _add(_multiply(x, 0.5), _multiply(x, x))
    value_2 = _add(_multiply(x, 1.5), _multiply(x, 2.5))
    return _add(value, value_2)

A lazy argument is a `lambda`, or a small function if it needs statements. Such functions use only
the tree's own arguments, so they all stand side by side at the start, however they nest.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gpsfs.compiler.export.record import RecordedPrimitive
from gpsfs.compiler.interpreter.slots import indented
from gpsfs.compiler.interpreter.value_types import ValueType

_LONGEST_CALL = 76  # characters
_LONGEST_LAMBDA = 32


class Node(NamedTuple):
    """A node of a tree, with the code that stands for it."""

    primitive: RecordedPrimitive
    code: str  # a value, or else the name that is called
    is_call: bool
    first_arguments: tuple[str, ...] = ()  # of a call, before those that are its children


class _Expression(NamedTuple):
    code: str
    is_call: bool  # so it may have an effect, and has to keep its turn


@dataclass
class _Body:
    """The tree itself, or one lazy argument."""

    statements: list[str] = field(default_factory=list)
    waiting: list[_Expression] = field(default_factory=list)  # arguments of calls still to come
    settled: int = 0  # so many of the first of those are known to be no calls


@dataclass
class _OpenCall:
    node: Node
    finished_arguments: int = 0

    def is_in_lazy_argument(self) -> bool:
        return self.node.primitive.arguments[self.finished_arguments].is_lazy


class TreeWriter:
    """Writes one tree. `halted` is the condition that the program has ended, if it can have."""

    def __init__(self, new_name: Callable[[str], str], halted: str | None) -> None:
        self._new_name = new_name
        self._halted = halted
        self._functions: list[str] = []  # the lines that define lazy arguments
        self._bodies = [_Body()]  # the innermost last
        self._open_calls: list[_OpenCall] = []

    def statements(self, nodes: Iterable[Node], returns: ValueType) -> list[str]:
        """The lines for nodes in prefix order. There is no recursion, since trees may be deep."""
        for node in nodes:
            if self._open_calls and self._open_calls[-1].is_in_lazy_argument():
                self._bodies.append(_Body())
            if node.primitive.arguments:
                self._open_calls.append(_OpenCall(node))
            else:
                self._write(node)
                self._finish_arguments()

        (body,) = self._bodies
        return [*self._functions, *body.statements, f"return {self._result(body, returns)}"]

    def _finish_arguments(self) -> None:
        """An argument has ended. If it was a call's last, that call ends an argument in turn."""
        while self._open_calls:
            call = self._open_calls[-1]
            arguments = call.node.primitive.arguments
            if call.is_in_lazy_argument():
                self._finish_lazy_argument(arguments[call.finished_arguments].type)
            call.finished_arguments += 1
            if call.finished_arguments < len(arguments):
                return
            self._open_calls.pop()
            self._write(call.node)

    def _write(self, node: Node) -> None:
        """Replace a node's arguments, which are the last that wait, by the node."""
        body = self._bodies[-1]
        if not node.is_call:
            body.waiting.append(_Expression(node.code, is_call=False))
            return

        start = len(body.waiting) - len(node.primitive.arguments)
        if len(_call(node, body.waiting[start:])) > _LONGEST_CALL:
            self._assign_waiting_calls(body)
        body.waiting[start:] = [_Expression(_call(node, body.waiting[start:]), is_call=True)]
        body.settled = min(body.settled, start)

    def _assign_waiting_calls(self, body: _Body) -> None:
        """Not only one node's arguments, since those that wait longer have to run first."""
        for index in range(body.settled, len(body.waiting)):
            if body.waiting[index].is_call:
                variable = self._new_name("value")
                body.statements.append(f"{variable} = {body.waiting[index].code}")
                body.waiting[index] = _Expression(variable, is_call=False)
        body.settled = len(body.waiting)

    def _finish_lazy_argument(self, returns: ValueType) -> None:
        body = self._bodies.pop()
        result = self._result(body, returns)
        code = f"lambda: {result}"
        if body.statements or len(result) > _LONGEST_LAMBDA:
            code = self._new_name("branch")
            lines = [*body.statements, f"return {result}"]
            self._functions += [f"def {code}():", *indented(lines), ""]
        self._bodies[-1].waiting.append(_Expression(code, is_call=False))

    def _result(self, body: _Body, returns: ValueType) -> str:
        """Once the program has halted, every result is 0. A call sees to that itself."""
        (result,) = body.waiting
        if self._halted is None or result.is_call:
            return result.code
        return f"{zero_of(returns)} if {self._halted} else {result.code}"


def _call(node: Node, children: list[_Expression]) -> str:
    arguments = [*node.first_arguments, *(child.code for child in children)]
    return f"{node.code}({', '.join(arguments)})"


def zero_of(value_type: ValueType) -> str:
    """An expression for the result of this type that a halted program gives."""
    if not value_type.parts:
        return "None"
    zeros = tuple(np.zeros(1, dtype).item() for dtype in value_type.parts)
    return repr(zeros if value_type.is_tuple else zeros[0])

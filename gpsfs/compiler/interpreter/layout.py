"""A task as a language, with what each opcode does and how each type is stored."""

import collections.abc
import inspect
import math
import numbers
import typing
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np

from gpsfs.compiler.diagnosis import place_of
from gpsfs.compiler.task import Adf, Choice, Member, Task, Uniform
from gpsfs.config.errors import InputError
from gpsfs.gp.language import Constant, Language, Primitive, Tree

MAX_CHOICES = 4_000_000
_SCALARS = {bool: "?", int: "i8", float: "f8", np.bool_: "?", np.int64: "i8", np.float64: "f8"}


class ValueType(NamedTuple):
    name: str
    parts: tuple[str, ...]  # NumPy's code for each; none for an action, and "O" for an object
    is_tuple: bool = False


def value_type(annotation: Any) -> ValueType:
    if annotation in (None, type(None)):
        return ValueType("None", ())
    if isinstance(annotation, typing.NewType):
        return value_type(annotation.__supertype__)._replace(name=annotation.__name__)
    if annotation in _SCALARS:
        return ValueType(
            type(np.zeros(1, _SCALARS[annotation]).item()).__name__, (_SCALARS[annotation],)
        )
    parts = typing.get_args(annotation)
    if typing.get_origin(annotation) is tuple and all(part in _SCALARS for part in parts):
        name = f"tuple[{','.join(value_type(part).name for part in parts)}]"
        return ValueType(name, tuple(_SCALARS[part] for part in parts), is_tuple=True)
    return ValueType(
        annotation.__name__ if isinstance(annotation, type) else str(annotation), ("O",)
    )


class Argument(NamedTuple):
    type: ValueType
    is_lazy: bool

    @classmethod
    def of(cls, annotation: Any) -> "Argument":
        parts = typing.get_args(annotation)
        is_lazy = typing.get_origin(annotation) is collections.abc.Callable and parts[:1] == ([],)
        return cls(value_type(parts[1] if is_lazy else annotation), is_lazy)


class Action(Enum):
    CALL = auto()
    ADF = auto()
    ARGUMENT = auto()
    LAZY_ARGUMENT = auto()
    UNIFORM = auto()
    CHOICE = auto()


class Meaning(NamedTuple):
    action: Action
    returns: ValueType
    arguments: tuple[Argument, ...] = ()
    target: Any = None  # the function, the ADF's tree, the argument's number, or the values
    state_position: int | None = None


class Layout:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.inputs = tuple(map(value_type, task.inputs.values()))
        self.returns = value_type(task.returns)
        self.meanings: list[Meaning] = []
        self._primitives: list[Primitive] = []
        self._names: dict[object, str] = {}
        self._trees: list[Tree] = []
        arguments = {
            name: Argument(kind, False) for name, kind in zip(task.inputs, self.inputs, strict=True)
        }
        # lil-gp's labels: beside ADFs, the main tree is the result-producing branch.
        has_adfs = any(isinstance(member, Adf) for member in task.primitives)
        self._main_name = "RPB" if has_adfs else "TREE"
        main = self._tree(self._main_name, task.primitives, self.returns, arguments)
        self.language = Language(self._primitives, [main, *self._trees])

    @cached_property
    def types(self) -> list[ValueType]:
        used = [self.returns, *(each.returns for each in self.meanings)]
        used += (argument.type for each in self.meanings for argument in each.arguments)
        return list(dict.fromkeys(used))

    @cached_property
    def is_lazy(self) -> bool:
        return any(argument.is_lazy for each in self.meanings for argument in each.arguments)

    @cached_property
    def can_halt(self) -> bool:
        return "halted" in getattr(self.task.state, "__dataclass_fields__", ())

    def _tree(
        self,
        name: str,
        members: typing.Sequence[Member],
        returns: ValueType,
        arguments: dict[str, Argument],
    ) -> Tree:
        names = [self._names.get(id(member)) or self._declare(member) for member in members]
        for number, (label, argument) in enumerate(arguments.items()):
            identity = (label, number, argument)
            if identity not in self._names:
                action = Action.LAZY_ARGUMENT if argument.is_lazy else Action.ARGUMENT
                is_taken = name != self._main_name and label in self._names.values()
                meaning = Meaning(action, argument.type, target=number)
                self._add(identity, f"{name}.{label}" if is_taken else label, meaning)
            names.append(self._names[identity])
        return Tree(name, returns.name, tuple(dict.fromkeys(names)))

    def _declare(self, member: Member) -> str:
        if isinstance(member, Adf):
            arguments, returns = (
                tuple(map(Argument.of, member.arguments)),
                value_type(member.returns),
            )
            labelled = {f"ARG{number}": argument for number, argument in enumerate(arguments)}
            self._trees.append(self._tree(member.name, member.primitives, returns, labelled))
            return self._add(
                id(member), member.name, Meaning(Action.ADF, returns, arguments, len(self._trees))
            )
        if isinstance(member, Uniform | Choice):
            meaning, constant = (
                _uniform(member)
                if isinstance(member, Uniform)
                else _choice(member, len(self.meanings))
            )
            return self._add(
                id(member), f"constant{len(self.meanings)}", meaning, member.parameter, constant
            )
        if not callable(member):
            raise InputError(f"{member!r} is no function, Uniform, Choice or Adf")
        name = getattr(member, "gpsfs_name", None) or getattr(member, "__name__", "").removesuffix(
            "_"
        )
        meaning = _call(member, name, self.task.state)
        return self._add(id(member), name, meaning, getattr(member, "gpsfs_parameter", False))

    def _add(
        self,
        identity: object,
        name: str,
        meaning: Meaning,
        parameter: bool = False,
        constant: Constant | None = None,
    ) -> str:
        arguments = tuple(argument.type.name for argument in meaning.arguments)
        self._primitives.append(
            Primitive(name, meaning.returns.name, arguments, parameter, constant)
        )
        self.meanings.append(meaning)
        self._names[identity] = name
        return name


def _call(function: Any, name: str, state: type | None) -> Meaning:
    code = getattr(function, "__code__", None)
    hints = typing.get_type_hints(function) if code else {}
    names = list(inspect.signature(function).parameters) if code else []
    if missing := [each for each in (*names, "return") if each not in hints]:
        raise InputError(
            f"{place_of(function)}the primitive {name} needs a type for {' and '.join(missing)}, "
            "as in def add(a: float, b: float) -> float"
        )
    is_state = [state is not None and hints[each] is state for each in names]
    arguments = tuple(
        Argument.of(hints[each]) for each, skip in zip(names, is_state, strict=True) if not skip
    )
    position = is_state.index(True) if any(is_state) else None
    return Meaning(Action.CALL, value_type(hints["return"]), arguments, function, position)


def _uniform(uniform: Uniform) -> tuple[Meaning, Constant]:
    kind = value_type(uniform.type)
    if kind.parts != ("f8",) or not 0 < uniform.high - uniform.low < math.inf:
        raise InputError("Uniform needs low < high and a type of float; use Choice for others")
    return Meaning(Action.UNIFORM, kind), Constant(uniform.low, uniform.high)


def _choice(choice: Choice, opcode: int) -> tuple[Meaning, Constant]:
    if not 0 < len(choice.values) <= MAX_CHOICES:
        raise InputError(f"Choice needs from 1 to {MAX_CHOICES:,} values")
    values, first = choice.values, choice.values[0]
    implied = tuple[*map(type, first)] if type(first) is tuple else type(first)  # type: ignore[misc]
    indices: dict[str, int] = {}

    def show(index: float) -> str:
        return _word(values[int(index)]) or f"#{opcode}.{int(index)}"

    def read(text: str) -> float:
        if not indices:
            indices.update((show(index), index) for index in range(len(values)))
        if (index := indices.get("".join(text.split()))) is None:
            raise ValueError(text)
        return index

    meaning = Meaning(Action.CHOICE, value_type(choice.type or implied), target=values)
    return meaning, Constant(0, len(values), True, show, read)


def _word(value: Any) -> str | None:
    """A value as one word that is the same in every process, if it has one."""
    if isinstance(value, Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, str):
        return f"'{quote(value, safe='')}'"
    if isinstance(value, numbers.Real | np.bool_):
        return str(value)
    if (
        type(value) is tuple
        and 1 < len(value) < 9
        and all(isinstance(each, numbers.Real) for each in value)
    ):
        return f"({','.join(map(str, value))})"
    return None

"""The types that a task's annotations name, and how a value of each is stored."""

import collections.abc
import typing
from typing import Any, NamedTuple

import numpy as np

# NumPy's code for each type of number that can be compiled, and the name of each in trees.
_NUMBER_CODES = {
    bool: "?",
    int: "i8",
    float: "f8",
    np.bool_: "?",
    np.int64: "i8",
    np.float64: "f8",
}
_NUMBER_NAMES = {"?": "bool", "i8": "int", "f8": "float"}


class ValueType(NamedTuple):
    """A type of the language. A value of it is stored in parts, each on a stack of its own.

    | annotation         | parts       |
    | ------------------ | ----------- |
    | `float`            | ("f8",)     |
    | `tuple[int, bool]` | ("i8", "?") |
    | `None`             | ()          |
    | anything else      | ("O",)      |

    "O" is NumPy's code for a Python object. A task that has such a type can't be compiled.
    """

    name: str
    parts: tuple[str, ...]  # NumPy's code for each
    is_tuple: bool = False


def value_type(annotation: Any) -> ValueType:
    """The type that an annotation names. A `NewType` is stored as its base, under its own name."""
    if annotation in (None, type(None)):
        return ValueType("None", ())
    if isinstance(annotation, typing.NewType):
        return value_type(annotation.__supertype__)._replace(name=annotation.__name__)
    if annotation in _NUMBER_CODES:
        code = _NUMBER_CODES[annotation]
        return ValueType(_NUMBER_NAMES[code], (code,))

    items = typing.get_args(annotation)
    if typing.get_origin(annotation) is tuple and all(item in _NUMBER_CODES for item in items):
        codes = tuple(_NUMBER_CODES[item] for item in items)
        names = ",".join(_NUMBER_NAMES[code] for code in codes)
        return ValueType(f"tuple[{names}]", codes, is_tuple=True)

    name = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    return ValueType(name, ("O",))


class Argument(NamedTuple):
    """An argument of a primitive or an ADF. A lazy one is evaluated each time that it is used."""

    type: ValueType
    is_lazy: bool

    @classmethod
    def of(cls, annotation: Any) -> "Argument":
        """From an annotation. `Callable[[], T]` declares a lazy argument of the type T."""
        match typing.get_origin(annotation), typing.get_args(annotation):
            case collections.abc.Callable, ([], result):
                return cls(value_type(result), is_lazy=True)
            case _:
                return cls(value_type(annotation), is_lazy=False)

"""What the walk through a function knows of a value, without running any of the user's code."""

import inspect
from dataclasses import dataclass, field
from typing import Any

import numba
from numba import types

from gpsfs.compiler.obstacles.sources import Definition

_NOT_CONSTANT = object()


@dataclass(frozen=True, eq=False)
class Value:
    """Any of the fields may be unknown, and is then left at its default."""

    type: Any = None  # numba's
    constant: Any = field(default=_NOT_CONSTANT, repr=False)  # a literal, a global or the like
    users_class: Any = None  # of which it is an instance
    item: "Value | None" = None  # what a loop over it gives, where its type does not tell
    entry: "Value | None" = None  # what a dict gives for any key
    selection: "Value | None" = None  # what a frame gives for a list of its columns
    parts: "tuple[Value, ...] | None" = None  # of a tuple
    fields: "dict[str, Value]" = field(default_factory=dict)  # attributes, or a dict's entries
    returns: "Value | None" = None  # of the program, or of an argument on demand
    refused: Any = None  # a function or a class that is an obstacle, and has been reported
    is_program: bool = False
    is_empty_list: bool = False  # it gets its type from what is appended to it
    is_untyped_list: bool = False  # a list of which numba's type is not known
    definition: Definition | None = None  # of an inner function
    clash: tuple[Any, Any] | None = None  # its types on two paths, if numba can't unite them

    @property
    def is_constant(self) -> bool:
        """Whether the object itself is known."""
        return self.constant is not _NOT_CONSTANT

    @property
    def is_known(self) -> bool:
        """Whether numba can be asked about an operation on it."""
        return self.is_constant or self.type is not None

    @property
    def key(self) -> tuple[Any, ...]:
        """Equal for two values that an operation can't tell apart."""
        if self.is_constant:
            is_literal = type(self.constant) in (bool, int, float, str)
            return (self.type, repr(self.constant) if is_literal else id(self.constant))
        if self.is_known or self is UNKNOWN:
            return (self.type,)
        return (self,)


UNKNOWN = Value()


def constant(python_object: Any) -> Value:
    """The value of a literal or a global that compiled code can use."""
    return Value(numba_type(python_object), constant=python_object)


def tuple_of(parts: list[Value]) -> Value:
    """A tuple. It has a type only if all its parts have."""
    part_types = [part.type for part in parts]
    tuple_type = None if None in part_types else types.Tuple(part_types)
    return Value(tuple_type, parts=tuple(parts))


def list_of(item: Value) -> Value:
    """A list of such items."""
    # A list of lists compiles in some places only, as inside `np.array`, so it is not judged.
    if item.type is None or isinstance(item.type, types.List):
        return Value(item=item, is_untyped_list=True)
    return Value(types.List(item.type))


def instance_of(cls: Any, instance_type: Any) -> Value:
    """An instance of a user's class. Without numba's type, the class tells of its numbers."""
    fields = {}
    if instance_type is None and isinstance(cls, type):
        for name, default in vars(cls).items():
            if type(default) in (bool, int, float):
                fields[name] = Value(numba.typeof(default))
        for name, annotation in inspect.get_annotations(cls).items():
            if annotation in (bool, int, float):
                fields[name] = Value(numba.typeof(annotation()))
    return Value(instance_type, users_class=cls, fields=fields)


def as_array(value: Value) -> Value:
    """An array in the place of a list or a tuple of numbers. Any other value stays."""
    is_sequence = isinstance(value.type, types.List | types.UniTuple)
    if is_sequence and isinstance(value.type.dtype, types.Number | types.Boolean):
        return Value(types.Array(value.type.dtype, 1, "C"))
    return value


def numba_type(python_object: Any) -> Any:
    """numba's type for an object, or None if it has none."""
    try:
        return numba.typeof(python_object)
    except Exception:  # numba's own errors, and whatever an object raises as it is looked at
        return None


def type_in_words(value_type: Any) -> str:
    """Such as "a float" or "an array"."""
    for kind, words in _TYPE_WORDS:
        if isinstance(value_type, kind):
            return words
    if isinstance(value_type, types.Array):
        return "an array" if value_type.ndim == 1 else f"a {value_type.ndim}-D array"
    return "an object"


_TYPE_WORDS = [
    (types.Boolean, "a bool"),
    (types.Integer, "an int"),
    (types.Float, "a float"),
    (types.Complex, "a complex number"),
    (types.UnicodeType, "a string"),
    (types.NoneType, "None"),
    (types.Optional, "a value that may be None"),
    (types.List, "a list"),
    (types.Set, "a set"),
    (types.DictType, "a dict"),
    (types.UniTuple, "a tuple"),
    (types.BaseTuple, "a tuple of mixed types"),
    (types.RangeType, "a range"),
    (types.IteratorType, "an iterator"),
    (types.Callable, "a function"),
]

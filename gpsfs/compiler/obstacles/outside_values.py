"""The values that come from outside a function: globals, the task's data and default arguments.

One that can't be compiled gets its words here. The walk then goes on as if the advice had been
followed, with an array in the place of a list, so that it finds the obstacles behind this one too.
"""

import dataclasses
import functools
import inspect
import itertools
from typing import Any, NamedTuple

import numpy as np
from numba import types

from gpsfs.compiler.obstacles import advice
from gpsfs.compiler.obstacles.obstacle import Words
from gpsfs.compiler.obstacles.values import UNKNOWN, Value, constant, numba_type, tuple_of
from gpsfs.compiler.user_code.origin import is_users_class, package_of

_ARRAYS_FOR_OBJECTS = "keep its numbers in arrays, one for each attribute, or in one 2-D array"
_PADDED = "pad the rows to one length in a 2-D array, and keep their lengths in another"
_MOST_PARTS = 100  # a longer tuple is judged as a whole


class Judgement(NamedTuple):
    """The value to go on with, and the words for each part that can't be compiled."""

    value: Value
    faults: list[Words]


def judge_data(data: Any, name: str = "data") -> Judgement:
    """Judge the task's data. Unlike a global, it may hold a list of numbers or of tuples."""
    data_type = numba_type(data)
    if is_plain(data_type):
        return Judgement(Value(data_type), [])
    if not isinstance(data, tuple) or len(data) > _MOST_PARTS:
        return judge_refused(data, name)

    field_names = getattr(data, "_fields", ())
    parts = []
    faults = []
    for index, item in enumerate(data):
        part_name = f"{name}.{field_names[index]}" if field_names else f"{name}[{index}]"
        judgement = judge_data(item, part_name)
        parts.append(judgement.value)
        faults += judgement.faults
    fields = dict(zip(field_names, parts, strict=False))
    return Judgement(Value(parts=tuple(parts), fields=fields), faults)


def is_plain(value_type: Any) -> bool:
    """Whether compiled code can be given a value of this type. None stands for no type."""
    if isinstance(value_type, types.BaseTuple):
        return all(is_plain(part) for part in value_type)
    if isinstance(value_type, types.List | types.Set):
        is_nested = isinstance(value_type.dtype, types.List | types.Set)
        return not is_nested and is_plain(value_type.dtype)
    if isinstance(value_type, types.Array):
        return is_plain(value_type.dtype)
    return value_type not in (None, types.pyobject)


def judge_refused(value: Any, name: str) -> Judgement:
    """Find the words for a value that is known not to compile."""
    if isinstance(value, list | tuple | range | np.ndarray):
        return _judge_sequence(value, name)
    if is_users_class(type(value)):
        what = f"`{name}` is an object of your class `{type(value).__name__}`"
        instead = "use a named tuple, or if it changes, a dataclass as the task's `state`"
        return _fault(_record(value), what, instead)
    if isinstance(value, dict):
        instead = "use a named tuple for fixed names, or an array that is indexed by number"
        return _fault(_record(value), f"`{name}` is a dict", instead)
    if package_of(type(value)) == "pandas" and hasattr(value, "to_numpy"):
        what = f"`{name}` is a pandas {type(value).__name__}"
        instead = "take its numbers out with `.to_numpy()` where the task is set up"
        return _fault(_columns(value), what, instead)
    return Judgement(UNKNOWN, [_words_for(value, name)])


def _record(value: Any) -> Value:
    """A dict or a user's object, with those of its entries that are numbers or make arrays."""
    is_dict = isinstance(value, dict)
    entries = value if is_dict else getattr(value, "__dict__", {})
    fields = {}
    for key, entry in itertools.islice(entries.items(), _MOST_PARTS):
        if isinstance(key, str) and isinstance(entry, int | float | list | np.ndarray):
            numbers = _as_numbers(entry) if isinstance(entry, list) else entry
            fields[key] = UNKNOWN if numbers is None else Value(numba_type(numbers))
    if is_dict and entries and not fields:  # it is to become an array, of entries like this one
        entry = _as_numbers(next(iter(entries.values())))
        return UNKNOWN if entry is None else Value(entry=Value(numba_type(entry[()])))
    return Value(users_class=None if is_dict else type(value), fields=fields)


def _columns(table: Any) -> Value:
    """A pandas series as an array, or a frame as a 2-D array and an array for each column."""
    if getattr(table, "ndim", 1) == 1:
        numbers = _as_numbers(table)
        if numbers is None:
            return UNKNOWN
        array = Value(numba_type(numbers))
        return Value(array.type, fields=_as_array_fields(array))

    names = [name for name in table.columns[:_MOST_PARTS] if table[name].ndim == 1]
    columns = {name: _columns(table[name]) for name in names}
    whole = _as_array_fields(Value(types.float64[:, ::1]))
    return Value(fields=columns | whole, selection=Value(fields=whole))


def _as_array_fields(array: Value) -> dict[str, Value]:
    return {"values": array, "to_numpy": Value(returns=array)}


def _words_for(value: Any, name: str) -> Words:
    if isinstance(value, set | frozenset):
        return Words(f"`{name}` is a set", "make it a tuple, or an array of bools")
    if isinstance(value, functools.partial):
        return Words(f"`{name}` is a `functools.partial`", "write a function that makes the call")
    if isinstance(value, type) and is_users_class(value):
        return words_for_class(value)
    if inspect.ismethod(value) and is_users_class(type(value.__self__)):
        return advice.worded(advice.METHOD, name)
    if package_of(type(value)) == "functools":
        return Words(f"`{name}` has a decorator from `functools`", "take the decorator off")
    return advice.for_function(value, name)


def wrapped_function(wrapper: Any) -> Any:
    """The function inside a `functools.partial`, a bound method or a decorator, or else None."""
    if isinstance(wrapper, functools.partial):
        return wrapper.func
    if inspect.ismethod(wrapper):
        return wrapper.__func__
    return getattr(wrapper, "__wrapped__", None)


def words_for_class(cls: type) -> Words:
    """Why compiled code can't create an instance of a user's class."""
    if dataclasses.is_dataclass(cls):
        if hasattr(cls, "__post_init__"):
            return advice.worded(advice.POST_INIT, cls.__name__)
        for field in dataclasses.fields(cls):
            factory = field.default_factory
            if isinstance(factory, type):
                return advice.worded(
                    advice.FIELD_FACTORY, cls.__name__, field.name, factory.__name__
                )
    return advice.worded(advice.USERS_CLASS, cls.__name__)


def _judge_sequence(sequence: Any, name: str) -> Judgement:
    is_array = isinstance(sequence, np.ndarray)
    kind = "an array" if is_array else f"a {type(sequence).__name__}"
    items = sequence.ravel() if is_array else sequence
    if len(items) == 0:
        instead = "make it a local variable, or an array in the task's state"
        return _fault(UNKNOWN, f"`{name}` is {kind} that starts empty", instead)

    first = items[0]
    if isinstance(first, dict):
        instead = "keep its numbers in arrays, one for each key, or in one 2-D array"
        return _fault(Value(item=_record(first)), f"`{name}` is {kind} of dicts", instead)
    if callable(first):
        functions = Value(item=constant(first))
        return _fault(functions, f"`{name}` is {kind} of functions", "choose among them with `if`")
    if is_users_class(type(first)) and not isinstance(first, tuple):
        objects = Value(item=_record(first))
        return _fault(objects, f"`{name}` is {kind} of objects", _ARRAYS_FOR_OBJECTS)
    if isinstance(first, str):
        instead = "number the strings, and keep the numbers in an array"
        return _fault(UNKNOWN, f"`{name}` is {kind} of strings", instead)

    array = _as_numbers(sequence.tolist() if is_array else sequence)
    if array is not None and is_array:
        what = f"`{name}` is an array of the type `{sequence.dtype}`"
        return _fault(Value(numba_type(array)), what, "convert it with `np.array(..., float)`")
    if array is not None:
        kind += " of lists" if isinstance(first, list) else ""
        instead = "make it an array with `np.array(...)`, where it is created"
        return _fault(Value(numba_type(array)), f"`{name}` is {kind}", instead)
    return _judge_uneven(sequence, f"`{name}` is {kind}")


def _judge_uneven(sequence: Any, start: str) -> Judgement:
    """Judge a sequence that makes no array of numbers."""
    first = sequence[0]
    if isinstance(first, tuple):  # such as pairs of inputs and a target
        record = tuple_of([judge_data(part).value for part in first])
        instead = "make a separate array of each part of the tuples"
        return _fault(Value(item=record), f"{start} of tuples with unlike parts", instead)
    if isinstance(first, list | np.ndarray) and _as_numbers(first) is not None:
        rows = Value(item=judge_data(first).value)
        return _fault(rows, f"{start} of rows that differ in length or type", _PADDED)
    return _fault(UNKNOWN, f"{start} with items that are no numbers", "keep numbers in arrays")


def _as_numbers(sequence: Any) -> Any:
    """The sequence as an array of numbers, or None if it makes none."""
    try:
        array = np.array(sequence)
    except (ValueError, TypeError):
        return None
    return array if array.dtype.kind in "biufc" else None


def _fault(value: Value, what: str, instead: str) -> Judgement:
    return Judgement(value, [Words(what, instead)])

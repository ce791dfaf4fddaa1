"""A walk over some values and all that they hold, which makes a digest of what it meets.

The walk goes breadth first, in two kinds of step:

- To *visit* a value is to add it to the digest. A number, a string or a tuple goes in at once. Any
  other object goes in as its serial number, and is queued if it is new. So cycles end, and linked
  objects may go deeper than Python recurses.
- To *open* a queued object is to visit what it holds.

The digest is the same in every process: it holds no address, and sets are sorted before they go in.
Run folders keep such digests, so what is noted here, and in which order, must not change.

This file opens data. `code_walk.py` adds functions, classes and modules.
"""

import functools
import hashlib
import inspect
import re
import typing
from collections import deque
from collections.abc import Iterable
from pathlib import PurePath
from types import MappingProxyType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from gpsfs.compiler.user_code.origin import package_of
from gpsfs.compiler.user_code.recorded_names import recorded_attributes

_SCALAR_TYPES = frozenset({type(None), bool, float, complex, str, bytes, range, type(...)})
_BULK_TYPES = frozenset({float, str, bool})  # a long list of these alone is noted in one step
_PICKLE_PROTOCOL = 4


class Binding(NamedTuple):
    """A place that holds a value, such as a global variable, an attribute or a dict's item."""

    owner_id: int  # the `id` of the dict, object, class or closure cell
    key: object


class Reached(NamedTuple):
    """An object that the walk has come to, and how it came there."""

    value: Any
    # The names in the function that led here. If this is a module, only these are looked up in it.
    names: tuple[str, ...]
    # Whether code names it, with no list, dict, instance or class on the way. Compiled code can use
    # only what is reached so.
    is_direct: bool


class _PickleRecipe(NamedTuple):
    """What `__reduce_ex__` returns, with defaults for the parts that it may leave out."""

    constructor: Any
    arguments: Any
    state: Any = None
    list_items: Any = None
    dict_items: Any = None


class ValueWalk:
    """Walks from some roots as it is made. `digest()` and the attributes then hold the results."""

    def __init__(self, roots: Iterable[Any]) -> None:
        # By serial number. Holding the objects also keeps their ids from being used again.
        self.reached: list[Reached] = []
        self.bindings: set[Binding] = set()  # all that the walk has read
        self.has_arrays = False  # NumPy's scalars count too

        self._hash = hashlib.sha256()
        self._serial_numbers: dict[object, int] = {}
        self._queue: deque[Reached] = deque()
        # The next object to be queued gets these two; see `Reached`.
        self._names: tuple[str, ...] = ()
        self._is_direct = True

        for root in roots:
            self._visit(root)
        while self._queue:
            reached = self._queue.popleft()
            self._names = reached.names
            self._is_direct = reached.is_direct
            self._open(reached.value)

    @property
    def objects(self) -> list[Any]:
        """Every object that was reached, but for numbers, strings and tuples. Some may repeat."""
        return [reached.value for reached in self.reached]

    def digest(self) -> str:
        """The SHA-256 of all that was reached, in hexadecimal."""
        return self._hash.hexdigest()

    def _note(self, *facts: object) -> None:
        """Add facts to the digest, by their text."""
        self._hash.update(ascii(facts).encode())

    # Visiting

    def _visit(self, value: Any) -> None:
        if type(value) is int:
            self._note(hex(value))  # `repr` refuses very long ones
        elif type(value) in _SCALAR_TYPES:
            self._note(value)
        elif type(value) is tuple:
            self._visit(None)  # where a named tuple has its class, a plain one has None
            self._visit_all(value)
        elif isinstance(value, tuple) and hasattr(value, "_fields"):
            self._visit(type(value))
            self._visit_all(value)
        elif type(value) is frozenset:
            self._visit_set(value)
        elif isinstance(value, np.dtype | PurePath):
            self._note(str(value))
        elif isinstance(value, np.generic):
            self._visit_array(np.asarray(value))
        elif typing.get_origin(value):  # an annotation such as `list[int]`
            self._visit((typing.get_origin(value), typing.get_args(value)))
        else:
            self._visit_object(value)

    def _visit_object(self, value: Any) -> None:
        """Note an object's serial number, and queue it unless it was reached like this before.

        How an object is opened depends on the way to it, so each way gets a number of its own.
        """
        names = self._names if isinstance(value, ModuleType) else None
        identity = (id(value), self._is_direct, names)
        if identity not in self._serial_numbers:
            reached = Reached(value, self._names, self._is_direct)
            self._serial_numbers[identity] = len(self.reached)
            self.reached.append(reached)
            self._queue.append(reached)
        self._note("object", self._serial_numbers[identity])

    def _visit_all(self, values: Iterable[Any]) -> None:
        values = list(values)
        self._note(len(values))
        if _BULK_TYPES.issuperset(map(type, values)):
            self._note(values)
        else:
            for value in values:
                self._visit(value)

    def _visit_set(self, values: Iterable[Any]) -> None:
        self._note("set")
        self._visit_all(sorted(values, key=_sort_key))

    def _visit_bindings(self, owner: Any, items: Iterable[tuple[Any, Any]]) -> None:
        """Visit the keys and values that a dict, an object, a class or a closure cell holds."""
        for key, value in items:
            self.bindings.add(Binding(id(owner), key))
            self._visit(key)
            self._visit(value)

    def _visit_array(self, array: np.ndarray[Any, Any]) -> None:
        self.has_arrays = True
        self._note(str(array.dtype), array.shape)
        if array.dtype.names:  # field by field, since the gaps between them may hold anything
            self._visit_all(array[name] for name in array.dtype.names)
        elif array.dtype.hasobject:
            self._visit_all(array.ravel().tolist())
        else:
            as_bytes = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
            self._hash.update(as_bytes.data)

    # Opening

    def _open(self, value: Any) -> None:
        self._is_direct = False  # what it holds is reached through it, and not named by code
        self._visit(type(value))

        if type(value) in (np.ndarray, np.memmap):
            self._visit_array(value)
        elif type(value) is np.ma.MaskedArray:  # not its fill value, which is set on first use
            self._visit((np.ma.getdata(value), np.ma.getmaskarray(value)))
        elif type(value) in (dict, MappingProxyType):
            self._visit_bindings(value, list(value.items()))
        elif type(value) is list:
            self._visit_all(value)
        elif isinstance(value, set | frozenset):
            self._visit_set(value)
        elif _is_pandas_table(value):
            self._open_pandas_table(value)
        elif package_of(type(value)) == "ctypes":  # all else that these hold is addresses
            self._note(getattr(value, "_name", None), getattr(value, "value", None))
        else:
            self._open_instance(value)

    def _open_pandas_table(self, table: Any) -> None:
        """Go by columns, since pandas rearranges the insides of a table as it is used."""
        columns = table.items() if table.ndim == 2 else [(table.name, table)]
        for name, column in columns:
            self._visit((name, str(column.dtype)))
            self._visit_array(column.to_numpy())
        if hasattr(table, "index"):
            self._visit_array(table.index.to_numpy())

    def _open_instance(self, instance: Any) -> None:
        """Visit an object's attributes, and whatever else pickle would need to make it again."""
        try:
            reduced = instance.__reduce_ex__(_PICKLE_PROTOCOL)
        except Exception:  # such as a lock or an open file
            attributes = getattr(instance, "__dict__", None)
            reduced = _PickleRecipe(constructor=None, arguments=(), state=attributes)
        if isinstance(reduced, str):  # pickle would store only this name
            self._note(reduced)
            return

        recipe = _PickleRecipe(*reduced[: len(_PickleRecipe._fields)])
        self._visit(recipe.arguments)
        self._visit_all(recipe.list_items or ())
        self._visit_bindings(instance, list(recipe.dict_items or ()))

        # With `__slots__`, the state is a pair: the ordinary attributes, and the slots.
        parts = recipe.state if type(recipe.state) is tuple else (recipe.state,)
        for part in parts:
            if type(part) is dict:
                self._visit_bindings(instance, _lasting_attributes(instance, part))
            else:
                self._visit(part)


def _is_pandas_table(value: Any) -> bool:
    """Whether it is a data frame, a series or an index. pandas itself may not be installed."""
    if package_of(type(value)) != "pandas":
        return False
    return hasattr(value, "columns") or hasattr(value, "to_frame")


def _lasting_attributes(instance: Any, state: dict[Any, Any]) -> list[tuple[Any, Any]]:
    """Names and values in a fixed order, without cached properties, which appear on first use."""
    state = recorded_attributes(instance, state)
    attributes = []
    for name in sorted(state, key=_sort_key):
        in_class = inspect.getattr_static(type(instance), str(name), None)
        if not isinstance(in_class, functools.cached_property):
            attributes.append((name, state[name]))
    return attributes


def _sort_key(value: Any) -> str:
    """A text by which values of any types sort into the same order in every process."""
    if isinstance(value, frozenset):
        return repr(sorted(_sort_key(item) for item in value))
    if isinstance(value, tuple):
        return repr([_sort_key(item) for item in value])
    text = repr((value, getattr(value, "__dict__", None)))
    return re.sub(r" at 0x\w+", "", text)  # the address in a default `repr`

"""Finds what a problem's code writes to outside its own calls, such as a counter or a cache.

None of the code is run. Each expression in a function's bytecode is followed through the objects
as they are at present, to the one that it would change:

    global CALLS; CALLS += 1    assigns the global CALLS
    MODEL.calls = 0             assigns the attribute `calls` of MODEL
    SETTINGS["calls"] += 1      assigns one item of a dict; its other items are not written
    CACHE[key] = 1              mutates CACHE, since any item may be meant
    LOG.append(1)               mutates LOG
    MODEL.count()               writes what that method writes, with MODEL as its `self`

So only writes that name their target are found, and none through a local alias.
"""

import inspect
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from gpsfs.compiler.user_code.bytecode import ANY_KEY, Lookup, accesses_in
from gpsfs.compiler.user_code.code_walk import CELL_KEY
from gpsfs.compiler.user_code.origin import is_users_file
from gpsfs.compiler.user_code.value_walk import Binding

_CONTAINER_TYPES = (list, dict, set, deque, bytearray, np.ndarray)
_MUTATING_METHODS = (
    "add",
    "append",
    "appendleft",
    "clear",
    "discard",
    "extend",
    "fill",
    "insert",
    "move_to_end",
    "pop",
    "popitem",
    "popleft",
    "remove",
    "setdefault",
    "update",
)
_UNKNOWN = object()  # a value that can't be told without running the code


class Writes(NamedTuple):
    """What some code writes to."""

    assigned: set[Binding]  # the variables, attributes and dict items that get another value
    mutated: set[int]  # the ids of the containers that change in place


def find_writes(objects: Iterable[Any]) -> Writes:
    """What the user's functions, methods and callable objects among these write to."""
    finder = _WriteFinder()
    for value in objects:
        if isinstance(value, FunctionType):
            finder.search(value, instance=_UNKNOWN)
        elif isinstance(value, MethodType):
            finder.search(value.__func__, instance=value.__self__)
        elif callable(value):
            call_method = inspect.getattr_static(type(value), "__call__", None)
            finder.search(call_method, instance=value)
    return finder.writes


class _WriteFinder:
    def __init__(self) -> None:
        self.writes = Writes(assigned=set(), mutated=set())
        self._searched: set[tuple[int, int]] = set()  # the ids of a function and of its instance

    def search(self, function: Any, instance: Any) -> None:
        """Add the writes of a user's function. `instance` is its `self`, or `_UNKNOWN`."""
        if not isinstance(function, FunctionType):
            return
        code = function.__code__
        identity = (id(function), id(instance))
        if identity in self._searched or not is_users_file(code.co_filename):
            return
        self._searched.add(identity)

        arguments = _known_arguments(function, instance)
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        for access in accesses_in(code):
            # The variable itself is the first lookup, in whatever holds it.
            owner: Any
            if access.is_global:
                owner = function.__globals__
                variable = Lookup(access.variable, is_attribute=False)
            elif access.variable in cells:
                owner = cells[access.variable]
                variable = Lookup(CELL_KEY, is_attribute=True)
            elif access.lookups:
                owner = arguments
                variable = Lookup(access.variable, is_attribute=False)
            else:
                continue  # to assign a local variable changes nothing outside the call
            self._add_access(owner, [variable, *access.lookups], access.is_store)

    def _add_access(self, start: Any, lookups: list[Lookup], is_store: bool) -> None:
        """Add what one expression writes, which takes the lookups in turn from `start`."""
        owner, lookup = _follow(start, lookups)
        if owner is _UNKNOWN:
            return

        is_one_dict_item = not lookup.is_attribute and not _may_be_any_item(owner, lookup)
        if isinstance(owner, _CONTAINER_TYPES) and not is_one_dict_item:
            if is_store or _is_mutating_method(lookups[-1]):
                self.writes.mutated.add(id(owner))
        elif is_store:
            # A module's attributes are the globals of its functions, and go by that dict.
            holder = vars(owner) if isinstance(owner, ModuleType) else owner
            self.writes.assigned.add(Binding(id(holder), lookup.key))
        elif lookup.is_attribute and not isinstance(owner, ModuleType):
            self._search_method(owner, str(lookup.key))

    def _search_method(self, owner: Any, name: str) -> None:
        """Add the writes of `owner.name`, if that is a method or a property."""
        member = inspect.getattr_static(owner, name, None)
        is_class = isinstance(owner, type)
        if isinstance(member, classmethod):
            self.search(member.__func__, instance=owner if is_class else type(owner))
        elif is_class:
            return  # as in `Model.count(model)`, where the instance is not known
        elif isinstance(member, property):
            self.search(member.fget, instance=owner)
        else:
            self.search(member, instance=owner)


def _known_arguments(function: FunctionType, instance: Any) -> dict[str, Any]:
    """The arguments that outlast a call, by name: the defaults, as in `cache={}`, and `self`."""
    code = function.__code__
    parameters = code.co_varnames[: code.co_argcount]
    defaults = function.__defaults__ or ()

    # The defaults belong to the last parameters.
    arguments = dict(zip(reversed(parameters), reversed(defaults), strict=False))
    arguments.update(function.__kwdefaults__ or {})
    if parameters and instance is not _UNKNOWN:
        arguments[parameters[0]] = instance
    return arguments


def _follow(start: Any, lookups: list[Lookup]) -> tuple[Any, Lookup]:
    """Take all lookups but the last. Returns the object that they lead to, and the next lookup.

    It stops early at a container of which any item may be meant, as `ROWS` in `ROWS[i].calls`.
    """
    owner = start
    for lookup in lookups[:-1]:
        if _may_be_any_item(owner, lookup):
            return owner, lookup
        owner = _look_up(owner, lookup)
    return owner, lookups[-1]


def _may_be_any_item(owner: Any, lookup: Lookup) -> bool:
    """Only a dict's items under constant keys are told apart."""
    if lookup.is_attribute:
        return False
    return lookup.key is ANY_KEY or not isinstance(owner, dict)


def _is_mutating_method(lookup: Lookup) -> bool:
    return lookup.is_attribute and lookup.key in _MUTATING_METHODS


def _look_up(owner: Any, lookup: Lookup) -> Any:
    """An attribute or a dict's item, or `_UNKNOWN`, without running any of the user's code."""
    if not lookup.is_attribute:
        return dict.get(owner, lookup.key, _UNKNOWN)

    member = inspect.getattr_static(owner, str(lookup.key), _UNKNOWN)
    # For a member of `__slots__`, or a cell's contents, that gives a descriptor and not the value.
    is_slot = isinstance(member, MemberDescriptorType) or inspect.isgetsetdescriptor(member)
    if is_slot:
        with suppress(AttributeError, TypeError, ValueError):  # it is not set yet
            return member.__get__(owner)
    return member

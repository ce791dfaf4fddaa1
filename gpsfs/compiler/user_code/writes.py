"""What a problem's code writes to outside its own calls, such as a counter or a cache."""

import inspect
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

import numpy as np

from gpsfs.compiler.user_code.bytecode import ANY_KEY, Access, Step, accesses_in
from gpsfs.compiler.user_code.origin import is_users_file

_CONTAINERS = (list, dict, set, deque, bytearray, np.ndarray)
_MUTATORS = frozenset(
    {"add", "append", "appendleft", "clear", "discard", "extend", "fill", "insert", "move_to_end"}
    | {"pop", "popitem", "popleft", "remove", "setdefault", "update"}
)
_UNKNOWN = object()


class Writes:
    """Only writes that name their target are found: `CACHE[key] = 1`, but not through an alias."""

    def __init__(self, objects: Iterable[Any]) -> None:
        self.assigned: set[tuple[int, object]] = set()  # the id of an owner, and a key in it
        self.filled: set[int] = set()  # the ids of containers that change in place
        self._followed: set[tuple[int, int]] = set()
        for each in objects:
            if isinstance(each, FunctionType):
                self._follow(each, _UNKNOWN)
            elif isinstance(each, MethodType):
                self._follow(each.__func__, each.__self__)
            elif callable(each):
                self._follow(inspect.getattr_static(type(each), "__call__", None), each)

    def _follow(self, function: Any, instance: Any) -> None:
        """`instance` is the first argument of a method, where that is known."""
        if not isinstance(function, FunctionType) or (id(function), id(instance)) in self._followed:
            return
        self._followed.add((id(function), id(instance)))
        code = function.__code__
        if not is_users_file(code.co_filename):
            return
        parameters = code.co_varnames[: code.co_argcount]
        known = dict(zip(parameters[::-1], (function.__defaults__ or ())[::-1], strict=False))
        known |= function.__kwdefaults__ or {}
        if parameters and instance is not _UNKNOWN:
            known[parameters[0]] = instance
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        for access in accesses_in(code):
            if access.is_global:
                self._trace(function.__globals__, Step(access.variable, False), access)
            elif access.variable in cells:
                self._trace(cells[access.variable], Step("cell_contents", True), access)
            elif access.steps:
                self._trace(known, Step(access.variable, False), access)

    def _trace(self, owner: Any, first: Step, access: Access) -> None:
        *way, last = first, *access.steps
        for step in way:
            if _is_whole(owner, step):  # any of its items may be meant
                last = step
                break
            owner = _member(owner, step)
        if owner is _UNKNOWN:
            return
        final = access.steps[-1] if access.steps else first
        is_mutation = final.is_attribute and final.key in _MUTATORS
        if isinstance(owner, _CONTAINERS) and (last.is_attribute or _is_whole(owner, last)):
            if access.is_store or is_mutation:
                self.filled.add(id(owner))
        elif access.is_store:
            self.assigned.add(
                (id(vars(owner) if isinstance(owner, ModuleType) else owner), last.key)
            )
        elif last.is_attribute and not isinstance(owner, ModuleType):
            self._follow_method(owner, str(last.key))

    def _follow_method(self, owner: Any, name: str) -> None:
        method = inspect.getattr_static(owner, name, None)
        if isinstance(method, classmethod):
            self._follow(method.__func__, owner if isinstance(owner, type) else type(owner))
        elif not isinstance(owner, type):
            self._follow(method.fget if isinstance(method, property) else method, owner)


def _is_whole(owner: Any, step: Step) -> bool:
    """Only a dict's items under constant keys are told apart."""
    if step.is_attribute:
        return False
    return step.key is ANY_KEY or not isinstance(owner, dict)


def _member(owner: Any, step: Step) -> Any:
    """Looks it up without running any of the user's code."""
    if not step.is_attribute:
        return dict.get(owner, step.key, _UNKNOWN)
    member = inspect.getattr_static(owner, str(step.key), _UNKNOWN)
    if isinstance(member, MemberDescriptorType) or inspect.isgetsetdescriptor(member):
        with suppress(AttributeError, TypeError, ValueError):  # it is not set yet
            return member.__get__(owner)
    return member

"""Carries the walk of `value_walk.py` into functions, classes and modules.

The user's own code is opened. A function goes into the digest with its bytecode and with the
values that it reads: its globals, its closure and its defaults. numba freezes those values when it
compiles, so they are as much a part of the function as its code. A library's code goes in by its
name alone. No file name or line number goes in, so code may move without changing its digest.

To *note* a fact is to add its text to the digest. `value_walk.py` explains visiting and opening,
and its `Reached` explains `_names` and `_is_direct`.
"""

import builtins
import dataclasses
import functools
import importlib.util
import inspect
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NewType

import numpy as np

from gpsfs.compiler.user_code.bytecode import globals_in, imports_in, names_in, nested_code
from gpsfs.compiler.user_code.origin import (
    is_users_definition,
    is_users_file,
    package_of,
    project_of,
    top_package,
)
from gpsfs.compiler.user_code.recorded_names import recorded_name
from gpsfs.compiler.user_code.value_walk import ValueWalk
from gpsfs.jit.extensions.dispatchers import result_options

CELL_KEY = "cell_contents"  # the key of the `Binding` for a closure cell's value

_METHOD_TYPES = (FunctionType, staticmethod, classmethod, property)
_STAR_PARAMETER_FLAGS = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS


class CodeWalk(ValueWalk):
    """A walk that also opens the user's functions, classes and modules."""

    def __init__(self, roots: Iterable[Any]) -> None:
        self.opened_functions: list[FunctionType] = []  # those whose bytecode is in the digest

        roots = list(roots)
        definitions = [root for root in roots if isinstance(root, FunctionType | type)]
        self._root_ids = {id(root) for root in definitions}
        self._root_projects = {project_of(root) for root in definitions} - {None}
        super().__init__(roots)

    def _is_own(self, definition: FunctionType | type | ModuleType) -> bool:
        """Whether it is part of the problem, and so is opened.

        A problem may be part of an installed package, or of gpsfs. So the roots, and all else in
        their projects, count as well as the user's files.
        """
        if id(definition) in self._root_ids or project_of(definition) in self._root_projects:
            return True
        return is_users_definition(definition)

    def _open(self, value: Any) -> None:
        if isinstance(value, ModuleType):
            self._open_module(value)
        elif isinstance(value, FunctionType) and self._is_own(value):
            self._open_own_function(value)
        elif isinstance(value, FunctionType):
            self._open_library_function(value)
        elif isinstance(value, type) and self._is_own(value):
            self._open_own_class(value)
        elif isinstance(value, type):
            self._note(*recorded_name(value.__module__, value.__qualname__))
        elif isinstance(value, NewType):
            self._visit((value.__name__, value.__supertype__))
        elif is_numba_function(value):
            self.open_numba_function(value)
        elif isinstance(value, MethodType):
            self._visit((value.__func__, value.__self__))
        elif inspect.isbuiltin(value):
            self._note(value.__qualname__)
            self._visit(value.__self__)  # its module, or the object whose method it is
        else:
            super()._open(value)

    def _open_instance(self, instance: Any) -> None:
        """An object that only wraps functions counts as those functions."""
        if isinstance(instance, property):
            self._visit((instance.fget, instance.fset))
        elif isinstance(instance, functools.cached_property):
            self._visit(instance.func)
        elif _is_wrapper(instance) and not self._is_own(type(instance)):
            self._visit(instance.__wrapped__)  # such as that of `functools.cache`
        else:
            super()._open_instance(instance)

    def _open_module(self, module: ModuleType) -> None:
        """Of the user's module, visit only what the function that uses it may name."""
        self._note(module.__name__)
        if self._is_own(module):
            scope = vars(module)
            named = [(name, scope[name]) for name in self._names if name in scope]
            self._visit_bindings(scope, named)

    # Functions

    def _open_own_function(self, function: FunctionType) -> None:
        self.opened_functions.append(function)
        self._names = names_in(function)
        self._note(function.__name__)
        for code in nested_code(function.__code__):
            self._visit_code(code)

        # The values that its code reads.
        scope = function.__globals__
        self._visit_bindings(scope, _globals_read_by(function))
        for cell in _filled_cells(function):
            self._visit_bindings(cell, [(CELL_KEY, cell.cell_contents)])
        self._visit_all(function.__defaults__ or ())
        self._visit_all((function.__kwdefaults__ or {}).items())
        self._visit_all(_users_modules_imported_by(function))

        # What is attached to it, such as its name in trees and its types.
        self._is_direct = False
        self._visit_bindings(function, sorted(vars(function).items()))
        self._visit_annotations(function, scope)

    def _visit_code(self, code: CodeType) -> None:
        """Add one code object, without those nested in it."""
        self._note(code.co_code, code.co_exceptiontable, code.co_flags & _STAR_PARAMETER_FLAGS)
        self._note(code.co_names, code.co_varnames, code.co_argcount, code.co_kwonlyargcount)
        self._visit_all(constant for constant in code.co_consts if not inspect.iscode(constant))

    def _visit_annotations(self, owner: FunctionType | type, scope: Mapping[str, Any]) -> None:
        for name, annotation in inspect.get_annotations(owner).items():
            self._visit((name, annotation))
            if isinstance(annotation, str):  # it is not evaluated, so look up each word
                words = re.findall(r"\w+", annotation)
                self._visit_all(scope[word] for word in words if word in scope)

    def _open_library_function(self, function: FunctionType) -> None:
        """Note its name. A decorator may have made it, so look in it for what it wraps."""
        module = function.__globals__.get("__name__")
        self._note(*recorded_name(module, function.__code__.co_qualname))

        self._is_direct = False
        self._visit(vars(function).get("__wrapped__"))
        self._visit(vars(function).get("registry"))  # of `functools.singledispatch`
        for cell in _filled_cells(function):
            # Other types are likely to be the library's working memory, such as a cache.
            if isinstance(cell.cell_contents, FunctionType | np.ndarray | float | str):
                self._visit(cell.cell_contents)

    def open_numba_function(self, dispatcher: Any) -> None:
        """Open a function that is decorated for numba, with the options that change its results.

        This is a hook: a subclass that overrides it to do nothing leaves out such functions, and
        all that only they reach.
        """
        self._visit(result_options(dispatcher))
        if isinstance(dispatcher.__wrapped__, FunctionType):
            self._open_own_function(dispatcher.__wrapped__)

    # Classes

    def _open_own_class(self, cls: type) -> None:
        if self._is_direct and dataclasses.is_dataclass(cls):
            # Compiled code may make an instance, and then calls these.
            for field in dataclasses.fields(cls):
                if field.default_factory is not dataclasses.MISSING:
                    self._visit(field.default_factory)

        self._is_direct = False
        self._note(cls.__name__, getattr(cls, "_fields", None))
        self._visit_all(cls.__bases__)
        self._visit_bindings(cls, _declared_members(cls))
        module = sys.modules.get(cls.__module__)
        self._visit_annotations(cls, getattr(module, "__dict__", {}))


def is_numba_function(value: Any) -> bool:
    """Whether it is what one of numba's decorators, such as `njit`, makes of a function."""
    return package_of(type(value)) == "numba" and hasattr(value, "__wrapped__")


def _is_wrapper(value: Any) -> bool:
    return callable(value) and hasattr(value, "__wrapped__")


def _globals_read_by(function: FunctionType) -> list[tuple[str, Any]]:
    """The names and values of the globals that a function reads, but for Python's built-in ones."""
    scope = function.__globals__
    found = []
    for name in globals_in(function):
        if name not in scope:
            continue
        is_location = name in ("__name__", "__file__")  # where the code is, not what it is
        is_built_in = name in vars(builtins) and scope[name] is vars(builtins)[name]
        if not is_location and not is_built_in:
            found.append((name, scope[name]))
    return found


def _filled_cells(function: FunctionType) -> Iterator[CellType]:
    """The cells of a function's closure whose variables have been assigned."""
    for cell in function.__closure__ or ():
        try:
            _ = cell.cell_contents
        except ValueError:  # reading it is the only way to learn that a cell is empty
            continue
        yield cell


def _declared_members(cls: type) -> list[tuple[str, Any]]:
    """A class's methods and attributes by name, without those that Python adds, as `__module__`."""
    members = []
    for name, value in sorted(vars(cls).items()):
        if isinstance(value, _METHOD_TYPES) or not _is_reserved_name(name):
            members.append((name, value))
    return members


def _is_reserved_name(name: str) -> bool:
    """Such as `__doc__`, an enum's `_member_map_`, or the registry of an abstract class."""
    if name == "_abc_impl":
        return True
    return len(name) > 2 and name.startswith("_") and name.endswith("_")


def _users_modules_imported_by(function: FunctionType) -> list[ModuleType]:
    """Import the user's modules that a function would. Libraries may be slow, and are left out."""
    modules = []
    for module, names, level in imports_in(function):
        with suppress(Exception):  # the function will meet the error itself, if it gets there
            is_relative = level > 0
            if is_relative or _is_users_package(top_package(module)):
                modules.append(__import__(module, function.__globals__, None, names, level))
    return modules


def _is_users_package(name: str) -> bool:
    spec = importlib.util.find_spec(name)
    if spec is None:
        return False
    if spec.has_location:
        return is_users_file(spec.origin)
    return any(is_users_file(folder) for folder in spec.submodule_search_locations or ())

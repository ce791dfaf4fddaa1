"""All that a user's functions depend on: the helpers to compile, and a digest of it all."""

import builtins
import dataclasses
import functools
import hashlib
import importlib.util
import inspect
import random
import re
import sys
import typing
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import PurePath
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NewType

import numpy as np

from gpsfs.compiler.user_code.bytecode import globals_in, imports_in, names_in, nested_code
from gpsfs.compiler.user_code.origin import is_users_class, is_users_file, is_users_module
from gpsfs.compiler.user_code.recorded_names import recorded_attributes, recorded_name

GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
# Those behind `random.random` and `numpy.random.random`, which are seeded for each individual.
_SEEDED = (vars(random)["_inst"], vars(np.random.mtrand)["_rand"])
_SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes, range, type(...)})
_METHODS = (FunctionType, staticmethod, classmethod, property)
_SIGNATURE_FLAGS = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS


class Reach:
    """numba freezes the globals that a function reads, so their values are part of its code.

    The digest holds no address, file name or line number, and nothing in the order of its hash.
    """

    def __init__(self, roots: Iterable[Any]) -> None:
        self.functions: list[FunctionType] = []
        self.dataclasses: list[type] = []
        self.new_types: list[Any] = []
        self.generators: list[Any] = []
        self.names_generator = False  # a function uses one directly, not through an object
        self.is_random = False
        self.compiled: list[FunctionType] = []  # those that the user has given to numba
        self.meets_numpy = False
        self.versions: dict[str, str] = {}  # of the libraries that are named
        self.objects: list[Any] = []  # keeping them keeps their ids apart
        self.members: set[tuple[int, object]] = set()  # the id of an owner, and a key in it
        self._numbers: dict[object, int] = {}
        self._digest = hashlib.sha256()
        # A queue, since linked objects may go deeper than Python recurses.
        self._waiting: deque[tuple[Any, tuple[str, ...], bool]] = deque()
        self._names: tuple[str, ...] = ()  # those that the code at hand may look up in a module
        self._is_direct = True  # no object, list or class lies on the way here
        roots = list(roots)
        self._homes = {_home(root) for root in roots if isinstance(root, FunctionType | type)}
        for root in roots:
            self._visit(root)
        while self._waiting:
            value, self._names, self._is_direct = self._waiting.popleft()
            self._open(value)

    def digest(self) -> str:
        return self._digest.hexdigest()

    def _note(self, *facts: object) -> None:
        self._digest.update(ascii(facts).encode())

    def _is_own(self, value: Any) -> bool:
        """A problem may be part of an installed package, or of gpsfs."""
        if _home(value) in self._homes:
            return True
        if isinstance(value, FunctionType):
            return is_users_file(value.__code__.co_filename)
        if isinstance(value, type):
            return is_users_class(value)
        return is_users_module(value)

    def _visit(self, value: Any) -> None:
        """Note a plain value, or the number of an object, which is opened once, and later."""
        if type(value) in _SCALARS:
            self._note(hex(value) if type(value) is int else value)  # `repr` has a limit
        elif type(value) is tuple or (isinstance(value, tuple) and hasattr(value, "_fields")):
            self._visit(None if type(value) is tuple else type(value))
            self._visit_all(value)
        elif type(value) is frozenset:
            self._visit_set(value)
        elif isinstance(value, np.dtype | PurePath):
            self._note(str(value))
        elif isinstance(value, np.generic):
            self._open_array(np.asarray(value))
        elif origin := typing.get_origin(value):
            self._visit((origin, typing.get_args(value)))
        else:
            self._enqueue(value)

    def _enqueue(self, value: Any) -> None:
        identity = (id(value), self._is_direct, isinstance(value, ModuleType) and self._names)
        if identity not in self._numbers:
            self._numbers[identity] = len(self.objects)
            self.objects.append(value)
            self._waiting.append((value, self._names, self._is_direct))
        self._note("object", self._numbers[identity])

    def _visit_all(self, values: Iterable[Any]) -> None:
        values = list(values)
        self._note(len(values))
        if set(map(type, values)) <= {float, str, bool}:  # a long table, in one step
            self._note(values)
            return
        for value in values:
            self._visit(value)

    def _visit_set(self, values: Iterable[Any]) -> None:
        self._note("set")
        self._visit_all(sorted(values, key=_sort_key))

    def _visit_members(self, owner: Any, members: Iterable[tuple[Any, Any]]) -> None:
        """`owner` holds them: a dict, such as that of some globals, an object, class or cell."""
        for key, value in members:
            self.members.add((id(owner), key))
            self._visit(key)
            self._visit(value)

    def _open(self, value: Any) -> None:
        self.meets_numpy |= _package(value) in ("numpy", "scipy")
        if isinstance(value, ModuleType):
            self._open_module(value)
        elif isinstance(value, FunctionType) and self._is_own(value):
            self.functions.append(value)
            self._open_function(value)
        elif isinstance(value, FunctionType):
            self._open_library_function(value)
        elif isinstance(value, type):
            self._open_class(value)
        elif isinstance(value, NewType):
            self.new_types.append(value)
            self._visit((value.__name__, value.__supertype__))
        elif isinstance(value, GENERATORS):
            self._open_generator(value)
        elif type(value).__module__.startswith("numba.") and hasattr(value, "__wrapped__"):
            self._open_compiled(value)
        elif isinstance(value, MethodType):
            self._visit((value.__func__, value.__self__))
        elif inspect.isbuiltin(value):
            self._note(value.__qualname__)
            self._visit(value.__self__)
        else:
            self._is_direct = False
            self._open_data(value)

    def _open_module(self, module: ModuleType) -> None:
        self._note(module.__name__)
        if self._is_own(module):
            scope = vars(module)
            self._visit_members(scope, [(key, scope[key]) for key in self._names if key in scope])
        else:
            self.versions[module.__name__] = str(vars(module).get("__version__"))
            self.is_random |= "random" in module.__name__.split(".")

    def _open_function(self, function: FunctionType) -> None:
        self._note(function.__name__)
        self._names = names_in(function)
        self.is_random |= "random" in self._names
        for code in nested_code(function.__code__):
            self._visit_code(code)
        scope = function.__globals__
        names = [key for key in globals_in(function) if _is_defined(key, scope)]
        self._visit_members(scope, [(key, scope[key]) for key in names])
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # it is empty
                self._visit_members(cell, [("cell_contents", cell.cell_contents)])
        self._visit_all(function.__defaults__ or ())
        self._visit_all((function.__kwdefaults__ or {}).items())
        self._visit_all(_imported_modules(function))
        self._is_direct = False
        self._visit_members(function, sorted(vars(function).items()))
        self._visit_annotations(function, scope)

    def _visit_code(self, code: CodeType) -> None:
        self._note(code.co_code, code.co_exceptiontable, code.co_flags & _SIGNATURE_FLAGS)
        self._note(code.co_names, code.co_varnames, code.co_argcount, code.co_kwonlyargcount)
        self._visit_all(each for each in code.co_consts if not inspect.iscode(each))

    def _visit_annotations(self, owner: Any, scope: Mapping[str, Any]) -> None:
        for name, annotation in inspect.get_annotations(owner).items():
            self._visit((name, annotation))
            if isinstance(annotation, str):
                words = re.findall(r"\w+", annotation)
                self._visit_all(scope[word] for word in words if word in scope)

    def _open_library_function(self, function: FunctionType) -> None:
        """It may be a decorator's wrapper around the user's own."""
        self._note(
            *recorded_name(function.__globals__.get("__name__"), function.__code__.co_qualname)
        )
        self.is_random |= "random" in str(function.__module__).split(".")
        self._is_direct = False
        self._visit(vars(function).get("__wrapped__"))
        self._visit(vars(function).get("registry"))  # of `functools.singledispatch`
        for cell in function.__closure__ or ():
            with suppress(ValueError):
                if isinstance(cell.cell_contents, FunctionType | np.ndarray | float | str):
                    self._visit(cell.cell_contents)

    def _open_compiled(self, dispatcher: Any) -> None:
        """The user has given it to numba already, so it needs no copy."""
        options = getattr(dispatcher, "targetoptions", {})
        self._visit((options.get("fastmath"), options.get("error_model")))
        if isinstance(dispatcher.__wrapped__, FunctionType):
            self.compiled.append(dispatcher.__wrapped__)
            self._open_function(dispatcher.__wrapped__)

    def _open_class(self, cls: type) -> None:
        if not self._is_own(cls):
            self._note(*recorded_name(cls.__module__, cls.__qualname__))
            return
        if self._is_direct and dataclasses.is_dataclass(cls):
            self.dataclasses.append(cls)
            for field in dataclasses.fields(cls):
                if field.default_factory is not dataclasses.MISSING:
                    self._visit(field.default_factory)
        self._is_direct = False
        self._note(cls.__name__, getattr(cls, "_fields", None))
        self._visit_all(cls.__bases__)
        members = [
            (name, value)
            for name, value in sorted(vars(cls).items())
            if isinstance(value, _METHODS) or not _is_special(name)
        ]
        self._visit_members(cls, members)
        self._visit_annotations(cls, getattr(sys.modules.get(cls.__module__), "__dict__", {}))

    def _open_generator(self, generator: Any) -> None:
        if any(generator is each for each in _SEEDED):
            self.is_random = True
            return
        self.generators.append(generator)
        self.names_generator |= self._is_direct
        self._note(generator_state(generator))

    def _open_data(self, value: Any) -> None:
        self._visit(type(value))
        package = _package(type(value))
        if type(value) in (np.ndarray, np.memmap):
            self._open_array(value)
        elif type(value) is np.ma.MaskedArray:  # its fill value is set when it is first used
            self._visit((np.ma.getdata(value), np.ma.getmaskarray(value)))
        elif type(value) in (dict, MappingProxyType):
            self._visit_members(value, list(value.items()))
        elif type(value) is list:
            self._visit_all(value)
        elif isinstance(value, set | frozenset):
            self._visit_set(value)
        elif isinstance(value, property):
            self._visit((value.fget, value.fset))
        elif isinstance(value, functools.cached_property):
            self._visit(value.func)
        elif package == "pandas" and (hasattr(value, "columns") or hasattr(value, "to_frame")):
            self._open_frame(value)
        elif package == "ctypes":  # the rest is addresses
            self._note(getattr(value, "_name", None), getattr(value, "value", None))
        elif callable(value) and hasattr(value, "__wrapped__") and not self._is_own(type(value)):
            self._visit(value.__wrapped__)
        else:
            self._open_object(value)

    def _open_array(self, array: np.ndarray[Any, Any]) -> None:
        self._note(str(array.dtype), array.shape)
        self.meets_numpy = True
        if array.dtype.names:  # the gaps between fields hold anything
            self._visit_all(array[name] for name in array.dtype.names)
        elif array.dtype.hasobject:
            self._visit_all(array.ravel().tolist())
        else:
            self._digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)

    def _open_frame(self, frame: Any) -> None:
        """pandas rearranges a frame's insides as it is used."""
        columns = frame.items() if frame.ndim == 2 else [(frame.name, frame)]
        for name, column in columns:
            self._visit((name, str(column.dtype)))
            self._open_array(column.to_numpy())
        if hasattr(frame, "index"):
            self._open_array(frame.index.to_numpy())

    def _open_object(self, value: Any) -> None:
        """Its attributes, and whatever else pickle would need to make it again."""
        try:
            recipe = value.__reduce_ex__(4)
        except Exception:  # such as a lock or an open file
            recipe = (None, (), getattr(value, "__dict__", None))
        if isinstance(recipe, str):
            self._note(recipe)
            return
        _, arguments, state, items, pairs = (*recipe, None, None, None)[:5]
        self._visit(arguments)
        self._visit_all(items or ())
        self._visit_members(value, list(pairs or ()))
        for part in state if type(state) is tuple else (state,):
            if type(part) is dict:
                self._visit_members(
                    value, _attributes(type(value), recorded_attributes(value, part))
                )
            else:
                self._visit(part)


def generator_state(generator: Any) -> str:
    if isinstance(generator, random.SystemRandom):
        return ""
    if isinstance(generator, random.Random):
        return repr(generator.getstate())
    if isinstance(generator, np.random.RandomState):
        return repr(generator.get_state(legacy=False))
    return repr(generator.bit_generator.state)


def _package(value: Any) -> str:
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0]
    is_definition = isinstance(value, FunctionType | type) or inspect.isbuiltin(value)
    return str((value if is_definition else type(value)).__module__).partition(".")[0]


def _home(value: Any) -> str | None:
    """The package that defines something; within gpsfs, the module."""
    if isinstance(value, ModuleType):
        module = value.__name__
    elif isinstance(value, FunctionType):
        module = value.__globals__.get("__name__")  # type: ignore[assignment]
    else:
        module = value.__module__
    if not module or module == "builtins":
        return f"<{id(value)}>"
    return module if module.startswith("gpsfs.") else module.partition(".")[0]


def _is_defined(name: str, scope: dict[str, Any]) -> bool:
    """`__name__` and `__file__` say where the code is, not what it is."""
    if name not in scope or name in ("__name__", "__file__"):
        return False
    return not (name in vars(builtins) and scope[name] is vars(builtins)[name])


def _is_special(name: str) -> bool:
    return name == "_abc_impl" or (len(name) > 2 and name.startswith("_") and name.endswith("_"))


def _attributes(cls: type, state: dict[Any, Any]) -> list[tuple[Any, Any]]:
    return [
        (name, state[name])
        for name in sorted(state, key=_sort_key)
        if not isinstance(inspect.getattr_static(cls, str(name), None), functools.cached_property)
    ]


def _sort_key(value: Any) -> str:
    """An order for a set's members that is the same in every process."""
    if isinstance(value, frozenset):
        return repr(sorted(map(_sort_key, value)))
    if isinstance(value, tuple):
        return repr(list(map(_sort_key, value)))
    return re.sub(r" at 0x\w+", "", repr((value, getattr(value, "__dict__", None))))


def _imported_modules(function: FunctionType) -> Iterator[ModuleType]:
    """The user's modules that a function imports when it runs. A library may be slow to import."""
    for name, taken, level in imports_in(function):
        with suppress(Exception):  # the function will meet the error itself, if it gets there
            if level or _is_users_package(name.partition(".")[0]):
                yield __import__(name, function.__globals__, None, taken, level)


def _is_users_package(name: str) -> bool:
    spec = importlib.util.find_spec(name)
    if spec is None:
        return False
    if spec.has_location:
        return is_users_file(spec.origin)
    return any(map(is_users_file, spec.submodule_search_locations or ()))

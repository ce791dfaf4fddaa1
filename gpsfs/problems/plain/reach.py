"""All that a user's functions depend on: the helpers to compile, and a digest for the cache."""

import dataclasses
import inspect
import random
import sysconfig
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, NewType

import numpy as np
import xxhash

from gpsfs.config.errors import InputError

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


def is_users_file(file: str | None) -> bool:
    return (
        bool(file)
        and not str(file).startswith((*_LIBRARIES, "<frozen"))
        and "site-packages" not in str(file)
    )


class Reach:
    """numba freezes the globals that a function reads, so their values are part of its code."""

    def __init__(self, roots: Iterable[Any]) -> None:
        self.functions: list[FunctionType] = []
        self.dataclasses: list[type] = []
        self.new_types: list[Any] = []
        self.is_random = False
        self._digest, self._seen = xxhash.xxh3_64(), set[int]()
        for root in roots:
            self._visit(root, is_own=True)

    def digest(self) -> str:
        return self._digest.hexdigest()

    def _note(self, *facts: object) -> None:
        self._digest.update(repr(facts).encode())

    def _visit(self, value: Any, names: tuple[str, ...] = (), is_own: bool = False) -> None:
        home = (
            value.__name__
            if isinstance(value, ModuleType)
            else str(getattr(value, "__module__", ""))
        )
        owner = getattr(
            value, "__self__", None
        )  # `random.random` is a method of a hidden generator
        self.is_random |= "random" in home.split(".") or isinstance(owner, _GENERATORS)
        if isinstance(value, _GENERATORS):
            raise InputError(
                "the problem's functions use a random generator that outlives a call, so scores "
                "would depend on their order; draw from numpy.random or random directly"
            )
        if isinstance(value, FunctionType) and (
            is_own or is_users_file(value.__code__.co_filename)
        ):
            self._visit_function(value)
        elif isinstance(inner := getattr(value, "py_func", None), FunctionType):
            self._visit_code_of(inner)  # the user has compiled it already
        elif isinstance(value, ModuleType):
            self._note(value.__name__, getattr(value, "__version__", None))
            if is_users_file(getattr(value, "__file__", None)) and self._is_new((id(value), names)):
                for name in filter(vars(value).__contains__, names):
                    self._visit(vars(value)[name], names)
        elif isinstance(value, NewType):
            self.new_types.append(value)
            self._note(value.__name__)
        elif isinstance(value, type):
            self._visit_class(value)
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            self._note(value.dtype, value.shape)
            self._digest.update(value.tobytes())
        elif isinstance(value, tuple):
            self._note(getattr(value, "_fields", len(value)))
            for item in value:
                self._visit(item, names)
        else:
            self._note(getattr(value, "__qualname__", None) or repr(value)[:10_000])

    def _is_new(self, identity: object) -> bool:
        is_new = hash(identity) not in self._seen
        self._seen.add(hash(identity))
        return is_new

    def _visit_function(self, function: FunctionType) -> None:
        if function not in self.functions:
            self.functions.append(function)
        self._note(self.functions.index(function))
        self._visit_code_of(function)

    def _visit_code_of(self, function: FunctionType) -> None:
        if not self._is_new(id(function)):
            return
        names = names_in(function)
        self.is_random |= "random" in names
        for code in _nested(function.__code__):
            constants = [each for each in code.co_consts if not inspect.iscode(each)]
            self._note(code.co_code, code.co_names, code.co_varnames, constants)
        for name in filter(function.__globals__.__contains__, names):
            owner = getattr(function.__globals__[name], "__globals__", None)
            self._visit(function.__globals__[name], names, is_own=owner is function.__globals__)
        for value in (
            *(cell.cell_contents for cell in function.__closure__ or ()),
            *(function.__defaults__ or ()),
        ):
            self._visit(value, names)

    def _visit_class(self, cls: type) -> None:
        self._note(
            cls.__qualname__,
            getattr(cls, "_fields", None),
            list(map(repr, getattr(cls, "__members__", {}).values())),
        )
        if dataclasses.is_dataclass(cls) and self._is_new(id(cls)):
            self.dataclasses.append(cls)
            self._note(hasattr(cls, "__post_init__"))
            for field in dataclasses.fields(cls):
                self._note(field.name, str(field.type))
                self._visit(None if field.default is dataclasses.MISSING else field.default)
                if field.default_factory is not dataclasses.MISSING:
                    self._visit(field.default_factory)


def names_in(function: FunctionType) -> tuple[str, ...]:
    """The globals and attributes that a function names."""
    return tuple(
        dict.fromkeys(name for code in _nested(function.__code__) for name in code.co_names)
    )


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _nested(inner)

"""Source code that makes some of a user's functions and values again, in a module of their own.

    copier = SourceCopier(finder)
    copier.expression(scale)   # "scale"
    copier.source()            # "import math", "FACTOR = 2.5" and "def scale(a): ..."

A function or a class is copied as it was written. Each name in it gets the value that the name has
now, so no code that read a file or drew random numbers has to run again. All names share one
module, so two that are the same must have the same value.
"""

import builtins
import inspect
import math
import re
import sys
import typing
from collections.abc import Iterable
from pathlib import PurePath
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from gpsfs.compiler.export.definitions import Definition, DefinitionFinder, NotCopyableError
from gpsfs.compiler.export.names import NameMaker
from gpsfs.compiler.user_code.origin import is_users_definition, is_users_module, top_package

_MOST_ITEMS = 10_000  # of an array or a container; a module with more could not be read
_PICKLE_PROTOCOL = 4


class SourceCopier:
    """Gathers the source. Its methods raise NotCopyableError for what can't be copied."""

    def __init__(self, finder: DefinitionFinder) -> None:
        self._finder = finder
        self._values: dict[str, Any] = {}  # by the name in the module
        self._imports: list[str] = []
        self._statements: list[str] = []  # each after those that it needs
        self._unfinished: set[str] = set()  # the definitions whose needs are being met

    def source(self) -> str:
        """The imports, and then the other statements."""
        imports = sorted(set(self._imports), key=lambda line: (line.startswith("from"), line))
        blocks = ["\n".join(imports), *self._statements]
        return "\n\n\n".join(block for block in blocks if block)

    def names(self) -> list[str]:
        """All the globals that the source defines or uses."""
        return list(self._values)

    def assign(self, wish: str, expression: str) -> str:
        """Add a statement that gives an expression a new name, and return that name."""
        name = NameMaker(self._values).new(wish)
        self._values[name] = object()  # which no other value is
        self._statements.append(f"{name} = {expression}")
        return name

    def copy_function(self, function: Any) -> None:
        """Copy a function under its own name, even if it could be imported."""
        if self._claim(function.__name__, function):
            self._add_definition(function.__name__, self._finder.of_function(function))

    def offer(self, name: str, value: Any) -> None:
        """Define a name that the module can do without, if its value can be copied."""
        values = dict(self._values)
        imports = list(self._imports)
        statements = list(self._statements)
        unfinished = set(self._unfinished)
        try:
            self._bind(name, value)
        except NotCopyableError:
            self._values = values
            self._imports = imports
            self._statements = statements
            self._unfinished = unfinished

    def expression(self, value: Any) -> str:
        """An expression for a value. What it names is added to the source."""
        if value is None or type(value) in (bool, int, str, bytes):
            return repr(value)
        if type(value) is float:
            return repr(value) if math.isfinite(value) else self._call(float, [repr(value)])
        if type(value) in (tuple, list, dict):
            return self._container(value)
        if type(value) in (set, frozenset):  # sorted, so that every process writes the same
            return self._call(type(value), [sorted(value, key=repr)])
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return self._call(type(value), value)
        if isinstance(value, PurePath):
            return self._call(type(value), [str(value)])
        if type(value) is np.ndarray or isinstance(value, np.generic):
            return self._array(value)
        if isinstance(value, typing.NewType):
            return self._call(typing.NewType, [value.__name__, value.__supertype__])
        if typing.get_origin(value) and typing.get_args(value):  # such as `tuple[int, int]`
            arguments = self._listed(typing.get_args(value))
            return f"{self.expression(typing.get_origin(value))}[{arguments}]"
        if _is_users_code(value):
            self._bind(value.__name__, value)
            self._check_is_defined(value.__name__)
            return str(value.__name__)
        if library := _library_of(value):
            return self._from_library(library, value)
        return self._as_pickle_would(value)

    def _bind(self, name: str, value: Any) -> None:
        """Make a global of the module have this value."""
        if not self._claim(name, value) or vars(builtins).get(name, self) is value:
            return

        if isinstance(value, ModuleType):
            self._import_module(name, value)
        elif _is_users_code(value) and name == value.__name__:
            find = self._finder.of_class if isinstance(value, type) else self._finder.of_function
            self._add_definition(name, find(value))
        elif library := _library_of(value):
            renaming = "" if name == value.__name__ else f" as {name}"
            self._imports.append(f"from {library} import {value.__name__}{renaming}")
        else:
            self._statements.append(f"{name} = {self.expression(value)}")

    def _from_library(self, library: str, value: Any) -> str:
        """With the module's name, since NumPy's `bool`, say, would hide Python's own."""
        name = str(value.__name__)
        if library == "builtins":
            self._bind(name, value)
            return name
        if library == "numpy":
            self._bind("np", np)
            return f"np.{name}"
        package = top_package(library)
        self._bind(package, sys.modules[package])
        self._imports.append(f"import {library}")
        return f"{library}.{name}"

    def _check_is_defined(self, name: str) -> None:
        """A function may name what follows it, but a value or a class needs it at once."""
        if name in self._unfinished:
            raise NotCopyableError(f"{name} is part of something that it uses itself")

    def _claim(self, name: str, value: Any) -> bool:
        """Reserve a name for a value, and return whether it is new."""
        if not name.isidentifier():
            raise NotCopyableError(f"{name} has no name to be copied by")
        if name in self._values:
            if self._values[name] is not value:
                raise NotCopyableError(f"the name {name} stands for two things")
            return False
        self._values[name] = value
        return True

    def _import_module(self, name: str, module: ModuleType) -> None:
        if is_users_module(module):
            raise NotCopyableError(f"the code uses your module {module.__name__}")
        renaming = "" if name == module.__name__ else f" as {name}"
        self._imports.append(f"import {module.__name__}{renaming}")

    def _import_submodules(self, name: str, source: str) -> None:
        """After `import xml.dom`, the global is only `xml`, which would not bring the rest."""
        package = self._values[name]
        if not isinstance(package, ModuleType) or name != package.__name__:
            return
        for dotted in re.findall(rf"\b{name}(?:\.\w+)+", source):
            module_name = dotted
            while module_name not in sys.modules and module_name != name:
                module_name = module_name.rpartition(".")[0]
            self._imports.append(f"import {module_name}")

    def _add_definition(self, own_name: str, definition: Definition) -> None:
        scope = vars(builtins) | dict(definition.scope)
        is_class = isinstance(self._values[own_name], type)
        self._unfinished.add(own_name)
        for name in definition.needed_names:
            if name not in scope:
                raise NotCopyableError(f"the value of {name} is not known")
            self._bind(name, scope[name])
            self._import_submodules(name, definition.source)
            if is_class and name != own_name:
                self._check_is_defined(name)
        for name in definition.other_names:
            if name in scope:
                self.offer(name, scope[name])
        self._unfinished.remove(own_name)
        self._statements.append(definition.source)

    def _container(self, container: Any) -> str:
        _check_length(len(container))
        if isinstance(container, dict):
            pairs = container.items()
            items = [f"{self.expression(key)}: {self.expression(item)}" for key, item in pairs]
            return "{" + ", ".join(items) + "}"
        if isinstance(container, list):
            return f"[{self._listed(container)}]"
        comma = "," if len(container) == 1 else ""
        return f"({self._listed(container)}{comma})"

    def _array(self, array: Any) -> str:
        """One of NumPy's arrays or scalars."""
        _check_length(array.size)
        if array.dtype.kind not in "biuf" or array.size == 0:
            raise NotCopyableError(f"an array is empty, or has the type {array.dtype}")
        if isinstance(array, np.generic):
            return self._call(type(array), [array.item()])
        return self._call(np.array, [array.tolist(), array.dtype.name])

    def _as_pickle_would(self, value: Any) -> str:
        """For what a single call makes, such as a `Fraction` or a member of an `Enum`."""
        try:
            recipe = value.__reduce_ex__(_PICKLE_PROTOCOL)
        except Exception:
            recipe = None
        if not isinstance(recipe, tuple) or any(part is not None for part in recipe[2:]):
            raise NotCopyableError(f"an object of the class {type(value).__name__} is used")
        maker, arguments, *_ = recipe
        return self._call(maker, arguments)

    def _call(self, function: Any, arguments: Iterable[Any]) -> str:
        return f"{self.expression(function)}({self._listed(arguments)})"

    def _listed(self, values: Iterable[Any]) -> str:
        return ", ".join(self.expression(value) for value in values)


def _check_length(length: int) -> None:
    if length > _MOST_ITEMS:
        raise NotCopyableError(f"a table has more than {_MOST_ITEMS:,} values")


def _is_users_code(value: Any) -> bool:
    """Whether it is a class or a function of the user's, which a decorator may have wrapped."""
    if isinstance(value, type):
        return is_users_definition(value)
    if not callable(value) or inspect.ismethod(value):
        return False
    function = inspect.unwrap(value)
    return isinstance(function, FunctionType) and is_users_definition(function)


def _library_of(value: Any) -> str | None:
    """The installed module from which a value can be imported by its own name, if there is one."""
    name = getattr(value, "__name__", None)
    if not isinstance(name, str):
        return None
    # Some of NumPy's functions name no module, and those of `random` are an object's methods.
    for library in (str(getattr(value, "__module__", None)), "numpy", "numpy.random", "random"):
        module = sys.modules.get(library)
        if module and not is_users_module(module) and vars(module).get(name) is value:
            return library
    return None

"""Tells the user's own code from that of Python, of an installed library and of gpsfs."""

import inspect
import os
import sys
import sysconfig
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

_GPSFS_FOLDER = Path(__file__).parents[2]
_LIBRARY_FOLDERS = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
_LIBRARY_PREFIXES = (
    *(f"{folder}{os.sep}" for folder in _LIBRARY_FOLDERS),
    f"{_GPSFS_FOLDER}{os.sep}",
    "<frozen",  # modules that are built into the interpreter
)
_HEAP_TYPE = 1 << 9  # CPython's flag of a class that is made at run time, and not written in C


def is_users_file(file: str | None) -> bool:
    """Whether a path lies outside all libraries. A notebook's cell counts as a user's file."""
    if not file or file.startswith(_LIBRARY_PREFIXES):
        return False
    return "site-packages" not in file and "dist-packages" not in file


def is_users_module(module: ModuleType) -> bool:
    """Whether a module comes from a user's file or folder, or is a notebook or the like."""
    attributes = vars(module)
    if attributes.get("__file__"):
        return is_users_file(attributes["__file__"])
    if "__path__" in attributes:  # a folder without __init__.py
        return any(is_users_file(folder) for folder in attributes["__path__"])

    was_imported = attributes.get("__spec__") is not None
    is_in_package = "." in module.__name__
    return not was_imported and not is_in_package


def is_users_class(cls: type) -> bool:
    """Whether a class is defined in a user's module, in a script, or by `exec`."""
    if not cls.__flags__ & _HEAP_TYPE:
        return False
    module = sys.modules.get(cls.__module__)
    if module is None or cls.__module__ in ("builtins", "__main__"):  # as `exec` names them
        return True
    return is_users_module(module)


def is_users_definition(definition: FunctionType | type | ModuleType) -> bool:
    """Whether a function, a class or a module is the user's."""
    if isinstance(definition, FunctionType):
        return is_users_file(definition.__code__.co_filename)
    if isinstance(definition, type):
        return is_users_class(definition)
    return is_users_module(definition)


def project_of(definition: FunctionType | type | ModuleType) -> str | None:
    """The name of the body of code that a function, a class or a module belongs to, if it has one.

    That is its top-level package. Within gpsfs it is the module, so that a sample problem does not
    count all of gpsfs as its own code.
    """
    if isinstance(definition, ModuleType):
        module: str | None = definition.__name__
    elif isinstance(definition, FunctionType):
        module = definition.__globals__.get("__name__")
    else:
        module = definition.__module__

    if not module or module == "builtins":
        return None
    if module.startswith("gpsfs."):
        return module
    return top_package(module)


def package_of(value: Any) -> str:
    """The top-level package of a module, a function or a class, or else of the value's class."""
    if isinstance(value, ModuleType):
        return top_package(value.__name__)
    if isinstance(value, FunctionType | type) or inspect.isbuiltin(value):
        return top_package(str(value.__module__))
    return top_package(str(type(value).__module__))


def top_package(module_name: str) -> str:
    """Such as "scipy" for "scipy.integrate"."""
    return module_name.partition(".")[0]

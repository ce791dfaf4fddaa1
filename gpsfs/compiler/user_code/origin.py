"""Which code is the user's own, as opposed to that of Python, a library or gpsfs."""

import os
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

_LIBRARIES = {sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")}
_FOLDERS = tuple(f"{folder}{os.sep}" for folder in (*_LIBRARIES, Path(__file__).parents[2]))
_HEAP_TYPE = 1 << 9  # the flag of a class that is made while Python runs


def is_users_file(file: str | None) -> bool:
    """A notebook's cell counts as a file."""
    if not file or file.startswith((*_FOLDERS, "<frozen")):
        return False
    return "site-packages" not in file and "dist-packages" not in file


def is_users_module(module: ModuleType) -> bool:
    scope = vars(module)
    if scope.get("__file__"):
        return is_users_file(scope["__file__"])
    if "__path__" in scope:  # a folder without __init__.py
        return any(map(is_users_file, scope["__path__"]))
    package = module.__name__.partition(".")[0]
    return scope.get("__spec__") is None and package == module.__name__  # such as a notebook


def is_users_class(cls: type) -> bool:
    if not cls.__flags__ & _HEAP_TYPE:
        return False
    module = sys.modules.get(cls.__module__)
    if module is None or cls.__module__ in ("builtins", "__main__"):  # as `exec` names them
        return True
    return is_users_module(module)

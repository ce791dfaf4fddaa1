"""Checks that the private names of numba and llvmlite that gpsfs depends on are still there.

Any release may drop such a name. Unchecked, gpsfs could then compile everything in each run, or run
a user's problem as Python, or with other arithmetic, and never say why. The names are listed in
`internals.py` and `extensions/internals.py`, and are checked when those are imported.
"""

import inspect
import pkgutil
from typing import Any

import llvmlite
import numba

# The first and last minor versions that pyproject.toml admits.
TESTED_NUMBA = "0.62 to 0.68"
TESTED_LLVMLITE = "0.45 to 0.50"


class UnsupportedNumbaError(RuntimeError):
    """The installed numba or llvmlite lacks something that gpsfs depends on."""

    def __str__(self) -> str:
        return (
            f"gpsfs needs {self.args[0]}, which numba {numba.__version__} with llvmlite "
            f"{llvmlite.__version__} does not have. It is tested with numba {TESTED_NUMBA} and "
            f"llvmlite {TESTED_LLVMLITE}; install one of those versions."
        )


def require(path: str, attributes: str = "") -> Any:
    """Return the object at `path`, such as "numba.core.caching:FunctionCache".

    Raises UnsupportedNumbaError unless it exists and has all the `attributes`, which are separated
    by spaces.
    """
    try:
        found = pkgutil.resolve_name(path)
    except (ImportError, AttributeError) as error:
        raise UnsupportedNumbaError(path) from error

    for name in attributes.split():
        if not hasattr(found, name):
            raise UnsupportedNumbaError(f"{name} in {path}")
    return found


def require_use(path: str, names: str) -> None:
    """Raise UnsupportedNumbaError unless the code of the function at `path` uses all the `names`.

    This is for what `hasattr` can't see: that numba still reads an attribute that gpsfs assigns,
    still calls a method that gpsfs overrides, or still gives its instances an attribute.
    """
    function = inspect.unwrap(require(path))
    if not hasattr(function, "__code__"):  # such as an `__init__` that is inherited from `object`
        raise UnsupportedNumbaError(path)

    code = function.__code__
    for name in names.split():
        if name not in code.co_names and name not in code.co_consts:
            raise UnsupportedNumbaError(f"the use of {name} in {path}")

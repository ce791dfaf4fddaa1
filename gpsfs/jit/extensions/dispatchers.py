"""What gpsfs needs of a dispatcher, the object that `numba.njit` makes of a function."""

from pathlib import Path
from typing import Any

from gpsfs.jit.extensions.internals import Dispatcher


def compile_for(dispatcher: Any, argument_types: tuple[Any, ...]) -> None:
    """Compile a function for some argument types, or load it from the cache, without calling it."""
    Dispatcher.compile(dispatcher, argument_types)


def source_file(dispatcher: Any) -> Path:
    """The file in which the function is defined."""
    return Path(dispatcher.py_func.__code__.co_filename)


def result_options(dispatcher: Any) -> tuple[Any, Any]:
    """The options that change a function's results, `fastmath` and `error_model`, or None each."""
    options = getattr(dispatcher, "targetoptions", {})  # not every decorator's object has any
    return options.get("fastmath"), options.get("error_model")

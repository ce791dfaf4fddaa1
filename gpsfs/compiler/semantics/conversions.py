"""Converts each number that enters a tree to its declared type: Python's bool, int or float.

Numbers enter as a program's inputs, and as what its primitives return. So a primitive that is
declared `-> float` and returns 1 passes on 1.0, compiled or not. Anything but a number passes
unchanged: as Python, a program may be given a whole array, or a symbol.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from gpsfs.jit.extensions.scalars import conversion_to

_NUMBERS = (int, float, np.bool_, np.integer, np.floating)


# Each first tests for the usual case, since it is called for every node that runs as Python.
def as_bool(value: Any) -> Any:
    """A number as a `bool`."""
    if type(value) is bool:
        return value
    return bool(value) if isinstance(value, _NUMBERS) else value


def as_int(value: Any) -> Any:
    """A number as an `int`."""
    if type(value) is int:
        return value
    return int(value) if isinstance(value, _NUMBERS) else value


def as_float(value: Any) -> Any:
    """A number as a `float`. A complex one, such as `(-8.0) ** 0.5`, becomes NaN."""
    if type(value) is float:
        return value
    if isinstance(value, _NUMBERS):
        return float(value)
    return math.nan if isinstance(value, complex) else value


def as_is(value: Any) -> Any:
    """The value itself, for a type that is no number."""
    return value


# By NumPy's code for the declared type.
CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "?": as_bool,
    "i8": as_int,
    "f8": as_float,
    "O": as_is,
}

# By the names that generated code calls. A task that needs `as_is` is never compiled.
PYTHON_CONVERSIONS = {conversion.__name__: conversion for conversion in CONVERSIONS.values()}
COMPILED_CONVERSIONS = {
    "as_bool": conversion_to(types.boolean),
    "as_int": conversion_to(types.int64),
    "as_float": conversion_to(types.float64),
}

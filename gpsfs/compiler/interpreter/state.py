"""A user's dataclass in compiled code: numbers that can be assigned, and arrays to fill.

An instance is the object that `gpsfs/jit/extensions/records.py` describes. For the class

    @dataclass
    class Cart:
        speed: float
        steps: int = 0
        seen: np.ndarray = field(default_factory=lambda: np.zeros(4))

compiled code calls this generated function. Its own names start with `_`, unlike those of fields.

    def construct(speed, steps=_defaults['steps'], seen=None):
        _numbers = _np.zeros(1, _record_dtype)
        _state = _assemble(_numbers, (_make_seen() if seen is None else seen, ))
        _state.speed = speed
        _state.steps = steps
        return _state
"""

import functools
import inspect
import typing
from dataclasses import MISSING, Field, fields
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from gpsfs.compiler.semantics.substitutes import PythonRules
from gpsfs.jit.extensions.decorators import USERS_OPTIONS
from gpsfs.jit.extensions.records import state_assembler
from gpsfs.jit.extensions.rewriting import RULES

_PLACEHOLDER_FIELD = ("_", "?")  # so that a record is never empty


@functools.cache
def compile_dataclass(dataclass: type) -> None:
    """Let compiled code create instances of a dataclass, unless it has a `__post_init__`.

    Compiled code would skip that method, so code that creates such an instance runs as Python.
    """
    if hasattr(dataclass, "__post_init__"):
        return
    constructor = _constructor(dataclass)

    def choose_constructor(*arguments: Any, **keywords: Any) -> Any:
        """What a call of the class becomes. With None, the code that calls it runs as Python."""
        for field in fields(dataclass)[len(arguments) :]:
            needs_factory = field.default_factory is not MISSING and field.name not in keywords
            if needs_factory and not _has_compilable_factory(field):
                return None
        return constructor

    overload(dataclass, jit_options=USERS_OPTIONS, strict=False)(choose_constructor)


def _constructor(dataclass: type) -> Any:
    """The generated function `construct` for a dataclass."""
    hints = typing.get_type_hints(dataclass)
    all_fields = fields(dataclass)
    numbers = [field for field in all_fields if hints[field.name] in (bool, int, float)]
    others = [field for field in all_fields if field not in numbers]

    record_fields = [(field.name, hints[field.name]) for field in numbers]
    scope = {
        # It is compiled as a user's function is, and may be given NumPy's scalars.
        RULES: PythonRules(may_be_numpy=True),
        "_np": np,
        "_record_dtype": np.dtype([_PLACEHOLDER_FIELD, *record_fields], align=True),
        "_defaults": {field.name: field.default for field in all_fields},
        "_assemble": state_assembler(tuple(field.name for field in others)),
    }
    for field in all_fields:
        if _has_compilable_factory(field):
            scope[f"_make_{field.name}"] = numba.njit(field.default_factory)

    parameters = ", ".join(_parameter(field) for field in all_fields)
    other_values = "".join(f"{_initial_value(field)}, " for field in others)
    lines = [
        f"def construct({parameters}):",
        "    _numbers = _np.zeros(1, _record_dtype)",
        f"    _state = _assemble(_numbers, ({other_values}))",
        *(f"    _state.{field.name} = {_initial_value(field)}" for field in numbers),
        "    return _state",
    ]
    exec("\n".join(lines), scope)
    return scope["construct"]


def _parameter(field: Field[Any]) -> str:
    """The source of the parameter for a field. None stands for what its factory makes."""
    if field.default_factory is not MISSING:
        return f"{field.name}=None"
    if field.default is not MISSING:
        return f"{field.name}=_defaults[{field.name!r}]"
    return field.name


def _initial_value(field: Field[Any]) -> str:
    """An expression for the value that a field starts with."""
    if _has_compilable_factory(field):
        return f"_make_{field.name}() if {field.name} is None else {field.name}"
    return field.name


def _has_compilable_factory(field: Field[Any]) -> bool:
    """numba can compile a function, but not a class such as `list`."""
    return inspect.isfunction(field.default_factory)

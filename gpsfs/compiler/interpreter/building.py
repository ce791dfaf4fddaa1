"""A task's generated module, compiled or as plain Python, and the memory that it works in."""

import dataclasses
import functools
import os
import tempfile
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash
from numba.extending import overload, register_jitable

from gpsfs.compiler.interpreter.layout import Action, Layout
from gpsfs.compiler.interpreter.nesting import SAFE_NESTING, allow_nesting
from gpsfs.compiler.interpreter.postfix import Translator
from gpsfs.compiler.interpreter.program import expose_program
from gpsfs.compiler.interpreter.runtime import expose_thunk
from gpsfs.compiler.interpreter.source import (
    choice_tables,
    lanes_of,
    module_source,
    spare_slots,
    stack_names,
)
from gpsfs.compiler.interpreter.state import expose_state
from gpsfs.compiler.semantics.compiled_functions import Copier
from gpsfs.compiler.semantics.conversions import COMPILED_CONVERSIONS
from gpsfs.compiler.user_code.dependencies import Reach
from gpsfs.config.errors import InputError
from gpsfs.jit.policy import USERS_OPTIONS, cache_root, users_kernel

OWN_GENERATOR = (
    "the problem's functions use a random generator that outlives a call, so scores "
    "would depend on their order; draw from numpy.random or random directly"
)
Scope = dict[str, Any]
_COMPILED: dict[str, Scope] = {}  # by source, which names the digest of all the user's code


class Workspace(NamedTuple):
    translator: Translator
    machine: tuple[Any, ...]


class _WithoutCompiled(Reach):
    def _open_compiled(self, dispatcher: Any) -> None:
        """What the user has given to numba never runs as Python."""


class Builder:
    def __init__(self, layout: Layout, takes_data: bool) -> None:
        self.layout = layout
        self.takes_data = takes_data
        self._primitives: Scope = {
            f"f{opcode}": meaning.target
            for opcode, meaning in enumerate(layout.meanings)
            if meaning.action is Action.CALL
        }
        self._names: Scope = {"fitness": layout.task.fitness, **self._primitives}
        self.data = _read_only(layout.task.data)
        self.flat_data, rebuilt = self._flatten(self.data, "data")
        self._rebuilt = rebuilt if takes_data else None
        self.reach = Reach(self._names.values())
        if self.reach.names_generator:
            raise InputError(OWN_GENERATOR)
        self.primitives_reach = Reach(self._primitives.values())
        self.draws_in_numba = Reach(self.reach.compiled).is_random
        self._lanes = lanes_of(layout, self.primitives_reach.is_random)
        self._choices = list(choice_tables(layout).values())

    def _flatten(self, value: Any, expression: str) -> tuple[Any, str]:
        """Named tuples as plain ones, and the expression that restores them: the cache can't
        recognise a user's class in another process."""
        if not isinstance(value, tuple) or len(value) > 100:
            return value, expression
        pairs = [self._flatten(item, f"{expression}[{index}]") for index, item in enumerate(value)]
        name = f"Data{len(self._names)}" if hasattr(value, "_fields") else ""
        self._names |= {name: type(value)} if name else {}
        return tuple(
            item for item, _ in pairs
        ), f"{name}({''.join(f'{text}, ' for _, text in pairs)})"

    def draws_in_python(self) -> bool:
        return _WithoutCompiled(self._names.values()).is_random

    def _source(self, is_compiled: bool) -> str:
        lanes = self._lanes if is_compiled else 1
        digest = f"{self.reach.digest()}, {self.reach.versions}"
        return module_source(
            self.layout, lanes, digest, self._rebuilt, self.reach.is_random, is_compiled
        )

    @functools.cached_property
    def python(self) -> Scope:
        allow_nesting(SAFE_NESTING)
        names = ("expose_program", "expose_thunk", "entry", "interpreter")
        decorators = dict.fromkeys(names, lambda same: same)
        return self._execute(
            self._source(is_compiled=False), "<gpsfs>", decorators | {"unsigned": int}
        )

    @functools.cached_property
    def compiled(self) -> Scope:
        """Nothing is compiled until an entry is called."""
        source = self._source(is_compiled=True)
        if source in _COMPILED:
            return _COMPILED[source]
        copiers = {each: Copier(self.reach, may_be_numpy=each) for each in (False, True)}
        copies = {
            name: copiers[self._may_be_numpy(name)].copy(value)
            for name, value in self._names.items()
        }
        for state in self.reach.dataclasses:
            expose_state(state)
        for new_type in self.reach.new_types:
            overload(new_type)(lambda value: lambda value: value)
        trusted = {**USERS_OPTIONS, "boundscheck": False, "forceinline": False}
        decorators = {
            "expose_program": expose_program,
            "expose_thunk": expose_thunk,
            "entry": users_kernel,
            "interpreter": register_jitable(**trusted),
        }
        return _COMPILED.setdefault(
            source,
            self._execute(source, str(_save(source)), decorators | copies | COMPILED_CONVERSIONS),
        )

    def _may_be_numpy(self, name: str) -> bool:
        """A primitive's arguments are Python's own numbers, so NumPy's have to come from itself,
        or from the state."""
        if name not in self._primitives:
            return True
        state = self.layout.task.state
        if state not in typing.get_type_hints(self._primitives[name]).values():
            return Reach([self._primitives[name]]).meets_numpy
        hints = typing.get_type_hints(state)
        kinds = {hints[field.name] for field in dataclasses.fields(state)}  # type: ignore[arg-type]
        return self.primitives_reach.meets_numpy or not kinds <= {bool, int, float}

    def _execute(self, source: str, file: str, names: Scope) -> Scope:
        scope = {"__name__": "gpsfs.compiler.interpreter.runtime", **self._names, **names}
        exec(compile(source, file, "exec"), scope)
        scope.update(names)  # over the module's own imports
        return scope

    def workspace(self, size: int, is_compiled: bool) -> Workspace:
        """Python gets lists, so that the user's functions get Python's own numbers."""
        translator = Translator.empty(self.layout, size)
        lanes = self._lanes if is_compiled else 1
        slots = 2 * size + spare_slots(self.layout) + 4
        make: Callable[[Any, str], Any] = (
            np.array if is_compiled else lambda values, _: list(values)
        )
        stacks = [
            np.zeros(slots * lanes, code) if is_compiled else np.zeros(slots, code).tolist()
            for code in stack_names(self.layout).values()
        ]
        code = translator.code if is_compiled else ([], [], [])
        status = make([0] * 16, "i8")
        return Workspace(
            translator, (*code, status, *stacks, *(make(*table) for table in self._choices))
        )


def _read_only(value: Any) -> Any:
    """All threads share the data, and no individual may leave a trace in it."""
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    elif isinstance(value, tuple):
        value = getattr(type(value), "_make", tuple)(map(_read_only, value))
    return value


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="gpsfs-")


def _save(source: str) -> Path:
    """numba's cache wants a file, and takes a newer one for an edit; so none is written twice."""
    folder = cache_root() or Path(_scratch().name)
    path = folder / f"problem_{xxhash.xxh3_64_hexdigest(source.encode())}.py"
    if not path.exists():
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(source.encode())
        os.utime(partial, (1e9, 1e9))
        partial.replace(path)
    return path

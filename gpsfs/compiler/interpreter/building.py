"""Makes a task's generated module, compiled or as plain Python.

`source.py` writes the module, and it is executed here, with the user's functions among its globals.
The other globals decide whether it is compiled: its decorators are either numba's, or do nothing.

Its *entry points* are the functions that Python calls: `evaluate`, `call` and `call_map`.
"""

import dataclasses
import functools
import os
import tempfile
import typing
from pathlib import Path
from typing import Any

import xxhash
from numba.extending import overload

from gpsfs.compiler.interpreter.data import PlainData, read_only
from gpsfs.compiler.interpreter.instructions import function_name
from gpsfs.compiler.interpreter.layout import OperationKind, TaskLayout
from gpsfs.compiler.interpreter.machine import MachinePlan, MachineWorkspace, lane_count
from gpsfs.compiler.interpreter.nesting import SAFE_NESTING, allow_nesting
from gpsfs.compiler.interpreter.source import UsersCode, module_source
from gpsfs.compiler.interpreter.state import compile_dataclass
from gpsfs.compiler.semantics.conversions import COMPILED_CONVERSIONS, PYTHON_CONVERSIONS
from gpsfs.compiler.semantics.function_copies import FunctionCopier
from gpsfs.compiler.semantics.substitutes import PythonRules
from gpsfs.compiler.user_code.dependencies import Dependencies
from gpsfs.config.errors import InputError
from gpsfs.jit.extensions.callables import compiled_program, compiled_thunk
from gpsfs.jit.extensions.decorators import unchecked_helper, users_kernel
from gpsfs.jit.extensions.symbols import use_unique_symbols
from gpsfs.jit.policy import cache_root, unsigned

OWN_GENERATOR_MESSAGE = (
    "the problem's functions use a random generator that outlives a call, so scores "
    "would depend on their order; draw from numpy.random or random directly"
)

Scope = dict[str, Any]  # the globals of a generated module


def _unchanged(definition: Any) -> Any:
    return definition


# The names that a generated module uses, and whose meaning depends on how it runs.
_NAMES_AS_PYTHON: Scope = {
    "entry_point": _unchanged,
    "interpreter": _unchanged,
    "program_class": _unchanged,
    "thunk": _unchanged,
    "unsigned": int,
    **PYTHON_CONVERSIONS,
}
_NAMES_WHEN_COMPILED: Scope = {
    "entry_point": users_kernel,
    "interpreter": unchecked_helper,
    "program_class": compiled_program,
    "thunk": compiled_thunk,
    "unsigned": unsigned,
    **COMPILED_CONVERSIONS,
}

# To load code from its cache, numba imports the module that the code names as its own. A generated
# module can't be imported, so it borrows the name of one that can.
_MODULE_NAME = "gpsfs.compiler.interpreter.runtime"
_FIXED_FILE_TIME = 1e9  # seconds since 1970; any time would do

# The compiled modules of this process, by their source, which has a digest of the user's code.
_COMPILED_MODULES: dict[str, Scope] = {}


class ModuleBuilder:
    """Makes a task's module, as `python` or `compiled`, and the workspaces for it.

    `takes_data` says whether the fitness has a parameter for the task's data.
    """

    def __init__(self, layout: TaskLayout, takes_data: bool) -> None:
        self.layout = layout
        self.takes_data = takes_data

        self.data = read_only(layout.task.data)  # for a fitness that runs as Python
        plain_data = PlainData(self.data)
        self.plain_data = plain_data.value  # for the compiled `evaluate`
        self._data_expression = plain_data.expression if takes_data else None

        # The user's functions and classes, by the names that the generated module has for them.
        self._primitives: Scope = {
            function_name(opcode): operation.function
            for opcode, operation in enumerate(layout.operations)
            if operation.kind is OperationKind.FUNCTION
        }
        self._users_names: Scope = {
            "fitness": layout.task.fitness,
            **self._primitives,
            **plain_data.classes,
        }

        # All that they depend on, and all that the primitives alone do.
        self.dependencies = Dependencies(self._users_names.values())
        if self.dependencies.names_own_generator:
            raise InputError(OWN_GENERATOR_MESSAGE)
        self.primitives_dependencies = Dependencies(self._primitives.values())
        # Whether a function that the user has given to numba draws random numbers.
        self.draws_in_numba = Dependencies(self.dependencies.compiled).is_random

        lanes = lane_count(layout, primitives_draw=self.primitives_dependencies.is_random)
        self._plan = MachinePlan(layout, lanes)

    def draws_in_python(self) -> bool:
        """Whether any function that the user has not given to numba draws random numbers."""
        return _DependenciesOutsideNumba(self._users_names.values()).is_random

    def workspace(self, size: int, is_compiled: bool) -> MachineWorkspace:
        """New memory for one of the two modules, for individuals of up to `size` nodes."""
        if is_compiled:
            return self._plan.compiled_workspace(size)
        return self._plan.python_workspace(size)

    @functools.cached_property
    def python(self) -> Scope:
        """The module as plain Python, with the user's own functions."""
        allow_nesting(SAFE_NESTING)
        source = self.source(is_compiled=False)
        return _execute(source, "<gpsfs>", self._users_names | _NAMES_AS_PYTHON)

    @functools.cached_property
    def compiled(self) -> Scope:
        """The module for numba. Nothing is compiled until one of its entry points is called."""
        use_unique_symbols()
        source = self.source(is_compiled=True)
        if source not in _COMPILED_MODULES:
            names = self._copies_for_numba() | _NAMES_WHEN_COMPILED
            self._compile_users_types()
            module = _execute(source, str(_saved(source)), names)
            _COMPILED_MODULES.setdefault(source, module)  # another thread may have been faster
        return _COMPILED_MODULES[source]

    def source(self, is_compiled: bool) -> str:
        """The source of one of the two modules."""
        users_code = UsersCode(
            digest=f"{self.dependencies.digest()}, {self.dependencies.versions}",
            is_random=self.dependencies.is_random,
            data_expression=self._data_expression,
        )
        return module_source(self.layout, self._plan, users_code, is_compiled)

    def _copies_for_numba(self) -> Scope:
        """The user's names, with copies of their functions that give Python's results compiled."""
        functions = self.dependencies.functions
        numpy_copier = FunctionCopier(functions, PythonRules(may_be_numpy=True))
        plain_copier = FunctionCopier(functions, PythonRules(may_be_numpy=False))

        copies = {}
        for name, value in self._users_names.items():
            is_plain = name in self._primitives and not self._may_meet_numpy(value)
            copier = plain_copier if is_plain else numpy_copier
            copies[name] = copier.copy(value)
        return copies

    def _may_meet_numpy(self, primitive: Any) -> bool:
        """Whether a primitive may compute with NumPy's scalars, which need more careful rules.

        Its arguments are Python's own numbers, so NumPy's have to come from its own code, or from
        the state. There they may be in an array, or have been left by another primitive.
        """
        state: Any = self.layout.task.state
        takes_state = state in typing.get_type_hints(primitive).values()
        if not takes_state:
            return Dependencies([primitive]).uses_numpy

        hints = typing.get_type_hints(state)
        field_types = {hints[field.name] for field in dataclasses.fields(state)}
        has_only_numbers = field_types <= {bool, int, float}
        return self.primitives_dependencies.uses_numpy or not has_only_numbers

    def _compile_users_types(self) -> None:
        """Let compiled code call the user's dataclasses, and their `NewType`s."""
        for dataclass in self.dependencies.dataclasses:
            compile_dataclass(dataclass)
        for new_type in self.dependencies.new_types:
            # The outer lambda gets the argument's type, and returns the code: `Level(3)` is 3.
            overload(new_type)(lambda value: lambda value: value)


class _DependenciesOutsideNumba(Dependencies):
    """What some functions depend on, leaving out those that the user has given to numba."""

    def open_numba_function(self, dispatcher: Any) -> None:
        """Leave it unopened, since such a function never runs as Python."""


def _execute(source: str, file_name: str, names: Scope) -> Scope:
    """Run a module's source with these names already defined, and return its globals."""
    scope = {"__name__": _MODULE_NAME, **names}
    exec(compile(source, file_name, "exec"), scope)
    return scope


def _saved(source: str) -> Path:
    """The file that holds a source, which numba's cache needs. It is written if it is new."""
    folder = cache_root() or Path(_temporary_folder().name)
    path = folder / f"problem_{xxhash.xxh3_64_hexdigest(source.encode())}.py"
    if not path.exists():
        # Several processes may write it at once. All give it the same time, since numba takes a
        # change of time for an edit, and would compile again.
        unfinished = path.with_suffix(f".{os.getpid()}")
        unfinished.write_bytes(source.encode())
        os.utime(unfinished, (_FIXED_FILE_TIME, _FIXED_FILE_TIME))
        unfinished.replace(path)
    return path


@functools.cache
def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    """For when there is no cache. It is removed when the process ends."""
    return tempfile.TemporaryDirectory(prefix="gpsfs-")

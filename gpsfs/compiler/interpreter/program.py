"""The `program` that a fitness gets when it runs as Python.

A compiled fitness gets the generated class of the same name; see `source.py`. Only that one's
`depth` is here, since numba has to be told of an attribute.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload_attribute

from gpsfs.compiler.interpreter.machine import STATUS, TREE_DEPTH
from gpsfs.jit.extensions.callables import ProgramType
from gpsfs.jit.extensions.decorators import USERS_INLINED_OPTIONS


class LoadedMachine(NamedTuple):
    """A machine that holds one individual's code, and the generated module that runs it."""

    module: dict[str, Any]
    machine: tuple[Any, ...]


class Program:
    """One individual. It can be called, mapped over a table, measured with `len`, and printed.

    It runs on the `compiled` machine, if there is one. A call that fails there is made again as
    Python, before the fitness can catch an error that Python would not have raised. The machine for
    that is loaded only when it is needed. `show` gives the individual's trees as text.
    """

    def __init__(
        self,
        compiled: LoadedMachine | None,
        load_as_python: Callable[[], LoadedMachine],
        size: int,
        depth: int,
        show: Callable[[], str],
    ) -> None:
        self._compiled = compiled
        self._as_python: LoadedMachine | None = None
        self._load_as_python = load_as_python
        self._size = size
        self._depth = depth
        self._show = show

    def __call__(self, *inputs: Any) -> Any:
        """The main tree's value for these inputs, which follow the state if the task has one."""
        return self._run("call", inputs)

    def map(self, table: Any) -> Any:
        """An array of the main tree's values, for a table with a row of inputs for each case."""
        return self._run("call_map", (np.asarray(table),))

    def __len__(self) -> int:
        """The number of nodes in all the trees."""
        return self._size

    @property
    def depth(self) -> int:
        """The depth of the deepest tree. That of a single node is 0."""
        return self._depth

    def __repr__(self) -> str:
        return self._show()

    def _run(self, entry_point: str, arguments: tuple[Any, ...]) -> Any:
        if self._compiled is not None:
            module, machine = self._compiled
            try:
                return module[entry_point](machine, *arguments)
            except Exception:
                self._compiled = None  # its later calls go straight to Python

        if self._as_python is None:
            self._as_python = self._load_as_python()
        module, machine = self._as_python
        return module[entry_point](machine, *arguments)


@overload_attribute(ProgramType, "depth", jit_options=USERS_INLINED_OPTIONS, strict=False)  # type: ignore[untyped-decorator]
def compiled_depth(program: Any) -> Any:
    """The code of `program.depth` in a compiled fitness."""
    return lambda program: program.machine[STATUS][TREE_DEPTH]

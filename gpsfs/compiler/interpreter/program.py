"""The `program` that a fitness gets when it runs as Python.

A compiled fitness gets the generated class of the same name; see `source.py`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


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
        show: Callable[[], str],
    ) -> None:
        self._compiled = compiled
        self._as_python: LoadedMachine | None = None
        self._load_as_python = load_as_python
        self._size = size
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

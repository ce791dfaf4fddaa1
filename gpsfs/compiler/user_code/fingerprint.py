"""Digests of a user's problem, by which edits that are in none of its files are noticed."""

import time
from collections.abc import Iterable, Iterator
from types import CodeType
from typing import Any

import numpy as np

from gpsfs.compiler.definition import Definition
from gpsfs.compiler.problem import PlainProblem
from gpsfs.compiler.user_code.dependencies import GENERATORS, Reach
from gpsfs.compiler.user_code.writes import Writes

# By id: an object that running changes, kept so that no other gets its id, and its first digest.
_FIRST_SEEN: dict[int, tuple[Any, str]] = {}
_LONGEST_SESSION = 30 * 24 * 3600  # seconds


def fingerprint(kind: object) -> str:
    """The SHA-256 of all the code and values that a problem reaches.

    It is the same in every process, wherever the code stands, and after the problem has run.
    """
    root = kind.function if isinstance(kind, Definition) else kind
    return _BeforeRunning(root, Writes(Reach([root]).objects)).digest()


def data_fingerprint(problem: object) -> str | None:
    """The SHA-256 of the numbers that a task works on, wherever its set-up has read them."""
    if not isinstance(problem, PlainProblem):
        return None
    task = problem.task
    root = (task.data, task.fitness, task.residuals, tuple(filter(callable, task.primitives)))
    return _Numbers(root, Writes(Reach([root]).objects)).digest()


def _is_clock_time(value: object) -> bool:
    """Such as `START = time.time()`, for a fitness that logs how long it has run."""
    return type(value) is float and 0 <= time.time() - value < _LONGEST_SESSION


class _BeforeRunning(Reach):
    """What the problem's own code does to a variable or a container is no edit."""

    def __init__(self, root: object, writes: Writes) -> None:
        self._writes = writes
        super().__init__([root])

    def _visit_members(self, owner: Any, members: Iterable[tuple[Any, Any]]) -> None:
        assigned = self._writes.assigned
        kept = [(key, value) for key, value in members if (id(owner), key) not in assigned]
        super()._visit_members(owner, kept)

    def _visit(self, value: Any) -> None:
        super()._visit(None if _is_clock_time(value) else value)

    def _open(self, value: Any) -> None:
        if id(value) in self._writes.filled or isinstance(value, (*GENERATORS, Iterator)):
            if id(value) not in _FIRST_SEEN:
                _FIRST_SEEN[id(value)] = (value, Reach([value]).digest())
            self._note(_FIRST_SEEN[id(value)][1])
        else:
            super()._open(value)


class _Numbers(_BeforeRunning):
    """Only numbers and arrays. Text, such as a scratch folder's name, may differ in each set-up."""

    def _note(self, *facts: object) -> None:
        pass

    def _visit_code(self, code: CodeType) -> None:
        """It differs between versions of Python, and an edit to it shows in its file."""

    def _visit(self, value: Any) -> None:
        if type(value) is int:
            self._digest.update(hex(value).encode())
        elif type(value) in (bool, float) and not _is_clock_time(value):
            self._digest.update(f"{value:.6e}".encode())
        else:
            super()._visit(value)

    def _visit_all(self, values: Iterable[Any]) -> None:
        for value in values:
            self._visit(value)

    def _open_array(self, array: np.ndarray[Any, Any]) -> None:
        if array.dtype.kind == "f":  # another processor may compute other last digits
            with np.errstate(over="ignore"):
                array = array.astype(np.float32)
        super()._open_array(array)

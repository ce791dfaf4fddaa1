"""Digests of a user's problem, by which a resume notices edits that are in none of its files.

`fingerprint` is for a problem that is passed from Python, as from a notebook, and covers its code
and values. `data_fingerprint` is for any task, and covers the numbers that its set-up has read.

Both must stay the same after the problem has run, so they leave out what its own code changes.
They vary the walk of `value_walk.py`, which explains visiting and opening.
"""

import time
from collections.abc import Iterable, Iterator
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from gpsfs.compiler.definition import ProblemFunction
from gpsfs.compiler.problem import TaskProblem
from gpsfs.compiler.user_code.dependencies import GENERATOR_TYPES, Dependencies
from gpsfs.compiler.user_code.value_walk import Binding
from gpsfs.compiler.user_code.writes import find_writes

_LONGEST_PROCESS_SECONDS = 30 * 24 * 3600  # a time further back is taken for an ordinary number


class _FirstDigest(NamedTuple):
    value: Any  # kept, so that no other object gets its id
    digest: str


# For each object that changes as a problem runs, by id: its digest when this process first met it.
_FIRST_DIGESTS: dict[int, _FirstDigest] = {}


def fingerprint(kind: object) -> str:
    """The SHA-256 of all the code and values that a problem's function or class reaches.

    It is the same in every process, wherever the code stands, and after the problem has run.
    """
    root = kind.function if isinstance(kind, ProblemFunction) else kind
    return _FingerprintWalk(root).digest()


def data_fingerprint(problem: object) -> str | None:
    """The SHA-256 of the numbers that a task works on, or None for a problem that is no task."""
    if not isinstance(problem, TaskProblem):
        return None
    task = problem.task
    functions = tuple(member for member in task.primitives if callable(member))
    used = (task.data, task.fitness, task.residuals, functions, *task.scores.values())
    return _NumbersWalk(used).digest()


def numbers_fingerprint(functions: Iterable[object]) -> str:
    """The SHA-256 of the numbers that some functions reach."""
    return _NumbersWalk(tuple(functions)).digest()


class _FingerprintWalk(Dependencies):
    """Sees a problem as it was before it ran.

    A variable that the problem's code assigns, such as a counter, is left out. An object that it
    changes in place, such as a cache or a generator, counts as it was when it was first met.
    """

    def __init__(self, root: object) -> None:
        self._writes = find_writes(Dependencies([root]).objects)
        super().__init__([root])

    def _visit(self, value: Any) -> None:
        super()._visit(None if _is_clock_time(value) else value)

    def _visit_bindings(self, owner: Any, items: Iterable[tuple[Any, Any]]) -> None:
        unassigned = []
        for key, value in items:
            if Binding(id(owner), key) not in self._writes.assigned:
                unassigned.append((key, value))
        super()._visit_bindings(owner, unassigned)

    def _open(self, value: Any) -> None:
        changes_with_use = isinstance(value, (*GENERATOR_TYPES, Iterator))
        if changes_with_use or id(value) in self._writes.mutated:
            self._note(_first_digest(value))
        else:
            super()._open(value)


class _NumbersWalk(_FingerprintWalk):
    """Digests only numbers and arrays, since text may differ in each set-up of the same problem.

    An example is the name of a scratch folder. Floats count to about seven digits, since another
    processor may compute other last digits.
    """

    def _note(self, *facts: object) -> None:
        """Leave out all text."""

    def _visit_code(self, code: CodeType) -> None:
        """Leave it out: it differs between versions of Python, and its file is watched anyway."""

    def _visit(self, value: Any) -> None:
        if type(value) is int:
            self._hash.update(hex(value).encode())
        elif type(value) in (bool, float) and not _is_clock_time(value):
            self._hash.update(f"{value:.6e}".encode())
        else:
            super()._visit(value)

    def _visit_all(self, values: Iterable[Any]) -> None:
        """Take them one by one, since a list that is noted in bulk would be left out as text."""
        for value in values:
            self._visit(value)

    def _visit_array(self, array: np.ndarray[Any, Any]) -> None:
        if array.dtype.kind == "f":  # floats
            with np.errstate(over="ignore"):
                array = array.astype(np.float32)
        super()._visit_array(array)


def _first_digest(value: Any) -> str:
    if id(value) not in _FIRST_DIGESTS:
        _FIRST_DIGESTS[id(value)] = _FirstDigest(value, Dependencies([value]).digest())
    return _FIRST_DIGESTS[id(value)].digest


def _is_clock_time(value: object) -> bool:
    """Whether it looks like a recent `time.time()`, which would differ in each process.

    A fitness that logs how long it has run may keep one, as in `START = time.time()`.
    """
    if type(value) is not float:
        return False
    age = time.time() - value
    return 0 <= age < _LONGEST_PROCESS_SECONDS

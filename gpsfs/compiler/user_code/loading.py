"""Loads a problem from a user's file, as in `problem: mine.py`."""

from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from gpsfs.compiler.definition import ProblemFunction
from gpsfs.compiler.export.recording import ProblemFile
from gpsfs.compiler.problem import TaskProblem
from gpsfs.compiler.user_code.user_file import UserFile
from gpsfs.gp.problem import Problem, ProblemKind

_MODULE_NAME = "gpsfs_user_problem"  # the `__name__` under which every problem's file runs


class FileProblem(UserFile):
    """The `ProblemKind` that a file defines. Raises ValueError if the file has none."""

    def __init__(self, path: Path, expected_digests: list[str] | None = None) -> None:
        super().__init__(path, _MODULE_NAME, expected_digests)
        self._kind = _find_problem_in(self.module, path)
        self.settings_model = self._kind.settings_model
        self.files = self._kind.files

    def __call__(self, settings: Any, seed: int) -> Problem:
        """Make the problem, with its own modules in place of those of any other file."""
        self.import_hook.install()
        problem = self._kind(settings, seed)
        if isinstance(problem, TaskProblem):
            # A worker process is to load the file too, and not be sent the function.
            problem.make_again = partial(self, dict(settings), seed)
            problem.file = ProblemFile(self.sources[0], self.contents, dict(settings), seed)
        return problem

    def __reduce__(self) -> tuple[Any, ...]:
        """Have another process load the file, since what a module holds can't always be pickled."""
        return FileProblem, (self.sources[0], self.digests)


def _find_problem_in(module: ModuleType, path: Path) -> ProblemKind:
    """The one problem that a module defines, or among several the one named `problem`."""
    found: dict[str, ProblemKind] = {
        name: value for name, value in vars(module).items() if _is_problem(value)
    }
    if "problem" in found:
        return found["problem"]

    names = list(found)
    if len(names) == 1:
        return found[names[0]]
    has = f"{' and '.join(names)}; add problem = {names[0]}" if names else "none"
    raise ValueError(f"{path} needs one function marked @gpsfs.problem, and has {has}")


def _is_problem(value: object) -> bool:
    """A subclass of `Problem` counts only if the file defines it, and not if it imports it."""
    if isinstance(value, type) and issubclass(value, Problem):
        return value.__module__ == _MODULE_NAME
    return isinstance(value, ProblemFunction)

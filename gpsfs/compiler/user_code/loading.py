"""Loads a problem from a user's file, as in `problem: mine.py`."""

import hashlib
import importlib
import sys
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from gpsfs.compiler.definition import ProblemFunction
from gpsfs.compiler.diagnosis import users_traceback
from gpsfs.compiler.export.recording import ProblemFile
from gpsfs.compiler.problem import TaskProblem
from gpsfs.compiler.seeding import seeded
from gpsfs.compiler.user_code.imported_modules import ImportHook, ModuleSource
from gpsfs.config.errors import InputError
from gpsfs.gp.problem import Problem, ProblemKind

_MODULE_NAME = "gpsfs_user_problem"  # the `__name__` under which every problem's file runs


class FileProblem:
    """The `ProblemKind` that a file defines. Raises ValueError if the file can't be loaded.

    `sources` lists the file, and then the user's modules that it imports. With `expected_digests`,
    one for each of those, an InputError is raised if any has changed.
    """

    def __init__(self, path: Path, expected_digests: list[str] | None = None) -> None:
        main = ModuleSource(path, path.read_bytes())
        self._import_hook = ImportHook()
        module = _load(main, self._import_hook)
        self._kind = _find_problem_in(module, path)
        self.settings_model = self._kind.settings_model
        self.files = self._kind.files

        sources = [main, *_imported_sources(self._import_hook, path.parent)]
        self.sources = tuple(source.path for source in sources)
        self._contents = {str(source.path): source.content for source in sources}
        self._digests = [hashlib.sha256(source.content).hexdigest() for source in sources]
        if expected_digests is not None and expected_digests != self._digests:
            raise InputError(
                f"{path}, or a module that it imports, has changed since the run started"
            )

    def __call__(self, settings: Any, seed: int) -> Problem:
        """Make the problem, with its own modules in place of those of any other file."""
        self._import_hook.install()
        problem = self._kind(settings, seed)
        if isinstance(problem, TaskProblem):
            # A worker process is to load the file too, and not be sent the function.
            problem.make_again = partial(self, dict(settings), seed)
            problem.file = ProblemFile(self.sources[0], self._contents, dict(settings), seed)
        return problem

    def __reduce__(self) -> tuple[Any, ...]:
        """Have another process load the file, since what a module holds can't always be pickled."""
        return FileProblem, (self.sources[0], self._digests)


def _load(main: ModuleSource, hook: ImportHook) -> ModuleType:
    """Run a problem's file. Fills the hook with the user's modules that it imports, or may."""
    hook.install()
    folder = str(main.path.parent)
    sys.path.insert(0, folder)
    importlib.invalidate_caches()
    try:
        hook.add_imports_of(main.content)
        hook.forget_stale_modules()
        module = _execute(main)

        # The file may have added folders to `sys.path`, in which more modules are found. If it has
        # used a stale one of those, it has to run again.
        hook.add_imports_of(main.content)
        if hook.forget_stale_modules():
            module = _execute(main)
    finally:
        hook.is_recording = False
        # The folder stays, in the last place, for a function that imports by a computed name.
        sys.path.remove(folder)
        if folder not in sys.path:
            sys.path.append(folder)
    return module


def _execute(main: ModuleSource) -> ModuleType:
    module = ModuleType(_MODULE_NAME)
    module.__file__ = str(main.path)
    sys.modules[_MODULE_NAME] = module
    try:
        with seeded(0):  # not the run's seed, since a file is loaded once for a whole batch
            exec(compile(main.content, main.path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise ValueError(f"{main.path} can't be loaded:\n{users_traceback(error)}") from None
    return module


def _imported_sources(hook: ImportHook, folder: Path) -> list[ModuleSource]:
    """The user's modules, in the order in which checkpoints number them.

    Those in the problem's folder that its file has imported already come first, since checkpoints
    of format 1 know only of those.
    """
    first = []
    others = []
    for name in sorted(hook.sources):
        source = hook.sources[name]
        if source.path.is_relative_to(folder) and name in sys.modules:
            first.append(source)
        else:
            others.append(source)
    return first + others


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

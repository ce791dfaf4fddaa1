"""Problems in users' files."""

import hashlib
import importlib
import sys
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from gpsfs.compiler.definition import Definition
from gpsfs.compiler.diagnosis import users_traceback
from gpsfs.compiler.problem import PlainProblem
from gpsfs.compiler.seeding import seeded
from gpsfs.compiler.user_code.imported_modules import Helper, Helpers
from gpsfs.config.errors import InputError
from gpsfs.gp.problem import Problem, ProblemKind

_MODULE_NAME = "gpsfs_user_problem"


class FileProblem:
    """Another process loads the file itself, since what a module holds can't always be sent."""

    def __init__(self, path: Path, expected: list[str] | None = None) -> None:
        """Raises ValueError."""
        content = path.read_bytes()
        self._helpers = Helpers()
        module, helpers = _load(path, content, self._helpers)
        self._kind = _find(module, path)
        self.sources = (path, *(helper.path for helper in helpers))
        contents = (content, *(helper.content for helper in helpers))
        self._digests = [hashlib.sha256(each).hexdigest() for each in contents]
        if expected not in (None, self._digests):
            raise InputError(
                f"{path}, or a module that it imports, has changed since the run started"
            )
        self.settings_model, self.files = self._kind.settings_model, self._kind.files

    def __reduce__(self) -> tuple[Any, ...]:
        return FileProblem, (self.sources[0], self._digests)

    def __call__(self, settings: Any, seed: int) -> Problem:
        self._helpers.install()
        problem = self._kind(settings, seed)
        if isinstance(problem, PlainProblem):
            problem.remake = partial(self, dict(settings), seed)
        return problem


def _load(path: Path, content: bytes, helpers: Helpers) -> tuple[ModuleType, list[Helper]]:
    """Run a file, and find the user's modules that it imports, then or later."""
    helpers.install()
    folder = str(path.parent)
    sys.path.insert(0, folder)
    importlib.invalidate_caches()
    try:
        helpers.add_imports_of(content)
        helpers.forget_stale()
        module = _execute(path, content)
        helpers.add_imports_of(content)  # the file may have added folders to `sys.path`
        if helpers.forget_stale():
            module = _execute(path, content)
    finally:
        helpers.is_recording = False
        sys.path.remove(folder)
        if folder not in sys.path:  # for imports inside functions, by a computed name
            sys.path.append(folder)

    def rank(name: str) -> tuple[bool, str]:
        """Checkpoints number the helpers, and format 1 began with only the first kind."""
        is_beside = helpers.found[name].path.is_relative_to(folder)
        return not (is_beside and name in sys.modules), name

    return module, [helpers.found[name] for name in sorted(helpers.found, key=rank)]


def _execute(path: Path, content: bytes) -> ModuleType:
    module = sys.modules[_MODULE_NAME] = ModuleType(_MODULE_NAME)
    module.__file__ = str(path)
    try:
        with seeded(0):  # a file is loaded once for all the seeds of a batch
            exec(compile(content, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise ValueError(f"{path} can't be loaded:\n{users_traceback(error)}") from None
    return module


def _find(module: ModuleType, path: Path) -> ProblemKind:
    found: dict[str, Any] = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, Definition)
        or (
            isinstance(value, type)
            and issubclass(value, Problem)
            and value.__module__ == _MODULE_NAME
        )
    }
    if "problem" not in found and len(found) != 1:
        have = f"{' and '.join(found)}; add problem = {next(iter(found))}" if found else "none"
        raise ValueError(f"{path} needs one function marked @gpsfs.problem, and has {have}")
    kind: ProblemKind = found.get("problem") or found.popitem()[1]
    return kind

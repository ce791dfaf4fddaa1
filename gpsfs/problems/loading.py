"""Problems in users' files."""

import hashlib
import importlib
import sys
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from gpsfs.config.errors import InputError
from gpsfs.gp.problem import Problem, ProblemKind
from gpsfs.problems.plain.definition import Definition
from gpsfs.problems.plain.diagnosis import users_traceback
from gpsfs.problems.plain.origin import is_users_file
from gpsfs.problems.plain.problem import PlainProblem

_MODULE_NAME = "gpsfs_user_problem"
# The modules that the last problem imported from its folder. The next one imports its own.
_helpers: list[str] = []


class FileProblem:
    """Another process loads the file itself, since what a module holds can't always be sent."""

    def __init__(self, path: Path, expected: list[str] | None = None) -> None:
        """Raises ValueError."""
        module = _execute(path)
        self._kind = _find(module, path)
        self.sources = (path, *(Path(str(sys.modules[name].__file__)) for name in _helpers))
        self._digests = [hashlib.sha256(source.read_bytes()).hexdigest() for source in self.sources]
        if expected not in (None, self._digests):
            raise InputError(f"{path}, or a module beside it, has changed since the run started")
        self.settings_model, self.files = self._kind.settings_model, self._kind.files

    def __reduce__(self) -> tuple[Any, ...]:
        return FileProblem, (self.sources[0], self._digests)

    def __call__(self, settings: Any, seed: int) -> Problem:
        problem = self._kind(settings, seed)
        if isinstance(problem, PlainProblem):
            problem.remake = partial(self, dict(settings), seed)
        return problem


def _execute(path: Path) -> ModuleType:
    while _helpers:
        sys.modules.pop(_helpers.pop(), None)
    module = sys.modules[_MODULE_NAME] = ModuleType(_MODULE_NAME)
    module.__file__ = str(path)
    before, folder = set(sys.modules), str(path.parent)
    sys.path.insert(0, folder)
    importlib.invalidate_caches()
    # Python's own bytecode files would miss an edit that is made within the same second.
    writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise ValueError(f"{path} can't be loaded:\n{users_traceback(error)}") from None
    finally:
        sys.dont_write_bytecode = writes_none
        sys.path.remove(folder)
        sys.path += [folder] * (folder not in sys.path)  # for imports inside functions
        for name in sorted(sys.modules.keys() - before):
            file = getattr(sys.modules[name], "__file__", None)
            if (
                is_users_file(file)
                and Path(str(file)).is_relative_to(folder)
                and not name.startswith("gpsfs.")
            ):
                _helpers.append(name)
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

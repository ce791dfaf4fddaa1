"""Problems by name or by file. Each is imported only when it is used."""

import pkgutil
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from gpsfs.config.entries import Written
from gpsfs.config.errors import quoted
from gpsfs.config.values import existing_file
from gpsfs.gp.problem import Problem, ProblemKind

PROBLEMS = {
    "eigenvalue": "gpsfs.problems.eigenvalue:Eigenvalue",
    "filter": "gpsfs.problems.filter:Filter",
    "ant": "gpsfs.problems.ant.problem:Ant",
    "multiplexer": "gpsfs.problems.multiplexer:multiplexer",
    "regression": "gpsfs.problems.regression.problem:Regression",
    "twobox": "gpsfs.problems.twobox:twobox",
    "lawnmower": "gpsfs.problems.lawnmower:lawnmower",
}
_MODULE_NAME = "gpsfs_user_problem"


class Found(NamedTuple):
    name: str  # one that finds it from any folder
    kind: ProblemKind
    sources: tuple[Path, ...] = ()  # its file, and the modules beside it that it imports


def find_problem(name: object) -> Found:
    """Raises ValueError."""
    text = str(name)
    if isinstance(name, Written) and name.original is not None:
        return Found(text, name.original)
    if text.lower() in PROBLEMS:
        return Found(text.lower(), pkgutil.resolve_name(PROBLEMS[text.lower()]))
    if text.lower().endswith(".py"):
        return _load(existing_file(name))
    if text.startswith("python:"):
        raise ValueError(
            f"this one was passed from Python; call gpsfs.resume(folder, {{'problem': {text[7:]}}})"
        )
    raise ValueError(f"expected one of {', '.join(PROBLEMS)}, or a .py file, not {quoted(name)}")


def _load(path: Path) -> Found:
    """The module is not left importable, so that worker processes are sent its code."""
    from gpsfs.problems.plain.definition import Definition
    from gpsfs.problems.plain.diagnosis import users_traceback

    module = sys.modules[_MODULE_NAME] = ModuleType(_MODULE_NAME)
    module.__file__ = str(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise ValueError(f"{path} can't be loaded:\n{users_traceback(error)}") from None
    finally:
        del sys.modules[_MODULE_NAME]
    found = {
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
    return Found(
        str(path),
        found.get("problem") or found.popitem()[1],
        (path, *_neighbours(module, path.parent)),
    )


def _neighbours(module: ModuleType, folder: Path) -> list[Path]:
    """The files in the folder whose modules, functions or classes the module has, and so on."""
    modules = [module]
    for current in modules:
        for value in list(vars(current).values()):
            home = (
                value
                if isinstance(value, ModuleType)
                else sys.modules.get(str(getattr(value, "__module__", "")))
            )
            file = getattr(home, "__file__", None)
            if home and file and home not in modules and Path(file).parent == folder:
                modules.append(home)
    return [Path(str(each.__file__)) for each in modules[1:]]

"""Problems by name or by file. Each is imported only when it is used."""

import pkgutil
from pathlib import Path
from typing import NamedTuple

from gpsfs.config.entries import Written
from gpsfs.config.errors import quoted
from gpsfs.config.values import existing_file
from gpsfs.gp.model import SavedModels
from gpsfs.gp.problem import Problem, ProblemKind

PROBLEMS = {
    "eigenvalue": "gpsfs.circuits.eigenvalue:Eigenvalue",
    "filter": "gpsfs.circuits.filter:Filter",
    "ant": "gpsfs.samples.ant.problem:Ant",
    "multiplexer": "gpsfs.samples.multiplexer:multiplexer",
    "regression": "gpsfs.formulas.problem:Regression",
    "twobox": "gpsfs.samples.twobox:twobox",
    "lawnmower": "gpsfs.samples.lawnmower:lawnmower",
}


class Found(NamedTuple):
    name: str  # one that finds it from any folder
    kind: ProblemKind
    sources: tuple[Path, ...] = ()  # its file, and the user's modules that it imports


def is_built_in(name: object) -> bool:
    return str(name).lower() in PROBLEMS


def find_problem(name: object) -> Found:
    """Raises ValueError."""
    text = str(name)
    if isinstance(name, Written) and name.original is not None:
        return Found(text, name.original)
    if is_built_in(text):
        return Found(text.lower(), pkgutil.resolve_name(PROBLEMS[text.lower()]))
    if text.lower().endswith(".py"):
        from gpsfs.compiler.user_code.loading import FileProblem

        loaded = FileProblem(existing_file(name))
        return Found(str(loaded.sources[0]), loaded, loaded.sources)
    if text.startswith("python:"):
        raise ValueError(
            f"this one was passed from Python; call gpsfs.resume(folder, {{'problem': {text[7:]}}})"
        )
    raise ValueError(f"expected one of {', '.join(PROBLEMS)}, or a .py file, not {quoted(name)}")


def saved_models(name: str, folder: Path) -> SavedModels | None:
    """The models in a finished run's folder. A user's problem is not asked, since that runs it."""
    if not is_built_in(name):
        return None
    kind = find_problem(name).kind
    if isinstance(kind, type) and issubclass(kind, Problem):
        return kind.saved_models(folder)
    return None

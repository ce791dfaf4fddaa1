"""Finds the problem that the key `problem` names: a built-in one, a file, or a Python object."""

import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

from gpsfs.config.entries import OBJECT_PREFIX, LocatedText
from gpsfs.config.errors import quoted
from gpsfs.config.values import existing_file
from gpsfs.gp.model import SavedModels
from gpsfs.gp.problem import ProblemKind

# Where each built-in `ProblemKind` is, as "module:name". It is imported only when it is used.
BUILT_IN_PROBLEMS = {
    "circuit": "gpsfs.circuits.design.kind:circuit",
    "eigenvalue": "gpsfs.circuits.eigenvalue:Eigenvalue",
    "filter": "gpsfs.circuits.filter:Filter",
    "impedance": "gpsfs.circuits.equivalent.impedance:Impedance",
    "zth": "gpsfs.circuits.equivalent.zth:Zth",
    "ant": "gpsfs.samples.ant.problem:Ant",
    "multiplexer": "gpsfs.samples.multiplexer:multiplexer",
    "regression": "gpsfs.samples.regression:regression",
    "twobox": "gpsfs.samples.twobox:twobox",
    "lawnmower": "gpsfs.samples.lawnmower:lawnmower",
}


class FoundProblem(NamedTuple):
    """What a value of the key `problem` stands for."""

    name: str  # one that finds it again from any folder
    kind: ProblemKind
    sources: tuple[Path, ...] = ()  # a user's file, and the user's modules that it imports


@runtime_checkable
class _ReadsSavedModels(Protocol):
    """A kind of problem that has `Problem.saved_models`. One that `@problem` makes lacks it."""

    def saved_models(self, folder: Path) -> SavedModels | None: ...


def is_built_in(name: object) -> bool:
    """Whether the name is one of `BUILT_IN_PROBLEMS`, in any letter case."""
    return str(name).lower() in BUILT_IN_PROBLEMS


def find_problem(name: object) -> FoundProblem:
    """The problem for a value of the key `problem`. A user's file is run to find it.

    Raises ValueError, with a message for the user, if there is no such problem.
    """
    text = str(name)
    # A problem that was passed from Python as an object travels with the text that names it.
    if isinstance(name, LocatedText) and name.python_object is not None:
        return FoundProblem(text, name.python_object)

    if is_built_in(text):
        built_in_name = text.lower()
        return FoundProblem(built_in_name, pkgutil.resolve_name(BUILT_IN_PROBLEMS[built_in_name]))

    if text.lower().endswith(".py"):
        # Only here, since the compiler of users' code is slow to import.
        from gpsfs.compiler.user_code.loading import FileProblem

        kind = FileProblem(existing_file(name))
        return FoundProblem(str(kind.sources[0]), kind, kind.sources)

    if text.startswith(OBJECT_PREFIX):
        object_name = text.removeprefix(OBJECT_PREFIX)
        advice = f"call gpsfs.resume(folder, {{'problem': {object_name}}})"
        raise ValueError(f"this one was passed from Python; {advice}")
    raise ValueError(
        f"expected one of {', '.join(BUILT_IN_PROBLEMS)}, or a .py file, not {quoted(name)}"
    )


def saved_models(name: str, folder: Path) -> SavedModels | None:
    """The models in the folder of a finished run of the named problem, if it leaves any.

    A user's problem is not asked, since that would run code which only the folder names.
    """
    if not is_built_in(name):
        return None
    kind = find_problem(name).kind
    if isinstance(kind, _ReadsSavedModels):
        return kind.saved_models(folder)
    return None


def summary_details(name: str) -> Mapping[str, str]:
    """The named problem's `Problem.summary_details`. A run need not have every one of them.

    A user's problem is not asked, since that would run code which only a run's folder names.
    """
    if not is_built_in(name):
        return {}
    return getattr(find_problem(name).kind, "summary_details", {})  # `@problem` makes none

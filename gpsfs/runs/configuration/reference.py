"""The rows of `gpsfs keys`: every key and method option, from the models that declare them."""

from collections.abc import Iterator
from pathlib import Path

from gpsfs.config.errors import InputError
from gpsfs.config.methods import OneOf
from gpsfs.config.parameters import Parameters
from gpsfs.config.reference import KeyHelp, keys_of
from gpsfs.config.sources import add_file
from gpsfs.gp.operators.table import OPERATORS
from gpsfs.gp.problem import ProblemKind
from gpsfs.gp.selection.table import SELECTIONS
from gpsfs.problems import BUILT_IN_PROBLEMS, FoundProblem, find_problem
from gpsfs.runs.configuration.settings import RunSettings

# No model declares these two, since they are gone by the time that keys are validated.
_INCLUDE = KeyHelp(
    "include",
    "file, or list",
    "none",
    "Files that are read first, so that this one overrides them.",
)
_POPSIZE = KeyHelp(
    "popsize",
    "integer",
    "none",
    "Instead of pop_size: the total, divided evenly among the subpopulations.",
)


def known_keys(problem_kind: ProblemKind | None) -> list[KeyHelp]:
    """Return the general keys, and then the `app.*` keys of a problem if one is given."""
    keys = []
    for each in keys_of(RunSettings):
        keys.append(each)
        if each.key == "pop_size":
            keys.append(_POPSIZE)
    if problem_kind is not None:
        keys += keys_of(problem_kind.settings_model, "app.")
    return keys


def reference_sections(problem: str | None = None) -> Iterator[tuple[str, list[KeyHelp]]]:
    """Yield the title and the keys of each section of the key reference.

    `problem` is a problem's name, its .py file, or a YAML file that names it. With None, the keys
    of all the built-in problems are listed.
    """
    problems = _problems_to_list(problem)
    yield "General keys", [_INCLUDE, *known_keys(None)]
    yield "Operators and their options", list(_methods_and_options(OPERATORS))
    yield "Selection methods and their options", list(_methods_and_options(SELECTIONS))
    for found in problems:
        keys = list(keys_of(found.kind.settings_model, "app."))
        if keys:
            yield f"Keys of the {found.name} problem", keys


def _problems_to_list(problem: str | None) -> list[FoundProblem]:
    if problem and problem.lower().endswith((".yaml", ".yml")):
        parameters = Parameters()
        add_file(parameters, Path(problem))
        problem = parameters.get("problem")

    names = [problem] if problem else list(BUILT_IN_PROBLEMS)
    try:
        return [find_problem(name) for name in names]
    except ValueError as error:
        raise InputError(f"problem: {error}") from None


def _methods_and_options(choice: OneOf) -> Iterator[KeyHelp]:
    """Yield a row for each method, with its docstring as the meaning, and one for each option."""
    for name, method in choice.table.items():
        docstring = method.__doc__ or ""
        yield KeyHelp(name, type="", default="", meaning=" ".join(docstring.split()))
        yield from keys_of(method, prefix=f"{name}, ")

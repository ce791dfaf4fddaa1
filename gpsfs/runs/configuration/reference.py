"""The rows of `gpsfs keys`: every key and method option, from the models that declare them."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from gpsfs.config.errors import InputError
from gpsfs.config.methods import Method, OwnMethods
from gpsfs.config.parameters import Parameters
from gpsfs.config.reference import KeyHelp, keys_of
from gpsfs.config.sources import add_file
from gpsfs.engine.methods import SURVIVAL_RULES
from gpsfs.gp.operators.table import OPERATORS
from gpsfs.gp.problem import ProblemKind
from gpsfs.gp.selection.table import SELECTIONS
from gpsfs.problems import BUILT_IN_PROBLEMS, FoundProblem, find_problem
from gpsfs.runs.configuration.plugin_keys import load_plugins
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
    of all the built-in problems are listed. A YAML file's plug-ins are listed too.
    """
    problems = _problems_to_list(problem)
    yield "General keys", [_INCLUDE, *known_keys(None)]
    yield "Operators and their options", list(_methods_and_options(OPERATORS.table))
    yield "Selection methods and their options", list(_methods_and_options(SELECTIONS.table))
    yield "Rules of survival", list(_methods_and_options(SURVIVAL_RULES.table))
    for kind, methods in _own_methods(problem).items():
        yield f"Your own {kind}s and their options", list(_methods_and_options(methods))
    for found in problems:
        keys = list(keys_of(found.kind.settings_model, "app."))
        if keys:
            yield f"Keys of the {found.name} problem", keys


def _parameters_in(name: str | None) -> Parameters:
    """Return the keys in the named file if it is a YAML file, and otherwise none."""
    parameters = Parameters()
    if name and name.lower().endswith((".yaml", ".yml")):
        add_file(parameters, Path(name))
    return parameters


def _own_methods(name: str | None) -> OwnMethods:
    try:
        return load_plugins(_parameters_in(name)).methods
    except ValueError as error:
        raise InputError(f"plugins: {error}") from None


def _problems_to_list(problem: str | None) -> list[FoundProblem]:
    parameters = _parameters_in(problem)
    if parameters.main_file:
        problem = parameters.get("problem")

    names = [problem] if problem else list(BUILT_IN_PROBLEMS)
    try:
        return [find_problem(name) for name in names]
    except ValueError as error:
        raise InputError(f"problem: {error}") from None


def _methods_and_options(methods: Mapping[str, type[Method]]) -> Iterator[KeyHelp]:
    """Yield a row for each method, with its docstring as the meaning, and one for each option."""
    for name, method in methods.items():
        docstring = method.__doc__ or ""
        yield KeyHelp(name, type="", default="", meaning=" ".join(docstring.split()))
        yield from keys_of(method, prefix=f"{name}, ")

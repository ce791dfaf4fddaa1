"""Every key and method option, from the models that declare them."""

from collections.abc import Iterator
from pathlib import Path

from gpsfs.config.errors import InputError
from gpsfs.config.methods import OneOf
from gpsfs.config.parameters import Parameters
from gpsfs.config.reference import KeyHelp, keys_of
from gpsfs.config.sources import add_file
from gpsfs.gp.operators.table import OPERATORS
from gpsfs.gp.selection.table import SELECTIONS
from gpsfs.problems import PROBLEMS, find_problem
from gpsfs.runs.configuration.config import known_keys

_INCLUDE = KeyHelp(
    "include",
    "file, or list",
    "none",
    "Files that are read first, so that this one overrides them.",
)


def sections(problem: str | None = None) -> Iterator[tuple[str, list[KeyHelp]]]:
    """With no problem named, the keys of all the built-in ones."""
    if problem and problem.lower().endswith((".yaml", ".yml")):
        add_file(parameters := Parameters(), Path(problem))
        problem = parameters.get("problem")
    try:
        problems = [find_problem(name) for name in ([problem] if problem else PROBLEMS)]
    except ValueError as error:
        raise InputError(f"problem: {error}") from None
    yield "General keys", [_INCLUDE, *known_keys(None)]
    yield "Operators and their options", list(_methods(OPERATORS))
    yield "Selection methods and their options", list(_methods(SELECTIONS))
    for name, kind, _ in problems:
        if keys := list(keys_of(kind.settings_model, "app.")):
            yield f"Keys of the {name} problem", keys


def _methods(choice: OneOf) -> Iterator[KeyHelp]:
    for name, method in choice.table.items():
        yield KeyHelp(name, "", "", " ".join((method.__doc__ or "").split()))
        yield from keys_of(method, f"{name}, ")

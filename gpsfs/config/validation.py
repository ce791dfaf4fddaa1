"""Parameters into a settings model, with pydantic's errors put in the user's terms."""

from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from gpsfs.config.entries import KeyPath, format_key, item_step
from gpsfs.config.errors import Fault, InputError, quoted
from gpsfs.config.key_tree import NAME_STEP
from gpsfs.config.settings import Settings
from gpsfs.config.suggestions import MAX_TYPOS, nearest_key, suggestion

AnySettings = TypeVar("AnySettings", bound=Settings)

# Our wording for each of pydantic's types of error. The error's context fills the braces.
_CAUSES = {
    "missing": "required, but not set",
    "greater_than_equal": "must be at least {ge}, not {input}",
    "greater_than": "must be above {gt}, not {input}",
    "less_than_equal": "must be at most {le}, not {input}",
    "less_than": "must be below {lt}, not {input}",
    "literal_error": "expected {expected}, not {input}",
    "enum": "expected {expected}, not {input}",
    "model_type": "expected keys under it, not {input}",
    "dict_type": "expected keys with a number in brackets, not {input}",
    "list_type": "expected a list, not {input}",
    "string_type": "expected text, not {input}",
    "too_short": "needs at least {min_length}",
    "too_long": "can have at most {max_length}",
    "value_error": "{error}",
}
# pydantic ends a location with this if a dictionary's key is at fault, and not its value.
_DICTIONARY_KEY = "[key]"


def validate(
    model: type[AnySettings],
    values: Any,
    known: list[str],
    under: KeyPath = (),
    context: Any = None,
) -> AnySettings:
    """Return the settings that `values` describe, or raise an `InputError` with every fault.

    `known` lists the keys that a misspelt one is compared with. `under` is the path at which the
    model stands, such as `("app",)`. Its keys' validators are given the `context`.
    """
    try:
        return model.model_validate(values, context=context)
    except ValidationError as failure:
        faults: list[Fault] = []
        for error in failure.errors():
            faults += _faults_of(error, known, under)
        raise InputError(*faults) from None


def is_foreign(key: str, known: list[str]) -> bool:
    """Tell whether a key is too far from every known one to be a misspelling."""
    return nearest_key(key, known).edits > MAX_TYPOS


def _faults_of(error: ErrorDetails, known: list[str], under: KeyPath) -> list[Fault]:
    path = under + _path_of(error)
    if error["type"] == "extra_forbidden":
        unknown = [format_key(leaf) for leaf in _leaf_paths(path, error["input"])]
        return [Fault(f"unknown key; {suggestion(key, known)}", key) for key in unknown]
    return [Fault(_cause(error, path, known), format_key(path))]


def _path_of(error: ErrorDetails) -> KeyPath:
    steps = []
    for step in error["loc"]:
        if isinstance(step, int):
            steps.append(item_step(step + 1))  # pydantic counts from 0
        elif step != _DICTIONARY_KEY:
            steps.append(step)
    return tuple(steps)


def _leaf_paths(path: KeyPath, value: Any) -> Iterator[KeyPath]:
    """Yield the full keys that were written under an unknown one. pydantic names only the top."""
    if not isinstance(value, dict) or not value:
        yield path
        return
    for step, inner in value.items():
        inner_path = path if step == NAME_STEP else (*path, step)
        yield from _leaf_paths(inner_path, inner)


def _cause(error: ErrorDetails, path: KeyPath, known: list[str]) -> str:
    switch = format_key((*path, "enabled"))
    if error["type"] == "model_type" and switch in known:  # as for `sfs: on`
        return f"expected keys under it, such as {switch}"
    if error["type"] in _CAUSES:
        context = {"input": quoted(error["input"]), **error.get("ctx", {})}
        return _CAUSES[error["type"]].format(**context)
    return error["msg"]

"""Parameters into a settings model, with pydantic's errors put in the user's terms."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from gpsfs.config.entries import KeyPath, format_key, item
from gpsfs.config.errors import Fault, InputError, quoted
from gpsfs.config.parameters import NAME
from gpsfs.config.reference import ANY_ITEM
from gpsfs.config.settings import Settings

Model = TypeVar("Model", bound=Settings)

MOST_TYPOS = 2
_NUMBERS = re.compile(r"\[\d+\]")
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


def validate(model: type[Model], values: Any, known: list[str], under: KeyPath = ()) -> Model:
    """`known` lists the keys that a misspelt one is compared with."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        faults = (fault for found in error.errors() for fault in _explain(found, known, under))
        raise InputError(*faults) from None


def _explain(error: ErrorDetails, known: list[str], under: KeyPath) -> Iterator[Fault]:
    steps = (step for step in error["loc"] if step != "[key]")
    path = under + tuple(item(step + 1) if isinstance(step, int) else step for step in steps)
    if error["type"] == "extra_forbidden":
        for key in map(format_key, _leaves(path, error["input"])):
            yield Fault(f"unknown key{_suggestion(key, known)}", key)
    elif error["type"] == "model_type" and (switch := format_key((*path, "enabled"))) in known:
        yield Fault(f"expected keys under it, such as {switch}", format_key(path))
    elif cause := _CAUSES.get(error["type"]):
        facts = {"input": quoted(error["input"]), **error.get("ctx", {})}
        yield Fault(cause.format(**facts), format_key(path))
    else:
        yield Fault(error["msg"], format_key(path))


def _leaves(path: KeyPath, value: Any) -> Iterator[KeyPath]:
    if isinstance(value, dict) and value:
        for step, inner in value.items():
            yield from _leaves(path if step == NAME else (*path, step), inner)
    else:
        yield path


def _suggestion(key: str, known: list[str]) -> str:
    """The nearest known key by its spelling or, if none is close, by its last part."""
    if "=" not in key and ("tournament" in key or key.endswith((".select", "selection"))):
        return "; selection goes inside an operator, as in 'crossover, select=(tournament, size=7)'"
    if "=" in key:
        return "; put quotes around a method string that stands inside braces"
    last = key.rpartition(".")[2]
    misplaced = [other for other in known if other.endswith((f".{last}", f"_{last}"))]
    nearest, edits = _nearest(key, known)
    if edits > MOST_TYPOS and misplaced:
        nearest, _ = _nearest(key, misplaced)
    for number in _NUMBERS.findall(key):
        nearest = nearest.replace(ANY_ITEM, number, 1)
    return f"; the nearest is {nearest}"


def is_foreign(key: str, known: list[str]) -> bool:
    """Whether a key is too far from every known one to be a slip."""
    return _NUMBERS.sub(ANY_ITEM, key) not in known and _nearest(key, known)[1] > MOST_TYPOS


def _nearest(key: str, known: list[str]) -> tuple[str, int]:
    from rapidfuzz.distance import OSA  # only unknown keys need it

    general = _NUMBERS.sub(ANY_ITEM, key)
    edits, nearest = min((OSA.distance(general, other), other) for other in known)
    return nearest, edits

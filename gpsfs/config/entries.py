"""One key and its value as they were written, whatever the syntax.

Every source is flattened into entries. The YAML `breed: [{rate: 0.9}]` gives two:

    ("breed",)                  SpecialValue.LIST
    ("breed", "[1]", "rate")    "0.9"

The tuple is the key's *path*, and each of its parts is a *step*: a name, or a number in brackets.
"""

import re
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any, NamedTuple, TypeAlias

from gpsfs.config.errors import Fault, InputError, Origin, quoted

KeyPath: TypeAlias = tuple[str, ...]

MAX_NESTING = 16
# A problem or a plug-in that was passed from Python is named as in "python:my_problem".
OBJECT_PREFIX = "python:"

# These count as one step each, since lil-gp sets `exch[1].from.tree[0]` beside `exch[1].from`,
# not under it.
_COMPOUND_STEPS = ("from.tree", "fromselect.tree")

_NAME = r"[^.\[\]]+"
_NAME_WITH_NUMBERS = _NAME + r"(\[[0-9]{1,9}\])*"
_KEY = re.compile(rf"{_NAME_WITH_NUMBERS}(\.{_NAME_WITH_NUMBERS})*")
_STEP = re.compile(rf"\[(?P<number>[0-9]+)\]|(?P<name>{_NAME})")


class SpecialValue(Enum):
    """The values of an entry that are not text."""

    DEFAULT = "an empty value, which restores the key's default"
    LIST = "the start of a list, whose items follow as entries of their own"


class KeyEntry(NamedTuple):
    """A key, the value that it was given, and where."""

    path: KeyPath
    value: str | SpecialValue
    origin: Origin
    # True in lil-gp's syntax. Such files often have keys that only a fork of lil-gp knows.
    is_lilgp_syntax: bool = False


class LocatedText(str):
    """Text that remembers where it was written, since a path is relative to its file."""

    origin: Origin
    python_object: Any = None  # the Python object, such as a problem, that the text only names

    @classmethod
    def at(cls, text: str, origin: Origin, original: object = None) -> "LocatedText":
        """Return `text` with an origin. Its Python object is `original`, or the one that it had."""
        if original is None and isinstance(text, LocatedText):
            original = text.python_object
        written = cls(text)
        written.origin = origin
        written.python_object = original
        return written


def parse_key(key: str, origin: Origin | None = None, under: KeyPath = ()) -> KeyPath:
    """Turn `Breed[1].rate` into `("breed", "[1]", "rate")`, appended to the path `under`.

    A malformed key raises an `InputError` that points to `origin`.
    """
    key = key.strip().lower()
    if not _KEY.fullmatch(key):
        raise InputError(Fault(f"{quoted(key)} is not a valid key", origin=origin))

    path = under
    for step in _STEP.finditer(key):
        if step["number"]:
            path = (*path, item_step(int(step["number"])))
        else:
            path = _append_name(path, step["name"].strip())

    if len(path) > MAX_NESTING:
        raise InputError(Fault(f"keys nest deeper than {MAX_NESTING} levels", origin=origin))
    return path


def _append_name(path: KeyPath, name: str) -> KeyPath:
    """Add a name as a new step, or as the second half of a compound step."""
    if path:
        compound = f"{path[-1]}.{name}"
        if compound in _COMPOUND_STEPS:
            return (*path[:-1], compound)
    return (*path, name)


def format_key(path: KeyPath) -> str:
    """Turn `("breed", "[1]", "rate")` back into `breed[1].rate`."""
    return ".".join(path).replace(".[", "[")


def prefixes(path: KeyPath) -> list[KeyPath]:
    """Return the paths above a key, from the top down, and last the key's own."""
    return [path[:length] for length in range(1, len(path) + 1)]


def item_step(number: int) -> str:
    """Return the step that leads to a numbered item, such as `[3]`."""
    return f"[{number}]"


def is_item(step: str) -> bool:
    """Tell whether a step is a number in brackets, and not a name."""
    return step.startswith("[")


def item_number(step: str) -> int:
    """Return the number in a step such as `[3]`."""
    return int(step[1:-1])


def as_list(items: Mapping[str, Any]) -> list[Any] | None:
    """Return the values in order if the steps are `[1]`, `[2]`, ... with no gap, or else None."""
    steps = [item_step(number) for number in range(1, len(items) + 1)]
    if set(steps) != set(items):
        return None
    return [items[step] for step in steps]


def text_entry(path: KeyPath, text: str, origin: Origin) -> KeyEntry:
    """Return the entry that sets a key to `text`, or to its default if the text is blank."""
    text = text.strip()
    if not text:
        return KeyEntry(path, SpecialValue.DEFAULT, origin)
    return KeyEntry(path, text, origin)


def entries_of(value: object, origin: Origin, path: KeyPath = ()) -> Iterator[KeyEntry]:
    """Flatten Python's dictionaries, lists and scalars into the entries that a file would give."""
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from entries_of(inner, origin, parse_key(str(key), origin, under=path))
    elif callable(value):  # a problem or a plug-in
        name = getattr(value, "__name__", "")
        yield KeyEntry(path, LocatedText.at(OBJECT_PREFIX + name, origin, original=value), origin)
    elif _is_sequence(value):
        yield KeyEntry(path, SpecialValue.LIST, origin)
        for number, inner in enumerate(value, start=1):  # type: ignore[arg-type]
            yield from entries_of(inner, origin, (*path, item_step(number)))
    elif value is None:
        yield KeyEntry(path, SpecialValue.DEFAULT, origin)
    else:
        yield text_entry(path, str(value), origin)


def _is_sequence(value: object) -> bool:
    """A list, a tuple or an array, unless that has no axis, as a masked number has none."""
    return (
        hasattr(value, "__len__") and not isinstance(value, str) and getattr(value, "ndim", 1) > 0
    )

"""One setting as it was written, whatever the syntax."""

import re
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any, NamedTuple, TypeAlias

from gpsfs.config.errors import Fault, InputError, Origin, quoted

# `breed[1].rate` is ("breed", "[1]", "rate").
KeyPath: TypeAlias = tuple[str, ...]

MAX_NESTING = 16
# lil-gp sets `exch[1].from.tree[0]` beside `exch[1].from`, not under it.
_COMPOUND_STEPS = ("from.tree", "fromselect.tree")
_KEY = re.compile(r"[^.\[\]]+(\[[0-9]{1,9}\])*(\.[^.\[\]]+(\[[0-9]{1,9}\])*)*")
_STEP = re.compile(r"\[([0-9]+)\]|([^.\[\]]+)")


class Marker(Enum):
    DEFAULT = "an empty value"
    LIST = "the start of a list, whose items follow as entries of their own"


class Entry(NamedTuple):
    path: KeyPath
    value: str | Marker
    origin: Origin
    may_be_foreign: bool = False  # lil-gp files carry the keys of other people's forks


class Written(str):
    """A value that remembers where it was written, since a path is relative to its file."""

    origin: Origin
    original: Any = None  # an object from Python that text can't stand for

    @classmethod
    def at(cls, text: str, origin: Origin, original: object = None) -> "Written":
        written = cls(text)
        written.origin, written.original = origin, original or getattr(text, "original", None)
        return written


def parse_key(key: str, origin: Origin | None = None, under: KeyPath = ()) -> KeyPath:
    key = key.strip().lower()
    if not _KEY.fullmatch(key):
        raise InputError(Fault(f"{quoted(key)} is not a valid key", origin=origin))
    path = under
    for index, name in _STEP.findall(key):
        step = item(int(index)) if index else name.strip()
        if (compound := ".".join((*path[-1:], step))) in _COMPOUND_STEPS:
            path = (*path[:-1], compound)
        else:
            path = (*path, step)
    if len(path) > MAX_NESTING:
        raise InputError(Fault(f"keys nest deeper than {MAX_NESTING} levels", origin=origin))
    return path


def format_key(path: KeyPath) -> str:
    return ".".join(path).replace(".[", "[")


def prefixes(path: KeyPath) -> list[KeyPath]:
    """The keys above a key, from the top, and the key itself."""
    return [path[:length] for length in range(1, len(path) + 1)]


def item(number: int) -> str:
    return f"[{number}]"


def is_item(step: str) -> bool:
    return step.startswith("[")


def text_entry(path: KeyPath, text: str, origin: Origin) -> Entry:
    return Entry(path, text.strip() or Marker.DEFAULT, origin)


def entries_of(value: object, origin: Origin, path: KeyPath = ()) -> Iterator[Entry]:
    """Python's dictionaries, lists and scalars as the entries that a file would give."""
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from entries_of(inner, origin, parse_key(str(key), origin, path))
    elif callable(value):
        yield Entry(
            path, Written.at(f"python:{getattr(value, '__name__', '')}", origin, value), origin
        )
    elif hasattr(value, "__len__") and not isinstance(value, str):
        yield Entry(path, Marker.LIST, origin)
        for number, inner in enumerate(value, 1):  # type: ignore[arg-type]
            yield from entries_of(inner, origin, (*path, item(number)))
    else:
        yield text_entry(path, "" if value is None else str(value), origin)

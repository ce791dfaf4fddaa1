"""Entries from many sources, merged so that the last one wins."""

from collections.abc import Iterable, Set
from typing import Any

from gpsfs.config.entries import (
    Entry,
    KeyPath,
    Marker,
    Written,
    format_key,
    is_item,
    item,
    parse_key,
    prefixes,
)
from gpsfs.config.errors import Fault, InputError, Origin
from gpsfs.config.values import parse_whole

# An operator or selection method is a name with options under it.
NAME = "name"


class _Branch(dict[str, Any]):
    """Steps of a key to further branches, or to text."""

    is_list = False


class Parameters:
    """Keys and their text, not yet checked."""

    def __init__(self) -> None:
        self._root = _Branch()
        self._written: dict[KeyPath, tuple[int, Origin]] = {}
        self._layers: list[list[Entry]] = []
        self._not_lilgps: set[KeyPath] = set()
        self.warnings: list[Fault] = []  # of keys that were ignored, or read as something else
        self.symbols: set[str] = set()  # for lil-gp's %ifdef
        self.files: dict[str, str] = {}  # each file read, with its SHA-256
        self.main_file: str | None = None  # the last one named by the user

    def apply(self, entries: Iterable[Entry]) -> None:
        """Lay one file's, or one option's, entries over what came before."""
        entries = list(entries)
        self._layers.append(entries)
        for path, *_ in entries:
            if path[-1] == NAME and len(path) > 1:  # another method drops the old one's options
                self.remove(path[:-1])
        for entry in entries:
            self._set(entry)

    def entries(self) -> list[Entry]:
        return [entry for layer in self._layers for entry in layer]

    def without(self, dropped: Set[Entry]) -> "Parameters":
        """A copy, as if some entries had never been written."""
        copy = Parameters()
        copy.files = dict(self.files)
        copy.main_file = self.main_file
        copy.symbols = set(self.symbols)
        copy.warnings = list(self.warnings)
        for layer in self._layers:
            copy.apply(entry for entry in layer if entry not in dropped)
        return copy

    def _set(self, entry: Entry) -> None:
        path, value, origin, is_lilgps = entry
        for prefix in prefixes(path[:-1]):
            self._written.setdefault(prefix, (len(self._layers), origin))
        if is_lilgps:
            self._not_lilgps.discard(path)
        elif value is not Marker.DEFAULT:
            self._not_lilgps.update(prefixes(path))
        self._written[path] = (len(self._layers), origin)
        if value is Marker.DEFAULT:
            self.remove(path)
            return
        branch = self._root
        for step in path[:-1]:
            if not isinstance(inner := branch.get(step), _Branch):
                branch[step] = _Branch({} if inner is None else {NAME: inner})
            branch = branch[step]
        if value is Marker.LIST:
            branch[path[-1]] = _Branch()
            branch[path[-1]].is_list = True
        else:
            branch[path[-1]] = Written.at(value, origin)

    def remove(self, path: KeyPath) -> None:
        if isinstance(branch := self._find(path[:-1]), _Branch):
            branch.pop(path[-1], None)

    def warn(self, key: str, cause: str) -> None:
        path = parse_key(key)
        self.warnings.append(Fault(cause, format_key(path), self.origin(path)))

    def ignore(self, key: str, reason: str) -> None:
        """Unset a key and all under it, with a warning."""
        self._overrule(key, Marker.DEFAULT, f"ignored, since {reason}")

    def read_as(self, key: str, text: str, reason: str) -> None:
        """Give a key another value, with a warning."""
        self._overrule(key, text, f"read as {text}, since {reason}")

    def _overrule(self, key: str, value: str | Marker, cause: str) -> None:
        path = parse_key(key)
        self.warn(key, cause)
        _, origin = self._written[path]
        self.apply([Entry(path, value, origin)])

    def is_from_lilgp(self, key: str) -> bool:
        """Whether the key, or all under it, was set in lil-gp's syntax."""
        path = parse_key(key)
        return self._find(path) is not None and path not in self._not_lilgps

    def numbers(self, key: str) -> list[int]:
        """The numbers in brackets that follow a key."""
        branch = self._find(parse_key(key))
        steps = branch if isinstance(branch, _Branch) else {}
        return [int(step[1:-1]) for step in steps if is_item(step)]

    def whole(self, key: str) -> int | None:
        """None where the key is not set or is no whole number; validation reports the second."""
        try:
            return parse_whole(self.get(key))
        except ValueError:
            return None

    def _find(self, path: KeyPath) -> Any:
        found: Any = self._root
        for step in path:
            found = found.get(step) if isinstance(found, _Branch) else None
        return found

    def get(self, key: str = "") -> Any:
        """The text, list or dictionary at a key, or None; with no key, everything."""
        return _plain(self._find(parse_key(key) if key else ()))

    def layer(self, key: str) -> int:
        """Which source set the key, counted from 1; 0 if it is not set."""
        path = parse_key(key)
        return 0 if self._find(path) is None else self._written[path][0]

    def origin(self, path: KeyPath) -> Origin | None:
        """Where the key was written, or else the nearest key above it, or else the main file."""
        for length in range(len(path), 0, -1):
            if path[:length] in self._written:
                return self._written[path[:length]][1]
        return Origin(self.main_file) if self.main_file else None

    def locate(self, faults: Iterable[Fault]) -> InputError:
        """An error in which each fault that names a key also has its file and line."""
        return InputError(
            *(
                fault._replace(origin=self.origin(parse_key(fault.key)))
                if fault.key and not fault.origin
                else fault
                for fault in faults
            )
        )


def _plain(value: Any) -> Any:
    if not isinstance(value, _Branch):
        return value
    if value.is_list and all(map(is_item, value)):
        numbers = [item(number) for number in range(1, len(value) + 1)]
        if set(numbers) == set(value):
            return [_plain(value[number]) for number in numbers]
    return {step: _plain(inner) for step, inner in value.items()}

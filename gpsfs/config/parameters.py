"""Parameters: the entries of many files and options, merged so that the last one wins."""

from collections.abc import Iterable, Set
from typing import Any, NamedTuple

from gpsfs.config.entries import (
    KeyEntry,
    KeyPath,
    LocatedText,
    SpecialValue,
    format_key,
    is_item,
    item_number,
    parse_key,
    prefixes,
)
from gpsfs.config.errors import Fault, InputError, Origin
from gpsfs.config.key_tree import NAME_STEP, KeyTree
from gpsfs.config.values import parse_whole


class _WhereSet(NamedTuple):
    layer: int  # counted from 1
    origin: Origin


class Parameters:
    """Keys and their text, not yet checked.

    Each file or option is a *layer* of entries, laid over the earlier ones. The layers are kept,
    so that a message can say where a key was set, and which of two keys was set later.
    """

    def __init__(self) -> None:
        self.warnings: list[Fault] = []  # of keys that were ignored, or read as something else
        self.symbols: set[str] = set()  # for lil-gp's %ifdef
        self.files: dict[str, str] = {}  # the path of each file read, with its SHA-256
        self.main_file: str | None = None  # the last one named by the user

        self._layers: list[list[KeyEntry]] = []
        self._tree = KeyTree()
        self._where_set: dict[KeyPath, _WhereSet] = {}
        self._set_outside_lilgp: set[KeyPath] = set()  # by YAML, an option or Python

    # Changing keys

    def apply(self, entries: Iterable[KeyEntry]) -> None:
        """Lay one file's, or one option's, entries over what came before."""
        layer = list(entries)
        self._layers.append(layer)

        # To name another method drops the old one's options.
        for entry in layer:
            if len(entry.path) > 1 and entry.path[-1] == NAME_STEP:
                self.remove(entry.path[:-1])

        for entry in layer:
            self._record_origin(entry)
            self._record_syntax(entry)
            self._store_value(entry)

    def _record_origin(self, entry: KeyEntry) -> None:
        here = _WhereSet(len(self._layers), entry.origin)
        for above in prefixes(entry.path[:-1]):
            self._where_set.setdefault(above, here)
        self._where_set[entry.path] = here

    def _record_syntax(self, entry: KeyEntry) -> None:
        if entry.is_lilgp_syntax:
            self._set_outside_lilgp.discard(entry.path)
        elif entry.value is not SpecialValue.DEFAULT:
            self._set_outside_lilgp.update(prefixes(entry.path))

    def _store_value(self, entry: KeyEntry) -> None:
        if entry.value is SpecialValue.DEFAULT:
            self._tree.remove(entry.path)
        elif entry.value is SpecialValue.LIST:
            self._tree.start_list(entry.path)
        else:
            self._tree.set_text(entry.path, LocatedText.at(entry.value, entry.origin))

    def remove(self, path: KeyPath) -> None:
        """Unset a key and all under it. This is no layer, so a copy by `without` has it again."""
        self._tree.remove(path)

    def ignore(self, key: str, reason: str) -> None:
        """Unset a key and all under it, with a warning."""
        self.warn(key, f"ignored, since {reason}")
        self._overrule(key, SpecialValue.DEFAULT)

    def read_as(self, key: str, text: str, reason: str) -> None:
        """Give a key another value, with a warning."""
        self.warn(key, f"read as {text}, since {reason}")
        self._overrule(key, text)

    def _overrule(self, key: str, value: str | SpecialValue) -> None:
        """Replace the value of a key that is set. It keeps its origin."""
        path = parse_key(key)
        self.apply([KeyEntry(path, value, self._where_set[path].origin)])

    def without(self, dropped: Set[KeyEntry]) -> "Parameters":
        """Return a copy, as if the `dropped` entries had never been written."""
        copy = Parameters()
        copy.files = dict(self.files)
        copy.main_file = self.main_file
        copy.symbols = set(self.symbols)
        copy.warnings = list(self.warnings)
        for layer in self._layers:
            copy.apply(entry for entry in layer if entry not in dropped)
        return copy

    # Reading keys

    def get(self, key: str = "") -> Any:
        """Return the text, list or dictionary at a key, or None. With no key, return them all."""
        path = parse_key(key) if key else ()
        return self._tree.get(path)

    def whole(self, key: str) -> int | None:
        """Return a key's value as an integer, or None if it is not set or is no whole number.

        A bad value is left for validation to report.
        """
        try:
            return parse_whole(self.get(key))
        except ValueError:
            return None

    def numbers(self, key: str) -> list[int]:
        """Return the numbers in brackets after a key: 1 and 3 if `exch[1]` and `exch[3]` exist."""
        steps = self._tree.steps_under(parse_key(key))
        return [item_number(step) for step in steps if is_item(step)]

    def entries(self) -> list[KeyEntry]:
        """Return every entry in the order applied, even those that a later one has replaced."""
        return [entry for layer in self._layers for entry in layer]

    # Where keys came from

    def is_from_lilgp(self, key: str) -> bool:
        """Tell whether the key, or all under it, was set in lil-gp's syntax."""
        path = parse_key(key)
        return self._tree.has(path) and path not in self._set_outside_lilgp

    def layer_of(self, key: str) -> int:
        """Return the number of the layer that set a key, counted from 1, or 0 if it is not set."""
        path = parse_key(key)
        if not self._tree.has(path):
            return 0
        return self._where_set[path].layer

    def origin(self, path: KeyPath) -> Origin | None:
        """Return where a key was written, or else the nearest key above, or else the main file."""
        for prefix in reversed(prefixes(path)):
            if prefix in self._where_set:
                return self._where_set[prefix].origin
        return Origin(self.main_file) if self.main_file else None

    def warn(self, key: str, cause: str) -> None:
        """Add a warning about a key, with its file and line."""
        path = parse_key(key)
        self.warnings.append(Fault(cause, format_key(path), self.origin(path)))

    def located_error(self, faults: Iterable[Fault]) -> InputError:
        """Return an error in which each fault that names a key also has its file and line."""
        located = []
        for fault in faults:
            if fault.key and not fault.origin:
                fault = fault._replace(origin=self.origin(parse_key(fault.key)))
            located.append(fault)
        return InputError(*located)

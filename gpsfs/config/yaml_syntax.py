"""YAML as entries. Every scalar is text: PyYAML's guesses are wrong for `1e-3`, `no` and `010`."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TypeAlias

import yaml

from gpsfs.config.entries import (
    MAX_NESTING,
    Entry,
    KeyPath,
    Marker,
    format_key,
    item,
    parse_key,
    prefixes,
    text_entry,
)
from gpsfs.config.errors import Fault, InputError, Origin, refuse

Pairs: TypeAlias = list[tuple[yaml.Node, yaml.Node]]

MAX_VALUES = 200_000
MAX_MERGED = 1000
NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"
_TOO_DEEP = f"values nest deeper than {MAX_NESTING} levels"
_HINTS = {
    r"\xa0": "replace the non-breaking space with a plain one",
    r"^ *\t|:\t": "indent with spaces, not tabs",
    r"[\[,:]\s*[-*]\s*([,\]]|$)|:\s+[-*] ": "put quotes around symbols such as '-' and '*'",
    r"^\s*[\w.\[\]]+\s*=": "write 'key: value', not 'key = value'",
    r"^\s*[\w.]+:\S": "put a space after the colon",
}


def read_yaml(text: bytes | str, source: str, under: KeyPath = ()) -> list[Entry]:
    """The entries of a file or, `under` a key, of one value."""
    return entries_under(compose(text, source), source, under)


def entries_under(root: yaml.Node | None, source: str, under: KeyPath = ()) -> list[Entry]:
    if root is None or root.tag == NULL:
        return []
    if not under and not isinstance(root, yaml.MappingNode):
        cause = "expected lines of 'key: value'"
        raise InputError(Fault(cause, origin=_origin(root, source)))
    entries = list(_Walk(source).entries(root, under, root, 0))
    refuse(_repeats(entries))
    return entries


def compose(text: bytes | str, source: str) -> yaml.Node | None:
    try:
        root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except RecursionError:
        raise InputError(Fault(_TOO_DEEP, origin=Origin(source))) from None
    except yaml.reader.ReaderError as error:
        cause = f"not plain text near byte {error.position} ({error.reason}); save it as UTF-8"
        raise InputError(Fault(cause, origin=Origin(source))) from None
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_fault(error, text, source)) from None
    return root


def _syntax_fault(error: yaml.MarkedYAMLError, text: bytes | str, source: str) -> Fault:
    marks = [mark.line for mark in (error.problem_mark, error.context_mark) if mark]
    lines = (text.decode(errors="replace") if isinstance(text, bytes) else text).splitlines()
    suspects = list(marks)
    if "mapping values" in str(error.problem):
        suspects.append(marks[0] - 1)  # a key that is not seen as one is noticed a line later
    for number in suspects:
        for pattern, hint in _HINTS.items():
            if 0 <= number < len(lines) and re.search(pattern, lines[number][:500]):
                return Fault(f"not valid YAML: {hint}", origin=Origin(source, number + 1))
    cause = f"not valid YAML: {error.problem}"
    if marks[-1] != marks[0]:
        cause += f" ({error.context} on line {marks[-1] + 1})"
    elif "mapping values" in cause:
        cause += "; check the indentation, and that any title above starts with #"
    return Fault(cause, origin=Origin(source, marks[0] + 1))


def merged_layers(node: yaml.MappingNode, source: str) -> list[Pairs]:
    """The pairs of each mapping that `<<` brings in, and last the node's own. A later key wins."""
    layers = list(islice(_layers(node, source, 0), MAX_MERGED + 1))
    if len(layers) > MAX_MERGED:
        cause = f"more than {MAX_MERGED:,} mappings are merged"
        raise InputError(Fault(cause, origin=_origin(node, source)))
    return layers


def _layers(node: yaml.MappingNode, source: str, depth: int) -> Iterator[Pairs]:
    if depth > MAX_NESTING:
        raise InputError(Fault(_TOO_DEEP, origin=_origin(node, source)))
    for key, value in node.value:
        if key.tag == _MERGE:
            bases = value.value if isinstance(value, yaml.SequenceNode) else [value]
            for base in reversed(bases):  # in YAML, the first of a list wins
                if not isinstance(base, yaml.MappingNode):
                    raise InputError(Fault("expected keys after <<", origin=_origin(key, source)))
                yield from _layers(base, source, depth + 1)
    yield [(key, value) for key, value in node.value if key.tag != _MERGE]


def _origin(node: yaml.Node, source: str) -> Origin:
    return Origin(source, node.start_mark.line + 1)


class _Walk:
    """Counts the values it visits, since aliases can multiply a small file without end."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._visited = 0

    def _count(self, values: int, origin: Origin) -> None:
        self._visited += values
        if self._visited > MAX_VALUES:
            raise InputError(Fault(f"more than {MAX_VALUES:,} values", origin=origin))

    def entries(
        self, node: yaml.Node, path: KeyPath, key: yaml.Node, depth: int
    ) -> Iterator[Entry]:
        origin = _origin(key, self._source)
        self._count(1, origin)
        if depth > MAX_NESTING:
            raise InputError(Fault(_TOO_DEEP, origin=origin))
        if isinstance(node, yaml.MappingNode):
            yield from self._mapping(node, path, depth + 1)
        elif isinstance(node, yaml.SequenceNode):
            yield Entry(path, Marker.LIST, origin)
            filled = (inner for inner in node.value if inner.tag != NULL)
            for number, inner in enumerate(filled, 1):
                yield from self.entries(inner, (*path, item(number)), inner, depth + 1)
        else:
            yield text_entry(path, "" if node.tag == NULL else node.value, origin)

    def _mapping(self, node: yaml.MappingNode, path: KeyPath, depth: int) -> list[Entry]:
        """A merged key gives way to a stronger one of its name, or of another spelling of it."""
        entries: list[Entry] = []
        names: set[str] = set()
        paths: set[KeyPath] = set()
        layers = merged_layers(node, self._source)
        self._count(sum(len(pairs) + 1 for pairs in layers[:-1]), _origin(node, self._source))
        for pairs in reversed(layers):
            layer = [
                entry
                for entry in self._pairs(pairs, names, path, depth)
                if paths.isdisjoint(prefixes(entry.path))
            ]
            names.update(key.value for key, _ in pairs)
            paths.update(entry.path for entry in layer)
            entries[:0] = layer
        return entries

    def _pairs(self, pairs: Pairs, taken: set[str], path: KeyPath, depth: int) -> Iterator[Entry]:
        for key, value in pairs:
            origin = _origin(key, self._source)
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(Fault("a key must be plain text", origin=origin))
            if key.value not in taken:
                yield from self.entries(value, parse_key(key.value, origin, path), key, depth)


def _repeats(entries: list[Entry]) -> Iterator[Fault]:
    """A key given twice, or given a value that would wipe out the keys set under it."""
    first: dict[KeyPath, Origin] = {}
    above: dict[KeyPath, Origin] = {}
    for path, value, origin, _ in entries:
        earlier = first.get(path) or above.get(path)
        if earlier and not (value is Marker.LIST and earlier == origin):
            yield Fault(f"given twice (also on line {earlier.line})", format_key(path), origin)
        first[path] = origin
        above.update((prefix, origin) for prefix in prefixes(path[:-1]))

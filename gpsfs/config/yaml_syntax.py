"""YAML as entries.

PyYAML only parses the text into nodes, which know their lines. It does not turn them into values,
since its guesses are wrong for `1e-3`, `no` and `010`: every scalar stays text until its key's type
converts it. So YAML's merge key, `<<`, has to be carried out here too.
"""

from collections.abc import Iterator
from itertools import islice
from typing import TypeAlias

import yaml
from yaml.reader import ReaderError

from gpsfs.config.entries import (
    MAX_NESTING,
    KeyEntry,
    KeyPath,
    SpecialValue,
    format_key,
    item_step,
    parse_key,
    prefixes,
    text_entry,
)
from gpsfs.config.errors import Fault, InputError, Origin, raise_faults
from gpsfs.config.yaml_errors import encoding_fault, syntax_fault

NodePairs: TypeAlias = list[tuple[yaml.Node, yaml.Node]]  # the keys and values of a mapping

# Aliases can multiply a small file without end, so the work on a file is limited.
MAX_VALUES = 200_000
MAX_MERGED = 1000

NULL_TAG = "tag:yaml.org,2002:null"  # the tag of an empty value, of `~` and of `null`
_MERGE_TAG = "tag:yaml.org,2002:merge"  # the tag of the key `<<`
_TOO_DEEP = f"values nest deeper than {MAX_NESTING} levels"


def read_yaml(text: bytes | str, source: str, under: KeyPath = ()) -> list[KeyEntry]:
    """Return the entries of a file, or of the value of the key `under`.

    `source` is the text's name in messages.
    """
    return entries_under(parse_yaml_nodes(text, source), source, under)


def parse_yaml_nodes(text: bytes | str, source: str) -> yaml.Node | None:
    """Return the root node of a text, or None if it is empty. Bad YAML raises an `InputError`."""
    try:
        root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except RecursionError:
        raise InputError(Fault(_TOO_DEEP, origin=Origin(source))) from None
    except ReaderError as error:
        raise InputError(encoding_fault(error, source)) from None
    except yaml.MarkedYAMLError as error:
        raise InputError(syntax_fault(error, text, source)) from None
    return root


def entries_under(root: yaml.Node | None, source: str, under: KeyPath = ()) -> list[KeyEntry]:
    """Return the entries of a node, as the value of the key `under` or else as a whole file."""
    if root is None or root.tag == NULL_TAG:
        return []

    origin = _origin_of(root, source)
    if not under and not isinstance(root, yaml.MappingNode):
        raise InputError(Fault("expected lines of 'key: value'", origin=origin))

    entries = _Flattener(source).flatten(root, under, origin, depth=0)
    raise_faults(_repeated_keys(entries))
    return entries


def merged_layers(node: yaml.MappingNode, source: str) -> list[NodePairs]:
    """Return the pairs of each mapping that `<<` brings in, and last the node's own.

    These are layers within one mapping, as files are among parameters: the later one's key wins.
    """
    layers = list(islice(_layers_of(node, source, depth=0), MAX_MERGED + 1))
    if len(layers) > MAX_MERGED:
        cause = f"more than {MAX_MERGED:,} mappings are merged"
        raise InputError(Fault(cause, origin=_origin_of(node, source)))
    return layers


def _layers_of(node: yaml.MappingNode, source: str, depth: int) -> Iterator[NodePairs]:
    if depth > MAX_NESTING:
        raise InputError(Fault(_TOO_DEEP, origin=_origin_of(node, source)))

    own_pairs: NodePairs = []
    for key, value in node.value:
        if key.tag != _MERGE_TAG:
            own_pairs.append((key, value))
            continue
        merged = value.value if isinstance(value, yaml.SequenceNode) else [value]
        for mapping in reversed(merged):  # in YAML, the first of a list wins
            if not isinstance(mapping, yaml.MappingNode):
                raise InputError(Fault("expected keys after <<", origin=_origin_of(key, source)))
            yield from _layers_of(mapping, source, depth + 1)
    yield own_pairs


def _origin_of(node: yaml.Node, source: str) -> Origin:
    return Origin(source, node.start_mark.line + 1)


class _Flattener:
    """Turns the nodes of one file into entries, and stops at `MAX_VALUES`."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._values_seen = 0

    def flatten(self, node: yaml.Node, path: KeyPath, origin: Origin, depth: int) -> list[KeyEntry]:
        """Return the entries of `node`, the value of the key `path` that stands at `origin`."""
        self._count_values(1, origin)
        if depth > MAX_NESTING:
            raise InputError(Fault(_TOO_DEEP, origin=origin))

        if isinstance(node, yaml.MappingNode):
            return self._flatten_mapping(node, path, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [
                KeyEntry(path, SpecialValue.LIST, origin),
                *self._flatten_items(node, path, depth + 1),
            ]
        if node.tag == NULL_TAG:
            return [KeyEntry(path, SpecialValue.DEFAULT, origin)]
        return [text_entry(path, node.value, origin)]

    def _flatten_items(self, node: yaml.SequenceNode, path: KeyPath, depth: int) -> list[KeyEntry]:
        """Number the items of a list from 1. Empty ones are left out."""
        entries: list[KeyEntry] = []
        filled = [inner for inner in node.value if inner.tag != NULL_TAG]
        for number, inner in enumerate(filled, start=1):
            origin = _origin_of(inner, self._source)
            entries += self.flatten(inner, (*path, item_step(number)), origin, depth)
        return entries

    def _flatten_mapping(self, node: yaml.MappingNode, path: KeyPath, depth: int) -> list[KeyEntry]:
        """Go through a mapping's layers from the strongest, and keep what no stronger one has set.

        A key gives way to one with the same text, as YAML defines it. It also gives way to another
        spelling of itself: `sfs: {alpha: 1}` to `sfs.alpha: 2`.
        """
        layers = merged_layers(node, self._source)
        merged_values = sum(1 + len(pairs) for pairs in layers[:-1])  # a mapping and its keys
        self._count_values(merged_values, _origin_of(node, self._source))

        entries: list[KeyEntry] = []
        taken_keys: set[str] = set()
        taken_paths: set[KeyPath] = set()
        for pairs in reversed(layers):
            offered = self._flatten_pairs(pairs, taken_keys, path, depth)
            kept = [entry for entry in offered if taken_paths.isdisjoint(prefixes(entry.path))]
            taken_keys.update(key.value for key, _ in pairs)
            taken_paths.update(entry.path for entry in kept)
            entries = kept + entries  # the weaker come first, since a later entry wins
        return entries

    def _flatten_pairs(
        self, pairs: NodePairs, taken_keys: set[str], path: KeyPath, depth: int
    ) -> list[KeyEntry]:
        entries: list[KeyEntry] = []
        for key, value in pairs:
            origin = _origin_of(key, self._source)
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(Fault("a key must be plain text", origin=origin))
            if key.value not in taken_keys:
                key_path = parse_key(key.value, origin, under=path)
                entries += self.flatten(value, key_path, origin, depth)
        return entries

    def _count_values(self, count: int, origin: Origin) -> None:
        self._values_seen += count
        if self._values_seen > MAX_VALUES:
            raise InputError(Fault(f"more than {MAX_VALUES:,} values", origin=origin))


def _repeated_keys(entries: list[KeyEntry]) -> Iterator[Fault]:
    """Yield a fault for each key that is given twice, or that would wipe out keys set under it."""
    set_at: dict[KeyPath, Origin] = {}
    set_under_at: dict[KeyPath, Origin] = {}  # where a key under this one was set
    for entry in entries:
        earlier = set_at.get(entry.path, set_under_at.get(entry.path))
        # If a list is repeated within one line, its items are reported in its place.
        is_list_in_same_line = entry.value is SpecialValue.LIST and earlier == entry.origin
        if earlier is not None and not is_list_in_same_line:
            cause = f"given twice (also on line {earlier.line})"
            yield Fault(cause, format_key(entry.path), entry.origin)

        set_at[entry.path] = entry.origin
        for above in prefixes(entry.path[:-1]):
            set_under_at[above] = entry.origin

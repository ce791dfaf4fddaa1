"""The parts of a study as it was written, in a YAML file or as a Python dictionary.

The study's reader sees only a `Part`, so both forms have the same keys and the same checks. A file
is read from YAML's nodes, since the names of factors and levels keep their case and their dots,
which keys do not.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple, Protocol

import yaml

from gpsfs.config.entries import KeyEntry, KeyPath, entries_of
from gpsfs.config.errors import Origin
from gpsfs.config.yaml_syntax import NULL_TAG, entries_under, merged_layers


class Part(Protocol):
    """A mapping, a list or a single value."""

    def origin(self) -> Origin:
        """Where it was written."""

    def is_empty(self) -> bool:
        """Whether no value was given."""

    def layers(self) -> "list[list[tuple[Part, Part]]] | None":
        """A mapping's names and values, in layers of which a later one wins; None for others."""

    def items(self) -> "list[Part] | None":
        """A list's items; None for others."""

    def text(self) -> str | None:
        """A single value as a name; None for others."""

    def entries(self, under: KeyPath) -> list[KeyEntry]:
        """The keys that it sets as the value of the key `under`, or as whole keys without one."""


class YamlPart(NamedTuple):
    """A node of the file `source`. An empty file has None."""

    node: yaml.Node | None
    source: str

    def origin(self) -> Origin:
        if self.node is None:
            return Origin(self.source)
        return Origin(self.source, self.node.start_mark.line + 1)

    def is_empty(self) -> bool:
        return self.node is None or self.node.tag == NULL_TAG

    def layers(self) -> list[list[tuple[Part, Part]]] | None:
        """There are several where `<<` merges other mappings in."""
        if not isinstance(self.node, yaml.MappingNode):
            return None
        layers = []
        for pairs in merged_layers(self.node, self.source):
            layers.append([(self._part(name), self._part(value)) for name, value in pairs])
        return layers

    def items(self) -> list[Part] | None:
        if not isinstance(self.node, yaml.SequenceNode):
            return None
        return [self._part(node) for node in self.node.value if node.tag != NULL_TAG]

    def text(self) -> str | None:
        if not isinstance(self.node, yaml.ScalarNode):
            return None
        return str(self.node.value)

    def entries(self, under: KeyPath) -> list[KeyEntry]:
        return entries_under(self.node, self.source, under)

    def _part(self, node: yaml.Node) -> Part:
        return YamlPart(node, self.source)


class PythonPart(NamedTuple):
    """A value within a dictionary. A problem or a plug-in stays the object that it is."""

    value: object

    def origin(self) -> Origin:
        return Origin("Python")

    def is_empty(self) -> bool:
        return self.value is None

    def layers(self) -> list[list[tuple[Part, Part]]] | None:
        if not isinstance(self.value, Mapping):
            return None
        return [[(PythonPart(name), PythonPart(value)) for name, value in self.value.items()]]

    def items(self) -> list[Part] | None:
        """A tuple, a range and an array are lists too."""
        if not isinstance(self.value, Collection) or isinstance(self.value, str | Mapping):
            return None
        return [PythonPart(value) for value in self.value]

    def text(self) -> str | None:
        if callable(self.value):
            return getattr(self.value, "__name__", None)
        if self.layers() is not None or self.items() is not None:
            return None
        return str(self.value)

    def entries(self, under: KeyPath) -> list[KeyEntry]:
        if self.value is None and not under:
            return []
        return list(entries_of(self.value, self.origin(), under))

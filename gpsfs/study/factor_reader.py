"""The factors of a study file, their levels, and the keys that each level sets.

A factor is written in one of two ways:

    algorithm:                  # named levels, each with the keys that it sets
      OneGP: {sfs.enabled: off}
      SFS: {}
    max_nodes: [300, 1000]      # a sweep: the factor is a key, and its levels are the key's values

The file is read from YAML's nodes, since the names of factors and levels keep their case and their
dots, which keys do not.
"""

from typing import TypeAlias

import yaml

from gpsfs.config.entries import KeyEntry, KeyPath, parse_key
from gpsfs.config.errors import Fault, InputError, Origin
from gpsfs.config.yaml_syntax import NULL_TAG, NodePairs, entries_under, merged_layers
from gpsfs.study.columns import is_column

# `factors[factor][level]` holds the keys that the level sets.
Factors: TypeAlias = dict[str, dict[str, list[KeyEntry]]]

MAX_FACTORS = 12
MAX_COMBINATIONS = 10_000
# No study within those limits has more levels in all. Reading stops there, since YAML's aliases
# can multiply a small file.
_MAX_LEVELS = MAX_COMBINATIONS + MAX_FACTORS
_LONGEST_NAME = 200


class FactorReader:
    """Reads the parts of one study file. `source` is the file's name in messages.

    A fault after which reading can go on is added to `faults`. Any other is raised as an
    InputError, together with those found before it.
    """

    def __init__(self, source: str) -> None:
        self.faults: list[Fault] = []
        self._source = source
        self._levels_read = 0

    def factors(self, node: yaml.Node) -> Factors:
        """The factors under the key `factors`, in the order of the file."""
        if node.tag == NULL_TAG:
            return {}
        factors = {}
        for name, levels_node in self.mapping(node, "named factors").items():
            factors[name] = self._levels(name, levels_node)
        return factors

    def run_settings(self, node: yaml.Node, under: KeyPath) -> list[KeyEntry]:
        """The keys that a node sets for runs.

        The node is the value of the key `under` or, if that is empty, a mapping of whole keys.
        """
        is_mapping_or_empty = isinstance(node, yaml.MappingNode) or node.tag == NULL_TAG
        if not under and not is_mapping_or_empty:
            raise self._error(node, "expected keys and their values, as in {sfs.enabled: off}")

        entries = entries_under(node, self._source, under)
        for entry in entries:
            if entry.path == ("random_seed",):
                fault = Fault("a study sets it from `seeds`", "random_seed", entry.origin)
                self.faults.append(fault)
        return entries

    def mapping(self, node: yaml.Node | None, expected: str) -> dict[str, yaml.Node]:
        """A mapping's values by name, with those that `<<` merges in.

        `expected` says what should be there, for the message if the node is no mapping.
        """
        if not isinstance(node, yaml.MappingNode):
            raise self._error(node, f"expected {expected}")
        return self._by_name(merged_layers(node, self._source))

    def origin(self, node: yaml.Node | None) -> Origin:
        """The file and the line at which a node starts. An empty file has no node, and no line."""
        if node is None:
            return Origin(self._source)
        return Origin(self._source, node.start_mark.line + 1)

    def _levels(self, factor: str, node: yaml.Node) -> dict[str, list[KeyEntry]]:
        """One factor's levels by name, each with the keys that it sets."""
        if is_column(factor):
            raise self._error(node, f"the results have a column {factor}; rename the factor")

        if isinstance(node, yaml.SequenceNode):
            # In a sweep, each value is also the name of its level.
            pairs = [(value, value) for value in node.value if value.tag != NULL_TAG]
            levels = self._by_name([pairs])
            swept_key = parse_key(factor, self.origin(node))
        else:
            levels = self.mapping(node, f"named levels of {factor}, or a list")
            swept_key = ()

        self._levels_read += len(levels)
        if not levels or self._levels_read > _MAX_LEVELS:
            raise self._error(node, f"a factor needs from 1 to {MAX_COMBINATIONS:,} levels")
        return {name: self.run_settings(value, swept_key) for name, value in levels.items()}

    def _by_name(self, layers: list[NodePairs]) -> dict[str, yaml.Node]:
        """The values by name of the mappings that `<<` merges. A later mapping's value wins.

        Names must differ in more than their case: they become folders, and some file systems take
        A and a for the same one.
        """
        values: dict[str, yaml.Node] = {}
        first_spellings: dict[str, str] = {}
        for layer in layers:
            names_in_layer = set()
            for name_node, value in layer:
                name = self._name(name_node)
                first_spelling = first_spellings.setdefault(name.casefold(), name)
                if name in names_in_layer or name != first_spelling:
                    self.faults.append(Fault("given twice", name, self.origin(name_node)))
                names_in_layer.add(name)
                values[name] = value
        return values

    def _name(self, node: yaml.Node) -> str:
        """A node's text, with single spaces between its words."""
        if not isinstance(node, yaml.ScalarNode):
            raise self._error(node, "give this level a name, as in 'name: {key: value}'")
        name = " ".join(node.value.split())
        if not name or len(name) > _LONGEST_NAME or not name.isprintable():
            raise self._error(node, f"a name needs 1 to {_LONGEST_NAME} printable characters")
        return name

    def _error(self, node: yaml.Node | None, cause: str) -> InputError:
        return InputError(*self.faults, Fault(cause, origin=self.origin(node)))

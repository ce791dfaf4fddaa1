"""The factors of a study file, their levels, and the keys that each level sets.

A factor is written in one of two ways:

    algorithm:                  # named levels, each with the keys that it sets
      OneGP: {sfs.enabled: off}
      SFS: {}
    max_nodes: [300, 1000]      # a sweep: the factor is a key, and its levels are the key's values
"""

from typing import TypeAlias

from gpsfs.config.entries import KeyEntry, KeyPath, parse_key
from gpsfs.config.errors import Fault, InputError
from gpsfs.study.columns import is_column
from gpsfs.study.study_parts import Part

# `factors[factor][level]` holds the keys that the level sets.
Factors: TypeAlias = dict[str, dict[str, list[KeyEntry]]]

MAX_FACTORS = 12
MAX_COMBINATIONS = 10_000
# No study within those limits has more levels in all. Reading stops there, since YAML's aliases
# can multiply a small file.
_MAX_LEVELS = MAX_COMBINATIONS + MAX_FACTORS
_LONGEST_NAME = 200


class FactorReader:
    """Reads the parts of one study.

    A fault after which reading can go on is added to `faults`. Any other is raised as an
    InputError, together with those found before it.
    """

    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self._levels_read = 0

    def factors(self, part: Part) -> Factors:
        """The factors under the key `factors`, in the order in which they are written."""
        if part.is_empty():
            return {}
        factors = {}
        for name, levels in self.mapping(part, "named factors").items():
            factors[name] = self._levels(name, levels)
        return factors

    def base_files(self, part: Part) -> list[KeyEntry]:
        """The value of the key `base`, as an include."""
        for file in part.items() or [part]:
            if file.layers() is not None:
                raise self._error(file, "base names parameter files; single keys go under `set`")
        return part.entries(under=("include",))

    def run_settings(self, part: Part, under: KeyPath) -> list[KeyEntry]:
        """The keys that a part sets for runs.

        The part is the value of the key `under` or, if that is empty, a mapping of whole keys.
        """
        if not under and not part.is_empty() and part.layers() is None:
            raise self._error(part, "expected keys and their values, as in {sfs.enabled: off}")

        entries = part.entries(under)
        for entry in entries:
            if entry.path == ("random_seed",):
                fault = Fault("a study sets it from `seeds`", "random_seed", entry.origin)
                self.faults.append(fault)
        return entries

    def mapping(self, part: Part, expected: str) -> dict[str, Part]:
        """A mapping's values by name, with those that `<<` merges in.

        `expected` says what should be there, for the message if the part is no mapping.
        """
        layers = part.layers()
        if layers is None:
            raise self._error(part, f"expected {expected}")
        return self._by_name(layers)

    def _levels(self, factor: str, part: Part) -> dict[str, list[KeyEntry]]:
        """One factor's levels by name, each with the keys that it sets."""
        if is_column(factor):
            raise self._error(part, f"the results have a column {factor}; rename the factor")

        swept_values = part.items()
        if swept_values is not None:
            # In a sweep, each value is also the name of its level.
            levels = self._by_name([[(value, value) for value in swept_values]])
            swept_key = parse_key(factor, part.origin())
        else:
            levels = self.mapping(part, f"named levels of {factor}, or a list")
            swept_key = ()

        self._levels_read += len(levels)
        if not levels or self._levels_read > _MAX_LEVELS:
            raise self._error(part, f"a factor needs from 1 to {MAX_COMBINATIONS:,} levels")
        return {name: self.run_settings(value, swept_key) for name, value in levels.items()}

    def _by_name(self, layers: list[list[tuple[Part, Part]]]) -> dict[str, Part]:
        """The values by name of the mappings that `<<` merges. A later mapping's value wins.

        Names must differ in more than their case: they become folders, and some file systems take
        A and a for the same one.
        """
        values: dict[str, Part] = {}
        first_spellings: dict[str, str] = {}
        for layer in layers:
            names_in_layer = set()
            for name_part, value in layer:
                name = self._name(name_part)
                first_spelling = first_spellings.setdefault(name.casefold(), name)
                if name in names_in_layer or name != first_spelling:
                    self.faults.append(Fault("given twice", name, name_part.origin()))
                names_in_layer.add(name)
                values[name] = value
        return values

    def _name(self, part: Part) -> str:
        """A part's text, with single spaces between its words."""
        text = part.text()
        if text is None:
            raise self._error(part, "give this level a name, as in 'name: {key: value}'")
        name = " ".join(text.split())
        if not name or len(name) > _LONGEST_NAME or not name.isprintable():
            raise self._error(part, f"a name needs 1 to {_LONGEST_NAME} printable characters")
        return name

    def _error(self, part: Part, cause: str) -> InputError:
        return InputError(*self.faults, Fault(cause, origin=part.origin()))

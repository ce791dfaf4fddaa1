"""The study file: factors, their levels, and what is compared. Names keep their case and dots."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

from gpsfs.config.entries import Entry, parse_key
from gpsfs.config.errors import Fault, InputError, Origin, quoted, refuse
from gpsfs.config.parameters import Parameters
from gpsfs.config.settings import Settings, group, key, required
from gpsfs.config.sources import MAX_FILE_BYTES, read_bytes
from gpsfs.config.validation import validate
from gpsfs.config.values import Count, Positive, Text, words
from gpsfs.config.yaml_syntax import NULL, Pairs, compose, entries_under, merged_layers
from gpsfs.runs.execution.batch import parse_seeds
from gpsfs.study.columns import is_column

MAX_CELLS, MAX_RUNS, MAX_FACTORS, LONGEST_NAME = 10_000, 200_000, 12, 200
_KEYS = ["base", "set", "seeds", "factors", "compare", "at.generation", "at.evaluations"]


class Budget(Settings):
    generation: Count | None = key(None, "Compare at this generation.")
    evaluations: Positive | None = key(None, "Compare at so many evaluations.")


class _Options(Settings):
    seeds: Text = required("Such as 1-30.")
    compare: Text | None = key(None, "The factor whose levels are tested against each other.")
    at: Budget = group(Budget)


class Grid(NamedTuple):
    path: Path
    common: list[Entry]  # `base` as an include, and the keys under `set`
    factors: dict[str, dict[str, list[Entry]]]
    seeds: list[int]
    compare: str | None
    at: Budget


def read_grid(path: Path, seeds: str | None = None) -> Grid:
    """`seeds` takes the place of the file's."""
    reader = _Reader(str(path))
    root = compose(read_bytes(path, MAX_FILE_BYTES), str(path))
    common, factors, options = list[Entry](), {}, Parameters()
    for name, node in reader.named(root, "keys such as base, seeds and factors").items():
        if name.lower() == "factors":
            factors = reader.factors(node)
        elif name.lower() == "base":
            common += reader.overrides(node, ("include",))
        elif name.lower() == "set":
            common += reader.overrides(node, ())
        else:
            options.apply(entries_under(node, str(path), parse_key(name, reader.origin(node))))
    values = options.get()
    if "problem" in values or "include" in values:
        raise InputError(f"{path} is a parameter file; a study names one as its `base`")
    options.main_file = str(path)
    try:
        if isinstance(listed := seeds or values.get("seeds"), str | list):
            values["seeds"] = ",".join(words(listed)) if isinstance(listed, list) else listed
        checked = validate(_Options, values, _KEYS)
        compare = checked.compare and find_factor(checked.compare, list(factors))
        grid = Grid(path, common, factors, parse_seeds(checked.seeds), compare, checked.at)
    except InputError as error:
        raise options.locate([*reader.faults, *error.faults]) from None
    refuse([*reader.faults, *_size_faults(grid)])
    return grid


def find_factor(name: str, factors: list[str]) -> str:
    for factor in factors:
        if factor.casefold() == name.casefold():
            return factor
    known = f"there are {', '.join(factors)}" if factors else "there are none"
    raise InputError(Fault(f"{quoted(name)} is no factor; {known}", "compare"))


def _size_faults(grid: Grid) -> Iterator[Fault]:
    cells = math.prod(map(len, grid.factors.values()))
    for count, most, what in (
        (len(grid.factors), MAX_FACTORS, "factors"),
        (cells, MAX_CELLS, "combinations"),
        (cells * len(grid.seeds), MAX_RUNS, "runs"),
    ):
        if count > most:
            yield Fault(f"{count:,} {what}; the limit is {most:,}", origin=Origin(str(grid.path)))


class _Reader:
    def __init__(self, source: str) -> None:
        self._source, self._levels = source, 0
        self.faults: list[Fault] = []

    def origin(self, node: yaml.Node | None) -> Origin:
        return Origin(self._source, node.start_mark.line + 1 if node else None)

    def _refuse(self, node: yaml.Node | None, cause: str) -> InputError:
        return InputError(*self.faults, Fault(cause, origin=self.origin(node)))

    def named(self, node: yaml.Node | None, expected: str) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            raise self._refuse(node, f"expected {expected}")
        return self._distinct(merged_layers(node, self._source))

    def _distinct(self, layers: list[Pairs]) -> dict[str, yaml.Node]:
        """Names become folders, and some systems take A and a for the same one."""
        found: dict[str, yaml.Node] = {}
        spellings: dict[str, str] = {}
        for pairs in layers:
            own: dict[str, yaml.Node] = {}
            for label, node in pairs:
                name = self._name(label)
                if name in own or spellings.setdefault(name.casefold(), name) != name:
                    self.faults.append(Fault("given twice", name, self.origin(label)))
                own[name] = node
            found |= own
        return found

    def _name(self, label: yaml.Node) -> str:
        if not isinstance(label, yaml.ScalarNode):
            raise self._refuse(label, "give this level a name, as in 'name: {key: value}'")
        name = " ".join(label.value.split())
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise self._refuse(label, f"a name needs 1 to {LONGEST_NAME} printable characters")
        return name

    def factors(self, node: yaml.Node) -> dict[str, dict[str, list[Entry]]]:
        factors = {}
        for name, inner in ({} if node.tag == NULL else self.named(node, "named factors")).items():
            if is_column(name):
                raise self._refuse(inner, f"the results have a column {name}; rename the factor")
            if isinstance(inner, yaml.SequenceNode):
                pairs = [(each, each) for each in inner.value if each.tag != NULL]
                levels = self._distinct([pairs])
                under = parse_key(name, self.origin(inner))
            else:
                levels, under = self.named(inner, f"named levels of {name}, or a list"), ()
            self._levels += len(levels)
            if not levels or self._levels > MAX_CELLS + MAX_FACTORS:
                raise self._refuse(inner, f"a factor needs from 1 to {MAX_CELLS:,} levels")
            factors[name] = {level: self.overrides(each, under) for level, each in levels.items()}
        return factors

    def overrides(self, node: yaml.Node, under: tuple[str, ...]) -> list[Entry]:
        if not under and node.tag != NULL and not isinstance(node, yaml.MappingNode):
            raise self._refuse(node, "expected keys and their values, as in {sfs.enabled: off}")
        entries = entries_under(node, self._source, under)
        self.faults += (
            Fault("a study sets it from `seeds`", "random_seed", entry.origin)
            for entry in entries
            if entry.path == ("random_seed",)
        )
        return entries

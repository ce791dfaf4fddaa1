"""A study's combinations of levels, each with its validated configuration and its folder."""

import re
from collections.abc import Iterator
from itertools import chain, filterfalse, product
from pathlib import PurePosixPath
from typing import NamedTuple

import xxhash

from gpsfs.config.entries import Entry
from gpsfs.config.errors import Fault, InputError, refuse
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_entries, add_values
from gpsfs.runs.configuration.config import RunConfig, configure
from gpsfs.runs.execution.resuming import Amend
from gpsfs.study.grid import Grid

_DEFAULTS = {"checkpoint.seconds": 10, "output.lilgp_files": False, "output.basename": "run"}
_LONGEST_PART = 60  # characters, which keeps "factor=level" within a file name's 255 bytes
_UNSAFE = re.compile(r"[^\w.,+±@-]|[^\0-\u07ff]|\.$")


class Cell(NamedTuple):
    levels: dict[str, str]
    config: RunConfig

    @property
    def folder(self) -> PurePosixPath:
        """By factor in alphabetical order, so that rearranging the file moves nothing."""
        pairs = sorted(self.levels.items())
        return PurePosixPath(*(f"{_safe(factor)}={_safe(level)}" for factor, level in pairs))


def _safe(name: str) -> str:
    """A name that any system takes; one that had to be changed ends in a hash of the original."""
    safe = _UNSAFE.sub("_", name)
    if safe == name and len(name) <= _LONGEST_PART:
        return name
    return f"{safe[: _LONGEST_PART - 9]}~{xxhash.xxh32_hexdigest(name.encode())}"


def make_cells(grid: Grid, amend: Amend) -> list[Cell]:
    """Validates every combination. Files come before single keys, which they would undo."""
    base, cells, faults = Parameters(), [], list[Fault]()
    add_values(base, _DEFAULTS, "a study's defaults")
    add_entries(base, filter(_is_include, grid.common), grid.path)
    for names in product(*grid.factors.values()):
        levels, parameters = dict(zip(grid.factors, names, strict=True)), base.without(set())
        parameters.main_file = str(grid.path)
        layers = [grid.factors[factor][level] for factor, level in levels.items()]
        try:
            add_entries(parameters, filter(_is_include, chain(*layers)), grid.path)
            for layer in (grid.common, *layers):
                parameters.apply(filterfalse(_is_include, layer))
            amend(parameters)
            cells.append(Cell(levels, configure(parameters)))
        except InputError as error:
            if new := [fault for fault in error.faults if fault not in faults]:
                faults += [*new, *[Fault(f"in the combination {label(levels)}")] * bool(levels)]
    refuse(faults)
    return cells


def _is_include(entry: Entry) -> bool:
    return entry.path[0] == "include"


def label(levels: dict[str, str]) -> str:
    return ", ".join(f"{factor} = {level}" for factor, level in levels.items())


def warnings_of(cells: list[Cell]) -> Iterator[str]:
    yield from dict.fromkeys(warning for cell in cells for warning in cell.config.warnings)
    firsts: dict[str, Cell] = {}
    for cell in cells:
        if (twin := firsts.setdefault(repr(cell.config.resolved()), cell)) is not cell:
            yield f"{label(cell.levels)} has the same settings as {label(twin.levels)}"
            break


def default_comparison(factors: list[str], cells: list[Cell]) -> str | None:
    """The last factor whose levels all work on the same problem."""
    for factor in reversed(factors):
        problems: dict[object, set[object]] = {}
        for cell in cells:
            others = tuple(level for name, level in cell.levels.items() if name != factor)
            problems.setdefault(others, set()).add(
                (cell.config.settings.problem, repr(cell.config.app))
            )
        if all(len(found) == 1 for found in problems.values()):
            return factor
    return None

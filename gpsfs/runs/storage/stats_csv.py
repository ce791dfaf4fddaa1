"""`stats.csv`: a run's statistics, with a line for each generation and subpopulation.

Subpopulation 0 stands for the whole population. There are no clock times, so equal runs give equal
bytes. In a generation whose true structures are not counted, their two cells are empty, and are
read as NaN.
"""

from collections import namedtuple
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gpsfs.engine.generation import Generation
from gpsfs.engine.statistics import SUMMARY
from gpsfs.gp.objectives import Objective
from gpsfs.gp.problem import Problem
from gpsfs.jit.policy import Array
from gpsfs.runs.configuration.settings import RunSettings
from gpsfs.sfs.true_structures import count_true_structures

OLDER_HEADER = (  # that of gpsfs 0.2.0 and before
    "generation,subpop,evaluations,best,best_of_run,mean_adjusted,best_hits,mean_nodes,mean_depth,"
    "structures,largest_structure,invalid\n"
)
HEADER = OLDER_HEADER.rstrip() + ",true_structures,largest_true_structure\n"

# The fields of a `SUMMARY` as Python's own numbers, which print exactly and fast.
_PlainSummary = namedtuple("_PlainSummary", SUMMARY.names or ())  # type: ignore[misc]


class SummaryRow(NamedTuple):
    """What the logs say of one subpopulation. Both summaries have the fields of `SUMMARY`."""

    subpop: int  # 0 for the whole population
    now: Any  # of this generation
    run: Any  # of all generations so far


def summary_rows(generation: Generation) -> list[SummaryRow]:
    """Return the whole population's row, and then each subpopulation's if there are several."""
    now = generation.statistics.now.tolist()
    run = generation.statistics.run.tolist()
    subpops = len(now) - 1
    last_row = subpops if subpops > 1 else 0
    return [
        SummaryRow(row, _PlainSummary._make(now[row]), _PlainSummary._make(run[row]))
        for row in range(last_row + 1)
    ]


class StatsText:
    """The text of one run's file. Without `has_true_structures`, it has the `OLDER_HEADER`."""

    def __init__(
        self, settings: RunSettings, problem: Problem, has_true_structures: bool = True
    ) -> None:
        self.header = HEADER if has_true_structures else OLDER_HEADER
        self._settings = settings
        self._problem = problem
        self._has_true_structures = has_true_structures

    def lines(self, generation: Generation) -> str:
        """Return the lines that a generation adds to the file."""
        rows = summary_rows(generation)
        table = [_summary_cells(generation, row, self._problem.objectives[0]) for row in rows]
        if self._has_true_structures:
            counts = self._true_structure_cells(generation, rows)
            for row, cells in zip(rows, table, strict=True):
                cells.extend(counts[row.subpop])
        return "".join(",".join(map(str, cells)) + "\n" for cells in table)

    def _true_structure_cells(
        self, generation: Generation, rows: list[SummaryRow]
    ) -> Sequence[tuple[object, object]]:
        """The last two cells, by subpopulation."""
        settings = self._settings
        if settings.sfs.labels == "canonical":  # these labels are the true structures
            return [(row.now.structures, row.now.largest_structure) for row in rows]
        if generation.number % settings.output.structures_interval != 0:
            return [("", "")] * len(rows)
        return count_true_structures(
            self._problem,
            generation.cohort.population,
            generation.census,
            settings.multiple.subpops,
        )


def _summary_cells(generation: Generation, row: SummaryRow, objective: Objective) -> list[object]:
    """The cells of the columns that every version has."""
    subpop, now, run = row
    return [
        generation.number,
        subpop,
        int(generation.statistics.evaluations[subpop]),
        objective.in_own_terms(now.best),
        objective.in_own_terms(run.best),
        now.total_adjusted / now.count,
        now.best_hits,
        now.total_nodes / now.count,
        now.total_depth / now.count,
        now.structures,
        now.largest_structure,
        now.invalid,
    ]


def has_older_header(path: Path) -> bool:
    """Tell whether there is such a file, and it was begun without the true structures."""
    header = OLDER_HEADER.encode()
    try:
        with path.open("rb") as file:
            return file.read(len(header)) == header
    except OSError:
        return False


def read_stats(path: Path, subpops_too: bool = True) -> dict[str, Array]:
    """Return the file's columns by name. Without `subpops_too`, only the whole population's."""
    return parse_stats(path.read_bytes(), subpops_too)


def parse_stats(content: bytes, subpops_too: bool = True) -> dict[str, Array]:
    """Do as `read_stats` does, given the file's content."""
    filled = content.replace(b",,", b",nan,nan")  # the true structures, where they are not counted
    header, *lines, _unfinished_line = filled.split(b"\n")
    names = header.decode().strip().split(",")
    if not subpops_too:
        lines = [line for line in lines if _is_of_whole_population(line)]

    table = np.loadtxt(lines, delimiter=",", ndmin=2) if lines else np.empty((0, len(names)))
    return dict(zip(names, table.T, strict=True))


def _is_of_whole_population(line: bytes) -> bool:
    _generation, _, from_subpop_on = line.partition(b",")
    return from_subpop_on.startswith(b"0,")

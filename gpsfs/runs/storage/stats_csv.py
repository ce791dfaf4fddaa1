"""`stats.csv`: a run's statistics, with a line for each generation and subpopulation.

Subpopulation 0 stands for the whole population. There are no clock times, so equal runs give equal
bytes. A cell that has no value is empty, and is read as NaN.

Every run has the `COLUMNS`. After them come the hypervolume, if it has several objectives, its
problem's further scores and its hook's columns, which are filled for the whole population alone.
"""

import re
from collections import namedtuple
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gpsfs.config.errors import UserCodeError
from gpsfs.engine.archive import Champion
from gpsfs.engine.generation import Generation
from gpsfs.engine.methods import HookOutcome
from gpsfs.engine.pareto.entries import RunFront
from gpsfs.engine.statistics import SUMMARY
from gpsfs.gp.problem import Problem
from gpsfs.gp.single_scores import further_scores_of
from gpsfs.jit.policy import Array
from gpsfs.runs.configuration.settings import RunSettings
from gpsfs.sfs.true_structures import count_true_structures

COLUMNS = [
    "generation",
    "subpop",
    "evaluations",
    "best",
    "best_of_run",
    "mean_adjusted",
    "best_hits",
    "mean_nodes",
    "mean_depth",
    "structures",
    "largest_structure",
    "invalid",
    "true_structures",  # a file that gpsfs 0.2.0 or earlier began lacks this and the next
    "largest_true_structure",
]
_OLDEST_COLUMNS = COLUMNS[:-2]
HEADER_START = ",".join(_OLDEST_COLUMNS).encode()
_LONGEST_HEADER = 1_000_000  # no more is read, since gpsfs may not have written the file
_HYPERVOLUME = "hypervolume"
_BEFORE_EMPTY_CELL = re.compile(rb",(?=[,\r\n])")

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
    """The text of one run's file. One that has been begun already keeps its `columns`."""

    def __init__(
        self, settings: RunSettings, problem: Problem, columns: list[str] | None = None
    ) -> None:
        self._settings = settings
        self._problem = problem
        self._columns = columns
        self._front = RunFront(settings, problem)
        # The best of the run seldom changes, so its further scores are kept until it does.
        self._scored_identity = b""
        self._further_scores: dict[str, float] = {}

    def lines(self, generation: Generation, hook: HookOutcome | None, with_header: bool) -> str:
        """Return the lines that a generation adds to the file."""
        rows = summary_rows(generation)
        counts = self._true_structure_cells(generation, rows)
        table = []
        for row in rows:
            cells = [*self._summary_cells(generation, row), *counts[row.subpop]]
            table.append(dict(zip(COLUMNS, cells, strict=True)))

        whole_population = table[0]
        if self._front.has_several_objectives:
            whole_population[_HYPERVOLUME] = self._front.hypervolume(generation.archive)
        if self._problem.score_names:
            whole_population |= self._further_scores_of(generation.archive.best)
        if hook:
            self._check_hook_columns(hook, taken=[*whole_population, _HYPERVOLUME])
            whole_population |= hook.columns

        if self._columns is None:
            self._columns = list(whole_population)
        lines = [",".join(self._columns)] if with_header else []
        for by_name in table:
            lines.append(",".join(_cell(by_name.get(name)) for name in self._columns))
        return "\n".join(lines) + "\n"

    def _summary_cells(self, generation: Generation, row: SummaryRow) -> list[object]:
        """The cells of the columns that every version has."""
        subpop, now, run = row
        objective = self._problem.objectives[0]
        best_of_run = run.best
        if subpop == 0:  # the archive also knows those that did not survive
            best_of_run = min(best_of_run, generation.archive.champions[0].standardized)
        return [
            generation.number,
            subpop,
            int(generation.statistics.evaluations[subpop]),
            objective.in_own_terms(now.best),
            objective.in_own_terms(best_of_run),
            now.total_adjusted / now.count,
            now.best_hits,
            now.total_nodes / now.count,
            now.total_depth / now.count,
            now.structures,
            now.largest_structure,
            now.invalid,
        ]

    def _true_structure_cells(
        self, generation: Generation, rows: list[SummaryRow]
    ) -> Sequence[tuple[object, object]]:
        """The two cells on true structures, by subpopulation."""
        settings = self._settings
        if settings.sfs.labels == "canonical":  # these labels are the true structures
            return [(row.now.structures, row.now.largest_structure) for row in rows]
        if generation.number % settings.output.structures_interval != 0:
            return [(None, None)] * len(rows)
        return count_true_structures(
            self._problem,
            generation.cohort.population,
            generation.census,
            settings.multiple.subpops,
        )

    def _further_scores_of(self, best: Champion) -> dict[str, float]:
        if best.identity() != self._scored_identity:
            scores = further_scores_of(self._problem, best.individual, best.standardized)
            self._further_scores = scores
            self._scored_identity = best.identity()
        return self._further_scores

    def _check_hook_columns(self, hook: HookOutcome, taken: list[str]) -> None:
        for name in hook.columns:
            if name in taken:
                raise UserCodeError(f"{hook.place}stats.csv has a column {name} of its own")
            if self._columns is not None and name not in self._columns:
                raise UserCodeError(
                    f"{hook.place}stats.csv has no column {name}, since the hook did not return it "
                    "in generation 0; return it from the start, as None while it has no value"
                )


def _cell(value: object) -> str:
    return "" if value is None else str(value)


def columns_to_keep(path: Path, is_begun: bool) -> list[str] | None:
    """Return the columns of a file that a run goes on with, or None if it is to choose them.

    A run that starts again does choose, unless its file has the fewer columns of an older version.
    """
    with path.open(encoding="utf-8", errors="replace") as file:
        columns = file.readline(_LONGEST_HEADER).rstrip().split(",")
    return columns if is_begun or columns == _OLDEST_COLUMNS else None


def read_stats(path: Path, subpops_too: bool = True) -> dict[str, Array]:
    """Return the file's columns by name. Without `subpops_too`, only the whole population's."""
    return parse_stats(path.read_bytes(), subpops_too)


def parse_stats(content: bytes, subpops_too: bool = True) -> dict[str, Array]:
    """Do as `read_stats` does, given the file's content."""
    filled = _BEFORE_EMPTY_CELL.sub(b",nan", content)
    header, *lines, _unfinished_line = filled.split(b"\n")
    names = header.decode().strip().split(",")
    if not subpops_too:
        lines = [line for line in lines if _is_of_whole_population(line)]

    table = np.loadtxt(lines, delimiter=",", ndmin=2) if lines else np.empty((0, len(names)))
    return dict(zip(names, table.T, strict=True))


def _is_of_whole_population(line: bytes) -> bool:
    _generation, _, from_subpop_on = line.partition(b",")
    return from_subpop_on.startswith(b"0,")

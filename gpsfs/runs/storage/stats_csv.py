"""`stats.csv`: a run's statistics, with a line for each generation and subpopulation.

Subpopulation 0 stands for the whole population. There are no clock times, so equal runs give equal
bytes.
"""

from collections import namedtuple
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gpsfs.engine.generation import Generation
from gpsfs.engine.statistics import SUMMARY
from gpsfs.jit.policy import Array

HEADER = (
    "generation,subpop,evaluations,best,best_of_run,mean_adjusted,best_hits,mean_nodes,mean_depth,"
    "structures,largest_structure,invalid\n"
)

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


def stats_lines(generation: Generation) -> str:
    """Return the lines that a generation adds to the file."""
    evaluations = generation.statistics.evaluations.tolist()
    lines = []
    for subpop, now, run in summary_rows(generation):
        cells = [
            generation.number,
            subpop,
            evaluations[subpop],
            now.best,
            run.best,
            now.total_adjusted / now.count,
            now.best_hits,
            now.total_nodes / now.count,
            now.total_depth / now.count,
            now.structures,
            now.largest_structure,
            now.invalid,
        ]
        lines.append(",".join(map(str, cells)) + "\n")
    return "".join(lines)


def read_stats(path: Path, subpops_too: bool = True) -> dict[str, Array]:
    """Return the file's columns by name. Without `subpops_too`, only the whole population's."""
    return parse_stats(path.read_bytes(), subpops_too)


def parse_stats(content: bytes, subpops_too: bool = True) -> dict[str, Array]:
    """Do as `read_stats` does, given the file's content."""
    header, *lines, _unfinished_line = content.split(b"\n")
    names = header.decode().strip().split(",")
    if not subpops_too:
        lines = [line for line in lines if _is_of_whole_population(line)]

    table = np.loadtxt(lines, delimiter=",", ndmin=2) if lines else np.empty((0, len(names)))
    return dict(zip(names, table.T, strict=True))


def _is_of_whole_population(line: bytes) -> bool:
    _generation, _, from_subpop_on = line.partition(b",")
    return from_subpop_on.startswith(b"0,")

"""`stats.csv`. It holds no clock times, so equal runs give equal bytes."""

from collections import namedtuple
from pathlib import Path
from typing import Any

import numpy as np

from gpsfs.engine.generation import Generation
from gpsfs.engine.statistics import SUMMARY
from gpsfs.jit.policy import Array

HEADER = (
    "generation,subpop,evaluations,best,best_of_run,mean_adjusted,best_hits,mean_nodes,mean_depth,"
    "structures,largest_structure,invalid\n"
)
Summary = namedtuple("Summary", SUMMARY.names or ())  # type: ignore[misc]


def summaries(generation: Generation) -> list[tuple[int, Any, Any]]:
    """The number, and the summaries of the generation and of the run, for the whole population
    and then for each subpopulation, if there are several."""
    now, run, _ = generation.statistics
    count = len(now) if len(now) > 2 else 1
    pairs = zip(now[:count].tolist(), run[:count].tolist(), strict=True)
    return [
        (row, Summary._make(this), Summary._make(all_)) for row, (this, all_) in enumerate(pairs)
    ]


def stats_lines(generation: Generation) -> str:
    """The lines that a generation adds to the file."""
    evaluations = generation.statistics.evaluations.tolist()
    return "".join(
        f"{generation.number},{subpop},{evaluations[subpop]},{now.best!r},{run.best!r},"
        f"{now.total_adjusted / now.count!r},{now.best_hits},{now.total_nodes / now.count!r},"
        f"{now.total_depth / now.count!r},{now.structures},{now.largest_structure},{now.invalid}\n"
        for subpop, now, run in summaries(generation)
    )


def read_stats(path: Path, subpops_too: bool = True) -> dict[str, Array]:
    """The file's columns by name."""
    return parse_stats(path.read_bytes(), subpops_too)


def parse_stats(content: bytes, subpops_too: bool = True) -> dict[str, Array]:
    """The columns by name, without a last line that is still being written."""
    header, *lines, _ = content.split(b"\n")
    names = header.decode().strip().split(",")
    lines = [line for line in lines if subpops_too or line.partition(b",")[2].startswith(b"0,")]
    table = np.loadtxt(lines, delimiter=",", ndmin=2) if lines else np.empty((0, len(names)))
    return dict(zip(names, table.T, strict=True))

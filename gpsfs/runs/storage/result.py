"""A run's outcome, as `result.json` holds it."""

import json
import math
import platform
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from pathlib import Path
from typing import Any

import numba
import numpy as np

from gpsfs.config.errors import InputError
from gpsfs.gp.problem import Problem, Table
from gpsfs.jit.policy import Array, processor
from gpsfs.presentation.json_text import to_json
from gpsfs.runs.storage.folder import RESULT, STATS
from gpsfs.runs.storage.stats_csv import read_stats
from gpsfs.version import __version__

FORMAT = 1


class StopReason(StrEnum):
    SOLVED = "solved"
    # A solution was found, but the problem does not take it as its answer.
    CHANCE_FIT = "chance_fit"
    MAX_GENERATIONS = "max_generations"
    MAX_EVALUATIONS = "max_evaluations"
    MAX_SECONDS = "max_seconds"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class Best:
    standardized: float
    adjusted: float
    raw: float
    hits: int
    generation: int
    nodes: int
    depth: int
    trees: list[str]


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """How a run ended, and with what answer."""

    problem: str
    seed: int
    solved: bool
    stop_reason: str
    individuals: int  # in a generation
    generations: int  # the last one's number
    evaluations: int
    solved_generation: int | None  # when the best was first a solution
    solved_evaluations: int | None
    seconds: float
    best: Best  # the run's answer
    details: dict[str, Any]  # the problem's own, on the answer
    inputs: dict[str, str]  # each file read, with its SHA-256
    tables: list[Table] = field(repr=False)
    tree_names: list[str] = field(repr=False)
    advice: list[str] = field(default_factory=list, repr=False)  # what to try, if it is unsolved
    tables_show_answer: bool = field(default=False, repr=False)  # so the trees need no printing
    measure: str = field(default=Problem.measure, repr=False)  # of the standardized fitness
    versions: dict[str, str] = field(
        default_factory=lambda: {
            "gpsfs": __version__,
            "python": platform.python_version(),
            "numpy": np.__version__,
            "numba": numba.__version__,
        }
    )
    processor: str = field(default_factory=lambda: f"{platform.machine()} {processor()}")


@dataclass(frozen=True, kw_only=True)
class Result(Outcome):
    """The outcome of a run that has a folder."""

    folder: Path

    def statistics(self) -> dict[str, Array]:
        """The columns of `stats.csv`, by name."""
        return read_stats(self.folder / STATS)

    def __fspath__(self) -> str:
        """A result stands for its folder."""
        return str(self.folder)

    def to_json(self) -> str:
        document = {"format": FORMAT, **asdict(self)}
        del document["folder"]
        return to_json(document)


def read_result(folder: Path) -> Result:
    try:
        document = json.loads((folder / RESULT).read_bytes())
        best: Any = {
            name: math.inf if value is None else value for name, value in document["best"].items()
        }
        tables = [Table(*table) for table in document["tables"]]
        numbered = [f"tree {number}" for number in range(len(best["trees"]))]
        older_files_lack = {
            "advice": [],
            "tables_show_answer": False,
            "measure": Problem.measure,
            "tree_names": numbered,
        }
        document = older_files_lack | document
        document |= {"best": Best(**best), "folder": folder, "tables": tables}
        return Result(**{each.name: document[each.name] for each in fields(Result)})
    except OSError as error:
        raise InputError(f"can't read {folder / RESULT}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{folder / RESULT} is damaged; `gpsfs resume` writes it anew") from None


def saved_result(folder: Path) -> Result | None:
    """None also for a damaged one, which going on from the checkpoint writes anew."""
    with suppress(InputError):
        return read_result(folder)
    return None


def finished_result(folder: Path) -> Result | None:
    result = saved_result(folder)
    return result if result and result.stop_reason != StopReason.INTERRUPTED else None

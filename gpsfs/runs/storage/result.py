"""A run's outcome, as `result.json` holds it."""

import json
import math
import platform
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from pathlib import Path
from typing import Any

import numba
import numpy as np

from gpsfs.config.errors import InputError
from gpsfs.gp.objectives import ERROR, Objective
from gpsfs.gp.problem import Problem, Table
from gpsfs.jit.policy import Array, processor_model
from gpsfs.presentation.json_text import to_json
from gpsfs.runs.storage.folder import RESULT_FILE, STATS_FILE
from gpsfs.runs.storage.saved_population import read_population
from gpsfs.runs.storage.stats_csv import read_stats
from gpsfs.version import __version__

FORMAT = 1


class StopReason(StrEnum):
    """Why a run ended."""

    SOLVED = "solved"
    # An individual met every case, but the problem puts that down to chance, and has chosen an
    # answer that is no solution.
    CHANCE_FIT = "chance_fit"
    SETTLED = "settled"  # the error has stopped falling; see `Problem.settles_after`
    MAX_GENERATIONS = "max_generations"
    MAX_EVALUATIONS = "max_evaluations"
    MAX_SECONDS = "max_seconds"
    HOOK = "hook"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class BestIndividual:
    """The scores and trees of a run's answer."""

    standardized: float  # lower is better, and infinity is invalid
    adjusted: float  # higher is better, and 0 is invalid
    raw: float  # in the problem's own terms
    hits: int
    generation: int  # in which it was found
    nodes: int  # of all its trees
    depth: int  # of its deepest tree
    trees: list[str]  # an s-expression for each


def _versions() -> dict[str, str]:
    return {
        "gpsfs": __version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "numba": numba.__version__,
    }


def _processor_name() -> str:
    return f"{platform.machine()} {processor_model()}"


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """How a run ended, and with what answer."""

    problem: str
    seed: int
    solved: bool
    stop_reason: str  # the value of a `StopReason`
    individuals: int  # in a generation
    generations: int  # the last one's number
    evaluations: int
    solved_generation: int | None  # when the best was first a solution
    solved_evaluations: int | None
    seconds: float  # over all resumes, and without compiling
    best: BestIndividual  # the run's answer
    details: dict[str, Any]  # the problem's own, on the answer
    inputs: dict[str, str]  # each file read, with its SHA-256
    tables: list[Table] = field(repr=False)
    tree_names: list[str] = field(repr=False)
    advice: list[str] = field(default_factory=list, repr=False)  # what to try, if it is unsolved
    tables_show_answer: bool = field(default=False, repr=False)  # so the trees need no printing
    measure: str = field(default=Problem.measure, repr=False)  # how the answer was judged
    # The fitness and, if there are several, the other objectives of the front.
    objectives: list[Objective] = field(default_factory=lambda: [ERROR], repr=False)
    # The answer's further scores, and those objectives of its problem that follow the first.
    scores: dict[str, float] = field(default_factory=dict)
    hypervolume: float | None = None  # of the front, if there are several objectives
    reference_point: list[float] | None = None  # of that, if one was given
    versions: dict[str, str] = field(default_factory=_versions)
    processor: str = field(default_factory=_processor_name)

    @property
    def fitness(self) -> float:
        """The answer's first objective: its standardized fitness, or the value that was raised."""
        return self.objectives[0].in_own_terms(self.best.standardized)


@dataclass(frozen=True, kw_only=True)
class Result(Outcome):
    """The outcome of a run that has a folder."""

    folder: Path

    def statistics(self) -> dict[str, Array]:
        """Return the columns of `stats.csv`, by name."""
        return read_stats(self.folder / STATS_FILE)

    def population(self) -> dict[str, Any]:
        """Return the last generation as columns by name, which `pandas.DataFrame` takes."""
        return read_population(self.folder)

    def __fspath__(self) -> str:
        """A result stands for its folder."""
        return str(self.folder)

    def to_json(self) -> str:
        """Return the text of `result.json`. It leaves the folder out, which may be moved."""
        document = {"format": FORMAT, **asdict(self)}
        del document["folder"]
        return to_json(document)


def read_result(folder: Path) -> Result:
    """Read a folder's `result.json`. If it is missing or damaged, raise an `InputError`."""
    path = folder / RESULT_FILE
    try:
        return _from_document(json.loads(path.read_bytes()), folder)
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{path} is damaged; `gpsfs resume` writes it anew") from None


def _from_document(document: dict[str, Any], folder: Path) -> Result:
    best: dict[str, Any] = {}
    for name, value in document["best"].items():
        best[name] = math.inf if value is None else value  # JSON has no infinity

    older_files_lack = {
        "advice": [],
        "tables_show_answer": False,
        "measure": Problem.measure,
        "objectives": [ERROR],
        "scores": {},
        "hypervolume": None,
        "reference_point": None,
        "tree_names": [f"tree {number}" for number in range(len(best["trees"]))],
    }
    values: dict[str, Any] = older_files_lack | document
    values["best"] = BestIndividual(**best)
    values["tables"] = [Table(*table) for table in document["tables"]]
    values["objectives"] = [Objective(*objective) for objective in values["objectives"]]
    values["scores"] = {
        name: math.nan if value is None else value for name, value in values["scores"].items()
    }
    values["folder"] = folder
    return Result(**{each.name: values[each.name] for each in fields(Result)})


def saved_result(folder: Path) -> Result | None:
    """Return a folder's result, or None if it is missing or damaged. A resume writes it anew."""
    try:
        return read_result(folder)
    except InputError:
        return None


def finished_result(folder: Path) -> Result | None:
    """Return a folder's result, but only if its run was not interrupted."""
    result = saved_result(folder)
    if result is None or result.stop_reason == StopReason.INTERRUPTED:
        return None
    return result

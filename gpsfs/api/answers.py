"""Using what a run has found."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from gpsfs.api.sources import (
    FilePath,
    ParameterSource,
    apply_sources,
    load,
)
from gpsfs.jit.policy import Array
from gpsfs.runs.reading.saved_run import SavedRun
from gpsfs.runs.reading.scoring import score_design, score_trees
from gpsfs.runs.reading.wanted import Wanted
from gpsfs.runs.storage import result as results
from gpsfs.runs.storage.result import Result


def read_result(folder: FilePath) -> Result:
    """Return the `Result` that a finished or interrupted run has left in its folder."""
    return results.read_result(Path(folder))


def export(
    folder: FilePath,
    format: str,
    *changes: ParameterSource,
    size: int | None = None,
    entry: int | None = None,
) -> str:
    """Return the answer of the run in `folder` as text. The run need not be finished.

    `format` is "sexpr", "dot", "svg", "tree-dot", "tree-svg", or one of the problem's own, such as
    "python"; the error for an unknown one lists them. With a `size`, the front's entry of that size
    is exported in place of the answer, and with an `entry`, that row of front.csv, counted from 1.

    No code that the run names is executed. For a format that needs a user's problem, name it in the
    `changes`, as in `{"problem": "mine.py"}`. They can also say where an input file has moved.
    """
    run = SavedRun(Path(folder), partial(apply_sources, changes))
    return run.export(format.lower(), Wanted(size, entry))


def load_program(
    folder: FilePath, *changes: ParameterSource, size: int | None = None, entry: int | None = None
) -> Any:
    """Return the answer of the run in `folder` as the `program` that the fitness got.

    It is called with the program's inputs, after the state if the task has one. It has
    `map(table)`, `depth`, `len` and `str`, and can be pickled. A formula takes its inputs by name,
    as in `program(x=1.5)`. `size` and `entry` choose an entry of the front, as for `export`.

    Like `resume`, this runs the problem's file that the run names, so use it only on runs that you
    trust. A file that has been edited is refused, unless the `changes` name it, as in
    `{"problem": "mine.py"}`. A problem that was passed from Python has to be passed again there.
    """
    run = SavedRun(Path(folder), partial(apply_sources, changes))
    return run.program(Wanted(size, entry))


def predict(
    folder: FilePath,
    data: Any,
    size: int | None = None,
    decimal: str | None = None,
    *,
    entry: int | None = None,
) -> Array:
    """Apply the answer of the run in `folder` to new rows, and return an array of their values.

    `data` is the path of a CSV file, a dictionary of columns by name, or a data frame. `size` and
    `entry` choose an entry of the front, as for `export`. `decimal` is the file's decimal mark,
    "point" or "comma", and is needed only if the file leaves it in doubt.
    """
    model = SavedRun(Path(folder)).model(Wanted(size, entry))
    if isinstance(data, str | os.PathLike):
        return model.predict_file(Path(data), decimal).values
    return model.predict_table(data)


def evaluate(
    *sources: ParameterSource,
    trees: str | Sequence[str] = (),
    design: FilePath | None = None,
    part_tolerance: str | float | None = None,
    samples: int = 1000,
) -> dict[str, Any]:
    """Score one individual or design on the problem that the `sources` set up, as for `load`.

    `trees` is an s-expression for each of the individual's trees, such as `result.best.trees`.
    `design` is instead the path of a design that a run has saved. For that, a `part_tolerance` such
    as "5%" also gives the yield of so many `samples` with inexact parts.

    The dictionary has the "raw", "standardized" and "adjusted" fitness, "hits", "solved", and the
    problem's own details.
    """
    config = load(*sources)
    if design is not None:
        return score_design(config, Path(design), part_tolerance, samples)
    return score_trees(config, [trees] if isinstance(trees, str) else trees)

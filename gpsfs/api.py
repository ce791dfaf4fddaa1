"""What the commands do, for Python programs. Users call these as `gpsfs.run` and so on.

Bad input raises `InputError`, and an exception in a user's problem raises `UserCodeError`.
"""

import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias

from gpsfs.config.errors import InputError
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_file, add_values
from gpsfs.jit.policy import Array
from gpsfs.runs.configuration.config import RunConfig, configure
from gpsfs.runs.execution import in_memory, resuming
from gpsfs.runs.execution.batch import IfExists, count_workers, parse_seeds, plan_batch, plan_job
from gpsfs.runs.execution.control import (
    Progress,
    ProgressListener,
    RunContext,
    SignalRequests,
    handling_signals,
)
from gpsfs.runs.execution.in_memory import InMemoryResult
from gpsfs.runs.execution.pool import run_jobs
from gpsfs.runs.reading.saved_run import SavedRun
from gpsfs.runs.reading.scoring import score_design, score_trees
from gpsfs.runs.storage import result as results
from gpsfs.runs.storage.result import Result

FilePath: TypeAlias = str | os.PathLike[str]
ParameterSource: TypeAlias = FilePath | Mapping[str, object] | RunConfig
Existing: TypeAlias = Literal["refuse", "continue", "overwrite"]
OnProgress: TypeAlias = Callable[[Progress], None] | None


def load(*sources: ParameterSource) -> RunConfig:
    """Merge and check parameters, and return the configuration of a run.

    Each source is the path of a parameter file, a dictionary of keys such as
    `{"sfs.enabled": True}`, or what `load` has returned before. Where two set the same key, the
    later one wins. One `InputError` names all the faults, and a key that has no effect gives a
    warning.
    """
    if len(sources) == 1:
        (source,) = sources
        # A problem that was passed as an object may have been edited since it was loaded.
        if isinstance(source, RunConfig) and not source.has_problem_object:
            return source

    parameters = Parameters()
    _apply(sources, parameters)
    config = configure(parameters)
    for warning in config.warnings:
        warnings.warn(warning, stacklevel=2)
    return config


def run(
    *sources: ParameterSource,
    seed: int | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    existing: Existing = "refuse",
    on_progress: OnProgress = None,
) -> Result:
    """Make one run in a folder, and return its `Result`.

    The `sources` are parameter files and dictionaries of keys, as for `load`, and `seed` overrides
    their `random_seed`. The folder is `out`, or else `runs/<output.basename>/seed-<N>`. If it holds
    a run already, `existing` decides: "refuse" raises an `InputError`, "continue" finishes that run
    if its settings are the same, and "overwrite" replaces it.

    `workers` is the number of cores, by default all, and does not change the result. `on_progress`
    is called with a `Progress` after each generation. Ctrl-C lets the generation end and writes a
    checkpoint, from which `resume` can go on, before it raises `KeyboardInterrupt`.
    """
    config = load(*_with_seed(sources, seed))
    job = plan_job(config, _path(out), _if_exists(existing))
    with _context(workers, on_progress) as context:
        return job.run(context)


def run_in_memory(
    *sources: ParameterSource,
    seed: int | None = None,
    workers: int | None = None,
    on_progress: OnProgress = None,
) -> InMemoryResult:
    """Make the same run as `run` does, but without a folder, and return its result.

    The arguments are those of `run`. The result has the fields of a `Result` other than `folder`,
    and `statistics()`. Its `files` has the text of `stats.csv`, `front.csv` and the problem's own
    files, by name. There are no checkpoints, so the run can't be resumed, and no signal handlers,
    so Ctrl-C raises `KeyboardInterrupt` at once.
    """
    config = load(*_with_seed(sources, seed))
    context = RunContext(count_workers(workers), SignalRequests(), _CallbackListener(on_progress))
    return in_memory.run_in_memory(config, context)


def run_seeds(
    *sources: ParameterSource,
    seeds: str | Iterable[int],
    out: FilePath | None = None,
    workers: int | None = None,
    existing: Existing = "refuse",
    on_progress: OnProgress = None,
) -> list[Result]:
    """Make a run for each seed, side by side, and return their results in the seeds' order.

    `seeds` is some integers, or a text such as "1-30" or "1,4,9". Each run goes to `seed-<N>` under
    `out`. The other arguments are those of `run`, but `on_progress` may be called from several
    threads, and not for every generation. If runs fail, the others are finished first, and the
    errors are then raised together as an `ExceptionGroup`.
    """
    jobs = plan_batch(load(*sources), parse_seeds(seeds), _path(out), _if_exists(existing))
    with _context(workers, on_progress) as context:
        outcomes = list(run_jobs(jobs, context).values())

    failures = [outcome for outcome in outcomes if isinstance(outcome, Exception)]
    if failures:
        raise ExceptionGroup(f"{len(failures)} of {len(jobs)} runs failed", failures)
    return [outcome for outcome in outcomes if isinstance(outcome, Result)]


def resume(
    path: FilePath,
    *changes: ParameterSource,
    accept_edits: bool = False,
    overwrite: bool = False,
    out: FilePath | None = None,
    workers: int | None = None,
    on_progress: OnProgress = None,
) -> Result:
    """Go on from a run folder or a checkpoint file, and return the run's `Result`.

    The `changes` are sources as for `load`, such as `{"max_generations": 2000}`. They may change
    only the budgets and when checkpoints are written, or say where an input file has moved. A
    finished run that gets no larger budget is left as it is.

    An edited problem or data file is refused, unless `accept_edits` has the population scored
    again. `out` goes on in another folder. `overwrite` replaces what the run has written since the
    checkpoint, or the run that `out` holds. `workers` and `on_progress` are as for `run`.

    This loads the run's problem and so executes its code. Resume only runs that you trust.
    """
    options = resuming.ResumeOptions(partial(_apply, changes), accept_edits, overwrite, _path(out))
    with _context(workers, on_progress) as context:
        return resuming.resume(Path(path), options, context)


def export(
    folder: FilePath, format: str, *changes: ParameterSource, size: int | None = None
) -> str:
    """Return the answer of the run in `folder` as text. The run need not be finished.

    `format` is "sexpr", "dot", "svg", "tree-dot", "tree-svg", or one of the problem's own; the
    error for an unknown one lists them. With a `size`, the front's entry of that size is exported
    in place of the answer.

    No code that the run names is executed. For the formats of a user's problem, name it yourself in
    the `changes`, as in `{"problem": "mine.py"}`. They can also say where an input file has moved.
    """
    return SavedRun(Path(folder), partial(_apply, changes)).export(format.lower(), size)


def predict(
    folder: FilePath, data: Any, size: int | None = None, decimal: str | None = None
) -> Array:
    """Apply the answer of the run in `folder` to new rows, and return an array of their values.

    `data` is the path of a CSV file, a dictionary of columns by name, or a data frame. With a
    `size`, the front's entry of that size is applied in place of the answer. `decimal` is the
    file's decimal mark, "point" or "comma", and is needed only if the file leaves it in doubt.
    """
    model = SavedRun(Path(folder)).model(size)
    if isinstance(data, str | os.PathLike):
        return model.predict_file(Path(data), decimal).values
    return model.predict_table(data)


def run_study(
    file: FilePath,
    *changes: ParameterSource,
    seeds: str | Iterable[int] | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    shard: str | None = None,
    overwrite: bool = False,
    on_progress: OnProgress = None,
) -> list[dict[str, Any]]:
    """Make the runs that a study still lacks, and return the rows of its `results.csv`.

    Each row is a dictionary by column name, and failed runs have rows too. `file` is the study
    file. The `changes` are sources as for `load`, and apply to every run. `seeds` takes the place
    of the file's, and `out` that of the folder `studies/<name>`.

    `scheduler` is the address of a Dask cluster to run on. A `shard` such as "2/5" does only the
    second of five shares of the runs. `overwrite` replaces the runs whose settings have changed.
    `workers` and `on_progress` are as for `run_seeds`.
    """
    from gpsfs.study.report.tables import results_table
    from gpsfs.study.running import Study
    from gpsfs.study.shards import Shard

    seeds_text = None if seeds is None else ",".join(map(str, parse_seeds(seeds)))
    study = Study.load(Path(file), partial(_apply, changes), seeds_text, _path(out))
    for warning in study.warnings():
        warnings.warn(warning, stacklevel=2)
    with _context(workers, on_progress) as context:
        outcome = study.run(context, Shard.parse(shard), scheduler, overwrite)
    return results_table(outcome.collection).rows


def report(
    folder: FilePath,
    compare: str | None = None,
    generation: int | None = None,
    evaluations: int | None = None,
) -> Path:
    """Write `report.html` and `results.csv` into a folder of runs, and return the page's path.

    `folder` is a study, or any folder with runs under it. `compare` names the factor whose levels
    are compared. The runs are compared as they stood at a `generation`, or after so many
    `evaluations`, if one of those is given.
    """
    from gpsfs.study.finding_runs import find_runs_under
    from gpsfs.study.report.writing import write_report

    collection = find_runs_under(Path(folder)).with_comparison(compare, generation, evaluations)
    return write_report(collection, _CallbackListener(on_progress=None)).path


def read_result(folder: FilePath) -> Result:
    """Return the `Result` that a finished or interrupted run has left in its folder."""
    return results.read_result(Path(folder))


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


def _with_seed(sources: Sequence[ParameterSource], seed: int | None) -> Sequence[ParameterSource]:
    if seed is None:
        return sources
    return [*sources, {"random_seed": seed}]


def _apply(sources: Iterable[ParameterSource], parameters: Parameters) -> None:
    """Lay each source over `parameters`, in their order."""
    for source in sources:
        if isinstance(source, RunConfig):
            parameters.files |= source.parameters.files
            add_values(parameters, source.as_values(), source="Python")
        elif isinstance(source, Mapping):
            add_values(parameters, source, source="Python")
        else:
            add_file(parameters, Path(source))


def _if_exists(name: str) -> IfExists:
    choices = [choice.value for choice in IfExists]
    if name not in choices:
        raise InputError(f"existing: expected one of {', '.join(choices)}, not {name!r}")
    return IfExists(name)


def _path(path: FilePath | None) -> Path | None:
    return None if path is None else Path(path)


class _CallbackListener(ProgressListener):
    """Prints notices, and passes progress on to the user's function, if there is one."""

    def __init__(self, on_progress: OnProgress) -> None:
        self._on_progress = on_progress

    def notice(self, text: str) -> None:
        print(f"gpsfs: {text}", file=sys.stderr)

    def progress(self, progress: Progress) -> None:
        if self._on_progress:
            self._on_progress(progress)


@contextmanager
def _context(workers: int | None, on_progress: OnProgress) -> Iterator[RunContext]:
    """Yield a context that holds back a signal until the run has stopped with a checkpoint."""
    with handling_signals() as requests:
        yield RunContext(count_workers(workers), requests, _CallbackListener(on_progress))
    if requests.stop_signal:
        signal.raise_signal(requests.stop_signal)

"""What the commands do, for Python programs. Bad input raises `InputError`."""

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
from gpsfs.runs.execution.control import Context, Observer, Progress, Requests, listening
from gpsfs.runs.execution.in_memory import InMemoryResult
from gpsfs.runs.execution.pool import run_jobs
from gpsfs.runs.reading.saved_run import SavedRun
from gpsfs.runs.reading.scoring import score_design, score_trees
from gpsfs.runs.storage import result as results
from gpsfs.runs.storage.result import Result

FilePath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = FilePath | Mapping[str, object] | RunConfig
Existing: TypeAlias = Literal["refuse", "continue", "overwrite"]
OnProgress: TypeAlias = Callable[[Progress], None] | None


def load(*sources: Source) -> RunConfig:
    """Merge and check files, dictionaries of keys and loaded configurations; the last wins."""
    # A problem that was passed as an object may have been edited since it was loaded.
    if (
        len(sources) == 1
        and isinstance(sources[0], RunConfig)
        and not sources[0].has_problem_object
    ):
        return sources[0]
    parameters = Parameters()
    _apply(sources, parameters)
    config = configure(parameters)
    for warning in config.warnings:
        warnings.warn(warning, stacklevel=2)
    return config


def run(
    *sources: Source,
    seed: int | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    existing: Existing = "refuse",
    on_progress: OnProgress = None,
) -> Result:
    """One run. `existing` says what to do with a folder that already holds one."""
    config = load(*sources, *([] if seed is None else [{"random_seed": seed}]))
    job = plan_job(config, _path(out), _if_exists(existing))
    with _context(workers, on_progress) as context:
        return job.run(context)


def run_in_memory(
    *sources: Source,
    seed: int | None = None,
    workers: int | None = None,
    on_progress: OnProgress = None,
) -> InMemoryResult:
    """One run that writes no folder and sets no signal handlers, with the result of `run`."""
    config = load(*sources, *([] if seed is None else [{"random_seed": seed}]))
    context = Context(count_workers(workers), Requests(), _Callback(on_progress))
    return in_memory.run_in_memory(config, context)


def run_seeds(
    *sources: Source,
    seeds: str | Iterable[int],
    out: FilePath | None = None,
    workers: int | None = None,
    existing: Existing = "refuse",
    on_progress: OnProgress = None,
) -> list[Result]:
    """A run for each seed. Failures are raised together, once the other runs are done."""
    jobs = plan_batch(load(*sources), parse_seeds(seeds), _path(out), _if_exists(existing))
    with _context(workers, on_progress) as context:
        outcomes = list(run_jobs(jobs, context).values())
    if failures := [outcome for outcome in outcomes if isinstance(outcome, Exception)]:
        raise ExceptionGroup(f"{len(failures)} of {len(jobs)} runs failed", failures)
    return [outcome for outcome in outcomes if isinstance(outcome, Result)]


def resume(
    path: FilePath,
    *changes: Source,
    accept_edits: bool = False,
    overwrite: bool = False,
    out: FilePath | None = None,
    workers: int | None = None,
    on_progress: OnProgress = None,
) -> Result:
    """Go on from a run folder or a checkpoint, with changed budgets if any."""
    with _context(workers, on_progress) as context:
        amendment = resuming.Changes(partial(_apply, changes), accept_edits, overwrite)
        return resuming.resume(Path(path), amendment, _path(out), context)


def export(folder: FilePath, format: str, *changes: Source, size: int | None = None) -> str:
    """A run's answer as text. No code of the run's problem runs, unless `changes` names it."""
    return SavedRun(Path(folder), partial(_apply, changes)).export(format.lower(), size)


def predict(
    folder: FilePath, data: Any, size: int | None = None, decimal: str | None = None
) -> Array:
    """A run's answer on a CSV file, or on a dictionary of columns or a data frame."""
    model = SavedRun(Path(folder)).model(size)
    if isinstance(data, str | os.PathLike):
        return model.predict_file(Path(data), decimal).values
    return model.predict_table(data)


def run_study(
    file: FilePath,
    *changes: Source,
    seeds: str | Iterable[int] | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    shard: str | None = None,
    overwrite: bool = False,
    on_progress: OnProgress = None,
) -> list[dict[str, Any]]:
    """Finish a study, and return the rows of its `results.csv`, those of failed runs included."""
    from gpsfs.study.planning import Shard
    from gpsfs.study.report.tables import results_sheet
    from gpsfs.study.running import Study

    listed = None if seeds is None else ",".join(map(str, parse_seeds(seeds)))
    study = Study.load(Path(file), partial(_apply, changes), listed, _path(out))
    for warning in study.warnings():
        warnings.warn(warning, stacklevel=2)
    with _context(workers, on_progress) as context:
        ending = study.run(context, Shard.parse(shard), scheduler, overwrite)
    return results_sheet(ending.collection).rows


def report(
    folder: FilePath,
    compare: str | None = None,
    generation: int | None = None,
    evaluations: int | None = None,
) -> Path:
    """Write `report.html` and `results.csv` for any tree of runs, and return the page's path."""
    from gpsfs.study.collection import collect
    from gpsfs.study.report.writing import write_report

    collection = collect(Path(folder)).comparing(compare, generation, evaluations)
    return write_report(collection, _Callback(None)).path


def read_result(folder: FilePath) -> Result:
    return results.read_result(Path(folder))


def evaluate(
    *sources: Source,
    trees: str | Sequence[str] = (),
    design: FilePath | None = None,
    part_tolerance: str | float | None = None,
    samples: int = 1000,
) -> dict[str, Any]:
    """Score an individual, given as an s-expression for each tree, or a `design.json`."""
    if design is not None:
        return score_design(load(*sources), Path(design), part_tolerance, samples)
    return score_trees(load(*sources), [trees] if isinstance(trees, str) else trees)


def _apply(sources: Iterable[Source], parameters: Parameters) -> None:
    for source in sources:
        if isinstance(source, RunConfig):
            parameters.files |= source.parameters.files
            add_values(parameters, source.as_values(), "Python")
        elif isinstance(source, Mapping):
            add_values(parameters, source, "Python")
        else:
            add_file(parameters, Path(source))


def _if_exists(name: str) -> IfExists:
    if name not in (choices := [choice.value for choice in IfExists]):
        raise InputError(f"existing: expected one of {', '.join(choices)}, not {name!r}")
    return IfExists(name)


def _path(path: FilePath | None) -> Path | None:
    return None if path is None else Path(path)


class _Callback(Observer):
    def __init__(self, on_progress: OnProgress) -> None:
        self._on_progress = on_progress

    def notice(self, text: str) -> None:
        print(f"gpsfs: {text}", file=sys.stderr)

    def progress(self, progress: Progress) -> None:
        if self._on_progress:
            self._on_progress(progress)


@contextmanager
def _context(workers: int | None, on_progress: OnProgress) -> Iterator[Context]:
    """A signal waits for a checkpoint, and then reaches the program as it would have."""
    with listening() as requests:
        yield Context(count_workers(workers), requests, _Callback(on_progress))
    if requests.stop_signal:
        signal.raise_signal(requests.stop_signal)

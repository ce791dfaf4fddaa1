"""Making runs, and going on with them."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

from gpsfs.api.context import CallbackListener, OnProgress, run_context
from gpsfs.api.sources import (
    FilePath,
    ParameterSource,
    apply_sources,
    load,
    optional_path,
    with_seed,
)
from gpsfs.config.errors import InputError
from gpsfs.runs.execution import in_memory, resuming
from gpsfs.runs.execution.batch import IfExists, count_workers, parse_seeds, plan_batch, plan_job
from gpsfs.runs.execution.control import (
    RunContext,
    SignalRequests,
)
from gpsfs.runs.execution.in_memory import InMemoryResult
from gpsfs.runs.execution.pool import run_jobs
from gpsfs.runs.storage.result import Result

Existing: TypeAlias = Literal["refuse", "continue", "overwrite"]


def run(
    *sources: ParameterSource,
    seed: int | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    existing: Existing = "refuse",
    scheduler: str | None = None,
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

    `scheduler` is the address of a Dask cluster, or its scheduler file. The search then stays in
    this process, and the cluster's workers evaluate the individuals, with the same result.
    """
    config = load(*with_seed(sources, seed))
    job = plan_job(config, optional_path(out), _if_exists(existing))
    with run_context(workers, on_progress, scheduler) as context:
        return job.run(context)


def run_in_memory(
    *sources: ParameterSource,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    on_progress: OnProgress = None,
) -> InMemoryResult:
    """Make the same run as `run` does, but without a folder, and return its result.

    The arguments are those of `run`. The result has the fields of a `Result` other than `folder`,
    and `statistics()`. Its `files` has the text of `stats.csv`, `front.csv` and the problem's own
    files, by name. There are no checkpoints, so the run can't be resumed, and no signal handlers,
    so Ctrl-C raises `KeyboardInterrupt` at once.
    """
    config = load(*with_seed(sources, seed))
    listener = CallbackListener(on_progress)
    context = RunContext(count_workers(workers), SignalRequests(), listener, scheduler)
    return in_memory.run_in_memory(config, context)


def run_seeds(
    *sources: ParameterSource,
    seeds: str | Iterable[int],
    out: FilePath | None = None,
    workers: int | None = None,
    existing: Existing = "refuse",
    scheduler: str | None = None,
    on_progress: OnProgress = None,
) -> list[Result]:
    """Make a run for each seed, side by side, and return their results in the seeds' order.

    `seeds` is some integers, or a text such as "1-30" or "1,4,9". Each run goes to `seed-<N>` under
    `out`. The other arguments are those of `run`, but `on_progress` may be called from several
    threads, and not for every generation. If runs fail, the others are finished first, and the
    errors are then raised together as an `ExceptionGroup`. With a `scheduler`, `workers` runs at a
    time search on this machine, and share the cluster for their evaluations.
    """
    jobs = plan_batch(load(*sources), parse_seeds(seeds), optional_path(out), _if_exists(existing))
    with run_context(workers, on_progress, scheduler) as context:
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
    scheduler: str | None = None,
    on_progress: OnProgress = None,
) -> Result:
    """Go on from a run folder or a checkpoint file, and return the run's `Result`.

    The `changes` are sources as for `load`, such as `{"max_generations": 2000}`. They may change
    only the budgets and when checkpoints are written, or say where an input file has moved. A
    finished run that gets no larger budget is left as it is.

    An edited problem or data file is refused, unless `accept_edits` has the population scored
    again. `out` goes on in another folder. `overwrite` replaces what the run has written since the
    checkpoint, or the run that `out` holds. The other arguments are as for `run`.

    This loads the run's problem and so executes its code. Resume only runs that you trust.
    """
    options = resuming.ResumeOptions(
        partial(apply_sources, changes), accept_edits, overwrite, optional_path(out)
    )
    with run_context(workers, on_progress, scheduler) as context:
        return resuming.resume(Path(path), options, context)


def _if_exists(name: str) -> IfExists:
    choices = [choice.value for choice in IfExists]
    if name not in choices:
        raise InputError(f"existing: expected one of {', '.join(choices)}, not {name!r}")
    return IfExists(name)

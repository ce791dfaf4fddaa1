"""The commands that search: run, resume and compile."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from gpsfs.cli.given_parameters import GivenParameters, ParameterCommand, with_files
from gpsfs.cli.options import PATH, RunOptions, with_run_options, with_scheduler
from gpsfs.config.errors import InputError
from gpsfs.presentation.shell import command_line
from gpsfs.runs.execution.failures import FAILED, SIGNALLED, UNSOLVED, status_and_message

if TYPE_CHECKING:
    from gpsfs.runs.execution.control import RunContext
    from gpsfs.runs.execution.pool import RunJob
    from gpsfs.runs.storage.result import Result


@click.command(cls=ParameterCommand)
@with_files
@click.option("-c", "--checkpoint", type=PATH, help="Go on from a checkpoint, as `resume` does.")
@click.option("--seed", metavar="N", help="The random seed.")
@click.option("--seeds", metavar="LIST", help="A run for each seed, such as 1-30 or 1,4,9.")
@click.option("--out", type=PATH, help="The run folder; with --seeds, the parent of seed-N/.")
@click.option(
    "--continue", "continue_", is_flag=True, help="Start, resume or skip, as each folder needs."
)
@click.option("--overwrite", is_flag=True, help="Replace the run that a folder holds.")
@with_scheduler
@with_run_options
def run(
    given: GivenParameters,
    checkpoint: Path | None,
    seed: str | None,
    seeds: str | None,
    out: Path | None,
    continue_: bool,
    overwrite: bool,
    scheduler: str | None,
    workers: int | None,
    require_solution: bool,
    quiet: bool,
) -> None:
    """Evolve with the parameters in FILES, into runs/NAME/seed-N/."""
    if seed is not None and seeds is not None:
        raise click.UsageError("--seed and --seeds can't be used together")
    if continue_ and overwrite:
        raise click.UsageError("--continue and --overwrite can't be used together")
    if checkpoint is not None and seeds is not None:
        raise click.UsageError("-c and --seeds can't be used together")

    from gpsfs.runs.execution import resuming
    from gpsfs.runs.execution.batch import IfExists, parse_seeds, plan_batch, plan_job

    if seed is not None:
        # An empty value would restore the default seed, and so hide a script's unset variable.
        # "none" is refused instead.
        seed_text = seed.strip() or "none"
        given = given.with_assignment(f"random_seed={seed_text}")

    if continue_:
        if_exists = IfExists.CONTINUE
    elif overwrite:
        if_exists = IfExists.OVERWRITE
    else:
        if_exists = IfExists.REFUSE

    options = RunOptions(workers, require_solution, quiet, scheduler)
    if checkpoint is not None:
        resume_options = resuming.ResumeOptions(given.apply, overwrite=overwrite, out=out)
        _run_one(partial(resuming.resume, checkpoint, resume_options), options)
    elif seeds is None:
        job = plan_job(given.configure(), out, if_exists)
        _run_one(job.run, options)
    else:
        jobs = plan_batch(given.configure(), parse_seeds(seeds), out, if_exists)
        _run_batch(jobs, options)


@click.command(cls=ParameterCommand)
@click.argument("path", type=PATH)
@click.option("--out", type=PATH, help="Go on in a new folder, and leave the old one as it is.")
@click.option(
    "--accept-edits",
    is_flag=True,
    help="Go on although the problem or its data was edited; the population is scored again.",
)
@click.option(
    "--overwrite",
    is_flag=True,
    help="Replace what the run has written since the checkpoint, or the run that --out holds.",
)
@with_scheduler
@with_run_options
def resume(
    given: GivenParameters,
    path: Path,
    out: Path | None,
    accept_edits: bool,
    overwrite: bool,
    scheduler: str | None,
    workers: int | None,
    require_solution: bool,
    quiet: bool,
) -> None:
    """Go on from a run folder or a checkpoint file.

    -p max_generations=N extends a finished run. Only budgets and checkpoint keys can change.
    """
    from gpsfs.runs.execution import resuming

    resume_options = resuming.ResumeOptions(given.apply, accept_edits, overwrite, out)
    options = RunOptions(workers, require_solution, quiet, scheduler)
    _run_one(partial(resuming.resume, path, resume_options), options)


@click.command("compile", cls=ParameterCommand)
@with_files
def compile_(given: GivenParameters) -> None:
    """Fill the compile cache, before many jobs start at once."""
    from gpsfs.cli.display.lines import QuietDisplay
    from gpsfs.jit.policy import cache_root
    from gpsfs.runs.execution.control import RunContext, SignalRequests
    from gpsfs.runs.execution.session import warm_up

    if cache_root() is None:
        raise InputError("the cache folder can't be written; set GPSFS_CACHE_DIR to one that can")

    workers = 2  # more than one, so that the code for sharing work is compiled too
    warm_up(given.configure(), RunContext(workers, SignalRequests(), QuietDisplay()))
    click.echo(f"Compiled code is in {cache_root()}")


def _run_one(search: Callable[["RunContext"], "Result"], options: RunOptions) -> NoReturn:
    """Carry out one run, print its summary, and exit with its status."""
    from gpsfs.cli.display.opening import search_context
    from gpsfs.cli.display.summary import run_summary
    from gpsfs.runs.execution.batch import count_workers
    from gpsfs.runs.execution.control import EvaluationInterrupted
    from gpsfs.runs.storage.result import StopReason

    with search_context(count_workers(options.workers), options.quiet) as context:
        try:
            result = search(context._replace(scheduler=options.scheduler))
        except EvaluationInterrupted as interruption:
            _, message = status_and_message(interruption)
            click.echo(message.removeprefix("error: "), err=True)
            sys.exit(SIGNALLED + context.requests.stop_signal)
    if not options.quiet:
        click.echo(run_summary(result))

    if result.stop_reason == StopReason.INTERRUPTED:
        cluster = ["--scheduler", options.scheduler] if options.scheduler else []
        click.echo(f"To go on: gpsfs resume {command_line(result.folder, *cluster)}", err=True)
        sys.exit(SIGNALLED + context.requests.stop_signal)
    if options.require_solution and not result.solved:
        sys.exit(UNSOLVED)
    sys.exit(0)


def _run_batch(jobs: list["RunJob"], options: RunOptions) -> NoReturn:
    """Carry out a run for each seed, print a summary and the failures, and exit with a status."""
    from gpsfs.cli.display.opening import search_context
    from gpsfs.cli.display.summary import batch_summary
    from gpsfs.runs.execution.batch import count_workers
    from gpsfs.runs.execution.pool import run_jobs, was_interrupted
    from gpsfs.runs.storage.result import Result, StopReason

    with search_context(count_workers(options.workers), options.quiet) as context:
        context.listener.planned(jobs[0].folder.parent, len(jobs))
        outcomes = run_jobs(jobs, context._replace(scheduler=options.scheduler))

    results = [outcome for outcome in outcomes.values() if isinstance(outcome, Result)]
    finished = [result for result in results if result.stop_reason != StopReason.INTERRUPTED]
    if finished and not options.quiet:
        click.echo(batch_summary(finished, planned=len(jobs)))

    failure_status = None
    for folder, outcome in outcomes.items():
        if isinstance(outcome, Exception) and not was_interrupted(outcome):
            failure_status, message = status_and_message(outcome)
            click.echo(f"{folder} failed:\n{message}", err=True)

    is_complete = len(finished) == len(jobs)
    stop_signal = context.requests.stop_signal
    if stop_signal and not is_complete:
        _print_how_to_continue()
        sys.exit(SIGNALLED + stop_signal)
    if any(map(was_interrupted, outcomes.values())):  # the signal reached only a worker
        _print_how_to_continue()
        sys.exit(FAILED)
    if failure_status is not None:
        sys.exit(failure_status)
    if options.require_solution and not all(result.solved for result in finished):
        sys.exit(UNSOLVED)
    sys.exit(0 if is_complete else FAILED)


def _print_how_to_continue() -> None:
    words = [word for word in sys.argv[1:] if word not in ("--continue", "--overwrite")]
    click.echo(f"To go on: gpsfs {command_line(*words)} --continue", err=True)

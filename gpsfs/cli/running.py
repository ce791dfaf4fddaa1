"""The commands that search: run, resume and compile."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gpsfs.cli.options import PATH, ParameterCommand, Sources, with_files, with_run_options
from gpsfs.presentation.markup import command_line
from gpsfs.runs.execution.failures import FAILED, SIGNALLED, UNSOLVED, explain

if TYPE_CHECKING:
    from gpsfs.runs.execution.control import Context
    from gpsfs.runs.execution.pool import Job
    from gpsfs.runs.storage.result import Result


@click.command(cls=ParameterCommand)
@with_files
@click.option("-c", "--checkpoint", type=PATH, help="Go on from a checkpoint, as `resume` does.")
@click.option("--seed", metavar="N", help="The random seed.")
@click.option("--seeds", metavar="LIST", help="A run for each seed, such as 1-30 or 1,4,9.")
@click.option("--out", type=PATH, help="The run folder; with --seeds, the parent of seed-N/.")
@click.option(
    "--continue", "go_on", is_flag=True, help="Start, resume or skip, as each folder needs."
)
@click.option("--overwrite", is_flag=True, help="Replace the run that a folder holds.")
@with_run_options
def run(
    sources: Sources,
    checkpoint: Path | None,
    seed: str | None,
    seeds: str | None,
    out: Path | None,
    go_on: bool,
    overwrite: bool,
    workers: int | None,
    require_solution: bool,
    quiet: bool,
) -> None:
    """Evolve with the parameters in FILES, into runs/NAME/seed-N/."""
    given = {"--seed": seed is not None, "--seeds": seeds is not None, "-c": checkpoint}
    given |= {"--continue": go_on, "--overwrite": overwrite}
    for first, second in (
        ("--seed", "--seeds"),
        ("--continue", "--overwrite"),
        ("-c", "--seeds"),
    ):
        if given[first] and given[second]:
            raise click.UsageError(f"{first} and {second} can't be used together")
    from gpsfs.runs.execution import resuming
    from gpsfs.runs.execution.batch import IfExists, parse_seeds, plan_batch, plan_job

    if seed is not None:
        sources.steps.append(("assignment", f"random_seed={seed.strip() or 'none'}"))
    style = (workers, require_solution, quiet)
    if_exists = IfExists.CONTINUE if go_on else IfExists.OVERWRITE if overwrite else IfExists.REFUSE
    if checkpoint:
        changes = resuming.Changes(sources.apply, overwrite=overwrite)
        _run_one(lambda context: resuming.resume(checkpoint, changes, out, context), *style)
    elif seeds is None:
        _run_one(plan_job(sources.configure(), out, if_exists).run, *style)
    else:
        _run_many(plan_batch(sources.configure(), parse_seeds(seeds), out, if_exists), *style)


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
@with_run_options
def resume(
    sources: Sources,
    path: Path,
    out: Path | None,
    accept_edits: bool,
    overwrite: bool,
    workers: int | None,
    require_solution: bool,
    quiet: bool,
) -> None:
    """Go on from a run folder or a checkpoint file.

    -p max_generations=N extends a finished run. Only budgets and checkpoint keys can change.
    """
    from gpsfs.runs.execution import resuming

    style = (workers, require_solution, quiet)
    changes = resuming.Changes(sources.apply, accept_edits, overwrite)
    _run_one(lambda context: resuming.resume(path, changes, out, context), *style)


@click.command("compile", cls=ParameterCommand)
@with_files
def compile_(sources: Sources) -> None:
    """Fill the compile cache, before many jobs start at once."""
    from gpsfs.cli.display import Quiet
    from gpsfs.config.errors import InputError
    from gpsfs.jit.policy import cache_root
    from gpsfs.runs.execution.control import Context, Requests
    from gpsfs.runs.execution.session import warm_up

    if cache_root() is None:
        raise InputError("the cache folder can't be written; set GPSFS_CACHE_DIR to one that can")
    warm_up(sources.configure(), Context(2, Requests(), Quiet()))
    click.echo(f"Compiled code is in {cache_root()}")


def _run_one(
    job: Callable[["Context"], "Result"], workers: int | None, require_solution: bool, quiet: bool
) -> None:
    from gpsfs.cli.display import open_display
    from gpsfs.cli.summary import summary
    from gpsfs.runs.execution.batch import count_workers
    from gpsfs.runs.execution.control import Context, listening
    from gpsfs.runs.storage.result import StopReason

    with listening() as requests, open_display(quiet) as display:
        result = job(Context(count_workers(workers), requests, display))
    if not quiet:
        click.echo(summary(result))
    if result.stop_reason == StopReason.INTERRUPTED:
        click.echo(f"To go on: gpsfs resume {command_line(result.folder)}", err=True)
        sys.exit(SIGNALLED + requests.stop_signal)
    sys.exit(UNSOLVED if require_solution and not result.solved else 0)


def _run_many(jobs: list["Job"], workers: int | None, require_solution: bool, quiet: bool) -> None:
    from gpsfs.cli.display import open_display
    from gpsfs.cli.summary import batch_summary
    from gpsfs.runs.execution.batch import count_workers
    from gpsfs.runs.execution.control import Context, listening
    from gpsfs.runs.execution.pool import run_jobs
    from gpsfs.runs.storage.result import Result, StopReason

    with listening() as requests, open_display(quiet) as display:
        display.planned(jobs[0].folder.parent, len(jobs))
        outcomes = run_jobs(jobs, Context(count_workers(workers), requests, display))
    results = [outcome for outcome in outcomes.values() if isinstance(outcome, Result)]
    done = [result for result in results if result.stop_reason != StopReason.INTERRUPTED]
    if done and not quiet:
        click.echo(batch_summary(done, len(jobs)))
    status = UNSOLVED if require_solution and not all(result.solved for result in done) else 0
    for folder, outcome in outcomes.items():
        if isinstance(outcome, Exception):
            status, message = explain(outcome)
            click.echo(f"{folder} failed:\n{message}", err=True)
    if len(done) < len(jobs) and (requests.stop_signal or len(done) < len(results)):
        words = [word for word in sys.argv[1:] if word not in ("--continue", "--overwrite")]
        click.echo(f"To go on: gpsfs {command_line(*words)} --continue", err=True)
        status = SIGNALLED + requests.stop_signal if requests.stop_signal else FAILED
    sys.exit(status or FAILED * (len(done) < len(jobs)))


COMMANDS = (run, resume, compile_)

"""The commands on many runs: study and report."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gpsfs.cli.options import PATH, ParameterCommand, Sources, with_run_options
from gpsfs.runs.execution.failures import FAILED, SIGNALLED, UNSOLVED

if TYPE_CHECKING:
    from gpsfs.study.records import Record

_MOST_ROWS = 40


@click.command(cls=ParameterCommand)
@click.argument("study_file", metavar="FILE", type=PATH)
@click.option("--out", type=PATH, help="The study's folder [default: studies/NAME].")
@click.option("--seeds", metavar="LIST", help="In place of the file's, such as 1-30.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--shard", metavar="I/N", help="Do only share I of N, counted from 1.")
@click.option("--status", is_flag=True, help="Only say what is finished.")
@click.option("--overwrite", is_flag=True, help="Replace the runs whose settings have changed.")
@with_run_options
def study(
    sources: Sources,
    study_file: Path,
    out: Path | None,
    seeds: str | None,
    scheduler: str | None,
    shard: str | None,
    status: bool,
    overwrite: bool,
    workers: int | None,
    require_solution: bool,
    quiet: bool,
) -> None:
    """Run a grid of settings and seeds, and report on it.

    The same command again finishes what is missing. -p sets a key for every run.
    """
    from gpsfs.cli.display import open_display
    from gpsfs.runs.execution.batch import count_workers
    from gpsfs.runs.execution.control import Context, listening
    from gpsfs.study.planning import Shard
    from gpsfs.study.running import Study

    share, cores = Shard.parse(shard), count_workers(workers)
    loaded = Study.load(study_file, sources.apply, seeds, out)
    for warning in loaded.warnings():
        click.echo(f"warning: {warning}", err=True)
    if status:
        collection = loaded.status()
        click.echo(f"{loaded.root}: {collection.tally()}")
        sys.exit(FAILED * _list_failures(collection.records))
    with listening() as requests, open_display(quiet) as display:
        collection, own, page = loaded.run(
            Context(cores, requests, display), share, scheduler, overwrite
        )
    if not quiet:
        if page:
            click.echo("\n" + _shortened(page.summary.lines()))
        click.echo(f"\n{collection.tally()}.")
        if page:
            click.echo(f"The report is {page.path}")
    _list_failures(own)
    if not all(record.result for record in own):
        click.echo("The same command again does what is missing.", err=True)
        sys.exit(SIGNALLED + requests.stop_signal if requests.stop_signal else FAILED)
    sys.exit(
        UNSOLVED
        * (require_solution and not all(each.result and each.result.solved for each in own))
    )


def _shortened(lines: list[str]) -> str:
    rest = [f"... and {len(lines) - _MOST_ROWS} more rows"] * (len(lines) > _MOST_ROWS)
    return "\n".join(lines[:_MOST_ROWS] + rest)


def _list_failures(records: Iterable["Record"]) -> bool:
    """Runs that failed in the same way are listed together. Returns whether there were any."""
    folders: dict[str, list[str]] = {}
    for record in records:
        if record.failure:
            folders.setdefault(record.failure, []).append(f"{record.folder} failed:")
    for failure, headings in folders.items():
        click.echo("\n".join([*headings, f"error: {failure}"]), err=True)
    return bool(folders)


@click.command()
@click.argument("directory", type=PATH)
@click.option("--compare", metavar="FACTOR", help="The factor whose levels are tested.")
@click.option("--generation", type=click.IntRange(0), metavar="N", help="Compare at generation N.")
@click.option(
    "--evaluations", type=click.IntRange(1), metavar="N", help="Compare at N evaluations."
)
def report(
    directory: Path, compare: str | None, generation: int | None, evaluations: int | None
) -> None:
    """Write report.html and results.csv for a run, a batch, a study or any tree of runs."""
    from gpsfs.cli.display import Quiet
    from gpsfs.study.collection import collect
    from gpsfs.study.report.writing import write_report

    collection = collect(directory).comparing(compare, generation, evaluations)
    click.echo(f"{collection.tally()}.\nThe report is {write_report(collection, Quiet()).path}")


COMMANDS = (study, report)

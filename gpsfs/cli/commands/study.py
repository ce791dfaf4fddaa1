"""The commands on many runs: study and report."""

import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from gpsfs.cli.given_parameters import GivenParameters, ParameterCommand, print_warnings
from gpsfs.cli.options import PATH, with_run_options
from gpsfs.runs.execution.failures import FAILED, SIGNALLED, UNSOLVED

if TYPE_CHECKING:
    from gpsfs.study.records import RunRecord


_MAX_SUMMARY_ROWS = 40
_LINE_WIDTH = 100


@click.command(cls=ParameterCommand)
@click.argument("study_file", metavar="FILE", type=PATH)
@click.option("--out", type=PATH, help="The study's folder [default: studies/NAME].")
@click.option("--seeds", metavar="LIST", help="In place of the file's, such as 1-30.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--shard", "shard_text", metavar="I/N", help="Do only share I of N, counted from 1.")
@click.option("--status", "status_only", is_flag=True, help="Only say what is finished.")
@click.option("--overwrite", is_flag=True, help="Replace the runs whose settings have changed.")
@with_run_options
def study(
    given: GivenParameters,
    study_file: Path,
    out: Path | None,
    seeds: str | None,
    scheduler: str | None,
    shard_text: str | None,
    status_only: bool,
    overwrite: bool,
    workers: int | None,
    require_solution: bool,
    quiet: bool,
) -> None:
    """Run a grid of settings and seeds, and report on it.

    The same command again finishes what is missing, and extends the runs if a budget was raised.
    -p sets a key for every run.
    """
    from gpsfs.cli.display.opening import search_context
    from gpsfs.cli.display.summary import shortened
    from gpsfs.runs.execution.batch import count_workers
    from gpsfs.study.running import Study
    from gpsfs.study.shards import Shard

    shard = Shard.parse(shard_text)
    cores = count_workers(workers)
    loaded_study = Study.load(study_file, given.apply, seeds, out)
    print_warnings(loaded_study.warnings())

    if status_only:
        collection = loaded_study.status()
        click.echo(f"{loaded_study.root}: {collection.describe_statuses()}")
        _print_failures(collection.records)
        has_failures = any(record.failure for record in collection.records)
        sys.exit(FAILED if has_failures else 0)

    with search_context(cores, quiet) as context:
        collection, shard_records, written = loaded_study.run(context, shard, scheduler, overwrite)

    if not quiet:
        # No report is written after a signal, or while other shards are at work.
        if written is not None:
            rows = shortened(written.summary.lines(), _MAX_SUMMARY_ROWS, unit="rows")
            click.echo("\n" + "\n".join(rows))
            click.echo()
            _print_finding(written.finding)
        click.echo(f"\n{collection.describe_statuses()}.")
        if written is not None:
            click.echo(f"The report is {written.path}")

    _print_failures(shard_records)
    _exit_with_status(shard_records, context.requests.stop_signal, require_solution)


def _print_finding(sentences: list[str]) -> None:
    chief, *further = sentences
    click.echo(textwrap.fill(chief, _LINE_WIDTH, break_on_hyphens=False))
    for sentence in further:
        item = textwrap.fill(
            sentence,
            _LINE_WIDTH,
            initial_indent="- ",
            subsequent_indent="  ",
            break_on_hyphens=False,
        )
        click.echo(item)


def _print_failures(records: Iterable["RunRecord"]) -> None:
    """Print each distinct error once, below the folders of the runs that it ended."""
    folders_by_failure: dict[str, list[Path]] = {}
    for record in records:
        if record.failure:
            folders_by_failure.setdefault(record.failure, []).append(record.folder)

    for failure, folders in folders_by_failure.items():
        for folder in folders:
            click.echo(f"{folder} failed:", err=True)
        click.echo(f"error: {failure}", err=True)


def _exit_with_status(
    records: list["RunRecord"], stop_signal: int, require_solution: bool
) -> NoReturn:
    results = [record.result for record in records if record.result is not None]
    if len(results) < len(records):
        click.echo("The same command again does what is missing.", err=True)
        sys.exit(SIGNALLED + stop_signal if stop_signal else FAILED)
    if require_solution and not all(result.solved for result in results):
        sys.exit(UNSOLVED)
    sys.exit(0)


@click.command()
@click.argument("directory", type=PATH)
@click.option("--compare", metavar="FACTOR", help="The factor whose levels are tested.")
@click.option(
    "--generation", type=click.IntRange(min=0), metavar="N", help="Compare at generation N."
)
@click.option(
    "--evaluations", type=click.IntRange(min=1), metavar="N", help="Compare at N evaluations."
)
@click.option(
    "--score",
    "scores",
    multiple=True,
    metavar="NAME",
    help="Compare by this recorded number, such as nodes. Repeat it for several.",
)
def report(
    directory: Path,
    compare: str | None,
    generation: int | None,
    evaluations: int | None,
    scores: tuple[str, ...],
) -> None:
    """Write report.html and results.csv for a run, a batch, a study or any tree of runs."""
    from gpsfs.cli.display.lines import QuietDisplay
    from gpsfs.study.finding_runs import find_runs_under
    from gpsfs.study.report.writing import write_report

    found = find_runs_under(directory)
    collection = found.with_comparison(compare, generation, evaluations, scores)
    written = write_report(collection, QuietDisplay(), requires_scores=bool(scores))
    _print_finding(written.finding)
    click.echo(f"\n{collection.describe_statuses()}.")
    click.echo(f"The report is {written.path}")

"""The commands on one individual, usually a run's answer: eval, export and predict."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from gpsfs.cli.given_parameters import GivenParameters, ParameterCommand, with_files
from gpsfs.cli.options import PATH

_with_size = click.option(
    "--size", type=int, metavar="N", help="Take the entry of this size from the front."
)
_with_entry = click.option(
    "--entry", type=int, metavar="N", help="Take this row of front.csv, counted from 1."
)


@click.command("eval", cls=ParameterCommand)
@with_files
@click.option(
    "--tree",
    "trees",
    multiple=True,
    metavar="SEXPR",
    help="Once for each tree; - reads them all from standard input.",
)
@click.option("--design", type=PATH, help="Score a design.json instead.")
@click.option(
    "--part-tolerance", metavar="5%", help="Also give the design's yield with inexact parts."
)
@click.option(
    "--samples", default=1000, show_default=True, help="The copies that the yield is from."
)
def eval_(
    given: GivenParameters,
    trees: tuple[str, ...],
    design: Path | None,
    part_tolerance: str | None,
    samples: int,
) -> None:
    """Score one individual, and print JSON."""
    has_trees = len(trees) > 0
    has_design = design is not None
    if has_trees == has_design:
        raise click.UsageError("give either --tree or --design")
    if part_tolerance is not None and not has_design:
        raise click.UsageError("--part-tolerance needs --design")

    from gpsfs.presentation.json_text import to_json
    from gpsfs.runs.reading.scoring import score_design, score_trees

    config = given.configure()
    if design is not None:
        scores = score_design(config, design, part_tolerance, samples)
    elif trees == ("-",):
        scores = score_trees(config, _trees_from_standard_input())
    else:
        scores = score_trees(config, trees)
    click.echo(to_json(scores), nl=False)


def _trees_from_standard_input() -> Sequence[str]:
    from gpsfs.gp.sexpr import split_trees

    return split_trees(sys.stdin.buffer.read().decode(errors="replace"))


@click.command(cls=ParameterCommand)
@click.argument("run", type=PATH)
@click.option(
    "--format",
    "format_name",
    default="sexpr",
    show_default=True,
    help="sexpr, dot or svg; the program as tree-dot or tree-svg; or one of the problem's own "
    "formats, such as python. An unknown name, such as `list`, is answered with all that RUN has.",
)
@_with_size
@_with_entry
def export(
    given: GivenParameters, run: Path, format_name: str, size: int | None, entry: int | None
) -> None:
    """Print a run's answer."""
    from gpsfs.runs.reading.saved_run import SavedRun
    from gpsfs.runs.reading.wanted import Wanted

    text = SavedRun(run, given.apply).export(format_name.lower(), Wanted(size, entry))
    click.echo(text.encode(), nl=False)  # as UTF-8, whatever the terminal's encoding


@click.command()
@click.argument("run", type=PATH)
@click.argument("data", type=PATH)
@_with_size
@_with_entry
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="Needed only if in doubt.")
def predict(
    run: Path, data: Path, size: int | None, entry: int | None, decimal: str | None
) -> None:
    """Apply a run's formula to the rows of a CSV file, and print CSV."""
    from gpsfs.runs.reading.saved_run import SavedRun
    from gpsfs.runs.reading.wanted import Wanted

    model = SavedRun(run).model(Wanted(size, entry))
    predictions = model.predict_file(data, decimal)
    for remark in predictions.remarks:
        click.echo(f"note: {remark}", err=True)
    sys.stdout.writelines(predictions.lines())

"""The commands that don't search: check, keys, eval, export, predict and init."""

import shutil
import sys
import textwrap
from pathlib import Path

import click

from gpsfs.cli.options import PATH, ParameterCommand, Sources, with_files


@click.command(cls=ParameterCommand)
@with_files
def check(sources: Sources) -> None:
    """Validate FILES, and print the resolved parameters as YAML."""
    click.echo(sources.configure().to_yaml().encode(), nl=False)


@click.command()
@click.argument("problem", required=False)
def keys(problem: str | None) -> None:
    """List every key with its type, default and meaning."""
    from gpsfs.runs.configuration.reference import sections

    width = min(shutil.get_terminal_size().columns, 100)
    for title, entries in sections(problem):
        click.secho(f"\n{title}", bold=True)
        for entry in entries:
            default = entry.default if entry.default == "required" else f"default: {entry.default}"
            facts = f"  ({entry.type}; {default})" if entry.type else ""
            click.echo(f"  {click.style(entry.key, fg='cyan')}{facts}")
            click.echo(textwrap.indent(textwrap.fill(entry.meaning, max(width - 8, 20)), " " * 6))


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
    sources: Sources,
    trees: tuple[str, ...],
    design: Path | None,
    part_tolerance: str | None,
    samples: int,
) -> None:
    """Score one individual, and print JSON."""
    if bool(trees) == bool(design):
        raise click.UsageError("give either --tree or --design")
    if part_tolerance is not None and not design:
        raise click.UsageError("--part-tolerance needs --design")
    from gpsfs.gp.sexpr import split_trees
    from gpsfs.presentation.json_text import to_json
    from gpsfs.runs.reading.scoring import score_design, score_trees

    config = sources.configure()
    texts = (
        split_trees(sys.stdin.buffer.read().decode(errors="replace")) if trees == ("-",) else trees
    )
    click.echo(
        to_json(
            score_design(config, design, part_tolerance, samples)
            if design
            else score_trees(config, texts)
        ),
        nl=False,
    )


@click.command(cls=ParameterCommand)
@click.argument("run", type=PATH)
@click.option(
    "--format",
    "name",
    default="sexpr",
    show_default=True,
    help="sexpr, dot or svg; for circuits also spice, statespace, bom, schematic, plot, design, "
    "and the program as tree-dot or tree-svg; for formulas also python, sympy, latex and plot.",
)
@click.option("--size", type=int, metavar="N", help="Take the entry of this size from the front.")
def export(sources: Sources, run: Path, name: str, size: int | None) -> None:
    """Print a run's answer."""
    from gpsfs.runs.reading.saved_run import SavedRun

    click.echo(SavedRun(run, sources.apply).export(name.lower(), size).encode(), nl=False)


@click.command()
@click.argument("run", type=PATH)
@click.argument("data", type=PATH)
@click.option("--size", type=int, metavar="N", help="Take the entry of this size from the front.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="Needed only if in doubt.")
def predict(run: Path, data: Path, size: int | None, decimal: str | None) -> None:
    """Apply a run's formula to the rows of a CSV file, and print CSV."""
    from gpsfs.runs.reading.saved_run import SavedRun

    predictions = SavedRun(run).model(size).predict_file(data, decimal)
    for remark in predictions.remarks:
        click.echo(f"note: {remark}", err=True)
    sys.stdout.writelines(predictions.lines())


@click.command()
@click.argument("directory", type=PATH, default=".")
def init(directory: Path) -> None:
    """Write the shipped params/, experiments/ and examples/ into DIRECTORY."""
    from gpsfs.runs.storage.files import write_atomically

    package = Path(__file__).parents[1]
    shipped = package / "shipped" if (package / "shipped").is_dir() else package.parent
    for name in ("params", "experiments", "examples"):
        for source in sorted(
            path for path in (shipped / name).rglob("*") if path.suffix in (".yaml", ".py", ".csv")
        ):
            target = directory / source.relative_to(shipped)
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(target, [source.read_bytes()], sync=False)
                click.echo(f"wrote {target}")
            elif target.read_bytes() != source.read_bytes():
                click.echo(f"kept your {target}, which differs from the shipped one")
    click.echo(f"Next: gpsfs run {directory / 'params' / 'eig10.yaml'}")


COMMANDS = (check, keys, eval_, export, predict, init)

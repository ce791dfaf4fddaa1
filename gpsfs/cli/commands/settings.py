"""The commands on parameters: check and keys."""

import shutil
import textwrap
from typing import TYPE_CHECKING

import click

from gpsfs.cli.given_parameters import GivenParameters, ParameterCommand, with_files

if TYPE_CHECKING:
    from gpsfs.config.reference import KeyHelp

# The layout of a key's meaning, in characters.
_MAX_LINE_WIDTH = 100
_MIN_TEXT_WIDTH = 20
_INDENT = 6
_RIGHT_MARGIN = 2


@click.command(cls=ParameterCommand)
@with_files
def check(given: GivenParameters) -> None:
    """Validate FILES, and print the resolved parameters as YAML."""
    resolved = given.configure().to_yaml()
    click.echo(resolved.encode(), nl=False)  # as UTF-8, whatever the terminal's encoding


@click.command()
@click.argument("problem", required=False)
def keys(problem: str | None) -> None:
    """List every key with its type, default and meaning."""
    from gpsfs.runs.configuration.reference import reference_sections

    line_width = min(shutil.get_terminal_size().columns, _MAX_LINE_WIDTH)
    text_width = max(line_width - _INDENT - _RIGHT_MARGIN, _MIN_TEXT_WIDTH)
    for title, rows in reference_sections(problem):
        click.secho(f"\n{title}", bold=True)
        for row in rows:
            click.echo(f"  {_key_heading(row)}")
            meaning = textwrap.fill(row.meaning, text_width)
            click.echo(textwrap.indent(meaning, " " * _INDENT))


def _key_heading(row: "KeyHelp") -> str:
    key = click.style(row.key, fg="cyan")
    if not row.type:  # the row of a method, above those of its options
        return key
    if row.default == "required":
        return f"{key}  ({row.type}; required)"
    return f"{key}  ({row.type}; default: {row.default})"

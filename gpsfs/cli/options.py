"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

Callback = TypeVar("Callback", bound=Callable[..., Any])

# click checks nothing of such a path, so that every unreadable file gets the same message.
PATH = click.Path(path_type=Path, readable=False)


class RunOptions(NamedTuple):
    """The values of the options that `with_run_options` and `with_scheduler` add."""

    workers: int | None
    require_solution: bool
    quiet: bool
    scheduler: str | None


# For the commands whose runs stay on this machine. A study sends whole runs to its cluster.
with_scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Evaluate the individuals on this Dask cluster."
)


def with_run_options(command: Callback) -> Callback:
    """Give a command that searches the options --workers, --require-solution and --quiet."""
    options = [
        click.option("--workers", type=int, metavar="N", help="Cores to use [default: all]."),
        click.option("--require-solution", is_flag=True, help="Exit with 3 if a run is unsolved."),
        click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors."),
    ]
    for option in reversed(options):  # decorators apply from the bottom up
        command = option(command)
    return command

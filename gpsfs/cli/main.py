"""The `gpsfs` command, and its exit statuses."""

import atexit
import gc
import io
import os
import sys
from typing import Any

import click

from gpsfs.cli import inspecting, running, studying
from gpsfs.runs.execution.failures import explain
from gpsfs.version import __version__


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except (Exception, KeyboardInterrupt) as error:
            status, message = explain(error)
            click.echo(message, err=True)
            sys.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="gpsfs")
def main() -> None:
    """Genetic programming with Structure Fitness Sharing.

    \b
    To begin:  gpsfs init
               gpsfs run params/eig10.yaml
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows redirects into a narrow code page
        sys.stdout.reconfigure(errors="backslashreplace")
    # The search has its own threads and calls no BLAS, whose idle threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing numba makes some 200,000 lasting objects, which the collector would scan many
    # times, and once more at exit.
    gc.set_threshold(250_000)
    atexit.register(gc.freeze)


for _command in (*running.COMMANDS, *studying.COMMANDS, *inspecting.COMMANDS):
    main.add_command(_command)

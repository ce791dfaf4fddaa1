"""The `gpsfs` command: the list of its subcommands, and how an error ends it."""

import atexit
import gc
import io
import os
import sys
from typing import Any, NoReturn

import click

from gpsfs.cli.commands.answer import eval_, export, predict
from gpsfs.cli.commands.init import init
from gpsfs.cli.commands.run import compile_, resume, run
from gpsfs.cli.commands.settings import check, keys
from gpsfs.cli.commands.study import report, study
from gpsfs.runs.execution.failures import status_and_message
from gpsfs.version import __version__

# Importing numba makes some 200,000 lasting objects. With a lower threshold than that, the garbage
# collector would scan them again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 250_000


class _ErrorReportingGroup(click.Group):
    """Ends a command that fails with a message and an exit status of gpsfs's own."""

    def main(self, *arguments: Any, **keywords: Any) -> Any:
        """Report any error that click lets through. It handles bad usage and a closed pipe."""
        try:
            return super().main(*arguments, **keywords)
        except Exception as error:
            _exit_with(error)

    def invoke(self, ctx: click.Context) -> Any:
        """Report the two exceptions of which click would only say "Aborted!"."""
        try:
            return super().invoke(ctx)
        except (KeyboardInterrupt, EOFError) as error:
            _exit_with(error)


def _exit_with(error: BaseException) -> NoReturn:
    status, message = status_and_message(error)
    click.echo(message, err=True)
    sys.exit(status)


@click.group(
    cls=_ErrorReportingGroup,
    commands=[run, resume, compile_, study, report, check, keys, eval_, export, predict, init],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="gpsfs")
def main() -> None:
    """Genetic programming with Structure Fitness Sharing.

    \b
    To begin:  gpsfs init
               gpsfs run params/eig10.yaml
    """
    # Windows redirects output into a narrow code page, which lacks some characters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")

    # The search has its own threads and hardly calls BLAS, whose idle threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # which spares one more scan at exit

"""Setting up the signals and the display for a search."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from gpsfs.cli.display.lines import LineDisplay, QuietDisplay
from gpsfs.runs.execution.control import ProgressListener, RunContext, handling_signals


@contextmanager
def search_context(workers: int, quiet: bool) -> Iterator[RunContext]:
    """Yield the context for a search that shows its progress, and stops cleanly on a signal.

    From here to the command's end, output that can't be written is dropped, so that a closed pipe
    or terminal does not end the search.
    """
    sys.stdout = _ErrorIgnoringStream(sys.stdout)
    sys.stderr = _ErrorIgnoringStream(sys.stderr)
    with handling_signals() as requests, _open_display(quiet) as display:
        yield RunContext(workers, requests, display)


@contextmanager
def _open_display(quiet: bool) -> Iterator[ProgressListener]:
    if quiet:
        yield QuietDisplay()
    elif sys.stdout.isatty():
        from gpsfs.cli.display.bars import BarDisplay  # only a terminal waits for rich's import

        with BarDisplay() as display:
            yield display
    else:
        yield LineDisplay()


class _ErrorIgnoringStream:
    """Passes everything on to a stream, and drops what can't be written."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with suppress(OSError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

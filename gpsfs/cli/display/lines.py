"""Progress as plain lines, for a log or a pipe."""

import sys
import threading
import time
from datetime import timedelta
from pathlib import Path

import click

from gpsfs.cli.display.summary import outcome_line
from gpsfs.runs.execution.control import Progress, ProgressListener
from gpsfs.runs.storage.result import Result

_LINES_PER_RUN = 20
_MAX_SILENT_SECONDS = 30.0


class QuietDisplay(ProgressListener):
    """Shows only notices, and each of them once. The other displays build on it."""

    def __init__(self) -> None:
        self._shown_notices: set[str] = set()

    def notice(self, text: str) -> None:
        if text not in self._shown_notices:
            self._shown_notices.add(text)
            # The bars replace sys.stderr while they show, and `err=True` might bypass that.
            click.echo(f"note: {text}", file=sys.stderr)


class BatchCounter:
    """Counts the runs of a batch or a study as they end, and estimates the time left."""

    def __init__(self, root: Path, planned: int) -> None:
        self.root = root  # the folder above those of the runs
        self.planned = planned
        self.ended = 0
        self._started_at = time.monotonic()

    def time_left(self) -> str:
        """Return a text such as "0:02:10 left". At least one run must have ended."""
        seconds_per_run = (time.monotonic() - self._started_at) / self.ended
        seconds_left = round(seconds_per_run * (self.planned - self.ended))
        return f"{timedelta(seconds=seconds_left)} left"


class LineDisplay(QuietDisplay):
    """Prints some twenty lines in the course of a single run, or a line for each run of a batch.

    After half a minute without a line, the next generation is printed in any case.
    """

    def __init__(self) -> None:
        super().__init__()
        self._batch: BatchCounter | None = None
        self._printed_at = time.monotonic()
        self._lock = threading.Lock()

    def planned(self, root: Path, runs: int) -> None:
        self._batch = BatchCounter(root, runs)

    def progress(self, progress: Progress) -> None:
        is_overdue = time.monotonic() - self._printed_at > _MAX_SILENT_SECONDS
        if self._batch is None:
            interval = max(progress.max_generations // _LINES_PER_RUN, 1)
            if is_overdue or progress.generation % interval == 0:
                self._print(_generation_line(progress))
        elif is_overdue:
            self._print(f"{progress.folder}: {_generation_line(progress)}")

    def finished(self, folder: Path, outcome: Result | Exception) -> None:
        batch = self._batch
        assert batch is not None
        with self._lock:
            batch.ended += 1
            count = f"[{batch.ended}/{batch.planned}, {batch.time_left()}]"
            self._print(f"{count} {outcome_line(folder, outcome)}")

    def _print(self, line: str) -> None:
        self._printed_at = time.monotonic()
        click.echo(line, file=sys.stdout)


def _generation_line(progress: Progress) -> str:
    return (
        f"generation {progress.generation}/{progress.max_generations}  "
        f"{population_figures(progress)}  evaluations {progress.evaluations:,}"
    )


def population_figures(progress: Progress) -> str:
    """Return a generation's best fitness, mean size and number of labels, in fixed columns."""
    return (
        f"best {progress.best:<9.4g} "
        f"nodes {progress.mean_nodes:<4.0f} "
        f"labels {progress.structures:<4}"
    )

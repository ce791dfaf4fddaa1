"""Progress: live on a terminal, and plain lines elsewhere."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, TextIO

import click

from gpsfs.cli.summary import outcome_line
from gpsfs.runs.execution.control import Observer, Progress
from gpsfs.runs.storage.result import Result

_LINES_A_RUN = 20
_LONGEST_SILENCE = 30.0


class Quiet(Observer):
    def __init__(self) -> None:
        self._said: set[str] = set()

    def notice(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            click.echo(f"note: {text}", file=sys.stderr)


class _Lines(Quiet):
    def __init__(self) -> None:
        super().__init__()
        self._is_batch, self._root, self._runs, self._done = False, Path(), 0, 0
        self._printed_at = self._started_at = time.monotonic()
        self._lock = threading.Lock()

    def planned(self, root: Path, runs: int) -> None:
        self._is_batch, self._root, self._runs = True, root, runs
        self._started_at = time.monotonic()

    def _time_left(self) -> str:
        seconds = (time.monotonic() - self._started_at) / self._done * (self._runs - self._done)
        return f"{timedelta(seconds=round(seconds))} left"

    def progress(self, progress: Progress) -> None:
        is_milestone = progress.generation % max(progress.max_generations // _LINES_A_RUN, 1) == 0
        is_overdue = time.monotonic() - self._printed_at > _LONGEST_SILENCE
        if is_overdue or (is_milestone and not self._is_batch):
            where = f"{progress.folder}: " * self._is_batch
            self._print(
                f"{where}generation {progress.generation}/{progress.max_generations}  "
                f"{_facts(progress)}  evaluations {progress.evaluations:,}"
            )

    def finished(self, folder: Path, outcome: Result | Exception) -> None:
        with self._lock:
            self._done += 1
            self._print(
                f"[{self._done}/{self._runs}, {self._time_left()}] {outcome_line(folder, outcome)}"
            )

    def _print(self, line: str) -> None:
        self._printed_at = time.monotonic()
        click.echo(line, file=sys.stdout)


class _Live(_Lines):
    """A bar for each run under way, and one for a batch as a whole."""

    def __init__(self) -> None:
        from rich import progress as bars

        class TimeLeft(bars.TimeRemainingColumn):
            def render(self, task: bars.Task) -> Any:
                """Rich looks back half a minute, too little for the bar of a whole batch."""
                return super().render(task) if task.id else ""

        super().__init__()
        self.bars = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(bar_width=None),
            bars.MofNCompleteColumn(),
            TimeLeft(compact=True),
            bars.TextColumn("{task.fields[facts]}"),
            refresh_per_second=5,
            transient=True,
            expand=True,
        )
        self._whole = self.bars.add_task("runs", facts="", visible=False)
        self._tasks: dict[Path, bars.TaskID] = {}

    def planned(self, root: Path, runs: int) -> None:
        super().planned(root, runs)
        self.bars.update(self._whole, total=runs, visible=True)

    def progress(self, progress: Progress) -> None:
        with self._lock:
            done, facts = progress.generation, _facts(progress)
            if progress.folder not in self._tasks:
                name = self._name(progress.folder) if self._is_batch else "generation"
                task = self.bars.add_task(
                    name, total=progress.max_generations, completed=done, facts=facts
                )
                self._tasks[progress.folder] = task
            self.bars.update(self._tasks[progress.folder], completed=done, facts=facts)

    def finished(self, folder: Path, outcome: Result | Exception) -> None:
        with self._lock:
            if folder in self._tasks:
                self.bars.remove_task(self._tasks.pop(folder))
            self._done += 1
            self.bars.update(self._whole, completed=self._done, facts=self._time_left())
            self.bars.console.out(outcome_line(folder, outcome), highlight=False)

    def _name(self, folder: Path) -> str:
        """The levels without their factors, and the seed."""
        return " ".join(part.rpartition("=")[2] for part in folder.relative_to(self._root).parts)[
            -30:
        ]


def _facts(progress: Progress) -> str:
    sizes = f"nodes {progress.mean_nodes:<4.0f} structures {progress.structures:<4}"
    return f"best {progress.best:<9.4g} {sizes}"


class _OptionalStream:
    """Drops what can't be written, as when the pipe or the terminal has been closed."""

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


@contextmanager
def open_display(quiet: bool) -> Iterator[Observer]:
    """From here to the command's end, the search matters more than what is said of it."""
    sys.stdout, sys.stderr = _OptionalStream(sys.stdout), _OptionalStream(sys.stderr)
    if quiet or not sys.stdout.isatty():
        yield Quiet() if quiet else _Lines()
    else:
        display = _Live()
        with display.bars:
            yield display

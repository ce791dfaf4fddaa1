"""Progress: live on a terminal, and plain lines elsewhere."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from gpsfs.cli.summary import outcome_line
from gpsfs.runs.control import Observer, Progress
from gpsfs.runs.result import Result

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
    def __init__(self, runs: int) -> None:
        super().__init__()
        self._is_batch, self._printed_at = runs > 1, time.monotonic()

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
        self._print(outcome_line(folder, outcome))

    def _print(self, line: str) -> None:
        self._printed_at = time.monotonic()
        click.echo(line, file=sys.stdout)


class _Live(_Lines):
    """A bar for each run under way, and one for a batch as a whole."""

    def __init__(self, runs: int) -> None:
        from rich import progress as bars

        super().__init__(runs)
        self.bars = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(bar_width=None),
            bars.MofNCompleteColumn(),
            bars.TimeRemainingColumn(compact=True),
            bars.TextColumn("{task.fields[facts]}"),
            refresh_per_second=5,
            transient=True,
            expand=True,
        )
        self._whole = self.bars.add_task("runs", total=runs, facts="", visible=runs > 1)
        self._tasks: dict[Path, bars.TaskID] = {}
        self._lock = threading.Lock()

    def progress(self, progress: Progress) -> None:
        with self._lock:
            done, facts = progress.generation, _facts(progress)
            if progress.folder not in self._tasks:
                name = progress.folder.name if self._is_batch else "generation"
                task = self.bars.add_task(
                    name, total=progress.max_generations, completed=done, facts=facts
                )
                self._tasks[progress.folder] = task
            self.bars.update(self._tasks[progress.folder], completed=done, facts=facts)

    def finished(self, folder: Path, outcome: Result | Exception) -> None:
        with self._lock:
            if folder in self._tasks:
                self.bars.remove_task(self._tasks.pop(folder))
            self.bars.advance(self._whole)
            self.bars.console.out(outcome_line(folder, outcome), highlight=False)


def _facts(progress: Progress) -> str:
    sizes = f"nodes {progress.mean_nodes:<4.0f} structures {progress.structures:<4}"
    return f"best {progress.best:<9.4g} {sizes}"


@contextmanager
def open_display(quiet: bool, runs: int) -> Iterator[Observer]:
    if quiet or not sys.stdout.isatty():
        yield Quiet() if quiet else _Lines(runs)
    else:
        display = _Live(runs)
        with display.bars:
            yield display

"""Progress as moving bars, for a terminal."""

import threading
from pathlib import Path
from typing import Self

import rich.progress
from rich.text import Text

from gpsfs.cli.display.lines import BatchCounter, QuietDisplay, population_figures
from gpsfs.cli.display.summary import outcome_line
from gpsfs.runs.execution.control import Progress
from gpsfs.runs.storage.result import Result

_MAX_LABEL_LENGTH = 30


class _RunTimeLeftColumn(rich.progress.TimeRemainingColumn):
    """rich's estimate of the time left, for runs only. It looks back too little for a batch."""

    def render(self, task: rich.progress.Task) -> Text:
        if task.fields["is_batch"]:
            return Text()
        return super().render(task)


class BarDisplay(QuietDisplay):
    """Shows a bar for each run under way, and one for a batch as a whole, within a `with` block."""

    def __init__(self) -> None:
        super().__init__()
        self._bars = rich.progress.Progress(
            rich.progress.TextColumn("{task.description}", markup=False),
            rich.progress.BarColumn(bar_width=None),
            rich.progress.MofNCompleteColumn(),
            _RunTimeLeftColumn(compact=True),
            rich.progress.TextColumn("{task.fields[remark]}"),
            refresh_per_second=5,
            transient=True,
            expand=True,
        )
        self._batch: BatchCounter | None = None
        self._batch_bar = self._bars.add_task("runs", visible=False, is_batch=True, remark="")
        self._run_bars: dict[Path, rich.progress.TaskID] = {}  # by the run's folder
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bars.stop()

    def planned(self, root: Path, runs: int) -> None:
        self._batch = BatchCounter(root, runs)
        self._bars.update(self._batch_bar, total=runs, visible=True)

    def progress(self, progress: Progress) -> None:
        assert progress.folder is not None  # every run of a command has one
        figures = population_figures(progress)
        with self._lock:
            if progress.folder not in self._run_bars:
                self._run_bars[progress.folder] = self._bars.add_task(
                    self._label(progress.folder),
                    total=progress.max_generations,
                    completed=progress.generation,  # a resumed run does not start at 0
                    is_batch=False,
                    remark=figures,
                )
            bar = self._run_bars[progress.folder]
            self._bars.update(bar, completed=progress.generation, remark=figures)

    def finished(self, folder: Path, outcome: Result | Exception) -> None:
        batch = self._batch
        assert batch is not None
        with self._lock:
            if folder in self._run_bars:
                self._bars.remove_task(self._run_bars.pop(folder))
            batch.ended += 1
            self._bars.update(self._batch_bar, completed=batch.ended, remark=batch.time_left())
            self._bars.console.out(outcome_line(folder, outcome), highlight=False)

    def _label(self, folder: Path) -> str:
        """Return the label of a run's bar: "on seed-3" for a study's folder `sfs=on/seed-3`."""
        if self._batch is None:
            return "generation"
        parts = folder.relative_to(self._batch.root).parts
        label = " ".join(part.rpartition("=")[2] for part in parts)
        return label[-_MAX_LABEL_LENGTH:]
